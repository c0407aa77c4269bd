#include "format/model/filter.h"

#include "format/base/digits.h"
#include "format/base/list.h"
#include "format/model/scheduling.h"

static const struct {
	const char *option, *fields[2];
	const char *remedy; /* the options of 'perf record' that a capture needs for it */
} kinds[PD_FILTER_KINDS] = {
	[PD_FILTER_EVENT] = { .option = "event", .fields = { "event" } },
	[PD_FILTER_COMM] = { .option = "comm", .fields = { "comm" } },
	[PD_FILTER_DSO] = { .option = "dso", .fields = { "dso", "dso_path" } },
	[PD_FILTER_SYMBOL] = { .option = "symbol", .fields = { "symbol" } },
	[PD_FILTER_PID] = { .option = "pid", .fields = { "pid" } },
	[PD_FILTER_TID] = { .option = "tid", .fields = { "tid" } },
	[PD_FILTER_CPU] = { .option = "cpu", .fields = { "cpu" }, .remedy = "--sample-cpu" },
	[PD_FILTER_TIME] = { .option = "time", .fields = { "timestamp" }, .remedy = "-T" },
};

const char *pd_filter_name(enum pd_filter_kind kind)
{
	return kinds[kind].option;
}

void pd_add_filter_facts(struct pd_document *document, const struct pd_filter_options *options)
{
	for (enum pd_filter_kind kind = 0; kind < PD_FILTER_KINDS; kind++)
		pd_document_add_fact(document, "filters", pd_filter_name(kind),
				     pd_text_value(options->lists[kind]));
}

static bool add_name(struct pd_filter *filter, const struct pd_name *name, enum pd_filter_kind kind)
{
	struct pd_hash_entry *entry =
		name ? pd_hash_add(&filter->names, name->id, kind, filter->capture->job) : NULL;

	if (entry)
		entry->number = true;
	return entry;
}

/* A star stands for anything. Names are full of fnmatch()'s other special characters. */
static bool fits_pattern(struct pd_span pattern, const char *text)
{
	const char *resume = NULL;

	for (size_t at = 0, after_star = 0; *text || at < pattern.size;) {
		if (at < pattern.size && pattern.data[at] == '*') {
			after_star = ++at;
			resume = text;
		} else if (*text && at < pattern.size && pattern.data[at] == (u8)*text) {
			at++;
			text++;
		} else if (resume && *resume) {
			at = after_star;
			text = ++resume;
		} else {
			return false;
		}
	}
	return true;
}

/* The star of C++'s operator* is part of its name. */
static bool add_name_or_pattern(struct pd_filter *filter, struct pd_condition *condition,
				struct pd_span text)
{
	const struct pd_name *name = pd_intern(filter->capture->job, text);
	bool is_pattern = name && strchr(name->text, '*') &&
			  !pd_ends_with(name->text, "operator*") &&
			  !pd_ends_with(name->text, "operator*=");

	return add_name(filter, name, condition->kind) &&
	       (!is_pattern || pd_push(&condition->patterns, name, filter->capture->job));
}

/* The whole text counts too, since a name may contain commas. */
static bool parse_names(struct pd_filter *filter, struct pd_condition *condition, const char *text)
{
	add_name_or_pattern(filter, condition, pd_span_of(text));
	for (struct pd_span item; pd_list_next(&text, false, &item);)
		add_name_or_pattern(filter, condition, item);
	return !pd_failed(filter->capture->job);
}

void pd_filter_note_name(struct pd_filter *filter, enum pd_filter_kind kind,
			 const struct pd_name *name)
{
	for (struct pd_condition *condition = filter->conditions;
	     condition < filter->conditions + filter->count; condition++)
		for (size_t i = condition->patterns.count; condition->kind == kind && i--;)
			if (condition->patterns.items[i] == name)
				condition->patterns.items[i] =
					condition->patterns.items[--condition->patterns.count];
}

static bool matches_name(struct pd_filter *filter, const struct pd_condition *condition,
			 const struct pd_name *name)
{
	struct pd_hash_entry *entry = pd_hash_find(&filter->names, name->id, condition->kind);

	if (!entry && condition->patterns.count &&
	    (entry = pd_hash_add(&filter->names, name->id, condition->kind, filter->capture->job)))
		pd_for_each(pattern, &condition->patterns)
			entry->number |= fits_pattern(pd_name_span(*pattern), name->text);
	return entry && entry->number;
}

static bool parse_ranges(struct pd_condition *condition, const char *text, struct pd_job *job)
{
	const char *rest = text;
	struct pd_range range;
	bool is_valid = true;

	for (struct pd_span item; is_valid && pd_list_next(&rest, false, &item);)
		is_valid = pd_parse_range(item, &range.first, &range.last) &&
			   pd_push(&condition->ranges, range, job);
	if (is_valid && condition->ranges.count)
		return true;
	return pd_fail(job, PD_BAD_USAGE, "--%s %s: expected numbers or ranges, such as 1,4-7",
		       pd_filter_name(condition->kind), text);
}

static bool parse_time_bound(const char *start, const char *end, u64 *time, bool *has_plus)
{
	struct pd_span text = pd_trim(start, end);

	if (!text.size)
		return true;
	*has_plus |= text.data[0] == '+';
	return pd_parse_seconds(pd_span_after(text, text.data[0] == '+'), time);
}

static bool parse_time(struct pd_filter *filter, const char *text)
{
	struct pd_job *job = filter->capture->job;
	struct pd_range *time = &filter->time;
	const char *comma = strchrnul(text, ',');

	*time = (struct pd_range){ .first = 0, .last = UINT64_MAX };
	if (!parse_time_bound(text, comma, &time->first, &filter->time_has_plus) ||
	    !parse_time_bound(comma + (*comma != 0), comma + strlen(comma), &time->last,
			      &filter->time_has_plus))
		return pd_fail(job, PD_BAD_USAGE,
			       "--time %s: expected START,END in seconds, as timestamps such as "
			       "101.5,102.25 or since the first sample such as +0.5,+2",
			       text);
	return time->first <= time->last ||
	       pd_fail(job, PD_BAD_USAGE, "--time %s: it ends before it starts", text);
}

static bool add_condition(struct pd_filter *filter, enum pd_filter_kind kind, const char *text)
{
	struct pd_condition *condition = &filter->conditions[filter->count++];

	condition->kind = kind;
	for (size_t i = 0; i < PD_COUNT(condition->fields) && kinds[kind].fields[i]; i++)
		condition->fields[i].field = pd_field_named(pd_span_of(kinds[kind].fields[i]));
	if (kind == PD_FILTER_EVENT)
		return true;
	if (kind == PD_FILTER_TIME)
		return parse_time(filter, text);
	if (condition->fields[0].field->type == PD_NAME)
		return parse_names(filter, condition, text);
	return parse_ranges(condition, text, filter->capture->job);
}

bool pd_filter_init(struct pd_filter *filter, struct pd_capture *capture,
		    const struct pd_filter_options *options)
{
	*filter = (struct pd_filter){ .capture = capture,
				      .options = *options,
				      .context.job = capture->job };
	for (enum pd_filter_kind kind = 0; kind < PD_FILTER_KINDS; kind++)
		if (options->lists[kind] && !add_condition(filter, kind, options->lists[kind]))
			return false;
	return true;
}

void pd_filter_free(struct pd_filter *filter)
{
	pd_hash_free(&filter->names);
	pd_field_context_free(&filter->context);
	for (size_t i = 0; i < filter->count; i++) {
		pd_free(filter->conditions[i].ranges.items);
		pd_free(filter->conditions[i].patterns.items);
	}
}

static bool starts_event(struct pd_span wanted, const char *name)
{
	return !strncmp(name, (const char *)wanted.data, wanted.size) &&
	       strchr(":/, ", name[wanted.size]);
}

/* "cycles" also means "cycles:u" and "cpu_core/cycles/", and a tracepoint needs no system. */
static bool means_event(struct pd_span wanted, const struct pd_event *event)
{
	const char *name = event->name->text,
		   *rest = strchr(name, event->attr.type == PD_TYPE_TRACEPOINT ? ':' : '/');

	return starts_event(wanted, name) || (rest && starts_event(wanted, rest + 1)) ||
	       fits_pattern(wanted, name);
}

static bool refuse_event(struct pd_capture *capture, struct pd_span wanted)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer names = { 0 };

	if (pd_span_is(wanted, PD_OFF_CPU_EVENT) && pd_has_switches(&capture->header))
		return pd_capture_refuse(capture, "the event " PD_OFF_CPU_EVENT " needs --off-cpu");
	pd_for_each(event, &capture->header.events)
		pd_buffer_join(&names, ", ", pd_name_span((*event)->name), capture->job);
	const char *undecoded = capture->trace.why_undecoded;

	return pd_capture_refuse(capture, "it has no event '%.*s'; it has %s%s%s",
				 PD_SPAN_ARGUMENTS(wanted), pd_buffer_text(&names),
				 undecoded ? ", and " : "", undecoded ? undecoded : "");
}

/* An exact name picks that event alone. */
static bool match_event(struct pd_filter *filter, struct pd_span wanted)
{
	bool found = false;

	pd_for_each(event, &filter->capture->header.events)
		if (pd_span_is(wanted, (*event)->name->text))
			return add_name(filter, (*event)->name, PD_FILTER_EVENT);
	pd_for_each(event, &filter->capture->header.events)
		if (means_event(wanted, *event))
			found = add_name(filter, (*event)->name, PD_FILTER_EVENT);
	return found || filter->capture->is_one_of_several || refuse_event(filter->capture, wanted);
}

bool pd_filter_match_events(struct pd_filter *filter)
{
	const char *events = filter->options.lists[PD_FILTER_EVENT];

	for (struct pd_span wanted; pd_list_next(&events, true, &wanted);)
		if (!match_event(filter, wanted))
			return false;
	return true;
}

bool pd_filter_check_samples(const struct pd_filter *filter)
{
	const struct pd_capture *capture = filter->capture;

	for (size_t i = 0; i < filter->count && capture->has_samples; i++) {
		const struct pd_condition *condition = &filter->conditions[i];
		const char *remedy = kinds[condition->kind].remedy;

		if (remedy && !pd_field_is_recorded(condition->fields[0].field,
						    pd_header_sample_types(&capture->header)))
			return pd_capture_refuse(
				capture,
				"its samples lack what --%s needs; record with 'perf record %s'",
				pd_filter_name(condition->kind), remedy);
	}
	return true;
}

/*
 * Without a plus, --time is elapsed if it lies nearer to 0 than to the first timestamp. Counts have
 * no first sample, and their times are elapsed anyway.
 */
static bool is_time_elapsed(const struct pd_filter *filter)
{
	u64 origin = filter->capture->totals.first_time;
	u64 latest = filter->time.last == UINT64_MAX ? filter->time.first : filter->time.last;

	return origin != PD_NO_TIME && (filter->time_has_plus || latest < origin / 2);
}

static bool matches_time(const struct pd_filter *filter, u64 time)
{
	if (is_time_elapsed(filter))
		time -= PD_MIN(time, filter->capture->totals.first_time);
	return time >= filter->time.first && time <= filter->time.last;
}

static bool matches(struct pd_filter *filter, const struct pd_condition *condition,
		    const struct pd_field_ref *field, const struct pd_site *site)
{
	struct pd_value value =
		field->field ? pd_field_value(field, &filter->context, site) : PD_NO_VALUE;

	if (value.kind == PD_NAME)
		return matches_name(filter, condition, value.name);
	if (value.kind == PD_ABSENT || (value.kind == PD_SIGNED && value.signed_number < 0))
		return false;
	if (condition->kind == PD_FILTER_TIME)
		return matches_time(filter, value.number);
	pd_for_each(range, &condition->ranges)
		if (value.number >= range->first && value.number <= range->last)
			return true;
	return false;
}

bool pd_filter_passes_site(struct pd_filter *filter, const struct pd_site *site)
{
	for (size_t i = 0; i < filter->count; i++) {
		const struct pd_condition *condition = &filter->conditions[i];

		if (condition->kind == PD_FILTER_EVENT ||
		    (condition->kind == PD_FILTER_SYMBOL && filter->leaves_symbols))
			continue;
		if (!matches(filter, condition, &condition->fields[0], site) &&
		    !matches(filter, condition, &condition->fields[1], site))
			return false;
	}
	return true;
}

bool pd_filter_passes(struct pd_filter *filter, const struct pd_sample *sample)
{
	struct pd_site site = pd_site_of(sample);

	return pd_filter_passes_site(filter, &site);
}

bool pd_filter_passes_event(const struct pd_filter *filter, const struct pd_event *event)
{
	return !filter->options.lists[PD_FILTER_EVENT] ||
	       pd_hash_find(&filter->names, event->name->id, PD_FILTER_EVENT);
}

void pd_filter_warn_of_nothing(const struct pd_filter *filter)
{
	struct pd_capture *capture = filter->capture;
	u64 first = capture->totals.first_time, last = capture->totals.last_time;
	char from[32], to[32], length[32];

	if (!filter->options.lists[PD_FILTER_TIME] || first == PD_NO_TIME) {
		pd_capture_warn(capture, "none of its samples passed the filters");
		return;
	}
	*pd_put_seconds(from, (s64)first, '.') = 0;
	*pd_put_seconds(to, (s64)last, '.') = 0;
	*pd_put_seconds(length, (s64)(last - first), '.') = 0;
	pd_capture_warn(capture,
			"none of its samples passed the filters; --time was read as %s, and the "
			"samples span %s,%s, which is +0,+%s",
			is_time_elapsed(filter) ? "seconds since the first sample" : "timestamps",
			from, to, length);
}

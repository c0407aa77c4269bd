#include "format/model/filter.h"

#include "format/base/list.h"

enum name_list {
	EVENTS,
	COMMS,
	DSOS,
};

static bool add_name(struct pd_filter *filter, const struct pd_name *name, enum name_list list)
{
	return name && pd_hash_add(&filter->names, name->id, list, filter->capture->job);
}

static bool is_listed(const struct pd_filter *filter, const struct pd_name *name,
		      enum name_list list)
{
	return name && pd_hash_find(&filter->names, name->id, list);
}

/* The whole text counts too, since a name may contain commas. */
static bool parse_names(struct pd_filter *filter, const char *text, enum name_list list)
{
	if (text && !add_name(filter, pd_intern_text(filter->capture->job, text), list))
		return false;
	for (struct pd_span item; pd_list_next(&text, false, &item);)
		if (!add_name(filter, pd_intern(filter->capture->job, item), list))
			return false;
	return true;
}

static bool parse_ranges(struct pd_filter *filter, const char *option, const char *text,
			 struct pd_ranges *ranges)
{
	struct pd_job *job = filter->capture->job;
	struct pd_range range;
	bool is_valid = true;

	for (const char *rest = text; is_valid && rest;) {
		struct pd_span item;

		if (!pd_list_next(&rest, false, &item))
			break;
		is_valid = pd_parse_range(item, &range.first, &range.last) &&
			   pd_push(ranges, range, job);
	}
	return !text || (is_valid && ranges->count) ||
	       pd_fail(job, PD_BAD_USAGE, "%s %s: expected numbers or ranges, such as 1,4-7",
		       option, text);
}

static bool parse_time_bound(const char *start, const char *end, u64 *time)
{
	struct pd_span text = pd_trim(start, end);

	return !text.size || pd_parse_seconds(text, time);
}

static bool parse_time(struct pd_filter *filter, const char *text)
{
	struct pd_range *time = &filter->time;
	const char *comma = text ? strchrnul(text, ',') : NULL;

	*time = (struct pd_range){ 0, UINT64_MAX };
	if (!text)
		return true;
	if (!parse_time_bound(text, comma, &time->first) ||
	    !parse_time_bound(comma + (*comma != 0), comma + strlen(comma), &time->last))
		return pd_fail(filter->capture->job, PD_BAD_USAGE,
			       "--time %s: expected START,END as timestamps in seconds, such as "
			       "101.5,102.25",
			       text);
	return time->first <= time->last || pd_fail(filter->capture->job, PD_BAD_USAGE,
						    "--time %s: it ends before it starts", text);
}

bool pd_filter_init(struct pd_filter *filter, struct pd_capture *capture,
		    const struct pd_filter_options *options)
{
	*filter = (struct pd_filter){ .capture = capture, .options = *options };
	filter->is_active = pd_filters_anything(options);
	return parse_names(filter, options->comms, COMMS) &&
	       parse_names(filter, options->dsos, DSOS) &&
	       parse_ranges(filter, "--pid", options->pids, &filter->pids) &&
	       parse_ranges(filter, "--tid", options->tids, &filter->tids) &&
	       parse_ranges(filter, "--cpu", options->cpus, &filter->cpus) &&
	       parse_time(filter, options->time);
}

void pd_filter_free(struct pd_filter *filter)
{
	pd_hash_free(&filter->names);
	pd_free(filter->pids.items);
	pd_free(filter->tids.items);
	pd_free(filter->cpus.items);
}

/* "cycles" also means "cycles:u", "cycles/freq=99/" and "cpu_core/cycles/". */
static bool means_event(struct pd_span wanted, const char *name)
{
	for (int tries = 2; name && tries--;
	     name = strchr(name, '/') ? strchr(name, '/') + 1 : NULL)
		if (!strncmp(name, (const char *)wanted.data, wanted.size) &&
		    strchr(":/, ", name[wanted.size]))
			return true;
	return false;
}

static bool refuse_event(struct pd_capture *capture, struct pd_span wanted)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer names = { 0 };

	pd_for_each(event, &capture->header.events)
		pd_buffer_join(&names, ", ", pd_name_span((*event)->name), capture->job);
	return pd_capture_refuse(capture, "it has no event '%.*s'; it has %s",
				 PD_SPAN_ARGUMENTS(wanted), pd_buffer_text(&names));
}

/* An exact name picks that event alone. */
static bool match_event(struct pd_filter *filter, struct pd_span wanted)
{
	bool found = false;

	pd_for_each(event, &filter->capture->header.events)
		if (pd_span_is(wanted, (*event)->name->text))
			return add_name(filter, (*event)->name, EVENTS);
	pd_for_each(event, &filter->capture->header.events)
		if (means_event(wanted, (*event)->name->text))
			found = add_name(filter, (*event)->name, EVENTS);
	return found || refuse_event(filter->capture, wanted);
}

static bool require(struct pd_filter *filter, const char *text, u64 field, const char *option,
		    const char *remedy)
{
	return !text || !filter->capture->read.sample_records ||
	       (pd_header_sample_types(&filter->capture->header) & field) ||
	       pd_capture_refuse(filter->capture, "its samples lack what %s needs; record with %s",
				 option, remedy);
}

bool pd_filter_match_events(struct pd_filter *filter)
{
	const char *events = filter->options.events;

	for (struct pd_span wanted; pd_list_next(&events, true, &wanted);)
		if (!match_event(filter, wanted))
			return false;
	return require(filter, filter->options.cpus, PD_SAMPLE_CPU, "--cpu",
		       "'perf record --sample-cpu'") &&
	       require(filter, filter->options.time, PD_SAMPLE_TIME, "--time", "'perf record -T'");
}

static bool in_ranges(const struct pd_ranges *ranges, bool is_recorded, s32 number)
{
	pd_for_each(range, ranges)
		if (is_recorded && number >= 0 && (u64)number >= range->first &&
		    (u64)number <= range->last)
			return true;
	return !ranges->count;
}

bool pd_filter_passes_event(const struct pd_filter *filter, const struct pd_event *event)
{
	return !filter->options.events || is_listed(filter, event->name, EVENTS);
}

bool pd_filter_passes(const struct pd_filter *filter, const struct pd_sample *sample)
{
	const struct pd_filter_options *options = &filter->options;
	const struct pd_sample_id *id = &sample->raw.id;
	const struct pd_dso *dso = sample->frame.dso;

	return (!options->comms || is_listed(filter, sample->comm, COMMS)) &&
	       (!options->dsos || (dso && (is_listed(filter, dso->name, DSOS) ||
					   is_listed(filter, dso->path, DSOS)))) &&
	       in_ranges(&filter->pids, sample->recorded & PD_SAMPLE_TID, id->pid) &&
	       in_ranges(&filter->tids, sample->recorded & PD_SAMPLE_TID, id->tid) &&
	       in_ranges(&filter->cpus, sample->recorded & PD_SAMPLE_CPU, id->cpu) &&
	       (!options->time ||
		((sample->recorded & PD_SAMPLE_TIME) && id->time >= filter->time.first &&
		 id->time <= filter->time.last));
}

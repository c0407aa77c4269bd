#include "analyze/diff/events.h"

#include "analyze/diff/canonical_names.h"
#include "format/base/index.h"

#include <math.h>

/* The events that have one name in the report. */
struct namesakes {
	struct pd_diff_event *last;
	struct pd_diff_event *in_totals, *in_rows; /* the next that each table can mean */
	u32 count;
};

static struct pd_event_run *in_this_run(const struct pd_diff *diff, struct pd_diff_event *event)
{
	return &event->runs[diff->runs_added];
}

static struct pd_diff_event *event_named(struct pd_diff *diff, const struct pd_name *name,
					 bool is_exact)
{
	struct pd_diff_event *event = pd_find_or_alloc(
		&diff->events_by_name, name->id, is_exact, &diff->arena,
		sizeof(*event) + diff->run_count * sizeof(*event->runs), diff->job);

	if (!event || event->total)
		return event;
	event->total = pd_diff_new_row(diff, event);
	return event->total && pd_push(&diff->events, event, diff->job) ? event : NULL;
}

/* A saved report has only the name to go by. @plain has each modifier after a colon of its own. */
static void note_scope(struct pd_diff_event *event, const struct pd_event *recorded,
		       const char *plain)
{
	static const char *const clocks[] = { "cpu-clock",     "task-clock", PD_OFF_CPU_EVENT,
					      "duration_time", "user_time",  "system_time" };
	const char *modifiers = plain + strlen(plain);

	while (modifiers - plain >= 2 && modifiers[-2] == ':')
		modifiers -= 2;
	event->excludes_kernel |= (recorded->attr.flags & PD_ATTR_EXCLUDE_KERNEL) ||
				  (strchr(modifiers, 'u') && !strchr(modifiers, 'k'));
	event->counts_time |= pd_event_counts_time(recorded);
	for (size_t i = 0; i < PD_COUNT(clocks); i++)
		event->counts_time |= pd_starts_with(plain, clocks[i]);
}

/* A second "cycles" pairs as "cycles #2". */
static const struct pd_name *numbered(struct pd_job *job, const struct pd_name *name, u32 earlier)
{
	return name && earlier ? pd_intern_format(job, "%s #%u", name->text, earlier + 1) : name;
}

/* Where a run has both "cycles" and "cycles:p", the second pairs by its exact name. */
static struct pd_diff_event *partner_of(struct pd_diff *diff, const struct pd_event *recorded,
					u32 earlier_namesakes)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer text = { 0 };
	const struct pd_name *name = pd_diff_name(diff, pd_name_span(recorded->name));

	if (!name || !pd_append_plain_event(&text, name->text, diff->job))
		return NULL;
	const struct pd_name *plain = pd_intern(diff->job, pd_buffer_span(&text));

	name = numbered(diff->job, name, earlier_namesakes);
	plain = numbered(diff->job, plain, earlier_namesakes);
	struct pd_diff_event *event = name && plain ? event_named(diff, plain, false) : NULL;

	if (event && in_this_run(diff, event)->name && in_this_run(diff, event)->name != name)
		event = event_named(diff, name, true);
	if (!event)
		return NULL;
	event->name = name;
	note_scope(event, recorded, pd_buffer_text(&text));
	return event;
}

static void pair_event(struct pd_event_pairing *pairing, const struct pd_event *recorded)
{
	struct pd_diff *diff = pairing->diff;
	struct pd_cost cost = pd_event_cost(pairing->report->capture, recorded);
	struct namesakes *namesakes = pd_find_or_alloc(&pairing->namesakes, recorded->name->id, 0,
						       &diff->arena, sizeof(*namesakes), diff->job);
	struct pd_diff_event *event =
		namesakes ? partner_of(diff, recorded, namesakes->count++) : NULL;

	if (!event)
		return;
	*in_this_run(diff, event) = (struct pd_event_run){
		.event = recorded,
		.name = event->name,
		.least_kept = UINT64_MAX,
		.shares_name = namesakes->last,
		.mean_period = (double)cost.period / fmax((double)cost.samples, 1),
	};
	if (namesakes->last) {
		in_this_run(diff, namesakes->last)->namesake = event;
		in_this_run(diff, namesakes->last)->shares_name = true;
	} else {
		namesakes->in_totals = namesakes->in_rows = event;
	}
	namesakes->last = event;
}

static void filter_events(struct pd_filter *filter, struct pd_capture *capture, const char *list)
{
	struct pd_filter_options options = { .lists[PD_FILTER_EVENT] = list };

	if (pd_filter_init(filter, capture, &options))
		pd_filter_match_events(filter);
}

/* An event that --event left out, now or when the report was saved, has no cost rather than 0. */
bool pd_pair_events(struct pd_event_pairing *pairing)
{
	struct pd_capture *capture = pairing->report->capture;
	struct pd_value fact = pd_document_fact(pairing->report, "event");
	PD_SCOPED(pd_filter_free) struct pd_filter given = { 0 };
	PD_SCOPED(pd_filter_free) struct pd_filter saved = { 0 };

	filter_events(&given, capture, pairing->diff->options.report.filter.lists[PD_FILTER_EVENT]);
	filter_events(&saved, capture, fact.kind == PD_NAME ? fact.name->text : NULL);
	pd_for_each(event, &capture->header.events)
		if (!pd_failed(capture->job) && pd_filter_passes_event(&given, *event) &&
		    pd_filter_passes_event(&saved, *event))
			pair_event(pairing, *event);
	return !pd_failed(capture->job);
}

static struct namesakes *namesakes_of(struct pd_event_pairing *pairing, const struct pd_name *name)
{
	return name ? pd_hash_get(&pairing->namesakes, name->id, 0) : NULL;
}

/* An event without samples has no total, unless it was counted. */
struct pd_diff_event *pd_event_of_total(struct pd_event_pairing *pairing,
					const struct pd_name *name)
{
	const struct pd_diff *diff = pairing->diff;
	struct namesakes *namesakes = namesakes_of(pairing, name);

	if (!namesakes)
		return NULL;
	struct pd_diff_event *event = namesakes->in_totals;

	for (struct pd_diff_event *next = event; next && !diff->compares_counts;
	     next = in_this_run(diff, next)->namesake) {
		if (pd_event_cost(pairing->report->capture, in_this_run(diff, next)->event)
			    .samples) {
			event = next;
			break;
		}
	}
	if (event && in_this_run(diff, event)->namesake)
		namesakes->in_totals = in_this_run(diff, event)->namesake;
	return event;
}

/* Each event has as many rows as its total says. */
struct pd_diff_event *pd_event_of_row(struct pd_event_pairing *pairing, const struct pd_name *name)
{
	struct namesakes *namesakes = namesakes_of(pairing, name);

	if (!namesakes)
		return NULL;
	for (;;) {
		const struct pd_event_run *run = in_this_run(pairing->diff, namesakes->in_rows);

		if (!run->namesake || run->rows_kept < run->rows)
			return namesakes->in_rows;
		namesakes->in_rows = run->namesake;
	}
}

bool pd_check_namesakes(const struct pd_event_pairing *pairing)
{
	pd_for_each(event, &pairing->diff->events) {
		const struct pd_event_run *run = in_this_run(pairing->diff, *event);

		if (run->shares_name && run->rows_kept < run->rows)
			return pd_capture_refuse(
				pairing->report->capture,
				"rows were cut from it, so its events named %s cannot be told "
				"apart; save it without --top and --percent-limit",
				run->event->name->text);
	}
	return true;
}

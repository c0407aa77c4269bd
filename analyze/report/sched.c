/* How long each thread ran, waited for a CPU and slept. */
#include "analyze/report/analyzer.h"
#include "format/base/index.h"
#include "format/model/scheduling.h"

/* Its cost is the time that it ran, and its samples are its switches. */
struct sched_row {
	struct pd_row base;
	u64 off_cpu, waiting, max_wait;
	u64 untold; /* of @off_cpu, for want of wakeups */
};

/* A thread goes by its last name, so threads are added up before they become rows. */
struct thread {
	struct pd_sample_id id;
	const struct pd_name *comm;
	struct sched_row sums;
};

struct sched {
	PD_VECTOR(struct thread) threads;
	struct pd_hash by_id; /* indices plus one */
	u64 timed_runs;	      /* whose start is known */
	u64 untimed_runs;     /* the others, but for each thread's first */
};

static const char *lacks(const struct pd_report_options *options, const struct pd_capture *capture)
{
	return pd_has_switches(&capture->header)
		       ? NULL
		       : "it has no context switches; record with 'perf sched record'";
}

static bool begin(struct pd_report *report)
{
	const struct pd_keys *keys = &report->hists.keys;
	const char *const *filters = report->options.filter.lists;

	if (filters[PD_FILTER_DSO] || filters[PD_FILTER_SYMBOL])
		return pd_fail(
			report->capture->job, PD_BAD_USAGE,
			"--sched is about whole threads, and takes no --dso or --symbol; for "
			"the waits of a function, use --off-cpu --children --symbol NAME");
	for (size_t i = 0; i < keys->count; i++)
		if (keys->items[i].field->recorded_by != PD_SAMPLE_TID)
			return pd_fail(report->capture->job, PD_BAD_USAGE,
				       "--sched has the keys comm, pid and tid, and not %s",
				       keys->items[i].name->text);
	return true;
}

static void add_sums(struct sched_row *row, const struct sched_row *more)
{
	row->base.samples += more->base.samples;
	pd_add_capped(&row->base.cost, more->base.cost);
	pd_add_capped(&row->off_cpu, more->off_cpu);
	pd_add_capped(&row->waiting, more->waiting);
	pd_add_capped(&row->untold, more->untold);
	row->max_wait = PD_MAX(row->max_wait, more->max_wait);
}

static bool add_switch(struct pd_report *report, const struct pd_switch *change)
{
	struct sched *sched = report->state;
	const struct pd_wait *wait = &change->wait;

	if (!change->is_wanted || change->id.tid <= 0 ||
	    (change->is_exit && change->since == PD_NO_TIME))
		return true;
	struct thread *thread = pd_find_or_push(
		&sched->threads, &sched->by_id, (u32)change->id.tid, (u32)change->id.pid,
		(struct thread){ .id = change->id }, report->capture->job);

	if (!thread)
		return false;
	if (change->since != PD_NO_TIME)
		sched->timed_runs++;
	else if (thread->sums.base.samples && !change->is_at_end)
		sched->untimed_runs++;
	thread->comm = change->comm ? change->comm : thread->comm;
	add_sums(&thread->sums,
		 &(struct sched_row){ .base = { .samples = !change->is_exit && !change->is_at_end,
						.cost = change->id.time -
							PD_MIN(change->since, change->id.time) },
				      .off_cpu = wait->length,
				      .waiting = wait->for_cpu,
				      .max_wait = wait->for_cpu,
				      .untold = wait->lacks_wakeup ? wait->length : 0 });
	return true;
}

/* The odd wakeup is missed even in a recording of whole CPUs. */
static bool is_told(const struct sched_row *row)
{
	return row->untold <= row->off_cpu / 100;
}

static void fill(const struct pd_report *report, const void *row_address, const void *total,
		 struct pd_value *cells)
{
	const struct sched_row *row = row_address;

	*cells++ = pd_unsigned(row->base.cost);
	*cells++ = is_told(row) ? pd_unsigned(row->waiting) : PD_NO_VALUE;
	*cells++ = is_told(row) ? pd_unsigned(row->off_cpu - row->waiting) : PD_NO_VALUE;
	*cells++ = pd_unsigned(row->off_cpu);
	*cells++ = is_told(row) ? pd_unsigned(row->max_wait) : PD_NO_VALUE;
	*cells = pd_unsigned(row->base.samples);
}

static const struct pd_name *describe(const struct pd_report *report, const void *total)
{
	u64 switches = ((const struct pd_row *)total)->samples;

	return pd_intern_format(report->capture->job, "%s switch%s", pd_grouped(switches),
				switches == 1 ? "" : "es");
}

/* The event that the switches came with, which gives the table its one section. */
static const struct pd_event *switch_event(const struct pd_header *header)
{
	const struct pd_event *found = header->events.items[0];

	pd_for_each(event, &header->events)
		if (pd_scheduling_role(*event) == PD_TELLS_SWITCH ||
		    pd_scheduling_role(*event) == PD_TELLS_SWITCH_STACK)
			found = *event;
	return found;
}

static bool add_rows(struct pd_report *report)
{
	const struct sched *sched = report->state;
	const struct pd_event *event = switch_event(&report->capture->header);

	pd_for_each(thread, &sched->threads) {
		struct pd_sample task = { .id = thread->id,
					  .comm = thread->comm,
					  .event = event,
					  .recorded = PD_SAMPLE_TID };
		struct pd_site site = pd_site_of(&task);
		struct sched_row *row = pd_hists_row(&report->hists, event->index, &site);

		if (!row)
			return false;
		add_sums(row, &thread->sums);
		add_sums(pd_hists_total(&report->hists, &row->base), &thread->sums);
	}
	return true;
}

static bool finish(struct pd_report *report)
{
	static const struct pd_column columns[] = {
		{ "running", "Running", PD_COLUMN_DURATION },
		{ "waiting", "Waiting", PD_COLUMN_DURATION },
		{ "sleeping", "Sleeping", PD_COLUMN_DURATION },
		{ "off_cpu", "Off CPU", PD_COLUMN_DURATION },
		{ "max_wait", "Max wait", PD_COLUMN_DURATION },
		{ "switches", "Switches", PD_COLUMN_COUNT },
		{ 0 },
	};
	const struct sched *sched = report->state;
	u64 running = 0;
	size_t untold = 0;

	if (!add_rows(report))
		return false;
	pd_for_each(row, &report->hists.rows) {
		running |= (*row)->cost;
		untold += !is_told((const struct sched_row *)*row);
	}
	if (!sched->threads.count)
		pd_capture_warn(report->capture, "it has no context switch to report");
	/* In a recording of one process, sched_switch shows just the starts that follow its own. */
	else if (!running || (sched->untimed_runs > sched->timed_runs &&
			      !pd_has_switch_records(&report->capture->header)))
		return pd_report_give_up(
			report, "it shows threads leaving their CPUs, but not getting them; record "
				"with 'perf sched record', or add --switch-events");
	if (untold)
		pd_capture_warn(report->capture,
				"it lacks the wakeups that would tell waiting from sleeping in %zu "
				"of %zu rows; 'perf sched record' has them",
				untold, report->hists.rows.count);
	return pd_report_tabulate(report,
				  &(struct pd_measures){ { columns }, fill, .describe = describe });
}

static void release(void *state)
{
	struct sched *sched = state;

	pd_free(sched->threads.items);
	pd_hash_free(&sched->by_id);
}

const struct pd_analyzer pd_sched_analyzer = {
	.name = "sched",
	.default_keys = "comm,pid,tid",
	.state_size = sizeof(struct sched),
	.row_size = sizeof(struct sched_row),
	.lacks = lacks,
	.begin = begin,
	.context_switch = add_switch,
	.finish = finish,
	.release = release,
};

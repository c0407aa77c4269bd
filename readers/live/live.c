#include "readers/live/live.h"

#include "format/layout/binary.h"
#include "readers/live/collector.h"
#include "readers/live/host.h"
#include "readers/live/negotiate.h"
#include "readers/live/synthesis.h"
#include "readers/live/totals.h"
#include "readers/perf/intake.h"

struct live {
	struct pd_source source;
	struct pd_capture *capture;
	struct pd_requests requests;
	struct pd_cpus cpus;
	struct pd_tasks processes; /* that were asked for */
	struct pd_open_counters counters;
	struct pd_collector *collector;
	struct pd_counter_totals totals;

	struct pd_buffer records;
	size_t next;
	u64 offset;
	bool has_ended;
};

/* The kernel's reading of the file that was mapped holds even if that is replaced later. */
static void keep_build_id(struct pd_capture *capture, const struct pd_record *record)
{
	struct pd_record_fields fields;

	if (record->type != PD_RECORD_MMAP2 || !(record->misc & PD_MISC_MMAP_BUILD_ID) ||
	    pd_record_decode(record, &fields))
		return;
	pd_header_add_build_id(&capture->header,
			       &(struct pd_build_id_entry){ PD_CPUMODE_USER | PD_MISC_BUILD_ID_SIZE,
							    -1, fields.mmap.build_id,
							    fields.mmap.path });
}

static bool frame(struct live *live, struct pd_record *record)
{
	struct pd_cursor cursor = pd_cursor_over(
		pd_span_after(pd_buffer_span(&live->records), live->next), PD_HOST_ORDER);

	*record = (struct pd_record){ .order = PD_HOST_ORDER,
				      .time = PD_NO_TIME,
				      .offset = live->offset };
	record->type = pd_take_u32(&cursor);
	record->misc = (u16)pd_take(&cursor, sizeof(u16));
	size_t size = (size_t)pd_take(&cursor, sizeof(u16));

	record->body = pd_take_bytes(&cursor, (u64)size - PD_RECORD_HEADER_SIZE);
	live->next += size;
	live->offset += size;
	return !cursor.overrun || pd_fail(live->capture->job, PD_SYSTEM_FAILURE,
					  "the kernel's buffer holds something that is no record");
}

static bool add_up_threads(struct live *live, const struct pd_record *record)
{
	if (record->type != PD_RECORD_SAMPLE || !pd_event_samples_counters(record->event) ||
	    !(live->requests.items[record->event->index].attr.flags & PD_ATTR_INHERIT))
		return true;
	return pd_total_counters(&live->totals, record,
				 live->records.items + live->next - record->body.size,
				 live->capture->job);
}

/* A ring tells of an overflow only before its next record, so the last would go untold. */
static bool count_losses(struct live *live)
{
	struct pd_capture *capture = live->capture;
	struct pd_synthesis synthesis = { capture, .records = &live->records };

	live->has_ended = true;
	for (size_t i = 0; i < live->counters.fds.count && !pd_failed(capture->job); i++) {
		const struct pd_event *event =
			capture->header.events.items[i % live->counters.per_place];
		u64 lost = pd_counters_lost(&live->counters, &live->requests, i, capture->job);

		if (lost)
			pd_synthesize_loss(&synthesis, event,
					   event->ids.items[i / live->counters.per_place], lost);
	}
	return live->records.count && !pd_failed(capture->job);
}

static bool take_records(struct live *live)
{
	live->next = live->records.count = 0;
	return !live->has_ended &&
	       (pd_collector_take(live->collector, &live->records, live->capture->job) ||
		count_losses(live));
}

static bool next_record(struct pd_source *source, struct pd_record *record)
{
	struct live *live = (struct live *)source;

	while (!pd_failed(live->capture->job)) {
		if (live->next == live->records.count && !take_records(live))
			return false;
		if (frame(live, record) && pd_take_in_record(live->capture, record)) {
			keep_build_id(live->capture, record);
			return add_up_threads(live, record);
		}
	}
	return false;
}

static void close_live(struct pd_source *source)
{
	struct live *live = (struct live *)source;

	pd_collector_free(live->collector);
	pd_counters_close(&live->counters);
	pd_counter_totals_free(&live->totals);
	pd_buffer_free(&live->records);
	pd_tasks_free(&live->processes);
	pd_free(live->cpus.chosen.items);
	pd_free(live->requests.items);
	pd_free(live);
}

/* /proc also answers to the id of a thread, which then stands for its process. */
static bool add_process(struct live *live, struct pd_span word)
{
	struct pd_job *job = live->capture->job;
	u64 id;

	if (!pd_parse_unsigned(word, &id))
		return pd_fail(job, PD_BAD_USAGE, "-p %.*s: expected a process id",
			       PD_SPAN_ARGUMENTS(word));
	PD_SCOPED(pd_proc_close)
	struct pd_proc_file status = pd_proc_open(job, "/proc/%llu/status", (unsigned long long)id);
	const char *process = pd_proc_find(&status, "Tgid");

	if (!process || !pd_parse_unsigned(pd_span_of(process), &id))
		return pd_fail(job, PD_BAD_USAGE, "-p %.*s: there is no such process",
			       PD_SPAN_ARGUMENTS(word));
	pd_for_each(known, &live->processes)
		if (*known == (pid_t)id)
			return true;
	return pd_push(&live->processes, (pid_t)id, job);
}

static bool choose_tasks(struct live *live, const struct pd_live_options *options,
			 struct pd_tasks *tasks)
{
	struct pd_job *job = live->capture->job;
	const char *list = options->pids;

	if (options->pids && options->all_cpus)
		return pd_fail(job, PD_BAD_USAGE,
			       "-a records all processes and -p some; pass one of them");
	if (!options->pids)
		return pd_push(tasks, pd_records_only_command(options) ? options->command : -1,
			       job);
	for (struct pd_span word; pd_list_next(&list, false, &word);)
		if (!add_process(live, word))
			return false;
	pd_for_each(pid, &live->processes)
		pd_list_tasks(*pid, tasks, job);
	return tasks->count ||
	       pd_fail(job, PD_BAD_USAGE, "-p %s: there is no such process", options->pids);
}

static bool add_events(struct live *live, const struct pd_live_options *options)
{
	if (!pd_make_requests(&live->requests, options, live->capture))
		return false;
	pd_for_each(request, &live->requests) {
		if (!pd_negotiate(request, live->capture))
			return false;
		struct pd_attr stored = request->attr;

		if (stored.sample_type & PD_SAMPLE_READ) /* its counters will not be per thread */
			stored.flags &= ~(u64)PD_ATTR_INHERIT;
		if (!pd_capture_add_event(live->capture, &stored))
			return false;
	}
	return true;
}

static bool counts_kernel(const struct pd_requests *requests)
{
	pd_for_each(request, requests)
		if (!(request->attr.flags & PD_ATTR_EXCLUDE_KERNEL))
			return true;
	return false;
}

/* The events are running by now, so whatever starts meanwhile is reported by the kernel. */
static bool describe_processes(struct live *live, const struct pd_live_options *options,
			       const struct pd_synthesis *synthesis)
{
	if (pd_records_only_command(options))
		return pd_synthesize_threads(synthesis, options->command);
	if (!options->pids && !pd_list_tasks(0, &live->processes, live->capture->job))
		return false;
	pd_for_each(pid, &live->processes)
		if (!pd_synthesize_threads(synthesis, *pid) || !pd_synthesize_maps(synthesis, *pid))
			return false;
	return true;
}

static bool start(struct live *live, const struct pd_live_options *options,
		  struct pd_live_ending ending)
{
	struct pd_capture *capture = live->capture;
	PD_SCOPED(pd_tasks_free) struct pd_tasks tasks = { 0 };
	struct pd_counter_plan plan = { &live->requests, &live->cpus, &tasks,
					options->buffer_pages };
	struct pd_synthesis synthesis = { capture, &live->records, options->data_addresses };

	if (!pd_choose_cpus(&live->cpus, options->online_cpus_path, options->cpus, capture->job) ||
	    !add_events(live, options) ||
	    !pd_describe_host(capture, options, &live->cpus, &live->requests) ||
	    (counts_kernel(&live->requests) && !pd_synthesize_kernel(&synthesis)) ||
	    !choose_tasks(live, options, &tasks) ||
	    !pd_counters_open(&live->counters, &plan, capture))
		return false;
	if (!pd_records_only_command(options))
		pd_counters_switch(&live->counters, true);
	live->collector = pd_collector_start(&live->counters, ending, options->pids, capture->job);
	return live->collector && describe_processes(live, options, &synthesis);
}

struct pd_source *pd_live_open(struct pd_capture *capture, const struct pd_live_options *options,
			       struct pd_live_ending ending)
{
	struct live *live = pd_new(struct live, capture->job);

	if (!live)
		return NULL;
	live->source = (struct pd_source){ next_record, .close = close_live };
	live->capture = capture;
	capture->header.container = "live";
	capture->header.version = 1;
	capture->header.order = capture->header.payload_order = PD_HOST_ORDER;
	if (start(live, options, ending))
		return &live->source;
	close_live(&live->source);
	return NULL;
}

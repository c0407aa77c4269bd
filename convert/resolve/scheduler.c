#include "convert/resolve/scheduler.h"

#include "format/base/index.h"
#include "format/base/text.h"

#include <inttypes.h>

/* The bits of sched_switch's prev_state that give a reason to stop running. */
#define BLOCKED_STATES 0xff
#define DEAD_STATES 0x30

/* Records have the tids of the recorder's PID namespace, and tracepoints' fields the kernel's. */
enum numbering {
	AS_RECORDED,
	AS_IN_KERNEL
};

void pd_scheduler_start(struct pd_scheduler *scheduler, bool reports_switches)
{
	const struct pd_capture *capture = scheduler->machine->capture;

	scheduler->reports_switches = reports_switches;
	scheduler->has_switch_records = pd_has_switch_records(&capture->header);
	/* So simpleperf reads its own --trace-offcpu, on kernels without switch records. */
	scheduler->runs_at_next_sample =
		scheduler->off_cpu->event && !scheduler->has_switch_records &&
		pd_header_feature(&capture->header, PD_FEATURE_SIMPLEPERF_META_INFO);
	scheduler->prev_pid = pd_intern_text(capture->job, "prev_pid");
	scheduler->prev_state = pd_intern_text(capture->job, "prev_state");
	scheduler->next_pid = pd_intern_text(capture->job, "next_pid");
	scheduler->pid = pd_intern_text(capture->job, "pid");
}

/* One that is not known to run or to wait. */
static struct pd_scheduled_thread unseen_thread(struct pd_sample_id id)
{
	return (struct pd_scheduled_thread){
		.id = id, .since = PD_NO_TIME, .left = PD_NO_TIME, .woken = PD_NO_TIME
	};
}

/* NULL for the idle thread, which neither runs nor waits, and after a failure. */
static struct pd_scheduled_thread *numbered_thread(struct pd_scheduler *scheduler, s32 tid,
						   enum numbering numbering)
{
	struct pd_sample_id id = { .pid = -1, .tid = tid, .cpu = -1 };

	if (tid <= 0)
		return NULL;
	return pd_find_or_push(&scheduler->threads, &scheduler->by_tid, (u32)tid, numbering,
			       unseen_thread(id), scheduler->machine->capture->job);
}

static struct pd_scheduled_thread *thread_of(struct pd_scheduler *scheduler, s32 tid)
{
	return numbered_thread(scheduler, tid, AS_RECORDED);
}

static struct pd_scheduled_thread *thread_in_field(struct pd_scheduler *scheduler, s32 tid)
{
	return numbered_thread(scheduler, tid,
			       scheduler->is_in_namespace ? AS_IN_KERNEL : AS_RECORDED);
}

/* The wait that ends at @time. Lost records may hide a run within it. */
static struct pd_wait wait_until(const struct pd_scheduler *scheduler,
				 const struct pd_scheduled_thread *thread, u64 time)
{
	/* A new thread has waited since it was woken. */
	u64 start = thread->left != PD_NO_TIME	  ? thread->left
		    : thread->since == PD_NO_TIME ? thread->woken
						  : PD_NO_TIME;

	if (start > time || start < scheduler->last_loss)
		return (struct pd_wait){ 0 };
	struct pd_wait wait = { .length = time - start };

	if (thread->was_preempted)
		wait.for_cpu = wait.length;
	else if (thread->woken <= time)
		wait.for_cpu = time - PD_MAX(thread->woken, start);
	else
		wait.lacks_wakeup = true;
	return wait;
}

static void end_wait(struct pd_scheduler *scheduler, struct pd_scheduled_thread *thread, u64 time,
		     struct pd_batch *batch)
{
	thread->wait = wait_until(scheduler, thread, time);
	if (scheduler->off_cpu->event && thread->left != PD_NO_TIME && thread->wait.length) {
		struct pd_sample_id id = thread->id;

		id.time = time;
		pd_off_cpu_add(scheduler->off_cpu, id, thread->comm, thread->wait.length, batch);
	}
	thread->left = thread->woken = PD_NO_TIME;
}

static void arrive(struct pd_scheduler *scheduler, struct pd_scheduled_thread *thread,
		   const struct pd_switch *change, struct pd_batch *batch)
{
	if (!thread)
		return;
	scheduler->arrivals += thread->left != PD_NO_TIME;
	end_wait(scheduler, thread, change->id.time, batch);
	thread->since = change->id.time;
	thread->id.cpu = change->id.cpu;
	thread->is_wanted = change->is_wanted;
	thread->was_preempted = false;
}

/* A run counts only if both its ends are known, so that lost records leave a gap. */
static void end_run(struct pd_scheduler *scheduler, struct pd_scheduled_thread *thread,
		    struct pd_switch change, struct pd_batch *batch)
{
	change.since = PD_NO_TIME;
	if (thread && thread->since != PD_NO_TIME) {
		change.is_wanted |= thread->is_wanted;
		if (change.is_wanted && (change.id.cpu < 0 || change.id.cpu == thread->id.cpu)) {
			change.since = thread->since;
			change.id.cpu = thread->id.cpu;
		}
	}
	if (thread) {
		change.comm = change.comm ? change.comm : thread->comm;
		change.wait = thread->wait;
		thread->wait = (struct pd_wait){ 0 };
		thread->since = PD_NO_TIME;
	}
	if (scheduler->reports_switches)
		pd_batch_add_switch(batch, &change);
}

static void leave(struct pd_scheduler *scheduler, struct pd_scheduled_thread *thread,
		  struct pd_switch change, struct pd_batch *batch)
{
	/* By its last switch a dying thread has lost its ids. */
	if (thread && change.id.tid == -1) {
		change.id.pid = thread->id.pid;
		change.id.tid = thread->id.tid;
		change.comm = thread->comm;
	}
	end_run(scheduler, thread, change, batch);
	if (!thread)
		return;
	scheduler->missed_arrivals += thread->left != PD_NO_TIME;
	thread->id = change.id;
	thread->comm = change.comm;
	thread->is_wanted = change.is_wanted;
	thread->was_preempted = change.was_preempted;
	thread->left = thread->has_exited ? PD_NO_TIME : change.id.time;
}

static void note_time(struct pd_scheduler *scheduler, u64 time, bool is_wanted)
{
	scheduler->now = PD_MAX(scheduler->now, time);
	if (is_wanted)
		scheduler->last_wanted = PD_MAX(scheduler->last_wanted, time);
}

/* A switch with the thread's name, and the verdict of the filters. */
static struct pd_switch switch_of(struct pd_scheduler *scheduler, const struct pd_record *record,
				  struct pd_sample_id id, u64 recorded)
{
	const struct pd_thread *thread = pd_machine_thread(scheduler->machine, id.pid, id.tid);
	struct pd_sample task = { .id = id,
				  .comm = thread ? thread->comm : NULL,
				  .event = record->event,
				  .sampled_event = record->event,
				  .recorded = (u32)recorded,
				  .details = &pd_no_details };

	return (struct pd_switch){ .id = pd_sample_task(&task),
				   .comm = task.comm,
				   .is_wanted = pd_filter_passes(scheduler->filter, &task) };
}

static void take_switch_record(struct pd_scheduler *scheduler, const struct pd_record *record,
			       struct pd_sample_id id, struct pd_batch *batch)
{
	struct pd_switch change = switch_of(scheduler, record, id,
					    record->event->attr.sample_type & PD_SAMPLE_ID_FIELDS);

	change.was_preempted = record->misc & PD_MISC_SWITCH_PREEMPTED;
	note_time(scheduler, id.time, change.is_wanted);
	struct pd_scheduled_thread *thread = thread_of(scheduler, id.tid);

	if (record->misc & PD_MISC_SWITCH_OUT) {
		leave(scheduler, thread, change, batch);
		return;
	}
	arrive(scheduler, thread, &change, batch);
	if (thread) {
		thread->id = change.id;
		thread->comm = change.comm;
	}
}

/* Unless whole CPUs are recorded, a thread that exits is never seen to leave its CPU. */
static void take_exit(struct pd_scheduler *scheduler, const struct pd_record *record,
		      const struct pd_task *task, struct pd_batch *batch)
{
	struct pd_scheduled_thread *thread = thread_of(scheduler, task->tid);

	if (!thread)
		return;
	struct pd_sample_id id = {
		.pid = task->pid, .tid = task->tid, .cpu = thread->id.cpu, .time = task->time
	};
	struct pd_switch change =
		switch_of(scheduler, record, id, PD_SAMPLE_TID | PD_SAMPLE_TIME | PD_SAMPLE_CPU);
	bool was_running = thread->since != PD_NO_TIME;

	change.is_exit = true;
	end_run(scheduler, thread, change, batch);
	*thread = unseen_thread(id);
	thread->comm = change.comm;
	thread->since = was_running ? id.time : PD_NO_TIME;
	thread->is_wanted = change.is_wanted;
	thread->has_exited = true;
}

/* The tid may be that of a thread which has exited. */
static void take_fork(struct pd_scheduler *scheduler, const struct pd_task *task)
{
	struct pd_scheduled_thread *thread = thread_of(scheduler, task->tid);

	if (thread && thread->has_exited)
		*thread = unseen_thread(thread->id);
}

/* A thread that calls exec takes the tid of its process's first, which has just exited. */
static void take_exec(struct pd_scheduler *scheduler, const struct pd_record *record,
		      const struct pd_record_fields *fields, struct pd_batch *batch)
{
	struct pd_scheduled_thread *thread = thread_of(scheduler, fields->comm.tid);

	if (!thread || !thread->has_exited || record->time == PD_NO_TIME || !fields->has_sample_id)
		return;
	struct pd_switch change = switch_of(scheduler, record, fields->sample_id,
					    record->event->attr.sample_type & PD_SAMPLE_ID_FIELDS);
	struct pd_hash_entry *takeover = pd_hash_add(&scheduler->takeovers, (u32)fields->comm.pid,
						     0, scheduler->machine->capture->job);

	if (takeover)
		takeover->number = record->time;
	*thread = unseen_thread(change.id);
	thread->comm = change.comm;
	if (scheduler->has_switch_records || !scheduler->is_in_namespace)
		arrive(scheduler, thread, &change, batch);
}

/* Nothing else ends the run of the tid that such a thread had before. */
static bool has_given_up_its_tid(const struct pd_scheduler *scheduler,
				 const struct pd_scheduled_thread *thread)
{
	const struct pd_hash_entry *takeover =
		pd_hash_find(&scheduler->takeovers, (u32)thread->id.pid, 0);

	return takeover && thread->since < takeover->number;
}

void pd_scheduler_take_record(struct pd_scheduler *scheduler, const struct pd_record *record,
			      struct pd_batch *batch)
{
	bool is_switch = pd_is_switch_type(record->type);
	bool is_exec = record->type == PD_RECORD_COMM && (record->misc & PD_MISC_COMM_EXEC);
	struct pd_record_fields fields;

	if (record->type == PD_RECORD_LOST)
		scheduler->last_loss = record->time == PD_NO_TIME ? scheduler->now : record->time;
	if ((!is_switch && !is_exec && record->type != PD_RECORD_EXIT &&
	     record->type != PD_RECORD_FORK) ||
	    pd_record_decode(record, &fields))
		return;
	if (record->type == PD_RECORD_EXIT)
		take_exit(scheduler, record, &fields.task, batch);
	else if (record->type == PD_RECORD_FORK)
		take_fork(scheduler, &fields.task);
	else if (is_exec)
		take_exec(scheduler, record, &fields, batch);
	else if (record->time != PD_NO_TIME && fields.has_sample_id &&
		 (record->event->attr.sample_type & PD_SAMPLE_TID))
		take_switch_record(scheduler, record, fields.sample_id, batch);
}

static s64 field_or(const struct pd_sample *sample, const struct pd_name *name, s64 otherwise)
{
	struct pd_value value = pd_dynamic_value(sample, PD_TRACEPOINT_FIELDS, name);

	return value.kind == PD_SIGNED || value.kind == PD_UNSIGNED ? value.signed_number
								    : otherwise;
}

/* A switch has both numbers of its thread. With switch records, wakeups must find that thread. */
static void compare_tids(struct pd_scheduler *scheduler, const struct pd_sample *sample)
{
	s32 tid = pd_sample_task(sample).tid;
	s32 in_kernel = (s32)field_or(sample, scheduler->prev_pid, tid);

	if (tid < 0 || tid == in_kernel)
		return;
	scheduler->is_in_namespace = true;
	const struct pd_scheduled_thread *thread =
		scheduler->has_switch_records ? thread_of(scheduler, tid) : NULL;
	struct pd_hash_entry *entry =
		thread ? pd_hash_add(&scheduler->by_tid, (u32)in_kernel, AS_IN_KERNEL,
				     scheduler->machine->capture->job)
		       : NULL;

	if (entry)
		entry->number = (u64)(thread - scheduler->threads.items) + 1;
}

/* The thread that comes in is known by its tid alone, and counts if it is seen to leave. */
static void take_sched_switch(struct pd_scheduler *scheduler, const struct pd_sample *sample,
			      bool is_wanted, struct pd_batch *batch)
{
	s64 state = field_or(sample, scheduler->prev_state, BLOCKED_STATES & ~DEAD_STATES);
	struct pd_switch out = { .id = pd_sample_task(sample),
				 .comm = sample->comm,
				 .is_wanted = is_wanted,
				 .was_preempted = !(state & BLOCKED_STATES) };
	s32 next = (s32)field_or(sample, scheduler->next_pid, -1);

	if (next < 0 && !scheduler->runs_at_next_sample)
		return;
	struct pd_scheduled_thread *thread =
		thread_in_field(scheduler, (s32)field_or(sample, scheduler->prev_pid, out.id.tid));

	leave(scheduler, thread, out, batch);
	/* The dead do not wait. Threads outside the recorder's namespace all have the tid 0. */
	if (thread && ((state & DEAD_STATES) || !thread->id.tid))
		thread->left = PD_NO_TIME;
	arrive(scheduler, thread_in_field(scheduler, next), &(struct pd_switch){ .id = out.id },
	       batch);
}

/* A wakeup may come while its thread is still on the way to sleep. */
static void take_wakeup(struct pd_scheduler *scheduler, const struct pd_sample *sample)
{
	struct pd_scheduled_thread *thread =
		thread_in_field(scheduler, (s32)field_or(sample, scheduler->pid, -1));

	if (thread && (thread->woken == PD_NO_TIME ||
		       (thread->left != PD_NO_TIME && thread->woken < thread->left)))
		thread->woken = sample->id.time;
}

/* Any sample tells how long a run that no switch ends lasts, and its name after an exec. */
void pd_scheduler_take_sample(struct pd_scheduler *scheduler, const struct pd_sample *sample,
			      enum pd_scheduling_role role, bool is_wanted, struct pd_batch *batch)
{
	if (!(sample->recorded & PD_SAMPLE_TIME))
		return;
	struct pd_switch here = { .id = pd_sample_task(sample), .is_wanted = is_wanted };
	struct pd_scheduled_thread *thread = thread_of(scheduler, here.id.tid);

	note_time(scheduler, sample->id.time, is_wanted);
	if (thread) {
		thread->comm = sample->comm;
		thread->id.pid = here.id.pid;
	}
	if (thread && scheduler->runs_at_next_sample && thread->left != PD_NO_TIME)
		arrive(scheduler, thread, &here, batch);
	if (scheduler->off_cpu->event && (role == PD_TELLS_SWITCH || role == PD_TELLS_SWITCH_STACK))
		pd_off_cpu_hold_stack(scheduler->off_cpu, sample);
	if (role == PD_TELLS_SWITCH)
		compare_tids(scheduler, sample);
	if (role == PD_TELLS_WAKEUP)
		take_wakeup(scheduler, sample);
	else if (role == PD_TELLS_SWITCH && !scheduler->has_switch_records)
		take_sched_switch(scheduler, sample, is_wanted, batch);
}

/* A recording of one process has only the switches away from its threads. */
static bool sees_arrivals(const struct pd_scheduler *scheduler)
{
	return scheduler->has_switch_records ||
	       (!scheduler->runs_at_next_sample &&
		scheduler->arrivals > 10 * scheduler->missed_arrivals);
}

bool pd_scheduler_flush(struct pd_scheduler *scheduler, struct pd_batch *batch)
{
	while (scheduler->flushed < scheduler->threads.count && !pd_batch_is_full(batch)) {
		struct pd_scheduled_thread *thread =
			&scheduler->threads.items[scheduler->flushed++];
		bool is_waiting = thread->left != PD_NO_TIME && sees_arrivals(scheduler);
		struct pd_switch change = { .id = thread->id,
					    .is_wanted = thread->is_wanted,
					    .is_at_end = true };

		if (is_waiting) {
			end_wait(scheduler, thread, scheduler->now, batch);
			thread->wait.lacks_wakeup = false; /* it is still asleep */
		}
		change.id.time = scheduler->last_wanted;
		if (is_waiting || (thread->since != PD_NO_TIME && !thread->has_exited &&
				   !has_given_up_its_tid(scheduler, thread)))
			end_run(scheduler, thread, change, batch);
	}
	return !pd_batch_is_full(batch);
}

static const char *why_arrivals_are_missed(const struct pd_scheduler *scheduler)
{
	if (scheduler->last_loss)
		return "a larger buffer (-m) avoids that";
	if (sees_arrivals(scheduler))
		return "not every switch was recorded";
	return "record with 'perf record -e sched:sched_switch --switch-events -g', or with -a";
}

void pd_scheduler_finish(const struct pd_scheduler *scheduler)
{
	u64 missed = scheduler->missed_arrivals;

	if (missed && missed >= scheduler->arrivals / 100)
		pd_capture_warn(scheduler->machine->capture,
				"left out %" PRIu64 " wait%s whose end it does not have; %s",
				missed, pd_plural(missed), why_arrivals_are_missed(scheduler));
}

void pd_scheduler_free(struct pd_scheduler *scheduler)
{
	pd_free(scheduler->threads.items);
	pd_hash_free(&scheduler->by_tid);
	pd_hash_free(&scheduler->takeovers);
}

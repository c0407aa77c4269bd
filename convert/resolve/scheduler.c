#include "convert/resolve/scheduler.h"
#include "format/base/index.h"

/* The bits of sched_switch's prev_state that give a reason to stop running. */
#define BLOCKED_STATES 0xff

void pd_scheduler_start(struct pd_scheduler *scheduler)
{
	const struct pd_capture *capture = scheduler->machine->capture;

	pd_for_each(event, &capture->header.events)
		scheduler->has_switch_records |=
			((*event)->attr.flags & PD_ATTR_CONTEXT_SWITCH) != 0;
	scheduler->next_pid = pd_intern_text(capture->job, "next_pid");
	scheduler->prev_state = pd_intern_text(capture->job, "prev_state");
}

static struct pd_transition *arrival_of(const struct pd_scheduler *scheduler, s32 tid)
{
	const struct pd_hash_entry *entry = pd_hash_find(&scheduler->arrivals_by_tid, (u32)tid, 0);

	return entry && entry->number ? &scheduler->arrivals.items[entry->number - 1] : NULL;
}

/* A run counts only if both its ends are known, so that lost records leave a gap. */
static void leave(struct pd_scheduler *scheduler, const struct pd_transition *out,
		  struct pd_batch *batch)
{
	struct pd_switch change = out->change;
	struct pd_transition *in = arrival_of(scheduler, change.id.tid);

	change.since = PD_NO_TIME;
	if (in && !in->is_out && (in->is_wanted || out->is_wanted) &&
	    (change.id.cpu < 0 || change.id.cpu == in->change.id.cpu)) {
		change.since = in->change.id.time;
		change.id.cpu = in->change.id.cpu;
		change.comm = change.comm ? change.comm : in->change.comm;
	}
	if (in)
		in->is_out = true;
	pd_batch_add_switch(batch, &change);
}

static void take_transition(struct pd_scheduler *scheduler, const struct pd_transition *transition,
			    struct pd_batch *batch)
{
	const struct pd_sample_id *id = &transition->change.id;

	if (transition->is_wanted)
		scheduler->last_time = PD_MAX(scheduler->last_time, id->time);
	if (transition->is_out) {
		leave(scheduler, transition, batch);
	} else if (id->tid > 0) { /* the idle thread has no runs */
		struct pd_transition *last =
			pd_find_or_push(&scheduler->arrivals, &scheduler->arrivals_by_tid,
					(u32)id->tid, 0, *transition, batch->job);

		if (last)
			*last = *transition;
	}
}

static void take_switch_record(struct pd_scheduler *scheduler, const struct pd_record *record,
			       const struct pd_sample_id *id, struct pd_batch *batch)
{
	const struct pd_thread *thread = pd_machine_thread(scheduler->machine, id->pid, id->tid);

	if (!thread)
		return;
	struct pd_sample task = { .id = *id,
				  .comm = thread->comm,
				  .event = record->event,
				  .sampled_event = record->event,
				  .recorded = record->event->attr.sample_type & PD_SAMPLE_ID_FIELDS,
				  .details = &pd_no_details };
	struct pd_transition transition = {
		.change = { .id = pd_sample_task(&task),
			    .comm = thread->comm,
			    .was_preempted = record->misc & PD_MISC_SWITCH_PREEMPTED },
		.is_out = record->misc & PD_MISC_SWITCH_OUT,
		.is_wanted = pd_filter_passes(scheduler->filter, &task),
	};

	take_transition(scheduler, &transition, batch);
}

void pd_scheduler_take_record(struct pd_scheduler *scheduler, const struct pd_record *record,
			      struct pd_batch *batch)
{
	bool is_switch =
		record->type == PD_RECORD_SWITCH || record->type == PD_RECORD_SWITCH_CPU_WIDE;
	struct pd_record_fields fields;

	if ((!is_switch && record->type != PD_RECORD_EXIT) || pd_record_decode(record, &fields))
		return;
	if (!is_switch) { /* a thread that exits is never seen to leave its CPU */
		struct pd_sample_id id = { .pid = fields.task.pid,
					   .tid = fields.task.tid,
					   .cpu = -1,
					   .time = fields.task.time };

		leave(scheduler, &(struct pd_transition){ .change.id = id }, batch);
	} else if (record->time != PD_NO_TIME && fields.has_sample_id &&
		   (record->event->attr.sample_type & PD_SAMPLE_TID)) {
		take_switch_record(scheduler, record, &fields.sample_id, batch);
	}
}

static bool is_integer(struct pd_value value)
{
	return value.kind == PD_SIGNED || value.kind == PD_UNSIGNED;
}

/* The thread that comes in is known by its tid alone, and counts if it is seen to leave. */
static void take_sched_switch(struct pd_scheduler *scheduler, const struct pd_sample *sample,
			      struct pd_batch *batch)
{
	struct pd_value next = pd_dynamic_value(sample, PD_TRACEPOINT_FIELDS, scheduler->next_pid);
	struct pd_value state =
		pd_dynamic_value(sample, PD_TRACEPOINT_FIELDS, scheduler->prev_state);
	struct pd_transition in = { .change.id = pd_sample_task(sample) }, out = in;

	if (!is_integer(next))
		return;
	out.change.comm = sample->comm;
	out.change.was_preempted = is_integer(state) && !(state.number & BLOCKED_STATES);
	out.is_out = out.is_wanted = true;
	in.change.id.tid = (s32)next.signed_number;
	take_transition(scheduler, &out, batch);
	take_transition(scheduler, &in, batch);
}

/* Any sample tells how long a run that no switch ends lasts, and its name after an exec. */
void pd_scheduler_take_sample(struct pd_scheduler *scheduler, const struct pd_sample *sample,
			      struct pd_batch *batch)
{
	struct pd_transition *in = arrival_of(scheduler, pd_sample_task(sample).tid);

	if (!(sample->recorded & PD_SAMPLE_TIME))
		return;
	scheduler->last_time = PD_MAX(scheduler->last_time, sample->id.time);
	if (in)
		in->change.comm = sample->comm;
	if (!scheduler->has_switch_records && sample->event == sample->sampled_event &&
	    pd_starts_with(sample->event->name->text, "sched:sched_switch"))
		take_sched_switch(scheduler, sample, batch);
}

bool pd_scheduler_flush(struct pd_scheduler *scheduler, struct pd_batch *batch)
{
	pd_for_each(in, &scheduler->arrivals) {
		struct pd_transition out = *in;

		out.change.id.time = scheduler->last_time;
		out.change.is_at_end = true;
		if (!in->is_out && !pd_batch_is_full(batch))
			leave(scheduler, &out, batch);
	}
	return !pd_batch_is_full(batch);
}

void pd_scheduler_free(struct pd_scheduler *scheduler)
{
	pd_free(scheduler->arrivals.items);
	pd_hash_free(&scheduler->arrivals_by_tid);
}

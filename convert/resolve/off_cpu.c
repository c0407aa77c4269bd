#include "convert/resolve/off_cpu.h"

#include "format/base/index.h"

#define HOW_TO_RECORD                                                                              \
	"record with 'perf record -e sched:sched_switch --switch-events -g' or 'pdconv record "    \
	"--off-cpu'"

bool pd_off_cpu_add_event(struct pd_off_cpu *off_cpu)
{
	struct pd_capture *capture = off_cpu->capture;
	struct pd_attr attr = { .type = PD_TYPE_SOFTWARE,
				.size = PD_ATTR_SIZE_FIRST,
				.config = PD_SOFTWARE_BPF_OUTPUT,
				.sample_period = 1,
				.sample_type = PD_SAMPLE_IP | PD_SAMPLE_TID | PD_SAMPLE_TIME |
					       PD_SAMPLE_PERIOD };

	pd_for_each(recorded, &capture->header.events) {
		if (pd_event_is_off_cpu(*recorded))
			return true;
		attr.sample_type |=
			(*recorded)->attr.sample_type & (PD_SAMPLE_CPU | PD_SAMPLE_CALLCHAIN);
	}
	if (!pd_has_switches(&capture->header))
		return pd_capture_refuse(
			capture,
			"it has no context switches, which --off-cpu needs; " HOW_TO_RECORD);
	struct pd_event *event = pd_capture_add_event(capture, &attr);

	if (!event)
		return false;
	capture->header.derived_events++;
	pd_capture_name_event(capture, event, pd_span_of(PD_OFF_CPU_EVENT), PD_NAMED_BY_RECORDER);
	off_cpu->event = event;
	return !pd_failed(capture->job);
}

static struct pd_held_stack *stack_of(struct pd_off_cpu *off_cpu, s32 tid)
{
	return pd_find_or_push(&off_cpu->stacks, &off_cpu->by_tid, (u32)tid, 0,
			       (struct pd_held_stack){ 0 }, off_cpu->capture->job);
}

void pd_off_cpu_hold_stack(struct pd_off_cpu *off_cpu, const struct pd_sample *sample)
{
	struct pd_held_stack *stack = sample->depth ? stack_of(off_cpu, sample->id.tid) : NULL;

	if (!stack || !pd_reserve(&stack->frames, sample->depth, off_cpu->capture->job))
		return;
	memcpy(stack->frames.items, pd_callchain(sample), sample->depth * sizeof(struct pd_frame));
	stack->frames.count = sample->depth;
	stack->leaf = sample->frame;
	stack->is_fresh = true;
}

void pd_off_cpu_add(struct pd_off_cpu *off_cpu, struct pd_sample_id id, const struct pd_name *comm,
		    u64 length, struct pd_batch *batch)
{
	struct pd_held_stack *stack = stack_of(off_cpu, id.tid);
	struct pd_sample sample = { .id = id,
				    .comm = comm,
				    .event = off_cpu->event,
				    .sampled_event = off_cpu->event,
				    .period = length,
				    .recorded = (u32)off_cpu->event->attr.sample_type &
						~(id.cpu < 0 ? PD_SAMPLE_CPU : 0U),
				    .details = &pd_no_details };

	off_cpu->waits++;
	if (stack && stack->is_fresh) {
		size_t size = stack->frames.count * sizeof(struct pd_frame);
		void *kept = pd_batch_alloc(batch, size);

		if (!kept)
			return;
		sample.frame = stack->leaf;
		sample.frames = memcpy(kept, stack->frames.items, size);
		sample.depth = (u32)stack->frames.count;
		stack->is_fresh = false;
	} else {
		sample.recorded &= ~(u32)(PD_SAMPLE_IP | PD_SAMPLE_CALLCHAIN);
		off_cpu->waits_without_stack++;
	}
	off_cpu->deliver(off_cpu->context, &sample, batch);
}

void pd_off_cpu_finish(const struct pd_off_cpu *off_cpu)
{
	if (!off_cpu->waits)
		pd_capture_warn(off_cpu->capture, "it has no whole wait; " HOW_TO_RECORD);
	else if (off_cpu->waits_without_stack > off_cpu->waits / 100)
		pd_capture_warn(
			off_cpu->capture, "%.0f%% of its waits have no stack; " HOW_TO_RECORD,
			100.0 * (double)off_cpu->waits_without_stack / (double)off_cpu->waits);
}

void pd_off_cpu_free(struct pd_off_cpu *off_cpu)
{
	pd_for_each(stack, &off_cpu->stacks)
		pd_free(stack->frames.items);
	pd_free(off_cpu->stacks.items);
	pd_hash_free(&off_cpu->by_tid);
}

#include "convert/resolve/samples.h"

#include "convert/resolve/bpf_off_cpu.h"
#include "format/layout/leading_fields.h"

#include <inttypes.h>

/* How many samples ahead their place in the batch is fetched, which the other thread had last. */
#define LOOKAHEAD 12

static PD_RARE bool plan_event(struct pd_resolver *resolver, const struct pd_event *event)
{
	struct pd_event_plan *plan = resolver->plan;
	unsigned parts = resolver->demand->parts;
	u32 type = pd_event_fields(event) & PD_SAMPLE_KNOWN;
	u32 chain_fields = PD_SAMPLE_CALLCHAIN | (resolver->stacks.with_inlines ? PD_SAMPLE_IP : 0);

	if (event->index >= resolver->events_named && !pd_resolver_take_in_events(resolver))
		return false;
	*plan = (struct pd_event_plan){
		.event = event,
		.recorded = type,
		.period = pd_fixed_period(event) ? pd_fixed_period(event) : 1,
		.needs_line = (type & PD_SAMPLE_IP) &&
			      ((parts & PD_PART_SOURCE_LINE) || resolver->stacks.with_lines),
		.needs_callchain = (type & chain_fields) && (parts & PD_PART_CALLCHAIN),
		.is_off_cpu = pd_event_is_off_cpu(event),
		.role = resolver->follows_scheduler ? pd_scheduling_role(event) : PD_TELLS_NOTHING,
	};
	plan->is_plain = !plan->needs_line && !plan->needs_callchain &&
			 !(type & PD_SAMPLE_DETAILS) && !resolver->filter.count &&
			 !resolver->follows_scheduler;
	if (plan->is_plain && !plan->is_off_cpu && !resolver->demand->sample_records &&
	    !(event->attr.sample_type & ~(u64)PD_SAMPLE_LEADING_FIELDS))
		plan->flat_size = pd_sample_words_size(event->attr.sample_type);
	return true;
}

static inline u64 note_time(struct pd_resolver *resolver, u64 time)
{
	struct pd_sample_counts *totals = &resolver->capture->totals;

	if (totals->first_time == PD_NO_TIME)
		totals->first_time = totals->last_time = time;
	resolver->late_samples += time < totals->last_time;
	totals->last_time = PD_MAX(totals->last_time, time);
	return time - totals->first_time;
}

/* Fills in all that the filters need. Returns the sample's thread, or NULL on failure. */
static PD_ALWAYS_INLINE const struct pd_thread *place_sample(struct pd_resolver *resolver,
							     const struct pd_raw_sample *raw,
							     enum pd_cpumode cpumode,
							     struct pd_sample *sample)
{
	const struct pd_event_plan *plan = resolver->plan;
	const u32 type = plan->recorded;
	bool has_task = type & PD_SAMPLE_TID;
	struct pd_thread *thread = pd_machine_thread(
		&resolver->machine, has_task ? raw->id.pid : -1, has_task ? raw->id.tid : -1);

	if (!thread)
		return NULL;
	if (cpumode == PD_CPUMODE_USER && thread->space->before_exec)
		pd_machine_finish_exec(&resolver->machine, thread);
	sample->id = (struct pd_sample_id){ raw->id.pid,  raw->id.tid, raw->id.cpu,
					    raw->id.time, raw->id.id,  raw->id.stream_id };
	sample->elapsed = type & PD_SAMPLE_TIME ? note_time(resolver, raw->id.time) : 0;
	sample->comm = has_task ? thread->comm : NULL;
	sample->event = sample->sampled_event = plan->event;
	sample->period = type & PD_SAMPLE_PERIOD ? raw->period : plan->period;
	sample->recorded = type;
	sample->depth = (type & PD_SAMPLE_IP) != 0;
	sample->frames = NULL;
	sample->details = &pd_no_details;
	if (type & PD_SAMPLE_IP)
		pd_locate_into(&resolver->addresses, thread, cpumode, raw->ip, &sample->frame);
	else
		sample->frame = (struct pd_frame){ .cpumode = (u8)cpumode };
	return thread;
}

/* Where the next sample is made. It is part of the batch only once it has been counted. */
static inline struct pd_sample *next_place(struct pd_batch *batch)
{
	return pd_reserve(&batch->samples, batch->samples.count + 1, batch->job)
		       ? &batch->samples.items[batch->samples.count]
		       : NULL;
}

static inline void count_sample(struct pd_capture *capture, const struct pd_sample *sample,
				struct pd_batch *batch)
{
	struct pd_cost cost = { .samples = 1, .period = sample->period };

	batch->samples.count++;
	capture->totals.samples++;
	pd_cost_add(&capture->totals.events.items[sample->event->index], cost);
	if (sample->frame.dso) {
		sample->frame.dso->samples++;
		sample->frame.dso->unnamed_samples += !sample->frame.symbol;
	} else if (sample->frame.ip) {
		capture->totals.unmapped[sample->frame.cpumode]++;
	}
}

static bool count_if_wanted(struct pd_resolver *resolver, const struct pd_sample *sample,
			    struct pd_batch *batch)
{
	if (resolver->filter.count && !pd_filter_passes_event(&resolver->filter, sample->event))
		return false;
	count_sample(resolver->capture, sample, batch);
	return true;
}

void pd_deliver_sample(void *context, const struct pd_sample *sample, struct pd_batch *batch)
{
	struct pd_resolver *resolver = context;
	struct pd_sample *place = next_place(batch);

	if (!place)
		return;
	*place = *sample;
	place->elapsed = note_time(resolver, sample->id.time);
	resolver->samples_seen++;
	if (pd_filter_passes(&resolver->filter, place))
		count_if_wanted(resolver, place, batch);
}

/* Counters only ever add up, so a sample's share is the rise since the last one. */
static u64 rise_of(struct pd_resolver *resolver, const struct pd_raw_sample *raw,
		   struct pd_counter counter)
{

	struct pd_hash_entry *last = pd_hash_add(&resolver->counters, counter.id,
						 pd_counting_thread(raw), resolver->capture->job);

	if (!last)
		return 0;
	/* A fall means that the counter started again, as when a tid is reused. */
	u64 rise = counter.value >= last->number ? counter.value - last->number : counter.value;

	last->number = counter.value;
	return rise;
}

/* One sample for each counter that rose. Those that are not wanted must still be followed. */
static void add_counters(struct pd_resolver *resolver, const struct pd_resolving *work, u64 offset,
			 bool is_wanted)
{
	struct pd_sample member = *work->sample;

	member.recorded |= PD_SAMPLE_PERIOD;
	for (size_t i = 0; i < work->raw->counters.count; i++) {
		struct pd_counter counter = pd_counter_at(work->raw, i);

		member.event = pd_header_event(&resolver->capture->header, counter.id);
		if (!member.event) {
			pd_capture_damage(resolver->capture, offset,
					  "skipped a counter whose id, %" PRIu64
					  ", belongs to no event",
					  counter.id);
			continue;
		}
		member.period = rise_of(resolver, work->raw, counter);
		if (!is_wanted || !member.period)
			continue;
		struct pd_sample_details *details = pd_batch_alloc(work->batch, sizeof(*details));
		struct pd_sample *sample = next_place(work->batch);

		if (!details || !sample)
			return;
		*details = *member.details;
		details->counter_index = i;
		details->count = counter.value;
		*sample = member;
		sample->details = details;
		count_if_wanted(resolver, sample, work->batch);
	}
}

static PD_RARE void complete_sample(struct pd_resolver *resolver, const struct pd_resolving *work,
				    u64 offset)
{
	const struct pd_event_plan *plan = resolver->plan;
	bool is_wanted =
		!resolver->filter.count || pd_filter_passes(&resolver->filter, work->sample);

	/* One thread's wait ends in a sample of another, so the scheduler needs them all. */
	bool is_needed = is_wanted || plan->role;

	if (is_needed && plan->needs_line)
		pd_resolve_source_line(&resolver->stacks, &work->sample->frame);
	if (is_needed && plan->needs_callchain)
		pd_resolve_callchain(&resolver->stacks, work);
	if (is_needed && (plan->recorded & PD_SAMPLE_DETAILS))
		pd_resolve_details(&resolver->details, work,
				   resolver->demand->parts |
					   (plan->role ? PD_PART_DYNAMIC_FIELDS : 0));
	struct pd_sample sample = *work->sample;

	if (pd_event_samples_counters(plan->event))
		add_counters(resolver, work, offset, is_wanted);
	else if (is_wanted)
		is_wanted = count_if_wanted(resolver, work->sample, work->batch);
	if (resolver->follows_scheduler)
		pd_scheduler_take_sample(&resolver->scheduler, &sample, plan->role, is_wanted,
					 work->batch);
}

static inline bool plan_for(struct pd_resolver *resolver, const struct pd_event *event)
{
	resolver->plan = &resolver->plans[event->index % PD_EVENT_PLANS];
	return resolver->plan->event == event || plan_event(resolver, event);
}

/* The plan must be that of the record's event. */
static PD_ALWAYS_INLINE void add_sample(struct pd_resolver *resolver,
					const struct pd_record *record,
					const struct pd_raw_sample *raw, struct pd_batch *batch)
{
	struct pd_sample *sample = next_place(batch);

	if (!sample)
		return;
	pd_prefetch_sample(sample, LOOKAHEAD, 1);
	const struct pd_thread *thread =
		place_sample(resolver, raw, pd_cpumode_of(record->misc), sample);

	resolver->samples_seen++;
	if (thread && resolver->plan->is_plain)
		count_sample(resolver->capture, sample, batch);
	else if (thread)
		complete_sample(resolver,
				&(struct pd_resolving){ .raw = raw,
							.user_chain = record->user_chain,
							.thread = thread,
							.sample = sample,
							.batch = batch },
				record->offset);
}

void pd_resolver_add_sample(struct pd_resolver *resolver, const struct pd_event *event,
			    enum pd_cpumode cpumode, const struct pd_raw_sample *raw,
			    struct pd_batch *batch)
{
	struct pd_record record = {
		.type = PD_RECORD_SAMPLE, .misc = cpumode, .event = event, .offset = PD_NO_OFFSET
	};

	if (plan_for(resolver, event))
		add_sample(resolver, &record, raw, batch);
}

bool pd_resolver_repeat_sample(struct pd_resolver *resolver, const struct pd_event *event,
			       u64 period, struct pd_batch *batch)
{
	bool is_plain = resolver->plan->is_plain && batch->samples.count;
	struct pd_sample *sample = is_plain ? next_place(batch) : NULL;

	if (!sample)
		return false;
	pd_prefetch_sample(sample, LOOKAHEAD, 1);
	*sample = sample[-1];
	sample->event = sample->sampled_event = event;
	sample->period = period;
	resolver->samples_seen++;
	resolver->late_samples += sample->id.time < resolver->capture->totals.last_time &&
				  (sample->recorded & PD_SAMPLE_TIME);
	count_sample(resolver->capture, sample, batch);
	return true;
}

/* False if its fields do not fit. */
static PD_RARE bool add_off_cpu_sample(struct pd_resolver *resolver, const struct pd_record *record,
				       struct pd_batch *batch)
{
	struct pd_raw_sample raw = resolver->raw;
	const u32 recorded = resolver->plan->recorded;

	if ((raw.attr->sample_type & PD_SAMPLE_RAW) &&
	    !pd_unpack_off_cpu(&raw, resolver->capture->header.payload_order))
		return false;
	if (raw.id.time >= PD_OFF_CPU_PLACEHOLDER_TIME) {
		resolver->plan->recorded &= ~(u32)PD_SAMPLE_TIME;
		raw.id.time = 0;
	}
	pd_resolver_add_sample(resolver, record->event, PD_CPUMODE_USER, &raw, batch);
	resolver->plan->recorded = recorded;
	return true;
}

bool pd_resolve_sample(struct pd_resolver *resolver, const struct pd_record *record,
		       struct pd_batch *batch)
{
	if (!pd_sample_decode(record->event->layout, record->body, record->order, &resolver->raw))
		return false;
	if (!plan_for(resolver, record->event))
		return true;
	if (resolver->plan->is_off_cpu)
		return add_off_cpu_sample(resolver, record, batch);
	add_sample(resolver, record, &resolver->raw, batch);
	return true;
}

size_t pd_resolve_flat_samples(struct pd_resolver *resolver, const struct pd_record *records,
			       size_t count, struct pd_batch *batch)
{
	const struct pd_event_plan *plan = resolver->plan;
	const struct pd_record *record = records;
	const struct pd_record *end =
		records + PD_MIN(count, PD_BATCH_SAMPLES - batch->samples.count);

	for (; record < end && record->type == PD_RECORD_SAMPLE && record->event == plan->event &&
	       record->body.size >= plan->flat_size;
	     record++) {
		struct pd_sample *sample = &batch->samples.items[batch->samples.count];
		struct pd_raw_sample raw = { 0 };

		pd_prefetch_sample(sample, LOOKAHEAD, 1);
		pd_decode_leading_fields(record->body.data, record->order, plan->recorded, &raw);
		if (!place_sample(resolver, &raw, pd_cpumode_of(record->misc), sample))
			break;
		count_sample(resolver->capture, sample, batch);
	}
	resolver->samples_seen += (size_t)(record - records);
	return (size_t)(record - records);
}

#include "convert/resolve/resolver.h"

#include "convert/resolve/dynamic_fields.h"
#include "convert/resolve/stacks.h"
#include "format/base/text.h"

#include <inttypes.h>

struct pd_resolver {
	struct pd_capture *capture;
	enum pd_data_src_layout data_src_layout;
	unsigned parts;
	struct pd_filter filter;
	struct pd_dsos dsos;
	struct pd_machine machine;
	struct pd_address_cache addresses;
	struct pd_stack_resolver stacks;
	struct pd_dynamic_fields dynamic;
	size_t events_named;
	const struct pd_name *cpumode_names[PD_CPUMODE_COUNT];
	struct pd_hash accesses; /* struct pd_memory_access, by the value as recorded */
	struct pd_hash counters; /* the last value read, by id and thread */

	struct pd_sample sample;
	unsigned event_parts; /* those of @parts that the sampled event has */
	bool samples_counters;
	u64 record_offset;
	bool is_wanted;
	size_t next_member, member_count;
	u64 samples_seen, late_samples;
};

struct pd_resolver *pd_resolver_new(struct pd_capture *capture,
				    const struct pd_resolver_options *options)
{
	struct pd_resolver *resolver = pd_new(struct pd_resolver, capture->job);

	if (!resolver)
		return NULL;
	resolver->capture = resolver->machine.capture = resolver->dynamic.capture = capture;
	resolver->sample.capture = capture;
	resolver->data_src_layout = options->data_src_layout;
	resolver->machine.dsos = &resolver->dsos;
	capture->has_source_lines = options->symbols.source_lines;
	for (enum pd_cpumode mode = 0; mode < PD_CPUMODE_COUNT; mode++)
		resolver->cpumode_names[mode] = pd_intern_text(capture->job, pd_cpumode_name(mode));
	if (pd_filter_init(&resolver->filter, capture, &options->filter) &&
	    pd_dsos_init(&resolver->dsos, capture, &options->symbols) && !pd_failed(capture->job))
		return resolver;
	pd_resolver_free(resolver);
	return NULL;
}

void pd_resolver_free(struct pd_resolver *resolver)
{
	if (!resolver)
		return;
	pd_hash_free(&resolver->accesses);
	pd_hash_free(&resolver->counters);
	pd_stack_resolver_free(&resolver->stacks);
	pd_dynamic_fields_free(&resolver->dynamic);
	pd_address_cache_free(&resolver->addresses);
	pd_machine_free(&resolver->machine);
	pd_dsos_free(&resolver->dsos);
	pd_filter_free(&resolver->filter);
	pd_free(resolver);
}

struct pd_dsos *pd_resolver_dsos(struct pd_resolver *resolver)
{
	return &resolver->dsos;
}

bool pd_resolver_take_in_events(struct pd_resolver *resolver)
{
	struct pd_capture *capture = resolver->capture;

	while (resolver->events_named < capture->header.events.count)
		if (!pd_name_dynamic_fields(&resolver->dynamic,
					    capture->header.events.items[resolver->events_named++]))
			return false;
	return pd_filter_match_events(&resolver->filter);
}

bool pd_resolver_start(struct pd_resolver *resolver, unsigned parts)
{
	struct pd_capture *capture = resolver->capture;

	if (resolver->dsos.options.source_lines)
		parts |= PD_PART_SOURCE_LINE;
	resolver->parts = parts;
	if (capture->header.origin.first_sample_time)
		capture->totals.first_time = capture->totals.last_time =
			capture->header.origin.first_sample_time;
	pd_stack_resolver_init(&resolver->stacks, &resolver->addresses, &resolver->dsos);
	return pd_address_cache_init(&resolver->addresses, &resolver->machine,
				     parts & ~(unsigned)PD_PART_DYNAMIC_FIELDS);
}

static const struct pd_memory_access *decode_access(struct pd_resolver *resolver, u64 recorded)
{
	struct pd_capture *capture = resolver->capture;
	struct pd_memory_access *access = pd_hash_get(&resolver->accesses, recorded, 0);

	if (access)
		return access;
	bool is_mirrored = pd_data_src_is_mirrored(recorded, resolver->data_src_layout);

	if (is_mirrored && resolver->data_src_layout == PD_DATA_SRC_DETECT)
		pd_capture_warn(capture,
				"data_src was in the mirrored layout of old big-endian kernels, "
				"and has been normalized (--data-src-layout overrides this)");
	access = pd_arena_new(&capture->arena, struct pd_memory_access, capture->job);
	if (!access || !pd_data_src_decode(is_mirrored ? pd_data_src_unmirror(recorded) : recorded,
					   access, capture->job))
		return NULL;
	return pd_hash_put(&resolver->accesses, recorded, 0, access, capture->job) ? access : NULL;
}

static void note_time(struct pd_resolver *resolver, u64 time)
{
	struct pd_sample_counts *totals = &resolver->capture->totals;

	if (totals->first_time == PD_NO_TIME)
		totals->first_time = totals->last_time = time;
	resolver->late_samples += time < totals->last_time;
	totals->last_time = PD_MAX(totals->last_time, time);
}

/* What the filters need. */
static inline void resolve_task(struct pd_resolver *resolver, struct pd_thread *thread,
				enum pd_cpumode cpumode)
{
	struct pd_sample *sample = &resolver->sample;

	if (cpumode == PD_CPUMODE_USER && thread->space->before_exec)
		pd_machine_finish_exec(&resolver->machine, thread);
	sample->comm = sample->recorded & PD_SAMPLE_TID ? thread->comm : NULL;
	sample->cpumode = resolver->cpumode_names[cpumode];
	if (sample->recorded & PD_SAMPLE_IP)
		pd_locate_into(&resolver->addresses, thread, cpumode, sample->raw.ip,
			       &sample->frame);
	else
		sample->frame = (struct pd_frame){ .cpumode = (u8)cpumode };
}

/* Of the parts that were asked for, those that samples of @type have. */
static unsigned parts_to_resolve(const struct pd_resolver *resolver, u64 type)
{
	u64 stack = PD_SAMPLE_CALLCHAIN | (resolver->stacks.with_inlines ? PD_SAMPLE_IP : 0);
	u64 dynamic = PD_SAMPLE_REGS_USER | PD_SAMPLE_REGS_INTR | PD_SAMPLE_RAW;

	return resolver->parts & ((type & PD_SAMPLE_IP ? PD_PART_SOURCE_LINE : 0) |
				  (type & stack ? PD_PART_CALLCHAIN : 0) |
				  (type & PD_SAMPLE_BRANCH_STACK ? PD_PART_BRANCHES : 0) |
				  (type & PD_SAMPLE_ADDR ? PD_PART_DATA_ADDRESS : 0) |
				  (type & dynamic ? PD_PART_DYNAMIC_FIELDS : 0));
}

static PD_RARE void resolve_details(struct pd_resolver *resolver, const struct pd_thread *thread,
				    const struct pd_record *record)
{
	struct pd_sample *sample = &resolver->sample;

	if (resolver->event_parts & PD_PART_SOURCE_LINE)
		pd_resolve_source_line(&resolver->stacks, sample);
	if (resolver->event_parts & PD_PART_CALLCHAIN)
		pd_resolve_callchain(&resolver->stacks, thread, record->user_chain, sample);
	if (resolver->event_parts & PD_PART_BRANCHES)
		pd_resolve_branches(&resolver->stacks, thread, sample);
	if (resolver->event_parts & PD_PART_DATA_ADDRESS)
		sample->data = *pd_locate_either(&resolver->addresses, thread,
						 sample->frame.cpumode, sample->raw.addr);
	if (resolver->event_parts & PD_PART_DYNAMIC_FIELDS)
		pd_resolve_dynamic_fields(&resolver->dynamic, sample);
	if (sample->recorded & PD_SAMPLE_DATA_SRC)
		sample->access = decode_access(resolver, sample->raw.data_src);
	if (sample->recorded & PD_SAMPLE_CGROUP)
		sample->cgroup = pd_hash_get(&resolver->machine.cgroups, sample->raw.cgroup, 0);
}

/* Sets what all samples of @event have in common. */
static PD_RARE bool turn_to_event(struct pd_resolver *resolver, const struct pd_event *event)
{
	u64 type = event->attr.sample_type;
	bool has_fixed_period = !(event->attr.flags & PD_ATTR_FREQ) && event->attr.sample_period;

	if (event->index >= resolver->events_named && !pd_resolver_take_in_events(resolver))
		return false;
	resolver->sample = (struct pd_sample){
		resolver->capture,
		.sampled_event = event,
		.recorded = type,
		.event = resolver->capture->header.events.items[event->index],
		.period = has_fixed_period ? event->attr.sample_period : 1,
		.has_period = has_fixed_period || (type & PD_SAMPLE_PERIOD),
		.callchain = &resolver->sample.frame,
		.depth = (type & PD_SAMPLE_IP) != 0,
	};
	resolver->event_parts = parts_to_resolve(resolver, type);
	resolver->samples_counters = pd_event_samples_counters(event);
	return true;
}

static bool feed_sample(struct pd_resolver *resolver, const struct pd_record *record)
{
	struct pd_sample *sample = &resolver->sample;
	const struct pd_event *event = record->event;

	if (sample->sampled_event != event && !turn_to_event(resolver, event))
		return false;
	if (!pd_sample_decode(event->layout, record->body, record->order, &sample->raw)) {
		pd_capture_damage(resolver->capture, record->offset,
				  "skipped a sample whose fields do not fit its size");
		return false;
	}
	bool has_task = sample->recorded & PD_SAMPLE_TID;
	struct pd_thread *thread =
		pd_machine_thread(&resolver->machine, has_task ? sample->raw.id.pid : -1,
				  has_task ? sample->raw.id.tid : -1);

	if (!thread)
		return false;
	if (sample->recorded & PD_SAMPLE_TIME)
		note_time(resolver, sample->raw.id.time);
	if (sample->recorded & PD_SAMPLE_PERIOD)
		sample->period = sample->raw.period;
	resolve_task(resolver, thread, pd_cpumode_of(record->misc));
	resolver->is_wanted =
		!resolver->filter.is_active || pd_filter_passes(&resolver->filter, sample);
	if (resolver->is_wanted &&
	    (resolver->event_parts || (sample->recorded & (PD_SAMPLE_DATA_SRC | PD_SAMPLE_CGROUP))))
		resolve_details(resolver, thread, record);
	resolver->record_offset = record->offset;
	resolver->member_count = resolver->samples_counters ? sample->raw.counters.count : 1;
	resolver->samples_seen++;
	return !pd_failed(resolver->capture->job);
}

void pd_resolver_expect(const struct pd_resolver *resolver, const struct pd_record *records,
			size_t count)
{
	const u64 needed = PD_SAMPLE_IP | PD_SAMPLE_TID, type = resolver->sample.recorded;
	const size_t ip_at = type & PD_SAMPLE_IDENTIFIER ? sizeof(u64) : 0;
	const size_t tid_at = ip_at + sizeof(u64) + sizeof(u32);

	if ((type & needed) != needed)
		return;
	/* A record of another kind makes for a wrong guess, which does no harm. */
	for (const struct pd_record *record = records; record < records + count; record++) {
		if (record->body.size < tid_at + sizeof(u32))
			continue;
		u32 tid = pd_load_u32(record->body.data + tid_at, record->order);
		const struct pd_thread *thread =
			resolver->machine.recent_threads[tid % PD_RECENT_THREADS];

		if (thread && thread->space)
			pd_address_cache_expect(
				&resolver->addresses, thread,
				pd_load_u64(record->body.data + ip_at, record->order));
	}
}

bool pd_resolver_feed(struct pd_resolver *resolver, const struct pd_record *record)
{
	resolver->next_member = resolver->member_count = 0;
	if (record->type == PD_RECORD_SAMPLE)
		return feed_sample(resolver, record);
	return record->opaque || pd_machine_apply(&resolver->machine, record);
}

/* Counters only ever add up, so a sample's share is the rise since the last one. */
static bool choose_counter(struct pd_resolver *resolver, size_t index)
{
	struct pd_capture *capture = resolver->capture;
	struct pd_sample *sample = &resolver->sample;
	struct pd_counter counter = pd_counter_at(&sample->raw, index);
	/* Inherited events count per thread under one id. */
	u32 tid = sample->raw.attr->flags & PD_ATTR_INHERIT ? (u32)sample->raw.id.tid : 0;

	sample->event = pd_header_event(&capture->header, counter.id);
	if (!sample->event) {
		pd_capture_damage(capture, resolver->record_offset,
				  "skipped a counter whose id, %" PRIu64 ", belongs to no event",
				  counter.id);
		return false;
	}
	struct pd_hash_entry *last =
		pd_hash_add(&resolver->counters, counter.id, tid, capture->job);

	if (!last)
		return false;
	/* A fall means that the counter started again, as when a tid is reused. */
	sample->period =
		counter.value >= last->number ? counter.value - last->number : counter.value;
	sample->has_period = true;
	sample->counter_index = index;
	last->number = counter.value;
	return sample->period;
}

static inline const struct pd_sample *count_sample(struct pd_resolver *resolver)
{
	struct pd_sample *sample = &resolver->sample;

	resolver->capture->totals.samples++;
	pd_cost_add(&resolver->capture->totals.events.items[sample->event->index],
		    (struct pd_cost){ 1, sample->period });
	if (sample->frame.dso)
		sample->frame.dso->samples++;
	return sample;
}

static PD_RARE const struct pd_sample *next_wanted_member(struct pd_resolver *resolver)
{
	while (resolver->next_member < resolver->member_count) {
		size_t index = resolver->next_member++;

		if ((!resolver->samples_counters || choose_counter(resolver, index)) &&
		    resolver->is_wanted &&
		    (!resolver->filter.is_active ||
		     pd_filter_passes_event(&resolver->filter, resolver->sample.event)))
			return count_sample(resolver);
	}
	return NULL;
}

const struct pd_sample *pd_resolver_next(struct pd_resolver *resolver)
{
	if (resolver->next_member == resolver->member_count)
		return NULL;
	if (resolver->samples_counters || resolver->filter.is_active)
		return next_wanted_member(resolver);
	resolver->next_member++;
	return count_sample(resolver);
}

bool pd_resolver_switch(struct pd_resolver *resolver, const struct pd_record *record,
			struct pd_switch *change)
{
	struct pd_record_fields fields;

	if ((record->type != PD_RECORD_SWITCH && record->type != PD_RECORD_SWITCH_CPU_WIDE) ||
	    record->opaque || record->time == PD_NO_TIME || pd_record_decode(record, &fields) ||
	    !fields.has_sample_id || !(record->event->attr.sample_type & PD_SAMPLE_TID))
		return false;
	const struct pd_thread *thread =
		pd_machine_thread(&resolver->machine, fields.sample_id.pid, fields.sample_id.tid);

	if (!thread)
		return false;
	struct pd_sample task = { .raw.id = fields.sample_id,
				  .recorded = record->event->attr.sample_type,
				  .comm = thread->comm };

	*change = (struct pd_switch){ fields.sample_id, thread->comm,
				      .is_out = record->misc & PD_MISC_SWITCH_OUT,
				      .was_preempted = record->misc & PD_MISC_SWITCH_PREEMPTED,
				      .is_wanted = pd_filter_passes(&resolver->filter, &task) };
	if (!(task.recorded & PD_SAMPLE_CPU))
		change->id.cpu = -1;
	return true;
}

void pd_resolver_finish(struct pd_resolver *resolver)
{
	struct pd_capture *capture = resolver->capture;

	if (resolver->late_samples)
		pd_capture_warn(capture,
				"%" PRIu64 " sample%s could not be put in time order, as the "
				"capture gives too little to go by",
				resolver->late_samples, pd_plural(resolver->late_samples));
	if (resolver->samples_seen && !capture->totals.samples && resolver->filter.is_active)
		pd_capture_warn(capture, "none of its samples passed the filters");
	pd_stack_resolver_finish(&resolver->stacks);
	pd_dsos_finish(&resolver->dsos);
}

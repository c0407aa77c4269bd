#include "convert/resolve/resolver.h"

#include "convert/resolve/expect.h"
#include "convert/resolve/samples.h"
#include "format/base/text.h"

#include <inttypes.h>

struct pd_resolver *pd_resolver_new(struct pd_capture *capture,
				    const struct pd_resolver_options *options,
				    const struct pd_demand *demand)
{
	struct pd_resolver *resolver = pd_new(struct pd_resolver, capture->job);

	if (!resolver)
		return NULL;
	resolver->capture = resolver->machine.capture = capture;
	resolver->demand = demand;
	resolver->plan = resolver->plans;
	resolver->machine.dsos = &resolver->dsos;
	resolver->details =
		(struct pd_detail_resolver){ .capture = capture,
					     .stacks = &resolver->stacks,
					     .data_src_layout = options->data_src_layout };
	resolver->scheduler = (struct pd_scheduler){ .machine = &resolver->machine,
						     .filter = &resolver->filter,
						     .off_cpu = &resolver->off_cpu };
	resolver->off_cpu = (struct pd_off_cpu){ .capture = capture,
						 .deliver = pd_deliver_sample,
						 .context = resolver };
	resolver->wants_off_cpu = options->off_cpu;
	resolver->itrace_request.options = options->itrace;
	if (!pd_itrace_parse(&options->itrace, &resolver->itrace_request.spec, capture->job) ||
	    (options->arch && !pd_give_arch(capture, options->arch)) ||
	    !pd_filter_init(&resolver->filter, capture, &options->filter) ||
	    !pd_dsos_init(&resolver->dsos, capture, &options->symbols)) {
		pd_resolver_free(resolver);
		return NULL;
	}
	capture->has_source_lines = options->symbols.source_lines;
	capture->is_filtered = resolver->filter.count;
	return resolver;
}

void pd_resolver_free(struct pd_resolver *resolver)
{
	if (!resolver)
		return;
	pd_itrace_free(resolver->itrace);
	pd_hash_free(&resolver->counters);
	pd_scheduler_free(&resolver->scheduler);
	pd_off_cpu_free(&resolver->off_cpu);
	pd_detail_resolver_free(&resolver->details);
	pd_stack_resolver_free(&resolver->stacks);
	pd_address_cache_free(&resolver->addresses);
	pd_machine_free(&resolver->machine);
	pd_dsos_free(&resolver->dsos);
	pd_filter_free(&resolver->filter);
	pd_free(resolver);
}

struct pd_filter *pd_resolver_filter(struct pd_resolver *resolver)
{
	return &resolver->filter;
}

struct pd_dsos *pd_resolver_dsos(struct pd_resolver *resolver)
{
	return &resolver->dsos;
}

struct pd_itrace_request *pd_resolver_itrace(struct pd_resolver *resolver)
{
	return &resolver->itrace_request;
}

bool pd_resolver_take_in_events(struct pd_resolver *resolver)
{
	const struct pd_header *header = &resolver->capture->header;

	if (!pd_itrace_add_events(resolver->itrace))
		return false;
	if (resolver->wants_off_cpu && !resolver->events_named &&
	    !pd_off_cpu_add_event(&resolver->off_cpu))
		return false;
	while (resolver->events_named < header->events.count)
		if (!pd_name_dynamic_fields(&resolver->details,
					    header->events.items[resolver->events_named++]))
			return false;
	return pd_filter_match_events(&resolver->filter) &&
	       pd_filter_check_samples(&resolver->filter);
}

bool pd_resolver_gives_samples(const struct pd_resolver *resolver, const struct pd_record *record)
{
	if (pd_is_switch_type(record->type))
		return resolver->wants_off_cpu || resolver->demand->switches;
	if (record->type == PD_RECORD_AUX || record->type == PD_RECORD_AUXTRACE)
		return pd_itrace_decodes(resolver->itrace);
	return record->type == PD_RECORD_SAMPLE;
}

static void note_names(struct pd_resolver *resolver)
{
	for (struct pd_hash_entry *entry = NULL;
	     (entry = pd_hash_next(&resolver->machine.threads, entry));)
		pd_filter_note_name(&resolver->filter, PD_FILTER_COMM,
				    ((struct pd_thread *)entry->pointer)->comm);
	pd_for_each(dso, &resolver->capture->dsos) {
		pd_filter_note_name(&resolver->filter, PD_FILTER_DSO, (*dso)->name);
		pd_filter_note_name(&resolver->filter, PD_FILTER_DSO, (*dso)->path);
	}
}

bool pd_resolver_start(struct pd_resolver *resolver)
{
	struct pd_capture *capture = resolver->capture;
	unsigned parts = resolver->demand->parts;

	resolver->dsos.options.source_lines |= (parts & PD_PART_ALL_LINES) != 0;
	if (capture->header.origin.first_sample_time)
		capture->totals.first_time = capture->totals.last_time =
			capture->header.origin.first_sample_time;
	pd_stack_resolver_init(&resolver->stacks, &resolver->addresses, &resolver->dsos);
	resolver->follows_scheduler = resolver->off_cpu.event || resolver->demand->switches;
	pd_scheduler_start(&resolver->scheduler, resolver->demand->switches);
	note_names(resolver);
	/* A traced block is cut where its function ends. */
	bool needs_symbols = resolver->stacks.with_lines || capture->trace.is_decoded ||
			     resolver->filter.options.lists[PD_FILTER_SYMBOL] ||
			     (parts & ~(unsigned)(PD_PART_DYNAMIC_FIELDS | PD_PART_STACK_DUMP));

	return pd_address_cache_init(&resolver->addresses, &resolver->machine, needs_symbols);
}

static PD_RARE void feed_other(struct pd_resolver *resolver, const struct pd_record *record,
			       struct pd_batch *batch)
{
	if (!record->opaque && !pd_machine_apply(&resolver->machine, record))
		return;
	/* As in perf, the first trace that is announced is the capture's. */
	if (record->type == PD_RECORD_AUXTRACE_INFO && !record->opaque && !resolver->itrace)
		resolver->itrace = pd_itrace_open(resolver, &resolver->machine, resolver->demand,
						  record, &resolver->itrace_request);
	if (resolver->demand->records && !pd_itrace_replaces(resolver->itrace, record))
		pd_batch_add_record(batch, record, 0);
	if (resolver->follows_scheduler && !record->opaque)
		pd_scheduler_take_record(&resolver->scheduler, record, batch);
}

static PD_ALWAYS_INLINE void feed(struct pd_resolver *resolver, const struct pd_record *record,
				  struct pd_batch *batch)
{
	size_t first_sample = batch->samples.count;

	if (record->type != PD_RECORD_SAMPLE)
		feed_other(resolver, record, batch);
	else if (!pd_resolve_sample(resolver, record, batch))
		pd_capture_damage(resolver->capture, record->offset,
				  "skipped a sample whose fields do not fit its size");
	else if (resolver->demand->sample_records)
		pd_batch_add_record(batch, record, first_sample);
}

size_t pd_resolver_feed(struct pd_resolver *resolver, const struct pd_record *records, size_t count,
			struct pd_batch *batch)
{
	size_t taken = 0;

	pd_expect_samples(resolver, records, count);
	while (taken < count && !pd_batch_is_full(batch) && !pd_failed(batch->job)) {
		const struct pd_record *record = &records[taken];
		size_t flat =
			resolver->plan->flat_size && !resolver->itrace
				? pd_resolve_flat_samples(resolver, record, count - taken, batch)
				: 0;

		if (!flat && (!resolver->itrace || !pd_itrace_hold(resolver->itrace, record)))
			feed(resolver, record, batch);
		taken += PD_MAX(flat, 1);
	}
	return taken;
}

bool pd_resolver_flush(struct pd_resolver *resolver, struct pd_batch *batch)
{
	for (const struct pd_record *record;
	     (record = pd_itrace_next(resolver->itrace, &resolver->addresses, batch));)
		feed(resolver, record, batch);
	return !pd_batch_is_full(batch) && pd_scheduler_flush(&resolver->scheduler, batch);
}

void pd_resolver_finish(struct pd_resolver *resolver)
{
	struct pd_capture *capture = resolver->capture;

	if (resolver->late_samples)
		pd_capture_warn(capture,
				"%" PRIu64 " sample%s could not be put in time order, as the "
				"capture gives too little to go by",
				resolver->late_samples, pd_plural(resolver->late_samples));
	if (resolver->samples_seen && !capture->totals.samples && resolver->filter.count)
		pd_filter_warn_of_nothing(&resolver->filter);
	if (resolver->itrace)
		pd_itrace_finish(resolver->itrace);
	else if (resolver->itrace_request.options.spec)
		pd_capture_warn(capture, "it holds no hardware trace for --itrace to decode");
	if (resolver->off_cpu.event)
		pd_off_cpu_finish(&resolver->off_cpu);
	if (resolver->off_cpu.event || resolver->demand->waits)
		pd_scheduler_finish(&resolver->scheduler);
	pd_stack_resolver_finish(&resolver->stacks);
	pd_dsos_finish(&resolver->dsos);
}

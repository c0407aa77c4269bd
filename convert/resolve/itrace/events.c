#include "convert/resolve/itrace/events.h"

#include "convert/resolve/itrace/step.h"

#define FLOW_EVENTS                                                                                \
	(PD_DECODED_BIT(INSTRUCTIONS) | PD_DECODED_BIT(CYCLES) | PD_DECODED_BIT(BRANCHES))
#define ACCESS_FIELDS (PD_SAMPLE_ADDR | PD_SAMPLE_DATA_SRC | PD_SAMPLE_WEIGHT_STRUCT)

/* In the config of an SPE event. */
#define SPE_PHYSICAL_ADDRESSES PD_BIT(1)
#define SPE_ONLY_BRANCHES PD_BIT(32)
#define SPE_ONLY_ACCESSES (PD_BIT(33) | PD_BIT(34))

/* As in perf, all but the first three are cache references to those who go by the attr. */
static const struct {
	const char *name;
	u64 config;
	u32 spe_event;
} kinds[PD_DECODED_EVENTS] = {
	[PD_DECODED_INSTRUCTIONS] = { "instructions", 1, 0 },
	[PD_DECODED_CYCLES] = { "cycles", 0, 0 },
	[PD_DECODED_BRANCHES] = { "branches", 4, 0 },
	[PD_DECODED_MEMORY] = { "memory", 2, 0 },
	[PD_DECODED_OTHER] = { "other-operations", 2, 0 },
	[PD_DECODED_L1D_ACCESS] = { "l1d-access", 2, PD_SPE_L1D_ACCESS },
	[PD_DECODED_L1D_MISS] = { "l1d-miss", 2, PD_SPE_L1D_MISS },
	[PD_DECODED_TLB_ACCESS] = { "tlb-access", 2, PD_SPE_TLB_ACCESS },
	[PD_DECODED_TLB_MISS] = { "tlb-miss", 2, PD_SPE_TLB_MISS },
	[PD_DECODED_LLC_ACCESS] = { "llc-access", 2, PD_SPE_LLC_ACCESS },
	[PD_DECODED_LLC_MISS] = { "llc-miss", 2, PD_SPE_LLC_MISS },
	[PD_DECODED_REMOTE_ACCESS] = { "remote-access", 2, PD_SPE_REMOTE_ACCESS },
};

u32 pd_spe_event_of(enum pd_decoded_event kind)
{
	return kinds[kind].spe_event;
}

static unsigned usual_events(const struct pd_trace *trace)
{
	u64 config = pd_trace_config(trace);

	if (!trace->decoder->is_sampled)
		return PD_DECODED_BIT(INSTRUCTIONS) |
		       (trace->has_cycles ? PD_DECODED_BIT(CYCLES) : 0);
	if (!(config & (SPE_ONLY_BRANCHES | SPE_ONLY_ACCESSES)))
		return PD_DECODED_BIT(MEMORY) | PD_DECODED_BIT(BRANCHES) | PD_DECODED_BIT(OTHER);
	return (config & SPE_ONLY_ACCESSES ? PD_DECODED_BIT(MEMORY) : 0) |
	       (config & SPE_ONLY_BRANCHES ? PD_DECODED_BIT(BRANCHES) : 0);
}

static bool check_spec(const struct pd_trace *trace, const struct pd_itrace_spec *spec)
{
	const char *title = trace->decoder->title;

	if (!trace->decoder->is_sampled && (spec->events & ~FLOW_EVENTS))
		return pd_capture_refuse(
			trace->capture,
			"--itrace's M, f, m, t and a are for Arm SPE, and its trace "
			"is %s; use i or b",
			title);
	if ((spec->events & PD_DECODED_BIT(CYCLES)) && !trace->has_cycles)
		return pd_capture_refuse(trace->capture,
					 "its %s trace counts no cycles; leave y out of --itrace",
					 title);
	if (!trace->decoder->is_sampled && spec->period_is_time && !trace->has_time)
		return pd_capture_refuse(
			trace->capture,
			"its %s trace has no times to sample by; give the period in "
			"instructions, as in --itrace=i1000i",
			title);
	return true;
}

static u64 operation_fields(const struct pd_trace *trace, enum pd_decoded_event kind)
{
	if (kind == PD_DECODED_BRANCHES)
		return PD_SAMPLE_ADDR | PD_SAMPLE_WEIGHT_STRUCT | PD_SAMPLE_BRANCH_STACK;
	if (kind == PD_DECODED_OTHER || kind == PD_DECODED_INSTRUCTIONS)
		return PD_SAMPLE_WEIGHT_STRUCT;
	return ACCESS_FIELDS |
	       (pd_trace_config(trace) & SPE_PHYSICAL_ADDRESSES ? PD_SAMPLE_PHYS_ADDR : 0);
}

static u64 flow_fields(const struct pd_decoded_events *events, const struct pd_itrace_spec *spec,
		       enum pd_decoded_event kind)
{
	if (kind == PD_DECODED_BRANCHES)
		return PD_SAMPLE_ADDR | (events->branch_is_stack ? PD_SAMPLE_BRANCH_STACK : 0);
	return (spec->callchain_depth ? PD_SAMPLE_CALLCHAIN : 0) |
	       (spec->last_branches && kind == PD_DECODED_INSTRUCTIONS ? PD_SAMPLE_BRANCH_STACK
								       : 0);
}

static struct pd_attr attr_with(const struct pd_trace *trace, u64 fields)
{
	struct pd_attr recorded = trace->event ? trace->event->attr : (struct pd_attr){ 0 };

	if (trace->has_time || trace->sideband.is_timed)
		fields |= PD_SAMPLE_TIME;
	return (struct pd_attr){
		.type = PD_TYPE_HARDWARE,
		.size = PD_ATTR_SIZE_PERF_6_1,
		.sample_period = 1,
		.sample_type = PD_SAMPLE_IP | PD_SAMPLE_TID | PD_SAMPLE_PERIOD | fields |
			       (recorded.sample_type & PD_SAMPLE_CPU),
		/* perf wants these two to be alike in all events of a file. */
		.read_format = recorded.read_format,
		.flags = recorded.flags & (PD_ATTR_EXCLUDE_ALL | PD_ATTR_SAMPLE_ID_ALL),
		.branch_sample_type = fields & PD_SAMPLE_BRANCH_STACK ? PD_BRANCH_ANY : 0,
	};
}

/* One that was sampled beside the trace keeps the plain name. */
static const struct pd_name *free_name(const struct pd_capture *capture, const char *name)
{
	pd_for_each(event, &capture->header.events)
		if (!strcmp((*event)->name->text, name))
			return pd_intern_format(capture->job, "%s:trace", name);
	return pd_intern_text(capture->job, name);
}

static bool add_event(struct pd_decoded_events *events, const struct pd_trace *trace,
		      const struct pd_itrace_spec *spec, enum pd_decoded_event kind)
{
	bool is_sampled = trace->decoder->is_sampled;
	struct pd_attr attr = attr_with(trace, is_sampled ? operation_fields(trace, kind)
							  : flow_fields(events, spec, kind));
	const struct pd_name *name = free_name(trace->capture, kinds[kind].name);

	attr.config = kinds[kind].config;
	struct pd_event *event = name ? pd_capture_add_event(trace->capture, &attr) : NULL;

	if (!event)
		return false;
	pd_capture_name_event(trace->capture, event, pd_name_span(name), PD_NAMED_BY_RECORDER);
	trace->capture->header.derived_events++;
	event->is_decoded = true;
	event->is_traced = !is_sampled && kind != PD_DECODED_BRANCHES &&
			   (kind == PD_DECODED_CYCLES || !spec->period);
	events->of[kind] = event;
	return true;
}

bool pd_add_decoded_events(struct pd_decoded_events *events, const struct pd_trace *trace,
			   struct pd_itrace_spec *spec, bool for_branches)
{
	if (!check_spec(trace, spec))
		return false;
	events->branch_is_stack = for_branches && !spec->last_branches;
	if (events->branch_is_stack)
		spec->events |= PD_DECODED_BIT(BRANCHES);
	if (!spec->events)
		spec->events = usual_events(trace);
	spec->all_branches |= !spec->calls && !spec->returns;
	pd_header_will_change(&trace->capture->header);
	pd_for_each(event, &trace->capture->header.events)
		(*event)->is_replaced = trace->decoder->is_trace_event(trace, *event);
	for (enum pd_decoded_event kind = 0; kind < PD_DECODED_EVENTS; kind++)
		if ((spec->events >> kind & 1) && !add_event(events, trace, spec, kind))
			return false;
	return true;
}

/*
 * Arm's Statistical Profiling Extension. A record is the packets about one sampled operation, up to
 * a timestamp or an end packet. Each header gives the size of its payload.
 */
#include "convert/resolve/itrace/spe_sources.h"
#include "convert/resolve/itrace/stream.h"

#define CONFIG_TIMESTAMPS 1
#define FIRST_VERSIONED_INFO 3 /* words; the first form has just two */
#define ADDRESS_BITS 56

enum {
	INFO_HEADER_SIZE = 1,
	INFO_PMU_TYPE,
	INFO_CPU_COUNT,
	/* The words of each CPU. */
	CPU_NUMBER = 1,
	CPU_PARAMETER_COUNT,
	CPU_MIDR,
};

enum header {
	HEADER_PADDING = 0x00,
	HEADER_END = 0x01,
	HEADER_EXTENDED = 0x20, /* its low two bits extend the index of the header after it */
	HEADER_EVENTS = 0x42,	/* this and the next with any size */
	HEADER_SOURCE = 0x43,
	HEADER_OPERATION = 0x48,
	HEADER_CONTEXT = 0x64,
	HEADER_TIMESTAMP = 0x71,
	HEADER_COUNTER = 0x98,
	HEADER_ADDRESS = 0xb0,
};

enum address_index {
	ADDRESS_INSTRUCTION,
	ADDRESS_TARGET,
	ADDRESS_DATA,
	ADDRESS_PHYSICAL,
	ADDRESS_KINDS,
};

enum operation_class {
	CLASS_OTHER,
	CLASS_LOAD_STORE,
	CLASS_BRANCH,
};

struct record {
	u64 addresses[ADDRESS_KINDS];
	u16 latencies[3]; /* in all, until it was issued, and of its translation */
	struct pd_spe_access access;
	u32 context;
	u8 class, subclass;
	bool has_instruction, has_context, is_damaged;
};

struct spe {
	struct record record;
	s32 cpu; /* that @sources are for */
	const struct pd_spe_sources *sources;
};

static bool is_trace_event(const struct pd_trace *trace, const struct pd_event *event)
{
	size_t at = trace->info.count < FIRST_VERSIONED_INFO ? 0 : INFO_PMU_TYPE;

	/* Each kind of core has a PMU of its own. */
	return event->attr.type == pd_trace_info(trace, at) ||
	       pd_starts_with(event->name->text, "arm_spe");
}

static void configure(struct pd_trace *trace)
{
	trace->has_timestamps = pd_trace_config(trace) & CONFIG_TIMESTAMPS;
	trace->has_time = trace->has_timestamps && trace->time_conv.mult;
}

static const struct pd_spe_sources *sources_by_cpuid(const struct pd_header *header)
{
	struct pd_feature_fields fields;
	char text[32];

	if (!pd_header_read_feature(header, PD_FEATURE_CPUID, &fields))
		return NULL;
	snprintf(text, sizeof(text), "%.*s", (int)fields.text.size, (const char *)fields.text.data);
	return pd_spe_sources_of(strtoull(text, NULL, 16));
}

/* For a @cpu of -1, those that all CPUs share. */
static const struct pd_spe_sources *sources_of(const struct pd_trace *trace, s32 cpu)
{
	const struct pd_spe_sources *shared = NULL;
	u64 at = pd_trace_info(trace, INFO_HEADER_SIZE),
	    count = pd_trace_info(trace, INFO_CPU_COUNT);

	if (trace->info.count < FIRST_VERSIONED_INFO)
		return sources_by_cpuid(&trace->capture->header);
	for (u64 i = 0; i < count && at < trace->info.count; i++) {
		const struct pd_spe_sources *own =
			pd_spe_sources_of(pd_trace_info(trace, at + CPU_MIDR));

		if (cpu >= 0 && pd_trace_info(trace, at + CPU_NUMBER) == (u64)cpu)
			return own;
		shared = !i || own == shared ? own : NULL;
		at += CPU_MIDR + (u32)pd_trace_info(trace, at + CPU_PARAMETER_COUNT);
	}
	return shared;
}

static bool open_stream(struct pd_stream *stream)
{
	struct spe *spe = stream->state;

	spe->cpu = stream->now.cpu;
	spe->sources = sources_of(stream->trace, spe->cpu);
	return true;
}

/* The top byte holds the privilege or a tag instead. */
static u64 virtual_address(u64 payload)
{
	return (u64)pd_sign_extend(pd_bits(payload, 0, ADDRESS_BITS), ADDRESS_BITS / 8);
}

static enum pd_branch_type branch_of(u8 subclass)
{
	bool is_conditional = subclass & 1, is_indirect = subclass & 2;
	u64 role = pd_bits(subclass, 3, 2); /* newer CPUs tell calls and returns */

	if (role == 2)
		return PD_BRANCH_RETURN;
	if (role == 1)
		return is_indirect ? PD_BRANCH_INDIRECT_CALL : PD_BRANCH_CALL;
	if (is_conditional)
		return PD_BRANCH_CONDITIONAL;
	return is_indirect ? PD_BRANCH_INDIRECT_JUMP : PD_BRANCH_JUMP;
}

static void describe_access(struct spe *spe, struct pd_step *step)
{
	struct record *record = &spe->record;

	record->access.is_store = record->subclass & 1;
	/* Of the atomic, exclusive and acquire-release group, the first two. */
	record->access.is_atomic = (record->subclass & 0xe2) == 0x02 && (record->subclass & 0x0c);
	step->to = virtual_address(record->addresses[ADDRESS_DATA]);
	step->operation.phys_addr = pd_bits(record->addresses[ADDRESS_PHYSICAL], 0, ADDRESS_BITS);
	step->operation.data_src = pd_spe_data_src(spe->sources, &record->access);
}

static void add_operation(struct pd_stream *stream, struct spe *spe)
{
	const struct record *record = &spe->record;
	u64 instruction = record->addresses[ADDRESS_INSTRUCTION];

	if (record->has_context && (s32)record->context != stream->context_tid)
		pd_stream_set_context(stream, (s32)record->context);
	struct pd_step *step =
		pd_stream_add(stream, PD_STEP_OPERATION, virtual_address(instruction));

	if (!step)
		return;
	stream->first_untimed = stream->steps.count; /* it has its own time */
	if (spe->cpu != step->cpu)
		open_stream(stream);
	step->cpumode = pd_bits(instruction, 61, 2) ? PD_CPUMODE_KERNEL : PD_CPUMODE_USER;
	step->operation.events = record->access.events;
	step->operation.latencies = record->latencies[0] | (u64)record->latencies[1] << 32 |
				    (u64)record->latencies[2] << 48;
	if (record->class == CLASS_LOAD_STORE) {
		describe_access(spe, step);
	} else if (record->class == CLASS_BRANCH) {
		step->branch = (u8)branch_of(record->subclass);
		step->to = virtual_address(record->addresses[ADDRESS_TARGET]);
	}
}

static void end_record(struct pd_stream *stream, struct spe *spe)
{
	if (spe->record.has_instruction && !spe->record.is_damaged)
		add_operation(stream, spe);
	else
		pd_stream_add_gap(stream, PD_GAP_UNDECODABLE, 0);
	spe->record = (struct record){ 0 };
}

static void take_address(struct record *record, unsigned index, u64 payload)
{
	if (index >= ADDRESS_KINDS)
		return;
	record->addresses[index] = payload;
	if (index != ADDRESS_INSTRUCTION)
		return;
	record->is_damaged |= record->has_instruction; /* two records have run together */
	record->has_instruction = true;
}

/* Packets that this does not know are passed over. */
static inline void take_packet(struct record *record, u8 header, unsigned extension, u64 payload)
{
	unsigned index = extension << 3 | (header & 7);

	if ((header & ~7) == HEADER_ADDRESS) {
		take_address(record, index, payload);
	} else if ((header & ~7) == HEADER_COUNTER && index < PD_COUNT(record->latencies)) {
		record->latencies[index] = (u16)payload;
	} else if ((header & 0xcf) == HEADER_EVENTS) {
		record->access.events = (u32)payload;
	} else if ((header & ~3) == HEADER_OPERATION) {
		record->class = header & 3;
		record->subclass = (u8)payload;
	} else if ((header & 0xcf) == HEADER_SOURCE) {
		record->access.has_source = true;
		record->access.source = (u32)payload;
	} else if ((header & ~3) == HEADER_CONTEXT) {
		record->has_context = true;
		record->context = (u32)payload;
	}
}

/* Takes packets up to the end of a record. False if the bytes run out first. */
static bool take_record(struct pd_stream *stream, struct spe *spe)
{
	const u8 *bytes = stream->window.items;
	size_t at = stream->used, end = stream->window.count;
	bool is_whole = false;

	while (at < end && !is_whole) {
		size_t is_extended = (bytes[at] & ~3) == HEADER_EXTENDED && at + 1 < end;
		u8 header = bytes[at + is_extended];
		size_t size = header < HEADER_EXTENDED ? 0 : (size_t)1 << pd_bits(header, 4, 2);

		if (end - at < is_extended + 1 + size)
			break;
		u64 payload = size ? pd_load(bytes + at + is_extended + 1, size, PD_LITTLE) : 0;

		if (size)
			take_packet(&spe->record, header, is_extended ? bytes[at] & 3 : 0, payload);
		is_whole = !is_extended && (header == HEADER_TIMESTAMP || header == HEADER_END);
		if (is_whole && size)
			pd_stream_tick(stream, payload);
		at += is_extended + 1 + size;
	}
	stream->used = at;
	return is_whole;
}

static bool advance(struct pd_stream *stream)
{
	struct spe *spe = stream->state;

	if (take_record(stream, spe)) {
		end_record(stream, spe);
		return true;
	}
	enum pd_refill refill = pd_stream_refill(stream);

	/* A record that lost its end belongs to a loss that is counted already. */
	if (refill == PD_REFILL_ENDED && spe->record.has_instruction && !stream->piece.is_near_loss)
		pd_stream_add_gap(stream, PD_GAP_UNDECODABLE, 0);
	if (refill == PD_REFILL_RESTARTED)
		spe->record = (struct record){ 0 };
	return refill != PD_REFILL_ENDED;
}

const struct pd_trace_decoder pd_spe_decoder = {
	.title = "Arm SPE",
	.is_sampled = true,
	.is_trace_event = is_trace_event,
	.configure = configure,
	.state_size = sizeof(struct spe),
	.open = open_stream,
	.advance = advance,
};

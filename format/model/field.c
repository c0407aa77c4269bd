#include "format/model/field.h"

#define GETTER(name, value)                                                                        \
	static struct pd_value get_##name(const struct pd_sample *sample)                          \
	{                                                                                          \
		return value;                                                                      \
	}

static struct pd_value present_if(bool present, struct pd_value value)
{
	return present ? value : PD_NO_VALUE;
}

static struct pd_value counter_time(const struct pd_sample *sample, u64 format_bit, u64 time)
{
	return present_if(sample->raw.attr->read_format & format_bit, pd_unsigned(time));
}

static struct pd_value get_count(const struct pd_sample *sample)
{
	if (!sample->raw.counters.count)
		return PD_NO_VALUE;
	return pd_unsigned(pd_counter_at(&sample->raw, sample->counter_index).value);
}

/* Bytes that were decoded into tracepoint fields are not shown again. */
static struct pd_value get_raw(const struct pd_sample *sample)
{
	bool undecoded = !sample->dynamic_values[PD_TRACEPOINT_FIELDS];

	return present_if(undecoded, pd_span_value(PD_BYTES, sample->raw.raw));
}

/* clang-format off */
GETTER(elapsed, pd_number(PD_SECONDS, sample->raw.id.time - sample->capture->totals.first_time))
GETTER(timestamp, pd_unsigned(sample->raw.id.time))
GETTER(pid, pd_signed(sample->raw.id.pid))
GETTER(tid, pd_signed(sample->raw.id.tid))
GETTER(cpu, pd_signed(sample->raw.id.cpu))
GETTER(comm, pd_name_value(sample->comm))
GETTER(event, pd_name_value(sample->event->name))
GETTER(period, present_if(sample->has_period, pd_unsigned(sample->period)))
GETTER(cpumode, pd_name_value(sample->cpumode))
GETTER(ip, pd_hex(sample->raw.ip))
GETTER(symbol, pd_frame_symbol(&sample->frame))
GETTER(symoff, present_if(sample->frame.symbol, pd_hex(sample->frame.symbol_offset)))
GETTER(dso, pd_frame_dso(&sample->frame))
GETTER(dso_path, pd_name_value(sample->frame.dso ? sample->frame.dso->path : NULL))
GETTER(offset, present_if(sample->frame.dso, pd_hex(sample->frame.offset)))
GETTER(srcline, pd_name_value(sample->srcline))
GETTER(file, pd_name_value(sample->frame.source ? sample->frame.source->file : NULL))
GETTER(line, sample->frame.source ? pd_unsigned(sample->frame.source->line) : PD_NO_VALUE)
GETTER(addr, pd_hex(sample->raw.addr))
GETTER(symbol_daddr, pd_frame_symbol(&sample->data))
GETTER(dso_daddr, pd_frame_dso(&sample->data))
GETTER(weight, pd_unsigned(pd_sample_weight(sample)))
GETTER(ins_lat, pd_unsigned(pd_bits(sample->raw.weight, 32, 16)))
GETTER(weight3, pd_unsigned(pd_bits(sample->raw.weight, 48, 16)))
GETTER(op, pd_sample_label(sample, PD_ACCESS_OP))
GETTER(mem, pd_sample_label(sample, PD_ACCESS_MEM))
GETTER(snoop, pd_sample_label(sample, PD_ACCESS_SNOOP))
GETTER(tlb, pd_sample_label(sample, PD_ACCESS_TLB))
GETTER(locked, pd_sample_label(sample, PD_ACCESS_LOCKED))
GETTER(blocked, pd_sample_label(sample, PD_ACCESS_BLOCKED))
GETTER(region, pd_sample_label(sample, PD_ACCESS_REGION))
GETTER(transaction, pd_hex(sample->raw.transaction))
GETTER(phys_addr, pd_hex(sample->raw.phys_addr))
GETTER(data_page_size, pd_unsigned(sample->raw.data_page_size))
GETTER(code_page_size, pd_unsigned(sample->raw.code_page_size))
GETTER(cgroup, pd_name_value(sample->cgroup))
GETTER(cgroup_id, pd_unsigned(sample->raw.cgroup))
GETTER(hw_idx, present_if(sample->raw.has_branch_hw_index, pd_signed((s64)sample->raw.branch_hw_index)))
GETTER(time_enabled, counter_time(sample, PD_READ_TIME_ENABLED, sample->raw.counters.time_enabled))
GETTER(time_running, counter_time(sample, PD_READ_TIME_RUNNING, sample->raw.counters.time_running))
GETTER(id, pd_unsigned(sample->raw.id.id))
GETTER(stream_id, pd_unsigned(sample->raw.id.stream_id))
GETTER(user_stack, pd_span_value(PD_BYTES, sample->raw.user_stack))
GETTER(aux, pd_span_value(PD_BYTES, sample->raw.aux))

#define ALWAYS (PD_IN_OBJECTS | PD_LEADING_COLUMN)
#define IF_RECORDED (PD_IN_OBJECTS | PD_IN_COLUMNS)
#define ON_REQUEST 0
#define SCALAR(name, recorded_by, parts, uses) { #name, recorded_by, parts, uses, .get = get_##name }
#define MEMBERS(name, recorded_by, member_group) \
	{ name, recorded_by, PD_PART_DYNAMIC_FIELDS, IF_RECORDED, NULL, PD_SHAPE_DYNAMIC, member_group }

const struct pd_field pd_fields[] = {
	SCALAR(elapsed,		PD_SAMPLE_TIME,		0, PD_LEADING_COLUMN),
	SCALAR(timestamp,	PD_SAMPLE_TIME,		0, ALWAYS),
	SCALAR(pid,		PD_SAMPLE_TID,		0, ALWAYS),
	SCALAR(tid,		PD_SAMPLE_TID,		0, ALWAYS),
	SCALAR(cpu,		PD_SAMPLE_CPU,		0, ALWAYS),
	SCALAR(comm,		PD_SAMPLE_TID,		0, ALWAYS),
	SCALAR(event,		0,			0, ALWAYS),
	SCALAR(period,		0,			0, ALWAYS),
	SCALAR(cpumode,		0,			0, ALWAYS),
	SCALAR(ip,		PD_SAMPLE_IP,		0, ALWAYS),
	SCALAR(symbol,		PD_SAMPLE_IP,		PD_PART_SYMBOL, ALWAYS),
	SCALAR(symoff,		PD_SAMPLE_IP,		PD_PART_SYMBOL, ON_REQUEST),
	SCALAR(dso,		PD_SAMPLE_IP,		0, ALWAYS),
	SCALAR(dso_path,	PD_SAMPLE_IP,		0, ON_REQUEST),
	SCALAR(offset,		PD_SAMPLE_IP,		0, ON_REQUEST),
	SCALAR(srcline,		PD_SAMPLE_IP,		PD_PART_SOURCE_LINE, PD_SOURCE_COLUMN),
	SCALAR(file,		PD_SAMPLE_IP,		PD_PART_SOURCE_LINE, PD_SOURCE_COLUMN),
	SCALAR(line,		PD_SAMPLE_IP,		PD_PART_SOURCE_LINE, PD_SOURCE_COLUMN),
	{ "callchain", 0, PD_PART_CALLCHAIN, PD_IN_OBJECTS, .shape = PD_SHAPE_CALLCHAIN },
	SCALAR(addr,		PD_SAMPLE_ADDR,		0, IF_RECORDED),
	SCALAR(symbol_daddr,	PD_SAMPLE_ADDR,		PD_PART_DATA_ADDRESS, IF_RECORDED),
	SCALAR(dso_daddr,	PD_SAMPLE_ADDR,		PD_PART_DATA_ADDRESS, IF_RECORDED),
	SCALAR(weight,		PD_SAMPLE_ANY_WEIGHT,	0, IF_RECORDED),
	SCALAR(ins_lat,		PD_SAMPLE_WEIGHT_STRUCT, 0, IF_RECORDED),
	SCALAR(weight3,		PD_SAMPLE_WEIGHT_STRUCT, 0, IF_RECORDED),
	{ "data_src", PD_SAMPLE_DATA_SRC, 0, IF_RECORDED, .shape = PD_SHAPE_DATA_SRC },
	SCALAR(op,		PD_SAMPLE_DATA_SRC,	0, PD_IN_COLUMNS),
	SCALAR(mem,		PD_SAMPLE_DATA_SRC,	0, PD_IN_COLUMNS),
	SCALAR(snoop,		PD_SAMPLE_DATA_SRC,	0, PD_IN_COLUMNS),
	SCALAR(tlb,		PD_SAMPLE_DATA_SRC,	0, PD_IN_COLUMNS),
	SCALAR(locked,		PD_SAMPLE_DATA_SRC,	0, PD_IN_COLUMNS),
	SCALAR(blocked,		PD_SAMPLE_DATA_SRC,	0, PD_IN_COLUMNS),
	SCALAR(region,		PD_SAMPLE_DATA_SRC,	0, ON_REQUEST),
	SCALAR(transaction,	PD_SAMPLE_TRANSACTION,	0, IF_RECORDED),
	SCALAR(phys_addr,	PD_SAMPLE_PHYS_ADDR,	0, IF_RECORDED),
	SCALAR(data_page_size,	PD_SAMPLE_DATA_PAGE_SIZE, 0, IF_RECORDED),
	SCALAR(code_page_size,	PD_SAMPLE_CODE_PAGE_SIZE, 0, IF_RECORDED),
	SCALAR(cgroup,		PD_SAMPLE_CGROUP,	0, IF_RECORDED),
	SCALAR(cgroup_id,	PD_SAMPLE_CGROUP,	0, IF_RECORDED),
	SCALAR(time_enabled,	PD_SAMPLE_READ,		0, IF_RECORDED),
	SCALAR(time_running,	PD_SAMPLE_READ,		0, IF_RECORDED),
	SCALAR(count,		PD_SAMPLE_READ,		0, ON_REQUEST),
	{ "stack", PD_SAMPLE_CALLCHAIN, PD_PART_CALLCHAIN, PD_IN_COLUMNS, .shape = PD_SHAPE_CALLCHAIN },
	{ "branches", PD_SAMPLE_BRANCH_STACK, PD_PART_BRANCHES, IF_RECORDED, .shape = PD_SHAPE_BRANCHES },
	SCALAR(hw_idx,		PD_SAMPLE_BRANCH_STACK,	0, PD_IN_OBJECTS),
	MEMBERS("regs_user",	PD_SAMPLE_REGS_USER,	PD_USER_REGISTERS),
	MEMBERS("regs_intr",	PD_SAMPLE_REGS_INTR,	PD_INTERRUPT_REGISTERS),
	MEMBERS("fields",	PD_SAMPLE_RAW,		PD_TRACEPOINT_FIELDS),
	SCALAR(raw,		PD_SAMPLE_RAW,		PD_PART_DYNAMIC_FIELDS, IF_RECORDED),
	SCALAR(id,		PD_SAMPLE_ANY_ID,	0, ON_REQUEST),
	SCALAR(stream_id,	PD_SAMPLE_STREAM_ID,	0, ON_REQUEST),
	SCALAR(user_stack,	PD_SAMPLE_STACK_USER,	0, ON_REQUEST),
	SCALAR(aux,		PD_SAMPLE_AUX,		0, ON_REQUEST),
	{ 0 },
};
/* clang-format on */

const struct pd_field *pd_field_named(struct pd_span name)
{
	if (pd_span_is(name, "sym"))
		name = pd_span_of("symbol");
	if (pd_span_is(name, "time"))
		name = pd_span_of("timestamp");
	for (const struct pd_field *field = pd_fields; field->name; field++)
		if (pd_span_is(name, field->name))
			return field;
	return NULL;
}

#include "format/model/field.h"

#include "format/model/callers.h"

#define SAMPLE (site->sample)
#define DETAILS (site->sample->details)
#define FRAME (site->frame)
#define HEADER (site->sample->event->header)

static struct pd_value or_word(struct pd_field_context *context, struct pd_value value,
			       const char *word)
{
	return value.kind == PD_ABSENT ? pd_word_name(context, word) : value;
}

static struct pd_value or_unknown(struct pd_field_context *context, struct pd_value value)
{
	return or_word(context, value, "[unknown]");
}

static struct pd_value yes_or_no(struct pd_field_context *context, bool is_so)
{
	return pd_word_name(context, is_so ? "Y" : "N");
}

/* "main+0x10", or else the number @otherwise. */
static struct pd_value place_of(struct pd_field_context *context, const struct pd_frame *frame,
				u64 otherwise)
{
	if (!frame->symbol)
		return pd_hex(otherwise);
	return pd_place_name(context, PD_SYMBOL_AND_OFFSET, frame->symbol->name,
			     frame->symbol_offset);
}

static struct pd_value source_of(struct pd_field_context *context, const struct pd_frame *frame,
				 enum pd_place_form form)
{
	if (!frame->source)
		return PD_NO_VALUE;
	return pd_place_name(context, form, frame->source->file,
			     form == PD_FILE_ALONE ? 0 : frame->source->line);
}

static struct pd_value line_or_place(struct pd_field_context *context, const struct pd_frame *frame)
{
	return frame->source ? source_of(context, frame, PD_FILE_AND_LINE)
			     : place_of(context, frame, frame->offset);
}

static struct pd_value access_label(const struct pd_site *site, enum pd_access_label label)
{
	return pd_name_value(DETAILS->access ? DETAILS->access->labels[label] : NULL);
}

static struct pd_value counter_time(const struct pd_site *site, u64 format_bit, u64 time)
{
	return pd_present_if(DETAILS->read_format & format_bit, pd_unsigned(time));
}

static struct pd_value group_elapsed(struct pd_field_context *context, const struct pd_site *site)
{
	u64 elapsed = pd_elapsed(SAMPLE);

	return pd_number(PD_SECONDS,
			 elapsed - (context->interval ? elapsed % context->interval : 0));
}

static struct pd_value get_socket(struct pd_field_context *context, const struct pd_site *site)
{
	u32 cpu = (u32)SAMPLE->id.cpu;
	s32 socket = cpu < HEADER->sockets.count ? (s32)HEADER->sockets.items[cpu] : -1;

	return pd_present_if(socket >= 0, pd_signed(socket));
}

static struct pd_value get_block(struct pd_field_context *context, const struct pd_site *site)
{
	size_t index = site->branch ? (size_t)(site->branch - DETAILS->branches) : 0;

	if (index + 1 >= DETAILS->branch_count)
		return PD_NO_VALUE;
	const struct pd_frame *start = &DETAILS->branches[index + 1].to,
			      *end = &DETAILS->branches[index].from;

	if (!pd_is_block(start, end))
		return PD_NO_VALUE;
	return pd_place_name(context, PD_SYMBOL_AND_RANGE, start->symbol->name,
			     (u64)start->symbol_offset << 32 | end->symbol_offset);
}

/* clang-format off */
#define GETTER(function, value) \
	static struct pd_value function(struct pd_field_context *context, const struct pd_site *site) \
	{ \
		return value; \
	}
#define GET(name, value) GETTER(get_##name, value)
#define GROUP(name, value) GETTER(group_##name, value)
#define BRANCH (site->branch ? site->branch : DETAILS->branches)
#define GET_BRANCH(name, value) GET(name, DETAILS->branch_count ? (value) : PD_NO_VALUE)
#define GROUP_BRANCH(name, value) GROUP(name, DETAILS->branch_count ? (value) : PD_NO_VALUE)

GET(elapsed, pd_number(PD_SECONDS, SAMPLE->elapsed))
GET(timestamp, pd_unsigned(SAMPLE->id.time))
GET(tod, pd_text_value(pd_wall_time(&context->clock, HEADER, SAMPLE->id.time)))
GET(pid, pd_signed(SAMPLE->id.pid))
GET(tid, pd_signed(SAMPLE->id.tid))
GET(cpu, pd_signed(SAMPLE->id.cpu))
GET(comm, pd_name_value(SAMPLE->comm))
GET(event, pd_name_value(SAMPLE->event->name))
GET(period, pd_present_if(pd_has_period(SAMPLE), pd_unsigned(SAMPLE->period)))
GET(cpumode, pd_word_name(context, pd_cpumode_name(SAMPLE->frame.cpumode)))
GET(input, pd_name_value(DETAILS->input ? DETAILS->input : pd_header_input(HEADER, SAMPLE->id.time)))
GET(host, pd_name_value(DETAILS->input ? DETAILS->host : HEADER->hostname))
GET(id, pd_unsigned(SAMPLE->id.id))
GET(stream_id, pd_unsigned(SAMPLE->id.stream_id))

GET(ip, pd_hex(FRAME->ip))
GET(symbol, pd_frame_symbol(FRAME))
GROUP(symbol, pd_symbol_or_offset(FRAME))
GET(symoff, pd_present_if(FRAME->symbol, pd_hex(FRAME->symbol_offset)))
GROUP(symoff, place_of(context, FRAME, FRAME->offset))
GET(symbol_size, FRAME->symbol ? pd_unsigned(FRAME->symbol->size) : PD_NO_VALUE)
GET(dso, pd_frame_dso(FRAME))
GROUP(dso, or_unknown(context, pd_frame_dso(FRAME)))
GET(dso_path, pd_name_value(FRAME->dso ? FRAME->dso->path : NULL))
GET(offset, pd_present_if(FRAME->dso, pd_hex(FRAME->offset)))
GET(srcline, source_of(context, FRAME, PD_FILE_AND_LINE))
GROUP(srcline, line_or_place(context, FRAME))
GET(srcfile, source_of(context, FRAME, PD_FILE_ALONE))
GROUP(srcfile, or_unknown(context, get_srcfile(context, site)))
GET(file, pd_name_value(FRAME->source ? FRAME->source->file : NULL))
GET(line, FRAME->source ? pd_unsigned(FRAME->source->line) : PD_NO_VALUE)
GET(caller, pd_caller_of(site) ? pd_frame_symbol(pd_caller_of(site)) : PD_NO_VALUE)
GROUP(caller, pd_caller_of(site) ? pd_symbol_or_offset(pd_caller_of(site)) : pd_word_name(context, "[none]"))
GET(parent, pd_parent_of(context, site))
GROUP(parent, or_word(context, get_parent(context, site), "[other]"))
GET(callchain, pd_callchain_text(context, SAMPLE))
GET(stack, get_callchain(context, site))

GET(addr, pd_hex(DETAILS->addr))
GET(cacheline, pd_present_if(DETAILS->addr, pd_hex(DETAILS->addr & -HEADER->cache_line_size)))
GET(symbol_daddr, pd_frame_symbol(&DETAILS->data))
GROUP(symbol_daddr, place_of(context, &DETAILS->data, DETAILS->addr))
GET(dso_daddr, pd_frame_dso(&DETAILS->data))
GROUP(dso_daddr, or_unknown(context, pd_frame_dso(&DETAILS->data)))
GET(weight, pd_unsigned(DETAILS->weight))
GET(ins_lat, pd_unsigned(DETAILS->ins_lat))
GET(weight3, pd_unsigned(DETAILS->weight3))
GET(data_src, DETAILS->access ? pd_hex(DETAILS->access->raw) : PD_NO_VALUE)
GET(op, access_label(site, PD_ACCESS_OP))
GET(mem, access_label(site, PD_ACCESS_MEM))
GET(snoop, access_label(site, PD_ACCESS_SNOOP))
GET(tlb, access_label(site, PD_ACCESS_TLB))
GET(locked, access_label(site, PD_ACCESS_LOCKED))
GET(blocked, access_label(site, PD_ACCESS_BLOCKED))
GET(region, access_label(site, PD_ACCESS_REGION))
GET(transaction, pd_hex(DETAILS->transaction))
GET(phys_addr, pd_hex(DETAILS->phys_addr))
GET(data_page_size, pd_unsigned(DETAILS->data_page_size))
GET(code_page_size, pd_unsigned(DETAILS->code_page_size))
GET(cgroup, pd_name_value(DETAILS->cgroup))
GET(cgroup_id, pd_unsigned(DETAILS->cgroup_id))
GET(time_enabled, counter_time(site, PD_READ_TIME_ENABLED, DETAILS->time_enabled))
GET(time_running, counter_time(site, PD_READ_TIME_RUNNING, DETAILS->time_running))
GET(count, pd_present_if(DETAILS->has_counter, pd_unsigned(DETAILS->count)))

GET(branches, pd_branches_text(context, SAMPLE))
GET(hw_idx, pd_present_if(DETAILS->has_hw_index, pd_signed((s64)DETAILS->hw_index)))
GET_BRANCH(dso_from, pd_frame_dso(&BRANCH->from))
GET_BRANCH(dso_to, pd_frame_dso(&BRANCH->to))
GROUP(dso_from, or_unknown(context, get_dso_from(context, site)))
GROUP(dso_to, or_unknown(context, get_dso_to(context, site)))
GET_BRANCH(symbol_from, pd_frame_symbol(&BRANCH->from))
GET_BRANCH(symbol_to, pd_frame_symbol(&BRANCH->to))
GROUP_BRANCH(symbol_from, pd_symbol_or_offset(&BRANCH->from))
GROUP_BRANCH(symbol_to, pd_symbol_or_offset(&BRANCH->to))
GET_BRANCH(addr_from, pd_hex(BRANCH->raw.from))
GET_BRANCH(addr_to, pd_hex(BRANCH->raw.to))
GROUP_BRANCH(addr_from, place_of(context, &BRANCH->from, BRANCH->from.offset))
GROUP_BRANCH(addr_to, place_of(context, &BRANCH->to, BRANCH->to.offset))
GET_BRANCH(srcline_from, source_of(context, &BRANCH->from, PD_FILE_AND_LINE))
GET_BRANCH(srcline_to, source_of(context, &BRANCH->to, PD_FILE_AND_LINE))
GROUP_BRANCH(srcline_from, line_or_place(context, &BRANCH->from))
GROUP_BRANCH(srcline_to, line_or_place(context, &BRANCH->to))
GET_BRANCH(mispredict, pd_present_if(BRANCH->raw.mispredicted || BRANCH->raw.predicted,
				     yes_or_no(context, BRANCH->raw.mispredicted)))
GET_BRANCH(in_tx, yes_or_no(context, BRANCH->raw.in_transaction))
GET_BRANCH(abort, yes_or_no(context, BRANCH->raw.aborted))
GET_BRANCH(cycles, pd_unsigned(BRANCH->raw.cycles))

GET(regs_user, pd_members_text(context, SAMPLE, PD_USER_REGISTERS))
GET(regs_intr, pd_members_text(context, SAMPLE, PD_INTERRUPT_REGISTERS))
GET(fields, pd_members_text(context, SAMPLE, PD_TRACEPOINT_FIELDS))
GET(trace, pd_members_text(context, SAMPLE, PD_TRACEPOINT_FIELDS))
GET(trace_text, pd_present_if(DETAILS->trace_text.size, pd_span_value(PD_TEXT, DETAILS->trace_text)))
/* Bytes that were decoded into tracepoint fields are not shown again. */
GET(raw, pd_present_if(!DETAILS->dynamic_values[PD_TRACEPOINT_FIELDS], pd_span_value(PD_BYTES, DETAILS->raw)))
GET(user_stack, pd_span_value(PD_BYTES, DETAILS->user_stack))
GET(aux, pd_span_value(PD_BYTES, DETAILS->aux))

#define FIELD(field, label_, type_, recorded_by_, ...) \
	{ .name = #field, .label = (label_), .type = (type_), .recorded_by = (recorded_by_), .get = get_##field, __VA_ARGS__ }
#define OF_FRAME(field, label, type, ...) FIELD(field, label, type, PD_SAMPLE_IP, .source = PD_OF_FRAME, __VA_ARGS__)
#define OF_BRANCH(field, label, type, more_parts, ...) \
	FIELD(field, label, type, PD_SAMPLE_BRANCH_STACK, .source = PD_OF_BRANCH, .parts = PD_PART_BRANCHES | (more_parts), __VA_ARGS__)
#define DYNAMIC(field, label, recorded_by, group) \
	FIELD(field, label, PD_TEXT, recorded_by, IF_RECORDED, .parts = PD_PART_DYNAMIC_FIELDS, .shape = PD_SHAPE_DYNAMIC, .members = (group))
#define ALWAYS .uses = (PD_IN_OBJECTS | PD_LEADING_COLUMN)
#define IF_RECORDED .uses = (PD_IN_OBJECTS | PD_IN_COLUMNS)

const struct pd_field pd_fields[] = {
	FIELD(elapsed, "Elapsed", PD_SECONDS, PD_SAMPLE_TIME, .uses = PD_LEADING_COLUMN, .source = PD_OF_TIME, .group = group_elapsed),
	FIELD(timestamp, "Timestamp", PD_UNSIGNED, PD_SAMPLE_TIME, ALWAYS, .source = PD_OF_TIME),
	FIELD(tod, "Time of Day", PD_TEXT, PD_SAMPLE_TIME),
	FIELD(pid, "Pid", PD_SIGNED, PD_SAMPLE_TID, ALWAYS, .source = PD_OF_TASK),
	FIELD(tid, "Tid", PD_SIGNED, PD_SAMPLE_TID, ALWAYS, .source = PD_OF_TASK),
	FIELD(cpu, "CPU", PD_SIGNED, PD_SAMPLE_CPU, ALWAYS, .source = PD_OF_TASK),
	FIELD(socket, "Socket", PD_SIGNED, PD_SAMPLE_CPU, .source = PD_OF_TASK),
	FIELD(comm, "Command", PD_NAME, PD_SAMPLE_TID, ALWAYS, .source = PD_OF_TASK),
	FIELD(event, "Event", PD_NAME, 0, ALWAYS, .source = PD_OF_TASK),
	FIELD(period, "Period", PD_UNSIGNED, 0, ALWAYS, .source = PD_OF_PERIOD),
	FIELD(cpumode, "Mode", PD_NAME, 0, ALWAYS, .source = PD_OF_TASK),

	OF_FRAME(ip, "Address", PD_HEX, ALWAYS),
	OF_FRAME(symbol, "Symbol", PD_NAME, ALWAYS, .parts = PD_PART_SYMBOL, .group = group_symbol, .is_of_symbol = true),
	OF_FRAME(symoff, "Symbol Offset", PD_HEX, .parts = PD_PART_SYMBOL, .group = group_symoff),
	OF_FRAME(symbol_size, "Symbol Size", PD_UNSIGNED, .parts = PD_PART_SYMBOL),
	OF_FRAME(dso, "Shared Object", PD_NAME, ALWAYS, .group = group_dso, .is_of_symbol = true),
	OF_FRAME(dso_path, "Object Path", PD_NAME),
	OF_FRAME(offset, "File Offset", PD_HEX),
	OF_FRAME(srcline, "Source:Line", PD_NAME, .uses = PD_SOURCE_COLUMN, .parts = PD_PART_SOURCE_LINE, .group = group_srcline),
	OF_FRAME(srcfile, "Source File", PD_NAME, .parts = PD_PART_SOURCE_LINE, .group = group_srcfile),
	OF_FRAME(file, "Source Path", PD_NAME, .uses = PD_SOURCE_COLUMN, .parts = PD_PART_SOURCE_LINE),
	OF_FRAME(line, "Line", PD_UNSIGNED, .uses = PD_SOURCE_COLUMN, .parts = PD_PART_SOURCE_LINE),
	FIELD(caller, "Caller", PD_NAME, PD_SAMPLE_CALLCHAIN, .parts = PD_PART_CALLCHAIN, .group = group_caller),
	FIELD(parent, "Parent symbol", PD_NAME, PD_SAMPLE_CALLCHAIN, .parts = PD_PART_CALLCHAIN, .group = group_parent),
	FIELD(callchain, "Callchain", PD_TEXT, 0, .uses = PD_IN_OBJECTS, .parts = PD_PART_CALLCHAIN, .shape = PD_SHAPE_CALLCHAIN),

	FIELD(addr, "Data Address", PD_HEX, PD_SAMPLE_ADDR, IF_RECORDED, .key_name = "daddr"),
	FIELD(cacheline, "Cache Line", PD_HEX, PD_SAMPLE_ADDR, .parts = PD_PART_DATA_ADDRESS),
	FIELD(symbol_daddr, "Data Symbol", PD_NAME, PD_SAMPLE_ADDR, IF_RECORDED, .parts = PD_PART_DATA_ADDRESS, .group = group_symbol_daddr),
	FIELD(dso_daddr, "Data Object", PD_NAME, PD_SAMPLE_ADDR, IF_RECORDED, .parts = PD_PART_DATA_ADDRESS, .group = group_dso_daddr),
	FIELD(weight, "Local Weight", PD_UNSIGNED, PD_SAMPLE_ANY_WEIGHT, IF_RECORDED, .key_name = "local_weight"),
	FIELD(ins_lat, "Instruction Latency", PD_UNSIGNED, PD_SAMPLE_WEIGHT_STRUCT, IF_RECORDED, .key_name = "local_ins_lat"),
	FIELD(weight3, "Third Weight", PD_UNSIGNED, PD_SAMPLE_WEIGHT_STRUCT, IF_RECORDED),
	FIELD(data_src, "Data Source", PD_HEX, PD_SAMPLE_DATA_SRC, IF_RECORDED, .shape = PD_SHAPE_DATA_SRC),
	FIELD(op, "Operation", PD_NAME, PD_SAMPLE_DATA_SRC, .uses = PD_IN_COLUMNS),
	FIELD(mem, "Memory access", PD_NAME, PD_SAMPLE_DATA_SRC, .uses = PD_IN_COLUMNS),
	FIELD(snoop, "Snoop", PD_NAME, PD_SAMPLE_DATA_SRC, .uses = PD_IN_COLUMNS),
	FIELD(tlb, "TLB access", PD_NAME, PD_SAMPLE_DATA_SRC, .uses = PD_IN_COLUMNS),
	FIELD(locked, "Locked", PD_NAME, PD_SAMPLE_DATA_SRC, .uses = PD_IN_COLUMNS),
	FIELD(blocked, "Blocked", PD_NAME, PD_SAMPLE_DATA_SRC, .uses = PD_IN_COLUMNS),
	FIELD(region, "Region", PD_NAME, PD_SAMPLE_DATA_SRC),
	FIELD(transaction, "Transaction", PD_HEX, PD_SAMPLE_TRANSACTION, IF_RECORDED),
	FIELD(phys_addr, "Data Physical Address", PD_HEX, PD_SAMPLE_PHYS_ADDR, IF_RECORDED, .key_name = "phys_daddr"),
	FIELD(data_page_size, "Data Page Size", PD_UNSIGNED, PD_SAMPLE_DATA_PAGE_SIZE, IF_RECORDED),
	FIELD(code_page_size, "Code Page Size", PD_UNSIGNED, PD_SAMPLE_CODE_PAGE_SIZE, IF_RECORDED),
	FIELD(cgroup, "Cgroup", PD_NAME, PD_SAMPLE_CGROUP, IF_RECORDED),
	FIELD(cgroup_id, "Cgroup Id", PD_UNSIGNED, PD_SAMPLE_CGROUP, IF_RECORDED),
	FIELD(time_enabled, "Time Enabled", PD_UNSIGNED, PD_SAMPLE_READ, IF_RECORDED),
	FIELD(time_running, "Time Running", PD_UNSIGNED, PD_SAMPLE_READ, IF_RECORDED),
	FIELD(count, "Count", PD_UNSIGNED, PD_SAMPLE_READ),
	FIELD(stack, "Stack", PD_TEXT, PD_SAMPLE_CALLCHAIN, .uses = PD_IN_COLUMNS, .parts = PD_PART_CALLCHAIN, .shape = PD_SHAPE_CALLCHAIN),

	FIELD(branches, "Branch Stack", PD_TEXT, PD_SAMPLE_BRANCH_STACK, IF_RECORDED, .parts = PD_PART_BRANCHES, .shape = PD_SHAPE_BRANCHES, .key_name = "branch_stack"),
	FIELD(hw_idx, "Branch Index", PD_SIGNED, PD_SAMPLE_BRANCH_STACK, .uses = PD_IN_OBJECTS),
	OF_BRANCH(dso_from, "Source Object", PD_NAME, 0, .group = group_dso_from),
	OF_BRANCH(dso_to, "Target Object", PD_NAME, 0, .group = group_dso_to),
	OF_BRANCH(symbol_from, "Source Symbol", PD_NAME, 0, .group = group_symbol_from),
	OF_BRANCH(symbol_to, "Target Symbol", PD_NAME, 0, .group = group_symbol_to),
	OF_BRANCH(addr_from, "Source Address", PD_HEX, 0, .group = group_addr_from),
	OF_BRANCH(addr_to, "Target Address", PD_HEX, 0, .group = group_addr_to),
	OF_BRANCH(srcline_from, "From Source:Line", PD_NAME, PD_PART_ALL_LINES, .group = group_srcline_from),
	OF_BRANCH(srcline_to, "To Source:Line", PD_NAME, PD_PART_ALL_LINES, .group = group_srcline_to),
	OF_BRANCH(mispredict, "Mispredict", PD_NAME, 0),
	OF_BRANCH(in_tx, "In Transaction", PD_NAME, 0),
	OF_BRANCH(abort, "Abort", PD_NAME, 0),
	OF_BRANCH(cycles, "Block Cycles", PD_UNSIGNED, 0),
	FIELD(block, "Block", PD_NAME, PD_SAMPLE_BRANCH_STACK, .source = PD_OF_BLOCK, .parts = PD_PART_BRANCHES),

	DYNAMIC(regs_user, "User Registers", PD_SAMPLE_REGS_USER, PD_USER_REGISTERS),
	DYNAMIC(regs_intr, "Interrupt Registers", PD_SAMPLE_REGS_INTR, PD_INTERRUPT_REGISTERS),
	DYNAMIC(fields, "Fields", PD_SAMPLE_RAW, PD_TRACEPOINT_FIELDS),
	FIELD(trace, "Trace output", PD_TEXT, PD_SAMPLE_RAW, .parts = PD_PART_DYNAMIC_FIELDS),
	FIELD(raw, "Raw Data", PD_BYTES, PD_SAMPLE_RAW, IF_RECORDED, .parts = PD_PART_DYNAMIC_FIELDS),
	FIELD(trace_text, "Trace Text", PD_TEXT, PD_SAMPLE_RAW, IF_RECORDED, .parts = PD_PART_DYNAMIC_FIELDS | PD_PART_TRACE_TEXT),
	FIELD(input, "Input", PD_NAME, 0, .uses = PD_IF_MERGED),
	FIELD(host, "Host", PD_NAME, 0, .uses = PD_IF_MERGED),
	FIELD(id, "Id", PD_UNSIGNED, PD_SAMPLE_ANY_ID),
	FIELD(stream_id, "Stream Id", PD_UNSIGNED, PD_SAMPLE_STREAM_ID),
	FIELD(user_stack, "Stack Dump", PD_BYTES, PD_SAMPLE_STACK_USER, .parts = PD_PART_STACK_DUMP),
	FIELD(aux, "Trace Data", PD_BYTES, PD_SAMPLE_AUX),
	{ 0 },
};

static const struct {
	const char *word, *field;
} perf_spellings[] = {
	{ "sym", "symbol" },		{ "time", "timestamp" },
	{ "p_stage_cyc", "weight3" },	{ "local_p_stage_cyc", "weight3" },
	{ "retire_lat", "weight3" },	{ "local_retire_lat", "weight3" },
	{ "symbol_iaddr", "symoff" },	{ "dcacheline", "cacheline" },
	{ "sym_from", "symbol_from" },	{ "sym_to", "symbol_to" },
	{ "page_size", "data_page_size" },
};
/* clang-format on */

const struct pd_field *pd_field_named(struct pd_span name)
{
	for (size_t i = 0; i < PD_COUNT(perf_spellings); i++)
		if (pd_span_is(name, perf_spellings[i].word))
			name = pd_span_of(perf_spellings[i].field);
	for (const struct pd_field *field = pd_fields; field->name; field++)
		if (pd_span_is(name, field->name) ||
		    (field->key_name && pd_span_is(name, field->key_name)))
			return field;
	return NULL;
}

struct pd_field_ref pd_field_ref_named(struct pd_span name, struct pd_job *job)
{
	const u8 *dot = memchr(name.data, '.', name.size);
	struct pd_span head = { name.data, dot ? (size_t)(dot - name.data) : name.size };
	struct pd_field_ref ref = { .field = pd_field_named(head) };

	if (!ref.field || (dot && ref.field->shape != PD_SHAPE_DYNAMIC))
		return (struct pd_field_ref){ 0 };
	if (dot)
		ref.member = pd_intern(job, pd_span_after(name, head.size + 1));
	ref.name = pd_intern(job, dot || ref.field->key_name ? name : pd_span_of(ref.field->name));
	return pd_failed(job) ? (struct pd_field_ref){ 0 } : ref;
}

bool pd_check_field(const struct pd_field_ref *ref, const struct pd_capture *capture)
{
	if (ref->field->get == get_tod)
		return pd_need_wall_clock(capture);
	if (!ref->member)
		return true;
	pd_for_each(event, &capture->header.events)
		if (pd_dynamic_index(*event, ref->field->members, ref->member) >= 0)
			return true;
#ifndef PD_HAVE_TRACEEVENT
	if (ref->field->members == PD_TRACEPOINT_FIELDS)
		return pd_capture_refuse(capture, "%s needs a pdconv built with libtraceevent-dev",
					 ref->name->text);
#endif
	return pd_capture_refuse(capture, "none of its events has %s", ref->name->text);
}

/* The fields that come from a sample's details: tracepoint, memory access, registers, branches. */
#include "arch/arch.h"
#include "writers/script/script.h"

#include <ctype.h>
#include <elf.h>

#define SOFTWARE_FAULTS 2
#define SOFTWARE_MINOR_FAULTS 5
#define SOFTWARE_MAJOR_FAULTS 6

static char *put_upper_case(char *out, const char *word)
{
	while (*word)
		*out++ = (char)toupper((u8)*word++);
	return out;
}

static bool counts_page_faults(const struct pd_attr *attr)
{
	return attr->type == PD_TYPE_SOFTWARE &&
	       (attr->config == SOFTWARE_FAULTS || attr->config == SOFTWARE_MINOR_FAULTS ||
		attr->config == SOFTWARE_MAJOR_FAULTS);
}

/* It is padded to the longest so far. */
static char *put_data_src(struct pd_script *script, char *out,
			  const struct pd_memory_access *access)
{
	static const char *const leads[] = {
		[PD_ACCESS_OP] = " |OP ",     [PD_ACCESS_MEM] = "|LVL ",
		[PD_ACCESS_SNOOP] = "|SNP ",  [PD_ACCESS_TLB] = "|TLB ",
		[PD_ACCESS_LOCKED] = "|LCK ", [PD_ACCESS_BLOCKED] = "|BLK  ",
	};
	const char *start = out;

	out = pd_script_put_address(out, access->raw);
	for (size_t i = 0; i < PD_COUNT(leads); i++)
		out = (i == PD_ACCESS_OP ? put_upper_case : stpcpy)(stpcpy(out, leads[i]),
								    access->labels[i]->text);
	script->data_src_width = PD_MAX(script->data_src_width, (size_t)(out - start));
	while (out < start + script->data_src_width)
		*out++ = ' ';
	return out;
}

char *pd_script_put_before_ip(struct pd_script *script, char *out, const struct pd_sample *sample)
{
	const struct pd_sample_details *details = sample->details;
	const u32 fields = script->fields;

	out = pd_output_room_at(script->output, out);
	if (fields & PD_SCRIPT_TRACE)
		out = pd_script_put_text(script, out, details->trace_text);
	if (fields & PD_SCRIPT_ADDR)
		out = pd_script_put_address(out, details->addr);
	if ((fields & PD_SCRIPT_ADDR) && counts_page_faults(&sample->event->attr))
		out = pd_output_room_at(script->output,
					pd_script_put_place(script, out, &details->data));
	if ((fields & PD_SCRIPT_DATA_SRC) && details->access)
		out = put_data_src(script, out, details->access);
	if (fields & PD_SCRIPT_WEIGHT)
		out = pd_script_put_decimal(out, details->weight, 16);
	if (fields & PD_SCRIPT_INS_LAT)
		out = pd_script_put_decimal(out, details->ins_lat, 16);
	if (fields & PD_SCRIPT_RETIRE_LAT)
		out = pd_script_put_decimal(out, details->weight3, 16);
	if ((fields & PD_SCRIPT_CGROUP) && details->cgroup)
		out = pd_script_put_name(script, pd_put_literal(out, " "), details->cgroup);
	else if (fields & PD_SCRIPT_CGROUP)
		out = pd_put_literal(out, " unknown");
	return out;
}

static char *put_registers(struct pd_script *script, char *out, const struct pd_sample *sample,
			   enum pd_dynamic_group group)
{
	const struct pd_arch *arch = pd_arch_of_capture(script->target->capture);
	const struct pd_value *values = sample->details->dynamic_values[group];
	bool in_upper_case = arch && (arch->elf_machine == EM_X86_64 ||
				      arch->elf_machine == EM_386 || arch->elf_machine == EM_S390);

	if (!values)
		return out;
	out = pd_put_unsigned(pd_put_literal(out, " ABI:"), sample->details->register_abis[group]);
	*out++ = ' ';
	pd_for_each(name, &sample->sampled_event->dynamic_names[group]) {
		struct pd_value value = *values++;

		if (value.kind == PD_ABSENT) /* only another input has it */
			continue;
		out = pd_script_pad(pd_output_room_at(script->output, out), (*name)->length, 5);
		out = in_upper_case ? put_upper_case(out, (*name)->text)
				    : stpcpy(out, (*name)->text);
		out = pd_put_literal(pd_put_hex(pd_put_literal(out, ":"), value.number), " ");
	}
	return out;
}

static char *put_branch_end(struct pd_script *script, char *out, const struct pd_frame *frame)
{
	out = pd_output_room_at(script->output, out);
	if (script->fields & PD_SCRIPT_BRSTACK)
		out = pd_put_hex(out, frame->ip);
	else if (script->fields & PD_SCRIPT_BRSTACKSYM)
		out = pd_script_put_symbol(script, out, frame, true);
	else
		out = pd_put_hex(out, frame->offset);
	if (script->fields & PD_SCRIPT_DSO)
		out = pd_script_put_dso(script, out, frame);
	return pd_put_literal(out, "/");
}

static char *put_branch(struct pd_script *script, char *out, const struct pd_branch *branch)
{
	const struct pd_raw_branch *raw = &branch->raw;
	const char *type = pd_branch_type_name(raw), *outcome = pd_branch_speculation_name(raw);

	if ((script->fields & PD_SCRIPT_BRSTACK) || !(script->fields & PD_SCRIPT_BRSTACKSYM))
		*out++ = ' ';
	out = put_branch_end(script, put_branch_end(script, out, &branch->from), &branch->to);
	out = pd_put_bytes(out, raw->predicted ? "P/" : raw->mispredicted ? "M/" : "-/", 2);
	out = pd_put_bytes(out, raw->in_transaction ? "X/" : "-/", 2);
	out = pd_put_bytes(out, raw->aborted ? "A/" : "-/", 2);
	out = pd_put_literal(pd_put_unsigned(out, raw->cycles), "/");
	out = pd_put_literal(put_upper_case(out, type ? type : ""), "/");
	return pd_put_literal(put_upper_case(out, outcome ? outcome : "-"), " ");
}

static char *put_page_size(char *out, u64 size)
{
	const char *unit = "BKMG";

	if (!size)
		return pd_put_literal(out, " N/A");
	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	return pd_put_bytes(pd_put_unsigned(pd_put_literal(out, " "), size), unit, 1);
}

char *pd_script_put_after_ip(struct pd_script *script, char *out, const struct pd_sample *sample)
{
	const struct pd_sample_details *details = sample->details;
	const u32 fields = script->fields;

	out = pd_output_room_at(script->output, out);
	if (fields & PD_SCRIPT_TARGET)
		out = pd_script_put_place(
			script, pd_script_put_address(pd_put_literal(out, " => "), details->addr),
			&details->data);
	if (fields & PD_SCRIPT_IREGS)
		out = put_registers(script, out, sample, PD_INTERRUPT_REGISTERS);
	if (fields & PD_SCRIPT_UREGS)
		out = put_registers(script, out, sample, PD_USER_REGISTERS);
	if (fields & (PD_SCRIPT_BRSTACK | PD_SCRIPT_BRSTACKSYM | PD_SCRIPT_BRSTACKOFF))
		for (size_t i = 0; i < details->branch_count; i++)
			out = put_branch(script, out, &details->branches[i]);
	if (fields & PD_SCRIPT_PHYS_ADDR)
		out = pd_script_put_address(out, details->phys_addr);
	if (fields & PD_SCRIPT_DATA_PAGE_SIZE)
		out = put_page_size(out, details->data_page_size);
	if (fields & PD_SCRIPT_CODE_PAGE_SIZE)
		out = put_page_size(out, details->code_page_size);
	return out;
}

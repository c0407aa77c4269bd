#include "convert/resolve/unwind/rules.h"

#include "convert/resolve/unwind/inference.h"
#include "convert/resolve/unwind/jit_cfi.h"
#include "format/base/index.h"
#include "readers/lines/dwarf_file.h"

#include <dwarf.h>

/* What is read of a dso, each on first use. Most programs never need the dearer .debug_frame. */
struct files {
	struct pd_dwarf_file eh_frame, debug_frame;
	struct pd_image image;
	bool tried_eh_frame, tried_debug_frame, tried_image;
};

const struct pd_unwind_site pd_no_site;

struct reading {
	struct pd_capture *capture;
	const struct pd_arch *arch;
	Dwarf_Frame *frame;
};

struct query {
	struct pd_rules *rules;
	const struct pd_arch *arch;
	const struct pd_dso_data *dso_data;
	u64 offset;
	struct pd_rule *answer;
};

void pd_rules_free(struct pd_rules *rules)
{
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&rules->files, entry));) {
		struct files *files = entry->pointer;

		pd_dwarf_close(&files->eh_frame);
		pd_dwarf_close(&files->debug_frame);
		pd_image_close(&files->image);
	}
	pd_hash_free(&rules->files);
	pd_hash_free(&rules->sites);
}

static struct files *files_of(struct pd_rules *rules, const struct pd_dso_data *dso_data)
{
	struct pd_capture *capture = rules->dsos->capture;

	return pd_find_or_alloc(&rules->files, (uintptr_t)dso_data, 0, &capture->arena,
				sizeof(struct files), capture->job);
}

static Dwarf_Frame *frame_in(const struct pd_dwarf_file *file, u64 address, struct pd_job *job)
{
	Dwarf_Frame *frame;

	if (file->cfi && !dwarf_cfi_addrframe(file->cfi, address, &frame))
		return frame;
	pd_elfutils_had_memory(job);
	return NULL;
}

static void free_frame(Dwarf_Frame **frame)
{
	free(*frame);
}

/* For the caller to free. */
static Dwarf_Frame *find_frame(struct pd_rules *rules, const struct pd_dso_data *dso_data,
			       u64 offset)
{
	struct pd_job *job = rules->dsos->capture->job;
	struct files *files = files_of(rules, dso_data);
	u64 address;

	if (!files || !pd_dso_address(dso_data, offset, &address))
		return NULL;
	if (!files->tried_eh_frame) {
		files->tried_eh_frame = true;
		pd_dwarf_open_eh_frame(&files->eh_frame, dso_data->code_file, job);
	}
	Dwarf_Frame *frame = frame_in(&files->eh_frame, address, job);

	if (frame)
		return frame;
	if (!files->tried_debug_frame &&
	    !pd_dwarf_open_debug_frame(&files->debug_frame, dso_data->debug_file, job))
		pd_dwarf_open_debug_frame(&files->debug_frame, dso_data->code_file, job);
	files->tried_debug_frame = true;
	return frame_in(&files->debug_frame, address, job);
}

/* Empty if the register keeps its value, or if it is undefined. */
static struct pd_expression read_register(const struct reading *reading, int number,
					  bool *is_undefined)
{
	Dwarf_Op room[3], *operations = NULL;
	size_t count = 0;

	if (dwarf_frame_register(reading->frame, number, room, &operations, &count))
		return (struct pd_expression){ 0 };
	*is_undefined = !count && operations;
	return pd_expression_of(operations, count, true, reading->arch, reading->capture);
}

/*
 * "Undefined" is taken as "unchanged": libdw says it of every register that a function does not
 * mention and that its own lists of preserved registers, which have gaps, leave out.
 */
static u8 read_saved_registers(const struct reading *reading, struct pd_saved_register *saved)
{
	u64 seen = PD_BIT(reading->arch->unwinding->pc); /* the return address takes its place */
	u8 count = 0;
	bool is_undefined;

	for (const struct pd_register_run *run = reading->arch->unwinding->runs; run->count;
	     run++) {
		for (u8 i = 0; i < run->count; i++) {
			u8 index = run->perf + i;
			struct pd_expression value =
				read_register(reading, run->dwarf + i, &is_undefined);

			if (!value.count || (seen & PD_BIT(index)))
				continue;
			seen |= PD_BIT(index);
			saved[count++] = (struct pd_saved_register){ value, index };
		}
	}
	return count;
}

static void read_return_address(const struct reading *reading, struct pd_rule *rule)
{
	int column = dwarf_frame_info(reading->frame, NULL, NULL, &rule->is_signal_frame);

	rule->return_address = read_register(reading, column, &rule->is_outermost);
	rule->returns_by_register = !rule->return_address.count;
	if (!rule->returns_by_register)
		return;
	Dwarf_Op in_column = { .atom = DW_OP_regx, .number = (Dwarf_Word)column };

	rule->return_address =
		pd_expression_of(&in_column, 1, true, reading->arch, reading->capture);
}

static struct pd_rule *read_rule(const struct reading *reading)
{
	struct pd_capture *capture = reading->capture;
	struct pd_saved_register saved[PD_REGISTER_COUNT];
	u8 saved_count = read_saved_registers(reading, saved);
	struct pd_rule *rule = pd_arena_alloc(
		&capture->arena, sizeof(*rule) + saved_count * sizeof(*saved), capture->job);
	Dwarf_Op *operations;
	size_t count;

	if (!rule)
		return NULL;
	rule->saved_count = saved_count;
	memcpy(rule->saved, saved, saved_count * sizeof(*saved));
	if (!dwarf_frame_cfa(reading->frame, &operations, &count))
		rule->cfa = pd_expression_of(operations, count, false, reading->arch, capture);
	read_return_address(reading, rule);
	return rule;
}

static void answer(void *context)
{
	struct query *query = context;
	struct pd_capture *capture = query->rules->dsos->capture;
	PD_SCOPED(pd_jit_cfi_close) struct pd_jit_cfi jit = { 0 };
	PD_SCOPED(free_frame)
	Dwarf_Frame *frame =
		query->dso_data->jitdump
			? pd_jit_frame(&jit, query->dso_data, query->offset, capture->job)
			: find_frame(query->rules, query->dso_data, query->offset);
	struct reading reading = { capture, query->arch, frame };

	if (frame)
		query->answer = read_rule(&reading);
}

const struct pd_image *pd_image_at(struct pd_rules *rules, const struct pd_frame *frame,
				   u64 *address)
{
	const struct pd_dso_data *dso_data = pd_dso_data_of(frame->dso);

	pd_dsos_load(rules->dsos, frame->dso);
	if (!dso_data->code_file || !pd_dso_address(dso_data, frame->offset, address))
		return NULL;
	struct files *files = files_of(rules, dso_data);

	if (!files)
		return NULL;
	if (!files->tried_image)
		pd_image_open(&files->image, dso_data->code_file, rules->dsos->capture->job);
	files->tried_image = true;
	return &files->image;
}

static struct pd_unwind_site *read_site(struct pd_rules *rules, const struct pd_arch *arch,
					const struct pd_frame *frame, enum pd_arrival arrival)
{
	struct pd_capture *capture = rules->dsos->capture;
	struct pd_unwind_site *site =
		pd_arena_new(&capture->arena, struct pd_unwind_site, capture->job);
	struct query query = { rules, arch, pd_dso_data_of(frame->dso), frame->offset, NULL };
	struct pd_inference inference = { capture, arch, .frame = frame, .arrival = arrival };

	if (!site)
		return NULL;
	pd_dwarf_guard(answer, &query, capture->job);
	site->from_table = query.answer;
	if (!site->from_table || arch->unwinding->effect)
		inference.image = pd_image_at(rules, frame, &inference.address);
	if (inference.image)
		pd_infer_site(&inference, site);
	return site;
}

const struct pd_unwind_site *pd_unwind_site_at(struct pd_rules *rules, const struct pd_arch *arch,
					       const struct pd_frame *frame,
					       enum pd_arrival arrival)
{
	static const struct pd_unwind_site without_file = { .lacks_file = true };
	const struct pd_dso_data *dso_data = pd_dso_data_of(frame->dso);
	bool is_file = frame->dso->kind == PD_DSO_FILE || frame->dso->kind == PD_DSO_VDSO;
	/* The pointer is aligned, so its low bits are free. */
	u64 key = (uintptr_t)dso_data | arrival;
	struct pd_unwind_site *site = pd_hash_get(&rules->sites, key, frame->offset);

	if (site)
		return site;
	pd_dsos_load(rules->dsos, frame->dso);
	if (dso_data->code_file || dso_data->debug_file || dso_data->jitdump)
		site = read_site(rules, arch, frame, arrival);
	if (!site)
		return is_file ? &without_file : &pd_no_site;
	site->lacks_file = is_file && !dso_data->code_file && !site->from_table;
	pd_hash_put(&rules->sites, key, frame->offset, site, rules->dsos->capture->job);
	return site;
}

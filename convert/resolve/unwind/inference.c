#include "convert/resolve/unwind/inference.h"

#include "convert/resolve/unwind/code_paths.h"
#include "convert/resolve/unwind/exidx.h"

#include <dwarf.h>

/* How far into a program's entry point its call of the C library may lie. */
#define ENTRY_POINT_SIZE 64

static struct pd_expression expression_of(struct pd_place place, struct pd_operation *room)
{
	*room = (struct pd_operation){ .number = (u64)(s32)place.offset,
				       .code = DW_OP_bregx,
				       .register_index = place.base };
	return (struct pd_expression){ room, 1, place.is_loaded };
}

static const struct pd_rule *rule_of(const struct pd_inference *inference,
				     const struct pd_frame_layout *layout)
{
	const struct pd_unwinding *unwinding = inference->arch->unwinding;
	struct pd_capture *capture = inference->capture;
	u8 saved[PD_LAYOUT_REGISTERS], count = 0;

	for (u8 i = 0; i < PD_LAYOUT_REGISTERS; i++)
		if (layout->registers[i].is_known && i != unwinding->sp && i != unwinding->pc)
			saved[count++] = i;
	struct pd_rule *rule = pd_arena_alloc(
		&capture->arena, sizeof(*rule) + count * sizeof(*rule->saved), capture->job);
	struct pd_operation *room =
		pd_arena_alloc(&capture->arena, (count + 2U) * sizeof(*room), capture->job);

	if (!rule || !room)
		return NULL;
	rule->cfa = expression_of(layout->registers[unwinding->sp], room++);
	rule->return_address = expression_of(layout->return_address, room++);
	rule->is_signal_frame = layout->is_signal_frame;
	rule->returns_by_register = !layout->return_address.is_loaded;
	rule->awaits_frame_pointer = layout->awaits_frame_pointer;
	rule->saved_count = count;
	for (u8 i = 0; i < count; i++)
		rule->saved[i] = (struct pd_saved_register){
			expression_of(layout->registers[saved[i]], room++), saved[i]
		};
	return rule;
}

/* Where the code goes on from. */
static u64 next_address(const struct pd_inference *inference)
{
	return inference->address + (inference->arrival != PD_INTERRUPTED);
}

/* Most Arm instructions have the condition "always" or are vector ones. Thumb seldom looks so. */
static bool looks_like_thumb(const struct pd_image *image, u64 address)
{
	const size_t sample_size = 64;
	struct pd_span bytes = pd_image_code(image, address, false).bytes;
	size_t words = 0, like_arm = 0;

	for (size_t at = 0; at + 4 <= PD_MIN(bytes.size, sample_size); at += 4) {
		u32 word = pd_load_u32(bytes.data + at, PD_LITTLE), first = word >> 24;

		words += word != 0;
		like_arm += first >> 4 == 0xe || (first >= 0xf2 && first <= 0xf5);
	}
	return like_arm * 2 < words;
}

/* A sample does not have the processor's status register. */
static bool is_thumb(const struct pd_inference *inference)
{
	if (!inference->arch->has_thumb_bit || inference->arrival != PD_INTERRUPTED)
		return inference->arrival == PD_AFTER_THUMB_CALL;
	const struct pd_symtab_entry *symbol = pd_symtab_entry_at(
		&pd_dso_data_of(inference->frame->dso)->symtab, inference->address);

	if (symbol && !symbol->unsized)
		return symbol->is_thumb;
	return inference->address % 4 || looks_like_thumb(inference->image, inference->address);
}

static bool has_system_call_at(const struct pd_image *image, u64 address,
			       const struct pd_system_call *call)
{
	struct pd_span code = pd_image_code(image, address, false).bytes;

	return code.size >= call->size && !memcmp(code.data, call->bytes, call->size);
}

/* A handler returns to its start. A sample can also be inside it, or in its system call. */
static bool is_sigreturn(const struct pd_inference *inference)
{
	const struct pd_image *image = inference->image;
	u64 address = next_address(inference);

	for (const struct pd_system_call *code = inference->arch->unwinding->sigreturns; code->size;
	     code++)
		if (has_system_call_at(image, address, code) ||
		    (inference->arrival == PD_INTERRUPTED &&
		     (has_system_call_at(image, address - code->first_size, code) ||
		      has_system_call_at(image, address - code->size, code))))
			return true;
	return false;
}

/* clone() calls a thread's function, and then exits. */
static bool is_thread_start(const struct pd_inference *inference)
{
	for (const struct pd_system_call *code = inference->arch->unwinding->exits; code->size;
	     code++)
		if (has_system_call_at(inference->image, next_address(inference), code))
			return inference->arrival != PD_INTERRUPTED;
	return false;
}

static bool is_entry_point(const struct pd_inference *inference)
{
	u64 entry = inference->image->entry & ~(u64)1, distance = inference->address - entry;

	if (!entry)
		return false;
	return inference->frame->symbol
		       ? distance == inference->frame->symbol_offset
		       : inference->arrival != PD_INTERRUPTED && distance < ENTRY_POINT_SIZE;
}

static void add_from_code(const struct pd_inference *inference, struct pd_unwind_site *site,
			  const struct pd_frame_layout *layout)
{
	site->from_code[site->from_code[0] != NULL] = rule_of(inference, layout);
}

/*
 * The way from an interruption to a return is short and sure. What follows a call that never
 * returns is not the function's at all, so there the way from its start comes first.
 */
static void read_code(const struct pd_inference *inference, struct pd_unwind_site *site,
		      bool table_holds_at_calls)
{
	const struct pd_frame *frame = inference->frame;
	struct pd_code_point point = { .job = inference->capture->job,
				       .unwinding = inference->arch->unwinding,
				       .image = inference->image,
				       .address = next_address(inference),
				       .is_thumb = is_thumb(inference),
				       .follows_call = inference->arrival != PD_INTERRUPTED };
	struct pd_address_range function = { inference->address - frame->symbol_offset,
					     frame->symbol ? frame->symbol->size : 0 };
	struct pd_frame_layout layout;

	if (!point.follows_call && pd_layout_by_epilogue(&point, table_holds_at_calls, &layout))
		add_from_code(inference, site, &layout);
	if (site->from_table)
		return;
	if (pd_layout_by_prologue(&point, function, &layout))
		add_from_code(inference, site, &layout);
	if (point.follows_call && pd_layout_by_epilogue(&point, false, &layout))
		add_from_code(inference, site, &layout);
	if (!frame->symbol && point.follows_call && pd_layout_by_nearest_prologue(&point, &layout))
		add_from_code(inference, site, &layout);
}

void pd_infer_site(const struct pd_inference *inference, struct pd_unwind_site *site)
{
	const struct pd_rule *dwarf = site->from_table;
	struct pd_frame_layout layout;

	site->is_sigreturn = is_sigreturn(inference);
	site->is_in_plt = pd_image_has_plt_at(inference->image, inference->address);
	if (site->is_in_plt || (dwarf && (dwarf->is_outermost || dwarf->is_signal_frame)))
		return;
	if (!dwarf && pd_exidx_layout(inference->image, inference->address, &layout))
		site->from_table = rule_of(inference, &layout);
	/* No call leaves the return address in its register: such a rule lags behind the code. */
	if (inference->arch->unwinding->effect)
		read_code(inference, site,
			  site->from_table && !site->from_table->returns_by_register);
	site->is_entry_point =
		!site->from_table && (is_entry_point(inference) || is_thread_start(inference));
}

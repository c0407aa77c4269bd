#include "convert/resolve/unwind/expression.h"

#include <dwarf.h>

#define MAX_OPERANDS 16

struct evaluation {
	const struct pd_frame_state *state;
	u64 operands[MAX_OPERANDS];
	unsigned count;
	enum pd_stack_end failure;
};

static struct pd_operation register_plus(const struct pd_arch *arch, u64 dwarf_number, u64 addend)
{
	return (struct pd_operation){ addend, DW_OP_bregx,
				      pd_register_of_dwarf(arch, dwarf_number) };
}

static bool names_register(u8 code)
{
	return code == DW_OP_regx || (code >= DW_OP_reg0 && code <= DW_OP_reg31);
}

static struct pd_operation operation_of(const Dwarf_Op *from, const struct pd_arch *arch)
{
	u8 code = from->atom;

	if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
		return (struct pd_operation){ .number = code - DW_OP_lit0, .code = DW_OP_constu };
	if (code >= DW_OP_const1u && code <= DW_OP_consts)
		return (struct pd_operation){ .number = from->number, .code = DW_OP_constu };
	if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
		return register_plus(arch, code - DW_OP_breg0, from->number);
	if (code == DW_OP_bregx)
		return register_plus(arch, from->number, from->number2);
	if (names_register(code))
		return register_plus(arch,
				     code == DW_OP_regx ? from->number : code - (u64)DW_OP_reg0, 0);
	return (struct pd_operation){ .number = from->number, .code = code };
}

struct pd_expression pd_expression_of(const Dwarf_Op *operations, size_t count, bool is_location,
				      const struct pd_arch *arch, struct pd_capture *capture)
{
	if (!count)
		return (struct pd_expression){ 0 };
	u8 last = operations[count - 1].atom;
	struct pd_operation *copies =
		pd_arena_alloc(&capture->arena, count * sizeof(*copies), capture->job);

	count = copies ? count - (last == DW_OP_stack_value) : 0;
	for (size_t i = 0; i < count; i++)
		copies[i] = operation_of(&operations[i], arch);
	return (struct pd_expression){ copies, (u32)count,
				       is_location && last != DW_OP_stack_value &&
					       !names_register(last) };
}

static u64 fail(struct evaluation *evaluation, enum pd_stack_end cause)
{
	if (!evaluation->failure)
		evaluation->failure = cause;
	return 0;
}

static u64 peek(struct evaluation *evaluation, u64 depth)
{
	return depth < evaluation->count ? evaluation->operands[evaluation->count - 1 - depth]
					 : fail(evaluation, PD_STACK_BAD_RULE);
}

static u64 pop(struct evaluation *evaluation)
{
	return evaluation->count ? evaluation->operands[--evaluation->count]
				 : fail(evaluation, PD_STACK_BAD_RULE);
}

static void push(struct evaluation *evaluation, u64 value)
{
	if (evaluation->count < MAX_OPERANDS)
		evaluation->operands[evaluation->count++] =
			pd_wrap_to_word(evaluation->state, value);
	else
		fail(evaluation, PD_STACK_BAD_RULE);
}

static u64 load(struct evaluation *evaluation, u64 address, u64 size)
{
	const struct pd_frame_state *state = evaluation->state;
	u64 at = address - state->stack_start;

	if (size > sizeof(u64) || pd_count_bits(size) != 1 || address < state->stack_start)
		return fail(evaluation, PD_STACK_BAD_RULE);
	if (at >= state->stack.size || size > state->stack.size - at)
		return fail(evaluation, PD_STACK_DUMP_TOO_SHORT);
	return pd_load(state->stack.data + at, (size_t)size, state->order);
}

static u64 combine(struct evaluation *evaluation, u8 code)
{
	u64 right = pop(evaluation), left = pop(evaluation);
	unsigned width = evaluation->state->word_size;
	int order = PD_COMPARE(pd_sign_extend(left, width), pd_sign_extend(right, width));

	/* clang-format off */
	switch (code) {
	case DW_OP_plus:	return left + right;
	case DW_OP_minus:	return left - right;
	case DW_OP_mul:		return left * right;
	case DW_OP_and:		return left & right;
	case DW_OP_or:		return left | right;
	case DW_OP_xor:		return left ^ right;
	case DW_OP_shl:		return right < 64 ? left << right : 0;
	case DW_OP_shr:		return right < 64 ? left >> right : 0;
	case DW_OP_eq:		return order == 0;
	case DW_OP_ne:		return order != 0;
	case DW_OP_lt:		return order < 0;
	case DW_OP_le:		return order <= 0;
	case DW_OP_gt:		return order > 0;
	case DW_OP_ge:		return order >= 0;
	default:		return fail(evaluation, PD_STACK_BAD_RULE);
	}
	/* clang-format on */
}

static u64 register_value(struct evaluation *evaluation, unsigned index)
{
	const struct pd_register_file *registers = &evaluation->state->registers;

	return pd_register_is_known(registers, index) ? registers->values[index]
						      : fail(evaluation, PD_STACK_NO_REGISTER);
}

static u64 result_of(struct evaluation *evaluation, const struct pd_operation *operation)
{
	u64 number = operation->number;

	/* clang-format off */
	switch (operation->code) {
	case DW_OP_call_frame_cfa: return evaluation->state->cfa;
	case DW_OP_plus_uconst:	return pop(evaluation) + number;
	case DW_OP_bregx:	return register_value(evaluation, operation->register_index) + number;
	case DW_OP_constu:	return number;
	case DW_OP_deref:	return load(evaluation, pop(evaluation), evaluation->state->word_size);
	case DW_OP_deref_size:	return load(evaluation, pop(evaluation), number);
	case DW_OP_dup:		return peek(evaluation, 0);
	case DW_OP_over:	return peek(evaluation, 1);
	case DW_OP_pick:	return peek(evaluation, number);
	case DW_OP_neg:		return -pop(evaluation);
	case DW_OP_not:		return ~pop(evaluation);
	default:		return combine(evaluation, operation->code);
	}
	/* clang-format on */
}

static void perform(struct evaluation *evaluation, const struct pd_operation *operation)
{
	if (operation->code == DW_OP_swap) {
		u64 top = pop(evaluation), below = pop(evaluation);

		push(evaluation, top);
		push(evaluation, below);
	} else if (operation->code == DW_OP_drop) {
		pop(evaluation);
	} else if (operation->code != DW_OP_nop) {
		push(evaluation, result_of(evaluation, operation));
	}
}

enum pd_stack_end pd_evaluate(const struct pd_expression *expression,
			      const struct pd_frame_state *state, u64 *result)
{
	struct evaluation evaluation;

	/* The operands are left as they are: this runs for every register of every frame. */
	evaluation.state = state;
	evaluation.count = 0;
	evaluation.failure = PD_STACK_COMPLETE;
	for (u32 i = 0; i < expression->count && !evaluation.failure; i++)
		perform(&evaluation, &expression->operations[i]);
	u64 value = pop(&evaluation);

	*result = expression->gives_address ? load(&evaluation, value, state->word_size) : value;
	return evaluation.failure;
}

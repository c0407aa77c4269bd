#include "convert/resolve/unwind/walk.h"

#define ABI_32_BIT 1
#define LONGEST_CALL 8

/* A 64-bit kernel reports a 32-bit program's pc and stack pointer in the places of its own. */
static void switch_to_compat(struct pd_stack_walk *walk)
{
	const struct pd_arch *compat = pd_arch_of_elf_machine(walk->arch->compat_elf_machine);
	struct pd_register_file *registers = &walk->state.registers;
	const struct pd_unwinding *native = walk->arch->unwinding;

	if (!compat || !compat->unwinding)
		return;
	if (pd_register_is_known(registers, native->pc))
		pd_register_set(registers, compat->unwinding->pc, registers->values[native->pc]);
	if (pd_register_is_known(registers, native->sp))
		pd_register_set(registers, compat->unwinding->sp, registers->values[native->sp]);
	walk->arch = compat;
}

void pd_walk_take_registers(struct pd_stack_walk *walk, const struct pd_raw_sample *sample)
{
	struct pd_frame_state *state = &walk->state;
	u64 mask = state->registers.known =
		sample->regs_user.abi ? sample->attr->sample_regs_user : 0;

	state->word_size = sample->regs_user.abi == ABI_32_BIT ? sizeof(u32) : sizeof(u64);
	for (size_t i = 0; mask; mask &= mask - 1)
		state->registers.values[__builtin_ctzll(mask)] =
			pd_wrap_to_word(state, pd_word(sample->regs_user.values, i++));
	if (sample->regs_user.abi == ABI_32_BIT)
		switch_to_compat(walk);
}

bool pd_walk_read(const struct pd_stack_walk *walk, u64 address, u64 *word)
{
	const struct pd_frame_state *state = &walk->state;
	u64 at = address - state->stack_start;

	if (at >= state->stack.size || state->word_size > state->stack.size - at)
		return false;
	*word = pd_load(state->stack.data + at, state->word_size, state->order);
	return true;
}

/* A signature takes the bits that addresses leave free, and the capture does not say which. */
u64 pd_plain_return_address(struct pd_stack_walk *walk, u64 return_address)
{
	static const u8 address_widths[] = { 52, 48, 47, 42, 39, 36 };

	if (walk->arch->has_thumb_bit)
		return return_address & ~(u64)1;
	if (!walk->arch->unwinding->signs_return_addresses ||
	    pd_walk_locate(walk, return_address - 1)->dso)
		return return_address;
	for (size_t i = 0; i < PD_COUNT(address_widths); i++)
		if (pd_walk_locate(walk, pd_bits(return_address, 0, address_widths[i]) - 1)->dso)
			return pd_bits(return_address, 0, address_widths[i]);
	return return_address;
}

static enum pd_arrival arrival_at(const struct pd_stack_walk *walk, u64 return_address)
{
	return walk->arch->has_thumb_bit && (return_address & 1) ? PD_AFTER_THUMB_CALL
								 : PD_AFTER_CALL;
}

struct pd_code pd_code_before(struct pd_stack_walk *walk, u64 return_address)
{
	const struct pd_frame *call =
		pd_walk_locate(walk, pd_plain_return_address(walk, return_address) - 1);
	u64 address;
	const struct pd_image *image =
		pd_is_code(call) ? pd_image_at(&walk->unwinder->rules, call, &address) : NULL;

	if (!image)
		return (struct pd_code){ 0 };
	return pd_image_code_before(image, address + 1, LONGEST_CALL,
				    arrival_at(walk, return_address) == PD_AFTER_THUMB_CALL);
}

enum pd_evidence pd_follows_call(struct pd_stack_walk *walk, u64 return_address)
{
	struct pd_code code = pd_code_before(walk, return_address);

	if (code.bytes.size && walk->arch->unwinding->ends_with_call(code))
		return PD_CONFIRMED;
	struct pd_frame call =
		*pd_walk_locate(walk, pd_plain_return_address(walk, return_address) - 1);

	if (!pd_is_code(&call))
		return call.dso && pd_is_signal_page(call.dso) ? PD_UNCHECKED : PD_REFUTED;
	if (!code.bytes.data || call.dso->kind == PD_DSO_VDSO)
		return PD_UNCHECKED;
	const struct pd_unwind_site *site =
		pd_walk_site(walk, &call, arrival_at(walk, return_address));

	return site->is_sigreturn || (site->from_table && site->from_table->is_signal_frame)
		       ? PD_UNCHECKED
		       : PD_REFUTED;
}

enum pd_evidence pd_lie_apart(const struct pd_frame *first, const struct pd_frame *second)
{
	if (first->dso != second->dso || first->symbol != second->symbol)
		return PD_CONFIRMED;
	return first->symbol ? PD_REFUTED : PD_UNCHECKED;
}

void pd_walk_return_to(struct pd_stack_walk *walk, u64 return_address, bool was_interrupted)
{
	walk->pc = pd_plain_return_address(walk, return_address);
	walk->arrival = was_interrupted ? PD_INTERRUPTED : arrival_at(walk, return_address);
	walk->is_innermost = walk->is_on_frame_chain = false;
	pd_register_set(&walk->state.registers, walk->arch->unwinding->pc, walk->pc);
}

const struct pd_rule *pd_callers_rule(struct pd_stack_walk *walk)
{
	struct pd_frame frame = *pd_walk_locate(walk, walk->pc - 1);
	const struct pd_unwind_site *site = pd_walk_site(walk, &frame, walk->arrival);

	return site->from_table ? site->from_table : site->from_code[0];
}

/* An epilogue's rules go on naming the slots that it has popped, which are not in the dump. */
static bool was_popped(const struct pd_stack_walk *walk, const struct pd_expression *saved)
{
	u64 address;

	return walk->is_innermost && !walk->arch->unwinding->saves_below_sp &&
	       pd_evaluate_slot(saved, &walk->state, &address) && address < walk->state.stack_start;
}

enum pd_stack_end pd_find_return_address(struct pd_stack_walk *walk, const struct pd_rule *rule,
					 u64 *address)
{
	const struct pd_register_file *registers = &walk->state.registers;
	u8 link = walk->arch->unwinding->link;
	enum pd_stack_end failure = pd_evaluate(&rule->cfa, &walk->state, &walk->state.cfa);

	if (failure)
		return failure;
	/* The call that this frame made has overwritten the link register. */
	if (rule->returns_by_register && walk->arrival != PD_INTERRUPTED)
		return PD_STACK_BAD_RULE;
	failure = pd_evaluate(&rule->return_address, &walk->state, address);
	if (!failure || !link || !pd_register_is_known(registers, link) ||
	    !was_popped(walk, &rule->return_address))
		return failure;
	*address = registers->values[link];
	return PD_STACK_COMPLETE;
}

enum pd_stack_end pd_step_by_rule(struct pd_stack_walk *walk, const struct pd_rule *rule)
{
	const struct pd_unwinding *unwinding = walk->arch->unwinding;
	struct pd_register_file *registers = &walk->state.registers;
	u64 values[PD_REGISTER_COUNT], found = 0, lost = 0, return_address = 0;
	enum pd_stack_end failure = pd_find_return_address(walk, rule, &return_address);
	u64 sp = walk->state.cfa - unwinding->cfa_above_sp;

	if (failure)
		return failure;
	for (u8 i = 0; i < rule->saved_count; i++) {
		const struct pd_saved_register *saved = &rule->saved[i];

		if (pd_evaluate(&saved->value, &walk->state, &values[i]))
			lost |= was_popped(walk, &saved->value) ? 0 : PD_BIT(saved->index);
		else if (saved->index == unwinding->sp)
			sp = values[i];
		else
			found |= PD_BIT(i);
	}
	/* Stacks grow downwards, and only a function that was interrupted may have no frame. */
	if (return_address && !rule->is_signal_frame &&
	    sp < pd_walk_sp(walk) + (walk->arrival != PD_INTERRUPTED))
		return PD_STACK_BAD_RULE;
	registers->known &= ~lost;
	pd_register_set(registers, unwinding->sp, sp);
	for (; found; found &= found - 1)
		pd_register_set(registers, rule->saved[__builtin_ctzll(found)].index,
				values[__builtin_ctzll(found)]);
	pd_walk_return_to(walk, return_address, rule->is_signal_frame);
	return PD_STACK_COMPLETE;
}

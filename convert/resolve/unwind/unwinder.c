#include "convert/resolve/unwind/unwinder.h"

#define ABI_32_BIT 1
/* More frames than fit into the largest dump, so only a loop gets this far. */
#define MAX_ENTRIES 16384

struct walk {
	struct pd_unwinder *unwinder;
	const struct pd_thread *thread;
	const struct pd_arch *arch;
	struct pd_frame_state state;
	u64 pc;
	bool pc_is_exact; /* not a return address */
	bool is_innermost;
};

void pd_unwinder_free(struct pd_unwinder *unwinder)
{
	pd_rules_free(&unwinder->rules);
	pd_free(unwinder->chain.items);
}

static void take_registers(struct pd_frame_state *state, const struct pd_raw_sample *sample)
{
	u64 mask = state->registers.known = sample->attr->sample_regs_user;

	for (size_t i = 0; mask; mask &= mask - 1)
		state->registers.values[__builtin_ctzll(mask)] =
			pd_wrap_to_word(state, pd_word(sample->regs_user.values, i++));
}

/* A 64-bit kernel reports a 32-bit program's pc and stack pointer in the places of its own. */
static void switch_to_compat(struct walk *walk)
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

static enum pd_stack_end start(struct walk *walk, const struct pd_raw_sample *sample)
{
	struct pd_frame_state *state = &walk->state;

	if (!sample->user_stack.size)
		return PD_STACK_NO_DUMP;
	if (!walk->arch || !walk->arch->unwinding)
		return PD_STACK_UNKNOWN_ARCH;
	state->word_size = sample->regs_user.abi == ABI_32_BIT ? sizeof(u32) : sizeof(u64);
	take_registers(state, sample);
	if (sample->regs_user.abi == ABI_32_BIT)
		switch_to_compat(walk);
	const struct pd_unwinding *unwinding = walk->arch->unwinding;

	if (!pd_register_is_known(&state->registers, unwinding->pc) ||
	    !pd_register_is_known(&state->registers, unwinding->sp))
		return PD_STACK_NO_REGISTER;
	state->stack = sample->user_stack;
	state->stack_start = state->registers.values[unwinding->sp];
	walk->pc = state->registers.values[unwinding->pc];
	walk->pc_is_exact = walk->is_innermost = true;
	return walk->pc < PD_CONTEXT_FIRST ? PD_STACK_COMPLETE : PD_STACK_UNMAPPED;
}

static const struct pd_frame *locate(struct walk *walk, u64 address)
{
	return pd_locate(walk->unwinder->addresses, walk->thread, PD_CPUMODE_USER, address);
}

/* A signature takes the bits that addresses leave free, and the capture does not say which. */
static u64 plain_return_address(struct walk *walk, u64 address)
{
	static const u8 address_widths[] = { 52, 48, 47, 42, 39, 36 };

	for (size_t i = 0; walk->arch->unwinding->signs_return_addresses &&
			   i < PD_COUNT(address_widths) && !locate(walk, address - 1)->dso;
	     i++)
		if (locate(walk, pd_bits(address, 0, address_widths[i]) - 1)->dso)
			return pd_bits(address, 0, address_widths[i]);
	return walk->arch->has_thumb_bit ? address & ~(u64)1 : address;
}

/* An epilogue's rules go on naming the slots that it has popped, which are not in the dump. */
static bool was_popped(const struct walk *walk, const struct pd_expression *saved)
{
	struct pd_expression slot = { saved->operations, saved->count, false };
	u64 address;

	return walk->is_innermost && !walk->arch->unwinding->saves_below_sp &&
	       saved->gives_address && !pd_evaluate(&slot, &walk->state, &address) &&
	       address < walk->state.stack_start;
}

static void restore_registers(struct walk *walk, const struct pd_rule *rule)
{
	const struct pd_unwinding *unwinding = walk->arch->unwinding;
	struct pd_register_file *registers = &walk->state.registers;
	u64 values[PD_REGISTER_COUNT], found = 0, lost = 0;

	for (u8 i = 0; i < rule->saved_count; i++) {
		if (!pd_evaluate(&rule->saved[i].value, &walk->state, &values[i]))
			found |= PD_BIT(i);
		else if (!was_popped(walk, &rule->saved[i].value))
			lost |= PD_BIT(rule->saved[i].index);
	}
	registers->known &= ~lost;
	pd_register_set(registers, unwinding->sp, walk->state.cfa - unwinding->cfa_above_sp);
	for (u8 i = 0; i < rule->saved_count; i++)
		if (found & PD_BIT(i))
			pd_register_set(registers, rule->saved[i].index, values[i]);
}

static enum pd_stack_end find_return_address(struct walk *walk, const struct pd_rule *rule,
					     u64 *address)
{
	const struct pd_register_file *registers = &walk->state.registers;
	u8 link = walk->arch->unwinding->link;
	enum pd_stack_end failure = pd_evaluate(&rule->return_address, &walk->state, address);

	/* The call that this frame made has overwritten the link register. */
	if (rule->returns_by_register && !walk->pc_is_exact)
		return PD_STACK_BAD_RULE;
	if (!failure || !link || !pd_register_is_known(registers, link) ||
	    !was_popped(walk, &rule->return_address))
		return failure;
	*address = registers->values[link];
	return PD_STACK_COMPLETE;
}

static enum pd_stack_end step_to_caller(struct walk *walk, const struct pd_rule *rule)
{
	struct pd_frame_state *state = &walk->state;
	const u64 *sp = &state->registers.values[walk->arch->unwinding->sp];
	u64 callee_sp = *sp, return_address = 0;
	enum pd_stack_end failure = pd_evaluate(&rule->cfa, state, &state->cfa);

	if (failure || (failure = find_return_address(walk, rule, &return_address)))
		return failure;
	restore_registers(walk, rule);
	/* Stacks grow downwards, and only a function that was interrupted may have no frame. */
	if (return_address && !rule->is_signal_frame && *sp < callee_sp + !walk->pc_is_exact)
		return PD_STACK_BAD_RULE;
	walk->pc = plain_return_address(walk, return_address);
	walk->pc_is_exact = rule->is_signal_frame;
	walk->is_innermost = false;
	pd_register_set(&state->registers, walk->arch->unwinding->pc, walk->pc);
	return PD_STACK_COMPLETE;
}

static bool add_entry(struct walk *walk, bool is_exact)
{
	struct pd_unwinder *unwinder = walk->unwinder;
	struct pd_job *job = unwinder->rules.dsos->capture->job;

	return (!is_exact || pd_push(&unwinder->chain, PD_CONTEXT_USER, job)) &&
	       pd_push(&unwinder->chain, walk->pc - !is_exact, job);
}

static enum pd_stack_end follow(struct walk *walk)
{
	while (walk->unwinder->chain.count < MAX_ENTRIES) {
		struct pd_frame frame = *locate(walk, walk->pc - !walk->pc_is_exact);
		bool is_code = frame.dso && frame.dso->kind != PD_DSO_MEMORY;
		enum pd_stack_end end = PD_STACK_UNMAPPED;

		if (!is_code && !walk->is_innermost)
			return end;
		const struct pd_rule *rule =
			is_code ? pd_rule_at(&walk->unwinder->rules, walk->arch, frame.dso,
					     frame.offset, &end)
				: NULL;

		/* A handler returns to the very start of a signal frame's code. */
		if (!add_entry(walk, walk->pc_is_exact || (rule && rule->is_signal_frame)) || !rule)
			return end;
		if (rule->is_outermost)
			return PD_STACK_COMPLETE;
		end = step_to_caller(walk, rule);
		if (end || !walk->pc)
			return end;
	}
	return PD_STACK_BAD_RULE;
}

enum pd_stack_end pd_unwind(struct pd_unwinder *unwinder, const struct pd_thread *thread,
			    const struct pd_raw_sample *sample, struct pd_words *chain)
{
	const struct pd_capture *capture = unwinder->rules.dsos->capture;

	if (!unwinder->arch)
		unwinder->arch = pd_arch_of_capture(capture);
	struct walk walk = { unwinder, thread, unwinder->arch,
			     .state.order = capture->header.payload_order };
	enum pd_stack_end end = start(&walk, sample);

	unwinder->chain.count = 0;
	if (!end)
		end = follow(&walk);
	*chain = (struct pd_words){ (const u8 *)unwinder->chain.items, unwinder->chain.count,
				    PD_HOST_ORDER };
	return end;
}

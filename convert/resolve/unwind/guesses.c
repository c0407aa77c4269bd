#include "convert/resolve/unwind/guesses.h"

#define LARGEST_FRAME (1 << 20)
/* JIT code of this size only calls on, as Python's trampolines do. */
#define LARGEST_THUNK 32
#define LARGEST_VDSO_FRAME_WORDS 32

/* What a frame record says of the caller. */
struct caller {
	u64 fp, sp, return_address;
};

static u64 words_from(const struct pd_stack_walk *walk, u64 address, int count)
{
	return address + (u64)count * walk->state.word_size;
}

static bool get_register(const struct pd_stack_walk *walk, u8 index, u64 *value)
{
	if (!pd_register_is_known(&walk->state.registers, index))
		return false;
	*value = walk->state.registers.values[index];
	return true;
}

/* For a function that has pushed @depth words since it was called. */
static bool step_by_stack_top(struct pd_stack_walk *walk, int depth, enum pd_evidence needed)
{
	u64 slot = words_from(walk, pd_walk_sp(walk), depth), return_address;

	if (!pd_walk_read(walk, slot, &return_address) ||
	    pd_follows_call(walk, return_address) < needed)
		return false;
	pd_register_set(&walk->state.registers, walk->arch->unwinding->sp,
			words_from(walk, slot, 1));
	pd_walk_return_to(walk, return_address, false);
	return true;
}

bool pd_step_out_of_plt(struct pd_stack_walk *walk)
{
	u8 link = walk->arch->unwinding->link;
	u64 return_address;

	if (walk->arrival != PD_INTERRUPTED)
		return false;
	/* On the way to the dynamic linker, x86 pushes two words that are no addresses of code. */
	for (int depth = 0; !link && depth <= 2; depth++)
		if (step_by_stack_top(walk, depth, PD_UNCHECKED))
			return true;
	if (!link || !get_register(walk, link, &return_address))
		return false;
	pd_walk_return_to(walk, return_address, false);
	return true;
}

static bool lies_above(const struct pd_stack_walk *walk, u64 address, u64 base)
{
	return address - base < LARGEST_FRAME && address % walk->state.word_size == 0;
}

/* PD_STACK_NO_RULE if the register cannot be a frame pointer. */
static enum pd_stack_end read_record(const struct pd_stack_walk *walk,
				     const struct pd_frame_record *record, struct caller *caller)
{
	u64 fp;

	if (!get_register(walk, record->fp, &fp) ||
	    !lies_above(walk, words_from(walk, fp, record->next), pd_walk_sp(walk)))
		return PD_STACK_NO_RULE;
	if (!pd_walk_read(walk, words_from(walk, fp, record->next), &caller->fp))
		return PD_STACK_DUMP_TOO_SHORT;
	u64 base = record->is_back_chain ? caller->fp : fp;

	caller->sp = words_from(walk, base, record->cfa);
	if (!lies_above(walk, caller->sp, words_from(walk, pd_walk_sp(walk), 1)))
		return PD_STACK_NO_RULE;
	return pd_walk_read(walk, words_from(walk, base, record->return_address),
			    &caller->return_address)
		       ? PD_STACK_COMPLETE
		       : PD_STACK_DUMP_TOO_SHORT;
}

/* A call must lie before the return address, or else the chain must go on from there. */
static bool is_plausible(struct pd_stack_walk *walk, const struct pd_frame_record *record,
			 const struct caller *caller)
{
	enum pd_evidence call = pd_follows_call(walk, caller->return_address);
	u64 pc = pd_plain_return_address(walk, caller->return_address);

	if (call == PD_CONFIRMED || record->is_back_chain)
		return call != PD_REFUTED;
	return pd_is_code(pd_walk_locate(walk, pc - 1)) &&
	       (lies_above(walk, caller->fp, caller->sp) ||
		(!caller->fp && walk->is_on_frame_chain));
}

/* NULL if none is plausible; then @failure may have become more telling. */
static const struct pd_frame_record *find_record(struct pd_stack_walk *walk, struct caller *caller,
						 enum pd_stack_end *failure)
{
	for (const struct pd_frame_record *record = walk->arch->unwinding->frame_records;
	     record->fp; record++) {
		enum pd_stack_end end = read_record(walk, record, caller);

		if (!end && is_plausible(walk, record, caller))
			return record;
		if (end == PD_STACK_DUMP_TOO_SHORT && walk->is_on_frame_chain)
			*failure = end;
	}
	return NULL;
}

static void step_by_record(struct pd_stack_walk *walk, const struct pd_frame_record *record,
			   const struct caller *caller)
{
	const struct pd_unwinding *unwinding = walk->arch->unwinding;

	/* There is no telling where the function saved the others. */
	walk->state.registers.known = 0;
	pd_register_set(&walk->state.registers, record->fp, caller->fp);
	pd_register_set(&walk->state.registers, unwinding->sp, caller->sp);
	pd_walk_return_to(walk, caller->return_address, false);
	walk->sp_is_guess = unwinding->locals_above_record;
	walk->is_on_frame_chain = true;
}

/* After any call of its own, a function's link register points into itself. */
static bool step_by_link(struct pd_stack_walk *walk, const struct pd_frame *frame,
			 const struct caller *by_record)
{
	u64 link;

	if (!get_register(walk, walk->arch->unwinding->link, &link) ||
	    pd_follows_call(walk, link) == PD_REFUTED)
		return false;
	u64 pc = pd_plain_return_address(walk, link);

	if (pd_lie_apart(frame, pd_walk_locate(walk, pc - 1)) != PD_CONFIRMED ||
	    (by_record && pd_plain_return_address(walk, by_record->return_address) == pc))
		return false;
	pd_walk_return_to(walk, link, false);
	walk->sp_is_guess = true;
	return true;
}

/* Whether the word on top of an x86 stack is from a direct call of @frame's function. */
static bool was_just_called(struct pd_stack_walk *walk, const struct pd_frame *frame)
{
	u64 return_address;

	if (!frame->symbol || !pd_walk_read(walk, pd_walk_sp(walk), &return_address))
		return false;
	struct pd_code code = pd_code_before(walk, return_address);
	const u8 *call = code.bytes.size >= 5 ? pd_code_tail(code, 5).bytes.data : NULL;

	return !frame->symbol_offset ||
	       (call && *call == 0xe8 &&
		return_address + (u64)(s32)pd_load_u32(call + 1, PD_LITTLE) ==
			frame->ip - frame->symbol_offset);
}

/* On x86, for code that has made no frame record: a leaf, or a thunk that only aligns the stack. */
static bool step_without_record(struct pd_stack_walk *walk, const struct pd_frame *frame,
				bool has_record)
{
	bool is_jit = frame->dso->kind == PD_DSO_JIT;
	bool is_thunk = is_jit && frame->symbol && frame->symbol->size <= LARGEST_THUNK;

	if (walk->arrival == PD_INTERRUPTED) {
		if (was_just_called(walk, frame) && step_by_stack_top(walk, 0, PD_UNCHECKED))
			return true;
		if ((!has_record || is_thunk) && step_by_stack_top(walk, 0, PD_CONFIRMED))
			return true;
	}
	/* A thunk that does push the frame pointer takes the same room, and has a record. */
	u64 fp;

	if (has_record && get_register(walk, walk->arch->unwinding->frame_records->fp, &fp) &&
	    fp == pd_walk_sp(walk))
		return false;
	return (is_thunk || (is_jit && !has_record)) && step_by_stack_top(walk, 1, PD_CONFIRMED);
}

/* Whether a step out of the vdso has led to its call, in a frame that returns to a call as well. */
static bool is_borne_out(struct pd_stack_walk *walk)
{
	struct pd_code code =
		pd_code_before(walk, walk->pc | (walk->arrival == PD_AFTER_THUMB_CALL));

	if (!walk->arch->unwinding->ends_with_indirect_call(code))
		return false;
	const struct pd_rule *rule = pd_callers_rule(walk);
	u64 return_address;

	return rule && !pd_find_return_address(walk, rule, &return_address) &&
	       pd_follows_call(walk, return_address) == PD_CONFIRMED;
}

/*
 * The vdso of 32-bit Arm and x86 has no frame records that reach its caller. Its frames are small,
 * and end with their return address.
 */
static bool step_out_of_vdso(struct pd_stack_walk *walk)
{
	for (int depth = 0; depth < LARGEST_VDSO_FRAME_WORDS; depth++) {
		struct pd_stack_walk trial = *walk;

		if (step_by_stack_top(&trial, depth, PD_CONFIRMED) && is_borne_out(&trial)) {
			*walk = trial;
			return true;
		}
	}
	return false;
}

/* For a function that has no frame yet, or keeps none that a frame pointer shows. */
static bool step_otherwise(struct pd_stack_walk *walk, const struct pd_frame *frame,
			   const struct caller *by_record)
{
	const struct pd_unwinding *unwinding = walk->arch->unwinding;
	struct pd_stack_walk trial = *walk;
	bool has_link = unwinding->link && walk->arrival == PD_INTERRUPTED &&
			step_by_link(&trial, frame, by_record);

	if (frame->dso->kind == PD_DSO_VDSO && unwinding->ends_with_indirect_call &&
	    !(has_link && is_borne_out(&trial)) && step_out_of_vdso(walk))
		return true;
	if (has_link)
		*walk = trial;
	return unwinding->link ? has_link : step_without_record(walk, frame, by_record);
}

enum pd_stack_end pd_step_by_guess(struct pd_stack_walk *walk, const struct pd_frame *frame,
				   enum pd_stack_end otherwise)
{
	const struct pd_unwinding *unwinding = walk->arch->unwinding;
	struct caller caller;
	u64 fp;

	/* The ABIs end the chain so. */
	if (walk->is_on_frame_chain && get_register(walk, unwinding->frame_records->fp, &fp) &&
	    !fp) {
		walk->pc = 0;
		return PD_STACK_COMPLETE;
	}
	const struct pd_frame_record *record = find_record(walk, &caller, &otherwise);
	bool has_stepped = step_otherwise(walk, frame, record ? &caller : NULL);

	if (!has_stepped && !record)
		return otherwise;
	if (!has_stepped)
		step_by_record(walk, record, &caller);
	walk->has_guessed = true;
	return PD_STACK_COMPLETE;
}

/* The frame pointer points at the slot where its function saved it, so move the frame to fit. */
void pd_settle_sp(struct pd_stack_walk *walk, const struct pd_rule *rule)
{
	const struct pd_unwinding *unwinding = walk->arch->unwinding;
	const struct pd_expression *saved = pd_saved_value(rule, unwinding->frame_records->fp);
	u64 fp, slot;

	if (unwinding->locals_above_record && saved &&
	    get_register(walk, unwinding->frame_records->fp, &fp) &&
	    !pd_evaluate(&rule->cfa, &walk->state, &walk->state.cfa) &&
	    pd_evaluate_slot(saved, &walk->state, &slot) && lies_above(walk, fp, slot))
		walk->state.registers.values[unwinding->sp] += fp - slot;
}

#include "convert/resolve/unwind/precise.h"

#define REMEMBERED_CALLS 1024

/* Who called a function the last time that its frame was at @cfa, and who had called that. */
struct pd_remembered_call {
	u64 function, cfa;
	u64 caller, callers_caller;
};

/* The first two bytes after the prefixes of a jump or return: notrack, bnd, rep and REX.B. */
static u16 opcode_of(struct pd_span code)
{
	static const u8 prefixes[] = { 0x3e, 0xf2, 0xf3, 0x41 };

	while (code.size && memchr(prefixes, *code.data, sizeof(prefixes)))
		code = pd_span_after(code, 1);
	return (u16)((code.size ? code.data[0] << 8 : 0) | (code.size > 1 ? code.data[1] : 0));
}

static bool is_return(struct pd_span code)
{
	return opcode_of(code) >> 8 == 0xc3;
}

/* A jump leaves the frame as it is, and what follows it may belong to another. */
static bool is_jump(struct pd_span code)
{
	u16 opcode = opcode_of(code);

	return opcode >> 8 == 0xe9 || opcode >> 8 == 0xeb || (opcode & 0xff38) == 0xff20;
}

/* NULL if the function has no name, or memory ran out. */
static struct pd_remembered_call *place_for(struct pd_stack_walk *walk,
					    const struct pd_frame *frame, u64 cfa)
{
	struct pd_unwinder *unwinder = walk->unwinder;

	if (!frame->symbol)
		return NULL;
	if (!unwinder->calls)
		unwinder->calls = pd_alloc(REMEMBERED_CALLS, sizeof(*unwinder->calls),
					   unwinder->capture->job);
	u64 hash = pd_hash_words(frame->ip - frame->symbol_offset, cfa);

	return unwinder->calls ? &unwinder->calls[hash % REMEMBERED_CALLS] : NULL;
}

static const struct pd_rule *rule_at(struct pd_stack_walk *walk, u64 address)
{
	struct pd_frame frame = *pd_walk_locate(walk, address);

	return pd_walk_site(walk, &frame, PD_INTERRUPTED)->from_table;
}

/* Of the current frame, which has made a call; 0 if it is not to be had. */
static u64 return_address_of(struct pd_stack_walk *walk)
{
	const struct pd_rule *rule = pd_callers_rule(walk);
	u64 address;

	return rule && !pd_find_return_address(walk, rule, &address) ? address : 0;
}

/* For just after the step out of @frame. */
static void remember_caller(struct pd_stack_walk *walk, const struct pd_frame *frame)
{
	struct pd_remembered_call *call = place_for(walk, frame, pd_walk_sp(walk));

	if (call)
		*call = (struct pd_remembered_call){ .function = frame->ip - frame->symbol_offset,
						     .cfa = pd_walk_sp(walk),
						     .caller = walk->pc,
						     .callers_caller = return_address_of(walk) };
}

/*
 * A return has popped its address, and a dump starts above that. An earlier sample can supply the
 * caller, if the frame that is now on top has the same place and the same return address.
 */
static bool recall_caller(struct pd_stack_walk *walk, const struct pd_frame *frame)
{
	const struct pd_remembered_call *call = place_for(walk, frame, pd_walk_sp(walk));
	struct pd_stack_walk trial = *walk;

	if (!call || call->function != frame->ip - frame->symbol_offset ||
	    call->cfa != pd_walk_sp(walk) || !call->callers_caller)
		return false;
	pd_walk_return_to(&trial, call->caller, false);
	if (return_address_of(&trial) != call->callers_caller)
		return false;
	*walk = trial;
	return true;
}

static bool leads_to_call(struct pd_stack_walk *walk, const struct pd_rule *rule)
{
	u64 address;

	return rule && !pd_find_return_address(walk, rule, &address) &&
	       pd_follows_call(walk, address) != PD_REFUTED;
}

/* If the instruction is a call, and has pushed its return address, this takes that off again. */
static bool undo_call(struct pd_stack_walk *walk)
{
	u64 top;

	if (!pd_walk_read(walk, pd_walk_sp(walk), &top) ||
	    top - walk->pc - 1 >= PD_LONGEST_INSTRUCTION)
		return false;
	walk->state.registers.values[walk->arch->unwinding->sp] += walk->state.word_size;
	return true;
}

enum pd_stack_end pd_step_from_precise(struct pd_stack_walk *walk, const struct pd_frame *frame,
				       const struct pd_rule *rule)
{
	u64 address;
	const struct pd_image *image = pd_image_at(&walk->unwinder->rules, frame, &address);

	if (!image)
		return pd_step_by_rule(walk, rule);
	struct pd_code code = pd_image_code(image, address, false);

	if (is_return(code.bytes)) {
		if (recall_caller(walk, frame))
			return PD_STACK_COMPLETE;
		return leads_to_call(walk, rule) ? pd_step_by_rule(walk, rule) : PD_STACK_RETURNED;
	}
	size_t size = walk->arch->instruction_size(code);
	const struct pd_rule *next = size ? rule_at(walk, walk->pc + size) : NULL;
	bool is_same_function = pd_walk_locate(walk, walk->pc + size)->symbol == frame->symbol;

	if (is_same_function && !is_jump(code.bytes) && leads_to_call(walk, next))
		rule = next;
	struct pd_stack_walk before_call = *walk;

	if (undo_call(&before_call) && leads_to_call(&before_call, rule))
		*walk = before_call;
	enum pd_stack_end end = pd_step_by_rule(walk, rule);

	if (!end)
		remember_caller(walk, frame);
	return end;
}

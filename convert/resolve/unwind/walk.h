/* One sample's stack while it is being unwound, and the ways to take a step. */
#pragma once

#include "convert/resolve/unwind/unwinder.h"

struct pd_stack_walk {
	struct pd_unwinder *unwinder;
	const struct pd_thread *thread;
	const struct pd_arch *arch;
	struct pd_frame_state state;
	u64 pc;
	enum pd_arrival arrival;
	bool is_innermost;
	bool sp_is_guess;	/* the true one may be higher */
	bool has_guessed;	/* some frame so far had no rule */
	bool is_on_frame_chain; /* the last step was by frame pointer */
};

enum pd_evidence {
	PD_REFUTED,
	PD_UNCHECKED,
	PD_CONFIRMED,
};

/* The frame lasts until the next call. */
static inline const struct pd_frame *pd_walk_locate(struct pd_stack_walk *walk, u64 address)
{
	return pd_locate(walk->unwinder->addresses, walk->thread, PD_CPUMODE_USER, address);
}

static inline bool pd_is_code(const struct pd_frame *frame)
{
	return frame->dso && frame->dso->kind != PD_DSO_MEMORY;
}

/* Never NULL. */
static inline const struct pd_unwind_site *
pd_walk_site(struct pd_stack_walk *walk, const struct pd_frame *frame, enum pd_arrival arrival)
{
	return pd_is_code(frame)
		       ? pd_unwind_site_at(&walk->unwinder->rules, walk->arch, frame, arrival)
		       : &pd_no_site;
}

/* Where 32-bit Arm's kernel has its signal trampolines. */
static inline bool pd_is_signal_page(const struct pd_dso *dso)
{
	return dso->kind == PD_DSO_MEMORY && !strcmp(dso->path->text, "[sigpage]");
}

static inline u64 pd_walk_sp(const struct pd_stack_walk *walk)
{
	return walk->state.registers.values[walk->arch->unwinding->sp];
}

/* Sets the architecture and the registers, as far as the sample has them. */
void pd_walk_take_registers(struct pd_stack_walk *walk, const struct pd_raw_sample *sample);
/* False if the dump does not have that word. */
bool pd_walk_read(const struct pd_stack_walk *walk, u64 address, u64 *word);
/* Without its signature or Thumb bit. */
u64 pd_plain_return_address(struct pd_stack_walk *walk, u64 return_address);
/* The last few bytes of code before it; their pointer is NULL if the file is missing. */
struct pd_code pd_code_before(struct pd_stack_walk *walk, u64 return_address);
/* Whether a call lies just before it. Unchecked in code that we do not have, or a trampoline. */
enum pd_evidence pd_follows_call(struct pd_stack_walk *walk, u64 return_address);
/* Whether two addresses are in different functions. */
enum pd_evidence pd_lie_apart(const struct pd_frame *first, const struct pd_frame *second);
/* Makes the caller the current frame, once its other registers are in place. */
void pd_walk_return_to(struct pd_stack_walk *walk, u64 return_address, bool was_interrupted);

/* The rule of the current frame, which has made a call; or NULL. */
const struct pd_rule *pd_callers_rule(struct pd_stack_walk *walk);

/* These change nothing if they fail. */
enum pd_stack_end pd_find_return_address(struct pd_stack_walk *walk, const struct pd_rule *rule,
					 u64 *address);
enum pd_stack_end pd_step_by_rule(struct pd_stack_walk *walk, const struct pd_rule *rule);

#include "convert/resolve/unwind/signal_frame.h"

#define SMALLEST_SIGNAL_FRAME 512
/* With the widest vector registers, and what the ABI keeps free below the stack pointer. */
#define LARGEST_SIGNAL_FRAME (128 << 10)

enum suspicion {
	NO_TRAMPOLINE,
	MAYBE_TRAMPOLINE,
	TRAMPOLINE,
};

static enum suspicion suspect(const struct pd_stack_walk *walk, const struct pd_frame *frame,
			      const struct pd_unwind_site *site, const struct pd_dso *callee)
{
	bool has_returned = walk->arrival != PD_INTERRUPTED;

	/* Old kernels write the trampoline into the signal frame. */
	if (!pd_is_code(frame) && walk->pc - pd_walk_sp(walk) < LARGEST_SIGNAL_FRAME)
		return MAYBE_TRAMPOLINE;
	if (!frame->dso)
		return NO_TRAMPOLINE;
	if (site->is_sigreturn || pd_is_signal_page(frame->dso))
		return has_returned ? TRAMPOLINE : MAYBE_TRAMPOLINE;
	/* The vdso calls nothing outside it. */
	if (frame->dso->kind != PD_DSO_VDSO || frame->dso == callee ||
	    !walk->arch->unwinding->has_trampoline_in_vdso)
		return NO_TRAMPOLINE;
	if (has_returned)
		return TRAMPOLINE;
	return site->lacks_file || !site->from_table ? MAYBE_TRAMPOLINE : NO_TRAMPOLINE;
}

/* Those that lie past the end of the dump stay unknown. */
static struct pd_register_file read_saved(const struct pd_stack_walk *walk,
					  const struct pd_saved_run *runs)
{
	struct pd_register_file saved = { 0 };
	u64 value;

	for (const struct pd_saved_run *run = runs; run < runs + PD_SIGNAL_FRAME_RUNS; run++)
		for (u8 i = 0; i < run->count; i++)
			if (pd_walk_read(walk,
					 pd_walk_sp(walk) + run->at + i * walk->state.word_size,
					 &value))
				pd_register_set(&saved, run->first + i, value);
	return saved;
}

static bool restore(struct pd_stack_walk *walk, const struct pd_saved_run *runs,
		    bool needs_same_stack)
{
	const struct pd_unwinding *unwinding = walk->arch->unwinding;
	struct pd_register_file saved = read_saved(walk, runs);
	u64 pc = saved.values[unwinding->pc], size = saved.values[unwinding->sp] - pd_walk_sp(walk);

	if (!pd_register_is_known(&saved, unwinding->pc) ||
	    !pd_register_is_known(&saved, unwinding->sp) || !pd_is_code(pd_walk_locate(walk, pc)) ||
	    (needs_same_stack && (size < SMALLEST_SIGNAL_FRAME || size > LARGEST_SIGNAL_FRAME)))
		return false;
	walk->state.registers = saved;
	walk->sp_is_guess = false;
	pd_walk_return_to(walk, pc, true);
	return true;
}

/* Nothing says which layout the kernel used, so it is the one that makes sense. */
static bool restore_any(struct pd_stack_walk *walk, bool needs_same_stack)
{
	for (size_t i = 0; walk->arch->unwinding->signal_frames[i]->count; i++)
		if (restore(walk, walk->arch->unwinding->signal_frames[i], needs_same_stack))
			return true;
	return false;
}

bool pd_step_over_signal_frame(struct pd_stack_walk *walk, const struct pd_frame *frame,
			       const struct pd_unwind_site *site, const struct pd_dso *callee)
{
	enum suspicion suspicion = suspect(walk, frame, site, callee);

	/* A handler may run on a stack of its own. */
	return suspicion != NO_TRAMPOLINE &&
	       (restore_any(walk, true) || (suspicion == TRAMPOLINE && restore_any(walk, false)));
}

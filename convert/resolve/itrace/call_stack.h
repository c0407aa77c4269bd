/* A thread's stack, rebuilt from the calls and returns that a trace shows. */
#pragma once

#include "convert/resolve/itrace/step.h"

struct pd_caller {
	u64 resumes_at;
	const struct pd_symbol *symbol; /* or NULL */
	u8 cpumode;
	bool was_interrupted; /* or made a system call */
	bool ends_function;   /* so @resumes_at lies outside it */
};

/* It starts zeroed. */
struct pd_call_stack {
	PD_VECTOR(struct pd_caller) callers; /* outermost first */
	bool is_resuming;		     /* the next instruction tells which of them are left */
	bool was_unseen;		     /* it ran code that could not be followed */
	const struct pd_symbol *jumped_from; /* by an indirect jump or a stray return, or NULL */
};

/* A block or an interrupt at @frame is next. Call it if the stack @is_resuming. */
void pd_call_stack_resume(struct pd_call_stack *stack, const struct pd_frame *frame);
/* Likewise if it has @jumped_from somewhere, and before that. */
void pd_call_stack_land(struct pd_call_stack *stack, const struct pd_frame *frame);
/* Follows @step, which is over. @frame is where it ended, for a block or an interrupt. */
void pd_call_stack_follow(struct pd_call_stack *stack, const struct pd_step *step,
			  const struct pd_frame *frame, struct pd_job *job);

/* Writes a callchain of at most @depth addresses, in at most twice as many @words. */
struct pd_words pd_call_stack_chain(const struct pd_call_stack *stack, u64 ip,
				    enum pd_cpumode cpumode, size_t depth, u64 *words);

#include "convert/resolve/itrace/call_stack.h"

/* Calls that are never seen to return would otherwise pile up. */
#define MOST_CALLERS 65536
/* How many frames a longjmp or an exception is looked for across. */
#define MOST_SKIPPED 256

static struct pd_caller *top_of(const struct pd_call_stack *stack)
{
	return stack->callers.count ? &stack->callers.items[stack->callers.count - 1] : NULL;
}

/*
 * Drops the newest caller that goes on at @ip, and all above it. One that was interrupted may go on
 * anywhere in its function, @symbol, as when a system call is restarted.
 */
static bool return_to(struct pd_call_stack *stack, u64 ip, const struct pd_symbol *symbol)
{
	size_t count = stack->callers.count;

	for (size_t i = count; i-- > count - PD_MIN(count, MOST_SKIPPED);) {
		const struct pd_caller *caller = &stack->callers.items[i];

		if (caller->resumes_at == ip ||
		    (caller->was_interrupted && symbol && caller->symbol == symbol)) {
			stack->callers.count = i;
			return true;
		}
	}
	return false;
}

static void leave_kernel(struct pd_call_stack *stack)
{
	while (top_of(stack) && top_of(stack)->cpumode != PD_CPUMODE_USER)
		stack->callers.count--;
}

/* longjmp and C++ exceptions land within a caller, but not where its call would return. */
void pd_call_stack_land(struct pd_call_stack *stack, const struct pd_frame *frame)
{
	size_t count = stack->callers.count;
	bool has_left = frame->symbol != stack->jumped_from;

	stack->jumped_from = NULL;
	if (!has_left || !frame->symbol_offset || stack->is_resuming)
		return;
	for (size_t i = count; i-- > count - PD_MIN(count, MOST_SKIPPED);) {
		if (stack->callers.items[i].symbol == frame->symbol) {
			stack->callers.count = i;
			return;
		}
	}
}

/* If no caller goes on here, this is a signal handler, or else was called by untraced code. */
void pd_call_stack_resume(struct pd_call_stack *stack, const struct pd_frame *frame)
{
	if (frame->cpumode == PD_CPUMODE_USER)
		leave_kernel(stack);
	if (!return_to(stack, frame->ip, frame->symbol) && stack->was_unseen)
		stack->callers.count = 0;
	stack->is_resuming = stack->was_unseen = false;
}

static void push(struct pd_call_stack *stack, u64 resumes_at, const struct pd_frame *frame,
		 bool was_interrupted, struct pd_job *job)
{
	struct pd_caller caller = {
		.resumes_at = resumes_at,
		.symbol = frame->symbol,
		.cpumode = frame->cpumode,
		.was_interrupted = was_interrupted,
		.ends_function = frame->symbol && frame->symbol_offset + (resumes_at - frame->ip) >=
							  frame->symbol->size,
	};

	if (stack->callers.count == MOST_CALLERS) {
		stack->callers.count /= 2;
		memcpy(stack->callers.items, stack->callers.items + stack->callers.count,
		       stack->callers.count * sizeof(caller));
	}
	(void)pd_push(&stack->callers, caller, job);
}

static void follow_branch(struct pd_call_stack *stack, const struct pd_step *step,
			  const struct pd_frame *frame, struct pd_job *job)
{
	u64 end = step->ip + step->block.size;
	const struct pd_caller *top = top_of(stack);

	/* A call of the next instruction only reads the program counter. */
	if ((pd_is_call(step->branch) && step->to != end) || step->branch == PD_BRANCH_SYSCALL) {
		push(stack, end, frame, step->branch == PD_BRANCH_SYSCALL, job);
	} else if (step->branch == PD_BRANCH_RETURN) {
		/* A retpoline returns elsewhere, and a signal handler to no caller at all. */
		if (return_to(stack, step->to, NULL) || !top || top->was_interrupted)
			return;
		stack->callers.count--;
		stack->jumped_from = frame->symbol;
	} else if (step->branch == PD_BRANCH_INDIRECT_JUMP) {
		stack->jumped_from = frame->symbol;
	} else if (step->branch == PD_BRANCH_EXCEPTION_RETURN) {
		stack->is_resuming = true;
		if (!step->to)
			leave_kernel(stack);
	}
}

void pd_call_stack_follow(struct pd_call_stack *stack, const struct pd_step *step,
			  const struct pd_frame *frame, struct pd_job *job)
{
	if (step->kind == PD_STEP_BLOCK)
		follow_branch(stack, step, frame, job);
	else if (step->kind == PD_STEP_INTERRUPT && !step->is_abort)
		push(stack, step->ip, frame, true, job);
	else
		stack->is_resuming = true;
	if (step->kind != PD_STEP_GAP)
		return;
	/* Code without a file usually returns to its caller. Lost trace may have led anywhere. */
	stack->was_unseen = true;
	if (step->gap.cause != PD_GAP_NO_CODE)
		stack->callers.count = 0;
}

static u64 marker_of(enum pd_cpumode cpumode)
{
	return cpumode == PD_CPUMODE_USER ? PD_CONTEXT_USER : PD_CONTEXT_KERNEL;
}

struct pd_words pd_call_stack_chain(const struct pd_call_stack *stack, u64 ip,
				    enum pd_cpumode cpumode, size_t depth, u64 *words)
{
	size_t count = 0;

	words[count++] = marker_of(cpumode);
	words[count++] = ip;
	for (size_t i = stack->callers.count; i-- && --depth;) {
		const struct pd_caller *caller = &stack->callers.items[i];

		if (caller->cpumode != cpumode)
			words[count++] = marker_of(cpumode = caller->cpumode);
		words[count++] = caller->resumes_at - caller->ends_function;
	}
	return (struct pd_words){ .bytes = (const u8 *)words,
				  .count = count,
				  .order = PD_HOST_ORDER };
}

/* Signal frames, by the kernel's layout. Their trampoline's own rules are seldom to be had. */
#pragma once

#include "convert/resolve/unwind/walk.h"

/*
 * Steps to the code that was interrupted, if the walk is in a trampoline. @frame is where it is,
 * and @callee is the dso that it came from, or NULL.
 */
bool pd_step_over_signal_frame(struct pd_stack_walk *walk, const struct pd_frame *frame,
			       const struct pd_unwind_site *site, const struct pd_dso *callee);

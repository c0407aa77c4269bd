/* Steps through code that has no rule. Each is taken only if the stack bears it out. */
#pragma once

#include "convert/resolve/unwind/walk.h"

/* A PLT stub has no frame, so this is no guess. */
bool pd_step_out_of_plt(struct pd_stack_walk *walk);
/* @frame is where the walk is. Returns @otherwise if no step is plausible. */
enum pd_stack_end pd_step_by_guess(struct pd_stack_walk *walk, const struct pd_frame *frame,
				   enum pd_stack_end otherwise);
/* Where the last step left the stack pointer in doubt, finds it for the frame that has @rule. */
void pd_settle_sp(struct pd_stack_walk *walk, const struct pd_rule *rule);

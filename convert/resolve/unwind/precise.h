/*
 * A precise sample on x86 has the address of an instruction that has been carried out, and the
 * other registers from after it.
 */
#pragma once

#include "convert/resolve/unwind/walk.h"

/* Takes the first step, from @frame, by @rule or that of the next instruction. */
enum pd_stack_end pd_step_from_precise(struct pd_stack_walk *walk, const struct pd_frame *frame,
				       const struct pd_rule *rule);

/* Kinds of branch, and finding them in x86 code. */
#pragma once

#include "format/base/types.h"

/* perf's numbers. */
enum pd_branch_type {
	PD_NO_BRANCH,
	PD_BRANCH_CONDITIONAL,
	PD_BRANCH_JUMP,
	PD_BRANCH_INDIRECT_JUMP,
	PD_BRANCH_CALL,
	PD_BRANCH_INDIRECT_CALL,
	PD_BRANCH_RETURN,
	PD_BRANCH_SYSCALL,
	PD_BRANCH_EXCEPTION_RETURN = 11,
	PD_BRANCH_INTERRUPT,
};

static inline bool pd_is_call(enum pd_branch_type type)
{
	return type == PD_BRANCH_CALL || type == PD_BRANCH_INDIRECT_CALL;
}

struct pd_x86_instruction {
	u8 size; /* 0 if the bytes are no instruction, or this build lacks Zydis */
	enum pd_branch_type branch;
	s32 distance; /* from its end to its target, where it holds that */
};

struct pd_x86_instruction pd_decode_x86(struct pd_span code, bool is_64_bit);

/* Kinds of branch, and finding them in the code that a hardware trace ran. */
#pragma once

#include "format/base/cursor.h"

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

enum pd_isa {
	PD_ISA_A64,
	PD_ISA_A32,
	PD_ISA_THUMB,
	PD_ISA_X86_64,
	PD_ISA_I386,
};

#define PD_LONGEST_INSTRUCTION 15

/* Arm instructions that are no branches, but that CoreSight traces as if they were. */
enum pd_waypoint {
	PD_NO_WAYPOINT,
	PD_WAYPOINT_ALWAYS, /* isb and tstart */
	PD_WAYPOINT_WAIT,   /* wfi and wfe, if the trace unit says so */
};

struct pd_instruction {
	u8 size;	  /* 0 if the bytes are no instruction, or this build lacks Zydis */
	u8 branch;	  /* enum pd_branch_type */
	u8 waypoint;	  /* enum pd_waypoint */
	bool changes_isa; /* a direct call between A32 and Thumb */
	s32 distance;	  /* from its end to its target, where it holds that */
};

/* Whether the instruction itself holds its target. */
static inline bool pd_is_direct(enum pd_branch_type type)
{
	return type == PD_BRANCH_CONDITIONAL || type == PD_BRANCH_JUMP || type == PD_BRANCH_CALL;
}

struct pd_instruction pd_decode_x86(struct pd_span code, bool is_64_bit);
/* A long Thumb instruction is a word whose first half is the high one. */
struct pd_instruction pd_decode_a64(u32 word);
struct pd_instruction pd_decode_a32(u32 word);
struct pd_instruction pd_decode_short_thumb(u32 half);
struct pd_instruction pd_decode_long_thumb(u32 word);
/* Any of those, for the instruction that @code starts with. */
struct pd_instruction pd_decode_instruction(struct pd_span code, enum pd_isa isa);

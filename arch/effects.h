/*
 * What an Arm instruction does to the flow of control and to the stack. Only the forms that make
 * and undo frames are told apart. Any other has no effect, unless it writes the stack pointer.
 */
#pragma once

#include "arch/branch.h"
#include "arch/instructions.h"

enum pd_flow {
	PD_FLOW_ONWARD,
	PD_FLOW_CALL,
	PD_FLOW_JUMP,	  /* by @distance from its own address */
	PD_FLOW_INDIRECT, /* to the address in @through, which is the pc if the action sets that */
	PD_FLOW_VENEER,	  /* to another function, as a linker's stubs do */
	PD_FLOW_UNKNOWN,
};

enum pd_action {
	PD_ACTION_NONE,
	PD_ACTION_ADD,	  /* the one register becomes @base + @offset */
	PD_ACTION_FORGET, /* it becomes something else */
	PD_ACTION_LOAD,	  /* the registers lie side by side from @base + @offset... */
	PD_ACTION_STORE,  /* ...and then @writeback is added to @base */
};

struct pd_effect {
	u8 size;
	bool is_conditional;
	u8 makes_conditional; /* this many instructions that follow */

	enum pd_flow flow;
	u8 through;
	s32 distance;

	enum pd_action action;
	u8 base, count, registers[16];
	s32 offset, writeback;
};

struct pd_effect pd_effect_aarch64(struct pd_code code);
struct pd_effect pd_effect_arm(struct pd_code code);

/* For the decoders. */
static inline struct pd_effect pd_effect_flow(enum pd_flow flow)
{
	return (struct pd_effect){ .flow = flow };
}

static inline struct pd_effect pd_effect_jump(s32 distance, bool is_conditional)
{
	return (struct pd_effect){ .flow = PD_FLOW_JUMP,
				   .distance = distance,
				   .is_conditional = is_conditional };
}

static inline bool pd_is_call_or_direct(struct pd_instruction instruction)
{
	return pd_is_call(instruction.branch) || pd_is_direct(instruction.branch);
}

static inline struct pd_effect pd_effect_of_branch(struct pd_instruction branch)
{
	if (pd_is_call(branch.branch))
		return pd_effect_flow(PD_FLOW_CALL);
	return pd_effect_jump(branch.size + branch.distance,
			      branch.branch == PD_BRANCH_CONDITIONAL);
}

static inline struct pd_effect pd_effect_add(u8 target, u8 base, s32 offset)
{
	return (struct pd_effect){ .action = PD_ACTION_ADD,
				   .count = 1,
				   .registers = { target },
				   .base = base,
				   .offset = offset };
}

static inline struct pd_effect pd_effect_forget(u8 target)
{
	return (struct pd_effect){ .action = PD_ACTION_FORGET,
				   .count = 1,
				   .registers = { target } };
}

/* A load or store, without its registers. @is_indexed: @offset counts for the access itself. */
static inline struct pd_effect pd_effect_transfer(bool loads, u8 base, s32 offset, bool is_indexed,
						  bool writes_back)
{
	return (struct pd_effect){ .action = loads ? PD_ACTION_LOAD : PD_ACTION_STORE,
				   .base = base,
				   .offset = is_indexed ? offset : 0,
				   .writeback = writes_back ? offset : 0 };
}

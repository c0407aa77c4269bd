/* The DWARF expressions of call frame information, copied out of libdw and evaluated. */
#pragma once

#include "arch/arch.h"

#include <elfutils/libdw.h>

#define PD_REGISTER_COUNT 64

struct pd_operation {
	u64 number;
	u8 code;	   /* DW_OP_*; all constants are constu, and all registers bregx */
	u8 register_index; /* in perf's numbering; PD_NO_REGISTER if perf has none */
};

struct pd_expression {
	const struct pd_operation *operations;
	u32 count;
	bool gives_address; /* of the value, not the value itself */
};

/* A frame's registers, by perf's numbers. */
struct pd_register_file {
	u64 known;
	u64 values[PD_REGISTER_COUNT];
};

/* What an expression can see. */
struct pd_frame_state {
	struct pd_register_file registers;
	u64 cfa;
	struct pd_span stack;
	u64 stack_start;
	enum pd_order order;
	unsigned word_size;
};

/* @is_location: as libdw gives a register's rule, as opposed to the CFA's. */
struct pd_expression pd_expression_of(const Dwarf_Op *operations, size_t count, bool is_location,
				      const struct pd_arch *arch, struct pd_capture *capture);
/* PD_STACK_COMPLETE, or why there is no @result. */
enum pd_stack_end pd_evaluate(const struct pd_expression *expression,
			      const struct pd_frame_state *state, u64 *result);

/* Where in memory a value was saved. False if it is not in memory, or there is no telling. */
static inline bool pd_evaluate_slot(const struct pd_expression *value,
				    const struct pd_frame_state *state, u64 *address)
{
	struct pd_expression slot = { value->operations, value->count, false };

	return value->gives_address && !pd_evaluate(&slot, state, address);
}

static inline bool pd_register_is_known(const struct pd_register_file *registers, unsigned index)
{
	return index < PD_REGISTER_COUNT && (registers->known & PD_BIT(index));
}

static inline void pd_register_set(struct pd_register_file *registers, unsigned index, u64 value)
{
	registers->values[index] = value;
	registers->known |= PD_BIT(index);
}

static inline u64 pd_wrap_to_word(const struct pd_frame_state *state, u64 value)
{
	return state->word_size == sizeof(u32) ? (u32)value : value;
}

/*
 * Follows x86 code by what Intel PT's packets say of it. A packet tells only what the code does
 * not: a bit for a conditional branch or a return to its caller, and an address for the rest.
 *
 * libipt's own flow decoders need a whole trace in memory, count no cycles, and skip to the next
 * synchronization packet where code is missing. This goes on at the next address.
 */
#pragma once

#include "convert/resolve/itrace/blocks.h"

enum pd_pt_state {
	PD_PT_DISABLED,
	PD_PT_LOST, /* it is tracing, but where is not known */
	PD_PT_RUNNING,
};

/* It starts zeroed, and then goes through pd_pt_flow_init(). */
struct pd_pt_flow {
	struct pd_stream *stream;
	enum pd_pt_state state;
	u64 ip;
	enum pd_isa isa;
	bool has_started; /* the stream has been told since the flow was last lost */

	u64 bits; /* the oldest is bit @bit_count - 1 */
	unsigned bit_count;
	bool awaits_target; /* the last step does, and maybe bits wait behind it */

	struct pd_return_stack returns;
	struct pd_block_cache blocks;
};

bool pd_pt_flow_init(struct pd_pt_flow *flow, struct pd_stream *stream);

/* Each of these is what one kind of packet says. Those that follow code need PD_PT_RUNNING. */
void pd_pt_start_at(struct pd_pt_flow *flow, u64 ip);
void pd_pt_lose(struct pd_pt_flow *flow, enum pd_gap cause);
/* Follows the code for the oldest of @bits. False if it needs a target first, or is lost. */
bool pd_pt_take_bit(struct pd_pt_flow *flow);
void pd_pt_take_target(struct pd_pt_flow *flow, u64 target);
/* An interrupt comes before the instruction at @ip. */
void pd_pt_run_until(struct pd_pt_flow *flow, u64 ip);
/* A target or a stop comes next. */
void pd_pt_take_interrupt(struct pd_pt_flow *flow, bool is_abort);
/* @target is 0 if the packet leaves it out. */
void pd_pt_take_stop(struct pd_pt_flow *flow, u64 target);

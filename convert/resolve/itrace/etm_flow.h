/*
 * Makes steps of what a CoreSight trace unit tells. That comes by one of two ways:
 *
 *	etm_packets.c   ETMv4 and ETE: OpenCSD decodes the packets, and they are followed through
 *	                cached blocks, which is several times faster
 *	etm_elements.c  ETMv3, PTM, and units that trace speculatively: OpenCSD follows the code too
 */
#pragma once

#include "convert/resolve/itrace/blocks.h"

#define PD_ETM_EL1 1

/* It starts zeroed, and then goes through pd_etm_flow_init(). */
struct pd_etm_flow {
	struct pd_stream *stream;
	const struct pd_etm *unit;
	bool tid_is_vmid; /* a kernel at EL2 puts it there */
	bool has_tids, has_return_stack;
	bool is_following; /* the next block goes on from the last step */
	bool is_guest;
	bool must_reset; /* OpenCSD, so that it waits for the next synchronization */
};

void pd_etm_flow_init(struct pd_etm_flow *flow, struct pd_stream *stream);

/* Only what comes next tells where a branch or an exception led. */
static inline void pd_etm_arrive_at(struct pd_etm_flow *flow, u64 ip)
{
	struct pd_step *last = pd_stream_last(flow->stream);

	if (!flow->is_following)
		pd_stream_add(flow->stream, PD_STEP_START, ip);
	else if (last && (last->branch || last->kind == PD_STEP_INTERRUPT))
		last->to = ip;
	flow->is_following = true;
}

/* @resumes_at is NULL if the trace does not say. */
void pd_etm_take_exception(struct pd_etm_flow *flow, u32 number, const u64 *resumes_at);
/* Each id is NULL if it is not known. */
void pd_etm_take_context(struct pd_etm_flow *flow, bool is_el1, const u32 *context_id,
			 const u32 *vmid);
void pd_etm_take_timestamp(struct pd_etm_flow *flow, u64 timestamp);
void pd_etm_take_overflow(struct pd_etm_flow *flow);
void pd_etm_pause(struct pd_etm_flow *flow);
/* @ip is where code was wanted, for PD_GAP_NO_CODE. */
void pd_etm_lose(struct pd_etm_flow *flow, enum pd_gap cause, u64 ip);

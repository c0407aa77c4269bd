#include "convert/resolve/itrace/etm_flow.h"

#include "arch/coresight.h"

#define V4_CALL_EXCEPTION 2
#define V3_SVC_EXCEPTION 10

void pd_etm_flow_init(struct pd_etm_flow *flow, struct pd_stream *stream)
{
	const struct pd_etm *unit =
		&stream->trace->capture->header.coresight.units.items[stream->key];

	flow->stream = stream;
	flow->unit = unit;
	flow->tid_is_vmid = unit->kind >= PD_ETM_V4 && pd_etm_has_option(unit, PD_ETM_CONTEXTID2);
	flow->has_tids = flow->tid_is_vmid || pd_etm_has_option(unit, PD_ETM_CONTEXTID);
	flow->has_return_stack = pd_etm_has_option(unit, PD_ETM_RETSTACK);
}

/* A system call is no branch to the hardware: its block just ends, and an exception follows. */
void pd_etm_take_exception(struct pd_etm_flow *flow, u32 number, const u64 *resumes_at)
{
	struct pd_step *last = flow->is_following ? pd_stream_last(flow->stream) : NULL;
	bool follows_block = last && last->kind == PD_STEP_BLOCK && !last->branch;
	u32 call = flow->unit->kind < PD_ETM_V4 ? V3_SVC_EXCEPTION : V4_CALL_EXCEPTION;

	if (follows_block && number == call) {
		last->branch = PD_BRANCH_SYSCALL;
	} else if (resumes_at || follows_block) {
		u64 ip = resumes_at ? *resumes_at : last->ip + last->block.size;

		pd_etm_arrive_at(flow, ip);
		pd_stream_add(flow->stream, PD_STEP_INTERRUPT, ip);
	}
}

void pd_etm_take_context(struct pd_etm_flow *flow, bool is_el1, const u32 *context_id,
			 const u32 *vmid)
{
	const u32 *tid = flow->tid_is_vmid ? vmid : context_id;

	flow->is_guest = flow->tid_is_vmid && is_el1;
	if (flow->has_tids && tid)
		pd_stream_set_context(flow->stream, (s32)*tid);
}

/* A counter that firmware left off stays at 0. */
void pd_etm_take_timestamp(struct pd_etm_flow *flow, u64 timestamp)
{
	if (timestamp)
		pd_stream_tick(flow->stream, timestamp);
}

/* One overflow may be told both where it starts and where it ends. */
void pd_etm_take_overflow(struct pd_etm_flow *flow)
{
	const struct pd_step *last = pd_stream_last(flow->stream);

	if (!last || last->kind != PD_STEP_GAP || last->gap.cause != PD_GAP_OVERFLOW)
		pd_etm_lose(flow, PD_GAP_OVERFLOW, 0);
}

void pd_etm_pause(struct pd_etm_flow *flow)
{
	pd_stream_pause(flow->stream);
	flow->is_following = false;
}

void pd_etm_lose(struct pd_etm_flow *flow, enum pd_gap cause, u64 ip)
{
	if (cause == PD_GAP_NO_CODE && flow->is_following)
		pd_etm_arrive_at(flow, ip);
	pd_stream_add_gap(flow->stream, cause, ip);
	flow->is_following = false;
}

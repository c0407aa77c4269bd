#include "convert/resolve/itrace/pt_flow.h"

bool pd_pt_flow_init(struct pd_pt_flow *flow, struct pd_stream *stream)
{
	flow->stream = stream;
	flow->isa = PD_ISA_X86_64;
	return pd_block_cache_init(&flow->blocks, stream);
}

void pd_pt_start_at(struct pd_pt_flow *flow, u64 ip)
{
	flow->state = PD_PT_RUNNING;
	flow->ip = ip;
	flow->has_started = flow->awaits_target = false;
	flow->bit_count = 0;
}

void pd_pt_lose(struct pd_pt_flow *flow, enum pd_gap cause)
{
	pd_stream_add_gap(flow->stream, cause, flow->ip);
	flow->state = PD_PT_LOST;
	flow->awaits_target = false;
	flow->bit_count = 0;
	pd_forget_returns(&flow->returns, cause == PD_GAP_NO_CODE);
}

/* NULL if the flow is lost there. */
static inline const struct pd_code_block *block_here(struct pd_pt_flow *flow)
{
	const struct pd_code_block *block = pd_block_at(&flow->blocks, flow->ip, flow->isa);

	if (block->count)
		return block;
	pd_pt_lose(flow, pd_why_no_block(flow->stream, flow->ip));
	return NULL;
}

static inline bool needs_no_packet(const struct pd_code_block *block)
{
	return block->last.branch == PD_BRANCH_JUMP || block->last.branch == PD_BRANCH_CALL;
}

static inline void run(struct pd_pt_flow *flow, const struct pd_code_block *block, bool is_taken,
		       u64 to)
{
	pd_run_block(flow->stream, block, is_taken, to);
	flow->ip = is_taken ? to : pd_block_end(block);
}

/* Where a walk ends early; 0 for nowhere. */
struct goal {
	u64 interrupt, direct_target;
};

static inline void announce_start(struct pd_pt_flow *flow)
{
	if (!flow->has_started)
		pd_stream_add(flow->stream, PD_STEP_START, flow->ip);
	flow->has_started = true;
}

/*
 * Runs the blocks that need no packet, and returns the first that does, or that meets @goal.
 * NULL if the flow is lost, or has come exactly to the interrupt.
 */
static inline const struct pd_code_block *walk(struct pd_pt_flow *flow, struct goal goal)
{
	announce_start(flow);
	for (unsigned hops = 0; hops < PD_MOST_HOPS; hops++) {
		if (goal.interrupt && flow->ip == goal.interrupt)
			return NULL;
		const struct pd_code_block *block = block_here(flow);

		if (!block || (block->last.branch && !needs_no_packet(block)) ||
		    (goal.interrupt && goal.interrupt - block->ip < block->size) ||
		    (goal.direct_target && block->last.branch &&
		     pd_block_target(block) == goal.direct_target))
			return block;
		/* The hardware, too, knows that a call of the next instruction does not return. */
		if (block->last.branch == PD_BRANCH_CALL && block->last.distance)
			pd_push_return(&flow->returns, pd_block_end(block));
		run(flow, block, block->last.branch, pd_block_target(block));
	}
	pd_pt_lose(flow, PD_GAP_UNDECODABLE);
	return NULL;
}

static void run_to_unknown_target(struct pd_pt_flow *flow, const struct pd_code_block *block)
{
	if (block->last.branch == PD_BRANCH_INDIRECT_CALL)
		pd_push_return(&flow->returns, pd_block_end(block));
	else if (block->last.branch == PD_BRANCH_RETURN)
		pd_pop_return(&flow->returns);
	run(flow, block, true, 0);
	flow->awaits_target = true;
}

static void run_compressed_return(struct pd_pt_flow *flow, const struct pd_code_block *block)
{
	u64 to = pd_pop_return(&flow->returns);

	run(flow, block, true, to);
	if (!to)
		pd_pt_lose(flow, pd_why_no_return(flow->stream, &flow->returns));
}

bool pd_pt_take_bit(struct pd_pt_flow *flow)
{
	bool is_taken = flow->bits >> (flow->bit_count - 1) & 1;
	const struct pd_code_block *block = walk(flow, (struct goal){ 0 });

	if (!block)
		return false;
	/* The hardware may hold back a target until the bits after it have filled their packet. */
	if (block->last.branch != PD_BRANCH_CONDITIONAL && block->last.branch != PD_BRANCH_RETURN) {
		run_to_unknown_target(flow, block);
		return false;
	}
	flow->bit_count--;
	if (block->last.branch == PD_BRANCH_CONDITIONAL)
		run(flow, block, is_taken, pd_block_target(block));
	else if (is_taken)
		run_compressed_return(flow, block);
	else
		pd_pt_lose(flow, PD_GAP_UNDECODABLE);
	return flow->state == PD_PT_RUNNING;
}

void pd_pt_take_target(struct pd_pt_flow *flow, u64 target)
{
	const struct pd_code_block *block =
		flow->awaits_target ? NULL : walk(flow, (struct goal){ 0 });

	if (block && block->last.branch == PD_BRANCH_CONDITIONAL)
		pd_pt_lose(flow, PD_GAP_UNDECODABLE);
	else if (block)
		run_to_unknown_target(flow, block);
	if (!flow->awaits_target)
		return;
	if (pd_stream_last(flow->stream))
		pd_stream_last(flow->stream)->to = target;
	flow->ip = target;
	flow->awaits_target = false;
}

void pd_pt_run_until(struct pd_pt_flow *flow, u64 ip)
{
	const struct pd_code_block *block = walk(flow, (struct goal){ .interrupt = ip });

	if (block && ip - block->ip < block->size) {
		struct pd_code_block head = pd_read_block(&flow->blocks, flow->ip, flow->isa, ip);

		if (head.count && pd_block_end(&head) == ip)
			run(flow, &head, false, 0);
	}
	if (flow->state == PD_PT_RUNNING && flow->ip != ip)
		pd_pt_lose(flow, PD_GAP_UNDECODABLE);
}

void pd_pt_take_interrupt(struct pd_pt_flow *flow, bool is_abort)
{
	announce_start(flow);
	struct pd_step *step = pd_stream_add(flow->stream, PD_STEP_INTERRUPT, flow->ip);

	if (step)
		step->is_abort = is_abort;
	flow->awaits_target = true;
}

/* The hardware does not match a call that leaves the traced code with its return. */
void pd_pt_take_stop(struct pd_pt_flow *flow, u64 target)
{
	const struct pd_code_block *block =
		flow->awaits_target ? NULL : walk(flow, (struct goal){ .direct_target = target });

	if (block)
		run(flow, block,
		    block->last.branch != PD_BRANCH_CONDITIONAL || target != pd_block_end(block),
		    0);
	flow->awaits_target = false;
	flow->bit_count = 0;
}

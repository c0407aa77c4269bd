#include "convert/resolve/itrace/pt_flow.h"

#define LONGEST_INSTRUCTION 15
#define MOST_INSTRUCTIONS 1024 /* in one block */
/* More direct branches in a row than this are a loop, which the packets should have ended. */
#define MOST_HOPS 1024
#define CACHED_BLOCKS 131072 /* for all streams together */

/* Straight code, up to a branch. */
struct pd_pt_block {
	u64 ip;
	const struct pd_maps *maps;
	s32 distance; /* from its end to the target of a direct branch */
	u16 size, count;
	u8 last_size, branch;
	bool is_64_bit;
};

bool pd_pt_flow_init(struct pd_pt_flow *flow, struct pd_stream *stream)
{
	flow->stream = stream;
	flow->is_64_bit = true;
	flow->last_loss = PD_GAP_UNDECODABLE;
	flow->block_count = 256;
	while (flow->block_count < 16384 &&
	       2 * flow->block_count * stream->trace->streams.count <= CACHED_BLOCKS)
		flow->block_count *= 2;
	flow->blocks =
		pd_alloc(flow->block_count, sizeof(*flow->blocks), stream->trace->capture->job);
	return flow->blocks;
}

void pd_pt_start_at(struct pd_pt_flow *flow, u64 ip)
{
	flow->state = PD_PT_RUNNING;
	flow->ip = ip;
	flow->has_started = flow->awaits_target = false;
	flow->bit_count = 0;
}

/* Calls that were not seen would put the returns out of step with the hardware's. */
void pd_pt_lose(struct pd_pt_flow *flow, enum pd_gap cause)
{
	pd_stream_add_gap(flow->stream, cause, flow->ip);
	flow->state = PD_PT_LOST;
	flow->awaits_target = false;
	flow->bit_count = flow->return_count = 0;
	flow->last_loss = cause;
}

/* It ends before @end at the latest. Without instructions, *@cause says why. */
static struct pd_pt_block decode_block(struct pd_pt_flow *flow, u64 end, enum pd_gap *cause)
{
	struct pd_pt_block block = { .ip = flow->ip, .is_64_bit = flow->is_64_bit };

	while (!block.branch && block.count < MOST_INSTRUCTIONS && block.ip + block.size != end) {
		u8 bytes[LONGEST_INSTRUCTION];
		size_t size = pd_stream_read_code(flow->stream, block.ip + block.size, bytes,
						  sizeof(bytes));
		struct pd_x86_instruction instruction =
			pd_decode_x86((struct pd_span){ bytes, size }, flow->is_64_bit);

		*cause = size ? PD_GAP_UNDECODABLE : PD_GAP_NO_CODE;
		if (!instruction.size)
			break;
		block.size += instruction.size;
		block.count++;
		block.last_size = instruction.size;
		block.branch = (u8)instruction.branch;
		block.distance = instruction.distance;
	}
	return block;
}

/* NULL if the flow is lost there. */
static inline const struct pd_pt_block *block_here(struct pd_pt_flow *flow)
{
	const struct pd_maps *maps = flow->ip >> 63 ? NULL : flow->stream->view.maps;
	struct pd_pt_block *block =
		&flow->blocks[((flow->ip ^ (uintptr_t)maps) * 0x9e3779b97f4a7c15 >> 40) &
			      (flow->block_count - 1)];
	enum pd_gap cause = PD_GAP_UNDECODABLE;

	if (block->ip == flow->ip && block->maps == maps && block->is_64_bit == flow->is_64_bit &&
	    block->count)
		return block;
	*block = decode_block(flow, flow->ip - 1, &cause);
	block->maps = maps;
	if (!block->count)
		pd_pt_lose(flow, cause);
	return block->count ? block : NULL;
}

static inline u64 target_of(const struct pd_pt_block *block)
{
	u64 target = block->ip + block->size + (u64)(s64)block->distance;

	return block->is_64_bit ? target : (u32)target;
}

static inline bool is_direct(const struct pd_pt_block *block)
{
	return block->branch == PD_BRANCH_JUMP || block->branch == PD_BRANCH_CALL;
}

/* @to is where its branch led, or 0 if that is not known. */
static inline void run(struct pd_pt_flow *flow, const struct pd_pt_block *block, bool is_taken,
		       u64 to)
{
	struct pd_step *step = pd_stream_add(flow->stream, PD_STEP_BLOCK, block->ip);

	flow->ip = is_taken ? to : block->ip + block->size;
	if (!step)
		return;
	step->isa = block->is_64_bit ? PD_ISA_X86_64 : PD_ISA_I386;
	step->branch = is_taken ? block->branch : PD_NO_BRANCH;
	step->to = is_taken ? to : 0;
	step->block.size = block->size;
	step->block.count = block->count;
	step->block.last_size = block->last_size;
}

static inline void push_return(struct pd_pt_flow *flow, const struct pd_pt_block *block)
{
	flow->returns[++flow->return_top % PD_PT_RETURN_STACK] = block->ip + block->size;
	flow->return_count += flow->return_count < PD_PT_RETURN_STACK;
}

/* 0 if there is none. */
static inline u64 pop_return(struct pd_pt_flow *flow)
{
	if (!flow->return_count)
		return 0;
	flow->return_count--;
	return flow->returns[flow->return_top-- % PD_PT_RETURN_STACK];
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
static inline const struct pd_pt_block *walk(struct pd_pt_flow *flow, struct goal goal)
{
	announce_start(flow);
	for (unsigned hops = 0; hops < MOST_HOPS; hops++) {
		if (goal.interrupt && flow->ip == goal.interrupt)
			return NULL;
		const struct pd_pt_block *block = block_here(flow);

		if (!block || (block->branch && !is_direct(block)) ||
		    (goal.interrupt && goal.interrupt - block->ip < block->size) ||
		    (goal.direct_target && block->branch && target_of(block) == goal.direct_target))
			return block;
		/* The hardware, too, knows that a call of the next instruction does not return. */
		if (block->branch == PD_BRANCH_CALL && block->distance)
			push_return(flow, block);
		run(flow, block, block->branch, target_of(block));
	}
	pd_pt_lose(flow, PD_GAP_UNDECODABLE);
	return NULL;
}

static void run_to_unknown_target(struct pd_pt_flow *flow, const struct pd_pt_block *block)
{
	if (block->branch == PD_BRANCH_INDIRECT_CALL)
		push_return(flow, block);
	else if (block->branch == PD_BRANCH_RETURN)
		pop_return(flow);
	run(flow, block, true, 0);
	flow->awaits_target = true;
}

/* A return to a call that was not seen is the same loss again. */
static void run_compressed_return(struct pd_pt_flow *flow, const struct pd_pt_block *block)
{
	u64 to = pop_return(flow);

	run(flow, block, true, to);
	if (to)
		return;
	flow->stream->is_in_gap = flow->last_loss != PD_GAP_UNDECODABLE;
	pd_pt_lose(flow, flow->last_loss == PD_GAP_OVERFLOW ? PD_GAP_TRUNCATED : flow->last_loss);
}

bool pd_pt_take_bit(struct pd_pt_flow *flow)
{
	bool is_taken = flow->bits >> (flow->bit_count - 1) & 1;
	const struct pd_pt_block *block = walk(flow, (struct goal){ 0 });

	if (!block)
		return false;
	/* The hardware may hold back a target until the bits after it have filled their packet. */
	if (block->branch != PD_BRANCH_CONDITIONAL && block->branch != PD_BRANCH_RETURN) {
		run_to_unknown_target(flow, block);
		return false;
	}
	flow->bit_count--;
	if (block->branch == PD_BRANCH_CONDITIONAL)
		run(flow, block, is_taken, target_of(block));
	else if (is_taken)
		run_compressed_return(flow, block);
	else
		pd_pt_lose(flow, PD_GAP_UNDECODABLE);
	return flow->state == PD_PT_RUNNING;
}

void pd_pt_take_target(struct pd_pt_flow *flow, u64 target)
{
	const struct pd_pt_block *block =
		flow->awaits_target ? NULL : walk(flow, (struct goal){ 0 });

	if (block && block->branch == PD_BRANCH_CONDITIONAL)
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

void pd_pt_take_interrupt(struct pd_pt_flow *flow, u64 ip, bool is_abort)
{
	const struct pd_pt_block *block = walk(flow, (struct goal){ .interrupt = ip });
	enum pd_gap cause;

	if (block && ip - block->ip < block->size) {
		struct pd_pt_block head = decode_block(flow, ip, &cause);

		if (head.count && head.ip + head.size == ip)
			run(flow, &head, false, 0);
	}
	if (flow->state == PD_PT_RUNNING && flow->ip != ip)
		pd_pt_lose(flow, PD_GAP_UNDECODABLE);
	if (flow->state != PD_PT_RUNNING)
		pd_pt_start_at(flow, ip);
	announce_start(flow);
	struct pd_step *step = pd_stream_add(flow->stream, PD_STEP_INTERRUPT, ip);

	if (step)
		step->is_abort = is_abort;
	flow->awaits_target = true;
}

/* The hardware does not match a call that leaves the traced code with its return. */
void pd_pt_take_stop(struct pd_pt_flow *flow, u64 target)
{
	const struct pd_pt_block *block =
		flow->awaits_target ? NULL : walk(flow, (struct goal){ .direct_target = target });

	if (block)
		run(flow, block,
		    block->branch != PD_BRANCH_CONDITIONAL || target != block->ip + block->size, 0);
	flow->awaits_target = false;
	flow->bit_count = 0;
}

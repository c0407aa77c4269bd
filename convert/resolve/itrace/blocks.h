/*
 * What following the code takes, in any kind of trace. Packets tell only what the code does not, so
 * each block is read from its file once, and then found by its address.
 */
#pragma once

#include "convert/resolve/itrace/stream.h"

/* More blocks in a row than this without a packet are a loop, which one should have ended. */
#define PD_MOST_HOPS 1024
#define PD_RETURN_STACK 64
#define PD_NO_END UINT64_MAX

/* Straight code, up to a branch or a waypoint. */
struct pd_code_block {
	u64 ip;
	const struct pd_maps *maps;
	u16 size, count;
	u8 isa;
	struct pd_instruction last;
};

struct pd_block_cache {
	struct pd_stream *stream;
	bool waits_are_waypoints;
	struct pd_code_block *items;
	size_t count;
};

bool pd_block_cache_init(struct pd_block_cache *blocks, struct pd_stream *stream);
void pd_block_cache_free(struct pd_block_cache *blocks);
/* It ends before @end at the latest. It has no instructions if there is none at @ip. */
struct pd_code_block pd_read_block(const struct pd_block_cache *blocks, u64 ip, enum pd_isa isa,
				   u64 end);
/* Why pd_read_block() found no instruction at @ip. */
enum pd_gap pd_why_no_block(struct pd_stream *stream, u64 ip);

/* It lasts until the next call. */
static inline const struct pd_code_block *pd_block_at(struct pd_block_cache *blocks, u64 ip,
						      enum pd_isa isa)
{
	bool is_shared = ip >> 63; /* by all processes, as the kernel's */
	const struct pd_maps *maps = is_shared ? NULL : blocks->stream->view.maps;
	u64 hash = (ip ^ (uintptr_t)maps) * 0x9e3779b97f4a7c15 >> 40;
	struct pd_code_block *block = &blocks->items[hash & (blocks->count - 1)];

	if (block->ip != ip || block->maps != maps || block->isa != isa || !block->count) {
		*block = pd_read_block(blocks, ip, isa, PD_NO_END);
		block->maps = is_shared ? NULL : pd_stream_maps(blocks->stream, ip);
	}
	return block;
}

static inline u64 pd_block_end(const struct pd_code_block *block)
{
	return block->ip + block->size;
}

/* Of a direct branch. */
static inline u64 pd_block_target(const struct pd_code_block *block)
{
	u64 target = pd_block_end(block) + (u64)(s64)block->last.distance;

	return block->isa == PD_ISA_X86_64 || block->isa == PD_ISA_A64 ? target : (u32)target;
}

/* Adds its step. @to is where its branch led, or 0 if that is not known. */
static inline void pd_run_block(struct pd_stream *stream, const struct pd_code_block *block,
				bool is_taken, u64 to)
{
	struct pd_step *step = pd_stream_add(stream, PD_STEP_BLOCK, block->ip);

	if (!step)
		return;
	step->isa = block->isa;
	step->branch = is_taken ? block->last.branch : PD_NO_BRANCH;
	step->to = is_taken ? to : 0;
	step->block.size = block->size;
	step->block.count = block->count;
	step->block.last_size = block->last.size;
}

/* The hardware leaves out where a return led, if the newest of these says so. */
struct pd_return_stack {
	u64 addresses[PD_RETURN_STACK];
	unsigned top, count;
	bool lacks_calls; /* missing code emptied it */
};

/* Calls that were not seen would put the returns out of step with the hardware's. */
static inline void pd_forget_returns(struct pd_return_stack *stack, bool code_is_missing)
{
	stack->count = 0;
	stack->lacks_calls = code_is_missing;
}

/* Why there was none to pop. If missing code emptied it, that gap goes on and counts only once. */
static inline enum pd_gap pd_why_no_return(struct pd_stream *stream,
					   const struct pd_return_stack *stack)
{
	stream->is_in_gap |= stack->lacks_calls;
	return stack->lacks_calls ? PD_GAP_NO_CODE : PD_GAP_UNDECODABLE;
}

static inline void pd_push_return(struct pd_return_stack *stack, u64 address)
{
	stack->addresses[++stack->top % PD_RETURN_STACK] = address;
	stack->count += stack->count < PD_RETURN_STACK;
}

/* 0 if there is none. */
static inline u64 pd_pop_return(struct pd_return_stack *stack)
{
	if (!stack->count)
		return 0;
	stack->count--;
	return stack->addresses[stack->top-- % PD_RETURN_STACK];
}

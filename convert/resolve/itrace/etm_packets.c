/*
 * Follows Arm code by the packets of ETMv4 and ETE. Each branch or waypoint has an atom, which says
 * whether it was taken, and an indirect one is followed by its target.
 */
#include "convert/resolve/itrace/etm_ways.h"

#ifdef PD_HAVE_OPENCSD
#define EXCEPTION_AT_TARGET 2

static inline enum pd_isa isa_of(const struct pd_etm_follower *follower)
{
	return follower->is_64_bit ? PD_ISA_A64 : follower->is_thumb ? PD_ISA_THUMB : PD_ISA_A32;
}

/* Packets leave out the high bits of an address, even where those are of 64-bit code before it. */
static inline u64 narrowed(const struct pd_etm_follower *follower, u64 address)
{
	return follower->is_64_bit ? address : (u32)address;
}

static inline void go_to(struct pd_etm_follower *follower, u64 ip, bool is_thumb)
{
	follower->state = PD_ETM_RUNNING;
	follower->ip = ip;
	follower->is_thumb = is_thumb;
}

static void lose(struct pd_etm_follower *follower, enum pd_gap cause)
{
	pd_etm_lose(follower->flow, cause, follower->ip);
	follower->state = PD_ETM_LOST;
	pd_forget_returns(&follower->returns, cause == PD_GAP_NO_CODE);
}

static void take_omitted_target(struct pd_etm_follower *follower)
{
	u64 target = pd_pop_return(&follower->returns);

	go_to(follower, target & ~(u64)1, target & 1);
	if (!target)
		lose(follower, pd_why_no_return(follower->flow->stream, &follower->returns));
}

static inline bool knows_place(struct pd_etm_follower *follower)
{
	if (follower->state == PD_ETM_BRANCHED)
		take_omitted_target(follower);
	if (follower->state != PD_ETM_RUNNING || !follower->has_context)
		return false;
	follower->ip = narrowed(follower, follower->ip); /* its context may have come after it */
	return true;
}

/* NULL if the flow is lost there. */
static inline const struct pd_code_block *block_here(struct pd_etm_follower *follower)
{
	const struct pd_code_block *block =
		follower->flow->is_guest
			? NULL
			: pd_block_at(&follower->blocks, follower->ip, isa_of(follower));

	if (block && block->count)
		return block;
	lose(follower, PD_GAP_NO_CODE);
	return NULL;
}

static inline bool has_atom(const struct pd_code_block *block)
{
	return block->last.branch || block->last.waypoint;
}

static inline void branch(struct pd_etm_follower *follower, const struct pd_code_block *block)
{
	if (pd_is_call(block->last.branch) && follower->flow->has_return_stack)
		pd_push_return(&follower->returns, pd_block_end(block) | follower->is_thumb);
	if (!pd_is_direct(block->last.branch)) {
		follower->state = PD_ETM_BRANCHED;
		return;
	}
	follower->ip = pd_block_target(block);
	if (block->last.changes_isa) {
		follower->ip &= follower->is_thumb ? ~(u64)3 : UINT64_MAX;
		follower->is_thumb = !follower->is_thumb;
	}
}

static inline void run(struct pd_etm_follower *follower, const struct pd_code_block *block,
		       bool is_taken)
{
	pd_etm_arrive_at(follower->flow, block->ip);
	pd_run_block(follower->flow->stream, block, is_taken, 0);
	follower->ip = pd_block_end(block);
	if (is_taken && block->last.branch)
		branch(follower, block);
}

/* Runs the blocks that have no atom, and returns the first that has; NULL if the flow is lost. */
static inline const struct pd_code_block *walk(struct pd_etm_follower *follower)
{
	for (unsigned hops = 0; hops < PD_MOST_HOPS; hops++) {
		const struct pd_code_block *block = block_here(follower);

		if (!block || has_atom(block))
			return block;
		run(follower, block, false);
	}
	lose(follower, PD_GAP_UNDECODABLE);
	return NULL;
}

static inline void take_atoms(struct pd_etm_follower *follower, ocsd_pkt_atom atoms)
{
	for (unsigned i = 0; i < atoms.num && knows_place(follower); i++) {
		const struct pd_code_block *block = walk(follower);

		if (block)
			run(follower, block, atoms.En_bits >> i & 1);
	}
}

/* ETE may name the next branch that was taken, instead of giving atoms up to it. */
static void take_source_address(struct pd_etm_follower *follower, u64 source)
{
	for (const struct pd_code_block *block;
	     knows_place(follower) && (block = walk(follower));) {
		u64 last = pd_block_end(block) - block->last.size;

		if (last > source)
			lose(follower, PD_GAP_UNDECODABLE);
		else
			run(follower, block, last == source);
		if (last >= source)
			return;
	}
}

/* The code ran straight on until an exception, which came before the instruction at @end. */
static void run_until(struct pd_etm_follower *follower, u64 end)
{
	for (unsigned hops = 0; follower->ip != end; hops++) {
		if (!block_here(follower))
			return;
		struct pd_code_block block =
			pd_read_block(&follower->blocks, follower->ip, isa_of(follower), end);

		if (pd_block_end(&block) > end || has_atom(&block) || hops == PD_MOST_HOPS) {
			lose(follower, PD_GAP_UNDECODABLE);
			return;
		}
		run(follower, &block, false);
	}
}

static void take_exception_address(struct pd_etm_follower *follower, u64 resumes_at)
{
	if (!follower->exception_is_at_target && knows_place(follower))
		run_until(follower, resumes_at);
	pd_etm_take_exception(follower->flow, follower->exception, &resumes_at);
	follower->awaits_exception_address = false;
	follower->state = PD_ETM_LOST;
}

static void take_context(struct pd_etm_follower *follower, const etmv4_context_t *context)
{
	if (!context->updated)
		return;
	follower->is_64_bit = context->SF;
	follower->has_context = true;
	pd_etm_take_context(follower->flow, context->EL == PD_ETM_EL1,
			    context->updated_c ? &context->ctxtID : NULL,
			    context->updated_v ? &context->VMID : NULL);
}

static inline void take_address(struct pd_etm_follower *follower, const ocsd_etmv4_i_pkt *packet)
{
	if (follower->awaits_exception_address)
		take_exception_address(follower, narrowed(follower, packet->v_addr.val));
	else
		go_to(follower, packet->v_addr.val, packet->v_addr_ISA);
}

static void pause_until(struct pd_etm_follower *follower, enum pd_etm_state state)
{
	pd_etm_pause(follower->flow);
	follower->state = state;
	pd_forget_returns(&follower->returns, false);
	follower->awaits_exception_address = false;
	follower->has_context &= state != PD_ETM_UNSYNCHRONIZED;
}

static inline void take_packet(struct pd_etm_follower *follower, const ocsd_etmv4_i_pkt *packet)
{
	struct pd_etm_flow *flow = follower->flow;

	switch ((int)packet->type) {
	case ETM4_PKT_I_ATOM_F6 ... ETM4_PKT_I_ATOM_F3:
		take_atoms(follower, packet->atom);
		break;
	case ETM4_PKT_I_CCNT_F2 ... ETM4_PKT_I_CCNT_F3:
		pd_stream_count_cycles(flow->stream, packet->cycle_count);
		break;
	case ETM4_PKT_I_TIMESTAMP:
		pd_etm_take_timestamp(flow, packet->ts.timestamp);
		break;
	case ETM4_PKT_I_CTXT:
		take_context(follower, &packet->context);
		break;
	case ETM4_PKT_I_ADDR_CTXT_L_32IS0 ... ETM4_PKT_I_ADDR_CTXT_L_64IS1:
		take_context(follower, &packet->context);
		take_address(follower, packet);
		break;
	case ETM4_PKT_I_ADDR_MATCH ... ETM4_PKT_I_ADDR_L_64IS1:
		take_address(follower, packet);
		break;
	case ETE_PKT_I_SRC_ADDR_MATCH ... ETE_PKT_I_SRC_ADDR_L_64IS1:
		take_source_address(follower, narrowed(follower, packet->v_addr.val));
		break;
	case ETM4_PKT_I_EXCEPT:
		follower->awaits_exception_address = true;
		follower->exception = packet->exception_info.exceptionType;
		follower->exception_is_at_target =
			packet->exception_info.addr_interp == EXCEPTION_AT_TARGET;
		break;
	case ETM4_PKT_I_TRACE_ON:
	case ETM4_PKT_I_DISCARD:
	case ETE_PKT_I_PE_RESET:
		pause_until(follower, PD_ETM_LOST);
		break;
	case ETM4_PKT_I_OVERFLOW:
		pd_etm_take_overflow(flow);
		pause_until(follower, PD_ETM_UNSYNCHRONIZED);
		break;
	case ETM4_PKT_I_Q: /* it counts instructions, but hides their path */
	case ETE_PKT_I_TRANS_FAIL:
		lose(follower, PD_GAP_UNDECODABLE);
		break;
	/* Bad packets, and those of speculation, conditions and data, which this unit has not. */
	case ETM4_PKT_I_BAD_SEQUENCE ... ETM4_PKT_I_RESERVED_CFG:
	case ETM4_PKT_I_NUM_DS_MKR ... ETM4_PKT_I_UNNUM_DS_MKR:
	case ETM4_PKT_I_CANCEL_F1 ... ETM4_PKT_I_COND_I_F3:
		lose(follower, PD_GAP_UNDECODABLE);
		flow->must_reset = true;
		break;
	default:
		break;
	}
}

static ocsd_datapath_resp_t take_operation(const void *context, ocsd_datapath_op_t operation,
					   ocsd_trc_index_t index, const void *packet_address)
{
	struct pd_etm_follower *follower = (struct pd_etm_follower *)context;
	const ocsd_etmv4_i_pkt *packet = packet_address;

	if (operation == OCSD_OP_RESET || operation == OCSD_OP_EOT)
		pause_until(follower, PD_ETM_UNSYNCHRONIZED);
	if (operation != OCSD_OP_DATA)
		return OCSD_RESP_CONT;
	if (follower->state != PD_ETM_UNSYNCHRONIZED)
		take_packet(follower, packet);
	else if (packet->type == ETM4_PKT_I_TRACE_INFO)
		follower->state = PD_ETM_LOST;
	return follower->flow->must_reset ? OCSD_RESP_WAIT : OCSD_RESP_CONT;
}

ocsd_err_t pd_etm_attach_to_packets(struct pd_etm_follower *follower, dcd_tree_handle_t tree, u8 id)
{
	if (!pd_block_cache_init(&follower->blocks, follower->flow->stream))
		return OCSD_ERR_MEM;
	return ocsd_dt_attach_packet_callback(tree, id, OCSD_C_API_CB_PKT_SINK,
					      (void *)take_operation, follower);
}
#endif

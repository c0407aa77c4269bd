/* Takes the ranges of instructions that OpenCSD's full decoder finds. */
#include "convert/resolve/itrace/etm_ways.h"

#ifdef PD_HAVE_OPENCSD
static enum pd_branch_type branch_of(const ocsd_generic_trace_elem *range)
{
	bool is_direct = range->last_i_type == OCSD_INSTR_BR;

	if (!range->last_instr_exec || (!is_direct && range->last_i_type != OCSD_INSTR_BR_INDIRECT))
		return PD_NO_BRANCH;
	switch (range->last_i_subtype) {
	case OCSD_S_INSTR_BR_LINK:
		return is_direct ? PD_BRANCH_CALL : PD_BRANCH_INDIRECT_CALL;
	case OCSD_S_INSTR_V8_RET:
	case OCSD_S_INSTR_V7_IMPLIED_RET:
		return PD_BRANCH_RETURN;
	case OCSD_S_INSTR_V8_ERET:
		return PD_BRANCH_EXCEPTION_RETURN;
	default:
		if (!is_direct)
			return PD_BRANCH_INDIRECT_JUMP;
		return range->last_instr_cond ? PD_BRANCH_CONDITIONAL : PD_BRANCH_JUMP;
	}
}

static void take_range(struct pd_etm_flow *flow, const ocsd_generic_trace_elem *range)
{
	u64 size = range->en_addr - range->st_addr;

	if (!range->num_instr_range || size > UINT32_MAX || range->last_instr_sz > size)
		return;
	pd_etm_arrive_at(flow, range->st_addr);
	struct pd_step *step = pd_stream_add(flow->stream, PD_STEP_BLOCK, range->st_addr);

	if (!step)
		return;
	step->isa = range->isa == ocsd_isa_thumb2 ? PD_ISA_THUMB
		    : range->isa == ocsd_isa_arm  ? PD_ISA_A32
						  : PD_ISA_A64;
	step->branch = (u8)branch_of(range);
	step->block.size = (u32)size;
	step->block.count = range->num_instr_range;
	step->block.last_size = range->last_instr_sz;
	if (range->has_cc)
		pd_stream_count_cycles(flow->stream, range->cycle_count);
}

static void take_context(struct pd_etm_flow *flow, const ocsd_pe_context *context)
{
	pd_etm_take_context(flow, context->el_valid && context->exception_level == ocsd_EL1,
			    context->ctxt_id_valid ? &context->context_id : NULL,
			    context->vmid_valid ? &context->vmid : NULL);
}

static void take_exception(struct pd_etm_flow *flow, const ocsd_generic_trace_elem *element)
{
	pd_etm_take_exception(flow, element->exception_number,
			      element->excep_ret_addr ? &element->en_addr : NULL);
	/* The exception gave a branch's target, but OpenCSD has popped its return stack for one. */
	if (element->excep_ret_addr_br_tgt && flow->has_return_stack) {
		pd_etm_lose(flow, PD_GAP_UNDECODABLE, 0);
		flow->must_reset = true;
	}
}

static void take_pause(struct pd_etm_flow *flow, const ocsd_generic_trace_elem *element)
{
	bool is_trace_on = element->elem_type == OCSD_GEN_TRC_ELEM_TRACE_ON;

	if (is_trace_on ? element->trace_on_reason == TRACE_ON_OVERFLOW
			: element->unsync_eot_info == UNSYNC_OVERFLOW)
		pd_etm_take_overflow(flow);
	else if (!is_trace_on && element->unsync_eot_info == UNSYNC_BAD_PACKET)
		pd_etm_lose(flow, PD_GAP_UNDECODABLE, 0);
	pd_etm_pause(flow);
}

static ocsd_datapath_resp_t take_element(const void *context, ocsd_trc_index_t index, u8 trace_id,
					 const ocsd_generic_trace_elem *element)
{
	struct pd_etm_flow *flow = (struct pd_etm_flow *)context;

	switch (flow->must_reset ? OCSD_GEN_TRC_ELEM_UNKNOWN : element->elem_type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		take_range(flow, element);
		break;
	case OCSD_GEN_TRC_ELEM_CYCLE_COUNT:
		if (element->has_cc)
			pd_stream_count_cycles(flow->stream, element->cycle_count);
		break;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		pd_etm_take_timestamp(flow, element->timestamp);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		take_exception(flow, element);
		break;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		take_context(flow, &element->context);
		break;
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
		pd_etm_lose(flow, PD_GAP_NO_CODE, element->st_addr);
		/* OpenCSD's return stack has missed the calls in that code. */
		flow->must_reset = flow->has_return_stack;
		break;
	case OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH:
	case OCSD_GEN_TRC_ELEM_ADDR_UNKNOWN:
		pd_etm_lose(flow, PD_GAP_UNDECODABLE, 0);
		break;
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
	case OCSD_GEN_TRC_ELEM_EO_TRACE:
		take_pause(flow, element);
		break;
	default:
		break;
	}
	return flow->must_reset ? OCSD_RESP_WAIT : OCSD_RESP_CONT;
}

static bool takes_back_an_atom(ocsd_etmv4_i_pkt_type type)
{
	return type == ETM4_PKT_I_MISPREDICT || type == ETM4_PKT_I_CANCEL_F1_MISPRED ||
	       type == ETM4_PKT_I_CANCEL_F2 || type == ETM4_PKT_I_CANCEL_F3;
}

/* It sees each packet just before OpenCSD's decoder does. */
static void watch_packet(const void *context, ocsd_datapath_op_t operation, ocsd_trc_index_t index,
			 const void *packet_address, u32 size, const u8 *bytes)
{
	ocsd_etmv4_i_pkt *packet = (ocsd_etmv4_i_pkt *)packet_address;

	if (operation != OCSD_OP_DATA)
		return;
	/* The decoder reads the code for the atoms after a timestamp before it passes that on. */
	if (packet->type == ETM4_PKT_I_TIMESTAMP && packet->ts.timestamp)
		pd_stream_foresee(((const struct pd_etm_flow *)context)->stream,
				  packet->ts.timestamp);
	/* OpenCSD 1.3.3 can crash on these. */
	if (takes_back_an_atom(packet->type))
		packet->type = ETM4_PKT_I_RESERVED;
}

static u32 read_code(const void *context, ocsd_vaddr_t address, ocsd_mem_space_acc_t space,
		     u32 size, u8 *bytes)
{
	const struct pd_etm_flow *flow = context;
	u32 found =
		flow->is_guest ? 0 : (u32)pd_stream_read_code(flow->stream, address, bytes, size);

	/* OpenCSD wants four bytes even of a file's last instruction, which may have two. */
	if (!found || size - found < 2)
		return found;
	memset(bytes + found, 0, 2);
	return found + 2;
}

ocsd_err_t pd_etm_attach_to_elements(struct pd_etm_flow *flow, dcd_tree_handle_t tree, u8 id)
{
	ocsd_err_t error = ocsd_dt_set_gen_elem_outfn(tree, take_element, flow);

	if (!error)
		error = ocsd_dt_add_callback_mem_acc(tree, 0, UINT64_MAX, OCSD_MEM_SPACE_ANY,
						     read_code, flow);
	if (!error && flow->unit->kind >= PD_ETM_V4)
		error = ocsd_dt_attach_packet_callback(tree, id, OCSD_C_API_CB_PKT_MON,
						       (void *)watch_packet, flow);
	return error;
}
#endif

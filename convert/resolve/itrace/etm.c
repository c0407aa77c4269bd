/* CoreSight's ETMv3, PTM, ETMv4 and ETE, through OpenCSD. Each trace unit has a stream. */
#include "arch/coresight.h"
#include "convert/resolve/itrace/etm_frames.h"

#ifdef PD_HAVE_OPENCSD
#include <opencsd/c_api/opencsd_c_api.h>

/* A byte can stand for 24 blocks, and all that is fed becomes steps at once. */
#define FEED_SIZE 128

#define V4_CALL_EXCEPTION 2
#define V3_SVC_EXCEPTION 10
#define FIRST_V8_4_MINOR_VERSION 4

/* The places of pd_etm.registers. */
enum {
	ETMCR,
	ETMTRACEIDR,
	ETMCCER,
	ETMIDR
};
enum {
	TRCCONFIGR,
	TRCTRACEIDR,
	TRCIDR0,
	TRCIDR1,
	TRCIDR2,
	TRCIDR8,
	TRCAUTHSTATUS,
	TRCDEVARCH
};

struct etm {
	dcd_tree_handle_t tree;
	const struct pd_etm *unit;
	bool tid_is_vmid; /* a kernel at EL2 puts it there */
	bool has_tids, has_return_stack;
	bool is_following; /* the next range goes on from the last step */
	bool is_guest;
	bool must_reset;
	bool has_input; /* since the last reset */
};

/* OpenCSD keeps its decode trees in a list of its own, for the whole process. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_trace_event(const struct pd_trace *trace, const struct pd_event *event)
{
	return event->attr.type == trace->capture->header.coresight.pmu_type;
}

static void configure(struct pd_trace *trace)
{
	bool counts_like_kernel = true;

	pd_for_each(unit, &trace->capture->header.coresight.units) {
		trace->has_timestamps |= pd_etm_has_option(unit, PD_ETM_TIMESTAMP);
		trace->has_cycles |= pd_etm_has_option(unit, PD_ETM_CYCACC);
		counts_like_kernel &= pd_etm_has_kernel_time(unit);
	}
	trace->has_time = trace->has_timestamps && counts_like_kernel && trace->time_conv.mult;
}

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

/* Only what comes next tells where a branch or an exception led. */
static void arrive_at(struct pd_stream *stream, struct etm *etm, u64 ip)
{
	struct pd_step *last = pd_stream_last(stream);

	if (!etm->is_following)
		pd_stream_add(stream, PD_STEP_START, ip);
	else if (last && (last->branch || last->kind == PD_STEP_INTERRUPT))
		last->to = ip;
	etm->is_following = true;
}

static void take_range(struct pd_stream *stream, struct etm *etm,
		       const ocsd_generic_trace_elem *range)
{
	u64 size = range->en_addr - range->st_addr;

	if (!range->num_instr_range || size > UINT32_MAX || range->last_instr_sz > size)
		return;
	arrive_at(stream, etm, range->st_addr);
	struct pd_step *step = pd_stream_add(stream, PD_STEP_BLOCK, range->st_addr);

	if (!step)
		return;
	step->isa = range->isa == ocsd_isa_thumb2 ? PD_ISA_THUMB : PD_ISA_FIXED;
	step->branch = (u8)branch_of(range);
	step->block.size = (u32)size;
	step->block.count = range->num_instr_range;
	step->block.last_size = range->last_instr_sz;
	if (range->has_cc)
		pd_stream_count_cycles(stream, range->cycle_count);
}

/* A system call is no branch to the hardware: its range just ends, and an exception follows. */
static void take_exception(struct pd_stream *stream, struct etm *etm,
			   const ocsd_generic_trace_elem *exception)
{
	struct pd_step *last = etm->is_following ? pd_stream_last(stream) : NULL;
	bool follows_block = last && last->kind == PD_STEP_BLOCK && !last->branch;
	u32 call = etm->unit->kind < PD_ETM_V4 ? V3_SVC_EXCEPTION : V4_CALL_EXCEPTION;

	if (follows_block && exception->exception_number == call) {
		last->branch = PD_BRANCH_SYSCALL;
	} else if (exception->excep_ret_addr || follows_block) {
		u64 ip = exception->excep_ret_addr ? exception->en_addr
						   : last->ip + last->block.size;

		arrive_at(stream, etm, ip);
		pd_stream_add(stream, PD_STEP_INTERRUPT, ip);
	}
}

static void take_context(struct pd_stream *stream, struct etm *etm, const ocsd_pe_context *context)
{
	etm->is_guest =
		etm->tid_is_vmid && context->el_valid && context->exception_level == ocsd_EL1;
	if (etm->has_tids && (etm->tid_is_vmid ? context->vmid_valid : context->ctxt_id_valid))
		pd_stream_set_context(
			stream, (s32)(etm->tid_is_vmid ? context->vmid : context->context_id));
}

static void lose_track(struct pd_stream *stream, struct etm *etm, enum pd_gap cause, u64 ip)
{
	pd_stream_add_gap(stream, cause, ip);
	etm->is_following = false;
}

static void take_missing_code(struct pd_stream *stream, struct etm *etm, u64 ip)
{
	if (etm->is_following)
		arrive_at(stream, etm, ip);
	lose_track(stream, etm, PD_GAP_NO_CODE, ip);
	/* OpenCSD would go on with a return stack that has missed the calls in that code. */
	etm->must_reset = etm->has_return_stack;
}

static void take_pause(struct pd_stream *stream, struct etm *etm,
		       const ocsd_generic_trace_elem *element)
{
	bool is_trace_on = element->elem_type == OCSD_GEN_TRC_ELEM_TRACE_ON;
	bool is_overflow = is_trace_on ? element->trace_on_reason == TRACE_ON_OVERFLOW
				       : element->unsync_eot_info == UNSYNC_OVERFLOW;
	const struct pd_step *last = pd_stream_last(stream);

	/* OpenCSD may tell of one overflow both where it starts and where it ends. */
	if (is_overflow &&
	    !(last && last->kind == PD_STEP_GAP && last->gap.cause == PD_GAP_OVERFLOW))
		lose_track(stream, etm, PD_GAP_OVERFLOW, 0);
	else if (!is_trace_on && element->unsync_eot_info == UNSYNC_BAD_PACKET)
		lose_track(stream, etm, PD_GAP_UNDECODABLE, 0);
	pd_stream_pause(stream);
	etm->is_following = false;
}

static ocsd_datapath_resp_t take_element(const void *context, ocsd_trc_index_t index, u8 trace_id,
					 const ocsd_generic_trace_elem *element)
{
	struct pd_stream *stream = (struct pd_stream *)context;
	struct etm *etm = stream->state;

	switch (etm->must_reset ? OCSD_GEN_TRC_ELEM_UNKNOWN : element->elem_type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		take_range(stream, etm, element);
		break;
	case OCSD_GEN_TRC_ELEM_CYCLE_COUNT:
		if (element->has_cc)
			pd_stream_count_cycles(stream, element->cycle_count);
		break;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		if (element->timestamp) /* a counter that firmware left off stays at 0 */
			pd_stream_tick(stream, element->timestamp);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		take_exception(stream, etm, element);
		break;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		take_context(stream, etm, &element->context);
		break;
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
		take_missing_code(stream, etm, element->st_addr);
		break;
	case OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH:
	case OCSD_GEN_TRC_ELEM_ADDR_UNKNOWN:
		lose_track(stream, etm, PD_GAP_UNDECODABLE, 0);
		break;
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
	case OCSD_GEN_TRC_ELEM_EO_TRACE:
		take_pause(stream, etm, element);
		break;
	default:
		break;
	}
	return etm->must_reset ? OCSD_RESP_WAIT : OCSD_RESP_CONT;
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
		pd_stream_foresee((struct pd_stream *)context, packet->ts.timestamp);
	/* Only a unit that traces speculatively has these, and OpenCSD 1.3.3 can crash on them. */
	if (takes_back_an_atom(packet->type))
		packet->type = ETM4_PKT_I_RESERVED;
}

static u32 read_code(const void *context, ocsd_vaddr_t address, ocsd_mem_space_acc_t space,
		     u32 size, u8 *bytes)
{
	struct pd_stream *stream = (struct pd_stream *)context;
	const struct etm *etm = stream->state;
	u32 found = etm->is_guest ? 0 : (u32)pd_stream_read_code(stream, address, bytes, size);

	/* OpenCSD wants four bytes even of a file's last instruction, which in Thumb may have two.
	 */
	if (!found || size - found < 2)
		return found;
	memset(bytes + found, 0, 2);
	return found + 2;
}

/*
 * To OpenCSD, ETE is ETMv4's decoder with the version from TRCDEVARCH. Asking for it in that form
 * allows watching its packets, which version 1.3.3 does not under ETE's own name.
 */
static u32 versioned_idr1(const struct pd_etm *unit)
{
	u64 idr1 = unit->registers[TRCIDR1], devarch = unit->registers[TRCDEVARCH];

	if (unit->kind != PD_ETM_ETE)
		return (u32)idr1;
	return (u32)((idr1 & ~0xff0) | pd_bits(devarch, 12, 4) << 8 | pd_bits(devarch, 16, 4) << 4);
}

/* The frames are gone by now, so any trace id will do. */
static ocsd_err_t create_decoder(const struct etm *etm, u8 *id)
{
	const u64 *r = etm->unit->registers;
	const int full = OCSD_CREATE_FLG_FULL_DECODER;
	bool is_new = etm->unit->kind == PD_ETM_ETE ||
		      pd_bits(r[TRCIDR1], 4, 4) >= FIRST_V8_4_MINOR_VERSION;
	/* clang-format off */
	ocsd_etmv3_cfg v3 = { .reg_idr = (u32)r[ETMIDR], .reg_ctrl = (u32)r[ETMCR], .reg_ccer = (u32)r[ETMCCER],
			      .reg_trc_id = 1, .arch_ver = ARCH_V7, .core_prof = profile_CortexA };
	ocsd_ptm_cfg ptm = { .reg_idr = v3.reg_idr, .reg_ctrl = v3.reg_ctrl, .reg_ccer = v3.reg_ccer,
			     .reg_trc_id = 1, .arch_ver = ARCH_V7, .core_prof = profile_CortexA };
	ocsd_etmv4_cfg v4 = { .reg_idr0 = (u32)r[TRCIDR0], .reg_idr1 = versioned_idr1(etm->unit), .reg_idr2 = (u32)r[TRCIDR2],
			      .reg_idr8 = (u32)r[TRCIDR8], .reg_configr = (u32)r[TRCCONFIGR], .reg_traceidr = 1,
			      .arch_ver = is_new ? ARCH_AA64 : ARCH_V8, .core_prof = profile_CortexA };
	/* clang-format on */

	switch (etm->unit->kind) {
	case PD_ETM_V3:
		return ocsd_dt_create_decoder(etm->tree, OCSD_BUILTIN_DCD_ETMV3, full, &v3, id);
	case PD_ETM_PTM:
		return ocsd_dt_create_decoder(etm->tree, OCSD_BUILTIN_DCD_PTM, full, &ptm, id);
	default:
		return ocsd_dt_create_decoder(etm->tree, OCSD_BUILTIN_DCD_ETMV4I, full, &v4, id);
	}
}

static ocsd_err_t create_tree(struct pd_stream *stream, struct etm *etm)
{
	u8 id;

	/* Its log of errors is shared too, and has no lock. */
	ocsd_def_errlog_init(OCSD_ERR_SEV_NONE, false);
	etm->tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0);
	ocsd_err_t error = etm->tree ? create_decoder(etm, &id) : OCSD_ERR_MEM;

	if (!error)
		error = ocsd_dt_set_gen_elem_outfn(etm->tree, take_element, stream);
	if (!error)
		error = ocsd_dt_add_callback_mem_acc(etm->tree, 0, UINT64_MAX, OCSD_MEM_SPACE_ANY,
						     read_code, stream);
	if (!error && etm->unit->kind >= PD_ETM_V4)
		error = ocsd_dt_attach_packet_callback(etm->tree, id, OCSD_C_API_CB_PKT_MON,
						       (void *)watch_packet, stream);
	return error;
}

static bool open_stream(struct pd_stream *stream)
{
	struct pd_capture *capture = stream->trace->capture;
	struct etm *etm = stream->state;

	etm->unit = &capture->header.coresight.units.items[stream->key];
	etm->tid_is_vmid =
		etm->unit->kind >= PD_ETM_V4 && pd_etm_has_option(etm->unit, PD_ETM_CONTEXTID2);
	etm->has_tids = etm->tid_is_vmid || pd_etm_has_option(etm->unit, PD_ETM_CONTEXTID);
	etm->has_return_stack = pd_etm_has_option(etm->unit, PD_ETM_RETSTACK);
	pthread_mutex_lock(&library_lock);
	ocsd_err_t error = create_tree(stream, etm);

	pthread_mutex_unlock(&library_lock);
	if (error == OCSD_ERR_MEM)
		return pd_no_memory(capture->job);
	return !error ||
	       pd_capture_refuse(capture,
				 "OpenCSD cannot decode the trace of CPU %d as its %s was "
				 "set up; --no-itrace reads the rest of the capture",
				 (int)etm->unit->cpu, pd_etm_kind_name(etm->unit->kind));
}

static void close_stream(struct pd_stream *stream)
{
	const struct etm *etm = stream->state;

	pthread_mutex_lock(&library_lock);
	if (etm->tree)
		ocsd_destroy_dcd_tree(etm->tree);
	pthread_mutex_unlock(&library_lock);
}

static ocsd_datapath_resp_t signal_tree(const struct etm *etm, ocsd_datapath_op_t operation)
{
	return ocsd_dt_process_data(etm->tree, operation, 0, 0, NULL, NULL);
}

/* It then waits for the next synchronization packet. */
static void reset(struct etm *etm)
{
	signal_tree(etm, OCSD_OP_RESET);
	etm->must_reset = etm->is_following = etm->has_input = false;
}

/* Returns what OpenCSD says once it has passed on all that it holds. */
static ocsd_datapath_resp_t drain(struct etm *etm, ocsd_datapath_resp_t response)
{
	while (OCSD_DATA_RESP_IS_WAIT(response) && !etm->must_reset)
		response = signal_tree(etm, OCSD_OP_FLUSH);
	return response;
}

static void feed(struct pd_stream *stream, struct etm *etm, struct pd_span bytes)
{
	u32 size = (u32)PD_MIN(bytes.size, FEED_SIZE), used = 0;
	ocsd_datapath_resp_t response = drain(
		etm, ocsd_dt_process_data(etm->tree, OCSD_OP_DATA, 0, size, bytes.data, &used));

	stream->used += PD_MAX(PD_MIN(used, size), 1);
	etm->has_input = true;
	if (OCSD_DATA_RESP_IS_FATAL(response) && !etm->must_reset)
		lose_track(stream, etm, PD_GAP_UNDECODABLE, 0);
	if (OCSD_DATA_RESP_IS_FATAL(response) || etm->must_reset)
		reset(etm);
}

static bool advance(struct pd_stream *stream)
{
	struct etm *etm = stream->state;
	struct pd_span unread = pd_stream_unread(stream);

	if (unread.size) {
		feed(stream, etm, unread);
		return true;
	}
	if (etm->has_input && pd_stream_is_at_break(stream)) {
		drain(etm, signal_tree(etm, OCSD_OP_EOT));
		reset(etm);
	}
	return pd_stream_refill(stream) != PD_REFILL_ENDED;
}

const struct pd_trace_decoder pd_etm_decoder = {
	.title = "CoreSight",
	.is_trace_event = is_trace_event,
	.configure = configure,
	.distribute = pd_etm_distribute,
	.state_size = sizeof(struct etm),
	.open = open_stream,
	.advance = advance,
	.close = close_stream,
};
#else
const struct pd_trace_decoder pd_etm_decoder = { .title = "CoreSight",
						 .missing_package = "libopencsd-dev" };
#endif

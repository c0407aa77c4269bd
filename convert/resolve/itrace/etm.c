/* CoreSight's ETMv3, PTM, ETMv4 and ETE, through OpenCSD. Each trace unit has a stream. */
#include "arch/coresight.h"
#include "convert/resolve/itrace/etm_frames.h"
#include "convert/resolve/itrace/etm_ways.h"

#ifdef PD_HAVE_OPENCSD

/* A byte can stand for 24 blocks, and all that is fed becomes steps at once. */
#define FEED_SIZE 128

#define TRCIDR2_TRACES_WAITS PD_BIT(31)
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
	struct pd_etm_flow flow;
	struct pd_etm_follower follower;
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

/*
 * To OpenCSD, ETE is ETMv4's decoder with the version from TRCDEVARCH. Asking for it in that form
 * allows taking its packets, which version 1.3.3 does not under ETE's own name.
 */
static u32 versioned_idr1(const struct pd_etm *unit)
{
	u64 idr1 = unit->registers[TRCIDR1], devarch = unit->registers[TRCDEVARCH];

	if (unit->kind != PD_ETM_ETE)
		return (u32)idr1;
	return (u32)((idr1 & ~0xff0) | pd_bits(devarch, 12, 4) << 8 | pd_bits(devarch, 16, 4) << 4);
}

/* The frames are gone by now, so any trace id will do. */
static ocsd_err_t create_decoder(const struct etm *etm, int flags, u8 *id)
{
	const u64 *r = etm->flow.unit->registers;

	bool is_new = etm->flow.unit->kind == PD_ETM_ETE ||
		      pd_bits(r[TRCIDR1], 4, 4) >= FIRST_V8_4_MINOR_VERSION;
	/* clang-format off */
	ocsd_etmv3_cfg v3 = { .reg_idr = (u32)r[ETMIDR], .reg_ctrl = (u32)r[ETMCR], .reg_ccer = (u32)r[ETMCCER],
			      .reg_trc_id = 1, .arch_ver = ARCH_V7, .core_prof = profile_CortexA };
	ocsd_ptm_cfg ptm = { .reg_idr = v3.reg_idr, .reg_ctrl = v3.reg_ctrl, .reg_ccer = v3.reg_ccer,
			     .reg_trc_id = 1, .arch_ver = ARCH_V7, .core_prof = profile_CortexA };
	ocsd_etmv4_cfg v4 = { .reg_idr0 = (u32)r[TRCIDR0], .reg_idr1 = versioned_idr1(etm->flow.unit), .reg_idr2 = (u32)r[TRCIDR2],
			      .reg_idr8 = (u32)r[TRCIDR8], .reg_configr = (u32)r[TRCCONFIGR], .reg_traceidr = 1,
			      .arch_ver = is_new ? ARCH_AA64 : ARCH_V8, .core_prof = profile_CortexA };
	/* clang-format on */

	switch (etm->flow.unit->kind) {
	case PD_ETM_V3:
		return ocsd_dt_create_decoder(etm->tree, OCSD_BUILTIN_DCD_ETMV3, flags, &v3, id);
	case PD_ETM_PTM:
		return ocsd_dt_create_decoder(etm->tree, OCSD_BUILTIN_DCD_PTM, flags, &ptm, id);
	default:
		return ocsd_dt_create_decoder(etm->tree, OCSD_BUILTIN_DCD_ETMV4I, flags, &v4, id);
	}
}

static ocsd_err_t create_tree(struct etm *etm)
{
	const struct pd_etm *unit = etm->flow.unit;
	bool wants_packets = unit->kind >= PD_ETM_V4 && !unit->registers[TRCIDR8];
	/* Left to recover from an error by itself, OpenCSD 1.3.3 uses what it has freed. */
	int flags = wants_packets ? OCSD_CREATE_FLG_PACKET_PROC
				  : OCSD_CREATE_FLG_FULL_DECODER | OCSD_OPFLG_PKTDEC_HALT_BAD_PKTS;
	u8 id;

	/* Its log of errors is shared too, and has no lock. */
	ocsd_def_errlog_init(OCSD_ERR_SEV_NONE, false);
	etm->tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0);
	ocsd_err_t error = etm->tree ? create_decoder(etm, flags, &id) : OCSD_ERR_MEM;

	if (error)
		return error;
	if (!wants_packets)
		return pd_etm_attach_to_elements(&etm->flow, etm->tree, id);
	etm->follower.flow = &etm->flow;
	etm->follower.blocks.waits_are_waypoints = unit->registers[TRCIDR2] & TRCIDR2_TRACES_WAITS;
	return pd_etm_attach_to_packets(&etm->follower, etm->tree, id);
}

static bool open_stream(struct pd_stream *stream)
{
	struct pd_capture *capture = stream->trace->capture;
	struct etm *etm = stream->state;

	pd_etm_flow_init(&etm->flow, stream);
	pthread_mutex_lock(&library_lock);
	ocsd_err_t error = create_tree(etm);

	pthread_mutex_unlock(&library_lock);
	if (error == OCSD_ERR_MEM)
		return pd_no_memory(capture->job);
	return !error ||
	       pd_capture_refuse(capture,
				 "OpenCSD cannot decode the trace of CPU %d as its %s was "
				 "set up; --no-itrace reads the rest of the capture",
				 (int)etm->flow.unit->cpu, pd_etm_kind_name(etm->flow.unit->kind));
}

static void close_stream(struct pd_stream *stream)
{
	struct etm *etm = stream->state;

	pd_block_cache_free(&etm->follower.blocks);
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
	etm->flow.must_reset = etm->flow.is_following = etm->has_input = false;
}

/* Returns what OpenCSD says once it has passed on all that it holds. */
static ocsd_datapath_resp_t drain(struct etm *etm, ocsd_datapath_resp_t response)
{
	while (OCSD_DATA_RESP_IS_WAIT(response) && !etm->flow.must_reset)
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
	if (OCSD_DATA_RESP_IS_FATAL(response) && !etm->flow.must_reset)
		pd_etm_lose(&etm->flow, PD_GAP_UNDECODABLE, 0);
	if (OCSD_DATA_RESP_IS_FATAL(response) || etm->flow.must_reset)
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

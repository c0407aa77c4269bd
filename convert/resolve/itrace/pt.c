/* Intel Processor Trace: libipt decodes its packets, which drive a clock and the flow. */
#include "convert/resolve/itrace/pt_clock.h"
#include "convert/resolve/itrace/pt_flow.h"

#if defined(PD_HAVE_LIBIPT) && defined(PD_HAVE_ZYDIS)
#include <intel-pt.h>

#define PSB "\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82"
#define PSB_SIZE (sizeof(PSB) - 1)
#define PACKETS_AT_A_TIME 16
#define CONFIG_PASS_THROUGH 1 /* without it, the kernel always traces branches */
#define CONFIG_BRANCHES PD_BIT(13)

/* The words of AUXTRACE_INFO. Those called BIT are masks for the event's config. */
enum {
	INFO_PMU_TYPE,
	INFO_TIME_SHIFT,
	INFO_TIME_MULT,
	INFO_TIME_ZERO,
	INFO_HAS_TIME_ZERO,
	INFO_TSC_BIT,
	INFO_IS_SNAPSHOT = 8,
	INFO_MTC_PERIOD_BITS = 11,
	INFO_TSC_TICKS,
	INFO_CRYSTAL_TICKS,
	INFO_CYC_BIT,
	INFO_BASE_RATIO,
};

struct pt {
	struct pt_packet_decoder *packets; /* over the stream's window; NULL until a PSB is found */
	bool is_synchronized;
	struct pd_pt_flow flow;
	struct pd_pt_clock clock;
	u64 told_tsc, untold_cycles;

	u64 last_ip;
	enum pd_isa isa; /* from the next target on */
	bool is_in_psb, is_in_guest;
	bool fup_is_status; /* the next one only says where something happened */
	bool fup_is_abort;
};

static bool is_trace_event(const struct pd_trace *trace, const struct pd_event *event)
{
	return event->attr.type == pd_trace_info(trace, INFO_PMU_TYPE);
}

static void configure(struct pd_trace *trace)
{
	u64 config = pd_trace_config(trace);

	trace->time_conv = (struct pd_time_conv){ .shift = pd_trace_info(trace, INFO_TIME_SHIFT),
						  .mult = pd_trace_info(trace, INFO_TIME_MULT),
						  .zero = pd_trace_info(trace, INFO_TIME_ZERO) };
	trace->has_timestamps = config & pd_trace_info(trace, INFO_TSC_BIT);
	trace->has_time = trace->has_timestamps && pd_trace_info(trace, INFO_HAS_TIME_ZERO);
	trace->has_cycles = config & pd_trace_info(trace, INFO_CYC_BIT);
	trace->store.lacks_offsets = pd_trace_info(trace, INFO_IS_SNAPSHOT);
	if ((config & CONFIG_PASS_THROUGH) && !(config & CONFIG_BRANCHES))
		pd_capture_warn(trace->capture,
				"its Intel PT trace was recorded with branch=0, so it "
				"does not show what ran");
}

static bool open_stream(struct pd_stream *stream)
{
	const struct pd_trace *trace = stream->trace;
	struct pt *pt = stream->state;
	u64 period_bits = pd_trace_info(trace, INFO_MTC_PERIOD_BITS);

	pt->isa = PD_ISA_X86_64;
	pt->clock = (struct pd_pt_clock){
		.reference = trace->store.reference,
		.tsc_ticks = (u32)pd_trace_info(trace, INFO_TSC_TICKS),
		.crystal_ticks = (u32)pd_trace_info(trace, INFO_CRYSTAL_TICKS),
		.mtc_shift = period_bits
				     ? (pd_trace_config(trace) >> __builtin_ctzll(period_bits)) % 16
				     : 0,
		.base_ratio = (u32)pd_trace_info(trace, INFO_BASE_RATIO),
	};
	return pd_pt_flow_init(&pt->flow, stream);
}

static void drop_packets(struct pt *pt)
{
	pt_pkt_free_decoder(pt->packets);
	pt->packets = NULL;
}

static void close_stream(struct pd_stream *stream)
{
	struct pt *pt = stream->state;

	drop_packets(pt);
	pd_block_cache_free(&pt->flow.blocks);
}

/* Timing packets come before the packet that they time, so this follows its instruction. */
static inline void tell_time(struct pd_stream *stream, struct pt *pt)
{
	if (pt->clock.tsc != pt->told_tsc)
		pd_stream_tick(stream, pt->told_tsc = pt->clock.tsc);
	if (pt->untold_cycles)
		pd_stream_count_cycles(stream, pt->untold_cycles);
	pt->untold_cycles = 0;
}

static void start_at(struct pd_stream *stream, struct pt *pt, u64 ip)
{
	pd_stream_pause(stream);
	pt->untold_cycles = 0;
	pt->told_tsc = 0;
	tell_time(stream, pt);
	pd_pt_start_at(&pt->flow, ip);
	pt->flow.isa = pt->isa;
	if (pt->is_in_guest) {
		pt->flow.ip = 0;
		pd_pt_lose(&pt->flow, PD_GAP_NO_CODE);
	}
}

/* 0 if the packet leaves it out. */
static u64 expand_ip(struct pt *pt, const struct pt_packet_ip *packet)
{
	unsigned bits = packet->ipc == pt_ipc_update_16	  ? 16
			: packet->ipc == pt_ipc_update_32 ? 32
							  : 48;

	if (packet->ipc == pt_ipc_suppressed)
		return 0;
	if (packet->ipc == pt_ipc_full)
		return pt->last_ip = packet->ip;
	if (packet->ipc == pt_ipc_sext_48)
		return pt->last_ip = (u64)pd_sign_extend(packet->ip, 6);
	return pt->last_ip = pt->last_ip >> bits << bits | packet->ip;
}

static inline void take_bits(struct pd_stream *stream, struct pt *pt)
{
	while (pt->flow.bit_count && pd_pt_take_bit(&pt->flow))
		tell_time(stream, pt);
}

static void take_tnt(struct pd_stream *stream, struct pt *pt, const struct pt_packet_tnt *tnt)
{
	if (pt->flow.state == PD_PT_DISABLED || pt->flow.awaits_target)
		pd_pt_lose(&pt->flow, PD_GAP_UNDECODABLE);
	if (pt->flow.state != PD_PT_RUNNING)
		return;
	pt->flow.bits = tnt->payload;
	pt->flow.bit_count = tnt->bit_size;
	take_bits(stream, pt);
}

static void take_tip(struct pd_stream *stream, struct pt *pt, u64 target)
{
	if (pt->flow.state == PD_PT_RUNNING)
		pd_pt_take_target(&pt->flow, target);
	if (!target) {
		pd_pt_lose(&pt->flow, PD_GAP_UNDECODABLE);
	} else if (pt->flow.state != PD_PT_RUNNING || pt->is_in_guest) {
		start_at(stream, pt, target);
	} else {
		tell_time(stream, pt);
		pt->flow.isa = pt->isa;
		take_bits(stream, pt);
	}
}

static void take_fup(struct pd_stream *stream, struct pt *pt, u64 ip)
{
	bool is_status = pt->is_in_psb || pt->fup_is_status, is_abort = pt->fup_is_abort;

	pt->fup_is_status = pt->fup_is_abort = false;
	if (pt->flow.awaits_target && !is_status)
		pd_pt_lose(&pt->flow, PD_GAP_UNDECODABLE);
	if (ip && !is_status && pt->flow.state == PD_PT_RUNNING)
		pd_pt_run_until(&pt->flow, ip);
	if (ip && pt->flow.state != PD_PT_RUNNING)
		start_at(stream, pt, ip);
	if (!ip || is_status || pt->flow.state != PD_PT_RUNNING)
		return;
	pd_pt_take_interrupt(&pt->flow, is_abort);
	tell_time(stream, pt);
}

/* Some CPUs put an address in the PSB before tracing has begun, which then counts for nothing. */
static void take_enable(struct pd_stream *stream, struct pt *pt, u64 ip)
{
	pt->fup_is_status = false;
	if (!ip || (pt->flow.state == PD_PT_RUNNING && pt->flow.has_started))
		pd_pt_lose(&pt->flow, PD_GAP_UNDECODABLE);
	if (ip)
		start_at(stream, pt, ip);
}

static void take_disable(struct pd_stream *stream, struct pt *pt, u64 target)
{
	if (pt->flow.state == PD_PT_RUNNING) {
		pd_pt_take_stop(&pt->flow, target);
		tell_time(stream, pt);
	}
	pd_stream_pause(stream);
	pt->flow.state = PD_PT_DISABLED;
}

/* A transaction that aborts goes elsewhere, like an interrupt. */
static void take_mode(struct pt *pt, const struct pt_packet_mode *mode)
{
	if (mode->leaf == pt_mol_exec) {
		pt->isa = mode->bits.exec.csl ? PD_ISA_X86_64 : PD_ISA_I386;
	} else if (!pt->is_in_psb && pt->flow.state != PD_PT_DISABLED) {
		pt->fup_is_abort = mode->bits.tsx.abrt;
		pt->fup_is_status = !pt->fup_is_abort;
	}
}

static void take_overflow(struct pt *pt)
{
	pd_pt_lose(&pt->flow, PD_GAP_OVERFLOW);
	pt->fup_is_status = true;
	pt->is_in_psb = false;
}

static inline void take_timing(struct pt *pt, const struct pt_packet *packet)
{
	if (packet->type == ppt_cyc) {
		pd_pt_clock_cyc(&pt->clock, packet->payload.cyc.value);
		pt->untold_cycles += packet->payload.cyc.value;
	} else if (packet->type == ppt_mtc) {
		pd_pt_clock_mtc(&pt->clock, packet->payload.mtc.ctc);
	} else if (packet->type == ppt_tsc) {
		pd_pt_clock_tsc(&pt->clock, packet->payload.tsc.tsc);
	} else if (packet->type == ppt_tma) {
		pd_pt_clock_tma(&pt->clock, packet->payload.tma.ctc, packet->payload.tma.fc);
	} else if (packet->type == ppt_cbr) {
		pd_pt_clock_cbr(&pt->clock, packet->payload.cbr.ratio);
	}
}

static inline void take_packet(struct pd_stream *stream, struct pt *pt,
			       const struct pt_packet *packet)
{
	switch (packet->type) {
	case ppt_tnt_8:
	case ppt_tnt_64:
		take_tnt(stream, pt, &packet->payload.tnt);
		break;
	case ppt_tip:
		take_tip(stream, pt, expand_ip(pt, &packet->payload.ip));
		break;
	case ppt_fup:
		take_fup(stream, pt, expand_ip(pt, &packet->payload.ip));
		break;
	case ppt_tip_pge:
		take_enable(stream, pt, expand_ip(pt, &packet->payload.ip));
		break;
	case ppt_tip_pgd:
		take_disable(stream, pt, expand_ip(pt, &packet->payload.ip));
		break;
	case ppt_psb:
		pt->last_ip = 0;
		pt->is_in_psb = true;
		break;
	case ppt_psbend:
		pt->is_in_psb = false;
		/* The address in a PSB may come before its mode and its time. */
		if (pt->flow.state == PD_PT_RUNNING && !pt->flow.has_started)
			start_at(stream, pt, pt->flow.ip);
		break;
	case ppt_mode:
		take_mode(pt, &packet->payload.mode);
		break;
	case ppt_ovf:
		take_overflow(pt);
		break;
	case ppt_pip:
		pt->is_in_guest = packet->payload.pip.nr;
		break;
	case ppt_ptw:
		pt->fup_is_status = packet->payload.ptw.ip;
		break;
	case ppt_exstop:
		pt->fup_is_status = packet->payload.exstop.ip;
		break;
	default:
		take_timing(pt, packet);
	}
}

static void lose_synchronization(struct pt *pt)
{
	pt->is_synchronized = pt->fup_is_status = pt->flow.awaits_target = false;
	pt->flow.state = PD_PT_DISABLED;
	pt->flow.bit_count = 0;
	pd_forget_returns(&pt->flow.returns, false);
}

static bool refill(struct pd_stream *stream, struct pt *pt)
{
	enum pd_refill refill = pd_stream_refill(stream);

	drop_packets(pt);
	if (refill == PD_REFILL_RESTARTED)
		lose_synchronization(pt);
	return refill != PD_REFILL_ENDED;
}

/* Moves on to the next PSB, or to the last bytes, which may begin one. */
static bool synchronize(struct pd_stream *stream, struct pt *pt)
{
	struct pd_span unread = pd_stream_unread(stream);
	const u8 *found = memmem(unread.data, unread.size, PSB, PSB_SIZE);

	stream->used += found ? (size_t)(found - unread.data)
			      : unread.size - PD_MIN(unread.size, PSB_SIZE - 1);
	return pt->is_synchronized = found;
}

static bool open_packets(struct pd_stream *stream, struct pt *pt)
{
	struct pt_config config;

	pt_config_init(&config);
	config.begin = stream->window.items + stream->used;
	config.end = stream->window.items + stream->window.count;
	pt->packets = pt_pkt_alloc_decoder(&config);
	return (pt->packets && !pt_pkt_sync_set(pt->packets, 0)) ||
	       pd_no_memory(stream->trace->capture->job);
}

static bool advance(struct pd_stream *stream)
{
	struct pt *pt = stream->state;
	struct pt_packet packet;

	if (!pd_stream_unread(stream).size || (!pt->is_synchronized && !synchronize(stream, pt)))
		return refill(stream, pt);
	if (!pt->packets && !open_packets(stream, pt))
		return false;
	for (int i = 0; i < PACKETS_AT_A_TIME; i++) {
		int size = pt_pkt_next(pt->packets, &packet, sizeof(packet));

		if (size == -pte_eos)
			return refill(stream, pt);
		if (size <= 0) {
			pd_pt_lose(&pt->flow, PD_GAP_UNDECODABLE);
			lose_synchronization(pt);
			drop_packets(pt);
			stream->used++;
			break;
		}
		stream->used += (size_t)size;
		take_packet(stream, pt, &packet);
	}
	return true;
}

const struct pd_trace_decoder pd_pt_decoder = {
	.title = "Intel PT",
	.is_trace_event = is_trace_event,
	.configure = configure,
	.state_size = sizeof(struct pt),
	.open = open_stream,
	.advance = advance,
	.close = close_stream,
};
#else
const struct pd_trace_decoder pd_pt_decoder = { .title = "Intel PT",
						.missing_package = "libipt-dev and libzydis-dev" };
#endif

#include "convert/resolve/itrace/stream.h"

#include "format/base/index.h"

#define WINDOW_SIZE 16384
/* The clocks within a trace drift a little. A longer way back is a correction. */
#define MOST_DRIFT 1000000

bool pd_stream_add_piece(struct pd_trace *trace, u32 key, const struct pd_piece *piece)
{
	struct pd_capture *capture = trace->capture;
	struct pd_stream *stream = pd_find_or_alloc(&trace->streams_by_key, key, 0, &capture->arena,
						    sizeof(*stream), capture->job);

	if (stream && !stream->trace) {
		*stream = (struct pd_stream){ .trace = trace, .key = key, .now.cpu = piece->cpu };
		if (!pd_push(&trace->streams, stream, capture->job))
			return false;
	}
	return stream &&
	       pd_spooled_list_append(&trace->store.links, &stream->pieces, piece, sizeof(*piece));
}

static void take_arrival(struct pd_stream *stream)
{
	if (!pd_spooled_list_take(&stream->trace->sideband.links, &stream->arrivals,
				  &stream->next_arrival, sizeof(stream->next_arrival)))
		stream->next_arrival = (struct pd_cpu_arrival){ .when = UINT64_MAX, .tid = -1 };
}

bool pd_stream_open(struct pd_stream *stream)
{
	struct pd_trace *trace = stream->trace;

	stream->context_tid = stream->arrived_tid = stream->now.pid = stream->now.tid = -1;
	if (pd_trace_goes_by_time(trace) && stream->now.cpu >= 0)
		stream->arrivals = pd_sideband_arrivals(&trace->sideband, stream->now.cpu);
	take_arrival(stream);
	stream->clock_is_old = true;
	stream->state = pd_alloc(1, trace->decoder->state_size, trace->capture->job);
	stream->is_open = stream->state;
	return stream->is_open && trace->decoder->open(stream);
}

static void close_decoder(struct pd_stream *stream)
{
	if (stream->is_open && stream->trace->decoder->close)
		stream->trace->decoder->close(stream);
	stream->is_open = false;
	pd_free(stream->state);
	pd_buffer_free(&stream->window);
}

void pd_stream_free(struct pd_stream *stream)
{
	close_decoder(stream);
	pd_free(stream->steps.items);
}

void pd_stream_fill(struct pd_stream *stream, size_t wanted)
{
	size_t taken = stream->next;

	if (taken)
		memmove(stream->steps.items, stream->steps.items + taken,
			(stream->steps.count - taken) * sizeof(*stream->steps.items));
	stream->steps.count -= taken;
	stream->first_untimed -= taken;
	stream->first_uncounted -= taken;
	stream->next = 0;
	while (!stream->has_ended && pd_stream_ready(stream) < wanted)
		stream->has_ended = pd_failed(stream->trace->capture->job) ||
				    !stream->trace->decoder->advance(stream);
}

static void look_at(struct pd_stream *stream, u64 when)
{
	if (when < stream->view.since || when >= stream->view.until)
		stream->view = pd_sideband_view(&stream->trace->sideband, stream->now.pid, when);
}

/* The trace knows best who is running, and then the switches. */
static void follow_thread(struct pd_stream *stream)
{
	while (stream->next_arrival.when <= stream->now.when && stream->now.when != UINT64_MAX) {
		stream->arrived_tid = stream->next_arrival.tid;
		take_arrival(stream);
	}
	s32 tid = stream->context_tid != -1   ? stream->context_tid
		  : stream->arrived_tid != -1 ? stream->arrived_tid
					      : stream->piece.tid;

	if (tid != stream->now.tid) {
		stream->now.tid = tid;
		stream->now.pid = pd_sideband_pid(&stream->trace->sideband, tid);
		stream->view.until = 0;
	}
	look_at(stream, stream->now.when);
}

void pd_stream_set_context(struct pd_stream *stream, s32 tid)
{
	stream->context_tid = tid;
	follow_thread(stream);
}

bool pd_stream_is_at_break(const struct pd_stream *stream)
{
	struct pd_spooled_list rest = stream->pieces;
	struct pd_piece next;

	return !stream->piece.size &&
	       !(pd_spooled_list_take(&stream->trace->store.links, &rest, &next, sizeof(next)) &&
		 next.continues);
}

static void start_piece(struct pd_stream *stream)
{
	const struct pd_piece *piece = &stream->piece;

	if (!piece->continues) {
		pd_stream_pause(stream);
		stream->used = stream->window.count;
		stream->context_tid = -1;
	}
	if (!pd_trace_goes_by_time(stream->trace))
		stream->now.when = piece->when;
	stream->now.cpu = piece->cpu;
	follow_thread(stream);
	if (piece->is_near_loss && !piece->continues)
		pd_stream_add_gap(stream, PD_GAP_TRUNCATED, 0);
}

enum pd_refill pd_stream_refill(struct pd_stream *stream)
{
	struct pd_trace *trace = stream->trace;
	struct pd_piece *piece = &stream->piece;
	bool is_new = !piece->size;

	if (is_new &&
	    !pd_spooled_list_take(&trace->store.links, &stream->pieces, piece, sizeof(*piece)))
		return PD_REFILL_ENDED;
	if (is_new)
		start_piece(stream);
	size_t size = (size_t)PD_MIN(piece->size, WINDOW_SIZE);

	pd_buffer_shift(&stream->window, stream->used);
	stream->used = 0;
	u8 *room = pd_buffer_extend(&stream->window, size, trace->capture->job);

	if (!room || !pd_spool_read(&trace->store.bytes, piece->position, room, size))
		return PD_REFILL_ENDED;
	piece->position += size;
	piece->size -= size;
	return is_new && !piece->continues ? PD_REFILL_RESTARTED : PD_REFILL_CONTINUED;
}

struct pd_step *pd_stream_add(struct pd_stream *stream, enum pd_step_kind kind, u64 ip)
{
	const struct pd_trace *trace = stream->trace;

	if (!pd_reserve(&stream->steps, stream->steps.count + 1, trace->capture->job))
		return NULL;
	size_t count = ++stream->steps.count;
	struct pd_step *step = &stream->steps.items[count - 1];

	*step = stream->now;
	step->kind = (u8)kind;
	step->ip = ip;
	step->cpumode = (u8)pd_sideband_cpumode(&trace->sideband, ip);
	stream->is_in_gap &= kind == PD_STEP_START || kind == PD_STEP_GAP;
	if (!trace->has_timestamps || count - stream->first_untimed > PD_MOST_WAITING_STEPS)
		stream->first_untimed = count;
	if (!trace->has_cycles || count - stream->first_uncounted > PD_MOST_WAITING_STEPS)
		stream->first_uncounted = count;
	return step;
}

void pd_stream_add_gap(struct pd_stream *stream, enum pd_gap cause, u64 ip)
{
	struct pd_step *step = pd_stream_add(stream, PD_STEP_GAP, ip);

	if (!step)
		return;
	if (cause == PD_GAP_NO_CODE) {
		const struct pd_mapping *mapping = pd_sideband_mapping(
			&stream->trace->sideband, pd_stream_maps(stream, ip), ip);

		step->gap.dso = mapping ? mapping->dso : NULL;
		if (stream->now.tid == -1 && step->cpumode == PD_CPUMODE_USER)
			cause = PD_GAP_NO_THREAD;
	}
	step->gap.cause = cause;
	/* The store counts what the kernel lost. */
	step->gap.is_counted =
		cause == PD_GAP_TRUNCATED || (stream->is_in_gap && cause != PD_GAP_OVERFLOW);
	stream->is_in_gap = cause != PD_GAP_TRUNCATED && cause != PD_GAP_OVERFLOW;
	stream->first_uncounted = stream->steps.count;
}

static u64 instructions_since(const struct pd_stream *stream, size_t first)
{
	u64 sum = 0;

	for (size_t i = first; i < stream->steps.count; i++)
		if (stream->steps.items[i].kind == PD_STEP_BLOCK)
			sum += stream->steps.items[i].block.count;
	return sum;
}

static u64 share_of(u64 amount, u64 part, u64 whole)
{
	return part >= whole ? amount : (u64)((double)amount * (double)part / (double)whole);
}

static void spread_time(struct pd_stream *stream, u64 clock)
{
	u64 all = instructions_since(stream, stream->first_untimed), before = 0;
	u64 start = stream->clock_is_old ? clock : PD_MIN(stream->now.clock, clock);
	bool goes_by_time = pd_trace_goes_by_time(stream->trace);

	for (size_t i = stream->first_untimed; i < stream->steps.count; i++) {
		struct pd_step *step = &stream->steps.items[i];

		/* An interrupt that no block follows is what the timestamp came with. */
		if (before || (!all && step->kind == PD_STEP_INTERRUPT))
			step->clock = start + share_of(clock - start, before, all);
		else
			step->clock = start;
		step->when = goes_by_time ? step->clock : step->when;
		before += step->kind == PD_STEP_BLOCK ? step->block.count : 0;
	}
	stream->first_untimed = stream->steps.count;
}

static u64 clock_of(const struct pd_trace *trace, u64 timestamp)
{
	return trace->has_time ? pd_time_of_cycles(&trace->time_conv, timestamp) : timestamp;
}

void pd_stream_tick(struct pd_stream *stream, u64 timestamp)
{
	u64 clock = clock_of(stream->trace, timestamp);

	if (clock < stream->now.clock && stream->now.clock - clock < MOST_DRIFT)
		clock = stream->now.clock;
	spread_time(stream, clock);
	stream->now.clock = clock;
	stream->clock_is_old = false;
	if (pd_trace_goes_by_time(stream->trace)) {
		stream->now.when = clock;
		follow_thread(stream);
	}
}

void pd_stream_foresee(struct pd_stream *stream, u64 timestamp)
{
	if (pd_trace_goes_by_time(stream->trace))
		look_at(stream, clock_of(stream->trace, timestamp));
}

void pd_stream_count_cycles(struct pd_stream *stream, u64 cycles)
{
	struct pd_step *steps = stream->steps.items, *last = pd_stream_last(stream);
	size_t first = stream->first_uncounted, count = stream->steps.count;

	while (first < count && steps[first].kind != PD_STEP_BLOCK)
		first++;
	if (first < count && cycles) {
		steps[first].block.cycles = cycles;
		steps[first].block.counted_steps = (u16)(count - first);
	} else if (last && last->kind == PD_STEP_BLOCK) {
		last->block.cycles += cycles; /* they were spent after its own count */
	}
	stream->first_uncounted = count;
}

void pd_stream_pause(struct pd_stream *stream)
{
	/* Steps that have had no time at all still wait for the first. */
	if (stream->now.clock)
		stream->first_untimed = stream->steps.count;
	stream->first_uncounted = stream->steps.count;
	stream->clock_is_old = true;
}

/* Until the first tick, the run may have started at any time before its end. */
const struct pd_maps *pd_stream_maps(const struct pd_stream *stream, u64 address)
{
	const struct pd_sideband *sideband = &stream->trace->sideband;

	if (stream->clock_is_old && !pd_sideband_mapping(sideband, stream->view.maps, address))
		return pd_sideband_view(sideband, stream->now.pid, stream->piece.when).maps;
	return stream->view.maps;
}

static struct pd_span code_at(struct pd_stream *stream, u64 address)
{
	struct pd_sideband *sideband = &stream->trace->sideband;
	struct pd_code_window *window = &stream->code[(address >> 12) % PD_COUNT(stream->code)];
	const struct pd_maps *maps = pd_stream_maps(stream, address);

	if (window->maps != maps || address - window->address >= window->bytes.size)
		*window = (struct pd_code_window){ .maps = maps,
						   .address = address,
						   .bytes = pd_sideband_code(sideband, maps,
									     address) };
	return window->bytes.size
		       ? pd_span_after(window->bytes, (size_t)(address - window->address))
		       : pd_span_of("");
}

size_t pd_stream_read_code(struct pd_stream *stream, u64 address, u8 *bytes, size_t size)
{
	size_t copied = 0;

	for (struct pd_span code;
	     copied < size && (code = code_at(stream, address + copied)).size;) {
		size_t more = PD_MIN(code.size, size - copied);

		memcpy(bytes + copied, code.data, more);
		copied += more;
	}
	return copied;
}

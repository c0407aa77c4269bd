/*
 * The trace of one CPU or thread, on its way from bytes to steps. Its decoder takes the bytes, adds
 * steps, and says when the clock ticks. The stream gives each step its thread and its time.
 *
 * A timestamp or a cycle count tells of the steps before it, which therefore wait for it:
 *
 *	steps   [ taken | ready       | waiting ]
 *	                ^ next        ^ pd_stream_ready()
 */
#pragma once

#include "convert/resolve/itrace/step.h"
#include "convert/resolve/itrace/trace.h"

/* No more steps than this wait for a timestamp or a cycle count. */
#define PD_MOST_WAITING_STEPS 1024

struct pd_stream {
	struct pd_trace *trace;
	u32 key; /* the decoder's, or else the number of its queue */
	void *state;
	bool is_open, has_ended;

	struct pd_spooled_list pieces;
	struct pd_piece piece; /* what is left of the current one */
	struct pd_buffer window;
	size_t used; /* of the window; the decoder moves it on */

	PD_VECTOR(struct pd_step) steps;
	size_t next, first_untimed, first_uncounted;
	struct pd_step now; /* the time and thread of the next step */
	bool clock_is_old;  /* tracing has stopped since its last tick */
	bool is_in_gap; /* nothing has run since the last, so one more would count as part of it */

	s32 context_tid, arrived_tid; /* as the trace and the switches say; or -1 */
	struct pd_spooled_list arrivals;
	struct pd_cpu_arrival next_arrival;
	struct pd_code_view view;
	struct pd_code_window {
		const struct pd_maps *maps;
		u64 address;
		struct pd_span bytes;
	} code[16];

	/* For whoever takes the steps. */
	struct pd_traced_thread *thread;
	struct pd_countdown { /* to the next sample of a period */
		u64 unsampled, next_time;
	} countdown;
};

/* Appends @piece to the stream with that key, which is made if need be. */
bool pd_stream_add_piece(struct pd_trace *trace, u32 key, const struct pd_piece *piece);
bool pd_stream_open(struct pd_stream *stream);
/* Decodes until @wanted steps are ready, or to the end. */
void pd_stream_fill(struct pd_stream *stream, size_t wanted);
void pd_stream_free(struct pd_stream *stream);

/* The last step always waits, since its decoder may yet learn where it led. */
static inline size_t pd_stream_ready(const struct pd_stream *stream)
{
	size_t count = stream->steps.count;

	if (stream->has_ended || !count)
		return count;
	return PD_MIN(count - 1, PD_MIN(stream->first_untimed, stream->first_uncounted));
}

/* The rest is for decoders. */

enum pd_refill {
	PD_REFILL_ENDED,
	PD_REFILL_CONTINUED,
	PD_REFILL_RESTARTED, /* the unread bytes were dropped, as the new ones do not follow on */
};

static inline struct pd_span pd_stream_unread(const struct pd_stream *stream)
{
	return pd_span_after(pd_buffer_span(&stream->window), stream->used);
}

/* Whether the next refill will end or restart. */
bool pd_stream_is_at_break(const struct pd_stream *stream);
enum pd_refill pd_stream_refill(struct pd_stream *stream);

/* A new step at @ip, until the next one is added. NULL on failure. */
struct pd_step *pd_stream_add(struct pd_stream *stream, enum pd_step_kind kind, u64 ip);
/* @ip is where code was wanted, for PD_GAP_NO_CODE. */
void pd_stream_add_gap(struct pd_stream *stream, enum pd_gap cause, u64 ip);

/* NULL if there is none. */
static inline struct pd_step *pd_stream_last(struct pd_stream *stream)
{
	return stream->steps.count ? &stream->steps.items[stream->steps.count - 1] : NULL;
}

/* The steps so far had run by @timestamp. Those since the last tick are spread up to it. */
void pd_stream_tick(struct pd_stream *stream, u64 timestamp);
/* Code is read as it was at @timestamp, ahead of the tick. */
void pd_stream_foresee(struct pd_stream *stream, u64 timestamp);
/* The blocks since the last count took @cycles. */
void pd_stream_count_cycles(struct pd_stream *stream, u64 cycles);
/* Tracing has stopped, so the next tick and count say nothing about the steps so far. */
void pd_stream_pause(struct pd_stream *stream);
/* The trace itself names the thread. */
void pd_stream_set_context(struct pd_stream *stream, s32 tid);

/* The maps that have the current thread's code at @address: usually @view's. */
const struct pd_maps *pd_stream_maps(const struct pd_stream *stream, u64 address);
/* Copies up to @size bytes of the current thread's code, and returns how many there were. */
size_t pd_stream_read_code(struct pd_stream *stream, u64 address, u8 *bytes, size_t size);

/* One capture's hardware trace: what its decoders share, and what a decoder is. */
#pragma once

#include "convert/resolve/itrace/sideband.h"
#include "convert/resolve/itrace/store.h"

struct pd_stream;

struct pd_trace {
	struct pd_capture *capture;
	const struct pd_trace_decoder *decoder;
	PD_VECTOR(u64) info; /* the words of AUXTRACE_INFO */
	struct pd_time_conv time_conv;

	/* The decoder's @configure sets these. */
	const struct pd_event *event; /* that recorded the trace, or NULL */
	bool has_timestamps;	      /* of any clock */
	bool has_time;		      /* they convert to the capture's time */
	bool has_cycles;

	struct pd_aux_store store;
	struct pd_sideband sideband;
	PD_VECTOR(struct pd_stream *) streams;
	struct pd_hash streams_by_key;
};

struct pd_trace_decoder {
	const char *title;
	const char *missing_package; /* if set, this build cannot decode it */
	bool is_sampled;	     /* it gives single operations, and not the flow */
	bool (*is_trace_event)(const struct pd_trace *trace, const struct pd_event *event);
	void (*configure)(struct pd_trace *trace);
	/* May be NULL. Passes @piece on to streams, if its queue has not just one. */
	bool (*distribute)(struct pd_trace *trace, const struct pd_piece *piece);

	size_t state_size; /* of a stream's state, which starts zeroed */
	bool (*open)(struct pd_stream *stream);
	/* Decodes a little more; false at the end. Streams may do so at the same time. */
	bool (*advance)(struct pd_stream *stream);
	void (*close)(struct pd_stream *stream); /* may be NULL */
};

extern const struct pd_trace_decoder pd_spe_decoder, pd_etm_decoder, pd_pt_decoder;

/* 0 past the end. */
static inline u64 pd_trace_info(const struct pd_trace *trace, u64 index)
{
	return index < trace->info.count ? trace->info.items[index] : 0;
}

static inline u64 pd_trace_config(const struct pd_trace *trace)
{
	return trace->event ? trace->event->attr.config : 0;
}

/* Whether its steps take their place among the records by their own time. */
static inline bool pd_trace_goes_by_time(const struct pd_trace *trace)
{
	return trace->has_time && trace->sideband.is_timed;
}

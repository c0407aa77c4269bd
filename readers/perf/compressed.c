#include "readers/perf/compressed.h"

#include "readers/perf/extent.h"

#define DECOMPRESS_SIZE 131072

/* After a fault nothing can be read until a new frame starts, and perf writes only one. */
static bool break_off(struct pd_inner_stream *inner, const char *fault)
{
	if (fault && !inner->broken)
		pd_capture_damage(inner->capture, inner->offset,
				  "the compressed records%s are lost from here to the end of their "
				  "zstd frame (%s)",
				  inner->part, fault);
	inner->broken = true;
	return false;
}

static void start_frame(struct pd_inner_stream *inner)
{
	if (!pd_decompressor_finished(inner->decompressor))
		break_off(inner, "it is cut short");
	if (!inner->broken)
		return;
	pd_decompressor_free(inner->decompressor);
	inner->decompressor = NULL;
	inner->bytes.count = inner->next = 0;
	inner->broken = false;
}

void pd_inner_start_chunk(struct pd_inner_stream *inner, const struct pd_record *record)
{
	struct pd_cursor cursor = pd_cursor_over(record->body, record->order);

	inner->chunk = record->type == PD_RECORD_COMPRESSED
			       ? record->body
			       : pd_take_bytes(&cursor, pd_take_u64(&cursor));
	inner->offset = record->offset;
	inner->has_more = inner->chunk.size;
	if (inner->decompressor && pd_compression_of(inner->chunk) == PD_ZSTD)
		start_frame(inner);
	if (cursor.overrun)
		break_off(inner, "a wrong length");
	if (!inner->decompressor)
		inner->decompressor = pd_decompressor_new(
			PD_ZSTD, &inner->capture->read.stored_bytes, inner->capture->job);
}

/* Later chunks refer back to the missing ones, and might decode to wrong samples. */
void pd_inner_miss_chunks(struct pd_inner_stream *inner, u64 offset)
{
	inner->offset = offset;
	if (inner->decompressor)
		break_off(inner, "some of it is missing");
}

static bool decompress_more(struct pd_inner_stream *inner)
{
	pd_buffer_shift(&inner->bytes, inner->next);
	inner->next = 0;
	size_t before = inner->bytes.count;

	if (!pd_decompress(inner->decompressor, &inner->chunk, &inner->bytes, DECOMPRESS_SIZE) &&
	    inner->bytes.count == before)
		return break_off(inner, pd_decompressor_fault(inner->decompressor));
	return inner->has_more = inner->bytes.count > before || inner->chunk.size;
}

/* No recorder compresses twice, or compresses a record that has a payload. */
static bool may_be_inner(struct pd_extent extent)
{
	return extent.size >= PD_RECORD_HEADER_SIZE && extent.size <= UINT16_MAX && extent.type &&
	       extent.type != PD_RECORD_AUXTRACE && !pd_is_compressed_type(extent.type);
}

bool pd_inner_next(struct pd_inner_stream *inner, struct pd_record *record)
{
	enum pd_order order = inner->capture->header.order;

	if (inner->broken)
		return false;
	do {
		struct pd_span bytes = pd_span_after(pd_buffer_span(&inner->bytes), inner->next);

		if (bytes.size < PD_RECORD_HEADER_SIZE)
			continue;
		struct pd_extent extent = pd_read_extent(bytes.data, order);

		if (!may_be_inner(extent))
			return break_off(inner, "they hold something that is not a record");
		if (extent.size <= bytes.size) {
			pd_frame_record(record, extent, bytes.data, order, inner->offset);
			inner->next += extent.size;
			return true;
		}
	} while (inner->has_more && decompress_more(inner));
	return false;
}

void pd_inner_finish(const struct pd_inner_stream *inner)
{
	if (inner->next < inner->bytes.count && !inner->broken)
		pd_capture_damage(inner->capture, inner->offset,
				  "the compressed data%s ends inside a record", inner->part);
}

void pd_inner_clear(struct pd_inner_stream *inner)
{
	pd_decompressor_free(inner->decompressor);
	pd_decompressor_free(inner->trace_decompressor);
	pd_buffer_free(&inner->bytes);
	pd_buffer_free(&inner->trace);
	*inner = (struct pd_inner_stream){ inner->capture, .part = inner->part };
}

/* Appends all that @packed holds; false if that is not whole. */
static bool decompress_trace(struct pd_inner_stream *inner, struct pd_span packed)
{
	size_t before;

	do {
		before = inner->trace.count;
		if (!pd_decompress(inner->trace_decompressor, &packed, &inner->trace,
				   DECOMPRESS_SIZE))
			return false;
	} while (packed.size || inner->trace.count > before);
	return pd_decompressor_finished(inner->trace_decompressor);
}

bool pd_unpack_trace(struct pd_inner_stream *inner, struct pd_record *record)
{
	struct pd_capture *capture = inner->capture;
	struct pd_buffer *trace = &inner->trace;

	if (!pd_header_feature(&capture->header, PD_FEATURE_SIMPLEPERF_META_INFO) ||
	    pd_compression_of(record->payload) != PD_ZSTD)
		return true;
	/* One serves all traces, so that the limit on expansion holds for their sum. */
	if (!inner->trace_decompressor)
		inner->trace_decompressor =
			pd_decompressor_new(PD_ZSTD, &capture->read.stored_bytes, capture->job);
	trace->count = 0;
	if (!inner->trace_decompressor || !pd_buffer_append(trace, record->body, capture->job))
		return false;
	if (!decompress_trace(inner, record->payload)) {
		pd_capture_damage(capture, record->offset,
				  "a compressed trace cannot be unpacked, and was left as it is");
		return !pd_failed(capture->job);
	}
	record->body.data = trace->items;
	record->payload = pd_span_after(pd_buffer_span(trace), record->body.size);
	pd_store(trace->items, sizeof(u64), record->payload.size, record->order);
	return true;
}

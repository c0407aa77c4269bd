#include "readers/perf/framing.h"

#include "readers/perf/extent.h"
#include "readers/perf/features.h"
#include "readers/perf/intake.h"

#include <inttypes.h>

#define LARGEST_LIKELY_TYPE 255
/* After damage, this many sound records in a row show where reading can go on. */
#define RECORDS_TO_RESUME 3

/* Peeks at @size bytes if the records hold them, without reading on for a size that is absurd. */
static inline const u8 *peek_within(struct pd_framer *framer, u64 size)
{
	struct pd_input *input = framer->input;

	if (size > framer->end - input->offset ||
	    (input->seekable && size > UINT16_MAX && !pd_input_holds(input, input->offset, size)))
		return NULL;
	struct pd_span bytes = pd_input_peek(input, size);

	return bytes.size >= size ? bytes.data : NULL;
}

/* Whether @count records of known types, or fewer and then the end, start @at bytes ahead. */
static bool records_follow(struct pd_framer *framer, u64 at, int count)
{
	for (const u8 *bytes; count--;) {
		if (!(bytes = peek_within(framer, at + PD_RECORD_HEADER_SIZE)))
			return at && peek_within(framer, at) && !peek_within(framer, at + 1);
		struct pd_extent extent =
			pd_read_extent(bytes + at, framer->input->capture->header.order);

		if (!pd_record_layout(extent.type) || extent.size < PD_RECORD_HEADER_SIZE ||
		    extent.size > UINT16_MAX)
			return false;
		if (extent.type == PD_RECORD_AUXTRACE && at)
			return true;
		at += extent.size;
	}
	return true;
}

static bool is_sound(struct pd_framer *framer, struct pd_extent extent)
{
	return extent.size >= PD_RECORD_HEADER_SIZE &&
	       (extent.type - 1 < LARGEST_LIKELY_TYPE || pd_is_simpleperf_type(extent.type) ||
		records_follow(framer, extent.size, 1));
}

/* Moves on to where records resume, and says whether they do. */
static bool skip_damage(struct pd_framer *framer)
{
	while (peek_within(framer, 1)) {
		pd_input_skip(framer->input, 1);
		if (records_follow(framer, 0, RECORDS_TO_RESUME))
			return true;
	}
	return false;
}

static void recover(struct pd_framer *framer, bool seems_cut)
{
	struct pd_input *input = framer->input;
	u64 start = input->offset;
	bool is_message = pd_span_starts_with(pd_input_peek(input, 8), "[ perf ");

	framer->finished = !skip_damage(framer);
	if (seems_cut && framer->finished && input->offset != framer->end)
		pd_capture_damage(
			input->capture, start,
			"the capture is cut short inside this record%s; all before it was saved",
			framer->part);
	else
		pd_capture_damage(input->capture, start, "skipped %" PRIu64 " bytes%s that are %s",
				  input->offset - start, framer->part,
				  is_message ? "perf's own messages; record without '2>&1'"
					     : "not records");
}

static void finish(struct pd_framer *framer)
{
	struct pd_input *input = framer->input;

	framer->finished = true;
	if (framer->end != PD_UNTIL_END_OF_INPUT && input->offset < framer->end)
		pd_capture_damage(
			input->capture, input->offset,
			"the capture is cut short, with %" PRIu64
			" bytes of records%s and the header features missing; all before was saved",
			framer->end - input->offset, framer->part);
	else
		pd_inner_finish(&framer->inner);
}

/* False if there is no sound record here, in which case it has moved on or finished. */
static inline bool frame_outer(struct pd_framer *framer, struct pd_record *record)
{
	struct pd_input *input = framer->input;
	enum pd_order order = input->capture->header.order;
	const u8 *bytes = peek_within(framer, PD_RECORD_HEADER_SIZE);

	if (!bytes) {
		if (peek_within(framer, 1))
			recover(framer, true);
		else
			finish(framer);
		return false;
	}
	struct pd_extent extent = pd_read_extent(bytes, order);
	bool sound = is_sound(framer, extent);

	bytes = sound ? peek_within(framer, extent.size) : NULL;
	if (bytes && extent.type >= PD_RECORD_FIRST_USER) {
		extent.payload_size = pd_payload_size(extent, bytes, order);
		bytes = peek_within(framer, extent.size + extent.payload_size);
	}
	if (!bytes) {
		recover(framer, sound);
		return false;
	}
	pd_frame_record(record, extent, bytes, order, input->offset);
	pd_input_skip(input, (size_t)(extent.size + extent.payload_size));
	return true;
}

/* simpleperf cuts a record that is too long into SPLIT bodies. True once @record is the whole. */
static bool join_split(struct pd_framer *framer, struct pd_record *record)
{
	struct pd_buffer *joined = &framer->joined;

	if (record->type == PD_RECORD_SIMPLEPERF_SPLIT) {

		pd_buffer_append(joined, record->body, framer->input->capture->job);
		return false;
	}
	size_t size = joined->count;
	struct pd_extent extent = size >= PD_RECORD_HEADER_SIZE
					  ? pd_read_extent(joined->items, record->order)
					  : (struct pd_extent){ 0 };

	joined->count = 0;
	if (extent.size < PD_RECORD_HEADER_SIZE || extent.size > size ||
	    pd_is_wrapper_type(extent.type) ||
	    (extent.type < PD_RECORD_FIRST_USER && size > UINT16_MAX)) {
		pd_capture_damage(framer->input->capture, record->offset,
				  "the pieces of a split record do not add up");
		return false;
	}
	extent.size = size;
	pd_frame_record(record, extent, joined->items, record->order, record->offset);
	return true;
}

static bool is_feature_piece(const struct pd_record *record)
{
	return record->type == PD_RECORD_FINISHED_ROUND &&
	       record->body.size >= PD_PIECE_HEADER_SIZE &&
	       pd_span_starts_with(record->body, PD_PIECE_MAGIC);
}

static void join_feature(struct pd_framer *framer, const struct pd_record *record)
{
	struct pd_capture *capture = framer->input->capture;
	struct pd_cursor cursor =
		pd_cursor_over(pd_span_after(record->body, strlen(PD_PIECE_MAGIC)), record->order);
	u32 id = pd_take_u32(&cursor), more = pd_take_u32(&cursor);

	if (id < PD_FEATURE_LIMIT &&
	    pd_buffer_append(&framer->joined, pd_cursor_rest(&cursor), capture->job) && !more)
		pd_take_in_feature(capture, id, &framer->joined);
}

/* True if @record is, or has become, one with content of its own. */
static bool unwrap(struct pd_framer *framer, struct pd_record *record)
{
	if (record->type == PD_RECORD_SIMPLEPERF_SPLIT ||
	    record->type == PD_RECORD_SIMPLEPERF_SPLIT_END)
		return join_split(framer, record);
	if (record->type == PD_RECORD_AUXTRACE)
		return pd_unpack_trace(&framer->inner, record);
	if (pd_is_compressed_type(record->type))
		pd_inner_start_chunk(&framer->inner, record);
	else if (is_feature_piece(record))
		join_feature(framer, record);
	else
		return true;
	return false;
}

static bool start_sequel(struct pd_framer *framer)
{
	u64 offset = framer->sequel.offset;

	if (!offset)
		return false;
	framer->sequel.offset = 0;
	framer->end = framer->sequel.end;
	framer->finished = false;
	pd_inner_clear(&framer->inner);
	return pd_input_seek(framer->input, offset);
}

static bool next_record(struct pd_source *source, struct pd_record *record)
{
	struct pd_framer *framer = (struct pd_framer *)source;
	struct pd_capture *capture = framer->input->capture;

	while (!pd_failed(capture->job) && (!framer->finished || start_sequel(framer))) {
		bool framed =
			(framer->inner.decompressor && pd_inner_next(&framer->inner, record)) ||
			frame_outer(framer, record);

		if (framed && (record->type < PD_RECORD_FIRST_USER || unwrap(framer, record)) &&
		    pd_take_in_record(capture, record))
			return true;
	}
	return false;
}

/* Nearly every record is a sample that has already been read in whole. */
static size_t next_samples(struct pd_source *source, struct pd_record *records)
{
	struct pd_framer *framer = (struct pd_framer *)source;
	struct pd_input *input = framer->input;
	struct pd_capture *capture = input->capture;
	const u8 *bytes = pd_input_peek(input, 0).data;
	size_t ready = (size_t)PD_MIN(pd_input_peek(input, 0).size, framer->end - input->offset);
	size_t count = 0, used = 0;

	if (framer->finished || framer->inner.decompressor || pd_failed(capture->job))
		return 0;
	while (count < PD_BATCH_RECORDS && ready - used >= PD_RECORD_HEADER_SIZE) {
		struct pd_extent extent = pd_read_extent(bytes + used, capture->header.order);

		if (extent.type != PD_RECORD_SAMPLE || extent.size < PD_RECORD_HEADER_SIZE ||
		    extent.size > ready - used)
			break;
		pd_frame_record(&records[count], extent, bytes + used, capture->header.order,
				input->offset + used);
		used += (size_t)extent.size;
		count += pd_take_in_record(capture, &records[count]);
	}
	pd_input_skip(input, used);
	return count;
}

void pd_framer_free(struct pd_framer *framer)
{
	if (!framer)
		return;
	pd_input_close(framer->input);
	pd_inner_clear(&framer->inner);
	pd_buffer_free(&framer->joined);
	pd_free(framer);
}

static void close_framer(struct pd_source *source)
{
	pd_framer_free((struct pd_framer *)source);
}

struct pd_framer *pd_framer_new(struct pd_input *input)
{
	struct pd_framer *framer = pd_new(struct pd_framer, input->capture->job);

	if (!framer) {
		pd_input_close(input);
		return NULL;
	}
	framer->source = (struct pd_source){ next_record, close_framer, next_samples };
	framer->input = input;
	framer->inner = (struct pd_inner_stream){ input->capture, .part = framer->part };
	framer->end = PD_UNTIL_END_OF_INPUT;
	return framer;
}

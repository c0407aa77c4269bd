#include "readers/perf/framing.h"

#include "readers/perf/damage.h"
#include "readers/perf/features.h"
#include "readers/perf/intake.h"
#include "readers/perf/plausible.h"

#include <inttypes.h>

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
static bool frame_outer(struct pd_framer *framer, struct pd_record *record)
{
	struct pd_input *input = framer->input;
	struct pd_extent extent;

	if (!pd_framer_peek(framer, 1)) {
		finish(framer);
		return false;
	}
	if (!pd_find_extent(framer, &extent))
		return false;
	pd_frame_record(record, extent, pd_input_peek(input, 0).data, input->capture->header.order,
			input->offset);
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

static void note_time(struct pd_framer *framer, const struct pd_record *record)
{
	if (record->time && record->time != PD_NO_TIME)
		framer->last_time = record->time;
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
		    pd_take_in_record(capture, record)) {
			note_time(framer, record);
			return true;
		}
	}
	return false;
}

/* Nearly every record is a sample that is beyond suspicion, and has been read in whole. */
static size_t next_samples(struct pd_source *source, struct pd_record *records)
{
	struct pd_framer *framer = (struct pd_framer *)source;
	struct pd_input *input = framer->input;
	struct pd_capture *capture = input->capture;
	const u8 *bytes = pd_input_peek(input, 0).data;
	size_t ready = (size_t)PD_MIN(pd_input_peek(input, 0).size, framer->end - input->offset);
	size_t count = 0, used = 0;

	if (framer->finished || framer->inner.decompressor || capture->events_need_features ||
	    pd_failed(capture->job) || ready < PD_RECORD_HEADER_SIZE)
		return 0;
	const enum pd_order order = capture->header.order;
	struct pd_extent extent = pd_read_extent(bytes, order);

	for (; count < PD_BATCH_RECORDS; count++) {
		struct pd_record *record = &records[count];

		if (extent.type != PD_RECORD_SAMPLE || extent.size < PD_RECORD_HEADER_SIZE ||
		    extent.size + PD_RECORD_HEADER_SIZE > ready - used)
			break;
		size_t end = used + (size_t)extent.size;

		pd_frame_record(record, extent, bytes + used, order, input->offset + used);
		const struct pd_event *event = pd_event_of_sample(capture, record);

		extent = pd_read_extent(bytes + end, order);
		if (!event || !pd_sample_is_exact(event, record) || !pd_is_likely_header(extent))
			break;
		pd_take_in_sample_of(capture, event, record);
		used = end;
	}
	if (count)
		note_time(framer, &records[count - 1]);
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

struct pd_framer *pd_framer_open_part(int fd, const char *name, struct pd_capture *capture,
				      struct pd_progress progress)
{
	struct pd_input *input = pd_input_open(fd, capture, progress);
	struct pd_framer *framer = input ? pd_framer_new(input) : NULL;

	if (!framer)
		return NULL;
	snprintf(framer->part, sizeof(framer->part), " of %.40s", name);
	capture->header.file_date = PD_MAX(capture->header.file_date, input->date);
	return framer;
}

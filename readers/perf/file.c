/* File mode: a header that points at the attrs, the records and, after those, the features. */
#include "readers/perf/framing.h"

#include "format/layout/binary.h"
#include "readers/perf/damage.h"
#include "readers/perf/features.h"
#include "readers/perf/magic.h"
#include "readers/source.h"

#include <inttypes.h>

#define HEADER_SIZE_WITHOUT_FEATURES 72
#define EVENT_TYPE_NAME_SIZE 64
#define BITMAP_WORDS (PD_FEATURE_LIMIT / 64)

struct section {
	u64 offset, size;
};

struct header {
	u64 attr_stride;
	struct section attrs, data, event_types;
	u64 features[BITMAP_WORDS];
	u64 end; /* of the last section */
};

static struct section take_section(struct pd_cursor *cursor)
{
	u64 offset = pd_take_u64(cursor);

	return (struct section){ offset, pd_take_u64(cursor) };
}

static bool holds(const struct pd_input *input, struct section section)
{
	return !section.size || pd_input_holds(input, section.offset, section.size);
}

static void note_section(struct header *header, struct section section)
{
	if (section.size)
		header->end = PD_MAX(header->end, section.offset + section.size);
}

static bool read_section(struct pd_input *input, struct section section, struct pd_buffer *bytes)
{
	return pd_input_read_at(input, section.size ? section.offset : 0, section.size, bytes);
}

/*
 * The bitmap is an array of the writer's longs, so from a 32-bit big-endian one each word's
 * halves seem exchanged. Most features have ids below 32, which gives it away.
 */
static void take_feature_bitmap(struct pd_cursor *cursor, struct header *header,
				struct pd_capture *capture)
{
	for (int i = 0; i < BITMAP_WORDS; i++)
		header->features[i] = pd_take_u64(cursor);
	u64 first = header->features[0];

	if (cursor->order == PD_LITTLE || pd_count_bits(first >> 32) <= pd_count_bits((u32)first))
		return;
	capture->header.long_size = 4;
	for (int i = 0; i < BITMAP_WORDS; i++)
		header->features[i] = header->features[i] << 32 | header->features[i] >> 32;
}

static bool parse_header(struct pd_input *input, struct header *header)
{
	struct pd_capture *capture = input->capture;
	struct pd_span bytes = pd_input_peek(input, PD_FILE_HEADER_SIZE);
	struct pd_magic magic;

	if (!pd_read_magic(bytes, &magic))
		return pd_capture_refuse(capture, "its 'data' file is not a perf.data file");
	struct pd_cursor cursor = pd_cursor_over(bytes, magic.order);

	capture->header.version = magic.version;
	capture->header.order = capture->header.payload_order = magic.order;
	pd_take_bytes(&cursor, PD_PIPE_HEADER_SIZE);
	header->attr_stride = pd_take_u64(&cursor);
	header->attrs = take_section(&cursor);
	header->data = take_section(&cursor);
	header->event_types = take_section(&cursor);
	if (magic.header_size >= PD_FILE_HEADER_SIZE)
		take_feature_bitmap(&cursor, header, capture);
	if (cursor.overrun)
		return pd_capture_refuse(
			capture, "it is cut short at byte %zu, inside its header; copy it again",
			bytes.size);
	if (magic.header_size < HEADER_SIZE_WITHOUT_FEATURES ||
	    header->data.offset < magic.header_size ||
	    header->attr_stride < PD_ATTR_SIZE_FIRST + PD_SECTION_SIZE ||
	    header->attr_stride > UINT16_MAX)
		return pd_capture_refuse(
			capture,
			"its header is corrupt: it gives a size of %" PRIu64 ", attrs of %" PRIu64
			" bytes and records from byte %" PRIu64,
			magic.header_size, header->attr_stride, header->data.offset);
	return true;
}

/* *@budget stops many events from all claiming the same long list. */
static bool read_event_ids(struct pd_input *input, struct pd_event *event, struct section section,
			   u64 *budget)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer bytes = { 0 };

	if (!holds(input, section) || section.size > *budget) {
		pd_capture_damage(input->capture, section.offset,
				  "the ids of event %" PRIu32 " lie outside the file",
				  event->index);
		return true;
	}
	*budget -= section.size;
	if (!read_section(input, section, &bytes))
		return false;
	for (size_t at = 0; at + sizeof(u64) <= bytes.count; at += sizeof(u64))
		if (!pd_header_add_event_id(
			    &input->capture->header, event,
			    pd_load_u64(bytes.items + at, input->capture->header.order)))
			return false;
	return true;
}

static bool read_events(struct pd_input *input, const struct header *header)
{
	struct pd_capture *capture = input->capture;
	PD_SCOPED(pd_buffer_free) struct pd_buffer bytes = { 0 };
	u64 id_budget = input->size;

	if (!holds(input, header->attrs))
		return pd_capture_refuse(capture,
					 "it ends at byte %" PRIu64
					 ", before the end of the event attrs at byte %" PRIu64
					 " that its records need; copy it again",
					 input->size, header->attrs.offset);
	for (u64 at = 0; at + header->attr_stride <= header->attrs.size;
	     at += header->attr_stride) {
		if (!pd_input_read_at(input, header->attrs.offset + at, header->attr_stride,
				      &bytes))
			return false;
		struct pd_binary_source source =
			pd_binary_source(pd_buffer_span(&bytes), capture->header.order);
		struct pd_attr attr = { 0 };

		pd_describe_attr(&(struct pd_walk){ .source = &source.end }, &attr,
				 (u32)header->attr_stride - PD_SECTION_SIZE);
		struct pd_event *event = pd_capture_add_event(capture, &attr);

		if (!event ||
		    !read_event_ids(input, event, take_section(&source.cursor), &id_budget))
			return false;
	}
	return true;
}

static bool read_event_types(struct pd_input *input, struct section section)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer bytes = { 0 };

	if (!holds(input, section))
		return true;
	if (!read_section(input, section, &bytes))
		return false;
	struct pd_cursor cursor =
		pd_cursor_over(pd_buffer_span(&bytes), input->capture->header.order);

	for (size_t i = 0; i < input->capture->header.events.count && pd_cursor_left(&cursor);
	     i++) {
		u64 config = pd_take_u64(&cursor);

		pd_name_event_type(
			input->capture, config,
			pd_span_before_nul(pd_take_bytes(&cursor, EVENT_TYPE_NAME_SIZE)));
	}
	return true;
}

/* simpleperf may keep the first maps and names in a feature, which is then read as records. */
static void start_with(struct pd_framer *framer, struct section *first, struct section records)
{
	framer->sequel.offset = first->offset;
	framer->sequel.end = framer->end;
	framer->end = records.offset + records.size;
	*first = records;
}

/* Returns false if the file does not hold it. */
static bool read_feature(struct pd_framer *framer, struct header *header, u32 id, u64 entry_offset,
			 u64 *budget)
{
	struct pd_input *input = framer->input;
	PD_SCOPED(pd_buffer_free) struct pd_buffer bytes = { 0 };

	if (!pd_input_holds(input, entry_offset, PD_SECTION_SIZE) ||
	    !pd_input_read_at(input, entry_offset, PD_SECTION_SIZE, &bytes))
		return false;
	struct pd_cursor cursor =
		pd_cursor_over(pd_buffer_span(&bytes), input->capture->header.order);
	struct section section = take_section(&cursor);

	/* At offset 0 lies the header, so such an entry has been zeroed. */
	if (!section.offset || !holds(input, section) || section.size > *budget)
		return false;
	*budget -= section.size;
	note_section(header, (struct section){ entry_offset, PD_SECTION_SIZE });
	note_section(header, section);
	if (id == PD_FEATURE_SIMPLEPERF_INIT_MAP && section.size) {
		start_with(framer, &header->data, section);
		return true;
	}
	return read_section(input, section, &bytes) &&
	       pd_take_in_feature(input->capture, id, &bytes);
}

/* Recorders leave stale bytes after the last section, and tapes add zeros. A capture is more. */
static bool check_what_follows(struct pd_input *input, u64 end)
{
	if (end >= input->size)
		return true;
	if (!pd_input_seek(input, end))
		return false;
	/* What follows can be an input of its own if the file can be opened again at its offset. */
	input->can_be_split = input->date && !input->compression &&
			      !input->capture->header.from_stdin &&
			      !strcmp(input->capture->header.container, pd_file_reader.name);
	if (!pd_meets_joined_input(input))
		while (pd_input_peek(input, 1).size && !pd_meets_second_capture(input))
			pd_input_skip(input, 1);
	input->can_be_split = false;
	return !pd_failed(input->capture->job);
}

static bool read_features(struct pd_framer *framer, struct header *header)
{
	struct pd_input *input = framer->input;
	u64 table = header->data.offset + header->data.size, budget = input->size;
	unsigned count = 0, missing = 0;

	note_section(header, header->attrs);
	note_section(header, header->event_types);
	note_section(header, header->data);

	for (u32 id = 0; id < PD_FEATURE_LIMIT; id++)
		if (header->features[id / 64] & PD_BIT(id % 64))
			missing += !read_feature(framer, header, id,
						 table + (u64)count++ * PD_SECTION_SIZE, &budget);
	if (missing)
		pd_capture_damage(input->capture, input->size,
				  "the file ends without %u of its %u header features (host, event "
				  "names, build ids); copy it again",
				  missing, count);
	return !pd_failed(input->capture->job) &&
	       (missing || check_what_follows(input, header->end));
}

bool pd_read_file_header(struct pd_framer *framer, enum pd_header_parts parts)
{
	struct pd_input *input = framer->input;
	struct pd_capture *capture = input->capture;
	struct header header = { 0 };

	if (!pd_check_line_ends(capture, pd_input_peek(input, UINT16_MAX)) ||
	    !parse_header(input, &header) || !pd_input_make_seekable(input))
		return false;
	if (parts == PD_HEADER_ALL &&
	    (!read_events(input, &header) || !read_event_types(input, header.event_types)))
		return false;
	capture->header.data_offset = header.data.offset;
	capture->header.data_size = header.data.size;
	if (!header.data.size)
		pd_capture_damage(capture, input->size,
				  "the recording stops unfinished, as when perf is killed or still "
				  "running; its samples were saved, but it has no header features "
				  "(host, event names, build ids)");
	else if (__builtin_add_overflow(header.data.offset, header.data.size, &framer->end))
		framer->end = INT64_MAX;
	else if (parts >= PD_HEADER_FEATURES && holds(input, header.data) &&
		 !read_features(framer, &header))
		return false;
	return pd_input_seek(input, PD_MIN(header.data.offset, input->size));
}

static struct pd_source *open_file(struct pd_input *input)
{
	struct pd_framer *framer = pd_framer_new(input);

	if (framer && pd_read_file_header(framer, PD_HEADER_ALL))
		return &framer->source;
	pd_framer_free(framer);
	return NULL;
}

static bool is_file(struct pd_span first_bytes)
{
	struct pd_magic magic;

	return pd_read_magic(first_bytes, &magic) && magic.header_size != PD_PIPE_HEADER_SIZE;
}

const struct pd_reader pd_file_reader = { "file", is_file, open_file };

/* The lossless dump. Each line is walked into perf.data's bytes, and taken in like any others. */
#include "format/layout/container.h"
#include "format/layout/dump.h"
#include "readers/perf/features.h"
#include "readers/perf/intake.h"
#include "readers/records/fields.h"
#include "readers/records/objects.h"
#include "readers/source.h"

#include <inttypes.h>

#define LARGEST_PERF_TYPE 255
#define ENOUGH_TO_RECOGNIZE 512

struct dump {
	struct pd_source source;
	struct pd_capture *capture;
	struct pd_object_stream objects;
	struct pd_dump_source fields;
	struct pd_walk walk;
	struct pd_buffer bytes;
	struct pd_binary_sink sink;
};

static bool refuse(struct dump *dump, const char *key, const char *fault)
{
	return pd_dump_refuse(&dump->fields, key, fault);
}

static bool is_word(const struct dump *dump, const char *key)
{
	return json_object_is_type(json_object_object_get(dump->objects.object, key),
				   json_type_string);
}

static struct pd_span take_word(struct dump *dump, const char *key)
{
	return pd_walk_span(&dump->walk, PD_ITEM_STRING, key, 0, NULL);
}

static u32 take_optional(struct dump *dump, const char *key, size_t size)
{
	return pd_walk_has(&dump->walk, key, 0)
		       ? (u32)pd_walk_number(&dump->walk, PD_ITEM_UNSIGNED, key, size, 0)
		       : 0;
}

static bool start_line(struct dump *dump)
{
	if (!pd_next_object(&dump->objects))
		return false;
	dump->walk = pd_dump_source_start(&dump->fields, dump->objects.object, dump->objects.line);
	dump->bytes.count = 0;
	return true;
}

/* From here on, what is walked becomes dump->bytes. */
static struct pd_walk *encode(struct dump *dump)
{
	dump->sink = pd_binary_sink(&dump->bytes, dump->capture->header.order, dump->capture->job);
	dump->walk.sink = &dump->sink.end;
	return &dump->walk;
}

static bool end_line(struct dump *dump)
{
	pd_walk_end(&dump->walk);
	return !dump->walk.misfit || refuse(dump, dump->walk.misfit, "has an impossible value");
}

static bool read_header(struct dump *dump)
{
	struct pd_capture *capture = dump->capture;

	if (!start_line(dump) || !pd_walk_has(&dump->walk, PD_DUMP_VERSION_KEY, 0))
		return pd_capture_refuse(
			capture, "a dump of records starts with a whole line whose type is "
				 "\"" PD_DUMP_HEADER "\"; keep that when you edit or filter");
	u32 version = pd_walk_u32(&dump->walk, PD_DUMP_VERSION_KEY, NULL);

	if (version != PD_DUMP_VERSION)
		return pd_capture_refuse(capture,
					 "it is a dump of version %" PRIu32
					 ", and this pdconv reads version %d; use a newer one",
					 version, PD_DUMP_VERSION);
	if (!pd_span_is(take_word(dump, PD_DUMP_TYPE), PD_DUMP_HEADER))
		return refuse(dump, PD_DUMP_TYPE, "is not \"" PD_DUMP_HEADER "\"");
	struct pd_span order = take_word(dump, PD_DUMP_ORDER);

	capture->header.version = 1;
	capture->header.order = pd_span_is(order, pd_order_name(PD_BIG)) ? PD_BIG : PD_LITTLE;
	capture->header.payload_order = capture->header.order;
	if (!pd_span_is(order, pd_order_name(capture->header.order)))
		return refuse(dump, PD_DUMP_ORDER, "is neither \"little\" nor \"big\"");
	return end_line(dump);
}

static u32 feature_named(struct pd_span name)
{
	u32 id = 0;

	while (id < PD_FEATURE_LIMIT &&
	       !(pd_feature_layout(id) && pd_span_is(name, pd_feature_layout(id)->name)))
		id++;
	return id;
}

static bool read_feature(struct dump *dump)
{
	struct pd_feature_fields fields = { .cpus_available =
						    dump->capture->header.cpus_available };
	bool is_named = is_word(dump, PD_DUMP_FEATURE);
	u32 id = is_named ? feature_named(take_word(dump, PD_DUMP_FEATURE))
			  : pd_walk_u32(&dump->walk, PD_DUMP_FEATURE, NULL);

	if (id >= PD_FEATURE_LIMIT)
		return refuse(dump, PD_DUMP_FEATURE, "names no header feature");
	if (is_named)
		pd_describe_feature(encode(dump), id, &fields);
	else
		pd_walk_span(encode(dump), PD_ITEM_REST, PD_DUMP_BODY, 0, NULL);
	return end_line(dump) && pd_take_in_feature(dump->capture, id, &dump->bytes);
}

/* 0 if there is none. */
static u32 type_named(struct pd_span name)
{
	for (u32 type = 1; type <= PD_RECORD_LAST_SIMPLEPERF;
	     type = type == LARGEST_PERF_TYPE ? PD_RECORD_FIRST_SIMPLEPERF : type + 1)
		if (pd_record_layout(type) && pd_span_is(name, pd_record_layout(type)->name))
			return type;
	return 0;
}

static bool choose_event(struct dump *dump, struct pd_record *record)
{
	u32 index = take_optional(dump, PD_DUMP_EVENT, sizeof(u32));

	if (index < dump->capture->header.events.count)
		record->event = dump->capture->header.events.items[index];
	else if (index || record->type == PD_RECORD_SAMPLE || record->type == PD_RECORD_READ)
		return refuse(dump, PD_DUMP_EVENT, "has no \"attr\" line before this one");
	return true;
}

static bool encode_record(struct dump *dump, struct pd_record *record, bool is_named)
{
	struct pd_record_fields fields = { 0 };

	record->misc = (u16)take_optional(dump, PD_DUMP_MISC, sizeof(u16));
	if (record->type < PD_RECORD_FIRST_USER && !choose_event(dump, record))
		return false;
	if (record->type == PD_RECORD_AUXTRACE)
		pd_walk_span(&dump->walk, PD_ITEM_REST, PD_DUMP_PAYLOAD, 0, &record->payload);
	if (is_named)
		pd_describe_record(encode(dump), record, &fields);
	else
		pd_walk_span(encode(dump), PD_ITEM_REST, PD_DUMP_BODY, 0, NULL);
	record->body = pd_buffer_span(&dump->bytes);
	if (!end_line(dump))
		return false;
	if (record->type == PD_RECORD_AUXTRACE && !pd_record_decode(record, &fields) &&
	    !fields.extra.size && fields.auxtrace.size != record->payload.size)
		return refuse(dump, "size", "is not the number of bytes in the payload");
	return true;
}

/* In perf.data only the id tells a record's event, so the two must agree. */
static bool check_event(struct dump *dump, const struct pd_record *record,
			const struct pd_event *stated)
{
	const struct pd_event *found = record->event;

	if (!stated || found == stated ||
	    (record->type != PD_RECORD_SAMPLE && found->sample_id_size == stated->sample_id_size))
		return true;
	return refuse(dump, PD_DUMP_EVENT, "is not the event that the record's id belongs to");
}

/* False also for a record that has become part of the header. */
static bool read_record(struct dump *dump, u32 type, bool is_named, struct pd_record *record)
{
	*record = (struct pd_record){ .type = type,
				      .order = (u8)dump->capture->header.order,
				      .time = PD_NO_TIME,
				      .offset = dump->objects.offset };
	if (!type || pd_is_wrapper_type(type))
		return refuse(dump, PD_DUMP_TYPE, "names no record that a dump can hold");
	if (!encode_record(dump, record, is_named))
		return false;
	const struct pd_event *stated = record->event;
	bool passes = pd_take_in_record(dump->capture, record);

	if (!check_event(dump, record, stated) || !passes)
		return false;
	return record->body.size <= PD_MAX_BODY_SIZE || pd_has_long_size(type) ||
	       pd_capture_refuse(dump->capture,
				 "line %" PRIu64
				 ": its fields take %zu bytes, and a record holds %d",
				 dump->objects.line, record->body.size, PD_MAX_BODY_SIZE);
}

static bool read_line(struct dump *dump, struct pd_record *record)
{
	if (!is_word(dump, PD_DUMP_TYPE))
		return read_record(dump, pd_walk_u32(&dump->walk, PD_DUMP_TYPE, NULL), false,
				   record);
	struct pd_span type = take_word(dump, PD_DUMP_TYPE);

	if (pd_span_is(type, PD_DUMP_HEADER))
		return refuse(dump, PD_DUMP_TYPE, "starts a second dump; they cannot be joined");
	if (!pd_span_is(type, PD_DUMP_FEATURE))
		return read_record(dump, type_named(type), true, record);
	read_feature(dump);
	return false;
}

static bool next_record(struct pd_source *source, struct pd_record *record)
{
	struct dump *dump = (struct dump *)source;

	while (!pd_failed(dump->capture->job) && start_line(dump))
		if (read_line(dump, record))
			return true;
	return false;
}

static void close_dump(struct pd_source *source)
{
	struct dump *dump = (struct dump *)source;

	pd_object_stream_close(&dump->objects);
	pd_dump_source_free(&dump->fields);
	pd_buffer_free(&dump->bytes);
	pd_free(dump);
}

static struct pd_source *open_dump(struct pd_input *input)
{
	struct dump *dump = pd_new(struct dump, input->capture->job);

	if (!dump) {
		pd_input_close(input);
		return NULL;
	}
	dump->source = (struct pd_source){ next_record, .close = close_dump };
	dump->capture = dump->fields.capture = input->capture;
	dump->objects.input = input;
	if (read_header(dump))
		return &dump->source;
	close_dump(&dump->source);
	return NULL;
}

static bool mentions(struct pd_span text, const char *quoted_key)
{
	return memmem(text.data, PD_MIN(text.size, ENOUGH_TO_RECOGNIZE), quoted_key,
		      strlen(quoted_key));
}

/* One that has lost its header or become an array is claimed too, to say what is wrong with it. */
static bool is_dump(struct pd_span first_bytes)
{
	struct pd_span text = pd_skip_to_json(first_bytes);

	return (pd_span_starts_with(text, "{") || pd_span_starts_with(text, "[")) &&
	       (mentions(text, "\"" PD_DUMP_VERSION_KEY "\"") ||
		mentions(text, "\"" PD_DUMP_MISC "\"") || mentions(text, "\"attr\""));
}

const struct pd_reader pd_records_reader = { "records", is_dump, open_dump };

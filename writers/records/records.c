/* The lossless dump: a normalized capture as JSON lines. */
#include "format/layout/binary.h"
#include "format/layout/dump.h"
#include "writers/record_writer.h"
#include "writers/records/sink.h"

struct dump {
	struct pd_record_writer writer;
	struct pd_dump_sink sink;
	struct pd_walk walk;
};

static void write_number(struct dump *dump, const char *key, u32 number)
{
	pd_walk_u32(&dump->walk, key, &number);
}

static void write_bytes(struct dump *dump, const char *key, struct pd_span bytes)
{
	pd_walk_span(&dump->walk, PD_ITEM_BYTES, key, bytes.size, &bytes);
}

/* Our own words, which need no escaping. Every line has one, so this is worth its speed. */
static void write_word(struct dump *dump, const char *key, const char *word)
{
	char *out = pd_json_start(&dump->sink.json, key);

	dump->sink.json.output->next = stpcpy(stpcpy(stpcpy(out, "\""), word), "\"");
}

static void start_line(struct dump *dump, const char *type)
{
	pd_walk_begin(&dump->walk, PD_ITEM_GROUP, NULL);
	if (type)
		write_word(dump, PD_DUMP_TYPE, type);
}

static bool end_line(struct dump *dump)
{
	struct pd_job *job = dump->sink.json.output->job;

	dump->walk.source = NULL;
	pd_walk_end(&dump->walk);
	pd_output_char(dump->sink.json.output, '\n');
	if (dump->walk.misfit)
		return pd_fail(job, PD_BAD_INPUT, "cannot dump a record whose '%s' does not fit",
			       dump->walk.misfit);
	return !pd_failed(job);
}

static void write_event(struct dump *dump, const struct pd_event *event)
{
	struct pd_attr attr = event->attr;
	size_t next = 0;

	start_line(dump, pd_record_layout(PD_RECORD_ATTR)->name);
	pd_walk_begin(&dump->walk, PD_ITEM_GROUP, "attr");
	pd_describe_attr(&dump->walk, &attr, 0);
	pd_walk_end(&dump->walk);
	pd_walk_list(&dump->walk, "ids", event->ids.count)
		pd_walk_u64(&dump->walk, NULL, &event->ids.items[next++]);
	end_line(dump);
}

static void write_feature(struct dump *dump, const struct pd_header *normal,
			  const struct pd_feature *feature)
{
	const struct pd_feature_layout *layout = pd_feature_layout(feature->id);
	struct pd_feature_fields fields;

	start_line(dump, PD_DUMP_FEATURE);
	if (layout && pd_header_walk_feature(normal, feature, &(struct pd_walk){ 0 }, &fields)) {
		write_word(dump, PD_DUMP_FEATURE, layout->name);
		pd_header_walk_feature(normal, feature, &dump->walk, &fields);
	} else {
		write_number(dump, PD_DUMP_FEATURE, feature->id);
		write_bytes(dump, PD_DUMP_BODY, pd_buffer_span(&feature->bytes));
	}
	end_line(dump);
}

static bool write_head(struct pd_record_writer *self, const struct pd_header *normal)
{
	struct dump *dump = (struct dump *)self;

	start_line(dump, PD_DUMP_HEADER);
	write_number(dump, PD_DUMP_VERSION_KEY, PD_DUMP_VERSION);
	write_word(dump, PD_DUMP_ORDER, pd_order_name(normal->order));
	end_line(dump);
	pd_for_each(event, &normal->events)
		write_event(dump, *event);
	pd_for_each(feature, &normal->features)
		write_feature(dump, normal, feature);
	return !pd_failed(dump->sink.json.output->job);
}

static bool write_record(struct pd_record_writer *self, const struct pd_record *record)
{
	struct dump *dump = (struct dump *)self;
	struct pd_binary_source source = pd_binary_source(record->body, record->order);

	start_line(dump, record->opaque ? NULL : pd_record_layout(record->type)->name);
	if (record->opaque)
		write_number(dump, PD_DUMP_TYPE, record->type);
	write_number(dump, PD_DUMP_MISC, record->misc);
	if (record->event)
		write_number(dump, PD_DUMP_EVENT, record->event->index);
	if (record->opaque) {
		write_bytes(dump, PD_DUMP_BODY, record->body);
	} else {
		dump->walk.source = &source.end;
		pd_describe_record(&dump->walk, record, &(struct pd_record_fields){ 0 });
		dump->walk.source = NULL;
	}
	if (record->payload.size)
		write_bytes(dump, PD_DUMP_PAYLOAD, record->payload);
	return end_line(dump);
}

static void close_dump(struct pd_record_writer *self)
{
	pd_json_free(&((struct dump *)self)->sink.json);
	pd_free(self);
}

static struct pd_record_writer *open_dump(const struct pd_target *target)
{
	struct dump *dump = pd_new(struct dump, target->output->job);

	if (!dump)
		return NULL;
	dump->writer = (struct pd_record_writer){ .wants_head_first = true,
						  .head = write_head,
						  .record = write_record,
						  .close = close_dump };
	pd_dump_sink_init(&dump->sink, target->output);
	dump->walk.sink = &dump->sink.end;
	return &dump->writer;
}

const struct pd_writer pd_records_writer = {
	.name = "records",
	.extensions = { ".records.jsonl" },
	.summary = "every record as a JSON line, which pdconv reads back",
	.open_records = open_dump,
};

/* "json" is one object around the samples; "jsonl" is the samples alone, one a line. */
#include "writers/json/metadata.h"
#include "writers/json/sample.h"

struct json_writer {
	struct pd_consumer consumer;
	const struct pd_target *target;
	struct pd_json json; /* for all around the samples */
	struct pd_json_samples samples;
	bool has_samples;
};

static bool begin_lines(struct pd_consumer *self)
{
	struct json_writer *writer = (struct json_writer *)self;
	bool ready = pd_json_samples_init(&writer->samples, writer->target);

	self->parts = writer->samples.line.selection.parts;
	self->samples_stand_alone = true;
	return ready;
}

static bool write_line(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct json_writer *writer = (struct json_writer *)self;

	pd_json_write_sample(&writer->samples, sample);
	pd_output_char(writer->samples.json.output, '\n');
	return true;
}

static bool begin_object(struct pd_consumer *self)
{
	struct json_writer *writer = (struct json_writer *)self;

	if (!begin_lines(self))
		return false;
	writer->has_samples = writer->target->is_draft;
	if (writer->target->is_draft)
		return true;
	pd_json_init(&writer->json, writer->target->output, PD_JSON_INDENTED);
	pd_json_open(&writer->json, NULL, "{}");
	pd_json_add_preamble(&writer->json, &writer->target->capture->header);
	pd_json_open(&writer->json, "samples", "[]");
	return true;
}

static bool write_element(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct json_writer *writer = (struct json_writer *)self;

	if (writer->has_samples)
		pd_output_char(writer->samples.json.output, ',');
	else
		writer->has_samples = true;
	pd_output_char(writer->samples.json.output, '\n');
	pd_json_write_sample(&writer->samples, sample);
	return true;
}

static bool finish_object(struct pd_consumer *self)
{
	struct json_writer *writer = (struct json_writer *)self;

	/* The ending may name as many files as the samples did, and can take their memory. */
	pd_json_samples_free(&writer->samples);
	writer->samples = (struct pd_json_samples){ 0 };
	pd_json_close(&writer->json);
	pd_json_add_ending(&writer->json, writer->target->capture);
	pd_json_close(&writer->json);
	pd_output_char(writer->target->output, '\n');
	return true;
}

static void close_writer(struct pd_consumer *self)
{
	pd_json_samples_free(&((struct json_writer *)self)->samples);
	pd_json_free(&((struct json_writer *)self)->json);
	pd_free(self);
}

static struct pd_consumer *open_with(const struct pd_target *target, struct pd_consumer hooks)
{
	struct json_writer *writer = pd_new(struct json_writer, target->job);

	if (!writer)
		return NULL;
	writer->consumer = hooks;
	writer->consumer.close = close_writer;
	writer->target = target;
	return &writer->consumer;
}

static struct pd_consumer *open_object(const struct pd_target *target)
{
	return open_with(target, (struct pd_consumer){ .begin = begin_object,
						       .sample = write_element,
						       .finish = finish_object });
}

static struct pd_consumer *open_lines(const struct pd_target *target)
{
	return open_with(target,
			 (struct pd_consumer){ .begin = begin_lines, .sample = write_line });
}

const struct pd_writer pd_json_writer = {
	.name = "json",
	.extensions = { ".json" },
	.summary = "one object: headers, events, samples and a summary",
	.open = open_object,
	.shows_calls = true,
	.write_document = pd_write_json_document,
};

const struct pd_writer pd_jsonl_writer = {
	.name = "jsonl",
	.extensions = { ".jsonl", ".ndjson" },
	.summary = "one sample a line",
	.open = open_lines,
	.shows_calls = true,
	.write_document = pd_write_jsonl_document,
};

#include "convert/library/handle.h"
#include "format/base/text.h"
#include "writers/samples/row.h"

struct pdconv_sample {
	struct pd_consumer consumer;
	struct pdconv *capture;
	int (*visit)(struct pdconv_sample *sample, void *context);
	void *context;
	const struct pd_sample *current;
	struct pd_buffer flat, plain, valid;
	PD_VECTOR(char *) texts; /* of the current sample */
};

/* The pipeline stops for nothing but a failure, so a wish to stop passes for one. */
static bool visit_sample(struct pd_consumer *self, const struct pd_sample *current)
{
	struct pdconv_sample *sample = (struct pdconv_sample *)self;

	sample->current = current;
	bool stops = sample->visit(sample, sample->context);

	while (sample->texts.count)
		pd_free(sample->texts.items[--sample->texts.count]);
	return !stops || pd_fail(&sample->capture->job, PD_OUTPUT_CLOSED, "stopped");
}

enum pdconv_status pdconv_each_sample(struct pdconv *capture,
				      int (*visit)(struct pdconv_sample *sample, void *context),
				      void *context)
{
	struct pdconv_sample sample = { { .parts = PD_ALL_PARTS, .sample = visit_sample },
					capture,
					visit,
					.context = context };

	if (!pd_start_reading(capture))
		return PDCONV_FAILED;
	capture->was_finished =
		pd_pipeline_run(capture->pipeline, &(struct pd_consumer *){ &sample.consumer }, 1);
	if (capture->job.failure == PD_OUTPUT_CLOSED)
		capture->job.failure = PD_NO_FAILURE;
	pd_buffer_free(&sample.flat);
	pd_buffer_free(&sample.plain);
	pd_buffer_free(&sample.valid);
	pd_free(sample.texts.items);
	return pd_status_of(capture);
}

static struct pd_value member_named(const struct pd_sample *sample, const struct pd_field *field,
				    const char *name)
{
	pd_for_each(member, &sample->sampled_event->dynamic_names[field->group])
		if (!strcmp((*member)->text, name))
			return pd_member_value(
				&(struct pd_selected){ .field = field, .member = *member }, sample);
	return PD_NO_VALUE;
}

static struct pd_value value_named(struct pdconv_sample *sample, const struct pd_sample *of,
				   const char *name)
{
	const char *dot = strchrnul(name, '.');
	const struct pd_field *field =
		pd_field_named((struct pd_span){ (const u8 *)name, (size_t)(dot - name) });

	if (!field || (*dot != 0) != (field->shape == PD_SHAPE_DYNAMIC))
		return PD_NO_VALUE;
	return *dot ? member_named(of, field, dot + 1)
		    : pd_cell_value(&(struct pd_selected){ .field = field }, of, &sample->flat);
}

static const char *text_of(struct pdconv_sample *sample, struct pd_value value)
{
	struct pd_job *job = &sample->capture->job;

	sample->plain.count = sample->valid.count = 0;
	if (value.kind == PD_ABSENT || !pd_append_value(&sample->plain, value, '.', job) ||
	    !pd_append_utf8(&sample->valid, pd_buffer_span(&sample->plain), job))
		return NULL;
	char *text = pd_format(job, "%s", pd_buffer_text(&sample->valid));

	if (text && pd_push(&sample->texts, text, job))
		return text;
	pd_free(text);
	return NULL;
}

int pdconv_sample_number(struct pdconv_sample *sample, const char *field, uint64_t *number)
{
	struct pd_value value = value_named(sample, sample->current, field);
	bool is_number = value.kind == PD_UNSIGNED || value.kind == PD_SIGNED ||
			 value.kind == PD_HEX || value.kind == PD_SECONDS;

	*number = is_number ? value.number : 0;
	return is_number;
}

const char *pdconv_sample_text(struct pdconv_sample *sample, const char *field)
{
	return text_of(sample, value_named(sample, sample->current, field));
}

size_t pdconv_sample_depth(const struct pdconv_sample *sample)
{
	return sample->current->depth;
}

/* A frame has the fields that a sample taken there would have. */
const char *pdconv_frame_text(struct pdconv_sample *sample, size_t frame, const char *field)
{
	struct pd_sample there = *sample->current;
	const struct pd_field *known = pd_field_named(pd_span_of(field));

	if (frame >= there.depth || !known || known->recorded_by != PD_SAMPLE_IP)
		return NULL;
	there.frame = there.callchain[frame];
	there.raw.ip = there.frame.ip;
	there.recorded = PD_SAMPLE_IP;
	there.srcline = NULL;
	return text_of(sample, value_named(sample, &there, field));
}

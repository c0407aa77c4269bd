/* Samples, one at a time, and their fields by name. */
#include "convert/library/handle.h"

/* Any field may be asked for; source lines come by PDCONV_SRCLINE. */
#define PARTS (PD_USUAL_PARTS | PD_PART_STACK_DUMP | PD_PART_TRACE_TEXT)

struct pdconv_sample *pdconv_next_sample(struct pdconv *capture)
{
	if (pdconv_error(capture) || (!capture->is_being_pulled && !pd_start_reading(capture)))
		return NULL;
	capture->is_being_pulled = true;
	pd_arena_free(&capture->sample.texts);
	capture->sample.current = pd_pipeline_next(capture->pipeline, PARTS);
	return capture->sample.current ? &capture->sample : NULL;
}

enum pdconv_status pdconv_each_sample(struct pdconv *capture,
				      int (*visit)(struct pdconv_sample *sample, void *context),
				      void *context)
{
	if (!pd_start_reading(capture))
		return PDCONV_FAILED;
	capture->is_being_pulled = true;
	for (struct pdconv_sample *sample; (sample = pdconv_next_sample(capture));)
		if (visit(sample, context))
			break;
	return pdconv_status(capture);
}

/* A field with members has a value only for each of them. */
static struct pd_value value_named(struct pdconv_sample *sample, const char *name)
{
	struct pd_field_ref ref = { .field = pd_field_named(pd_span_of(name)) };
	struct pd_site site = pd_site_of(sample->current);

	if (!ref.field)
		ref = pd_field_ref_named(pd_span_of(name), sample->context.job);
	if (!ref.field || (ref.field->shape == PD_SHAPE_DYNAMIC && !ref.member))
		return PD_NO_VALUE;
	return pd_field_value(&ref, &sample->context, &site);
}

static const char *text_of(struct pdconv_sample *sample, struct pd_value value)
{
	const char *text = pd_text_for_caller(sample->capture, value);
	size_t size = text ? strlen(text) + 1 : 0;
	char *kept = text ? pd_arena_alloc(&sample->texts, size, sample->context.job) : NULL;

	return kept ? memcpy(kept, text, size) : NULL;
}

int pdconv_sample_number(struct pdconv_sample *sample, const char *field, uint64_t *number)
{
	return pd_number_for_caller(value_named(sample, field), number);
}

const char *pdconv_sample_text(struct pdconv_sample *sample, const char *field)
{
	return text_of(sample, value_named(sample, field));
}

size_t pdconv_sample_depth(const struct pdconv_sample *sample)
{
	return sample->current->depth;
}

const char *pdconv_frame_text(struct pdconv_sample *sample, size_t frame, const char *field)
{
	const struct pd_field *known = pd_field_named(pd_span_of(field));

	if (frame >= sample->current->depth || !known || known->source != PD_OF_FRAME)
		return NULL;
	struct pd_site site = { .sample = sample->current,
				.frame = &pd_callchain(sample->current)[frame] };

	return text_of(sample, known->get(&sample->context, &site));
}

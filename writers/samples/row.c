#include "writers/samples/row.h"

#include "format/base/digits.h"

/* Outermost first and joined by ';', as flame graph tools have it. */
static void flatten_callchain(const struct pd_sample *sample, struct pd_buffer *text)
{
	struct pd_job *job = sample->capture->job;

	for (size_t i = sample->depth; i--;) {
		const struct pd_frame *frame = &sample->callchain[i];

		if (frame->dso && !frame->symbol) {
			pd_buffer_append(text, pd_name_span(frame->dso->name), job);
			pd_buffer_append(text, pd_span_of("+"), job);
		}
		pd_append_value(text,
				frame->symbol ? pd_frame_symbol(frame) : pd_hex(frame->offset), '.',
				job);
		pd_buffer_append(text, pd_span_of(i ? ";" : ""), job);
	}
}

/* FROM/TO/PREDICTION/CYCLES, newest first. */
static void flatten_branches(const struct pd_sample *sample, struct pd_buffer *text)
{
	for (size_t i = 0; i < sample->branch_count; i++) {
		const struct pd_raw_branch *branch = &sample->branches[i].raw;
		char entry[4 * PD_NUMBER_ROOM] = " ";
		char *end = pd_put_hex(entry + (i > 0), branch->from);

		end = pd_put_hex(pd_put_literal(end, "/"), branch->to);
		end = stpcpy(end, branch->mispredicted ? "/M/" : branch->predicted ? "/P/" : "/-/");
		end = pd_put_unsigned(end, branch->cycles);
		pd_buffer_append(text, (struct pd_span){ (const u8 *)entry, (size_t)(end - entry) },
				 sample->capture->job);
	}
}

struct pd_value pd_flatten(const struct pd_field *field, const struct pd_sample *sample,
			   struct pd_buffer *scratch)
{
	if (field->shape == PD_SHAPE_DATA_SRC)
		return sample->access ? pd_hex(sample->access->raw) : PD_NO_VALUE;
	scratch->count = 0;
	if (field->shape == PD_SHAPE_CALLCHAIN)
		flatten_callchain(sample, scratch);
	else
		flatten_branches(sample, scratch);
	return scratch->count ? pd_span_value(PD_TEXT, pd_buffer_span(scratch)) : PD_NO_VALUE;
}

#include "format/model/field_text.h"

#include "format/base/digits.h"
#include "format/base/text.h"

#include <inttypes.h>

void pd_field_context_free(struct pd_field_context *context)
{
	pd_buffer_free(&context->text);
	pd_hash_free(&context->names);
	if (context->has_parents)
		regfree(&context->parents);
	context->has_parents = false;
}

struct pd_value pd_word_name(struct pd_field_context *context, const char *word)
{
	struct pd_hash_entry *entry =
		pd_hash_add(&context->names, UINT64_MAX, (uintptr_t)word, context->job);

	if (entry && !entry->pointer)
		entry->pointer = (void *)pd_intern_text(context->job, word);
	return pd_name_value(entry ? entry->pointer : NULL);
}

/* As in perf, a file goes without its folder, which differs from build to build. */
static const struct pd_name *format_place(struct pd_job *job, enum pd_place_form form,
					  const char *name, u64 number)
{
	const char *file = pd_file_name(name);

	switch (form) {
	case PD_SYMBOL_AND_OFFSET:
		return pd_intern_format(job, "%s+0x%" PRIx64, name, number);
	case PD_SYMBOL_AND_RANGE:
		return pd_intern_format(job, "%s+0x%" PRIx64 "..0x%" PRIx32, name, number >> 32,
					(u32)number);
	case PD_FILE_AND_LINE:
		return pd_intern_format(job, "%s:%" PRIu64, file, number);
	default:
		return pd_intern_text(job, file);
	}
}

struct pd_value pd_place_name(struct pd_field_context *context, enum pd_place_form form,
			      const struct pd_name *name, u64 number)
{
	struct pd_hash_entry *entry =
		pd_hash_add(&context->names, (u64)form << 32 | name->id, number, context->job);

	if (entry && !entry->pointer)
		entry->pointer = (void *)format_place(context->job, form, name->text, number);
	return pd_name_value(entry ? entry->pointer : NULL);
}

static void append(struct pd_field_context *context, struct pd_span text)
{
	pd_buffer_append(&context->text, text, context->job);
}

static struct pd_value text_so_far(const struct pd_field_context *context)
{
	return pd_span_value(PD_TEXT, pd_buffer_span(&context->text));
}

struct pd_value pd_callchain_text(struct pd_field_context *context, const struct pd_sample *sample)
{
	context->text.count = 0;
	for (size_t i = sample->depth; i--;) {
		const struct pd_frame *frame = &pd_callchain(sample)[i];

		if (frame->dso && !frame->symbol) {
			append(context, pd_name_span(frame->dso->name));
			append(context, pd_span_of("+"));
		}
		pd_append_value(&context->text, pd_symbol_or_offset(frame), '.', context->job);
		append(context, pd_span_of(i ? ";" : ""));
	}
	return context->text.count ? text_so_far(context) : PD_NO_VALUE;
}

struct pd_value pd_branches_text(struct pd_field_context *context, const struct pd_sample *sample)
{
	context->text.count = 0;
	for (size_t i = 0; i < sample->details->branch_count; i++) {
		const struct pd_raw_branch *branch = &sample->details->branches[i].raw;
		char entry[4 * PD_NUMBER_ROOM] = " ";
		char *end = pd_put_hex(entry + (i > 0), branch->from);

		end = pd_put_hex(pd_put_literal(end, "/"), branch->to);
		end = stpcpy(end, branch->mispredicted ? "/M/" : branch->predicted ? "/P/" : "/-/");
		end = pd_put_unsigned(end, branch->cycles);
		append(context, (struct pd_span){ (const u8 *)entry, (size_t)(end - entry) });
	}
	return context->text.count ? text_so_far(context) : PD_NO_VALUE;
}

void pd_append_members(struct pd_buffer *text, const struct pd_sample *sample,
		       enum pd_dynamic_group group, struct pd_job *job)
{
	const struct pd_value *values = sample->details->dynamic_values[group];

	pd_for_each(name, &sample->sampled_event->dynamic_names[group]) {
		struct pd_value value = *values++;

		if (pd_starts_with((*name)->text, "common_") || value.kind == PD_ABSENT)
			continue;
		pd_buffer_join(text, " ", pd_name_span(*name), job);
		pd_buffer_append(text, pd_span_of("="), job);
		pd_append_value(text, value, '.', job);
	}
}

struct pd_value pd_members_text(struct pd_field_context *context, const struct pd_sample *sample,
				enum pd_dynamic_group group)
{
	if (!sample->details->dynamic_values[group])
		return PD_NO_VALUE;
	context->text.count = 0;
	pd_append_members(&context->text, sample, group, context->job);
	return text_so_far(context);
}

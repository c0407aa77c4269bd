#include "convert/library/handle.h"

#include "format/base/text.h"

#include <limits.h>
#include <stdlib.h>

bool pd_check_known(struct pdconv *handle, size_t value, size_t largest)
{
	return value <= largest ||
	       pd_fail(&handle->job, PD_BAD_USAGE,
		       "the options ask for something newer than this libpdconv");
}

bool pd_copy_options(struct pdconv *handle, const void *given, void *known, size_t size)
{
	size_t given_size = given ? *(const size_t *)given : 0;

	if (!given)
		return true;
	if (given_size < sizeof(given_size))
		return pd_fail(&handle->job, PD_BAD_USAGE, "the options' size is not set");
	memcpy(known, given, PD_MIN(given_size, size));
	for (size_t at = size; at < given_size; at++)
		if (!pd_check_known(handle, ((const u8 *)given)[at], 0))
			return false;
	return true;
}

static struct pd_resolver_options resolver_options(const struct pdconv_options *given)
{
	struct pd_resolver_options options = {
		.symbols = {
			.symfs = given->symfs,
			.kallsyms = given->kallsyms,
			.vmlinux = given->vmlinux,
			.buildid_dir = given->buildid_dir,
			.no_symbols = given->flags & PDCONV_NO_SYMBOLS,
			.no_demangle = given->flags & PDCONV_NO_DEMANGLE,
			.signatures = given->flags & PDCONV_SIGNATURES,
			.debuginfod = given->flags & PDCONV_DEBUGINFOD,
			.inlines = given->flags & PDCONV_INLINE,
			.source_lines = given->flags & PDCONV_SRCLINE,
		},
		.off_cpu = given->off_cpu,
		.arch = given->arch,
		.filter.lists = {
			[PD_FILTER_EVENT] = given->events,
			[PD_FILTER_COMM] = given->comms,
			[PD_FILTER_DSO] = given->dsos,
			[PD_FILTER_SYMBOL] = given->symbols,
			[PD_FILTER_PID] = given->pids,
			[PD_FILTER_TID] = given->tids,
			[PD_FILTER_CPU] = given->cpus,
			[PD_FILTER_TIME] = given->time,
		},
	};

	if (given->flags & PDCONV_DATA_SRC_CANONICAL)
		options.data_src_layout = PD_DATA_SRC_CANONICAL;
	if (given->flags & PDCONV_DATA_SRC_MIRRORED)
		options.data_src_layout = PD_DATA_SRC_MIRRORED;
	return options;
}

struct pdconv *pd_handle_new(const struct pdconv_options *options)
{
	struct pdconv *handle = calloc(1, sizeof(*handle));
	struct pdconv_options known = { 0 };

	if (!handle)
		return NULL;
	handle->sample = (struct pdconv_sample){ .capture = handle, .context.job = &handle->job };
	if (pd_copy_options(handle, options, &known, sizeof(known)))
		pd_check_known(handle, known.flags, 2 * PDCONV_REDACT - 1);
	handle->read = (struct pd_read_options){
		.resolver = resolver_options(&known),
		.jobs = (unsigned)PD_MIN(known.jobs, UINT_MAX),
		.redact = known.flags & PDCONV_REDACT,
		.memory_limit = known.memory_limit,
		.memory_budget = known.memory_budget,
	};
	return handle;
}

size_t pd_add_inputs(struct pdconv *handle, const char *const *paths)
{
	size_t count = 0;

	for (; paths && paths[count]; count++) {
		const struct pd_name *path = pd_intern_text(&handle->job, paths[count]);

		if (path)
			(void)pd_push(&handle->inputs, path->text, &handle->job);
	}
	return count;
}

void pdconv_close(struct pdconv *capture)
{
	if (!capture)
		return;
	pd_findings_free(&capture->findings);
	pd_record_comparison_free(&capture->exact);
	pd_comparison_free(&capture->comparison);
	pd_document_free(&capture->report);
	pd_pipeline_close(capture->pipeline);
	pd_field_context_free(&capture->sample.context);
	pd_arena_free(&capture->sample.texts);
	pd_buffer_free(&capture->metadata);
	pd_buffer_free(&capture->plain);
	pd_buffer_free(&capture->valid);
	pd_free(capture->inputs.items);
	pd_free(capture->name);
	pd_job_free(&capture->job);
	free(capture);
}

const char *pdconv_error(const struct pdconv *capture)
{
	if (!capture)
		return "out of memory";
	return pd_failure_message(&capture->job);
}

static const struct pd_notes *notes_of(const struct pdconv *handle)
{
	return handle->pipeline ? &handle->pipeline->capture->notes : &handle->job.notes;
}

enum pdconv_status pdconv_status(const struct pdconv *capture)
{
	if (pdconv_error(capture))
		return PDCONV_FAILED;
	return notes_of(capture)->has_damage ? PDCONV_DAMAGED : capture->verdict;
}

const char *pdconv_note(struct pdconv *capture, size_t index)
{
	if (!capture || index >= notes_of(capture)->count)
		return NULL;
	return notes_of(capture)->items[index].text->text;
}

bool pd_start_reading(struct pdconv *capture)
{
	if (pdconv_error(capture))
		return false;
	if (!capture->pipeline)
		return pd_fail(&capture->job, PD_BAD_USAGE, "a diff or a check has only tables");
	if (capture->was_read)
		return pd_fail(&capture->job, PD_BAD_USAGE, "%s: it has been read; open it again",
			       capture->name);
	capture->was_read = true;
	return true;
}

const char *pd_text_for_caller(struct pdconv *handle, struct pd_value value)
{
	handle->plain.count = handle->valid.count = 0;
	if (value.kind == PD_ABSENT || !pd_append_value(&handle->plain, value, '.', &handle->job) ||
	    !pd_append_utf8(&handle->valid, pd_buffer_span(&handle->plain), &handle->job))
		return NULL;
	return pd_buffer_text(&handle->valid);
}

bool pd_number_for_caller(struct pd_value value, uint64_t *number)
{
	bool is_number = value.kind == PD_UNSIGNED || value.kind == PD_SIGNED ||
			 value.kind == PD_HEX || value.kind == PD_SECONDS ||
			 value.kind == PD_BOOLEAN;

	*number = is_number ? value.number : 0;
	return is_number;
}

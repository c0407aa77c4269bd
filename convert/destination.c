#include "convert/convert.h"

#include "format/base/files.h"
#include "format/base/text.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

bool pd_writer_takes(const struct pd_writer *writer, enum pd_content content)
{
	if (content == PD_CONTENT_DOCUMENT)
		return writer->write_document;
	return writer->open || writer->write_analyses || writer->open_records;
}

static bool is_stream(const char *path)
{
	struct stat status;

	return pd_is_standard_stream(path) || pd_starts_with(path, "/dev/std") ||
	       (!stat(path, &status) && !S_ISREG(status.st_mode));
}

static void refuse_format(const struct pd_output_options *options, const struct pd_writer *writer,
			  enum pd_content content, struct pd_job *job)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer names = { 0 };

	for (const struct pd_writer *const *known = pd_writers; *known; known++)
		if (pd_writer_takes(*known, content))
			pd_buffer_join(&names, ", ", pd_span_of((*known)->name), job);
	const char *choices = pd_buffer_text(&names);

	if (writer)
		pd_fail(job, PD_BAD_USAGE, "this command cannot write %s; it writes %s",
			writer->name, choices);
	else if (options->format)
		pd_fail(job, PD_BAD_USAGE, "there is no format '%s'; this command writes %s",
			options->format, choices);
	else
		pd_fail(job, PD_BAD_USAGE,
			"%s: its extension names no format; pass -f with one of %s", options->path,
			choices);
}

const struct pd_writer *pd_choose_writer(const struct pd_output_options *options,
					 enum pd_content content, const char *fallback,
					 struct pd_job *job)
{
	const struct pd_writer *writer = options->format ? pd_writer_named(options->format)
					 : options->path ? pd_writer_for_path(options->path)
							 : NULL;

	if (!writer && !options->format && is_stream(options->path))
		writer = pd_writer_named(fallback);
	if (writer && pd_writer_takes(writer, content))
		return writer;
	refuse_format(options, writer, content, job);
	return NULL;
}

/* Whether @path is, or would be taken for, a file of the recording in @folder. */
static bool is_part_of(const char *path, const struct stat *folder, struct pd_job *job)
{
	PD_AUTO_FREE char *copy = pd_format(job, "%s", path);
	const char *name = pd_file_name(path);
	struct stat parent;

	return copy && !stat(dirname(copy), &parent) && pd_is_same_file(&parent, folder) &&
	       (!strcmp(name, "data") ||
		(pd_starts_with(name, "data.") && name[5] >= '0' && name[5] <= '9'));
}

bool pd_check_output_spares(const char *output, const char *input, struct pd_job *job)
{
	struct stat source, target;

	if (pd_is_standard_stream(input) ? fstat(STDIN_FILENO, &source) : stat(input, &source))
		return true;
	bool exists = !(pd_is_standard_stream(output) ? fstat(STDOUT_FILENO, &target)
						      : stat(output, &target));

	if ((exists && S_ISREG(target.st_mode) && pd_is_same_file(&source, &target)) ||
	    (S_ISDIR(source.st_mode) && !pd_is_standard_stream(output) &&
	     is_part_of(output, &source, job)))
		return pd_fail(job, PD_BAD_USAGE,
			       "%s: the output would overwrite the input; choose another name",
			       input);
	return !pd_failed(job);
}

bool pd_open_destination(struct pd_target *target, const struct pd_output_options *options,
			 const struct pd_read_options *read)
{
	const char *given[] = { read->resolver.symbols.kallsyms, read->resolver.symbols.vmlinux };
	struct pd_file_options file = options->file;
	enum pd_compression compression = pd_compression_for_path(options->path);

	for (size_t i = 0; i < PD_COUNT(given); i++)
		if (given[i] && !pd_check_output_spares(options->path, given[i], target->job))
			return false;
	/* A capture can hold the memory of stacks, so perf too keeps it from other users. */
	file.is_private |= target->writer->open_records != NULL;
	target->output = pd_output_open_as(options->path, file, target->job);
	if (!target->output)
		return false;
	target->output->jobs = read->jobs;
	if (!compression || pd_output_compress(target->output, compression))
		return true;
	pd_output_close(target->output);
	target->output = NULL;
	return false;
}

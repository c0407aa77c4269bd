#include "writers/output.h"

#include "format/base/files.h"
#include "format/base/read_files.h"
#include "writers/helpers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUFFER_SIZE 131072
#define BUFFERS_BEFORE_A_THREAD 32
#define ZSTD_LEVEL 2

static bool write_failed(struct pd_output *output)
{
	return pd_fail_errno(output->job, "cannot write %s", output->name);
}

static bool names_a_descriptor(const char *path)
{
	return pd_starts_with(path, "/dev/std") || pd_starts_with(path, "/dev/fd/") ||
	       pd_starts_with(path, "/proc/");
}

static bool open_path(struct pd_output *output, const char *path, struct pd_file_options options)
{
	struct stat existing;
	bool exists = !stat(path, &existing);

	output->owns_fd = true;
	if (exists && (!S_ISREG(existing.st_mode) || names_a_descriptor(path)))
		output->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
	else if (exists && !options.replaces_none)
		output->fd = pd_new_file_replace(&output->file, path, &existing, output->job);
	else if (exists || errno == ENOENT)
		output->fd = pd_new_file_create(&output->file, path,
						options.is_private ? 0600 : 0666, output->job);
	return output->fd >= 0 || write_failed(output);
}

struct pd_output *pd_output_open(const char *path, struct pd_job *job)
{
	return pd_output_open_as(path, (struct pd_file_options){ 0 }, job);
}

struct pd_output *pd_output_open_as(const char *path, struct pd_file_options options,
				    struct pd_job *job)
{
	struct pd_output *output = pd_new(struct pd_output, job);
	bool is_standard = pd_is_standard_stream(path);

	if (!output)
		return NULL;
	output->job = job;
	output->name = is_standard ? "to standard output" : path;
	output->fd = is_standard ? STDOUT_FILENO : -1;
	output->next = output->buffer = pd_alloc(1, BUFFER_SIZE + PD_OUTPUT_ROOM, job);
	if (pd_failed(job) || (!is_standard && !open_path(output, path, options))) {
		pd_output_close(output);
		return NULL;
	}
	output->limit = output->buffer + BUFFER_SIZE;
	return output;
}

static void deliver(void *context, struct pd_span bytes)
{
	struct pd_output *output = context;

	if (pd_failed(output->job))
		return;
	if (output->memory) {
		if (!output->memory_limit || output->memory->count < output->memory_limit)
			pd_buffer_append(output->memory, bytes, output->job);
		return;
	}
	pd_new_file_expect(&output->file, output->fd, bytes.size);
	if (!pd_write_all(output->fd, bytes))
		write_failed(output);
}

bool pd_output_compress(struct pd_output *output, enum pd_compression compression)
{
	output->compression = compression;
	size_t helpers = pd_take_helpers(output);
	/* The writer takes its share of deflating, but not of zstd, so that gets its CPU too. */
	size_t zstd_helpers = helpers + (helpers && !output->jobs);

	if (compression != PD_ZSTD)
		output->deflater =
			pd_deflater_new(compression, helpers, deliver, output, output->job);
	else if ((output->zstd = pd_compressor_new(ZSTD_LEVEL, output->job)))
		pd_compressor_use_threads(output->zstd, zstd_helpers);
	return output->deflater || output->zstd;
}

static void send_out(struct pd_output *output, struct pd_span bytes)
{
	output->flushed += bytes.size;
	if (output->deflater)
		pd_deflater_write(output->deflater, bytes);
	else if (output->zstd)
		deliver(output, pd_compress(output->zstd, bytes, PD_FLUSH_NOTHING));
	else if (output->behind)
		output->buffer = pd_write_behind(output->behind, output->buffer, bytes.size);
	else
		deliver(output, bytes);
}

static void pass_on(struct pd_output *output, size_t kept)
{
	struct pd_span bytes = { (const u8 *)output->buffer,
				 (size_t)(output->next - output->buffer) - kept };

	send_out(output, bytes);
	memmove(output->buffer, bytes.data + bytes.size, kept);
	output->next = output->buffer + kept;
	output->limit = output->buffer + BUFFER_SIZE;
}

static void start_writing_behind(struct pd_output *output)
{
	if (output->flushed / BUFFER_SIZE == BUFFERS_BEFORE_A_THREAD && !output->behind &&
	    pd_may_write_behind(output))
		output->behind = pd_write_behind_new(BUFFER_SIZE + PD_OUTPUT_ROOM, deliver, output,
						     output->job);
}

/* Aligned writes let the kernel use large folios, which saves a third of its time. */
void pd_output_flush(struct pd_output *output)
{
	size_t size = (size_t)(output->next - output->buffer);
	size_t excess = (size_t)(pd_output_offset(output) % BUFFER_SIZE);

	start_writing_behind(output);
	pass_on(output, excess < size && excess <= BUFFER_SIZE / 2 ? excess : 0);
}

void pd_output_drain(struct pd_output *output)
{
	pass_on(output, 0);
	pd_write_behind_wait(output->behind);
}

void pd_output_write_long(struct pd_output *output, struct pd_span bytes)
{
	while (bytes.size) {
		char *room = pd_output_room(output);
		size_t size = PD_MIN(bytes.size, (size_t)(output->limit - room));

		start_writing_behind(output);
		/* Whole buffers need no copy, unless another thread is to write them later. */
		if (size == BUFFER_SIZE && !output->behind)
			send_out(output, (struct pd_span){ bytes.data, size });
		else
			output->next = mempcpy(room, bytes.data, size);
		bytes = pd_span_after(bytes, size);
	}
}

bool pd_output_write_spool(struct pd_output *output, const struct pd_spool *spool)
{
	for (u64 done = 0, total = pd_spool_size(spool); done < total;) {
		char *room = pd_output_room(output);
		size_t size = (size_t)PD_MIN((size_t)(output->limit - room), total - done);

		if (pd_failed(output->job) || !pd_spool_read(spool, done, room, size))
			return false;
		output->next += size;
		done += size;
	}
	return true;
}

bool pd_output_commit(struct pd_output *output)
{
	pd_output_drain(output);
	if (output->deflater)
		pd_deflater_end(output->deflater);
	else if (output->zstd)
		deliver(output, pd_compress(output->zstd, pd_span_of(""), PD_FLUSH_END));
	if (pd_failed(output->job) || !output->file.path)
		return !pd_failed(output->job);
	if (pd_is_read_file(output->file.path, output->job))
		return pd_fail(output->job, PD_BAD_USAGE,
			       "%s: the output would overwrite a file that symbols were read from; "
			       "choose another name",
			       output->name);
	return pd_new_file_publish(&output->file, &output->fd, output->job) || write_failed(output);
}

void pd_output_close(struct pd_output *output)
{
	if (!output)
		return;
	pd_write_behind_free(output->behind);
	if (output->owns_fd)
		pd_close(&output->fd);
	pd_new_file_free(&output->file);
	pd_deflater_free(output->deflater);
	pd_compressor_free(output->zstd);
	pd_free(output->buffer);
	pd_free(output);
}

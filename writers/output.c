#include "writers/output.h"

#include "format/base/compress.h"
#include "format/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUFFER_SIZE 131072
#define NAME_ATTEMPTS 100

static bool write_failed(struct pd_output *output)
{
	return pd_fail_errno(output->job, "cannot write %s", output->name);
}

/* Beside the file, so that the rename cannot cross file systems. */
static bool create_temporary(struct pd_output *output, mode_t mode)
{
	const char *slash = strrchr(output->final_path, '/');
	int folder_length = slash ? (int)(slash + 1 - output->final_path) : 0;

	for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
		char *path = pd_format(output->job, "%.*s.pdconv-%d-%d.tmp", folder_length,
				       output->final_path, getpid(), attempt);

		if (!path)
			return false;
		output->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		if (output->fd >= 0) {
			output->temporary_path = path;
			return true;
		}
		pd_free(path);
		if (errno != EEXIST)
			break;
	}
	return write_failed(output);
}

static bool names_a_descriptor(const char *path)
{
	return pd_starts_with(path, "/dev/std") || pd_starts_with(path, "/dev/fd/") ||
	       pd_starts_with(path, "/proc/");
}

static bool open_path(struct pd_output *output, const char *path)
{
	char real_path[PATH_MAX];
	struct stat existing;
	bool exists = !stat(path, &existing);

	output->owns_fd = true;
	if (exists && (!S_ISREG(existing.st_mode) || names_a_descriptor(path))) {
		output->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
		return output->fd >= 0 || write_failed(output);
	}
	if (exists && access(path, W_OK))
		return write_failed(output);
	/* Replace what a link points at, not the link. */
	if (exists && !realpath(path, real_path))
		return write_failed(output);
	output->final_path = pd_format(output->job, "%s", exists ? real_path : path);
	if (!output->final_path || !create_temporary(output, exists ? 0600 : 0666))
		return false;
	return !exists || !fchmod(output->fd, existing.st_mode & 0777) || errno == EPERM ||
	       write_failed(output);
}

struct pd_output *pd_output_open(const char *path, enum pd_compression compression,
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
	if (compression)
		output->compressor = pd_compressor_new(compression, 0, job);
	if (pd_failed(job) || (!is_standard && !open_path(output, path))) {
		pd_output_close(output);
		return NULL;
	}
	output->limit = output->buffer + BUFFER_SIZE;
	return output;
}

static void drain(struct pd_output *output, enum pd_flush flush)
{
	struct pd_span bytes = { (const u8 *)output->buffer,
				 (size_t)(output->next - output->buffer) };

	output->flushed += bytes.size;
	output->next = output->buffer;
	if (output->compressor && !pd_failed(output->job))
		bytes = pd_compress(output->compressor, bytes, flush);
	if (output->memory)
		pd_buffer_append(output->memory, bytes, output->job);
	else if (!pd_failed(output->job) && !pd_write_all(output->fd, bytes))
		write_failed(output);
}

void pd_output_flush(struct pd_output *output)
{
	drain(output, PD_FLUSH_NOTHING);
}

void pd_output_write_long(struct pd_output *output, struct pd_span bytes)
{
	while (bytes.size) {
		char *room = pd_output_room(output);
		size_t size = PD_MIN(bytes.size, (size_t)(output->limit - room));

		output->next = mempcpy(room, bytes.data, size);
		bytes = pd_span_after(bytes, size);
	}
}

bool pd_output_commit(struct pd_output *output)
{
	drain(output, PD_FLUSH_END);
	if (pd_failed(output->job) || !output->temporary_path)
		return !pd_failed(output->job);
	int closed = close(output->fd);

	output->fd = -1;
	if (closed || rename(output->temporary_path, output->final_path))
		return write_failed(output);
	pd_free(output->temporary_path);
	output->temporary_path = NULL;
	return true;
}

void pd_output_close(struct pd_output *output)
{
	if (!output)
		return;
	if (output->owns_fd)
		pd_close(&output->fd);
	if (output->temporary_path)
		unlink(output->temporary_path);
	pd_compressor_free(output->compressor);
	pd_free(output->temporary_path);
	pd_free(output->final_path);
	pd_free(output->buffer);
	pd_free(output);
}

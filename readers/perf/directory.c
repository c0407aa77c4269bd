/* perf record --threads: "data" is an ordinary file, and each "data.N" is more records. */
#include "readers/perf/framing.h"

#include "format/base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONTAINER "directory"

struct directory {
	struct pd_source source;
	struct pd_capture *capture;
	struct pd_progress progress;
	int fd;
	PD_VECTOR(const char *) parts;
	size_t next_part;
	u64 bytes_done, bytes_left;
	struct pd_framer *framer;
};

static bool is_part(const struct dirent *entry)
{
	const char *suffix = entry->d_name + strlen("data.");

	return pd_starts_with(entry->d_name, "data.") && *suffix >= '0' && *suffix <= '9';
}

static bool start_part(struct directory *directory, const char *name)
{
	struct pd_capture *capture = directory->capture;
	struct stat status;

	if (fstatat(directory->fd, name, &status, 0) || !S_ISREG(status.st_mode))
		return pd_capture_refuse(capture,
					 "it is a directory without a file named '%s', so not a "
					 "whole recording of 'perf record --threads'; to read the "
					 "captures in a folder, name them, as in FOLDER/*",
					 name);
	int fd = openat(directory->fd, name, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return pd_fail_errno(capture->job, "cannot open %s/%s", capture->name, name);
	pd_framer_free(directory->framer);
	directory->framer = pd_framer_open_part(fd, name, capture, directory->progress);
	if (!directory->framer)
		return false;
	struct pd_input *input = directory->framer->input;

	directory->bytes_left -= directory->next_part ? input->size : 0;
	input->progress_before = directory->bytes_done;
	input->progress_after = directory->bytes_left;
	directory->bytes_done += input->size;
	return true;
}

/* The parts come one after another, so their round markers would promise an order that is not. */
static bool next_record(struct pd_source *source, struct pd_record *record)
{
	struct directory *directory = (struct directory *)source;

	for (;;) {
		struct pd_source *part = &directory->framer->source;

		while (part->next(part, record))
			if (record->type != PD_RECORD_FINISHED_ROUND || !directory->parts.count)
				return true;
		if (pd_failed(directory->capture->job) ||
		    directory->next_part == directory->parts.count ||
		    !start_part(directory, directory->parts.items[directory->next_part++]))
			return false;
	}
}

static size_t next_samples(struct pd_source *source, struct pd_record *records)
{
	struct pd_source *part = &((struct directory *)source)->framer->source;

	return part->next_few(part, records);
}

static void close_directory(struct pd_source *source)
{
	struct directory *directory = (struct directory *)source;

	pd_framer_free(directory->framer);
	pd_free(directory->parts.items);
	close(directory->fd);
	pd_free(directory);
}

static int by_number(const void *first, const void *second)
{
	return strverscmp(*(const char *const *)first, *(const char *const *)second);
}

/* musl has no scandirat(). */
static bool find_parts(struct directory *directory)
{
	struct pd_job *job = directory->capture->job;
	int fd = openat(directory->fd, ".", O_RDONLY | O_CLOEXEC);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);

	for (struct dirent *entry; listing && (errno = 0, entry = readdir(listing));) {
		const struct pd_name *name =
			is_part(entry) ? pd_intern_text(job, entry->d_name) : NULL;

		if (name && !pd_push(&directory->parts, name->text, job))
			break;
	}
	if (errno)
		pd_fail_errno(job, "cannot list %s", directory->capture->name);
	if (listing)
		closedir(listing);
	else
		pd_close(&fd);
	if (directory->parts.count)
		qsort(directory->parts.items, directory->parts.count, sizeof(char *), by_number);
	return !pd_failed(job);
}

/* perf numbers the parts from 0, so a gap is a lost file. */
static bool list_parts(struct directory *directory)
{
	struct stat status;
	int expected = 0;

	if (!find_parts(directory))
		return false;
	pd_for_each(part, &directory->parts) {
		const char *name = *part;
		long number = strtol(name + strlen("data."), NULL, 10);

		if (number < expected)
			return pd_capture_refuse(directory->capture,
						 "it holds both %s and %s; remove the copy",
						 part[-1], name);
		if (number > expected)
			pd_capture_damage(directory->capture, PD_NO_OFFSET,
					  "data.%d is missing from the directory", expected);
		expected = (int)PD_MIN(number, INT32_MAX - 1) + 1;
		if (!fstatat(directory->fd, name, &status, 0))
			directory->bytes_left += (u64)status.st_size;
	}
	return true;
}

bool pd_lacks_its_directory(const struct pd_capture *capture)
{
	struct pd_feature_fields fields;

	return !capture->read.sample_records && strcmp(capture->header.container, CONTAINER) != 0 &&
	       pd_header_read_feature(&capture->header, PD_FEATURE_DIR_FORMAT, &fields) &&
	       fields.directory_version;
}

struct pd_source *pd_directory_open(int fd, struct pd_capture *capture, struct pd_progress progress)
{
	struct directory *directory = pd_new(struct directory, capture->job);

	if (!directory) {
		close(fd);
		return NULL;
	}
	*directory = (struct directory){
		{ next_record, close_directory, next_samples }, capture, progress, .fd = fd
	};
	capture->header.container = CONTAINER;
	if (!faccessat(fd, "kcore_dir", F_OK, 0))
		capture->header.kcore_dir =
			pd_intern_format(capture->job, "%s/kcore_dir", capture->name);
	if (!list_parts(directory) || !start_part(directory, "data") ||
	    !pd_read_file_header(directory->framer, PD_HEADER_ALL)) {
		close_directory(&directory->source);
		return NULL;
	}
	if (!directory->parts.count && pd_header_feature(&capture->header, PD_FEATURE_DIR_FORMAT))
		pd_capture_damage(capture, PD_NO_OFFSET,
				  "the data.N files that hold its samples are missing");
	return &directory->source;
}

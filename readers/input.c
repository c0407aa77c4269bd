#include "readers/input.h"

#include "format/base/clock.h"
#include "format/base/files.h"
#include "readers/perf/magic.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define READ_SIZE 131072

static bool read_failed(struct pd_input *input)
{
	return pd_fail_errno(input->capture->job, "cannot read %s", input->capture->name);
}

/* Appends what one read gives; false at the end. */
static bool read_more(struct pd_input *input, struct pd_buffer *bytes)
{
	u8 *room = pd_buffer_extend(bytes, READ_SIZE, input->capture->job);
	ssize_t got;

	if (!room)
		return false;
	do
		got = read(input->fd, room, READ_SIZE);
	while (got < 0 && pd_may_retry(input->fd, POLLIN));
	bytes->count -= READ_SIZE - (size_t)PD_MAX(got, 0);
	if (got < 0)
		return read_failed(input);
	input->position += (u64)got;
	if (!input->size)
		input->capture->read.stored_bytes += (u64)got;
	if (input->progress.update) {
		u64 others = input->progress_before + input->progress_after;

		input->progress.update(input->progress.context,
				       input->progress_before + input->position,
				       input->size ? input->size + others : 0);
	}
	return got;
}

static void note_second_capture(struct pd_input *input, u64 offset, bool is_packed)
{
	pd_capture_damage(
		input->capture, offset,
		"a second capture starts here, as after 'cat', and was not read; 'tail -c +%" PRIu64
		"' gives it%s",
		offset + 1, is_packed ? " from the unpacked file" : "");
}

void pd_note_second_capture(struct pd_input *input)
{
	struct pd_capture *capture = input->capture;
	bool is_read_too = capture->is_one_of_several || capture->header.pieces.count;

	if (input->can_be_split)
		capture->header.next_capture = input->offset;
	if (!input->can_be_split || !is_read_too)
		note_second_capture(input, input->offset, input->compression);
}

static bool meets_plain_capture(struct pd_input *input)
{
	struct pd_magic magic;

	if (!pd_decompressor_finished(input->decompressor) ||
	    !pd_read_magic(input->unpacked_yet, &magic))
		return false;
	note_second_capture(input, input->position - input->unpacked_yet.size, false);
	return true;
}

static void report_compression_damage(struct pd_input *input)
{
	const char *fault = pd_decompressor_fault(input->decompressor);

	if (pd_failed(input->capture->job) ||
	    (!fault && pd_decompressor_finished(input->decompressor)))
		return;
	pd_capture_damage(input->capture, input->position - input->unpacked_yet.size,
			  "the %s stream is damaged (%s); copy the file again",
			  pd_compression_name(input->compression),
			  fault ? fault : "it is cut short");
}

static bool decompress_more(struct pd_input *input)
{
	size_t before = input->window.count;

	while (!meets_plain_capture(input) &&
	       pd_decompress(input->decompressor, &input->unpacked_yet, &input->window,
			     READ_SIZE) &&
	       input->window.count == before) {
		if (input->unpacked_yet.size)
			continue;
		input->packed.count = 0;
		if (!read_more(input, &input->packed))
			break;
		input->unpacked_yet = pd_buffer_span(&input->packed);
	}
	if (input->window.count == before)
		report_compression_damage(input);
	return input->window.count > before;
}

void pd_input_fill(struct pd_input *input, u64 wanted)
{
	if (input->ended)
		return;
	pd_buffer_shift(&input->window, input->next);
	input->next = 0;
	while (input->window.count < wanted && !input->ended)
		input->ended = !(input->decompressor ? decompress_more(input)
						     : read_more(input, &input->window));
}

static bool start_decompressing(struct pd_input *input)
{
	input->decompressor = pd_decompressor_new(input->compression, NULL, input->capture->job);
	input->packed = input->window;
	input->unpacked_yet = pd_buffer_span(&input->packed);
	input->window = (struct pd_buffer){ 0 };
	input->seekable = input->ended = false;
	return input->decompressor && pd_reserve(&input->window, READ_SIZE, input->capture->job);
}

struct pd_input *pd_input_open(int fd, struct pd_capture *capture, struct pd_progress progress)
{
	struct pd_input *input = pd_new(struct pd_input, capture->job);
	struct stat status;

	if (!input) {
		close(fd);
		return NULL;
	}
	*input = (struct pd_input){ .capture = capture, .progress = progress, .fd = fd };
	if (!fstat(fd, &status) && S_ISREG(status.st_mode)) {
		input->seekable = lseek(fd, 0, SEEK_CUR) == 0;
		input->size = (u64)status.st_size;
		input->date = pd_nanoseconds(status.st_mtim);
		capture->read.stored_bytes += input->size;
	}
	pd_input_fill(input, sizeof(u32));
	input->compression = pd_compression_of(pd_buffer_span(&input->window));
	if (!pd_failed(capture->job) && (!input->compression || start_decompressing(input)))
		return input;
	pd_input_close(input);
	return NULL;
}

void pd_input_close(struct pd_input *input)
{
	if (!input)
		return;
	pd_close(&input->fd);
	pd_decompressor_free(input->decompressor);
	pd_buffer_free(&input->packed);
	pd_buffer_free(&input->window);
	pd_free(input);
}

bool pd_input_make_seekable(struct pd_input *input)
{
	struct pd_job *job = input->capture->job;

	if (input->seekable)
		return true;
	int copy = pd_open_scratch(job);

	for (struct pd_span bytes; !pd_failed(job) && (bytes = pd_input_peek(input, 1)).size;) {
		if (!pd_write_all(copy, bytes))
			pd_scratch_failed("write", job);
		pd_input_skip(input, bytes.size);
		pd_capture_may_spool(input->capture, input->offset);
	}
	pd_close(&input->fd);
	pd_decompressor_free(input->decompressor);
	pd_buffer_free(&input->packed);
	input->decompressor = NULL;
	input->fd = copy;
	input->size = input->offset;
	input->seekable = true;
	return !pd_failed(job) && pd_input_seek(input, 0);
}

bool pd_input_seek(struct pd_input *input, u64 offset)
{
	input->window.count = input->next = 0;
	input->offset = input->position = offset;
	input->ended = false;
	return lseek(input->fd, (off_t)offset, SEEK_SET) >= 0 || read_failed(input);
}

bool pd_input_read_at(struct pd_input *input, u64 offset, u64 size, struct pd_buffer *bytes)
{
	bytes->count = 0;
	u8 *room = pd_buffer_extend(bytes, PD_MIN(size, SIZE_MAX), input->capture->job);

	return room && (pd_read_all_at(input->fd, room, size, offset) || read_failed(input));
}

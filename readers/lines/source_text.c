#include "readers/lines/source_text.h"

#include "format/base/clock.h"
#include "format/base/files.h"
#include "format/base/list.h"
#include "format/base/text.h"
#include "readers/symbols/paths.h"

#include <sys/stat.h>

#define LARGEST_SOURCE (256 << 20)

/* When the program was built, or 0 if its file is not at hand. */
static u64 date_of_program(struct pd_dsos *dsos, struct pd_dso *dso)
{
	const struct pd_dso_data *dso_data = pd_dso_data_of(dso);
	struct stat status;

	pd_dsos_load(dsos, dso);
	const struct pd_name *file =
		dso_data->code_file ? dso_data->code_file : dso_data->debug_file;

	return file && !stat(file->text, &status) ? pd_nanoseconds(status.st_mtim) : 0;
}

/* False if there is no such file. */
static bool read_source(struct pd_dsos *dsos, const char *path, const struct pd_frame *frame,
			struct pd_buffer *text)
{
	struct pd_job *job = dsos->capture->job;
	PD_SCOPED(pd_close) int fd = path ? pd_open_regular(path, job) : -1;
	u64 built = date_of_program(dsos, frame->dso);
	struct stat status;

	if (!built || fd < 0 || fstat(fd, &status) || status.st_size > LARGEST_SOURCE)
		return false;
	if (pd_nanoseconds(status.st_mtim) > built) {
		pd_capture_warn(dsos->capture, "%s is newer than %s, so its lines are not shown",
				path, frame->dso->name->text);
		return true;
	}
	pd_note_read_file(path, job);
	u8 *room = pd_buffer_extend(text, (size_t)status.st_size, job);

	if (!room || !pd_read_all_at(fd, room, text->count, 0))
		text->count = 0;
	return true;
}

/* Line 0 marks a file that has been looked for. */
static void load_source(struct pd_dsos *dsos, const struct pd_frame *frame, u64 key)
{
	struct pd_job *job = dsos->capture->job;
	const char *path = frame->source->file->text;
	PD_AUTO_FREE char *in_symfs = pd_symfs_path(dsos, path, false);
	PD_SCOPED(pd_buffer_free) struct pd_buffer text = { 0 };

	pd_hash_add(&dsos->source_lines, key, 0, job);
	if (!read_source(dsos, in_symfs, frame, &text))
		read_source(dsos, path, frame, &text);
	struct pd_span rest = pd_buffer_span(&text);

	if (pd_span_starts_with(rest, PD_BYTE_ORDER_MARK))
		rest = pd_span_after(rest, strlen(PD_BYTE_ORDER_MARK));
	for (u32 line = 1; rest.size && !pd_failed(job); line++) {
		const char *start = (const char *)rest.data, *end = memchr(start, '\n', rest.size);
		size_t size = end ? (size_t)(end - start) : rest.size;

		pd_hash_put(&dsos->source_lines, key, line,
			    (void *)pd_intern(
				    job, pd_trim(start,
						 start + size - (size && start[size - 1] == '\r'))),
			    job);
		rest = pd_span_after(rest, size + (end != NULL));
	}
}

const struct pd_name *pd_source_text(struct pd_dsos *dsos, const struct pd_frame *frame)
{
	if (!frame->source || !frame->dso)
		return NULL;
	u64 key = (u64)frame->dso->path->id << 32 | frame->source->file->id;

	if (!pd_hash_find(&dsos->source_lines, key, 0))
		load_source(dsos, frame, key);
	return pd_hash_get(&dsos->source_lines, key, frame->source->line);
}

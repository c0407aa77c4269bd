#include "convert/traces.h"

#include "arch/coresight.h"
#include "convert/convert.h"
#include "format/base/index.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

/* Whose trace a buffer is. */
enum owner {
	OWNER_CPU,
	OWNER_THREAD,
	OWNER_SAMPLE_OF_THREAD,
};

struct stream {
	const struct pd_name *stem;
	u64 buffers, bytes;
};

struct saver {
	struct pd_consumer consumer;
	struct pd_document *document;
	const char *folder, *input;
	u32 kind;
	PD_VECTOR(struct stream) streams;
	struct pd_hash positions; /* in @streams, plus 1, by owner and its number */
};

static struct stream *stream_of(struct saver *saver, enum owner owner, s32 number)
{
	static const char *const owners[] = { "cpu", "tid", "sample-tid" };
	struct pd_capture *capture = saver->document->capture;
	struct stream *stream = pd_find_or_push(&saver->streams, &saver->positions, owner,
						(u32)number, (struct stream){ 0 }, capture->job);

	if (stream && !stream->stem)
		stream->stem =
			pd_intern_format(capture->job, "%s-%s%" PRId32,
					 pd_auxtrace_kind_name(saver->kind), owners[owner], number);
	return stream && stream->stem ? stream : NULL;
}

static bool save(struct saver *saver, enum owner owner, s32 number, struct pd_span bytes)
{
	struct pd_job *job = saver->document->job;
	struct stream *stream = stream_of(saver, owner, number);
	PD_AUTO_FREE char *path = stream ? pd_format(job, "%s/%s-%06" PRIu64 ".bin", saver->folder,
						     stream->stem->text, stream->buffers++)
					 : NULL;

	if (!path || !pd_check_output_spares(path, saver->input, job))
		return false;
	struct pd_output *output = pd_output_open(path, job);

	if (!output)
		return false;
	stream->bytes += bytes.size;
	pd_output_write(output, bytes);
	pd_output_commit(output);
	pd_output_close(output);
	return !pd_failed(job);
}

static bool take_record(struct pd_consumer *consumer, const struct pd_record *record)
{
	struct saver *saver = (struct saver *)consumer;
	struct pd_record_fields fields;

	if ((record->type != PD_RECORD_AUXTRACE && record->type != PD_RECORD_AUXTRACE_INFO) ||
	    record->opaque || pd_record_decode(record, &fields))
		return true;
	if (record->type == PD_RECORD_AUXTRACE_INFO)
		saver->kind = fields.auxtrace_kind;
	if (!record->payload.size)
		return true;
	return fields.auxtrace.cpu >= 0
		       ? save(saver, OWNER_CPU, fields.auxtrace.cpu, record->payload)
		       : save(saver, OWNER_THREAD, fields.auxtrace.tid, record->payload);
}

/* The members of a group read share one buffer. */
static bool take_sample_record(struct pd_consumer *consumer, const struct pd_record *record,
			       const struct pd_sample *samples, size_t count)
{
	if (!count || !samples->details->aux.size)
		return true;
	return save((struct saver *)consumer, OWNER_SAMPLE_OF_THREAD, samples->id.tid,
		    samples->details->aux);
}

static bool list_streams(struct pd_consumer *consumer)
{
	static const struct pd_column columns[] = {
		{ .name = "files", .label = "Saved traces" },
		{ "buffers", "Buffers", PD_COLUMN_COUNT },
		{ "bytes", "Bytes", PD_COLUMN_COUNT },
		{ 0 },
	};
	struct saver *saver = (struct saver *)consumer;
	struct pd_capture *capture = saver->document->capture;

	if (!saver->streams.count) {
		pd_capture_warn(capture, "it holds no trace buffers, so none were saved");
		return true;
	}
	struct pd_table *table = pd_document_add_table(saver->document, NULL, columns);

	for (size_t i = 0; table && i < saver->streams.count; i++) {
		const struct stream *stream = &saver->streams.items[i];
		struct pd_value row[] = {
			pd_name_value(pd_intern_format(capture->job, "%s/%s-*.bin", saver->folder,
						       stream->stem->text)),
			pd_unsigned(stream->buffers),
			pd_unsigned(stream->bytes),
		};

		pd_table_add_row(table, row, capture->job);
	}
	return !pd_failed(capture->job);
}

static void close_saver(struct pd_consumer *consumer)
{
	struct saver *saver = (struct saver *)consumer;

	pd_free(saver->streams.items);
	pd_hash_free(&saver->positions);
	pd_free(saver);
}

static bool make_folder(const char *folder, struct pd_job *job)
{
	struct stat status;

	if (!mkdir(folder, 0777))
		return true;
	if (errno != EEXIST)
		return pd_fail_errno(job, "cannot make the folder %s", folder);
	return (!stat(folder, &status) && S_ISDIR(status.st_mode)) ||
	       pd_fail(job, PD_BAD_USAGE, "--extract-aux %s: it must be a folder", folder);
}

struct pd_consumer *pd_trace_saver_open(struct pd_document *document, const char *folder,
					const char *input)
{
	struct pd_job *job = document->job;
	struct saver *saver = make_folder(folder, job) ? pd_new(struct saver, job) : NULL;

	if (!saver)
		return NULL;
	saver->consumer = (struct pd_consumer){ .record = take_record,
						.sample_record = take_sample_record,
						.finish = list_streams,
						.close = close_saver };
	saver->document = document;
	saver->folder = folder;
	saver->input = input;
	return &saver->consumer;
}

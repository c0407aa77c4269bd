/* Stores a normalized capture as perf.data. */
#include "format/base/compress.h"
#include "format/layout/container.h"
#include "format/layout/spool.h"
#include "writers/perf/containers.h"
#include "writers/record_writer.h"

#include <sys/stat.h>

/* Even if it does not shrink, this much fits one record. */
#define CHUNK_SIZE 61440
#define ZSTD_LEVEL 1
#define COMPRESSION_ZSTD 1

struct perf_file {
	struct pd_record_writer writer;
	const struct pd_target *target;
	struct pd_job *job;
	enum pd_order order;
	bool is_pipe, has_traces, has_schedstats;
	struct pd_spool data;
	PD_VECTOR(struct pd_pair) traces; /* each one's offset in the data, and its record's size */

	struct pd_compressor *compressor;
	struct pd_buffer chunk;
	u64 bytes_compressed;
	struct pd_buffer index_feature, compression_feature, hostname_feature;
};

static inline void store(u8 *room, const struct pd_record *record)
{
	pd_store_record_header(room, record);
	memcpy(room + PD_RECORD_HEADER_SIZE, record->body.data, record->body.size);
}

static inline bool append(struct perf_file *file, const struct pd_record *record)
{
	u8 *room = pd_spool_extend(&file->data, PD_RECORD_HEADER_SIZE + record->body.size);

	if (room)
		store(room, record);
	return room && (!record->payload.size ||
			pd_spool_append(&file->data, record->payload.data, record->payload.size));
}

/* simpleperf reads a record that is too long for its header only in pieces. */
static bool append_in_pieces(struct perf_file *file, const struct pd_record *record)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer whole = { 0 };
	struct pd_record piece = { PD_RECORD_SIMPLEPERF_SPLIT, .order = record->order };

	if (!pd_buffer_extend(&whole, PD_RECORD_HEADER_SIZE + record->body.size, file->job))
		return false;
	store(whole.items, record);
	for (size_t at = 0; at < whole.count; at += piece.body.size) {
		piece.body = (struct pd_span){ whole.items + at,
					       PD_MIN(whole.count - at, PD_MAX_BODY_SIZE) };
		if (!append(file, &piece))
			return false;
	}
	piece.type = PD_RECORD_SIMPLEPERF_SPLIT_END;
	piece.body = pd_span_of("");
	return append(file, &piece);
}

/* Compresses what is waiting, until less than @left bytes are. Records may straddle chunks. */
static bool compress_chunks(struct perf_file *file, size_t left)
{
	struct pd_record record = { PD_RECORD_COMPRESSED, .order = (u8)file->order };

	while (file->chunk.count >= left) {
		struct pd_span input = { file->chunk.items, PD_MIN(file->chunk.count, CHUNK_SIZE) };

		record.body = pd_compress(file->compressor, input, PD_FLUSH_BLOCK);
		if (pd_failed(file->job) || !append(file, &record))
			return false;
		file->bytes_compressed += input.size;
		pd_buffer_shift(&file->chunk, input.size);
	}
	return true;
}

/* perf compresses only the kernel's records, and seeks in the file for those about traces. */
static bool may_compress(u32 type)
{
	return type < PD_RECORD_FIRST_USER && type != PD_RECORD_AUX &&
	       type != PD_RECORD_AUX_OUTPUT_HW_ID;
}

static bool index_trace(struct perf_file *file, const struct pd_record *record)
{
	struct pd_pair entry = { pd_spool_size(&file->data),
				 PD_RECORD_HEADER_SIZE + record->body.size };

	file->has_traces = true;
	return record->type != PD_RECORD_AUXTRACE || pd_push(&file->traces, entry, file->job);
}

static bool write_record(struct pd_record_writer *writer, const struct pd_record *record)
{
	struct perf_file *file = (struct perf_file *)writer;

	/* Should more events or ids turn up, the records are moved at the end. */
	if (!file->data.start && file->data.host_name)
		file->data.start = pd_file_head_size(&file->target->capture->header);
	if (file->compressor && may_compress(record->type)) {
		u8 *room = pd_buffer_extend(&file->chunk, PD_RECORD_HEADER_SIZE + record->body.size,
					    file->job);

		if (room)
			store(room, record);
		return room && compress_chunks(file, CHUNK_SIZE);
	}
	if (file->compressor && !compress_chunks(file, 1))
		return false;
	if ((record->type == PD_RECORD_AUXTRACE || record->type == PD_RECORD_AUXTRACE_INFO) &&
	    !record->opaque && !index_trace(file, record))
		return false;
	file->has_schedstats |= record->type == PD_RECORD_SCHEDSTAT_CPU;
	return record->body.size > PD_MAX_BODY_SIZE ? append_in_pieces(file, record)
						    : append(file, record);
}

static struct pd_span describe_index(struct perf_file *file, u64 data_at)
{
	struct pd_binary_sink sink = pd_binary_sink(&file->index_feature, file->order, file->job);
	struct pd_walk walk = { .sink = &sink.end };

	pd_walk_length(&walk, "auxtrace-index", 8, file->traces.count);
	pd_for_each(trace, &file->traces) {
		pd_walk_u64(&walk, "offset", &(u64){ data_at + trace->key });
		pd_walk_u64(&walk, "size", &trace->value);
	}
	return pd_buffer_span(&file->index_feature);
}

static struct pd_span describe_compression(struct perf_file *file)
{
	struct pd_binary_sink sink =
		pd_binary_sink(&file->compression_feature, file->order, file->job);
	u32 ratio = (u32)PD_MAX(1, file->bytes_compressed / pd_spool_size(&file->data));
	/* The last is perf's room for a chunk, and what is left of a record from those before. */
	u32 fields[] = { 0, COMPRESSION_ZSTD, ZSTD_LEVEL, ratio, 2 * (UINT16_MAX + 1) };

	for (size_t i = 0; i < PD_COUNT(fields); i++)
		pd_walk_u32(&(struct pd_walk){ .sink = &sink.end }, NULL, &fields[i]);
	return pd_buffer_span(&file->compression_feature);
}

/* Of the newer features, the bitmap has only those without which their own tool is lost. */
static bool is_annexed(const struct perf_file *file, u32 id)
{
	if (file->is_pipe || id < PD_FIRST_NEWER_FEATURE)
		return false;
	if (pd_is_simpleperf_feature(id))
		return file->target->options->compat;
	return id != PD_FEATURE_CPU_DOMAIN_INFO || !file->has_schedstats;
}

static struct pd_span describe_hostname(struct perf_file *file, const struct pd_header *normal,
					const struct pd_feature *hostname)
{
	struct pd_stored_features annex = { 0 };

	pd_for_each(feature, &normal->features)
		if (is_annexed(file, feature->id))
			annex.items[annex.count++] =
				(struct pd_stored_feature){ feature->id,
							    pd_buffer_span(&feature->bytes) };
	pd_buffer_append(&file->hostname_feature, pd_buffer_span(&hostname->bytes), file->job);
	if (annex.count)
		pd_put_annex(&file->hostname_feature, normal, &annex);
	return pd_buffer_span(&file->hostname_feature);
}

static void list_features(struct perf_file *file, const struct pd_header *normal,
			  struct pd_stored_features *features)
{
	for (u32 id = 0; id < PD_FEATURE_LIMIT; id++) {
		const struct pd_feature *feature = pd_header_feature(normal, id);
		struct pd_stored_feature section = { .id = id };

		if (feature && id == PD_FEATURE_HOSTNAME)
			section.bytes = describe_hostname(file, normal, feature);
		else if (feature && !is_annexed(file, id))
			section.bytes = pd_buffer_span(&feature->bytes);
		else if (id == PD_FEATURE_AUXTRACE && file->has_traces && !file->is_pipe)
			section.bytes = describe_index(file, pd_file_head_size(normal));
		else if (id == PD_FEATURE_COMPRESSED && file->compressor)
			section.bytes = describe_compression(file);
		else
			continue;
		features->items[features->count++] = section;
	}
}

static bool append_features(struct perf_file *file, const struct pd_header *normal,
			    const struct pd_stored_features *features)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer table = { 0 };
	u64 offset = pd_file_head_size(normal) + pd_spool_size(&file->data);
	bool appended = pd_put_feature_table(&table, normal, features, offset) &&
			pd_spool_append(&file->data, table.items, table.count);

	for (size_t i = 0; appended && i < features->count; i++)
		appended = pd_spool_append(&file->data, features->items[i].bytes.data,
					   features->items[i].bytes.size);
	return appended;
}

static bool deliver(struct perf_file *file, struct pd_span head)
{
	struct pd_output *output = file->target->output;

	if (file->data.host_name)
		return pd_spool_prepend(&file->data, head);
	pd_output_write(output, head);
	return pd_output_write_spool(output, &file->data);
}

/* The last record was a round marker, so nothing is left to compress. */
static bool write_head(struct pd_record_writer *writer, const struct pd_header *normal)
{
	struct perf_file *file = (struct perf_file *)writer;
	PD_SCOPED(pd_buffer_free) struct pd_buffer head = { 0 };
	struct pd_stored_features features = { 0 };

	list_features(file, normal, &features);
	if (file->is_pipe)
		pd_put_pipe_head(&head, normal, &features);
	else if (pd_put_file_head(&head, normal, &features, pd_spool_size(&file->data)))
		append_features(file, normal, &features);
	return !pd_failed(file->job) && deliver(file, pd_buffer_span(&head));
}

static void close_file(struct pd_record_writer *writer)
{
	struct perf_file *file = (struct perf_file *)writer;

	pd_spool_close(&file->data);
	pd_compressor_free(file->compressor);
	pd_buffer_free(&file->chunk);
	pd_buffer_free(&file->index_feature);
	pd_buffer_free(&file->compression_feature);
	pd_buffer_free(&file->hostname_feature);
	pd_free(file->traces.items);
	pd_free(file);
}

static struct pd_record_writer *open_perf(const struct pd_target *target)
{
	const struct pd_output *output = target->output;
	struct pd_job *job = target->job;
	struct perf_file *file = pd_new(struct perf_file, job);
	struct stat status;

	if (!file)
		return NULL;
	*file = (struct perf_file){
		.writer = { .head = write_head, .record = write_record, .close = close_file },
		.target = target,
		.job = job,
		.order = pd_normal_order(target),
		.is_pipe = fstat(output->fd, &status) || !S_ISREG(status.st_mode),
		.data = { .job = job, .fd = output->fd },
	};
	/* A file that is still out of sight can hold the records while they wait for the head. */
	if (output->file.path && !output->compression)
		file->data.host_name = output->name;
	if (target->options->compress_records)
		file->compressor = pd_compressor_new(ZSTD_LEVEL, job);
	return &file->writer;
}

const struct pd_writer pd_perf_writer = {
	.name = "perf",
	.extensions = { ".data" },
	.summary = "a normalized perf.data, in either byte order",
	.is_binary = true,
	.open_records = open_perf,
};

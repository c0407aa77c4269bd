/* A source of records, and the readers that make one. To add a reader, list it in source.c. */
#pragma once

#include "readers/input.h"

#define PD_BATCH_RECORDS 64
#define PD_BYTES_TO_RECOGNIZE 512

/* Embed this first in your own state. */
struct pd_source {
	/* False at the end, or after a failure. */
	bool (*next)(struct pd_source *source, struct pd_record *record);
	void (*close)(struct pd_source *source);
	/* May be NULL. The same for up to PD_BATCH_RECORDS at once, if any are quick to give. */
	size_t (*next_few)(struct pd_source *source, struct pd_record *records);
};

/* Records that were taken from a source together. It starts zeroed. */
struct pd_record_batch {
	size_t used, count;
	struct pd_record records[PD_BATCH_RECORDS];
};

struct pd_reader {
	const char *name;
	bool (*recognizes)(struct pd_span first_bytes);
	/* Takes over @input, also on failure, and fills in what the capture says up front. */
	struct pd_source *(*open)(struct pd_input *input);
};

extern const struct pd_reader pd_file_reader, pd_pipe_reader, pd_records_reader;

/* Reads the file, stream or directory @fd in its own order. Takes over @fd, also on failure. */
struct pd_source *pd_source_open(int fd, struct pd_capture *capture, struct pd_progress progress);
/* Likewise for a file that was peeked at. Takes over @input, also on failure. */
struct pd_source *pd_source_by_content(struct pd_input *input);
struct pd_source *pd_directory_open(int fd, struct pd_capture *capture,
				    struct pd_progress progress);
/* Whether a capture that has been read to its end was only the "data" file of a directory. */
bool pd_lacks_its_directory(const struct pd_capture *capture);

/* The quick way to read all of @source. NULL at the end, or some time after a failure. */
static inline const struct pd_record *pd_source_peek(struct pd_source *source,
						     struct pd_record_batch *batch)
{
	if (batch->used == batch->count) {
		batch->used = 0;
		batch->count = source->next_few ? source->next_few(source, batch->records) : 0;
		if (!batch->count && !(batch->count = source->next(source, batch->records)))
			return NULL;
	}
	return &batch->records[batch->used];
}

/* The same, and moves on. */
static inline const struct pd_record *pd_source_pull(struct pd_source *source,
						     struct pd_record_batch *batch)
{
	const struct pd_record *record = pd_source_peek(source, batch);

	batch->used += record != NULL;
	return record;
}

static inline void pd_source_close(struct pd_source *source)
{
	if (source)
		source->close(source);
}

/* What a file that is no capture looks like, and what to do about it. */
const char *pd_describe_unknown_format(struct pd_span first_bytes);

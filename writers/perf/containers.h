/* What surrounds the records of perf.data. Each of these appends to @bytes. */
#pragma once

#include "format/model/capture.h"

/* A feature of the container's own, or one of the capture's. */
struct pd_stored_feature {
	u32 id;
	struct pd_span bytes;
};

struct pd_stored_features {
	struct pd_stored_feature items[PD_FEATURE_LIMIT]; /* ascending by id */
	size_t count;
};

/* The header, ids and attrs: how long they are for the events so far, and then themselves. */
u64 pd_file_head_size(const struct pd_header *header);
bool pd_put_file_head(struct pd_buffer *bytes, const struct pd_header *normal,
		      const struct pd_stored_features *features, u64 data_size);
/* The table that follows the records, at @offset in the file; the features come right after it. */
bool pd_put_feature_table(struct pd_buffer *bytes, const struct pd_header *normal,
			  const struct pd_stored_features *features, u64 offset);
/* The features that perf would trip on. */
bool pd_put_annex(struct pd_buffer *bytes, const struct pd_header *normal,
		  const struct pd_stored_features *features);

/* The header, and the records that stand in for the rest of a file's. */
bool pd_put_pipe_head(struct pd_buffer *bytes, const struct pd_header *normal,
		      const struct pd_stored_features *features);

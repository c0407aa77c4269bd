/* Whether two captures hold the same records. The base's normal form waits in a spool. */
#pragma once

#include "analyze/diff/diff.h"
#include "analyze/exact/exact.h"
#include "convert/rewrite/normalizer.h"
#include "format/layout/spool.h"

/* It starts zeroed but for the first three. */
struct pd_record_comparison {
	const char *paths[PD_SIDES];
	const char *ignored_fields; /* a comma-separated list, or NULL */
	struct pd_read_options read;

	/* It describes the new capture. Notes about the comparison itself are the job's. */
	struct pd_document document;
	struct pd_exact exact;
	struct pd_compared_side {
		struct pd_record_writer writer;
		struct pd_record_comparison *comparison;
		struct pd_pipeline *pipeline;
	} sides[PD_SIDES];
	struct pd_write_options options;
	struct pd_spool held;
	struct pd_spool_reader replay;
};

bool pd_compare_records(struct pd_record_comparison *comparison, struct pd_job *job);
void pd_record_comparison_free(struct pd_record_comparison *comparison);

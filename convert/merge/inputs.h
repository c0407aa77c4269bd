/* Finding out what several paths hold: whole captures, pieces of one, or captures joined by cat. */
#pragma once

#include "convert/pipeline.h"
#include "format/base/list.h"

/* One recording. */
struct pd_planned_input {
	const struct pd_name *name;
	size_t index;			 /* among those that were named */
	size_t first_piece, piece_count; /* in the plan's; one for a capture that is whole */
	u64 offset;			 /* in its file */
	struct pd_pipeline *open;	 /* for a stream, which cannot be opened again */
	bool is_skipped;
};

/* It starts zeroed but for the first two. */
struct pd_input_plan {
	struct pd_job *job;
	struct pd_read_options options;
	PD_VECTOR(struct pd_planned_input) inputs;
	PD_VECTOR(struct pd_capture_piece) pieces;
	PD_VECTOR(const struct pd_name *) refusals; /* why inputs were skipped */
};

bool pd_plan_inputs(struct pd_input_plan *plan, const struct pd_texts *paths);
/* The caller's to close. NULL after a failure. */
struct pd_pipeline *pd_open_planned(struct pd_input_plan *plan, struct pd_planned_input *input);
/* If the job has failed over one input, notes why and lets the job go on. Else false. */
bool pd_skip_input(struct pd_input_plan *plan);
void pd_input_plan_free(struct pd_input_plan *plan);

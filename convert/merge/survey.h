/* Finding out what several paths hold: whole captures, pieces of one, or captures joined by cat. */
#pragma once

#include "convert/merge/input.h"
#include "format/base/list.h"

/* What one input is: a capture, or all the pieces of one. */
struct pd_recording {
	size_t index;			     /* among the captures that were found */
	size_t first_piece, piece_count;     /* in the survey's; one for a capture that is whole */
	const struct pd_name *redacted_name; /* with --redact */
	bool is_stream;			     /* so it cannot be opened again */
	struct pd_merged_input *open;	     /* between two passes, or NULL */
};

/* It starts zeroed but for the first two. */
struct pd_survey {
	struct pd_job *job;
	struct pd_read_options options; /* for each input */
	unsigned readers;		/* how many threads may read them, or 0 */
	PD_VECTOR(struct pd_recording) recordings;
	PD_VECTOR(struct pd_capture_piece) pieces;
	PD_VECTOR(const struct pd_name *) refusals; /* why inputs were skipped */
};

bool pd_survey_paths(struct pd_survey *survey, const struct pd_texts *paths);
/* For one that is no stream. The caller's to close. NULL after a failure. */
struct pd_pipeline *pd_open_recording(const struct pd_survey *survey,
				      const struct pd_recording *recording,
				      const struct pd_read_options *options, struct pd_job *job);
/* For an input that has failed: notes why. False if the cause is not the input's own. */
bool pd_skip_input(struct pd_survey *survey, const struct pd_merged_input *input);
void pd_survey_free(struct pd_survey *survey);

/* Stacks over time: a frame is one slice for as long as successive samples have it. */
#pragma once

#include "writers/trace/timeline.h"

/* It starts zeroed but for @timeline. */
struct pd_flames {
	struct pd_timeline *timeline;
	const struct pd_event *first_event;
	struct pd_hash by_track; /* struct flame, by the track's index */
	struct pd_hash running;	 /* lists of those that were sampled since the last stop, by tid */
};

bool pd_flames_add(struct pd_flames *flames, const struct pd_sample *sample);
/* The thread left its CPU, so its last sample holds no longer than this. */
void pd_flames_stop(struct pd_flames *flames, s32 tid, u64 time);
void pd_flames_finish(struct pd_flames *flames);
void pd_flames_free(struct pd_flames *flames);

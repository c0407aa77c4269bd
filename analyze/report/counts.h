/* The counts of a 'perf stat record' file, made into samples so that keys and filters apply. */
#pragma once

#include "format/model/consumer.h"
#include "format/model/filter.h"

/* What one counter rose by in one round. */
struct pd_count {
	struct pd_stat rise;
	u64 elapsed; /* at the end of the round; PD_NO_TIME if the file ends first */
};

struct pd_counted_thread {
	s32 tid;
	const struct pd_name *comm;
};

/* It starts zeroed but for @capture. */
struct pd_counts {
	struct pd_capture *capture;
	PD_VECTOR(struct pd_count) all;
	size_t first_of_round;
	struct pd_hash readings; /* the last struct pd_stat, by id and place */
	PD_VECTOR(struct pd_counted_thread) threads;
	struct pd_arena arena;
	bool is_unscaled;
	const char *recorded_keys; /* what 'perf stat' kept apart, or NULL */
	/* The sample_type bits that the samples will have; PD_SAMPLE_TIME with intervals. */
	u64 recorded;
	u64 elapsed; /* at the last round */
};

bool pd_counts_take(struct pd_counts *counts, const struct pd_record *record);
void pd_counts_free(struct pd_counts *counts);

/* The entry of @stats for the id, CPU and thread of @like; it starts zeroed. NULL on failure. */
struct pd_stat *pd_stat_of_counter(struct pd_hash *stats, const struct pd_stat *like,
				   struct pd_counts *counts);

/*
 * The sample's period is the count, scaled for multiplexing; its details, which go into @details,
 * have it as counted, with its times. Its event is NULL if the id belongs to none.
 */
struct pd_sample pd_count_as_sample(const struct pd_counts *counts, const struct pd_count *count,
				    struct pd_sample_details *details);
/* Passes on each count that passes @filter, as a sample. */
bool pd_counts_replay(struct pd_counts *counts, const struct pd_filter_options *filter,
		      struct pd_consumer *consumer);

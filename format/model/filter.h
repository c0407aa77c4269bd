/* The filters that every command shares. */
#pragma once

#include "format/model/sample.h"

/* Comma-separated lists as the user typed them, or NULL. */
struct pd_filter_options {
	const char *events, *comms, *dsos, *pids, *tids, *cpus;
	const char *time; /* "START,END" in seconds; either may be left out */
};

static inline bool pd_filters_anything(const struct pd_filter_options *options)
{
	return options->events || options->comms || options->dsos || options->pids ||
	       options->tids || options->cpus || options->time;
}

struct pd_range {
	u64 first, last;
};

struct pd_ranges {
	struct pd_range *items;
	size_t count, capacity;
};

struct pd_filter {
	struct pd_capture *capture;
	struct pd_filter_options options;
	bool is_active;
	struct pd_hash names; /* by name id and list */
	struct pd_ranges pids, tids, cpus;
	struct pd_range time;
};

bool pd_filter_init(struct pd_filter *filter, struct pd_capture *capture,
		    const struct pd_filter_options *options);
void pd_filter_free(struct pd_filter *filter);

/* Matches --event against the events so far, and refuses filters that the capture cannot answer. */
bool pd_filter_match_events(struct pd_filter *filter);
bool pd_filter_passes(const struct pd_filter *filter, const struct pd_sample *sample);
bool pd_filter_passes_event(const struct pd_filter *filter, const struct pd_event *event);

/* The filters that every command shares. Each holds a field against names or ranges. */
#pragma once

#include "format/model/field.h"
#include "format/model/table.h"

enum pd_filter_kind {
	PD_FILTER_EVENT,
	PD_FILTER_COMM,
	PD_FILTER_DSO,
	PD_FILTER_SYMBOL,
	PD_FILTER_PID,
	PD_FILTER_TID,
	PD_FILTER_CPU,
	PD_FILTER_TIME, /* "START,END" in seconds; either may be left out */
	PD_FILTER_KINDS,
};

struct pd_filter_options {
	const char *lists[PD_FILTER_KINDS]; /* comma-separated as the user typed them, or NULL */
};

struct pd_range {
	u64 first, last;
};

struct pd_filter {
	struct pd_capture *capture;
	struct pd_filter_options options;
	struct pd_condition {
		enum pd_filter_kind kind;
		struct pd_field_ref fields[2]; /* either may match; the second is often unset */
		PD_VECTOR(struct pd_range) ranges;
		/* Names with a star, until something turns out to have just that name. */
		PD_VECTOR(const struct pd_name *) patterns;
	} conditions[PD_FILTER_KINDS];
	size_t count;	      /* of the conditions; 0 if nothing is filtered */
	struct pd_hash names; /* whether each passes, by name id and kind */
	bool leaves_symbols;  /* to a report, which holds every frame against them */
	struct pd_range time; /* in nanoseconds: timestamps, or since the first sample */
	bool time_has_plus;
	struct pd_field_context context;
};

/* Its option's name, without the dashes. */
const char *pd_filter_name(enum pd_filter_kind kind);
/* Records the filters as they were typed, so that a saved report can be held against another. */
void pd_add_filter_facts(struct pd_document *document, const struct pd_filter_options *options);
bool pd_filter_init(struct pd_filter *filter, struct pd_capture *capture,
		    const struct pd_filter_options *options);
void pd_filter_free(struct pd_filter *filter);
/* Matches --event against the events so far. */
bool pd_filter_match_events(struct pd_filter *filter);
/* Something has this name, so a star in it stands for itself. */
void pd_filter_note_name(struct pd_filter *filter, enum pd_filter_kind kind,
			 const struct pd_name *name);
/* Refuses filters on what none of the capture's samples has. */
bool pd_filter_check_samples(const struct pd_filter *filter);
/* A sample must pass both. The members of a group read differ only in the second. */
bool pd_filter_passes(struct pd_filter *filter, const struct pd_sample *sample);
bool pd_filter_passes_site(struct pd_filter *filter, const struct pd_site *site);
bool pd_filter_passes_event(const struct pd_filter *filter, const struct pd_event *event);
/* For when no sample passed. */
void pd_filter_warn_of_nothing(const struct pd_filter *filter);

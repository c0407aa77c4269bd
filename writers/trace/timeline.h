/* Chrome trace events, and the tracks that they lie on. Viewers sort events by time. */
#pragma once

#include "writers/json/emitter.h"
#include "writers/writer.h"

/* The process that holds a track for each CPU. Linux's own ids end at 2^22. */
#define PD_CPUS_PID 100000000

enum pd_track_kind {
	PD_TRACK_THREAD,  /* its tracepoints, and the stacks of the first event */
	PD_TRACK_EVENT,	  /* its stacks of another event */
	PD_TRACK_RUNNING, /* when it was on a CPU */
	PD_TRACK_CPU,	  /* which thread ran there */
};

/* A track is what viewers take for a thread, so all but a thread's own have made-up ids. */
struct pd_track {
	size_t index;
	enum pd_track_kind kind;
	s32 pid, tid;
	s32 cpu;		      /* of a CPU's track or an idle thread's; otherwise -1 */
	const struct pd_name *comm;   /* the latest, or NULL */
	const struct pd_event *event; /* whose stacks it has, or NULL */
};

struct pd_timeline {
	struct pd_job *job;
	struct pd_json json;
	struct pd_arena arena;
	PD_VECTOR(struct pd_track *) tracks;
	struct pd_hash tracks_by_key;
	struct pd_hash process_names; /* by pid */
	s32 made_up_tids;
	bool has_events, has_event_tracks;
};

void pd_timeline_init(struct pd_timeline *timeline, const struct pd_target *target);
void pd_timeline_free(struct pd_timeline *timeline);

/* @event is for PD_TRACK_EVENT alone. NULL after a failure. */
struct pd_track *pd_timeline_track(struct pd_timeline *timeline, enum pd_track_kind kind,
				   const struct pd_sample_id *id, const struct pd_name *comm,
				   const struct pd_event *event);
/* Comes last, when every thread has its final name. */
void pd_timeline_name_tracks(struct pd_timeline *timeline);

/* Leaves the event open, so that more keys can follow. */
void pd_timeline_open_event(struct pd_timeline *timeline, char phase, const struct pd_track *track,
			    u64 time, const struct pd_name *name);
/* A NULL @name is written as "[unknown]". */
void pd_timeline_add_name(struct pd_timeline *timeline, const char *key,
			  const struct pd_name *name);

/* The run that @out ends, as a slice on its thread's track and on its CPU's. */
bool pd_timeline_add_run(struct pd_timeline *timeline, const struct pd_switch *out);

/* What the parts of a comparison share. */
#pragma once

#include "analyze/report/keys.h"
#include "analyze/report/report.h"
#include "format/model/stacks.h"

#define PD_MAX_RUNS 100 /* on each side */

struct pd_diff_options {
	/* A profile, mem or IPC report, whose keys are "symbol" unless it says otherwise. */
	struct pd_report_options report;
	double threshold, min_share; /* in percent */
	bool normalize;
	bool hides_small_rows; /* those below @min_share */
	size_t runs[PD_SIDES];
};

/* A sum of samples' costs, and of their squares. */
struct pd_cost_sums {
	u64 sum;
	double squares;
};

/* A row in one run. */
struct pd_reading {
	struct pd_cost_sums cost, instructions; /* for IPC, the cost is in cycles */
	u32 parts; /* how many rows of the run's report it is made of */
};

struct pd_diff_row {
	const struct pd_diff_event *event;
	struct pd_value *keys;	      /* NULL in a total */
	bool is_unknown;	      /* it gathers the addresses without a symbol */
	struct pd_reading readings[]; /* by run */
};

/* An event in one run. */
struct pd_event_run {
	const struct pd_event *event; /* NULL if it was not recorded; lasts as its capture does */
	const struct pd_name *name;   /* in this run */
	u64 rows, rows_kept;	      /* which differ if the report was cut */
	u64 cost_kept, least_kept;
	struct pd_diff_event *namesake; /* the next with the same name in the report, or NULL */
	bool shares_name;
	double mean_period; /* 0 if it is not known */
	bool is_split; /* keys that the comparison lacks split some function into several rows */
};

struct pd_diff_event {
	const struct pd_name *name;
	bool is_compared, counts_time, excludes_kernel;
	struct pd_diff_row *total;
	PD_VECTOR(struct pd_diff_row *) rows;
	struct pd_event_run runs[];
};

/* Which of a dso's functions have names. */
enum pd_naming {
	PD_NAMES_NONE,
	PD_NAMES_EXPORTS,
	PD_NAMES_ALL,
};

struct pd_run_dso {
	const struct pd_name *name;
	enum pd_naming naming;
	bool is_hot;
	bool may_call; /* with --children, it can have hot rows without any samples of its own */
};

struct pd_diff_run {
	const struct pd_name *name, *machine;
	const struct pd_name *ipc_method, *filters[PD_FILTER_KINDS]; /* as its report has them */
	u32 cpus;
	bool has_other_keys;
	PD_VECTOR(struct pd_run_dso) dsos;
};

struct pd_diff {
	struct pd_diff_options options;
	struct pd_document *document;
	struct pd_job *job;
	struct pd_arena arena;
	const struct pd_name *sort; /* the list of the keys */
	struct pd_keys keys;
	struct pd_diff_run *runs;
	size_t run_count, runs_added;
	PD_VECTOR(struct pd_diff_event *) events;
	struct pd_hash events_by_name, rows_by_keys;
	struct pd_hash calls;	/* by the ids of the callee's and the caller's names */
	struct pd_hash callers; /* the same as lists, by callee */
	bool compares_counts;	/* of 'perf stat record', which have only totals */
	const struct pd_name *regression;
};

static inline enum pd_side pd_side_of_run(const struct pd_diff *diff, size_t run)
{
	return run < diff->options.runs[PD_SIDE_BASE] ? PD_SIDE_BASE : PD_SIDE_NEW;
}

static inline bool pd_compares_ipc(const struct pd_diff *diff)
{
	return diff->options.report.kind == PD_REPORT_IPC;
}

/* By its name, which is all that a saved report keeps. */
static inline bool pd_compares_waits(const struct pd_diff_event *event)
{
	return !strcmp(event->name->text, PD_OFF_CPU_EVENT);
}

/* As valid UTF-8, which is all that a saved report can hold. NULL on failure. */
const struct pd_name *pd_diff_name(struct pd_diff *diff, struct pd_span text);

/* A row that is empty in every run, and lasts as long as @diff. */
struct pd_diff_row *pd_diff_new_row(struct pd_diff *diff, const struct pd_diff_event *event);

/* Exit status 2, unless damage explains it. */
void pd_diff_refuse(struct pd_diff *diff, const char *format, ...) PD_PRINTF(2);

/* rows.c: regroups the rows of the run that is being added. */
bool pd_diff_take_rows(struct pd_diff *diff, const struct pd_document *report);

/* guards.c: refuses, or warns of, whatever could make a comparison pass by accident. */
bool pd_diff_vet_run(struct pd_diff *diff, const struct pd_document *report);
bool pd_diff_vet_sides(struct pd_diff *diff);

/* dsos.c: notes those of the run that is being added, and at the end compares the sides'. */
bool pd_diff_note_dsos(struct pd_diff *diff, const struct pd_capture *capture);
bool pd_diff_vet_dsos(struct pd_diff *diff);

/* callers.c: the consumer takes one run's samples. Names are those of the key "symbol". */
struct pd_consumer *pd_diff_open_callers(struct pd_diff *diff, const struct pd_capture *capture);
bool pd_has_callers(const struct pd_diff *diff, const struct pd_name *callee);
bool pd_is_caller(const struct pd_diff *diff, const struct pd_name *caller,
		  const struct pd_name *callee);
bool pd_share_a_caller(const struct pd_diff *diff, const struct pd_name *first,
		       const struct pd_name *second);

/* tables.c */
bool pd_diff_tabulate(struct pd_diff *diff);

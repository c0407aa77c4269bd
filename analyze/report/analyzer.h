/* One kind of report. To add one, write its file and choose it in report.c. */
#pragma once

#include "analyze/report/counts.h"
#include "analyze/report/hists.h"
#include "analyze/report/report.h"

#define PD_MAX_MEASURES 24

struct pd_report {
	struct pd_consumer consumer;
	struct pd_report_options options;
	struct pd_document *document;
	struct pd_capture *capture;
	const struct pd_analyzer *analyzer; /* NULL before begin, and if there is to be no report */
	void *state;			    /* the analyzer's; it starts zeroed */
	struct pd_hists hists;
	struct pd_counts counts;
};

/* Any hook may be NULL but @lacks, @finish, and one of @sample, @samples and @context_switch. */
struct pd_analyzer {
	const char *name;
	const char *default_keys;
	enum pd_field_source rows; /* PD_OF_BRANCH or PD_OF_BLOCK if they are made of those */
	unsigned parts;		   /* enum pd_sample_part, beside those of the keys */
	size_t state_size, row_size;
	/* What the capture lacks and how to record it, or NULL. */
	const char *(*lacks)(const struct pd_report_options *options,
			     const struct pd_capture *capture);
	bool (*begin)(struct pd_report *report);
	/* The counts of a 'perf stat record' file come as samples too. */
	bool (*sample)(struct pd_report *report, const struct pd_sample *sample);
	bool (*samples)(struct pd_report *report, const struct pd_sample *samples, size_t count);
	bool (*context_switch)(struct pd_report *report, const struct pd_switch *change);
	bool (*finish)(struct pd_report *report);
	void (*release)(void *state);
};

extern const struct pd_analyzer pd_profile_analyzer, pd_branch_analyzer, pd_mem_analyzer,
	pd_counter_ipc_analyzer, pd_trace_ipc_analyzer, pd_block_ipc_analyzer, pd_stat_analyzer,
	pd_sched_analyzer;

/* How an analyzer's rows become the main table. Each section is that of the event of its index. */
struct pd_measures {
	const struct pd_column *columns[2]; /* before and after the keys; either may be NULL */
	/* One cell for each of those. @row may be @total itself. */
	void (*fill)(const struct pd_report *report, const void *row, const void *total,
		     struct pd_value *cells);
	/* The heading after the event's name. If NULL, that is its samples and @cost_name. */
	const struct pd_name *(*describe)(const struct pd_report *report, const void *total);
	const char *cost_name;
	/* If set, it is told of each row that is kept, and of its place in the table. */
	bool (*kept)(struct pd_report *report, const void *row, size_t index);
};

/* Ranks the rows, cuts them as the options ask, and adds the main table and "totals". */
bool pd_report_tabulate(struct pd_report *report, const struct pd_measures *measures);

/* For what shows only at the end. Fails, unless the report is optional. */
static inline bool pd_report_give_up(struct pd_report *report, const char *reason)
{
	return report->options.is_optional || pd_capture_refuse(report->capture, "%s", reason);
}

/* What every IPC method says above a section. NULL if @method is. */
const struct pd_name *pd_describe_ipc(struct pd_capture *capture, u64 instructions, u64 cycles,
				      const struct pd_name *method);

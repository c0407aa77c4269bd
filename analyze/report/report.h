/* Reports: each takes a capture's samples or counts, and adds its tables to a document. */
#pragma once

#include "format/model/consumer.h"
#include "format/model/filter.h"
#include "format/model/table.h"

/* The main table of each has the name in its comment; pdconv-report(1) lists the columns. */
enum pd_report_kind {
	PD_REPORT_PROFILE,  /* "profile" */
	PD_REPORT_BRANCHES, /* "branches" */
	PD_REPORT_MEM,	    /* "mem", after the table "levels" */
	PD_REPORT_IPC,	    /* "ipc" */
	PD_REPORT_STAT,	    /* "stat" */
	PD_REPORT_SCHED,    /* "sched" */
};

enum pd_ipc_method {
	PD_IPC_BEST,
	PD_IPC_COUNTERS,
	PD_IPC_BRANCHES,
	PD_IPC_TRACE,
};

/* NULL for PD_IPC_BEST. */
const char *pd_ipc_method_name(enum pd_ipc_method method);
/* @text is the value of --ipc, which may be empty. */
bool pd_parse_ipc_method(const char *text, enum pd_ipc_method *method, struct pd_job *job);

/* As in perf, it names what comes first in a call tree. */
enum pd_call_order {
	PD_NO_CALLS,
	PD_CALLS_AS_USUAL, /* callers first with --children, and else callees */
	PD_CALLEES_FIRST,
	PD_CALLERS_FIRST,
};

/* @text is the value of -g, which may be empty. It may set a limit, in percent. */
bool pd_parse_call_graph(const char *text, enum pd_call_order *order, double *limit,
			 struct pd_job *job);

/* Zero means the default. */
struct pd_report_options {
	enum pd_report_kind kind;
	enum pd_ipc_method ipc_method;
	const char *sort;   /* a comma-separated list of keys */
	const char *parent; /* a regular expression, for the key of that name */
	double percent_limit;
	double call_limit; /* in percent; below 0 for none */
	/* The text of the frame's source line, or NULL. It is called in the consumer's finish. */
	const struct pd_name *(*source_text)(void *context, const struct pd_frame *frame);
	void *source_context;
	u64 interval; /* nanoseconds; it makes "elapsed" the first key */
	/* Those that the resolver has: for the summary, and for counts, which are no samples. */
	struct pd_filter_options filter;
	enum pd_call_order calls;
	unsigned top; /* rows in each section */
	bool children;
	bool as_recorded; /* counts stay apart by CPU or thread, if 'perf stat' kept them so */
	bool is_optional; /* if the capture does not allow it, add nothing instead of failing */
};

/*
 * The consumer's finish adds the tables and facts to @document, and sets its main table. Several
 * reports may share a document, and be found in it by pd_document_table(). @options is copied.
 */
struct pd_consumer *pd_report_open(const struct pd_report_options *options,
				   struct pd_document *document);

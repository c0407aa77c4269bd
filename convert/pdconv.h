/* libpdconv: read Linux perf.data captures from any machine. See libpdconv(3). */
#ifndef PDCONV_H
#define PDCONV_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An open capture, which can be read once; or the result of pdconv_diff() or pdconv_check(). */
struct pdconv;
/* It lasts, with the texts that it gives, until the next sample. */
struct pdconv_sample;

/* The same numbers as the command's exit statuses. */
enum pdconv_status {
	PDCONV_DONE = 0,
	PDCONV_DIFFERENT = 1, /* pdconv_diff() found a regression or a difference */
	PDCONV_FAILED = 2,    /* pdconv_error() says why */
	PDCONV_DAMAGED = 3,   /* all that could be saved was delivered */
};

enum pdconv_flag {
	PDCONV_NO_SYMBOLS = 1 << 0,
	PDCONV_NO_DEMANGLE = 1 << 1,
	PDCONV_INLINE = 1 << 2,
	PDCONV_SRCLINE = 1 << 3,
	PDCONV_DEBUGINFOD = 1 << 4,
	PDCONV_DATA_SRC_CANONICAL = 1 << 5,
	PDCONV_DATA_SRC_MIRRORED = 1 << 6,
	PDCONV_SIGNATURES = 1 << 7,
	PDCONV_REDACT = 1 << 8, /* the whole input is then read when it is opened */
};

/* Zero means the default. The texts must last until pdconv_close(). */
struct pdconv_options {
	size_t size; /* sizeof(struct pdconv_options), which later releases may raise */
	size_t flags;
	const char *symfs, *kallsyms, *vmlinux, *buildid_dir;
	const char *events, *comms, *dsos, *pids, *tids, *cpus,
		*time;			    /* as the command's filters */
	size_t memory_budget, memory_limit; /* in bytes */
	size_t jobs;
	const char *symbols; /* a filter too */
	size_t off_cpu;	     /* 1 adds the event offcpu-time */
	const char *arch;
};

enum pdconv_write_flag {
	PDCONV_BOM = 1 << 0,
	PDCONV_CSV_VERBATIM = 1 << 1,
	PDCONV_BIG_ENDIAN = 1 << 2,
	PDCONV_KEEP_ENDIAN = 1 << 3,
	PDCONV_COMPRESS = 1 << 4,
	PDCONV_COMPAT = 1 << 5,
	PDCONV_EMBED_SYMBOLS = 1 << 6,
};

struct pdconv_write_options {
	size_t size, flags;
	const char *fields, *separator;
	const char *const *labels; /* each "KEY=VALUE"; the last is NULL */
};

enum pdconv_report_kind {
	PDCONV_PROFILE,
	PDCONV_CHILDREN,
	PDCONV_BRANCHES,
	PDCONV_MEM,
	PDCONV_IPC,
	PDCONV_IPC_COUNTERS,
	PDCONV_IPC_BRANCHES,
	PDCONV_STAT,
	PDCONV_SCHED,
};

struct pdconv_report_options {
	size_t size;
	size_t kind; /* enum pdconv_report_kind */
	const char *sort;
	size_t top;
	uint64_t interval; /* in nanoseconds */
	double percent_limit;
	const char *call_graph, *parent; /* as -g and --parent; "" is -g alone */
};

enum pdconv_diff_flag {
	PDCONV_NORMALIZE = 1 << 0,
	PDCONV_EXACT = 1 << 1,
	PDCONV_WITH_STACKS = 1 << 2,	 /* for the flame graph of an HTML page */
	PDCONV_HIDE_SMALL_ROWS = 1 << 3, /* as the command's text does */
};

struct pdconv_diff_options {
	size_t size, flags;
	size_t kind; /* enum pdconv_report_kind */
	const char *sort, *ignore;
	const double *threshold, *min_share; /* in percent */
};

/*
 * @options may be NULL. These return NULL only if memory ran out; otherwise check pdconv_error(),
 * and close the result either way. @fd stays the caller's.
 */
struct pdconv *pdconv_open(const char *path, const struct pdconv_options *options);
struct pdconv *pdconv_open_fd(int fd, const struct pdconv_options *options);
/* Several as one, as the command takes them. The last of @paths is NULL. */
struct pdconv *pdconv_open_all(const char *const *paths, const struct pdconv_options *options);
void pdconv_close(struct pdconv *capture);

/* NULL while nothing has failed. @capture may be NULL. */
const char *pdconv_error(const struct pdconv *capture);

enum pdconv_status pdconv_status(const struct pdconv *capture);
/* The warnings and the damage so far, counting from 0; NULL past the last. */
const char *pdconv_note(struct pdconv *capture, size_t index);
/* What is known so far, as the JSON of 'pdconv info'. It lasts until the next call. */
const char *pdconv_metadata(struct pdconv *capture);

/* The next sample in time order. NULL at the end, or after a failure: see pdconv_status(). */
struct pdconv_sample *pdconv_next_sample(struct pdconv *capture);
/* Calls @visit for each sample in time order, until it returns non-zero. */
enum pdconv_status pdconv_each_sample(struct pdconv *capture,
				      int (*visit)(struct pdconv_sample *sample, void *context),
				      void *context);

/* @format is as for -f, or NULL to go by the extension of @path. */
enum pdconv_status pdconv_convert(struct pdconv *capture, const char *path, const char *format);

/* The same with options. Once @capture holds tables, it writes those, any number of times. */
enum pdconv_status pdconv_write(struct pdconv *capture, const char *path, const char *format,
				const struct pdconv_write_options *options);

/* @field is a name that --fields takes. These give 0 and NULL if the sample lacks it. */
int pdconv_sample_number(struct pdconv_sample *sample, const char *field, uint64_t *number);
const char *pdconv_sample_text(struct pdconv_sample *sample, const char *field);

/* The same for a frame of its callchain, leaf first: "ip", "symbol", "dso", "offset" and so on. */
size_t pdconv_sample_depth(const struct pdconv_sample *sample);
const char *pdconv_frame_text(struct pdconv_sample *sample, size_t frame, const char *field);

/* These give tables. @base, @changed and @paths are lists of paths whose last is NULL. */
enum pdconv_status pdconv_report(struct pdconv *capture,
				 const struct pdconv_report_options *options);
enum pdconv_status pdconv_info(struct pdconv *capture);
struct pdconv *pdconv_diff(const char *const *base, const char *const *changed,
			   const struct pdconv_options *options,
			   const struct pdconv_diff_options *diff_options);
struct pdconv *pdconv_check(const char *const *paths, const struct pdconv_options *options);

/* @table is a name such as "totals", or NULL for the main one. Texts last until pdconv_close(). */
size_t pdconv_rows(struct pdconv *tables, const char *table);
/* The name of a column, counting from 0; NULL past the last. */
const char *pdconv_column(struct pdconv *tables, const char *table, size_t index);
/* These give NULL and 0 if there is no such cell, or it is empty or of another type. */
const char *pdconv_cell_text(struct pdconv *tables, const char *table, size_t row,
			     const char *column);
int pdconv_cell_number(struct pdconv *tables, const char *table, size_t row, const char *column,
		       uint64_t *number);
int pdconv_cell_real(struct pdconv *tables, const char *table, size_t row, const char *column,
		     double *real);

#ifdef __cplusplus
}
#endif

#endif

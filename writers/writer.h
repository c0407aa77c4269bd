/* An output format. To add one, write its file and list it in registry.c. */
#pragma once

#include "format/model/consumer.h"
#include "format/model/table.h"
#include "writers/options.h"
#include "writers/output.h"

/* What a writer works with. It outlives the writer's state. */
struct pd_target {
	struct pd_job *job;
	struct pd_capture *capture; /* NULL for a document about several */
	struct pd_output *output;
	const struct pd_write_options *options;
	const struct pd_writer *writer;
	struct pd_document *analyses; /* what the writer asked for; whole by its finish */
	bool is_draft; /* it gets only samples that follow others, and is never finished */
};

#define pd_target_warn(target, ...)                                                                \
	pd_warn((target)->job,                                                                     \
		(target)->capture ? &(target)->capture->notes : &(target)->job->notes,             \
		__VA_ARGS__)

struct pd_record_writer;

/* The analysis of a capture that a writer may ask for. */
enum pd_analysis {
	PD_ANALYZE_STACKS = 1 << 0,	 /* each distinct stack, and its cost */
	PD_ANALYZE_REPORTS = 1 << 1,	 /* the facts, and each report that the capture allows */
	PD_ANALYZE_ACTIVITY = 1 << 2,	 /* cost by thread, stack and time */
	PD_ANALYZE_BY_FUNCTION = 1 << 3, /* the stacks need no addresses or lines */
};

/* A format takes a capture, a document of tables, or either. */
struct pd_writer {
	const char *name;
	const char *extensions[3];
	const char *summary;
	unsigned analyses;	 /* of enum pd_analysis */
	bool is_binary;		 /* never for a terminal */
	bool compresses_samples; /* as they come, with a pd_deflater of its own */
	bool shows_calls;	 /* the trees under the rows of a report */
	bool is_for_reading;	 /* by people, who are spared the smallest rows of a comparison */

	/* A format that takes a capture has one of these three. */
	struct pd_consumer *(*open)(const struct pd_target *target);
	bool (*write_analyses)(const struct pd_target *target);
	struct pd_record_writer *(*open_records)(const struct pd_target *target);

	bool (*write_document)(const struct pd_target *target, const struct pd_document *document);
};

/* The last is NULL. */
extern const struct pd_writer *const pd_writers[];

/* NULL if there is none. */
const struct pd_writer *pd_writer_named(const char *name);
/* By the longest extension that fits, before any ".gz" or ".zst". */
const struct pd_writer *pd_writer_for_path(const char *path);
/* What the end of @path, which may be NULL, asks for. */
enum pd_compression pd_compression_for_path(const char *path);

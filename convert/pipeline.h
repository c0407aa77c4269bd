/*
 * One capture's way through a job: reader, record stages, resolver, tee. It is pulled from its end,
 * by pd_pipeline_run() for consumers, or by pd_pipeline_next() for a caller that takes samples.
 */
#pragma once

#include "convert/tee.h"
#include "readers/source.h"

struct pd_read_options {
	struct pd_resolver_options resolver;
	unsigned jobs;	      /* the most threads to use; 0 for no preference */
	size_t memory_limit;  /* for records that wait to be put in order; 0 for the default */
	size_t memory_budget; /* for the whole job; 0 for the default */
	bool redact;	      /* for pd_redact() */
	struct pd_progress progress;
	/* If set, it makes a first stage, which sees the records in file order. */
	struct pd_source *(*inspect)(void *context, struct pd_source *input,
				     struct pd_capture *capture);
	void *inspect_context;
};

/* What fills a pipeline's batches in place of its own records. Embed it first in your own state. */
struct pd_feeder {
	bool (*read_headers)(struct pd_feeder *self);
	bool (*fill)(struct pd_feeder *self); /* by pd_tee_exchange(); false at the end */
	void (*close)(struct pd_feeder *self);
};

struct pd_pipeline {
	struct pd_capture *capture;
	struct pd_feeder *feeder; /* or NULL */
	struct pd_read_options options;
	struct pd_source *source; /* the last record stage */
	struct pd_record_batch records;
	struct pd_resolver *resolver;
	struct pd_tee tee;
	bool copies_capture; /* so nothing is passed over, and this host's build ids are added */
	bool has_header, has_begun, is_exhausted, has_finished;
	size_t next_sample; /* for pd_pipeline_next() */
};

/* A new pipeline does this itself, unless its job is within another. */
void pd_set_budget(struct pd_job *job, const struct pd_read_options *options);

/* @path is a file, a directory, or "-" for standard input. @options is copied. */
struct pd_pipeline *pd_pipeline_open(const char *path, const struct pd_read_options *options,
				     struct pd_job *job);
/* The same without a source yet: make one from *@fd, which is yours, then attach it. */
struct pd_pipeline *pd_pipeline_for_path(const char *path, const struct pd_read_options *options,
					 int *fd, struct pd_job *job);
/* For records that come from no file: make a source for the new capture, then attach it. */
struct pd_pipeline *pd_pipeline_new(const char *name, const struct pd_read_options *options,
				    struct pd_job *job);
/* Takes over @reader, also on failure. It may be NULL, after a failure to make it. */
bool pd_pipeline_attach(struct pd_pipeline *pipeline, struct pd_source *reader);
/* The same for one who has yet to pass @pipeline on. Returns it, or NULL on failure. */
struct pd_pipeline *pd_pipeline_attach_or_close(struct pd_pipeline *pipeline,
						struct pd_source *reader);
/* The capture goes with it. */
void pd_pipeline_close(struct pd_pipeline *pipeline);
/* Closes all but the capture, which is then the caller's to free. */
struct pd_capture *pd_pipeline_leave_capture(struct pd_pipeline *pipeline);

/* Takes over @consumer, also on failure. It may be NULL, after a failure to make it. */
static inline bool pd_pipeline_add(struct pd_pipeline *pipeline, struct pd_consumer *consumer)
{
	return pd_tee_add(&pipeline->tee, consumer);
}

/* Reads until samples begin, or else to the end, before which a pipe's header is not known. */
bool pd_pipeline_read_header(struct pd_pipeline *pipeline);
/* Feeds the rest of the capture to the consumers, and closes them, also after a failure. */
bool pd_pipeline_run(struct pd_pipeline *pipeline);
/* Without consumers: the next sample, which lasts until the next call. NULL at the end. */
const struct pd_sample *pd_pipeline_next(struct pd_pipeline *pipeline, unsigned parts);
/* Or, for the parts in its tee's demand: adds samples until @batch is full. False at the end. */
bool pd_pipeline_fill(struct pd_pipeline *pipeline, struct pd_batch *batch);

/* Joins a reader, the sorter and the resolver, and drives consumers with what comes out. */
#pragma once

#include "convert/resolve/resolver.h"
#include "format/model/consumer.h"
#include "readers/source.h"

struct pd_read_options {
	struct pd_resolver_options resolver;
	size_t memory_limit;  /* for records that wait to be put in order; 0 for the default */
	size_t memory_budget; /* for the whole job; 0 for the default */
	struct pd_progress progress;
	/* If set, it may put a source of its own, which takes over @unsorted, before the sorter. */
	struct pd_source *(*intercept)(void *context, struct pd_source *unsorted,
				       struct pd_capture *capture);
	void *intercept_context;
};

struct pd_pipeline {
	struct pd_capture *capture;
	struct pd_source *source;
	struct pd_resolver *resolver;
	struct pd_filter_options filter; /* the resolver's */
};

/* @path is a file, a directory, or "-" for standard input. */
struct pd_pipeline *pd_pipeline_open(const char *path, const struct pd_read_options *options,
				     struct pd_job *job);
/* The same without a source yet: make one from *@fd, which is yours, then attach it. */
struct pd_pipeline *pd_pipeline_for_path(const char *path, const struct pd_read_options *options,
					 int *fd, struct pd_job *job);
/* For records that come from no file: make a source for the new capture, then attach it. */
struct pd_pipeline *pd_pipeline_new(const char *name, const struct pd_read_options *options,
				    struct pd_job *job);
/* Takes over @unsorted, also on failure. It may be NULL, after a failure to make it. */
bool pd_pipeline_attach(struct pd_pipeline *pipeline, struct pd_source *unsorted,
			const struct pd_read_options *options);
/* The capture goes with it. */
void pd_pipeline_close(struct pd_pipeline *pipeline);

/* Feeds the whole capture to each of @count consumers, in their order. */
bool pd_pipeline_run(struct pd_pipeline *pipeline, struct pd_consumer *const *consumers,
		     size_t count);

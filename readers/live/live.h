/* The recorder: the reader whose source is the running kernel. */
#pragma once

#include "format/base/list.h"
#include "readers/source.h"

#include <sys/types.h>

/* Zero means the default. */
struct pd_live_options {
	const char *events; /* in perf's syntax */
	const char *frequency, *period;
	bool off_cpu, callchains, data_addresses, weights, branches;
	unsigned buffer_pages; /* per CPU */

	/* Whom to record: these processes, else all on some CPUs, else the command. */
	const char *pids, *cpus;
	bool all_cpus;
	pid_t command; /* a process that waits to call exec */

	const char *version;
	struct pd_texts command_line;
	const char *online_cpus_path; /* of the kernel's list */
};

/* When to stop. @is_over is called on another thread, at once whenever @fd is readable. */
struct pd_live_ending {
	int fd; /* or -1 */
	bool (*is_over)(void *context);
	void *context;
};

/* Starts recording. It also ends when all of @options->pids have. */
struct pd_source *pd_live_open(struct pd_capture *capture, const struct pd_live_options *options,
			       struct pd_live_ending ending);

/* The command that is recorded, and the signals that end a recording. */
#pragma once

#include "format/base/job.h"

#include <sys/types.h>

struct cli_workload {
	const char *name;
	pid_t pid;     /* 0 if there is no command */
	int socket_fd; /* to the child, until it has called exec */
	int signal_fd; /* readable when cli_workload_is_over() may have changed */
	bool has_ended, was_interrupted;
	int wait_status;
};

#define CLI_NO_WORKLOAD ((struct cli_workload){ .socket_fd = -1, .signal_fd = -1 })

/*
 * From here on, SIGINT, SIGTERM and SIGHUP only end the recording. Makes the process that will run
 * @words, unless that is empty; if @stdout_is_taken, it writes to standard error instead.
 */
bool cli_workload_prepare(struct cli_workload *workload, char *const *words, bool stdout_is_taken,
			  struct pd_job *job);
/* Lets the command run. */
bool cli_workload_start(struct cli_workload *workload, struct pd_job *job);
bool cli_workload_is_over(void *workload);
/* Asks a command that is still running to end. */
void cli_workload_close(struct cli_workload *workload);

/* What it takes to find a process's files where it has a root or a pid of its own. */
#pragma once

#include "format/model/capture.h"

struct pd_jit_memory {
	u64 start, end;
};

struct pd_process {
	s32 pid;
	s32 inner_pid;	   /* what it calls itself, or 0 if that is not known */
	u64 pid_namespace; /* from the capture's records, or 0 */
	bool is_contained; /* it may call itself by another pid */
	PD_VECTOR(struct pd_jit_memory) jit_memory;
	bool has_lookalike; /* a process in another namespace has JIT code at the same place */

	/* From /proc; see running.h. */
	bool was_examined, is_running;
	const struct pd_name *root; /* where its root folder is, or NULL if it is ours */
	unsigned scans;
};

/* It starts zeroed but for @capture. */
struct pd_processes {
	struct pd_capture *capture;
	struct pd_hash by_pid;
	struct pd_hash
		namespaces; /* how many tasks each has had, and its tasks, by inode and tid */
	struct pd_hash jit_owners; /* the first process with JIT memory at each address */

	/* For a recording; see running.h. */
	PD_VECTOR(int) pins;
	PD_VECTOR(const struct pd_name *) pinned_roots;
	struct pd_hash roots_by_identity;
};

void pd_processes_free(struct pd_processes *processes);
/* Makes one up if there is none yet. */
struct pd_process *pd_process_of(struct pd_processes *processes, s32 pid);
bool pd_processes_take_namespaces(struct pd_processes *processes, const struct pd_record *record);
bool pd_processes_add_jit_memory(struct pd_processes *processes, const struct pd_mmap *mmap);

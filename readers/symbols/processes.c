#include "readers/symbols/processes.h"

#include <unistd.h>

#define INITIAL_PID_NAMESPACE 0xEFFFFFFC
/* A runtime's first mappings are enough to tell its perf map from others. */
#define MAX_JIT_RANGES 64

/* The key of a namespace's count of tasks, and the count if it is older than the recording. */
#define TASK_COUNT UINT64_MAX
#define UNCOUNTED UINT64_MAX

void pd_processes_free(struct pd_processes *processes)
{
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&processes->by_pid, entry));)
		pd_free(((struct pd_process *)entry->pointer)->jit_memory.items);
	pd_for_each(fd, &processes->pins)
		close(*fd);
	pd_free(processes->pins.items);
	pd_free(processes->pinned_roots.items);
	pd_hash_free(&processes->by_pid);
	pd_hash_free(&processes->namespaces);
	pd_hash_free(&processes->jit_owners);
	pd_hash_free(&processes->roots_by_identity);
}

struct pd_process *pd_process_of(struct pd_processes *processes, s32 pid)
{
	struct pd_capture *capture = processes->capture;
	struct pd_process *process = pd_hash_get(&processes->by_pid, (u32)pid, 0);

	if (process)
		return process;
	process = pd_arena_new(&capture->arena, struct pd_process, capture->job);
	if (!process || !pd_hash_put(&processes->by_pid, (u32)pid, 0, process, capture->job))
		return NULL;
	process->pid = pid;
	return process;
}

struct namespaces {
	size_t count;
	u64 pid;
};

static void take_namespace(void *context, const void *inode)
{
	struct namespaces *namespaces = context;

	if (namespaces->count++ == PD_NAMESPACE_PID)
		namespaces->pid = *(const u64 *)inode;
}

/*
 * No record has a task's inner pid. But a namespace numbers its tasks from 1, and each gets a
 * record, so they can be counted unless some were there before the recording began.
 */
static s32 count_task(struct pd_processes *processes, u64 namespace, bool is_old)
{
	struct pd_hash_entry *tasks =
		pd_hash_add(&processes->namespaces, namespace, TASK_COUNT, processes->capture->job);

	if (!tasks)
		return 0;
	tasks->number = is_old || tasks->number >= INT32_MAX ? UNCOUNTED : tasks->number + 1;
	return tasks->number == UNCOUNTED ? 0 : (s32)tasks->number;
}

bool pd_processes_take_namespaces(struct pd_processes *processes, const struct pd_record *record)
{
	struct pd_job *job = processes->capture->job;
	struct namespaces namespaces = { 0 };
	struct pd_record_fields fields;

	if (pd_record_decode_list(record, &fields, take_namespace, &namespaces) ||
	    !namespaces.pid || namespaces.pid == INITIAL_PID_NAMESPACE)
		return true;
	s32 pid = fields.other_task.pid, tid = fields.other_task.tid;

	/* A task gets another record when it changes any of its namespaces. */
	if (pd_hash_find(&processes->namespaces, namespaces.pid, (u32)tid))
		return true;
	s32 inner_tid = count_task(processes, namespaces.pid, !record->time);
	struct pd_process *process = pd_process_of(processes, pid);

	if (!process || !pd_hash_add(&processes->namespaces, namespaces.pid, (u32)tid, job))
		return false;
	process->is_contained = true;
	process->pid_namespace = namespaces.pid;
	if (pid == tid)
		process->inner_pid = inner_tid;
	return true;
}

bool pd_processes_add_jit_memory(struct pd_processes *processes, const struct pd_mmap *mmap)
{
	struct pd_job *job = processes->capture->job;
	struct pd_process *process = pd_process_of(processes, mmap->pid);
	struct pd_jit_memory range = { mmap->start, mmap->start + mmap->length };

	if (!process || !process->is_contained || process->jit_memory.count == MAX_JIT_RANGES)
		return process;
	struct pd_hash_entry *first = pd_hash_add(&processes->jit_owners, mmap->start, 0, job);

	if (!first)
		return false;
	struct pd_process *owner = first->pointer = first->pointer ? first->pointer : process;

	if (owner->pid_namespace != process->pid_namespace &&
	    (owner->inner_pid == process->inner_pid || !owner->inner_pid || !process->inner_pid))
		owner->has_lookalike = process->has_lookalike = true;
	return pd_push(&process->jit_memory, range, job);
}

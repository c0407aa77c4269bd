/* The recorded machine as the records so far describe it: its threads, and what is mapped where. */
#pragma once

#include "convert/resolve/maps.h"
#include "readers/symbols/dsos.h"

#define PD_RECENT_THREADS 64

/* Newest first. A forked process shares its parent's, whose code it still has. */
struct pd_jitdumps {
	struct pd_dso *dso;
	const struct pd_jitdumps *next;
};

struct pd_address_space {
	struct pd_maps *maps;
	/* While the kernel carries out an exec, stacks still return into the old program. */
	struct pd_maps *before_exec;
	const struct pd_jitdumps *jitdumps;
	u64 version; /* changes with the maps, and is unique in the machine */
	unsigned users;
};

struct pd_thread {
	s32 pid, tid;
	const struct pd_name *comm; /* ":tid" until it is named */
	bool named;
	struct pd_address_space *space;
};

/* The host's kernel or a guest's. */
struct pd_kernel {
	struct pd_mapping image;
	struct pd_maps *modules; /* and code made at run time */
};

struct pd_machine {
	struct pd_capture *capture;
	struct pd_dsos *dsos;
	struct pd_hash threads; /* by tid */
	struct pd_hash guests;	/* struct pd_kernel, by pid; 0 stands for any */
	struct pd_hash cgroups; /* paths, by id */
	struct pd_kernel kernel;
	u64 kernel_version, last_version;
	struct pd_thread *recent_threads[PD_RECENT_THREADS];
};

/* @machine starts zeroed but for @capture and @dsos. */
void pd_machine_free(struct pd_machine *machine);
bool pd_machine_apply(struct pd_machine *machine, const struct pd_record *record);

struct pd_thread *pd_machine_find_thread(struct pd_machine *machine, s32 pid, s32 tid);

/* Makes one up if no record has introduced it. */
static inline struct pd_thread *pd_machine_thread(struct pd_machine *machine, s32 pid, s32 tid)
{
	struct pd_thread **recent = &machine->recent_threads[(u32)tid % PD_RECENT_THREADS];

	if (!*recent || (*recent)->tid != tid || (*recent)->pid != pid)
		*recent = pd_machine_find_thread(machine, pid, tid);
	return *recent;
}

/* Call when @thread is seen in user mode. */
void pd_machine_finish_exec(struct pd_machine *machine, struct pd_thread *thread);

/* NULL if nothing is mapped there. */
const struct pd_mapping *pd_machine_mapping(const struct pd_machine *machine,
					    const struct pd_thread *thread, enum pd_cpumode cpumode,
					    u64 address);
/*
 * Most of a program's zero-filled variables lie in the anonymous mapping that follows its data.
 * If an unnamed user address is in one, this moves @frame to that program and names it.
 */
void pd_machine_name_zero_filled(const struct pd_machine *machine, const struct pd_thread *thread,
				 struct pd_frame *frame);

/*
 * Which thread ran where, and what code it had mapped, at any moment of the capture. With this a
 * decoder need not keep pace with the resolver, nor with other decoders.
 *
 * A moment is a "when": a time if the records have times, and else the number of a record.
 */
#pragma once

#include "convert/resolve/itrace/spooled_list.h"
#include "convert/resolve/machine.h"
#include "readers/symbols/code_reader.h"

/* An element of a CPU's list of switches. */
struct pd_cpu_arrival {
	u64 when;
	s32 tid; /* -1 if it is not known who came */
};

/* A process's code for a while. */
struct pd_code_view {
	const struct pd_maps *maps;
	u64 since, until;
};

struct pd_sideband {
	struct pd_machine machine; /* as after the last record, and without data mappings */
	bool is_timed, has_switches;
	u64 now;
	struct pd_hash processes; /* their versions, by pid */
	struct pd_hash arrivals;  /* struct pd_spooled_list, by CPU */
	struct pd_spool links;
	pthread_mutex_t code_lock;
	struct pd_code_reader code;
};

/* @sideband starts zeroed. It begins with the threads and maps that @machine has by now. */
bool pd_sideband_init(struct pd_sideband *sideband, const struct pd_machine *machine);
void pd_sideband_free(struct pd_sideband *sideband);
/* Moves @now on to @record, and takes in what that says. */
bool pd_sideband_add(struct pd_sideband *sideband, const struct pd_record *record);

/* The rest is for after the last record, and for any thread. */

/* A thread that no record names is taken for a process. */
s32 pd_sideband_pid(const struct pd_sideband *sideband, s32 tid);
struct pd_spooled_list pd_sideband_arrivals(const struct pd_sideband *sideband, s32 cpu);
struct pd_code_view pd_sideband_view(const struct pd_sideband *sideband, s32 pid, u64 when);

static inline enum pd_cpumode pd_sideband_cpumode(const struct pd_sideband *sideband, u64 address)
{
	const struct pd_mapping *kernel = &sideband->machine.kernel.image;

	/* A 32-bit kernel starts where its configuration says, with its modules just below. */
	if (address >> 63 || (kernel->start && kernel->start <= UINT32_MAX &&
			      address >= kernel->start - PD_MIN(kernel->start / 64, 16 << 20)))
		return PD_CPUMODE_KERNEL;
	return PD_CPUMODE_USER;
}

/* NULL if nothing is mapped there. */
const struct pd_mapping *pd_sideband_mapping(const struct pd_sideband *sideband,
					     const struct pd_maps *maps, u64 address);
/* Some code from @address on, which lasts as long as @sideband. Empty if there is none. */
struct pd_span pd_sideband_code(struct pd_sideband *sideband, const struct pd_maps *maps,
				u64 address);

pdconv-record(1)

# NAME

pdconv-record - sample a command, running processes or whole CPUs, without perf

# SYNOPSIS

*pdconv record* [_options_] [*-o* _OUT_] [*--*] _COMMAND_...++
*pdconv record* [_options_] [*-o* _OUT_] *-p* _LIST_ | *-a* | *-C* _LIST_ [_COMMAND_...]

# DESCRIPTION

A small recorder for machines that have no perf. It writes a normalized
perf.data file in the machine's byte order, with maps, thread names, build ids
and the symbols that its samples need, so that it can be read elsewhere without
the binaries. perf reads it too.

It records _COMMAND_ and all that it starts, until _COMMAND_ ends. With *-p*,
*-a* or *-C* it records those instead, and a _COMMAND_ only sets for how long.
SIGINT (Ctrl-C), SIGTERM and SIGHUP end the recording and finish the file; a
_COMMAND_ that is still running then gets SIGTERM. Options end at the first word
of _COMMAND_.

Names outlast the processes. Each mapped file is held open, as is the root of each
container, so programs that are deleted, replaced or in a container get their
symbols too; but a process that lives under 0.1 s may be gone before it is seen.
Times are on CLOCK_MONOTONIC, as those of a jitdump are.

A runtime may write its perf map or jitdump only as it exits. So once a process has
JIT code, records wait in _$TMPDIR_ until the recording ends. They do not with
*--no-embed-symbols*, or when they stream to a pipe, where a warning says that names
may be missing.

Tracepoints, PMU-specific events, stack dumps and hardware traces need
*perf-record*(1).

# OPTIONS

## Sampling

*-e*, *--event* _EVENTS_
	Events, separated by commas; it may be repeated. The default is *cycles*.
	Where the machine cannot sample cycles, as in most virtual machines,
	*cpu-clock* is recorded instead, with a warning. See *EVENTS*.

*-F*, *--freq* _HZ_
	Samples a second, 4000 by default. It is lowered, with a warning, to
	kernel.perf_event_max_sample_rate, which *-F max* asks for.

*-c*, *--count* _N_
	Instead, one sample every _N_ events.

*-g*, *--callchains*
	Call stacks. In user space they need frame pointers. On AArch64 the link
	register is recorded with them; see *pdconv-stacks*(7).

*--off-cpu*
	Also every context switch, with its stack, so that *--off-cpu* can show where
	threads waited. It implies *-g*. The stacks need a kernel.perf_event_paranoid
	of at most 1, or root.

*-d*, *--data*
	Data addresses and sources, and the mappings of data.

*-W*, *--weight*
	Weights, such as the latency of a load.

*-b*, *--branch-any*
	The last branches taken. It needs a hardware event and a processor that
	records them.

*-m*, *--mmap-pages* _PAGES_
	The size of each CPU's buffer, a power of two. The default is 512 KiB.
	Up to 8 MiB more wait in memory while the output or symbols hold things
	up; past that the kernel drops samples, and a warning counts them. Before
	Linux 6.0, an overflow at the very end of a recording goes uncounted.

## Whom to record

*-p*, *--pid* _LIST_
	These running processes, with all their threads, until they have ended.

*-a*, *--all-cpus*
	Everything on every CPU.

*-C*, *--cpu* _LIST_
	Everything on these CPUs, such as 0,4-7; with *-p*, those processes on
	these CPUs.

The CPUs are those that are online at the start, whatever their numbers. One
that goes offline is passed over; one that comes online later is not recorded.

## Output

*-o*, *--output* _OUT_
	The default is _perf.data_, and an earlier _perf.data_ then becomes
	_perf.data.old_. A new file has mode 0600, whatever its format. With *-*,
	perf's pipe mode goes to standard output, and the standard output of
	_COMMAND_ to standard error.

*-f*, *--format* _FORMAT_
	Any format that *pdconv convert* writes, as in *-o profile.html*. The default is that of
	the extension of _OUT_, else *perf*.

*-z*, *--compress*
	Compress the records, as *perf record -z* does.

*--no-embed-symbols*
	Do not store symbols in the capture.

*-q*, *--quiet*
	No warnings and no summary.

# EVENTS

[[ Hardware
:[ cycles, instructions, cache-references, cache-misses, branches, branch-misses, bus-cycles, ref-cycles, stalled-cycles-frontend, stalled-cycles-backend
|  Caches
:  L1-dcache, L1-icache, LLC, dTLB, iTLB, branch or node, followed by -loads, -load-misses, -stores, -store-misses, -prefetches or -prefetch-misses
|  Software
:  cpu-clock, task-clock, page-faults, minor-faults, major-faults, context-switches, cpu-migrations, alignment-faults, emulation-faults, cgroup-switches, dummy

perf's other spellings of these, such as cpu-cycles, faults and cs, work too.
*{a,b}* is a group, whose events count at the same times. Modifiers follow an
event or a group after a colon:

[[ *u*, *k*, *h*
:[ Only user space, the kernel or the hypervisor.
|  *p*, *pp*, *ppp*
:  That precise. *P* is as precise as the machine allows, which is the default with *-d* or *-W* and no *-e*.
|  *S*
:  Only the group's first event samples, and each sample reads all the counters, as *pdconv report --ipc* needs. The values are totals over all threads, as perf expects. Before Linux 6.12, threads and processes that start later are then left out, with a warning.

# PERMISSIONS

Without root or CAP_PERFMON, the sysctl kernel.perf_event_paranoid decides:

[[ *Value*
:[ *Allows*
|  3 or more
:  Nothing.
|  2
:  Your own processes, in user space. The kernel is left out, with a warning.
|  1
:  Their time in the kernel too.
|  0 or less
:  *-a* and *-C* too.

# EXIT STATUS

0 if the capture was written, also after Ctrl-C. A _COMMAND_ that fails gets a
warning, and does not change that. 2 if nothing could be recorded, or _COMMAND_
could not be run; an existing _OUT_ is then left as it was.

# EXAMPLES

```
pdconv record -g -o make.data -- make
pdconv record -e '{cycles,instructions}:S' -o ipc.data ./bench
pdconv record -a -o system.data -- sleep 10
ssh board pdconv record -o - -- ./app | pdconv report -
```

# SEE ALSO

*pdconv*(1), *pdconv-report*(1), *pdconv-symbols*(7), *perf-record*(1), *perf_event_open*(2)

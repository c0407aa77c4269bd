pdconv-report(1)

# NAME

pdconv-report - where the time went, where memory was served, how efficiently code ran

# SYNOPSIS

*pdconv report* [_INPUT_...] [*--children* | *-g* | *--branches* | *--mem-mode* | *--ipc* | *--stat* | *--sched*] [*--sort* _KEYS_] [*-o* _OUT_] [_options_]

# DESCRIPTION

Adds up a capture from any machine into a table, with one section for each
event and one row for each distinct value of the sort keys, the costliest first.
Events are never added together. The filters and the symbol and CSV options are
those of *pdconv*(1); shares are of what passes the filters.

A capture that lacks what the report needs is refused with the *perf* command
that would record it, and exit status 2. A damaged one gives the report of what
could be saved, and exit status 3.

# OPTIONS

*-s*, *--sort* _KEYS_
	A comma-separated list; see *SORT KEYS*. A leading *+* adds to the
	report's default keys. There can be up to 32. *--sort event* gives one row for each event.

*--children*
	Also charge each sample to all of its callers, once each, and rank by
	that. Unlike in perf, it is off unless asked for.

*-g*, *--call-graph*[=*caller*|*callee*]
	A call tree under each row; see *CALL TREES*.

*-p*, *--parent* _REGEX_
	Add the key *parent*: the innermost function of the callchain that fits this
	extended regular expression, or *[other]*. As a key alone it has perf's
	default, *^sys\_|^do\_page\_fault*.

*--top* _N_, *--percent-limit* _PCT_
	Keep only the _N_ largest rows of each event, or only those with at least
	that share. Shares and totals still count every row.

*--interval* _TIME_
	A time series, in steps such as *100ms* (units: ns, us, ms, s, min, h).
	*elapsed* becomes the first key, and the only one unless *--sort* names
	more. It is where each step starts, in seconds since the capture's first
	sample. A step without samples has no row. *--top* applies to each step.

*-b*, *--branches*, *--mem-mode*, *--ipc*[=*counters*|*branches*|*trace*], *--stat*, *--sched*
	The other reports, below.

perf's *--no-children*, *--branch-stack*, *-n*, *--show-total-period* and
*--stdio* are accepted.

# PROFILE

Default keys: *comm*, *dso*, *symbol*. A sample costs its period.

[[ *event*
:[ the event's name
|  *overhead*
:  percent of the event's period
|  *samples*, *period*
:  of the row's own samples
|  *effective_samples*
:  how many samples of equal period would be as noisy: period² over the sum of each sample's period²
|  *children*, *children_samples*, *children_period*, *children_effective_samples*
:  with *--children*: the same, with all that it called

With *--children*, *--symbol* picks the frames that get rows, wherever on a stack
they are, and shares stay those of all samples.

*--symbol* _NAME_ *--sort srcline* adds the column *source*, the text of each line.
The file is looked for under *--symfs* and then on this host, and is used only if
the program's debug information is at hand and not older than it.

# CALL TREES

As in perf, the word after *-g* names what comes first:

[[ *Options*
:[ *Under each row*
|  *-g*, *-g=callee*
:  the function, then who called it in the row's own samples
|  *-g=caller*
:  the same stacks, from the outermost caller down
|  *--children -g*, *--children -g=caller*
:  the function, then all that it called
|  *--children -g=callee*
:  the function, then who called it, in all of its samples

Shares are of the event's period. Calls under 0.5% of that, or under
*--percent-limit*, are left out; *-g=callee,0.1* sets another limit, and *0* none.
Text indents only where a tree forks. In JSON each row has *calls*: its tree's
nodes, each before those under it, with *depth*, *overhead*, *symbol*, *dso*,
*samples* and *period*. Markdown and the library have them in a table *calls*,
whose *row* counts from 0. CSV, TSV, Parquet, xlsx and HTML have no place for
trees; use *--sort symbol,caller* there.

# WAITING

*--off-cpu* adds the event *offcpu-time* to any report, export or comparison: a
sample for each time that a thread was off its CPU, asleep or not. It has the stack
that began the wait, the nanoseconds as its period, and the time at which it ended.
A wait that outlasts the capture counts up to its end. One that lost records may
hide a run in is left out. *--time* and *--interval* count a wait whole, where it
ends. Record all CPUs or a process: with *perf record -C*, a thread that runs on
another CPU seems to wait.

Every wait begins in the kernel's scheduler, so add *--children* or *-g* to see which
function waited. Where libc has no frame pointers, the function that called it is
missing unless you record with *perf record --call-graph dwarf*.

[[ *Recorded with*
:[ *Gives*
|  *pdconv record --off-cpu*
:  waits and their stacks
|  *perf record -g -e sched:sched\_switch --switch-events*
:  the same; also with *-a* in place of *--switch-events*
|  *simpleperf record --trace-offcpu*
:  the same; without switch records, a wait lasts until the thread's next sample
|  *perf record --switch-events*
:  waits without stacks
|  *perf record --off-cpu*
:  perf's own samples, without the option

*--sched* has a row for each thread, under its last name. Its keys are *comm*, *pid*
and *tid*. Text shows milliseconds, and the other formats nanoseconds. *--time* and *--cpu*
pick runs, each whole and with the wait before it; *--dso* and *--symbol* are refused.

[[ *running*
:[ on a CPU; rows are ranked by it
|  *waiting*, *max_wait*
:  for a CPU, after a wakeup or a preemption: in all, and the longest
|  *sleeping*
:  until a wakeup
|  *off_cpu*
:  waiting and sleeping together
|  *switches*
:  how often it left its CPU

Telling waiting from sleeping takes the wakeups of all CPUs, which *perf sched
record* has. Where they are missing for over 1% of a row's *off_cpu*, those three
columns are empty, with a warning. A recording made inside a PID namespace has rows
and waits only for the threads in it.

# BRANCHES

Needs *perf record -b*. Default keys: *dso_from*, *symbol_from*, *dso_to*,
*symbol_to*; *--sort addr_from,addr_to* tells single branches apart. Each taken
branch counts once, whatever the period.

[[ *overhead*, *branches*
:[ percent and number of taken branches
|  *samples*
:  that had any of them
|  *mispredicted*, *mispredict_rate*
:  number and percent, of those whose prediction the CPU recorded

# MEMORY

Needs *perf mem record*, or *perf record -d -W*. Default keys: *local_weight*,
*mem*, *symbol*, *dso*, *symbol_daddr*, *dso_daddr*, *snoop*, *tlb*, *locked*.
A sample costs its latency, or 1 if that is 0.

[[ *overhead*, *samples*, *weight*
:[ percent of the event's cost, samples, and their cost
|  *effective_samples*
:  as in a profile, by cost
|  *cpumode*
:  with the key *symbol*: user, kernel, hypervisor...
|  *hitm*
:  with the key *cacheline*: accesses that found the line modified in another core
|  *cpus*, *threads*, *processes*
:  likewise: how many touched it
|  *variable*
:  likewise: the first that was touched in it

Text opens with each level's share and its mean, median and 99th-percentile
latency. The percentiles are exact, by nearest rank.

To find false sharing, use *--sort cacheline* and look for lines with HitM that
several threads touched; *--sort cacheline,symbol_daddr,tid* then shows whether
they wanted the same bytes. Addresses are virtual, so where *processes* is above
1, add the key *pid* unless the memory is shared. The line size is the
capture's; if it gives none, 256 on s390, 128 on ppc64 and otherwise 64.

# IPC

Default keys: *dso*, *symbol*. Plain *--ipc* uses a trace that counts cycles (see
*pdconv-itrace*(7)), or else counters, or else branches; each section says which.
*--ipc=trace*, *--ipc=counters* and *--ipc=branches* choose.

[[ *instructions*, *cycles*, *ipc*
:[ and *overhead*, the percent of cycles
|  *samples*
:  of cycles; for branches, runs of blocks
|  *instruction_samples*
:  counters only
|  *few_samples*
:  too few to trust: under 30 of either event, or under 10 runs
|  *coverage*
:  branches only: percent of the instructions of the row's symbols that lie in its blocks

## Counters

Cycles and instructions come from a sampled group (the best:
*perf record -e '{cycles,instructions}:S'*), from two events sampled separately,
or from *perf stat record*. Events pair if they are on the same PMU and agree on
user, kernel and host; those in one group pair first. Each pair is a section,
named in *event* after its cycles, so each kind of core of a hybrid CPU has its
own. A group charges all that it counted since the last sample to the place of
this one.

## Branches

Needs *perf record -b* on a CPU that times branches, and the binaries. A block
runs from one branch's target to the next branch's source, inclusive. A row's
IPC is the instructions of all its blocks that have a cycle count, over their
cycles. perf keeps only the longest block that ends at each address; pdconv
counts them all, so the two differ where a loop is entered in the middle. Blocks
that do not lie within one function whose code is at hand are left out, with a
warning. So, without one, is the newest block if its branch appears exactly twice,
since Skylake may record that one doubled.

*--sort block* lists the blocks, as _symbol_+_first_.._last_, with *min_cycles*,
*mean_cycles* and *max_cycles*, and *start* and *end* as *objdump* has them.

Instructions can be counted on x86, Arm and Thumb, AArch64, PowerPC, s390,
RISC-V, MIPS (not microMIPS or MIPS16), LoongArch and SPARC. x86 needs a build
with Zydis 4 or later.

# STAT

Reads *perf stat record* files. It gives totals, or a row for each interval of
*perf stat record -I*, where *elapsed* is the end of the interval. The keys are
*elapsed*, *cpu*, *tid* and *comm*, as far as they were recorded. Text and JSON
add the totals, and the counts by CPU. An interval has its own count, as
*perf stat -I* prints it, where perf 6.12's *perf stat report* has running totals.
Newer perfs give no ids to their own events, such as *duration_time*; those counts
are told apart by their order.

[[ *count*
:[ scaled for multiplexing, on each CPU and in each interval by itself; empty if it was never counted
|  *raw_count*
:  as counted
|  *enabled*, *running*, *running_share*
:  nanoseconds, and the second as percent of the first
|  *value*, *unit*
:  the count in the event's unit, such as msec

Converting such a file to json, jsonl, csv or tsv gives these rows, by CPU if it
was recorded with *-A*. In json they are under *rows*, beside an empty *samples*.

# SORT KEYS

Any case and any abbreviation will do, as in perf: *sym* is *symbol*. Each key
is a column under the name given here; other spellings are in parentheses.

Task and time
	*comm*, *pid*, *tid*, *cpu*, *socket*, *cpumode*, *cgroup*, *elapsed* (time;
	in steps of 100ms without *--interval*). perf's *pid* is our *tid*.

Code
	*dso*, *symbol*, *symoff* (symbol_iaddr), *symbol_size*, *ip*, *srcline*,
	*srcfile*, *caller* (the function one frame up), *parent*, *code_page_size*,
	*transaction*.

Data
	*symbol_daddr* (_variable_+_offset_), *dso_daddr* (also *[heap]* and
	*[stack]*), *daddr* (addr), *cacheline* (dcacheline), *phys_daddr*
	(phys_addr), *data_page_size* (page_size).

Access
	*op*, *mem*, *snoop*, *tlb*, *locked*, *blocked*, *region*, *local_weight*
	(weight), *local_ins_lat* (ins_lat), *weight3* (p_stage_cyc, retire_lat).

Tracepoints
	*trace*: the event's own fields as _name_=_value_, not in its print format.

With *--branches*
	*dso_from*, *symbol_from*, *addr_from*, *srcline_from*, the same with *\_to*,
	*mispredict*, *in_tx*, *abort*, *cycles*.

With *--ipc=branches*
	*block*.

Every other field of *pdconv-formats*(5) is a key too, such as *dso_path*,
*stack* or *fields.prev_comm*, but cannot be abbreviated. The field *branches* is
the key *branch_stack*.

An unresolved *symbol* is its offset in the object, or its address if there is
no object, whose *dso* is then *[unknown]*. Rows that would read the same are one
row: two static functions of one name are not told apart as they are in perf.
*event*, *overhead*, *period* and *sample* are accepted and change nothing.
perf's *dso_size* and data-type keys are not offered, and *cgroup_id* is
the sample's own, not that of a namespace.

# FORMATS

*text*
	On a terminal it is coloured, unless *NO_COLOR* is set, and made to fit:
	long names are cut, sparing a C++ function's own, and a last line names any columns left out. Control
	characters show as *?*.

*markdown* (.md)
	The same tables, with names as code.

*csv*, *tsv*, *jsonl*
	The main table alone. Numbers are bare, and ratios have up to six decimals.

*parquet*, *xlsx*, *html*
	See *pdconv-exports*(5) and *pdconv-html*(5).

*json*
	The stored form, which *pdconv diff* takes as a baseline. It has
	*pdconv-schema* (1), *report* (profile, branches, mem, ipc, stat or sched), the
	short *headers*, *summary*, and *rows*, one a line, without empty cells.

Beside what it has for a converted capture (samples and period of each event,
lost samples, damage, each object's symbol status), *summary* has:

[[ *sort*, *filters*
:[ the keys; each filter as it was typed
|  *children*, *interval*, *top*, *percent_limit*
:  as asked for
|  *rows_cut*
:  whether the last two left any rows out
|  *totals*
:  for each event, the report's columns over all rows, with *rows* and *rows_cut*
|  *ipc_method*
:  counters, branches or trace
|  *levels*, *cacheline_size*
:  of a memory report; each level has *mean*, *median* and *p99*
|  *cpus*, *elapsed*
:  of a stat report

# EXAMPLES

```
pdconv report board.data --symfs rootfs/ --children --top 20
pdconv report perf.data --mem-mode --sort cacheline --top 10
pdconv report perf.data --symbol malloc -g
pdconv report perf.data --off-cpu --event offcpu-time --children
pdconv report perf.data --ipc --sort block
pdconv report perf.data --interval 100ms --sort comm -o series.csv
pdconv report stat.data --stat --sort elapsed,cpu -o counts.csv
```

# SEE ALSO

*pdconv*(1), *pdconv-diff*(1), *pdconv-formats*(5), *perf-report*(1)

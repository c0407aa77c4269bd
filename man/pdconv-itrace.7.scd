pdconv-itrace(7)

# NAME

pdconv-itrace - how pdconv decodes Arm SPE, CoreSight and Intel PT

# DESCRIPTION

A hardware trace becomes samples, which join the capture's others in time order.
Every format, filter and report then works on them.

A trace is decoded if it is all that the capture sampled, dummy events aside,
and the output is not *perf* or *records*. Otherwise a warning says so, and
*--itrace* decodes it. *--no-itrace* never does. Other kinds, such as Intel BTS,
and traces inside samples (*--aux-sample*) are not decoded;
*pdconv info --extract-aux* saves them.

With *--itrace*, *perf* and *records* output holds the samples in place of the
trace, so that any perf reads it without a decoder. Read again, they are ordinary
samples. Without it they keep the trace whole, whatever the filters.

CoreSight needs a pdconv built with libopencsd-dev, and Intel PT one with
libipt-dev and libzydis-dev. *pdconv --version* lists _coresight_ and _intel-pt_.

# CORESIGHT AND INTEL PT

These show every instruction that ran. CoreSight is ETMv3, PTM, ETMv4 or ETE, in
frames or raw, by perf or simpleperf. Both may be per thread, per CPU or
snapshots; where snapshots overlap, each part counts once.

*instructions*
	A sample for each block that ran: straight code within one function, up
	to a branch. *ip* is its first address and *period* its number of
	instructions, so every sum of periods is exact. *callchain* has up to
	1,024 frames.

*cycles*
	If the trace counts them (_cs_etm/cycacc/_, _intel_pt/cyc/_): a sample for
	each block that took any. *report --ipc* then uses the method _trace_.

If the capture sampled an event of the same name, the trace's is called
_instructions:trace_ or _cycles:trace_. *report --branches* counts every taken
branch. *-f trace* shows every call. *pdconv diff* knows that these sums have no
sampling noise, so with *--threshold 0* one more instruction is a regression in
any row that it tests. JSON marks such events _traced_ in _summary.events_.

## Code

A trace says only which way the code went, so decoding needs the files that ran.
They are found and checked as those for symbols are; see *pdconv-symbols*(7).
Embedded symbols hold no code, and neither does anything for code made at run
time.

Kernel code comes from the directory that *perf record --kcore* writes, or else
from vmlinux (*--vmlinux*). Only the first has modules, and the patches that a
kernel makes to itself at boot, so vmlinux gets a warning. Patches made while
recording are not followed. Guests are not decoded.

## Callchains

Each thread's are rebuilt from its calls, returns, interrupts and system calls,
across CPUs. They start empty, so callers from before the trace began are absent,
as are those from before lost trace. A tail call replaces its caller. A
*longjmp* or a C++ exception goes back to the innermost call of the function that
it lands in.

## Time and cycles

Blocks between two timestamps are spread over that time by their instructions.
CoreSight's timestamps are the capture's time only if its metadata says so
(_ts_source_ is 1). Without such times, a sample has that of the AUX record that
ends its run, or none, and code is that of the mappings at that record. What a
thread ran before an exec in the same run is then missing, or is misread if both
programs have code at that address. *-f trace* then shows the order of calls, but
not their length; it refuses samples that have no time at all.

One cycle count may cover several functions: PT gives one for up to six branches.
It is shared by the rate that each function has shown so far in the counts that
were all its own. Totals are exact, and so nearly are long functions. Cycles
while tracing is off, as in the kernel under _//u_, are left out.

# ARM SPE

SPE samples single operations, and needs no files. Each record is one sample,
whose *period* is the sampling interval:

*memory*
	Loads and stores, with *addr*, *data_src* and, given _pa_enable=1_,
	*phys_addr*. *report --mem-mode* and *--sort cacheline* take these.

*branches*
	With the target as *addr*, or 0 if not taken. A taken one is also its own
	branch stack, which says whether it was mispredicted.

*other-operations*
	The rest.

*weight* is the total latency, *ins_lat* the part until the operation was issued,
and *weight3* that of its address translation, all in cycles. The thread is that
of the record's context packet, or else follows from context switches.

The level comes from the CPU's own data sources for Neoverse N1, N2, V1, V2, V3
and V3AE, Cortex-A78C, A715, A720, A725, X1, X3, X4 and X925, Cobalt 100,
NVIDIA's Olympus, AmpereOne and HiSilicon's HIP12. Stores have one only on the
last two of these. For other CPUs it is the furthest cache that the record's
events name. Whatever another chip served is _Remote RAM hit_, unless the CPU
says that it was a cache; Neoverse does not say.

# SPEC

*--itrace=*_SPEC_ takes perf's letters. Any of the first five replace the usual
events, and then there are callchains only with *g*.

[[ *i*_PERIOD_
:[ _instructions_, one sample in each period: _i1000i_ is every 1,000th instruction of a CPU, or of a thread if the trace is per thread. The units _ns_, _us_ and _ms_ need times; plain _i_ is _i100us_. For SPE, every so many records.
|  *b*, *c*, *r*
:  _branches_, from *ip* to *addr*: all, or calls, or returns. An end that was not traced is 0.
|  *y*
:  _cycles_
|  *M*
:  SPE's _memory_
|  *f*, *t*, *m*, *a*
:  SPE's _l1d-access_ and _l1d-miss_, the same for _tlb_ and _llc_, and _remote-access_
|  *g*[_N_]
:  Callchains of up to _N_ frames (16; at most 1,024)
|  *l*[_N_]
:  The thread's last _N_ branches (64; at most 1,024), with each sample of _instructions_
|  *e*
:  Nothing: errors are always reported.

The samples are those of *perf script*, but for these:

- At a CoreSight interrupt, perf gives one branch from the last instruction that
  ran. pdconv gives that instruction's own branch, if any, and then one from the
  address where the code will resume, as both do for PT. perf also drops the
  trace's last branch.
- Where CPUs share a CoreSight sink, perf counts a period for each CPU in each
  buffer, and pdconv for each CPU.
- After missing code, pdconv goes on at the next address in a PT trace, and perf
  at a later one.

# GAPS

Nothing is guessed across a gap. Each cause gets a warning with its count, and
JSON has them in _summary.trace.gaps_, beside _kind_, _bytes_ and _decoded_.
Several inputs give their sums, and the kind _mixed_ if theirs differ. The exit
status stays 0, unless the gaps leave a report or a comparison no samples.

[[ *overflow*
:[ The trace unit could not keep up.
|  *truncated*
:  The kernel's buffer filled, or Arm's TRBE stopped at the end of it; record with a larger one, as with *-m,64M*.
|  *unsaved*
:  An AUX record tells of bytes that the capture lacks.
|  *collision*
:  SPE dropped operations while it was busy with another.
|  *no_code*
:  No file had the code. Decoding goes on at the next address in code that is known. It stops again at each return to an earlier call that the trace gives no address for, so known code is undercounted too; _noretcomp_, or leaving out _retstack_, avoids that. For PTM, or a unit that speculates, with _retstack_, it goes on at the next synchronization.
|  *no_thread*
:  A whole CPU was traced with neither context ids nor context switches.
|  *undecodable*
:  The trace is damaged, or does not fit the code. For a unit that speculates (TRCIDR8 is not 0) this also counts a misprediction, and with _retstack_ an exception right at a branch's target.

# LIMITS

The kernel may hand over a trace long after the records of the same moment, so no
sample comes before the input has ended. Until then the capture waits in
*$TMPDIR*, which needs room for it, and for a CoreSight trace twice. Memory
follows the largest buffer, the mappings and the code that ran, and not the
trace's length. Up to 16,384 CPUs or threads may have a buffer.

Record without _retstack_ on a unit that speculates. With it, OpenCSD drops a block
where a synchronization follows a return, and no gap tells of that.

The traces of different CPUs or threads decode in parallel, on up to 16 threads.
*--jobs* limits that, and changes no result.

# TESTED ON

[[ ETMv4, ETE
:[ Real captures by simpleperf, of user code and without timestamps; the rest on constructed traces of real runs
|  Intel PT
:  Packets and times on real captures, without their binaries; the flow on constructed traces of real runs
|  Arm SPE
:  Constructed traces only
|  ETMv3, PTM, snapshots, kernel code
:  A few constructed packets only

# EXAMPLES

```
perf record -e intel_pt/cyc/u ./bench && pdconv report perf.data --ipc
perf record -e cs_etm//u ./bench && pdconv perf.data -o exact.html
perf mem record ./bench && pdconv report perf.data --mem-mode
```

# SEE ALSO

*pdconv*(1), *pdconv-report*(1), *pdconv-diff*(1), *pdconv-symbols*(7),
*perf-intel-pt*(1), *perf-arm-spe*(1)

pdconv-diff(1)

# NAME

pdconv-diff - fail when a program got slower, and only then

# SYNOPSIS

*pdconv diff* _BASE_ _NEW_ [_options_]

*pdconv diff* *--base* _RUN_... *--new* _RUN_... [_options_]

*pdconv diff* *--exact* _BASE_ _NEW_ [*--ignore* _FIELDS_]

# DESCRIPTION

Compares the cost (the summed period) of each function, and of each event in
total. A run is a capture, or a report saved by *pdconv report -o* _FILE.json_.
Its bytes say which. Both give the same verdicts, except that only a capture can
show who calls whom (see MOVED COST).

Rows pair by symbol name, so rebuilt, relocated and renamed binaries compare.
Compiler suffixes (_.isra.0_, _.part.1_, _.cold_, _.llvm.123_), default symbol
versions and Rust hashes are dropped, and the parts of a function add up.
Addresses without a symbol form one row, _[unknown]_. Events pair by name,
whatever their precision: _cycles:u_ pairs with _cycles:uP_ but not with _cycles_.
Events of one name pair in their order, and the second is shown as _cycles #2_.

|[ *Verdict*
:[ *Meaning*
|  regressed
:  worse by more than the threshold, and by more than noise
|  improved
:  likewise, but better
|  moved
:  traded cost with other functions, and together they did not regress
|  same
:  changed by no more than the threshold
|  noise
:  changed by more, but chance may explain it, or the row is too small to judge

A new hot function regresses, unless its cost moved there. An event's total can
regress when no row does.

Files of *perf stat record*, or their saved *--stat* reports, are compared by
each event's total count, scaled for multiplexing. All runs must then be counts.

# MOVED COST

Renaming, inlining or splitting a function moves cost without adding any. So a
function that regressed may draw on functions whose cost fell:

- A new function draws on any.
- An old one draws on those that it calls, if some run has callchains.
- An old one also draws on a function that vanished and went to no new one, as
  inlining looks without callchains. For that, a third of the vanished cost must
  have reappeared, or the old one must have doubled. Callchains that give the two
  different callers rule it out.

New and vanished mean at most 1% of the other side's cost. Vanished functions are
drawn on first, the nearest in size first. Once two thirds of a rise are
explained, only vanished functions that nothing else drew on can explain the rest.
A fall counts if it would be beyond noise as the only row tested.

Functions linked in this way are judged together. Those that rose stay *regressed*
if the sum rose by more than noise, and they cost more, by the threshold, than the
move explains. Otherwise they are *moved*. _reason_ names the counterpart and
that excess, as in "from parse (+25%)". A function that mostly just got faster
stays *improved*.

So an old function that got slower fails although another got faster. New work
can pass if as much other work went away in the same change.

This needs the key _symbol_, and looks at the 512 largest rises and falls. Cost
stays within the other keys, such as _comm_, but may change its _dso_. With
*--children* only renames are found, and with *--ipc* nothing is.

# OPTIONS

*--base* _RUN_..., *--new* _RUN_...
	Up to 100 runs a side. The sides need not have equally many.

*--threshold* _PCT_
	The change to tolerate, relative to the base. The default is 5.

*--min-share* _PCT_
	Judge only rows with this share of either side. The default is 1. Text and
	Markdown leave smaller rows out; other formats list them without an
	interval.

*--normalize*
	Compare shares, for captures of different length. Totals get no verdict,
	so a program that slows down evenly passes. There is a warning if no row
	could fail.

*-s*, *--sort* _KEYS_
	Pair rows by these keys of *pdconv-report*(1). _+KEYS_ adds to _symbol_.

*--children*
	Include all that a row called. _[unknown]_ keeps just its own cost. A
	function that calls a part of itself counts twice, up to the total.
	*--symbol* then picks rows, and the totals stay those of all samples.

*--mem-mode*
	Compare the summed latency of the sampled accesses. Record both sides with
	the same *-c*, or pass *--normalize*; there is a warning if their mean
	periods differ by more than a quarter.

*--ipc*[=counters|branches|trace]
	Compare instructions per cycle; lower is worse. A function on one side
	only has no change, and counts in the total alone.

The filters, symbol options and formats are those of *pdconv*(1), and apply to
every capture. HTML also has a differential flame graph, if each side's first
run is a capture.

# OUTPUT

The columns are _event_, _verdict_, _base_, _new_, _change_, _change_low_,
_change_high_, _base_share_, _new_share_, the keys, _reason_, _unit_ and
_excludes_kernel_. _base_ and _new_ are means over the runs, and the other numbers
are percentages. What is infinite or unknown, such as the change of a new row, is
left out. Regressions come first, largest first.

_reason_
	Where cost moved, or what made a row *noise*: "interval includes 0",
	"below --min-share", "rows were cut" (from a baseline), or "unknown on one side".

_unit_
	Of _base_ and _new_: *ns*, *events*, *weight* or *insn/cycle*.

_excludes_kernel_
	The event, like _cpu-clock:u_, cannot see slower system calls or page faults.
	Text and Markdown say so under the totals.

CSV has only the rows. In JSON, _summary.totals_ has each event's total with its
verdict, and _summary.regressed_ says whether anything regressed.
_summary.measure_ is what _base_ and _new_ are: *period*, *weight*, *ipc* or
*count*. _summary.filters_ has the filters that were given, if any.

# METHOD

A row's samples count as a Poisson process, so its cost has the variance
cost²/n. n is the report's _effective_samples_, which is below the number of
samples where periods or latencies differ. The test works on the square root of
the mean cost, whose variance does not depend on the count. It adds one sample
to each side, so that it also holds for a row with few samples or none. Shares
are binomial. IPC takes its two counts as independent, which overstates the
noise of a group read. A count of *perf stat* is Poisson in single events, so a few
more context switches pass, but a clock has no noise except that between runs.

_offcpu-time_ (see *--off-cpu* in *pdconv-report*(1)) measures every wait, so with
two or more runs on each side its only noise is that between runs. With one, the
waits count as samples, and a few long ones are *noise* however much they grew.

With several runs, the variance between them that sampling does not explain is
pooled over both sides, in proportion to the cost, and added. The quantile is
then Student's, with Satterthwaite's degrees of freedom.

The interval is Fieller's, for the ratio of new to base. Each has the level
1 - 0.01/m (Bonferroni), so all hold together 99% of the time, and sampling alone
fails an unchanged program in about one comparison of 200 at most. m, which is
_summary.tests_, counts the totals and the rows with a quarter of *--min-share*,
because chance can lift those over the limit. A row regresses if its change passes the threshold and its
interval excludes zero.

With several runs the level is approximate. In simulation, three to five runs a
side on an unsteady machine fail an unchanged program 1% to 2% of the time.

## What one run a side cannot know

One run shows how much sampling varies, and nothing of how much the machine
does. If a neighbour, the clock speed or the cache makes a run 10% slower, the
program did take 10% longer, and it fails. On a shared machine:

- Prefer an event that counts work, such as _instructions_ or _page-faults_.
- Otherwise take five runs a side, in turns, so that both see the same drift.
  Two runs a side say so little about the spread that they can detect less
  than one does.
- A saved baseline cannot know how the machine has changed since.

Passing does not prove that nothing changed: _change_high_ is the rise that
cannot be ruled out. A warning says when that is a doubling of the total.

# BASELINES

A baseline is the JSON of *pdconv-report*(1). It needs no binaries, and later
releases will read it. *--sort symbol* keeps it smallest. One with more keys
than the comparison is regrouped. One with too few, or made with another
*--mem-mode*, *--ipc*, *--comm*, *--dso*, *--symbol* or *--cpu*, or without a needed
*--children*, is refused.

These members are read, and others are ignored:

_pdconv-schema_, _report_
	1, and _profile_, _mem_, _ipc_ or _stat_. Of a _stat_ report, each total's
	_count_ is the cost.

_headers_
	Optional: _cpu-desc_, _arch_ and _nrcpus-avail_.

_summary_
	_samples_, _lost_samples_, _lost_records_, _complete_, _sort_, _events_
	(each with a _name_), _objects_ (each with _dso_, _samples_ and _symbols_)
	and _totals_ (each with _event_, its costs and its number of _rows_).
	Optional: _repaired_, _children_, _ipc_method_, _filters_, _trace_, each
	event's _samples_, _period_ and _traced_ (true if its sums come from a hardware
	trace, and so have no sampling noise), and each object's _only_exports_.

_rows_
	Each has _event_, its keys and its costs: _samples_, and _period_, _weight_,
	or _cycles_ and _instructions_. Optional: _effective_samples_,
	_instruction_samples_ and the _children\__ columns.

It is UTF-8, and may be compressed or piped. A byte order mark, line ends,
blanks, the order of members and the spelling of numbers play no part. Rows
that do not add up to their total are refused. So is more than 64 MiB, 250,000
objects, 4,000,000 values or 4,096 events.

If *--top* or *--percent-limit* cut it, a row that it lacks is taken to have cost
as much as it could have, and there is a warning. So is the rest of a row, where
other keys are seen to split functions.

# EXACT COMPARISON

*--exact* checks that two captures hold the same events and records once they
are normalized, whatever their byte order, container or compression. It is for
testing recorders and converters. Events and records are paired in order, and
the first 20 differences are listed, each as *record* (its place from 1, round
markers aside; for the type "attr", the event's), *type*, *field*, *base* and
*new*. Types and fields have the names of *pdconv-records*(5), and bytes are
shown from where they part. After a record that only one side has, all that
follow are out of step. Header features that differ, such as the command line
or build ids, get a warning and do not count. Records of unknown types are
compared only between captures of the same byte order; otherwise a warning says
so. The records wait in _$TMPDIR_.

*--ignore* _FIELDS_
	With *--exact*, leave out these fields at any depth, as in
	*--ignore time,pid,tid*. *sample.time* means that field in one type of
	record. *pid* and *tid* also cover a parent's and a switch's other task,
	and *id* covers *ids*, *identifier* and *stream_id*. A name that nothing
	has gets a warning.

# EXIT STATUS

*0*
	Nothing regressed or, with *--exact*, differed. There is a warning if a run
	lost 2% of its samples, was recorded on different CPUs, or lacks an event
	that the others have.

*1*
	Something did, even if the reader of the output has gone away.

*2*
	Bad usage or input, or the sides do not compare: they have no event in
	common, a run has no samples, or an object with 1% of the samples has
	symbols on one side only, or is stripped to its exports on one side only.
	With *--children*, that holds for any program or library in a call chain.

*3*
	A run is damaged, or was repaired or saved from a damaged capture. What
	could be read is still compared.

# EXAMPLES

Save a baseline of five runs, and commit it. *--redact* keeps the host name, the
command line and directories out of it:

```
mkdir -p baseline
for run in 1 2 3 4 5; do
	perf record -q -N -e cpu-clock -F 10000 -o run.data ./benchmark
	pdconv report run.data --redact --sort symbol -o baseline/$run.json
done
```

Then fail a CI job on a regression, and leave a table for the pull request
(in GitHub Actions, append it to _$GITHUB_STEP_SUMMARY_):

```
set -e
for run in 1 2 3 4 5; do
	perf record -q -N -e cpu-clock -F 10000 -o new-$run.data ./benchmark
done
pdconv diff --base baseline/*.json --new new-*.data -f markdown -o changes.md
```

An unprivileged runner needs *sysctl kernel.perf_event_paranoid=1
kernel.kptr_restrict=0*. Otherwise perf quietly records _cpu-clock:u_, which leaves
out the time in system calls.
Where runners differ from job to job, build both commits in the job, and record
them in turns.

# SEE ALSO

*pdconv*(1), *pdconv-report*(1), *pdconv-html*(5)

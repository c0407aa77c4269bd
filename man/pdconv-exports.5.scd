pdconv-exports(5)

# NAME

pdconv-exports - what pdconv writes for spreadsheets, SQL, flame graphs, pprof and Perfetto

# DESCRIPTION

Each of these formats is one command, *pdconv* _INPUT_ *-o* _OUT_, and takes the
filters and symbol options of *pdconv*(1). Costs are sums of periods, and the
periods of different events are never added together. Invalid UTF-8 in a name
becomes U+FFFD.

[[ *-f*
:[ *Extension*
:[ *For*
|  xlsx
:  .xlsx
:  Excel, LibreOffice
|  csv, tsv
:  .csv, .tsv
:  spreadsheets, databases, *cut*(1)
|  parquet
:  .parquet
:  DuckDB, Spark, pandas, Arrow
|  folded
:  .folded
:  flamegraph.pl, inferno, speedscope
|  pprof
:  .pb.gz, .pprof
:  go tool pprof
|  trace
:  .trace.json
:  Perfetto, speedscope

# LABELS

*--label* _KEY_=_VALUE_, which may be repeated, adds a constant text to every
sample: a key in json and jsonl, a column in csv, tsv, xlsx and parquet, a tag in pprof.
A trace has it under *otherData*. Folded stacks have no place for it.

Labels come last unless *--fields* names them. Blanks around the key and the
value are dropped. A key that equals a default field or another label, in any case, is
refused.

# XLSX

A capture's workbook has these sheets:

*Summary*
	The capture's facts, each event's samples and period, and the warnings.

*Top symbols*
	The 1,000 costliest symbols of each event. Each of the first 8 events
	has a bar chart of its top 15.

*Memory levels*, *Memory*, *IPC*, *Counts*
	As *pdconv report* with *--mem-mode*, *--ipc* and *--stat*, where the
	capture allows them.

*Samples*
	The columns of csv, which *--fields* picks.

The workbook of *pdconv report* or *pdconv diff* starts with its table and ends
with the summary.

Numbers are numbers, and a percentage is the number that csv has: 42.5, not
0.425. Names, addresses and integers of more than 15 digits are text. No cell is
a formula. Headers are frozen and have filters.

After 1,048,576 rows a table continues on *Samples 2*, and so on. Text beyond
the 32,767 characters of a cell is cut, with an ellipsis and a warning.
A name that looks like an escape of the format, such as *\_x0041\_*, is stored in
several runs, so that Excel, LibreOffice and pandas all read it as it is.

A text that many cells have, such as a stack, is stored once, or once more after
each 48 MiB of different texts. Rows wait in nameless files in *TMPDIR*, which needs
room for the workbook and for those texts uncompressed.

# CSV AND TSV

*pdconv-formats*(5) has the columns, and *pdconv*(1) the options *--separator*,
*--bom* and *--csv-verbatim*.

tsv has the cells of csv between tabs. Its lines end with a line feed alone, and
it quotes only text that is empty or has a tab, a line break or a quote.

A table of more than 1,048,575 rows is written whole, with a warning that a
spreadsheet will not show all of it.

# PARQUET

One row a sample; or, from *report* and *diff*, the main table. The columns and
their types follow from the options and never from the capture, so the files of
different hosts read as one table. Samples therefore have every column that CSV
can have (*pdconv-formats*(5)), and _hw_idx_, with null for what was not
recorded. _srcline_, _file_ and _line_ come with *--srcline*, _input_ and _host_
with several inputs, and *--fields* picks others. A capture of *perf stat record* gives its table of counts.

[[ *Column*
:[ *Type*
|  addresses, counts, _timestamp_, _period_, _data_src_
:  unsigned 64-bit integer, which Spark reads as *decimal(20,0)*
|  _pid_, _tid_, _cpu_, _hw_idx_
:  signed 64-bit integer
|  _elapsed_; a table's shares and ratios
:  double
|  names and labels
:  text, dictionary-encoded
|  _raw_, _user_stack_, _aux_
:  bytes
|  _callchain_, _branches_
:  list of structs with the keys of JSON, null where JSON leaves one out. So test a flag with *inlined IS NOT TRUE*
|  _regs_user_, _regs_intr_
:  map from a register's name to an unsigned 64-bit integer
|  _fields_
:  map from a tracepoint field's name to its text in CSV, since its type differs between events and kernels. In SQL, *CAST(fields['next_pid'] AS INT)*

In a table, a sort key that shows an address where it has no name, as _symbol_
does, is text.

Pages are compressed with zstd. A row group has at most 262,144 rows, and
statistics for each column, without the range of bytes or of text over 1 KiB.
The footer's key *pdconv* has what the same command writes as JSON, less the
samples or rows: the headers, the events and the summary.

pandas turns a column of integers that has a null into floating point, which
rounds past 2^53; *read_parquet(..., dtype_backend="pyarrow")* keeps it exact.

# FOLDED

One line for each distinct stack: the thread's name, the frames from the
outermost in, and the sum of periods.

```
workload;main;compute;[libm.so.6] 41123369
```

A frame with no symbol is *[*_OBJECT_*]* or *[unknown]*. The format has no
escapes, so in a name *;* becomes *:*, a control character becomes *?*, and a
space before a final number or after a leading *#* becomes *\_*.

The file holds the first event that has samples. A warning lists any others;
*--event* chooses one.

# PPROF

A profile.proto, gzipped once under either extension.

- Each event with samples is a sample type, in _nanoseconds_ for cpu-clock and
  task-clock and otherwise a _count_. The first is the default, and gives the
  period's type; at a frequency, the period is its mean.
- The profile's time is *captured-on*.
- A sample's tags are *comm* and the labels.
- A mapping has its object's path and build id, and covers the pages that stacks
  pass through. pprof is left to look for missing symbols itself only where it
  has a build id to check. The busiest program's has id 1.
- The kernel's mapping starts at the symbol that ends its name, as in
  *[kernel.kallsyms]\_text*, and a module's where it was loaded. pprof relocates
  their files by that.
- With *--srcline*, locations have files and lines. With *--inline*, they have a
  line for each inlined function.
- The warnings are the profile's comments.

# TRACE

Chrome trace events. Times are the capture's timestamps in microseconds, with
three decimals. Samples without times are refused.

*Stacks*
	A frame is one slice for as long as a thread's successive samples have
	it, with its object as the category. A sample holds until the next, but
	for one interval at most if that is more than half an interval late, and
	never past a context switch. The interval follows from the frequency or
	a clock's period, and is 1 ms for other events. Each further event has a
	track of its own, _COMM_ (_EVENT_).

*Context switches*
	From *perf record --switch-events*, or else from sched:sched_switch. A
	track _COMM_ (on CPU) shows when the thread ran, and the process *CPUs*
	has a track for each CPU if CPUs were recorded. A run is drawn if either
	of its ends passes the filters.

*Tracepoints*
	Instants on their threads. The arguments are *cpu*, *period*, *symbol*
	and *fields* as in jsonl, or those that *--fields* names.

*Counters*
	For each process and event other than a tracepoint, the running total of
	periods, at most every 10 ms. The counts of *perf stat record* are not
	drawn; *pdconv report --stat* has them.

Tracks that are not threads have made-up ids from 100000000 up.

Deep stacks that change often can take over 1 KB a sample. *--time* and *--pid*
cut a trace down to what a viewer can hold, and _.trace.json.gz_ compresses it.

# SEE ALSO

*pdconv*(1), *pdconv-report*(1), *pdconv-formats*(5)

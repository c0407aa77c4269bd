pdconv-redact(7)

# NAME

pdconv-redact - what --redact removes from a capture, and what it keeps

# SYNOPSIS

*pdconv* [*convert*|*report*|*info*|*diff*] _INPUT_ *--redact* [_options_]

# DESCRIPTION

*--redact* makes any output fit to leave your care. pdconv unwinds the stacks,
looks up the names, and writes a copy of the capture with its symbols embedded
and without what is listed below. The output is made from that copy alone. One
line on standard error, and among the output's warnings, says so.

```
pdconv perf.data --redact --comm myapp -o shared.data
pdconv report perf.data --redact -o baseline.json
```

The copy lies nameless in _$TMPDIR_, which needs room for it two or, with a
filter, three times over. Nothing is written until the input has ended.

# REMOVED

- The host name and the command line.
- The directories of all paths: of mapped files, source files and the input.
  _/usr/lib/libc.so.6_ becomes _/libc.so.6_, and another file of that name
  _/2/libc.so.6_. Likewise, inputs of one name become _perf.data_, _2/perf.data_
  and so on. The pieces of a recording all go by the name of the first.
- The directories of an absolute path in a function's name, as Node and Python
  write it: _work /srv/app.js:1_ becomes _work /app.js:1_.
- Stack dumps and registers.
- A tracepoint's text, arrays of single bytes and structures, which become
  empty or zero; and the lists of process names and kernel strings that come
  with the formats. Other raw data goes whole.
- Cgroup paths.
- Hardware traces. Their decoded samples take their place, as with *--itrace*,
  which a pipe needs to be given. Reports and comparisons still know them to be
  exact, but a redacted *perf* or *records* file has ordinary samples.
- Records, features, fields and padding whose content pdconv does not know, and
  BPF programs, patched kernel code, the boot id and simpleperf's features.
- With a filter: processes that have no sample or run left, and the thread
  names, mapped files, build ids and symbols that nothing left refers to.
- Warnings that name a path. The command still prints them.

Any text in a record or feature is emptied unless it is listed as kept.

# KEPT

- The names of functions, threads, files and events.
- Build ids, and all numbers: times, dates, pids, addresses, inodes, and those
  of tracepoints. These include a system call's arguments and, as in
  *sched_switch*, the pids of processes that were filtered out.
- The kernel's and perf's versions, the processor, its topology and PMUs.
- Of the ancestors of a process that is kept: their pids, and the maps that it
  inherited and used.
- Whatever *--label* adds, and a report's filters, without their directories. A
  saved report that *diff* reads is taken as it is, so redact it when you save
  it. If its filters or functions had paths, give *diff* *--redact* too.

A name can itself be a secret. *pdconv info shared.data* lists the files, and
*pdconv shared.data -f records* shows everything but the embedded symbols,
which *pdconv report --children* lists. *--no-symbols* leaves those out.

# LIMITS

Source lines and inlined functions are in the copy only with *--srcline* and
*--inline*; a field that needs lines is refused without them.

Filters apply before the copy is made. So *--symbol* is refused with
*--children*, and *--sched* and *--off-cpu* lack the wakeups, switches and
first moments that only filtered-out samples told of. No source text is shown.

perf reads a redacted capture, but not its embedded symbols. It finds names by
build id in its cache, or under *--symfs* by the shortened paths.

*--comm*, *--pid* and *--tid* cannot be combined with *--redact* on a capture of
*perf stat record*. *pdconv check* does not take *--redact*, since it judges the
capture as it is. To redact while recording, pipe *pdconv record -o -* into
*pdconv - --redact*.

# SEE ALSO

*pdconv*(1), *pdconv-records*(5), *pdconv-symbols*(7), *libpdconv*(3)

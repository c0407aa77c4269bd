pdconv-script(5)

# NAME

pdconv-script - samples as the text of perf script

# SYNOPSIS

*pdconv* _INPUT_ *-f script* [*-F* _FIELDS_] [*--ns*] [*-G*] [*--show-mmap-events*]

# DESCRIPTION

Writes what *perf script* of perf 6.12 prints, for the tools that read that: awk
scripts, stackcollapse-perf.pl, the Firefox Profiler and llvm-profgen. It works
on captures of any architecture and byte order, and uses embedded symbols. The
extension is _.script_. The filters and symbol options are those of *pdconv*(1).
The text has no place for *--label*.

```
     app    4711  3289.739650:   250000 cpu-clock:  5629e5f3119c leaf+0x13 (/opt/app)
     app    4711 [000]  3289.740112: sched:sched_switch: prev_comm=app ... prev_state=R+ ==> ...
```

A sample with a callchain is followed by a line for each frame and a blank line.

# OPTIONS

*-F*, *--fields* _FIELDS_
	perf's names, which always print in perf's order. _+NAME_ and _-NAME_ change
	the defaults. *hw:*, *sw:*, *trace:*, *raw:* or *break:* confines the names
	that follow to one type of event, and with none after it hides that type.

*--ns*
	Times to the nanosecond.

*-G*, *--hide-call-graph*
	The sampled address instead of the callchain.

*--show-mmap-events*
	A line for each mapping too, whatever the filters are. It needs a single recording.

# FIELDS

	comm pid tid cpu misc tod time period event trace addr data_src weight
	ins_lat retire_lat cgroup ip sym symoff dso dsoff srcline iregs uregs
	brstack brstacksym brstackoff phys_addr data_page_size code_page_size

The default is _comm_, _tid_, _cpu_, _time_, _period_, _event_, _ip_, _sym_,
_symoff_ and _dso_. Raw events add the fields of a memory access. Tracepoints
have _trace_ instead of the period and the address; they show their callchains
unless *-F* applies to them, and then need _ip_.

An event leaves out a field that it did not record. Asking for one that no event
has is an error. _tod_ needs *perf record -k monotonic*. perf's other fields,
such as _insn_, _flags_ and _metric_, are refused.

# TRACEPOINTS

_trace_ is the event's print format, evaluated as C for the recording machine's
word size and byte order. It is also the field _trace_text_ of
*pdconv-formats*(5). Function names (*%ps*, *%pS*) need the kernel's symbols, and
*--embed-symbols* keeps them.

A format that uses a variable or function of the kernel, such as _jiffies_, gives
"[FAILED TO PARSE]" and the fields as _name_=_value_. A flag whose value the
kernel left as a name shows as a number. As in perf, a _struct page_ pointer
shows as its frame number.

# DIFFERENCES FROM PERF

- perf 6.1 pads pids to 5 columns instead of 7, gives a callchain's user frames
  as offsets in their files, and ends a branch before its speculation.
- _tod_ is in UTC, and not in the local time zone.
- Control characters in names become *?*, and invalid UTF-8 becomes U+FFFD. Line
  breaks and tabs in a print format become spaces.
- Names are those of the rest of pdconv. A file that may be another build gives
  no symbols; see *pdconv-symbols*(7). A thread keeps its name after its exit,
  and an event that the capture does not name gets no _:HG_.
- Inlined frames need *--inline*, and callchains are not cut at 127 frames. An
  empty callchain shows the sampled address.
- A caller's _sym_ and _srcline_ are those of the call, and not of the instruction
  after.
- _brstackoff_ gives file offsets whether or not the file is at hand.
- perf evaluates some print formats wrongly: it takes unknown names as 0, compares
  signed fields as unsigned, and regroups some parentheses, as in the flags of
  _timer:timer_start_. Its plugins, which reword a few events, have no
  counterpart.
- The counts of *perf stat record* are refused; see *pdconv-report*(1).

# EXAMPLES

```
pdconv perf.data -f script | stackcollapse-perf.pl
pdconv perf.data -F +pid -o firefox.script
pdconv perf.data -F ip,brstack --show-mmap-events -o lbr.script
llvm-profgen --perfscript=lbr.script --binary=app --output=app.prof
```

# SEE ALSO

*pdconv*(1), *pdconv-formats*(5), *pdconv-exports*(5), *perf-script*(1)

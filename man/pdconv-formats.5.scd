pdconv-formats(5)

# NAME

pdconv-formats - samples as JSON, JSONL and CSV

# DESCRIPTION

Samples come in time order. A group read (*{a,b}:S*) gives one sample per
member that counted anything, with its rise as the period. Addresses and
registers are hexadecimal strings with *0x*; counts and times are integers,
which may exceed 2^53. What the capture did not record is left out. Invalid
UTF-8 becomes U+FFFD. Later releases may add keys and columns, and never change
the meaning of these.

The same input, options and symbol files give the same bytes, whatever the host,
locale or time zone. Only _captured-on_ may differ: where the capture has no
date it is the file's, and for standard input it is left out.

# JSON

*json* is a superset of *perf data convert --to-json*, except that tracepoint
fields are under _fields_, where they cannot collide with _pid_ and _comm_.

```
{"linux-perf-json-version": 1, "pdconv-schema": 1,
 "headers": {"hostname": "demo", "arch": "s390x", "byte-order": "big", ...},
 "events": [{"name": "cycles", "type": 0, "config": "0x0", "precise_ip": 2, ...}],
 "samples": [
  {"timestamp": 101474797842, "pid": 7, "tid": 7, "cpu": 2, "comm": "ls",
   "event": "cycles", "period": 250000, "cpumode": "user",
   "ip": "0x1000a2c", "symbol": "main", "dso": "ls",
   "callchain": [{"ip": "0x1000a2c", "symbol": "main", "dso": "ls"},
                 {"ip": "0x3ff8d2ab702", "dso": "libc.so.6", "offset": "0x2b702"}]}],
 "summary": {"samples": 1, "lost_samples": 0, "lost_records": 0,
             "complete": true, "warnings": [], ...}}
```

*jsonl* is the samples alone, one a line. *info -f json* is the object without
_samples_. A capture of *perf stat record* has counts instead of samples; see
*pdconv-report*(1). A CoreSight capture adds _coresight_; see
*pdconv-normalized*(5).

_headers_
	perf's keys, _container_, _byte-order_, and the content of every other
	feature that has a known layout, such as _build-ids_, _cpu-topology_,
	_caches_, _numa-nodes_ and _pmu-mappings_. _features_ names those present,
	and _unknown-features_ numbers the rest.

_events_
	Each event's _name_, its *perf_event_attr* with the flags that are set,
	_sample_fields_, _ids_, and any _group_leader_, _unit_ and _scale_.

_summary_
	_samples_ counts those that passed the filters, and _events_ does so per
	event. _complete_ is false after damage. _warnings_ repeats standard error.
	_lost_records_ and _lost_samples_ count the same overflows in two ways, so
	do not add them. _records_ and _unknown_records_ count records by type.
	_first_timestamp_ and _last_timestamp_ are of all samples. _objects_ has
	each object's _dso_, _path_, _build_id_, _samples_, _symbol_file_ and
	_symbols_: *loaded*, *not_found*, *unverified*, *wrong_build*, *wrong_arch*,
	*stripped*, *disabled* or *unneeded*. _only_exports_ is there, and true, if
	the file had just its dynamic symbols. For _unfinished_stacks_,
	_frame_pointer_stacks_ and _assumed_arch_ see *pdconv-stacks*(7).

# CSV

*csv* is RFC 4180, with one header row. It always starts with

	elapsed,timestamp,event,period,cpu,pid,tid,comm,cpumode,ip,symbol,dso

and goes on with whatever else the capture holds. A text cell that a spreadsheet
would run as a formula gets a leading *'*, unless *--csv-verbatim* is given.

# FIELDS

*--fields* takes any of these for either format. Those marked with † appear
only then, and so do the other sort keys of *pdconv-report*(1), such as _socket_,
_cacheline_ or _trace_. Those of branches then describe the newest one.

_timestamp_, _elapsed_
	Nanoseconds on the capture's clock; seconds since the capture's first
	sample, filtered or not. _elapsed_ is for spreadsheets, which round past 15
	digits, and is † in JSON.

_tod_†
	The date and time of day in UTC, as in "2026-03-01T09:30:00.123456789Z". It
	needs the clock data of *perf record -k monotonic*.

_pid_, _tid_, _cpu_, _comm_
	A thread that was never named is *:*_tid_.

_event_, _period_
	The period is left out if the event was sampled by frequency and did not
	record it.

_cpumode_
	*user*, *kernel*, *hypervisor*, *guest_user*, *guest_kernel* or *unknown*.

_ip_, _symbol_, _dso_, _symoff_†, _dso_path_†, _offset_†
	The sampled address; its symbol and object as perf names them; how far into
	the symbol it is; the object's path; the offset in that file.

_srcline_, _file_, _line_
	With *--srcline*; see *pdconv-stacks*(7).

_caller_†, _parent_†
	The function one frame up; and the innermost that fits perf's pattern for that key.

_input_, _host_
	The input as it was named, and its host name. They appear unasked where there
	are several inputs, unless a label has that name.

_callchain_, _stack_
	In JSON, frames from the leaf, or the sampled address alone if there is no
	chain. Each has _ip_, _symbol_ and _dso_, or _offset_ in place of an unknown
	symbol, so that it can be resolved later; also _inlined_, _file_ and _line_.
	In CSV, names from the outermost, joined by *;*.

_addr_, _symbol_daddr_, _dso_daddr_, _phys_addr_, _data_page_size_, _code_page_size_
	The data address, and where it lies.

_weight_, _ins_lat_, _weight3_
	The access latency, and the other two parts of a weight struct. The third
	is the retire latency on x86, and pipeline cycles on PowerPC.

_data_src_, _op_, _mem_, _snoop_, _tlb_, _locked_, _blocked_, _region_†
	Where an access was served, in perf 6.12's words. In JSON _data_src_ is an
	object of _raw_ and the others; in CSV it is the raw value.

_branches_, _hw_idx_
	Newest first. In JSON each has _from_ and _to_ and, where the hardware gave
	them, _mispredicted_, _cycles_, _in_tx_, _abort_, _type_, _speculation_,
	_privilege_ and _counters_, with _from_symbol_, _from_dso_, _to_symbol_ and
	_to_dso_. In CSV each is _from_/_to_/*M*|*P*|*-*/_cycles_.

_regs_user_, _regs_intr_
	Registers by their architecture's names. In CSV each is a column, such as
	_regs_user.sp_, and *--fields* can pick one. One whose name is unknown goes by
	the kernel's number, as in _regs_user.reg7_; with a single input, *--fields* and
	*--sort* take that spelling for any.

_fields_, _raw_
	A tracepoint's fields as typed values, likewise; or, where there is no
	format that fits, the raw bytes in hexadecimal. Pointers and structures are
	hexadecimal, arrays of *char* are text, and other arrays are lists. A repeated
	name gets *#2*.

_trace_text_
	A tracepoint by its print format, as in "prev_state=R+"; see
	*pdconv-script*(5).

_time_enabled_, _time_running_, _count_†
	Of a counter that was read; _count_ is its total so far.

_transaction_, _cgroup_, _cgroup_id_, _id_†, _stream_id_†, _user_stack_†, _aux_†
	As recorded. _cgroup_ is the path; the last two are bytes in hexadecimal.

The samples of *perf record --off-cpu* are the event *offcpu-time*: each has the
thread that waited, the stack that began the wait, and its nanoseconds as the
period. Those that perf adds up until the recording ends have no time.

# SEE ALSO

*pdconv*(1), *pdconv-exports*(5), *pdconv-records*(5)

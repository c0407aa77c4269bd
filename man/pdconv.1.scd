pdconv(1)

# NAME

pdconv - convert, normalize, report on and compare Linux perf.data captures

# SYNOPSIS

*pdconv* [*convert*] _INPUT_... [*-o* _OUT_] [*-f* _FORMAT_] [_options_]++
*pdconv info* _INPUT_... [*--extract-aux* _DIR_]++
*pdconv report* _INPUT_... [*-g* | *--mem-mode* | *--ipc* | *--branches* | *--stat* | *--sched*] [*--sort* _KEYS_]++
*pdconv diff* _BASE_ _NEW_ [*--threshold* _PCT_ | *--exact*]++
*pdconv check* _INPUT_...++
*pdconv record* [_options_] [*-o* _OUT_] *--* _COMMAND_

# DESCRIPTION

pdconv reads a capture from any byte order, architecture or version of perf or
simpleperf, and gives the same result on every host. *convert* writes its
samples, or a normalized capture: a perf.data in time order and one fixed layout. *info* says what it is and holds, and for each
object where its symbols came from or why there are none. The other commands
have pages of their own. A command's name comes before its options.

_INPUT_ is a file, a directory of *perf record --threads* or *--kcore*, or *-* for
standard input. Without one it is _./perf.data_. Its kind is found from its bytes: file mode or pipe mode, with or without
compressed records, the whole of it gzipped or zstd-compressed, or a dump in
*pdconv-records*(5). Record types, features and architectures that pdconv does
not know are counted and passed over.

# SEVERAL INPUTS

*convert*, *report* and *info* take any number of inputs, of any mix of machines and
versions. *--inputs-from* _FILE_ adds those that _FILE_ lists, one on each line and
relative to the current directory. It may be repeated, and *check* takes it too.

The pieces of one *perf record --switch-output* are recognized by their host, command
line and event ids. They are put in time order and read as one capture, so later
pieces have the maps and names of earlier ones, and *perf* output joins them.
A piece that is given twice counts twice.

The samples of other inputs follow one another, each with its own maps, symbols and
_elapsed_ times. Their events pair by name, as in *pdconv-diff*(1). Samples gain the
fields _input_ and _host_, which are sort keys too; a report by *pid* or *tid* is also
by _input_. The summary's time span is that of the longest. *perf*, *records* and
*trace* output, *--sched* and counts of *perf stat* need a single recording.

Up to eight inputs are read at once: one for each CPU, or one less than *--jobs*, and
no more than have 512 MiB of memory and 32 file descriptors each. If one is a stream or
a directory, they are read in turn.

An input that cannot be read is named and skipped, with exit status 3. Only the
first ten inputs that have warnings show them. File-mode captures that *cat* joined
into a plain file are inputs, or pieces, of their own: _FILE_, _FILE_#2 and so on.

# OUTPUT

*-o*, *--output* _OUT_
	Write to _OUT_ rather than standard output. A further _.gz_ or _.zst_
	compresses it, with a checksum, on several cores and for speed rather than
	size, into one gzip member or zstd frame. The file appears whole or not at all, and
	an earlier one survives a failed or interrupted run. Where the file system
	has O_TMPFILE, not even a killed run leaves a temporary file. No file that
	was read is overwritten.

	A capture can hold the memory of stacks, so new *perf* and *records* output
	has mode 0600. A file that is replaced keeps its owner, mode and ACL; if only
	root could give those to a new file, the finished output is copied into it.

*-f*, *--format* _FORMAT_
	The default is by _OUT_'s extension. For standard output or another stream
	it is *jsonl* for convert, and *text* for the rest.

[[ *Format*
:[ *Extension*
:[ *See*
|  json, jsonl, csv
:  .json, .jsonl or .ndjson, .csv
:  pdconv-formats(5)
|  perf
:  .data
:  pdconv-normalized(5)
|  records
:  .records.jsonl
:  pdconv-records(5)
|  tsv, xlsx, parquet, folded
:  .tsv, .xlsx, .parquet, .folded
:  pdconv-exports(5)
|  pprof, trace
:  .pb.gz or .pprof, .trace.json
:  pdconv-exports(5)
|  script
:  .script
:  pdconv-script(5)
|  html
:  .html
:  pdconv-html(5)
|  text, markdown
:  .txt, .md
:  pdconv-report(1)

*--redact*
	Leave the host name, command lines, directories, stack memory and
	filtered-out processes out of the output; see *pdconv-redact*(7).

*-F*, *--fields* _NAMES_
	Write only these keys or columns of each sample, in this order.

*--label* _KEY_=_VALUE_
	Add a constant key or column, such as the host's name. It may be repeated.

*--ns*, *-G*, *--hide-call-graph*, *--show-mmap-events*
	For script output; see *pdconv-script*(5).

*--separator* _CHAR_
	Between CSV cells: *,* *;* *|* or *tab*. With *;* decimals have commas.

*--bom*
	Start CSV with the mark that tells Excel it is UTF-8.

*--csv-verbatim*
	Put no *'* before text that a spreadsheet would run as a formula.

*--endian* *little*|*big*|*keep*, *-z*, *--compress*, *--compat*
	For perf.data output; see *pdconv-normalized*(5).

*--embed-symbols*
	Store in perf.data output the symbols that it needs; see
	*pdconv-symbols*(7).

# FILTERS

Every command that reads samples takes these, and a sample must pass all of
them. Each but *--time* takes a comma-separated list and may be repeated. In
a name, a star stands for any text, unless a thread or object has just that name
when samples begin, or it ends a C++ operator's.

*--event* _NAMES_
	A name that no event has exactly also matches with modifiers or a PMU:
	*cycles* finds *cycles:u* and *cpu_core/cycles/*, and *sched_switch* finds
	*sched:sched_switch*.

*--comm* _NAMES_, *--dso* _NAMES_, *--symbol* _NAMES_
	Threads by name; objects by short name or path; the sampled function. perf's
	*--comms*, *--dsos*, *--symbols* and *-S* work too.

*--pid* _LIST_, *--tid* _LIST_, *-C*, *--cpu* _LIST_
	Numbers and ranges, such as *0,4-7*.

*--time* _START_,_END_
	Seconds, both included; either may be left out. They are timestamps, as
	*info* shows them, or else count from the first sample, as _elapsed_ and the
	HTML page do. The latter holds if either has a plus, as in *+0.5,+2*, or if
	they are less than half of the first timestamp.

# SYMBOLS

A file supplies names only if it is known to be the one that was recorded or,
where the capture has no build id, if these options name it;
*pdconv-symbols*(7) has the rules. Nothing touches the network unless asked.

*--symfs* _DIR_
	The recording machine's files are under _DIR_.

*--kallsyms* _FILE_, *-k*, *--vmlinux* _FILE_
	Its _/proc/kallsyms_, plain or gzipped; or its kernel image.

*--buildid-dir* _DIR_
	perf's build-id cache, by default _~/.debug_.

*--debuginfod*
	Ask the servers in *DEBUGINFOD_URLS* for what is missing.

*--inline*, *--srcline*
	Add the frames of inlined functions; add files and lines. See
	*pdconv-stacks*(7).

*--signatures*
	Keep the parameters of C++ names, so that overloads stay apart.

*--no-symbols*, *--no-demangle*
	Look up no symbols; leave C++ and Rust names mangled.

# OTHER OPTIONS

*-q*, *--quiet*
	No warnings, and no progress bar, which otherwise appears on a terminal
	after a second. Damage and failures are still reported.

*-j*, *--jobs* _N_
	Use at most _N_ threads. A report has use for two, several inputs for nine, Parquet
	for nine, JSON, CSV and *script* for eleven and compression for 25, or fewer under a
	low limit on memory. The output is the same. There are two exceptions. Reading
	several inputs or a hardware trace takes up to _N_ by itself, and the threads that
	format, compress or write the output come on top. With 1, _.zst_ still takes a thread
	of libzstd's, which works while the first waits.

*--memory-limit* _SIZE_
	The memory for records that wait to be put in time order, by default *6M*.
	The rest wait in temporary files. A _SIZE_ is in bytes, or ends in *K*, *M* or *G*.

*--memory-budget* _SIZE_
	Give up rather than hold more than this at once. The default is *8G* on top
	of *--memory-limit*. See also *LIMITS*.

*--itrace*[*=*_SPEC_], *--no-itrace*
	Decode a hardware trace, or do not. One that is all that the capture sampled
	is decoded by default. See *pdconv-itrace*(7).

*--off-cpu*
	Add a sample for each wait; see *WAITING* in *pdconv-report*(1).

*--arch* _NAME_
	The recording machine's architecture, as its *uname -m* gives it. It takes
	the place of the header's, with a warning, also in *perf* and *records* output.
	A capture without one seldom needs it; see *pdconv-stacks*(7).

*--data-src-layout* *auto*|*canonical*|*mirrored*
	A big-endian kernel that filled the pre-2017 *data_src* union field by
	field would write it mirrored. Such values can be recognized, and are
	normalized with a warning; this overrides that.

*--version*, *-h*, *--help*
	The version and built-in features; a command's options and examples.

*-i* _INPUT_, *--to-json* _OUT_, *--stdio* and *--force* are accepted as in perf.
Long options cannot be abbreviated, so that new ones never break a script.

# EXIT STATUS

*0*
	Done. Warnings, such as for missing symbols or lost samples, go to standard
	error. A reader that closes the pipe early is no failure.

*1*
	*diff* found a regression or a difference.

*2*
	Nothing usable was produced: bad usage, unreadable input, a failed write,
	no memory, or an interrupt.

*3*
	The input is damaged or unfinished. The output is valid and holds all that
	could be saved, and a message gives the byte offset. *diff* also exits so for
	a repaired capture, or a report saved from a damaged one.

# DAMAGE

perf.data has no checksums, so damage is found where the records contradict
themselves. A flipped bit in an address or a period cannot be.

- After bytes that are no records, reading goes on at the next sound one. The
  record that zeros cut into is left out, as is one with unlikely fields just
  before other damage.
- A record that is longer than its fields is searched for those that it covers,
  and a sample with one wrong bit in its type is recognized. Both are saved.
- Compressed records resume at the next zstd frame. *perf record -z* and pdconv
  write a single frame, so in their files all after the damage is lost.
- A capture whose line feeds were changed to CRLF is refused.
- Of captures that were joined by *cat* and cannot be taken as several inputs, the
  first is read, and the message says how to get the rest.

# LIMITS

A count or size in a capture is checked against the bytes present before
anything is allocated for it. Past these limits a capture is refused:

[[ Events
:[ 16,384
|  One attr; all of them
:  65,519 bytes; 16 MiB
|  One record, and so a callchain
:  65,535 bytes, about 8,000 frames
|  Compressed records in a compressed file
:  32,768 times the file, once past 64 MiB
|  Unpacked input in temporary files
:  twice *--memory-budget*, or 1,000 times the input if that is more
|  Names in one symbol table
:  256 MiB
|  A gzipped kallsyms
:  32 times the file, once past 16 MiB
|  Memory for threads, maps, names, rows and the like
:  8 GiB held at once, or *--memory-budget*

A header feature, a hardware trace buffer and a line of a dump are each held
whole, and must fit the last limit along with their copies. It does not depend on how
well the input compresses. What other libraries allocate, such as libdw for debug
information or zstd for its window, is not counted.

Header features are decoded up to 500,000 fields in all, where 16 bytes of text
count as one, and event names up to 4,096 bytes; more is passed over with a
warning. Each stored format's page has its own limits.

A capture without *sample_id_all* (before Linux 2.6.38) stays in file order,
since its maps have no times. A pipe-mode capture that is cut exactly between
two records cannot be told from a whole one.

# ENVIRONMENT

*TMPDIR*
	Where records wait. A file-mode capture keeps its names at the end, so it is
	copied there if it is piped in, or is compressed as a whole.

*HOME*
	Holds perf's build-id cache.

*NO_COLOR*
	Turns off the colours of text on a terminal, as does *TERM=dumb*.

*DEBUGINFOD_URLS*
	The servers that *--debuginfod* may ask.

# EXAMPLES

```
pdconv perf.data -o out.json
pdconv board.data --symfs rootfs/ --kallsyms kallsyms.gz -o out.csv
pdconv perf.data --embed-symbols -o portable.data
perf record -o - -- make | pdconv - --fields comm,symbol | head
```

# SEE ALSO

*pdconv-report*(1), *pdconv-diff*(1), *pdconv-check*(1), *pdconv-record*(1),
*pdconv-formats*(5), *pdconv-exports*(5), *pdconv-html*(5), *pdconv-script*(5),
*pdconv-normalized*(5), *pdconv-records*(5), *pdconv-stacks*(7),
*pdconv-symbols*(7), *pdconv-itrace*(7), *pdconv-redact*(7), *libpdconv*(3),
*perf-record*(1)

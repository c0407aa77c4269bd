pdconv-records(5)

# NAME

pdconv-records - a capture as JSON lines, which pdconv reads back

# SYNOPSIS

*pdconv* _INPUT_ *-o* _NAME_*.records.jsonl*++
*pdconv* _INPUT_ *-f records* | *jq -c* _FILTER_ | *pdconv - -o* _OUT_*.data*

# DESCRIPTION

The *records* format holds a normalized capture as one JSON object a line: a
header, the events, the header features, and then every record. Nothing is
resolved or left out. Converting a dump to perf.data gives the same bytes as
converting the capture itself with the same options, and every command takes a
dump as its input.

The filters, *--endian*, *--compat* and *--embed-symbols* apply as they do to
perf.data output. With *--endian keep*, a big-endian capture also keeps the
records of unknown types, whose bytes cannot be turned round. The first line
appears once the input has ended; until then the records wait in _$TMPDIR_.

# LINES

Each line has a *type*.

*"header"*
	The first line. *pdconv-records* is the version of this format, 1.
	*byte_order*, "little" or "big", is the order of whatever stays bytes in
	*body* and *extra*.

*"attr"*
	An event: its *attr*, under the names of *perf_event_open*(2), and its
	*ids*. Events are numbered from 0 in the order of these lines. Their
	names are in the feature "event_desc".

*"feature"*
	A header feature. *feature* is its name, and the other keys are those of
	"headers" in JSON output. An unknown or malformed one has its number as
	*feature*, and its bytes as *body*.

a record's name
	perf's name in lower case, such as "sample", "mmap2", "comm", "auxtrace"
	or "finished_round". Its fields follow in file order; a sample has those
	that its event's *sample_type* selects.

a number
	A record of unknown type or layout, with its bytes as *body*.

Records have these keys beside their fields:

[[ *Key*
:[ *Meaning*
|  *misc*
:  The flags of the record's header; the low three bits are the cpumode. 0 if left out.
|  *event*
:  For the kernel's records, the number of their event. 0 if left out. It must agree with the record's id, which is what perf.data goes by.
|  *sample_id*
:  The thread, time, CPU and id that the kernel appends to records other than samples.
|  *extra*
:  Bytes that no field accounts for, in a record or a feature. Left out if there are none.
|  *payload*
:  The trace that follows an "auxtrace" record, whose *size* must be its length.

Counts, lengths and padding are not written; they follow from the values.

# VALUES

[[ *Field*
:[ *Written as*
|  Up to 32 bits
:  A number: 1234
|  64 bits
:  A string, because jq rounds large numbers: "101474797842"
|  Addresses and masks
:  A hexadecimal string: "0x1000a2c"
|  A scale
:  A decimal string, or its bits in hexadecimal if it is not finite
|  Bitfields
:  An object of those that are not zero: {"inherit": true, "precise_ip": 2}. Bits without a name are in *other_bits*.
|  Names
:  A string or, if it is not UTF-8, its bytes: {"hex": "61ff"}
|  Bytes
:  Two hexadecimal digits each: "00ff"

# READING

Any integer may be a number, a decimal string or a hexadecimal string, but a
number of 2^53 or more is refused, as it may have been rounded. Keys may come in
any order, and an object may spread over several lines, as from *jq* without
*-c*. A byte order mark, CRLF, blank lines and a missing final newline make no
difference. The text is UTF-8, and may be compressed with gzip or zstd. A line
is limited to 2 GiB and to 2,000,000 values, among which an object counts as 9.

An event must come before its records, and so should the features. Records are
put in time order as those of perf.data are: within two "finished_round" lines.
Remove those lines if you move records far in time.

A missing field, a key that is no field, or a value that does not fit stops the
command with status 2, and the message names the line and the field:

```
pdconv: a.records.jsonl: line 14: 'branches[1].flags.cycles' is out of its range
```

A dump that ends inside a line counts as damaged (status 3), and all before that
line is read.

# EXAMPLES

A whole capture, small enough to be a test fixture:

```
{"type":"header","pdconv-records":1,"byte_order":"little"}
{"type":"attr","ids":[],"attr":{"type":1,"size":64,"config":0,"sample_period":1000,
 "sample_type":"0x7","read_format":0,"flags":{},"wakeup_events":0,"bp_type":0,"config1":0}}
{"type":"comm","pid":7,"tid":7,"comm":"demo"}
{"type":"sample","misc":2,"ip":"0x1000","pid":7,"tid":7,"time":"100"}
```

Share a capture. *--redact* removes the host name, command line, directories and
stack memory, and keeps the names of threads and files (*pdconv-redact*(7)). If
one of those is a secret too, change it in the dump of the redacted capture.
The embedded symbols, which would repeat a file's name, are then best left out:

```
pdconv perf.data --redact --no-symbols -f records |
  jq -c 'walk(if type == "string" then gsub("secret"; "app") else . end)' |
  pdconv - -o shared.data
```

List the mapped files:

```
pdconv perf.data -f records | jq -r 'select(.type == "mmap2").filename'
```

# SEE ALSO

*pdconv*(1), *pdconv-diff*(1), *pdconv-formats*(5), *pdconv-redact*(7),
*perf_event_open*(2), *jq*(1)

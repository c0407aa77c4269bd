pdconv-check(1)

# NAME

pdconv-check - say whether captures are whole and consistent

# SYNOPSIS

*pdconv check* _INPUT_... [*-f* _FORMAT_] [*-o* _FILE_]

# DESCRIPTION

Reads each capture to its end, and lists what is wrong with it: where, and what
to do about it. It needs no binaries or symbols, and gives the same answer on
every host.

```
$ pdconv check good.data cut.data
good.data: whole, 2410 samples

cut.data: damaged, 1187 samples
damage    at byte 49992: the capture is cut short inside this record; all before it was saved
  remedy  'pdconv INPUT -o new.data' saves all that can be read, as a whole capture
```

An offset counts bytes in the uncompressed input. For a record inside a
compressed record it is that record's; in a *--threads* directory it is within
the record's own file. A fault that many records share is listed once, with the
first one's offset and their number. A finding about the header has no offset.

# FINDINGS

*damage* means that part of the capture is lost. A *warning* is about a capture
that is whole. An input that is no capture at all is *unreadable*, and the
others are still checked.

[[ *Kind*
:[ *Severity*
:[ *Meaning*
|  input
:  unreadable
:  It cannot be opened, is no capture, or its header is beyond use.
|  structure
:  damage
:  It is cut short or unfinished, a size does not fit, or a sample's id belongs to none of several events. The first 20 are listed.
|  repaired
:  warning
:  pdconv wrote it from a damaged capture.
|  content
:  warning
:  A header feature or trace metadata could not be understood.
|  shared-id
:  warning
:  Two events list the same id.
|  stray-id
:  warning
:  A count, a loss, or a sample of the only event has an id that no event lists.
|  time-backwards
:  warning
:  A sample is older than the one before it of the same event, thread and CPU.
|  time-order
:  warning
:  A sample comes later in the file than the round markers allow.
|  sample-size
:  warning
:  A sample is longer than its event's fields.
|  lost
:  warning
:  The kernel dropped records or samples.
|  throttled
:  warning
:  The kernel paused sampling because it was too frequent.
|  trace-gap
:  warning
:  A hardware trace buffer overflowed.
|  unknown-record
:  warning
:  A record has a type or layout that pdconv does not know.
|  unknown-feature
:  warning
:  So has a header feature.
|  trcconfigr
:  warning
:  A CoreSight ETMv4 TRCCONFIGR holds perf's option bits, as before mid-2017.
|  trcconfigr-unsure
:  warning
:  The capture does not tell whether it does.
|  build-id
:  warning
:  An object with samples has no build id. The first 10 are listed.

# OPTIONS

*-f*, *--format* _FORMAT_
	Any format for tables; *text* by default. In *json*, *jsonl* and *csv*,
	each finding is a row of *input*, *severity*, *kind*, *offset*, *finding*
	and *remedy*. A capture without findings has no row.

*-o*, *--output* _FILE_
	Write there instead of to standard output.

*--inputs-from* _FILE_
	Also check the inputs that _FILE_ lists, one on each line.

*-q*, *--quiet*
	No progress bar.

*--jobs*, *--memory-limit* and *--memory-budget* are as in *pdconv*(1).

# EXIT STATUS

[[ 0
:[ Every input is whole; there may be warnings.
|  2
:  An input is unreadable, or the command itself failed.
|  3
:  An input is damaged, and none is unreadable.

# EXAMPLES

Fail a job on lost samples too:

```
pdconv check perf.data -f json | jq -e 'all(.rows[]; .kind != "lost")'
```

# SEE ALSO

*pdconv*(1), *pdconv-records*(5)

pdconv-normalized(5)

# NAME

pdconv-normalized - the perf.data that pdconv writes, and its CoreSight repair

# SYNOPSIS

*pdconv* _INPUT_ *-o* _OUT_.data [*--endian* little|big|keep] [*-z*] [*--compat*] [*--embed-symbols*] [_filters_]

*pdconv* _INPUT_ *-f perf* | *perf report -i -*

*pdconv info* _INPUT_ *--extract-aux* _DIR_

# DESCRIPTION

From a file, pipe, directory or dump of either byte order, pdconv writes one
PERFILE2 capture with the same samples. Its bytes depend on the input's content
and date, not on its container, compression or padding. Normalizing it again
changes no byte, and neither does a change of byte order and back, unless a
warning says that something was left out.

- Records are in time order, with a round marker every 128 KiB. Those that have
  no time, or that came too late to be sorted, keep the place in which pdconv
  read them.
- Attrs have the smallest size that holds every field in use; in a pipe, at
  least the 128 bytes that perf 6.1 reads. More than 16 MiB of them are refused.
- Event ids and names, build ids, the sample time range and the index of traces
  are rebuilt. A capture without a hostname gets an empty one.
- An object without a build id gets that of this host's file or kernel, if that
  is provably the one recorded.
- From simpleperf, the first maps that it keeps in a feature become records, and
  the traces of *simpleperf record -z* are unpacked.
- Lists of CPUs are padded to a multiple of 8 bytes, as perf 7.2 demands.
- A mirrored *data_src* is written in the canonical layout.
- A killed or damaged recording comes out as a whole file of what could be
  saved. That run exits with 3; reading its output exits with 0 and a warning.

Output to a regular file is in file mode, and to anything else in pipe mode. The
header comes first but is complete only when the input has ended, so unless *-o*
names an uncompressed file, the records wait in *$TMPDIR* until then.

# OPTIONS

*--endian* little|big|keep
	The byte order; little by default. Bitmaps are in 64-bit words, so a
	32-bit big-endian perf misses the header features of big-endian output.

*-z*, *--compress*
	Compress the kernel's records with zstd, as *perf record -z* does.

*--compat*
	Leave out what perf 6.1 would refuse: records of later perfs and of
	simpleperf, attr fields past 128 bytes, and newer attr flags. Branch counters
	are taken out of samples, deferred callchains are put into them, and
	simpleperf's features are moved to where only pdconv finds them.

*--embed-symbols*
	Store the symbols that the samples need, and replace each user stack dump
	by the callchain that was unwound from it. On AArch64 and PowerPC every
	callchain is stored as *pdconv-stacks*(7) mends it, and then ends with a
	PERF_CONTEXT_USER marker, which keeps it from being mended again. In a chain
	that is stored anew, that marker also precedes each user address that is no
	return address, such as one that a signal interrupted.

The filters of *pdconv*(1) choose samples, or the counts of *perf stat record*.
Other records, among them maps and traces, are all kept. Counts and the counters
of a group read are rebased, so that each keeps its rise; a member of a group
that was filtered out stands still.

# WHAT IS CARRIED OVER

[[ *Content*
:[ *In the same byte order*
:[ *In the other*
|  Stack dumps, raw data, traces, tracing data
:  kept
:  kept as bytes
|  simpleperf's symbols, embedded symbols
:  kept
:  kept as bytes
|  Unknown records, features and attr fields
:  kept
:  left out
|  The descriptions of BPF programs
:  kept
:  converted; machine code and BTF are kept as bytes
|  Schedstat records
:  kept
:  left out
|  A vendor's record that would pass for a standard one
:  left out
:  left out

A warning counts whatever is left out. What is all zeros suits either order.
Header features past the limit in *pdconv*(1) count as unknown.

# THE ORIGIN FEATURE

Header feature 240 holds what normalizing would hide. It is
set once and then carried along. *pdconv info* shows it, in JSON as
*headers.origin*. Fields are unaligned and in the file's byte order. A _string_
is a u32 length and that many bytes, padded with NULs to a multiple of 64.

[[ *Field*
:[ *Type*
:[ *Meaning*
|  version
:  u32
:  2
|  byte_order
:  string
:  "little" or "big": the recording machine's, in which all that is kept as bytes stays
|  date_ns
:  u64
:  *captured-on* in nanoseconds since 1970, or 0 if the capture had no date
|  first_sample_time
:  u64
:  the time of the first sample if a filter removed it, else 0; *elapsed* counts from it
|  damage
:  string
:  what was repaired, a line each; if there is any, JSON has *summary.repaired*
|  trcconfigr
:  u32 n, n × {u64 cpu, u64 recorded}
:  each repaired register as first recorded

A local file that has no build id in the capture supplies symbols only if it is
no newer than _date_ns_. Later releases may append fields, which a reader keeps.
A reader refuses a version that it does not know. Version 1 has the same fields,
and the file's bitmap lists it, which crashes *perf inject*; normalizing upgrades
it.

# FEATURES THAT PERF DOES NOT KNOW

*perf inject* can crash on a bit of a file's feature bitmap that it does not know,
and perf refuses a pipe with such a feature. So pdconv's own features, unknown
ones and those that are newer than perf 6.12, which all have ids from 32 up, form
an annex. In the capture's byte order, that is:

- for each feature, its u64 id, its u64 size, and its bytes padded to a multiple
  of 8;
- the u64 size of all that, and the 8 bytes *PDCONVF2*.

A newer perf therefore misses E_MACHINE and CLN_SIZE.

## In a file

The annex ends the HOSTNAME section, past the string. perf does not read it, and
*perf inject* copies it to its output file, which so keeps the origin and the
embedded symbols.

Two kinds of feature stay in the bitmap unless *--compat* is given: CPU_DOMAIN_INFO
beside schedstat records, which belong together, and, with a warning, those that
simpleperf needs.

## In a pipe

No record can pass 64 KiB, and perf 7.2 wants their sizes to be multiples of 8. The
annex therefore also takes longer features, empty ones, and those that padding
would change. It comes before the samples in the bodies of FINISHED_ROUND records,
which perf ignores: the 8 bytes *PDCONVF1*, the u32 id 242, a u32 that is 1 if
another piece follows, and a piece of the annex. Version 1 has such pieces for each
feature, under its own id.

An event with more than about 8,000 ids does not fit a pipe, and is refused.

# CORESIGHT

*pdconv info* decodes AUXTRACE_INFO versions 0 to 2. JSON has it as *coresight*,
with *header_version*, *pmu_type*, *snapshot* and *cpus*, each of which has:

[[ *Key*
:[ *Value*
|  cpu
:  its number
|  kind
:  etmv3, ptm, etmv4 or ete
|  trace_id, trace_id_source
:  from an AUX_OUTPUT_HW_ID record (hardware), else from the metadata
|  sink_id
:  where the hardware's record names a sink
|  etmcr, etmtraceidr, etmccer, etmidr
:  the registers of ETMv3 and PTM
|  trcconfigr, trctraceidr, trcidr0, trcidr1, trcidr2, trcidr8, trcauthstatus
:  those of ETMv4 and ETE; *trcconfigr* is the right value
|  trcdevarch, ts_source
:  where they were recorded
|  trcconfigr_recorded
:  the value that perf stored
|  trcconfigr_status
:  correct, faulty, repaired (by an earlier run) or undecidable
|  options
:  those that are on, by the names below

## The TRCCONFIGR repair

Before mid-2017, perf stored the event's config as ETMv4's TRCCONFIGR, although
the two keep their options in different bits. That misconfigures any decoder.

[[ *Option*
:] *Config bit*
:] *TRCCONFIGR bit*
|  branch_broadcast
:  8
:  3
|  cycacc
:  12
:  4
|  contextid
:  14
:  6
|  contextid2
:  15
:  7 and 15
|  timestamp
:  28, or any of 4-7
:  11
|  retstack
:  29
:  12

Only ETMv4 units in version 0 metadata are judged, against the config of the
trace event. A value that is the config's translation is correct. Otherwise, one
that equals the config is faulty, and its translation is written. Any other is
kept, with a warning. If the capture lacks the trace event, bit 28 or 29 proves
the fault, and bit 12 without bit 4 or 11 is undecidable.

## Saving traces

*--extract-aux* _DIR_ makes _DIR_ if need be, and saves each trace buffer there
unchanged as _KIND_-_OWNER_-_NNNNNN_.bin, replacing any file of that name.

_KIND_ is coresight, intel_pt, intel_bts, arm_spe, s390_cpumsf, hisi_ptt or
unknown. _OWNER_ is like cpu2, or tid77 for a per-thread trace, or sample-tid77
for a buffer inside a sample. _NNNNNN_ counts that owner's buffers from 0.

# EXAMPLES

Make a big-endian or killed recording readable by an older perf:

	pdconv theirs.data --compat -o ours.data

Cut a capture down to two seconds of one process:

	pdconv perf.data --pid 4242 --time 101.5,103.5 -o cut.data

Join the trace of CPU 2 for a decoder:

```
pdconv info etm.data --extract-aux traces
cat traces/coresight-cpu2-*.bin > cpu2.bin
```

# SEE ALSO

*pdconv*(1), *pdconv-formats*(5), *pdconv-records*(5), *perf-inject*(1)

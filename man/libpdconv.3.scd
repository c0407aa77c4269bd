libpdconv(3)

# NAME

libpdconv - read Linux perf.data captures from any machine

# SYNOPSIS

```
#include <pdconv.h>

struct pdconv *pdconv_open(const char *path, const struct pdconv_options *options);
struct pdconv *pdconv_open_fd(int fd, const struct pdconv_options *options);
struct pdconv *pdconv_open_all(const char *const *paths, const struct pdconv_options *options);
void pdconv_close(struct pdconv *capture);
const char *pdconv_error(const struct pdconv *capture);
enum pdconv_status pdconv_status(const struct pdconv *capture);
const char *pdconv_note(struct pdconv *capture, size_t index);
const char *pdconv_metadata(struct pdconv *capture);

enum pdconv_status pdconv_convert(struct pdconv *capture, const char *path, const char *format);
enum pdconv_status pdconv_write(struct pdconv *capture, const char *path, const char *format,
        const struct pdconv_write_options *options);

struct pdconv_sample *pdconv_next_sample(struct pdconv *capture);
enum pdconv_status pdconv_each_sample(struct pdconv *capture,
        int (*visit)(struct pdconv_sample *sample, void *context), void *context);

int pdconv_sample_number(struct pdconv_sample *sample, const char *field, uint64_t *number);
const char *pdconv_sample_text(struct pdconv_sample *sample, const char *field);
size_t pdconv_sample_depth(const struct pdconv_sample *sample);
const char *pdconv_frame_text(struct pdconv_sample *sample, size_t frame, const char *field);

enum pdconv_status pdconv_report(struct pdconv *capture, const struct pdconv_report_options *options);
enum pdconv_status pdconv_info(struct pdconv *capture);
struct pdconv *pdconv_diff(const char *const *base, const char *const *changed,
        const struct pdconv_options *options, const struct pdconv_diff_options *diff_options);
struct pdconv *pdconv_check(const char *const *paths, const struct pdconv_options *options);

size_t pdconv_rows(struct pdconv *tables, const char *table);
const char *pdconv_column(struct pdconv *tables, const char *table, size_t index);
const char *pdconv_cell_text(struct pdconv *tables, const char *table, size_t row, const char *column);
int pdconv_cell_number(struct pdconv *tables, const char *table, size_t row, const char *column,
        uint64_t *number);
int pdconv_cell_real(struct pdconv *tables, const char *table, size_t row, const char *column,
        double *real);
```

Build with *pkg-config --cflags --libs pdconv*. The source has a complete
program in _docs/example.c_.

# DESCRIPTION

*pdconv_open* and *pdconv_open_fd* open anything that *pdconv*(1) reads. They
return NULL only when memory runs out. Otherwise the result must be closed, and
*pdconv_error* is NULL if it opened. Every function takes a failed or NULL
capture and fails in turn, so one check at the end is enough. The descriptor
stays the caller's. *pdconv_open_all* takes several inputs as one, as the command
does, from a list that ends with NULL.

A capture is read once: into a file, as samples, or into tables.
*pdconv_convert* writes it to _path_, whole or not at all, in a _format_ as for
*-f*, or by the extension if that is NULL. *pdconv_write* also takes the
command's options for output, except *--ns*, *-G* and *--show-mmap-events*.

The status is *PDCONV_DONE*, *PDCONV_FAILED*, or *PDCONV_DAMAGED* when what
could be saved of a damaged capture was delivered. *pdconv_status* gives it at
any time, and *pdconv_note* the warnings and damage that the command would print.

*pdconv_metadata* returns the JSON of *pdconv info*, valid until the next call.
Its _summary_ appears once the capture has been read to the end. A pipe-mode
capture's headers and events are known from its first sample on.

# SAMPLES

*pdconv_next_sample* gives the samples in time order, and NULL at the end or
after a failure. *pdconv_each_sample* instead calls _visit_ for each, until that
returns non-zero.

A _field_ is any name that *--fields* takes; see *pdconv-formats*(5).
*pdconv_sample_number* returns 1 and stores the value if the sample has that
field and it is an integer or an address; signed values are in two's complement,
and _elapsed_ is in nanoseconds. *pdconv_sample_text* returns any field as the
UTF-8 of its CSV cell, unquoted, or NULL. *pdconv_frame_text* does so for _ip_,
_symbol_, _symoff_, _dso_, _dso_path_, _offset_, _file_ and _line_ of a frame,
where 0 is the leaf. Source lines need *PDCONV_SRCLINE*.
A sample and its texts last until the next one.

With *PDCONV_REDACT*, everything that the handle gives or writes is redacted, as
*pdconv-redact*(7) describes. Opening it then reads the whole input.

# TABLES

*pdconv_report* and *pdconv_info* read a capture into the tables of those
commands. *pdconv_diff* and *pdconv_check* open their own inputs, from lists that
end with NULL, and return a handle that has only tables. The status of a diff is
*PDCONV_DIFFERENT* where the command would exit with 1, and that of a check is
*PDCONV_DAMAGED* if any input is damaged or unreadable.

_table_ is NULL for the main one, which is what CSV shows, or the name of one in
JSON's _summary_, such as *totals*. Columns have the names of CSV. A cell that is
missing, empty or of another type gives NULL or 0. Texts last until the handle
is closed. *pdconv_write* writes the tables in any format that the command can,
any number of times; as JSON, a report is a baseline.

```
struct pdconv *capture = pdconv_open("perf.data", NULL);
struct pdconv_report_options top = { .size = sizeof(top), .sort = "symbol", .top = 10 };

pdconv_report(capture, &top);
for (size_t row = 0; row < pdconv_rows(capture, NULL); row++)
        puts(pdconv_cell_text(capture, NULL, row, "symbol"));
pdconv_close(capture);
```

# OPTIONS

Any _options_ may be NULL. Zero the struct and set its _size_; later releases
only add members, and an older library refuses those that are set rather than
ignore them. Members and flags are the command's options of the same names, and
_pdconv.h_ lists them. The filters are _events_, _comms_, _dsos_, _symbols_,
_pids_, _tids_, _cpus_ and _time_. Texts must last until the handle is closed.
_memory_budget_ covers all that one handle holds at once.

There is no counterpart of *--itrace* or *--no-itrace*: a hardware trace is decoded
where the command would do so by default.

# THREADS

The library never prints, exits or handles signals. Different captures may be
used on different threads. A call that reads a whole capture or compresses its
output may use more threads while it runs, unless _jobs_ is 1. Even then _.zst_
output takes one of libzstd's, which works while the caller's waits.

# SEE ALSO

*pdconv*(1), *pdconv-formats*(5)

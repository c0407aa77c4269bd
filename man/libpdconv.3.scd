libpdconv(3)

# NAME

libpdconv - read Linux perf.data captures from any machine

# SYNOPSIS

```
#include <pdconv.h>

struct pdconv *pdconv_open(const char *path, const struct pdconv_options *options);
struct pdconv *pdconv_open_fd(int fd, const struct pdconv_options *options);
void pdconv_close(struct pdconv *capture);
const char *pdconv_error(const struct pdconv *capture);
const char *pdconv_metadata(struct pdconv *capture);

enum pdconv_status pdconv_convert(struct pdconv *capture, const char *path, const char *format);
enum pdconv_status pdconv_each_sample(struct pdconv *capture,
        int (*visit)(struct pdconv_sample *sample, void *context), void *context);

int pdconv_sample_number(struct pdconv_sample *sample, const char *field, uint64_t *number);
const char *pdconv_sample_text(struct pdconv_sample *sample, const char *field);
size_t pdconv_sample_depth(const struct pdconv_sample *sample);
const char *pdconv_frame_text(struct pdconv_sample *sample, size_t frame, const char *field);
```

Build with *pkg-config --cflags --libs pdconv*. The source has a complete
program in _docs/example.c_.

# DESCRIPTION

*pdconv_open* and *pdconv_open_fd* open anything that *pdconv*(1) reads. They
return NULL only when memory runs out. Otherwise the result must be closed, and
*pdconv_error* is NULL if it opened. Every function takes a failed or NULL
capture and fails in turn, so one check at the end is enough. The descriptor
stays the caller's.

A capture is read once, by one of two calls. *pdconv_convert* writes it to
_path_, whole or not at all, in a _format_ as for *-f*, or by the extension if
that is NULL. *pdconv_each_sample* calls _visit_ for each sample in time order,
until it returns non-zero. Both return *PDCONV_DONE*, *PDCONV_FAILED*, or
*PDCONV_DAMAGED* when they delivered what could be saved of a damaged capture.

*pdconv_metadata* returns the JSON of *pdconv info*, valid until the next call.
Its _summary_ appears once the capture has been read to the end. A pipe-mode
capture's headers and events are known from its first sample on.

# SAMPLES

A _field_ is any name that *--fields* takes; see *pdconv-formats*(5).
*pdconv_sample_number* returns 1 and stores the value if the sample has that
field and it is an integer or an address; signed values are in two's complement,
and _elapsed_ is in nanoseconds. *pdconv_sample_text* returns any field as the
UTF-8 of its CSV cell, unquoted, or NULL. *pdconv_frame_text* does so for _ip_,
_symbol_, _symoff_, _dso_, _dso_path_, _offset_, _file_ and _line_ of a frame,
where 0 is the leaf. Source lines need *PDCONV_SRCLINE*.
The texts last until _visit_ returns.

# OPTIONS

_options_ may be NULL. Zero the struct and set its _size_; later releases only
add members, and an older library refuses those that are set rather than ignore
them. _symfs_, _kallsyms_, _vmlinux_ and _buildid_dir_ are the options of
*pdconv*(1), and must last until the capture is closed. _flags_ combines
*PDCONV_NO_SYMBOLS*, *PDCONV_NO_DEMANGLE*, *PDCONV_INLINE* and *PDCONV_SRCLINE*.

# THREADS

The library never prints, exits or handles signals. Different captures may be
used on different threads. *pdconv_convert* may use a second thread while it
runs.

# SEE ALSO

*pdconv*(1), *pdconv-formats*(5)

/* libpdconv: read Linux perf.data captures from any machine. See libpdconv(3). */
#ifndef PDCONV_H
#define PDCONV_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An open capture. It can be read once: by pdconv_each_sample() or by pdconv_convert(). */
struct pdconv;
/* It lasts, with the texts that it gives, until the callback returns. */
struct pdconv_sample;

/* The same numbers as the command's exit statuses. */
enum pdconv_status {
	PDCONV_DONE = 0,
	PDCONV_FAILED = 2,  /* pdconv_error() says why */
	PDCONV_DAMAGED = 3, /* all that could be saved was delivered */
};

enum pdconv_flag {
	PDCONV_NO_SYMBOLS = 1 << 0,
	PDCONV_NO_DEMANGLE = 1 << 1,
	PDCONV_INLINE = 1 << 2,
	PDCONV_SRCLINE = 1 << 3,
};

/* Zero means the default. The texts must last until pdconv_close(). */
struct pdconv_options {
	size_t size; /* sizeof(struct pdconv_options), which later releases may raise */
	size_t flags;
	const char *symfs, *kallsyms, *vmlinux, *buildid_dir;
};

/*
 * @options may be NULL. These return NULL only if memory ran out; otherwise check pdconv_error(),
 * and close the result either way. @fd stays the caller's.
 */
struct pdconv *pdconv_open(const char *path, const struct pdconv_options *options);
struct pdconv *pdconv_open_fd(int fd, const struct pdconv_options *options);
void pdconv_close(struct pdconv *capture);

/* NULL while nothing has failed. @capture may be NULL. */
const char *pdconv_error(const struct pdconv *capture);

/* What is known so far, as the JSON of 'pdconv info'. It lasts until the next call. */
const char *pdconv_metadata(struct pdconv *capture);

/* Calls @visit for each sample in time order, until it returns non-zero. */
enum pdconv_status pdconv_each_sample(struct pdconv *capture,
				      int (*visit)(struct pdconv_sample *sample, void *context),
				      void *context);

/* @format is as for -f, or NULL to go by the extension of @path. */
enum pdconv_status pdconv_convert(struct pdconv *capture, const char *path, const char *format);

/* @field is a name that --fields takes. These give 0 and NULL if the sample lacks it. */
int pdconv_sample_number(struct pdconv_sample *sample, const char *field, uint64_t *number);
const char *pdconv_sample_text(struct pdconv_sample *sample, const char *field);

/* The same for a frame of its callchain, leaf first: "ip", "symbol", "dso", "offset" and so on. */
size_t pdconv_sample_depth(const struct pdconv_sample *sample);
const char *pdconv_frame_text(struct pdconv_sample *sample, size_t frame, const char *field);

#ifdef __cplusplus
}
#endif

#endif

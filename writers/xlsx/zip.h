/*
 * A ZIP archive whose members are put together from pieces. Pieces are compressed as they are
 * written, in any order, and wait in a scratch file. Failures are left in the job.
 */
#pragma once

#include "writers/output.h"

struct pd_zip_piece {
	u64 offset; /* in the scratch file */
	struct pd_deflated bytes;
};

struct pd_zip {
	struct pd_output *archive;
	struct pd_output *piece; /* takes the text of the current one */
	u64 scratch_size, archive_size, members;
	struct pd_buffer directory;
};

/* @zip starts zeroed. */
bool pd_zip_open(struct pd_zip *zip, struct pd_output *archive);
void pd_zip_free(struct pd_zip *zip);

/* Adds less than PD_OUTPUT_ROOM bytes to the current piece. */
void pd_zip_print(struct pd_zip *zip, const char *format, ...) PD_PRINTF(2);
/* Ends the current piece. */
struct pd_zip_piece pd_zip_cut(struct pd_zip *zip);

/* These write to the archive. A member's name is formatted. */
void pd_zip_add_pieces(struct pd_zip *zip, const struct pd_zip_piece *pieces, size_t count,
		       const char *name, ...) PD_PRINTF(4);
/* A member that is just the current piece. */
#define pd_zip_add(zip, ...)                                                                       \
	pd_zip_add_pieces(zip, (struct pd_zip_piece[]){ pd_zip_cut(zip) }, 1, __VA_ARGS__)
bool pd_zip_finish(struct pd_zip *zip);

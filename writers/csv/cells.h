/* CSV cells and rows, per RFC 4180, for samples and tables alike. */
#pragma once

#include "writers/name_cache.h"
#include "writers/writer.h"

struct pd_csv {
	struct pd_output *output;
	char separator, decimal_point;
	bool is_verbatim;
	bool is_on_terminal; /* where control characters must not go */
	bool is_tsv;	     /* which cut and awk read too: few quotes, and no carriage returns */
	struct pd_name_cache names;
	struct pd_buffer plain, valid;
};

extern const struct pd_writer pd_tsv_writer;

/* Writes the byte order mark, if one is asked for. */
bool pd_csv_init(struct pd_csv *csv, const struct pd_target *target);
void pd_csv_free(struct pd_csv *csv);
/* Warns if a spreadsheet would cut off some of the @rows below the header. */
void pd_csv_check_length(const struct pd_target *target, u64 rows);

/* A column's name, and the separator after it. */
void pd_csv_heading(struct pd_csv *csv, const char *name);
void pd_csv_value(struct pd_csv *csv, struct pd_value value);

/* Writes a cell and the separator after it. */
static inline void pd_csv_cell(struct pd_csv *csv, struct pd_value value)
{
	pd_csv_value(csv, value);
	pd_output_char(csv->output, csv->separator);
}

/* Follows a cell, whose separator is still in the output's buffer. */
static inline void pd_csv_end_row(struct pd_csv *csv)
{
	csv->output->next[-1] = csv->is_tsv ? '\n' : '\r';
	if (!csv->is_tsv)
		pd_output_char(csv->output, '\n');
}

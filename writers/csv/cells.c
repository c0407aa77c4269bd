#include "writers/csv/cells.h"

#include "format/base/text.h"
#include "writers/samples/selection.h"

#include <csv.h>
#include <inttypes.h>
#include <unistd.h>

/* Spreadsheets run a cell that starts with one of these, some even after blanks. */
static bool looks_like_formula(struct pd_span text)
{
	while (text.size && (*text.data == ' ' || *text.data == '\n'))
		text = pd_span_after(text, 1);
	return text.size && strchr("=+-@\t\r", *text.data);
}

static bool quote_cell(void *context, struct pd_span text, struct pd_buffer *quoted)
{
	struct pd_csv *csv = context;
	struct pd_job *job = csv->output->job;

	csv->valid.count = 0;
	if (!pd_buffer_append(&csv->valid, pd_span_of("'"), job) ||
	    !(csv->is_on_terminal ? pd_append_printable : pd_append_utf8)(&csv->valid, text, job))
		return false;
	bool keeps_guard = !csv->is_verbatim && looks_like_formula(text);
	struct pd_span cell = pd_span_after(pd_buffer_span(&csv->valid), !keeps_guard);

	if (csv->is_tsv && cell.size && !strpbrk(pd_buffer_text(&csv->valid), "\t\r\n\""))
		return pd_buffer_append(quoted, cell, job);
	size_t room = 2 * cell.size + 2;
	u8 *out = pd_buffer_extend(quoted, room, job);

	if (out)
		quoted->count -= room - csv_write(out, room, cell.data, cell.size);
	return out;
}

void pd_csv_value(struct pd_csv *csv, struct pd_value value)
{
	csv->plain.count = 0;
	pd_append_value(&csv->plain, value, csv->decimal_point, csv->output->job);
	struct pd_span plain = pd_buffer_span(&csv->plain);
	bool is_text = value.kind == PD_NAME || value.kind == PD_TEXT || value.kind == PD_BYTES ||
		       value.kind == PD_LIST;

	pd_output_write(csv->output, is_text ? pd_escape_once(&csv->names, plain) : plain);
}

/* Our own names are plain words and stay bare; a tracepoint's field could be named anything. */
void pd_csv_heading(struct pd_csv *csv, const char *name)
{
	bool is_plain = *name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.")];

	pd_output_write(csv->output, is_plain ? pd_span_of(name)
					      : pd_escape_once(&csv->names, pd_span_of(name)));
	pd_output_char(csv->output, csv->separator);
}

bool pd_csv_init(struct pd_csv *csv, const struct pd_target *target)
{
	bool is_tsv = target->writer == &pd_tsv_writer;
	const char *separator = target->options->separator ? target->options->separator
				: is_tsv		   ? "\t"
							   : ",";

	if (!strcmp(separator, "\\t") || !strcmp(separator, "tab"))
		separator = "\t";
	*csv = (struct pd_csv){
		.output = target->output,
		.separator = *separator,
		.decimal_point = *separator == ';' ? ',' : '.',
		.is_verbatim = target->options->csv_verbatim,
		.is_on_terminal = isatty(target->output->fd),
		.is_tsv = is_tsv,
		.names = { quote_cell, csv, .job = target->output->job },
	};
	if (target->options->bom)
		pd_output_text(target->output, PD_BYTE_ORDER_MARK);
	if (is_tsv && strcmp(separator, "\t") != 0)
		return pd_fail(target->output->job, PD_BAD_USAGE,
			       "--separator %s: tsv always has tabs; pass -f csv", separator);
	return (strlen(separator) == 1 && strchr(",;|\t", *separator)) ||
	       pd_fail(target->output->job, PD_BAD_USAGE,
		       "--separator %s: expected ',', ';', '|' or tab", separator);
}

void pd_csv_check_length(const struct pd_target *target, u64 rows)
{
	if (rows >= PD_SHEET_ROWS)
		pd_target_warn(target,
			       "a spreadsheet will show only the first %d of these %" PRIu64
			       " rows; "
			       "-o FILE.xlsx continues on further sheets, and 'pdconv report "
			       "--interval 100ms' sums them up",
			       PD_SHEET_ROWS - 1, rows);
}

void pd_csv_free(struct pd_csv *csv)
{
	pd_name_cache_free(&csv->names);
	pd_buffer_free(&csv->plain);
	pd_buffer_free(&csv->valid);
}

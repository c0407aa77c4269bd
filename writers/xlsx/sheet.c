#include "writers/xlsx/sheet.h"

#include "format/base/digits.h"
#include "writers/samples/selection.h"

#include <math.h>

/* Spreadsheets round a number to 15 digits. */
#define FIRST_INEXACT INT64_C(1000000000000000)
#define MOST_COLUMNS 16384
/* In characters. */
#define WIDEST_COLUMN 60
#define MARGIN 2
#define FILTER_BUTTON 2
#define DECIMALS 4
#define SECONDS_DECIMALS 10

static void widen(struct pd_sheet *sheet, size_t length)
{
	struct pd_page *page = sheet->page;
	u8 width = (u8)PD_MIN(length + MARGIN, WIDEST_COLUMN);

	while (page->widths.count <= sheet->column)
		if (!pd_push(&page->widths, 0, sheet->book->job))
			return;
	page->widths.items[sheet->column] = PD_MAX(page->widths.items[sheet->column], width);
}

/* Writes up to the end of the cell's style, and returns that place in the output's room. */
static char *start_cell(struct pd_sheet *sheet, enum pd_style style)
{
	struct pd_page *page = sheet->page;
	char *out = pd_output_room(sheet->book->zip.piece);

	/* A row starts with its first cell, so a blank one is left out. */
	if (page->rows != sheet->rows) {
		if (page->rows)
			out = pd_put_literal(out, "</row>");
		out = pd_put_unsigned(pd_put_literal(out, "<row r=\""), sheet->rows);
		out = pd_put_literal(out, "\">");
		page->rows = sheet->rows;
	}
	page->columns = PD_MAX(page->columns, sheet->column + 1);
	out = pd_put_column_letters(pd_put_literal(out, "<c r=\""), sheet->column);
	out = pd_put_literal(pd_put_unsigned(out, sheet->rows), "\" s=\"");
	return pd_put_unsigned(out, style);
}

static void end_cell(struct pd_sheet *sheet, char *out)
{
	sheet->book->zip.piece->next = pd_put_literal(out, "</v></c>");
}

/* @shared is what sharing @text gave. A string is never evaluated, whatever it starts with. */
static void write_string(struct pd_sheet *sheet, struct pd_span text, u64 shared,
			 enum pd_style style)
{
	struct pd_output *output = sheet->book->zip.piece;
	char *out = start_cell(sheet, style);

	widen(sheet, text.size + (style == PD_STYLE_HEADER ? FILTER_BUTTON : 0));
	if (shared != PD_UNSHARED)
		return end_cell(sheet,
				pd_put_unsigned(pd_put_literal(out, "\" t=\"s\"><v>"), shared));
	output->next = pd_put_literal(out, "\" t=\"inlineStr\"><is>");
	pd_output_write(output, pd_string_item(&sheet->book->strings, text));
	pd_output_text(output, "</is></c>");
}

static void write_text(struct pd_sheet *sheet, struct pd_span text, enum pd_style style)
{
	if (text.size)
		write_string(sheet, text, pd_share_text(&sheet->book->strings, text), style);
}

static void write_name(struct pd_sheet *sheet, const struct pd_name *name)
{
	if (name->length)
		write_string(sheet, pd_name_span(name), pd_share_name(&sheet->book->strings, name),
			     PD_STYLE_TEXT);
}

/* It lasts until the next call. */
static struct pd_span text_of(struct pd_book *book, struct pd_value value)
{
	if (value.kind == PD_TEXT)
		return pd_value_span(value);
	book->scratch.count = 0;
	if (!pd_append_value(&book->scratch, value, '.', book->job))
		return pd_span_of("");
	return pd_buffer_span(&book->scratch);
}

/* @whole_length is that of the sign and the digits before the point. */
static size_t shown_length(size_t whole_length, enum pd_style style)
{
	if (style == PD_STYLE_INTEGER)
		return whole_length;
	return whole_length + whole_length / 3 +
	       (style == PD_STYLE_COUNT	    ? 0
		: style == PD_STYLE_SECONDS ? SECONDS_DECIMALS
					    : DECIMALS);
}

static char *start_number(struct pd_sheet *sheet, enum pd_style style)
{
	return pd_put_literal(start_cell(sheet, style), "\"><v>");
}

static void write_integer(struct pd_sheet *sheet, s64 number, enum pd_style style)
{
	char *start = start_number(sheet, style), *end = pd_put_signed(start, number);

	widen(sheet, shown_length((size_t)(end - start), style));
	end_cell(sheet, end);
}

static void write_seconds(struct pd_sheet *sheet, s64 nanoseconds)
{
	char *start = start_number(sheet, PD_STYLE_SECONDS);
	char *end = pd_put_seconds(start, nanoseconds, '.');

	widen(sheet, shown_length((size_t)(end - start) - SECONDS_DECIMALS, PD_STYLE_SECONDS));
	end_cell(sheet, end);
}

static void write_real(struct pd_sheet *sheet, double real, enum pd_style style)
{
	char digits[PD_NUMBER_ROOM];
	char *end = pd_put_unsigned(digits, (u64)fmin(fabs(real), FIRST_INEXACT));
	struct pd_span text = text_of(sheet->book, pd_real(real));

	widen(sheet, shown_length((size_t)(end - digits) + (real < 0), style));
	end_cell(sheet, pd_put_bytes(start_number(sheet, style), text.data, text.size));
}

static void write_boolean(struct pd_sheet *sheet, bool is_so)
{
	char *out = pd_put_literal(start_cell(sheet, PD_STYLE_PLAIN), "\" t=\"b\"><v>");

	end_cell(sheet, pd_put_unsigned(out, is_so));
}

static bool is_exact_integer(struct pd_value value)
{
	if (value.kind == PD_UNSIGNED)
		return value.number < FIRST_INEXACT;
	return value.kind == PD_SIGNED && value.signed_number < FIRST_INEXACT &&
	       value.signed_number > -FIRST_INEXACT;
}

static enum pd_style style_of_real(enum pd_column_kind kind)
{
	if (kind == PD_COLUMN_PERCENT || kind == PD_COLUMN_SHARE)
		return PD_STYLE_PERCENT;
	if (kind == PD_COLUMN_DECIMAL || kind == PD_COLUMN_COUNT)
		return PD_STYLE_DECIMAL;
	return kind == PD_COLUMN_CHANGE ? PD_STYLE_CHANGE : PD_STYLE_PLAIN;
}

void pd_sheet_add_cell(struct pd_sheet *sheet, struct pd_value value, enum pd_column_kind kind)
{
	if (value.kind == PD_NAME)
		write_name(sheet, value.name);
	else if (is_exact_integer(value))
		write_integer(sheet, value.signed_number,
			      kind == PD_COLUMN_COUNT ? PD_STYLE_COUNT : PD_STYLE_INTEGER);
	else if (value.kind == PD_SECONDS)
		write_seconds(sheet, value.signed_number);
	else if (value.kind == PD_REAL && isfinite(value.real))
		write_real(sheet, value.real, style_of_real(kind));
	else if (value.kind == PD_BOOLEAN)
		write_boolean(sheet, value.number);
	else if (value.kind != PD_ABSENT)
		write_text(sheet, text_of(sheet->book, value), PD_STYLE_TEXT);
	sheet->column++;
}

void pd_sheet_add_heading(struct pd_sheet *sheet, const char *text)
{
	write_text(sheet, pd_span_of(text), PD_STYLE_HEADER);
	sheet->column++;
}

bool pd_sheet_begin(struct pd_sheet *sheet)
{
	struct pd_book *book = sheet->book;

	if (sheet->header.count > MOST_COLUMNS)
		return pd_fail(book->job, PD_BAD_USAGE,
			       "a sheet holds %d columns, not %zu; --fields picks some",
			       MOST_COLUMNS, sheet->header.count);
	struct pd_page *page = sheet->page = pd_book_add_page(book, sheet->title);

	if (!page)
		return false;
	sheet->pages++;
	page->filtered_columns = (unsigned)sheet->header.count;
	sheet->rows = sheet->header.count > 0;
	sheet->column = 0;
	pd_for_each(name, &sheet->header)
		pd_sheet_add_heading(sheet, *name);
	return !pd_failed(book->job);
}

bool pd_sheet_end(struct pd_sheet *sheet)
{
	struct pd_zip *zip = &sheet->book->zip;

	if (pd_failed(sheet->book->job))
		return false;
	if (sheet->page->rows)
		pd_zip_print(zip, "</row>");
	sheet->page->cells = pd_zip_cut(zip);
	sheet->page->filtered_rows = sheet->rows;
	return !pd_failed(sheet->book->job);
}

bool pd_sheet_add_row(struct pd_sheet *sheet)
{
	if (pd_failed(sheet->book->job))
		return false;
	if (sheet->rows == PD_SHEET_ROWS && !(pd_sheet_end(sheet) && pd_sheet_begin(sheet)))
		return false;
	sheet->rows++;
	sheet->column = 0;
	return true;
}

void pd_sheet_free(struct pd_sheet *sheet)
{
	pd_free(sheet->header.items);
}

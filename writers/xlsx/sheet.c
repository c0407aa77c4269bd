#ifdef PD_HAVE_XLSXWRITER
#include "writers/xlsx/sheet.h"

#include "format/base/digits.h"
#include "writers/samples/selection.h"

#include <math.h>

/* Spreadsheets round a number to 15 digits. */
#define FIRST_INEXACT INT64_C(1000000000000000)
/* In characters. */
#define WIDEST_COLUMN 60
#define MARGIN 2
#define FILTER_BUTTON 2
#define DECIMALS 4
#define SECONDS_DECIMALS 10

static void widen(struct pd_sheet *sheet, size_t length)
{
	u8 width = (u8)PD_MIN(length + MARGIN, WIDEST_COLUMN);

	while (sheet->widths.count <= sheet->column)
		if (!pd_push(&sheet->widths, 0, sheet->book->job))
			return;
	sheet->widths.items[sheet->column] = PD_MAX(sheet->widths.items[sheet->column], width);
}

static void write_runs(struct pd_sheet *sheet, struct pd_span escaped, enum pd_style style)
{
	struct pd_book *book = sheet->book;
	PD_AUTO_FREE char *text = pd_format(book->job, "%s", (const char *)escaped.data);
	PD_AUTO_FREE lxw_rich_string_tuple *runs = pd_alloc(escaped.size, sizeof(*runs), book->job);
	PD_AUTO_FREE lxw_rich_string_tuple **list =
		pd_alloc(escaped.size, sizeof(void *), book->job);
	char *rest = text;
	size_t count = 0;

	if (!text || !runs || !list)
		return;
	for (; rest; count++) {
		runs[count] = (lxw_rich_string_tuple){
			.string = strsep(&rest, (char[]){ PD_XLSX_RUN_BREAK, 0 })
		};
		list[count] = &runs[count];
	}
	list[count] = NULL;
	pd_book_check(book, book->lib.worksheet_write_rich_string(sheet->page, sheet->rows - 1,
								  sheet->column, list,
								  book->styles[style]));
}

/* A string cell is never evaluated, whatever it starts with. */
static void write_text(struct pd_sheet *sheet, struct pd_span escaped, enum pd_style style)
{
	struct pd_book *book = sheet->book;

	if (escaped.size <= 1)
		return;
	widen(sheet, escaped.size - 1 + (style == PD_STYLE_HEADER ? FILTER_BUTTON : 0));
	if (memchr(escaped.data, PD_XLSX_RUN_BREAK, escaped.size))
		return write_runs(sheet, escaped, style);
	pd_book_check(book, book->lib.worksheet_write_string(
				    sheet->page, sheet->rows - 1, sheet->column,
				    (const char *)escaped.data, book->styles[style]));
}

static void write_as_text(struct pd_sheet *sheet, struct pd_value value)
{
	struct pd_book *book = sheet->book;

	book->scratch.count = 0;
	if (pd_append_value(&book->scratch, value, '.', book->job))
		write_text(sheet, pd_escape_once(&book->texts, pd_buffer_span(&book->scratch)),
			   PD_STYLE_TEXT);
}

static size_t shown_length(double number, enum pd_style style)
{
	char digits[PD_NUMBER_ROOM];
	size_t length =
		(size_t)(pd_put_unsigned(digits, (u64)fmin(fabs(number), FIRST_INEXACT)) - digits) +
		(number < 0);

	if (style == PD_STYLE_INTEGER)
		return length;
	return length + length / 3 +
	       (style == PD_STYLE_COUNT	    ? 0
		: style == PD_STYLE_SECONDS ? SECONDS_DECIMALS
					    : DECIMALS);
}

static void write_number(struct pd_sheet *sheet, double number, enum pd_style style)
{
	struct pd_book *book = sheet->book;

	widen(sheet, shown_length(number, style));
	pd_book_check(book,
		      book->lib.worksheet_write_number(sheet->page, sheet->rows - 1, sheet->column,
						       number, book->styles[style]));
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
	return kind == PD_COLUMN_CHANGE ? PD_STYLE_CHANGE : PD_STYLE_REAL;
}

void pd_sheet_add_cell(struct pd_sheet *sheet, struct pd_value value, enum pd_column_kind kind)
{
	struct pd_book *book = sheet->book;

	if (value.kind == PD_NAME)
		write_text(sheet, pd_escaped(&book->texts, value.name), PD_STYLE_TEXT);
	else if (is_exact_integer(value))
		write_number(sheet, (double)value.signed_number,
			     kind == PD_COLUMN_COUNT ? PD_STYLE_COUNT : PD_STYLE_INTEGER);
	else if (value.kind == PD_SECONDS)
		write_number(sheet, (double)value.signed_number / PD_NS_PER_SECOND,
			     PD_STYLE_SECONDS);
	else if (value.kind == PD_REAL && isfinite(value.real))
		write_number(sheet, value.real, style_of_real(kind));
	else if (value.kind == PD_BOOLEAN)
		pd_book_check(book, book->lib.worksheet_write_boolean(sheet->page, sheet->rows - 1,
								      sheet->column,
								      value.number != 0, NULL));
	else if (value.kind != PD_ABSENT)
		write_as_text(sheet, value);
	sheet->column++;
}

void pd_sheet_add_heading(struct pd_sheet *sheet, const char *text)
{
	write_text(sheet, pd_escape_once(&sheet->book->texts, pd_span_of(text)), PD_STYLE_HEADER);
	sheet->column++;
}

bool pd_sheet_begin(struct pd_sheet *sheet)
{
	struct pd_book *book = sheet->book;
	PD_AUTO_FREE char *numbered = pd_format(book->job, "%s %u", sheet->title, ++sheet->pages);

	if (sheet->header.count > LXW_COL_MAX)
		return pd_fail(book->job, PD_BAD_USAGE,
			       "a sheet holds %d columns, not %zu; --fields picks some",
			       LXW_COL_MAX, sheet->header.count);
	sheet->page = numbered ? pd_book_add_sheet(book, sheet->pages > 1 ? numbered : sheet->title)
			       : NULL;
	sheet->rows = 0;
	if (!sheet->page || !sheet->header.count)
		return sheet->page;
	book->lib.worksheet_freeze_panes(sheet->page, 1, 0);
	pd_sheet_add_row(sheet);
	pd_for_each(name, &sheet->header)
		pd_sheet_add_heading(sheet, *name);
	return !pd_failed(book->job);
}

bool pd_sheet_end(struct pd_sheet *sheet)
{
	struct pd_book *book = sheet->book;

	for (size_t i = 0; i < sheet->widths.count; i++)
		if (sheet->widths.items[i])
			pd_book_check(book,
				      book->lib.worksheet_set_column(sheet->page, (u16)i, (u16)i,
								     sheet->widths.items[i], NULL));
	if (sheet->header.count)
		pd_book_check(book,
			      book->lib.worksheet_autofilter(sheet->page, 0, 0, sheet->rows - 1,
							     (u16)(sheet->header.count - 1)));
	return !pd_failed(book->job);
}

bool pd_sheet_add_row(struct pd_sheet *sheet)
{
	if (pd_failed(sheet->book->job) || !pd_book_check_rows(sheet->book, sheet->page))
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
	pd_free(sheet->widths.items);
}
#endif

#include "writers/tables/fit.h"

#include "format/base/text.h"

#include <unistr.h>
#include <uniwidth.h>

#define LEAST_NAME_WIDTH 14

static size_t width_of(struct pd_span text)
{
	return (size_t)u8_width(text.data, text.size, "UTF-8");
}

static bool is_plain_ascii(const struct pd_buffer *text)
{
	bool is_plain = true;

	for (size_t i = 0; i < text->count; i++)
		is_plain &= text->items[i] >= ' ' && text->items[i] <= '~';
	return is_plain;
}

size_t pd_cell_text_set(struct pd_cell_text *text, struct pd_value value, enum pd_column_kind kind)
{
	text->shown.count = 0;
	pd_append_cell(&text->shown, value, kind, text->job);
	/* Nearly all is, and looking up each character would slow long reports. */
	if ((value.kind != PD_NAME && value.kind != PD_TEXT) || is_plain_ascii(&text->shown))
		return text->shown.count;
	struct pd_buffer plain = text->shown;

	text->shown = text->spare;
	text->spare = plain;
	text->shown.count = 0;
	pd_append_printable(&text->shown, pd_buffer_span(&plain), text->job);
	return width_of(pd_buffer_span(&text->shown));
}

size_t pd_cell_text_cut(struct pd_cell_text *text, size_t width)
{
	struct pd_span rest = pd_buffer_span(&text->shown);
	size_t used = 1;

	while (rest.size) {
		struct pd_span character = { rest.data,
					     (size_t)PD_MAX(u8_mblen(rest.data, rest.size), 1) };

		if (used + width_of(character) > width)
			break;
		used += width_of(character);
		rest = pd_span_after(rest, character.size);
	}
	text->shown.count -= rest.size;
	pd_buffer_append(&text->shown, pd_span_of("…"), text->job);
	return used;
}

void pd_cell_text_free(struct pd_cell_text *text)
{
	pd_buffer_free(&text->spare);
	pd_buffer_free(&text->shown);
}

/* Only names are ever cut: part of a number or an address would be another one. */
static void measure_cell(struct pd_column_fit *fit, struct pd_value value, size_t width)
{
	fit->width = PD_MAX(fit->width, width);
	if (value.kind != PD_NAME && value.kind != PD_TEXT)
		fit->least_width = PD_MAX(fit->least_width, width);
	fit->is_numeric |= pd_is_number(value);
}

/* In a long table, most cells repeat the one above. */
static void measure_rows(const struct pd_table *table, struct pd_column_fit *fits,
			 struct pd_cell_text *text)
{
	const struct pd_column *columns = table->columns.items;
	const struct pd_value *above = NULL;

	for (size_t row = 0, rows = pd_table_row_count(table); row < rows; row++) {
		const struct pd_value *cells = pd_table_row(table, row);

		for (size_t i = 0; i < table->columns.count; i++)
			if (columns[i].label && !(above && pd_is_same_value(above[i], cells[i])))
				measure_cell(&fits[i], cells[i],
					     pd_cell_text_set(text, cells[i], columns[i].kind));
		above = cells;
	}
}

/* A column that has only empty cells is left out. */
static void measure_label(const struct pd_table *table, const struct pd_column *column,
			  struct pd_column_fit *fit, struct pd_cell_text *text)
{
	bool is_empty = !fit->width && pd_table_row_count(table) && column->kind != PD_COLUMN_KEY;

	if (column->label && !table->headless && !is_empty) {
		size_t width =
			pd_cell_text_set(text, pd_text_value(column->label), PD_COLUMN_PLAIN);

		fit->width = PD_MAX(fit->width, width);
	}
	fit->is_numeric &= !table->headless;
	fit->least_width = PD_MIN(PD_MAX(fit->least_width, LEAST_NAME_WIDTH), fit->width);
}

static size_t width_under(const struct pd_column_fit *fit, size_t cap)
{
	return PD_MAX(PD_MIN(fit->width, cap), fit->least_width);
}

static size_t line_width(const struct pd_column_fit *fits, size_t count, size_t cap)
{
	size_t width = 0;

	for (size_t i = 0; i < count; i++)
		if (fits[i].width)
			width += (width ? PD_COLUMN_GAP : 0) + width_under(&fits[i], cap);
	return width;
}

static void drop(struct pd_column_fit *fit)
{
	*fit = (struct pd_column_fit){ .lacks_room = fit->width || fit->lacks_room };
}

/* Counts give way first, as a share says much the same; then the last columns; then long names. */
static void squeeze(const struct pd_table *table, struct pd_column_fit *fits, size_t room)
{
	size_t count = table->columns.count, cap = room;
	bool has_share = false;

	pd_for_each(column, &table->columns)
		has_share |= column->kind == PD_COLUMN_SHARE;
	for (size_t i = count; has_share && i-- > 0 && line_width(fits, count, 0) > room;)
		if (table->columns.items[i].kind == PD_COLUMN_COUNT)
			drop(&fits[i]);
	for (size_t i = count; i-- > 1 && line_width(fits, count, 0) > room;)
		drop(&fits[i]);
	while (cap && line_width(fits, count, cap) > room)
		cap--;
	for (size_t i = 0; i < count; i++)
		fits[i].width = width_under(&fits[i], cap);
}

struct pd_column_fit *pd_fit_columns(const struct pd_table *table, size_t room,
				     struct pd_cell_text *text)
{
	struct pd_column_fit *fits = pd_alloc(table->columns.count, sizeof(*fits), text->job);

	if (!fits)
		return NULL;
	measure_rows(table, fits, text);
	for (size_t i = 0; i < table->columns.count; i++)
		measure_label(table, &table->columns.items[i], &fits[i], text);
	if (room)
		squeeze(table, fits, room);
	return fits;
}

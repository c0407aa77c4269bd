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

/* How many bytes of @text fit in *@width, which is left with what they take. */
static size_t start_that_fits(struct pd_span text, size_t *width)
{
	size_t size = 0, used = 0;

	while (size < text.size) {
		struct pd_span character = {
			text.data + size,
			(size_t)PD_MAX(u8_mblen(text.data + size, text.size - size), 1)
		};

		if (used + width_of(character) > *width)
			break;
		used += width_of(character);
		size += character.size;
	}
	*width = used;
	return size;
}

/* Where a C++ or Rust function's own name starts: at the last "::" outside brackets. Else 0. */
static size_t own_name_at(struct pd_span name)
{
	size_t start = 0;
	int depth = 0;

	for (size_t i = 0; i + 1 < name.size; i++) {
		if (!depth && name.data[i] == ':' && name.data[i + 1] == ':') {
			start = i;
			if (pd_span_starts_with(pd_span_after(name, i), "::operator"))
				break;
		}
		depth += strchr("<({", name.data[i]) != NULL;
		depth -= depth && strchr(">)}", name.data[i]);
	}
	return start;
}

static size_t append_cut(struct pd_cell_text *text, struct pd_span part, size_t width)
{
	size_t used = width_of(part);
	bool is_cut = used > width;

	if (is_cut) {
		used = width - 1;
		part.size = start_that_fits(part, &used);
	}
	pd_buffer_append(&text->shown, part, text->job);
	pd_buffer_append(&text->shown, pd_span_of(is_cut ? "…" : ""), text->job);
	return used + is_cut;
}

size_t pd_cell_text_cut(struct pd_cell_text *text, size_t width)
{
	struct pd_buffer whole = text->shown;
	struct pd_span scope = pd_buffer_span(&whole),
		       own = pd_span_after(scope, own_name_at(scope));

	text->shown = text->spare;
	text->spare = whole;
	text->shown.count = 0;
	scope.size -= own.size;
	if (!scope.size || width < LEAST_NAME_WIDTH / 2)
		return append_cut(text, pd_buffer_span(&whole), PD_MAX(width, 1));
	/* Its template arguments and parameters matter less than its scope. */
	size_t bare = 0;

	while (bare < own.size && !strchr("<(", own.data[bare]))
		bare++;
	size_t for_own =
		PD_MIN(width_of((struct pd_span){ own.data, bare }) +
			       (bare < own.size ? PD_MIN(width_of(own) - bare, width / 4) : 0),
		       width - 1);
	size_t used = append_cut(text, scope, width - for_own);

	return used + append_cut(text, own, width - used);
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

static void measure_rows(const struct pd_table *table, struct pd_column_fit *fits,
			 struct pd_cell_text *text)
{
	for (size_t i = 0; i < table->cells.count; i++) {
		const struct pd_column *column = &table->columns.items[i];

		if (!column->label)
			continue;
		pd_for_each(value, &table->cells.items[i].values)
			measure_cell(&fits[i], *value,
				     pd_cell_text_set(text, *value, column->kind));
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

/* Tables as aligned text. Only on a terminal is it coloured, or cut to fit. */
#include "writers/tables/fit.h"
#include "writers/tables/tree_drawing.h"
#include "writers/writer.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define BOLD "\033[1m"
#define FAINT "\033[2m"
#define RED "\033[31m"
#define GREEN "\033[32m"
#define NORMAL "\033[0m"

/* The shares at which perf changes colour. */
#define HOT_PERCENT 5.0
#define WARM_PERCENT 0.5
/* A call's share is set off from those of the rows. */
#define SHARE_WIDTH 12

/* A column's latest cell: in a long table, most repeat the one above. */
struct latest {
	struct pd_cell_text text;
	size_t width;
	const char *style;
};

struct page {
	struct pd_output *output;
	size_t room; /* 0 if there is no limit */
	bool has_colour;
	struct pd_cell_text text;
	const struct pd_table *table;
	const struct pd_column_fit *fits;
	struct latest *latest;
	size_t next_call;
};

static inline void write_shown(struct page *page, const struct pd_cell_text *text,
			       const char *style)
{
	bool is_styled = style && page->has_colour && text->shown.count;

	if (is_styled)
		pd_output_text(page->output, style);
	pd_output_write(page->output, pd_buffer_span(&text->shown));
	if (is_styled)
		pd_output_text(page->output, NORMAL);
}

static inline void write_blanks(struct pd_output *output, size_t count)
{
	for (size_t size; count; count -= size) {
		char *room = pd_output_room(output);

		size = PD_MIN(count, (size_t)(output->limit - room));
		output->next = (char *)memset(room, ' ', size) + size;
	}
}

/* Breaks the line between words where the terminal ends. */
static void write_paragraph(struct page *page, const char *text, const char *style)
{
	for (size_t used = 0; *text; text += *text == ' ') {
		struct pd_span word = { (const u8 *)text, strcspn(text, " ") };
		size_t width = pd_cell_text_set(&page->text, pd_span_value(PD_TEXT, word),
						PD_COLUMN_PLAIN);
		bool fits = !page->room || used + 1 + width <= page->room;

		if (page->room && width > page->room)
			width = pd_cell_text_cut(&page->text, page->room);
		if (used)
			pd_output_char(page->output, fits ? ' ' : '\n');
		write_shown(page, &page->text, style);
		used = (used && fits ? used + 1 : 0) + width;
		text += word.size;
	}
	pd_output_char(page->output, '\n');
}

static const char *style_of(struct pd_value value, enum pd_column_kind kind)
{
	if (kind != PD_COLUMN_SHARE || value.kind != PD_REAL)
		return NULL;
	return value.real >= HOT_PERCENT ? RED : value.real >= WARM_PERCENT ? GREEN : NULL;
}

static void set_cell(struct page *page, size_t row, size_t index)
{
	const struct pd_column *column = &page->table->columns.items[index];
	struct latest *cell = &page->latest[index];
	struct pd_value value = row == PD_LABEL_ROW ? pd_text_value(column->label)
						    : pd_table_cell(page->table, row, index);

	cell->text.job = page->output->job;
	cell->width = pd_cell_text_set(&cell->text, value, column->kind);
	if (cell->width > page->fits[index].width)
		cell->width = pd_cell_text_cut(&cell->text, page->fits[index].width);
	cell->style = row == PD_LABEL_ROW ? BOLD : style_of(value, column->kind);
}

/* Blanks are held back, so that no line ends with any. */
static void write_row(struct page *page, size_t row, bool follows_another)
{
	size_t blanks = 0;

	for (size_t i = 0; i < page->table->columns.count; i++) {
		const struct pd_column_fit *fit = &page->fits[i];
		const struct latest *cell = &page->latest[i];

		if (!fit->width)
			continue;
		if (!follows_another || pd_column_changes(&page->table->cells.items[i], row))
			set_cell(page, row, i);
		blanks += fit->is_numeric ? fit->width - cell->width : 0;
		if (cell->text.shown.count) {
			write_blanks(page->output, blanks);
			blanks = 0;
		}
		write_shown(page, &cell->text, cell->style);
		blanks += PD_COLUMN_GAP + (fit->is_numeric ? 0 : fit->width - cell->width);
	}
	pd_output_char(page->output, '\n');
}

static void write_call(struct page *page, size_t call, const struct pd_tree_drawing *drawing)
{
	struct pd_value share = pd_table_cell(page->table->calls, call, PD_CALL_SHARE);
	struct pd_value symbol = pd_table_cell(page->table->calls, call, PD_CALL_SYMBOL);
	struct pd_span lines = pd_buffer_span(&drawing->line);
	size_t used = SHARE_WIDTH + PD_COLUMN_GAP + drawing->width;

	write_blanks(page->output,
		     SHARE_WIDTH - pd_cell_text_set(&page->text, share, PD_COLUMN_SHARE));
	write_shown(page, &page->text, FAINT);
	write_blanks(page->output, PD_COLUMN_GAP);
	pd_output_write(page->output, lines);
	if (pd_cell_text_set(&page->text, symbol, PD_COLUMN_PLAIN) + used > page->room &&
	    page->room > used)
		pd_cell_text_cut(&page->text, page->room - used);
	write_shown(page, &page->text, NULL);
	pd_output_char(page->output, '\n');
}

static void write_calls(struct page *page, size_t row)
{
	const struct pd_table *calls = page->table->calls;
	size_t first = page->next_call, end = pd_calls_end(page->table, first, row);
	struct pd_tree_drawing drawing = { .job = page->output->job, .most_width = page->room / 2 };

	page->next_call = end;
	if (first == end)
		return;
	if (pd_tree_drawing_start(&drawing, calls, first, end))
		for (size_t call = first; call < end && pd_tree_drawing_next(&drawing); call++)
			write_call(page, call, &drawing);
	pd_tree_drawing_free(&drawing);
	pd_output_char(page->output, '\n');
}

static void write_rows(struct page *page, size_t first, size_t end)
{
	if (!page->table->headless)
		write_row(page, PD_LABEL_ROW, false);
	for (size_t row = first; row < end && !pd_failed(page->output->job); row++) {
		write_row(page, row, row > first);
		write_calls(page, row);
	}
}

static void write_what_lacks_room(struct page *page)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer note = { 0 };
	struct pd_job *job = page->output->job;

	for (size_t i = 0; i < page->table->columns.count; i++) {
		if (!page->fits[i].lacks_room)
			continue;
		pd_buffer_append(&note, pd_span_of(note.count ? ", " : "No room for: "), job);
		pd_buffer_append(&note, pd_span_of(page->table->columns.items[i].label), job);
	}
	if (note.count && pd_buffer_append(&note, pd_span_of(". A pipe or a file gets all."), job))
		write_paragraph(page, pd_buffer_text(&note), FAINT);
}

static void write_table(struct page *page, const struct pd_table *table)
{
	/* A table without labels holds sentences, which are of no use when cut. */
	PD_AUTO_FREE struct pd_column_fit *fits =
		pd_fit_columns(table, table->headless ? 0 : page->room, &page->text);
	PD_AUTO_FREE struct latest *latest =
		pd_alloc(table->columns.count, sizeof(*latest), page->output->job);

	if (!fits || !latest)
		return;
	page->table = table;
	page->fits = fits;
	page->latest = latest;
	if (table->title)
		write_paragraph(page, table->title, BOLD);
	if (!table->sections.count)
		write_rows(page, 0, pd_table_row_count(table));
	pd_for_each(section, &table->sections) {
		pd_output_text(page->output, section == table->sections.items ? "" : "\n");
		write_paragraph(page, section->heading->text, BOLD);
		write_rows(page, section->first_row, pd_section_end(table, section));
	}
	if (table->footnote)
		write_paragraph(page, table->footnote->text, FAINT);
	write_what_lacks_room(page);
	for (size_t i = 0; i < table->columns.count; i++)
		pd_cell_text_free(&latest[i].text);
}

static void look_at_terminal(struct page *page)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
	struct winsize size = { 0 };

	if (!isatty(page->output->fd))
		return;
	page->has_colour = !(no_colour && *no_colour) && !(terminal && !strcmp(terminal, "dumb"));
	if (!ioctl(page->output->fd, TIOCGWINSZ, &size))
		page->room = size.ws_col;
}

static bool write_document(const struct pd_target *target, const struct pd_document *document)
{
	struct page page = { target->output, .text = { .job = target->output->job } };

	look_at_terminal(&page);
	/* In a description of the capture, long paths and command lines are what was asked for. */
	if (!document->main)
		page.room = 0;
	pd_for_each(table, &document->tables) {
		if ((*table)->hidden || (document->main && *table == document->main->calls))
			continue;
		pd_output_text(target->output, page.table ? "\n" : "");
		write_table(&page, *table);
	}
	pd_cell_text_free(&page.text);
	return !pd_failed(target->output->job);
}

const struct pd_writer pd_text_writer = {
	.name = "text",
	.extensions = { ".txt" },
	.summary = "aligned tables",
	.shows_calls = true,
	.is_for_reading = true,
	.write_document = write_document,
};

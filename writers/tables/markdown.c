/* Tables in GitHub's Markdown, to paste into a pull request. */
#include "writers/tables/fit.h"
#include "writers/writer.h"

struct page {
	struct pd_output *output;
	struct pd_cell_text text;
	const struct pd_table *table;
	const struct pd_column_fit *fits;
};

static void write_escaped(struct page *page, const char *special)
{
	pd_for_each(byte, &page->text.shown) {
		if (strchr(special, *byte))
			pd_output_char(page->output, '\\');
		pd_output_char(page->output, (char)*byte);
	}
}

static void write_prose(struct page *page, struct pd_value value, enum pd_column_kind kind)
{
	pd_cell_text_set(&page->text, value, kind);
	write_escaped(page, "\\`*_[]<>|&~$#@!");
}

static void write_backticks(struct pd_output *output, size_t count)
{
	while (count--)
		pd_output_char(output, '`');
}

/* Only in a code span does a name never become a link, a mention or an emoji. */
static void write_code(struct page *page, struct pd_value value)
{
	size_t run = 0, longest_run = 0;

	if (!pd_cell_text_set(&page->text, value, PD_COLUMN_KEY))
		return;
	pd_for_each(byte, &page->text.shown) {
		run = *byte == '`' ? run + 1 : 0;
		longest_run = PD_MAX(longest_run, run);
	}
	write_backticks(page->output, longest_run + 1);
	pd_output_text(page->output, longest_run ? " " : "");
	write_escaped(page, "|");
	pd_output_text(page->output, longest_run ? " " : "");
	write_backticks(page->output, longest_run + 1);
}

static void write_row(struct page *page, size_t row)
{
	for (size_t i = 0; i < page->table->columns.count; i++) {
		const struct pd_column *column = &page->table->columns.items[i];

		if (!page->fits[i].width)
			continue;
		pd_output_text(page->output, "| ");
		if (row == PD_LABEL_ROW)
			write_prose(page, pd_text_value(column->label), PD_COLUMN_PLAIN);
		else if (pd_table_cell(page->table, row, i).kind == PD_NAME)
			write_code(page, pd_table_cell(page->table, row, i));
		else
			write_prose(page, pd_table_cell(page->table, row, i), column->kind);
		pd_output_char(page->output, ' ');
	}
	pd_output_text(page->output, "|\n");
}

static void write_rows(struct page *page, size_t first, size_t end)
{
	write_row(page, PD_LABEL_ROW);
	for (size_t i = 0; i < page->table->columns.count; i++)
		if (page->fits[i].width)
			pd_output_text(page->output, page->fits[i].is_numeric ? "|--:" : "|:--");
	pd_output_text(page->output, "|\n");
	for (size_t row = first; row < end && !pd_failed(page->output->job); row++)
		write_row(page, row);
}

static void write_line(struct page *page, const char *before, const char *text, const char *after)
{
	pd_output_text(page->output, before);
	write_prose(page, pd_text_value(text), PD_COLUMN_PLAIN);
	pd_output_text(page->output, after);
}

static void write_table(struct page *page, const struct pd_table *table)
{
	PD_AUTO_FREE struct pd_column_fit *fits = pd_fit_columns(table, 0, &page->text);

	if (!fits)
		return;
	page->table = table;
	page->fits = fits;
	if (table->title)
		write_line(page, "### ", table->title, "\n\n");
	if (!table->sections.count)
		write_rows(page, 0, pd_table_row_count(table));
	pd_for_each(section, &table->sections) {
		write_line(page, section == table->sections.items ? "#### " : "\n#### ",
			   section->heading->text, "\n\n");
		write_rows(page, section->first_row, pd_section_end(table, section));
	}
	if (table->footnote)
		write_line(page, "\n", table->footnote->text, "\n");
}

static bool write_document(const struct pd_target *target, const struct pd_document *document)
{
	struct page page = { target->output, .text = { .job = target->output->job } };

	pd_for_each(table, &document->tables) {
		if ((*table)->hidden)
			continue;
		pd_output_text(target->output, page.table ? "\n" : "");
		write_table(&page, *table);
	}
	pd_cell_text_free(&page.text);
	return !pd_failed(target->output->job);
}

const struct pd_writer pd_markdown_writer = {
	.name = "markdown",
	.extensions = { ".md" },
	.summary = "tables to paste into a pull request",
	.shows_calls = true,
	.is_for_reading = true,
	.write_document = write_document,
};

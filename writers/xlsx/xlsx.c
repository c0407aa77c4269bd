/* A workbook: a capture's summary, reports and samples, or the tables of one report. */
#include "writers/samples/selection.h"
#include "writers/xlsx/sheet.h"

struct xlsx_writer {
	struct pd_consumer consumer;
	const struct pd_target *target;
	struct pd_sheet samples;
	struct pd_selection columns;
};

static const char *title_of(const struct pd_table *table)
{
	static const char *const titles[][2] = {
		{ "profile", "Profile" }, { "branches", "Branches" }, { "levels", "Memory levels" },
		{ "mem", "Memory" },	  { "ipc", "IPC" },	      { "stat", "Counts" },
		{ "diff", "Diff" },
	};

	for (size_t i = 0; table->name && i < PD_COUNT(titles); i++)
		if (!strcmp(table->name, titles[i][0]))
			return titles[i][1];
	return table->name ? table->name : "Report";
}

/* The main table goes first, where programs that read one sheet look. */
static bool write_document(const struct pd_target *target, const struct pd_document *document)
{
	struct pd_book *book = pd_book_new(target);
	bool written = book && (!document->main ||
				pd_xlsx_add_list(book, document->main, title_of(document->main)));

	pd_for_each(table, &document->tables)
		if (written && *table != document->main && pd_xlsx_is_list(document, *table))
			written = pd_xlsx_add_list(book, *table, title_of(*table));
	written = written && pd_xlsx_add_summary(book, document) && pd_book_write(book);
	pd_book_free(book);
	return written;
}

static bool begin(struct pd_consumer *self)
{
	struct xlsx_writer *writer = (struct xlsx_writer *)self;

	if (!pd_select_fields(&writer->columns, writer->target, true))
		return false;
	self->parts = writer->columns.parts;
	pd_for_each(column, &writer->columns.list)
		if (!pd_push(&writer->samples.header, column->name->text, writer->target->job))
			return false;
	return pd_sheet_begin(&writer->samples);
}

static bool write_row(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct xlsx_writer *writer = (struct xlsx_writer *)self;

	if (!pd_sheet_add_row(&writer->samples))
		return false;
	pd_for_each(column, &writer->columns.list)
		pd_sheet_add_cell(&writer->samples,
				  pd_cell_value(&writer->columns.context, column, sample),
				  PD_COLUMN_PLAIN);
	return !pd_failed(writer->target->job);
}

static bool finish(struct pd_consumer *self)
{
	struct xlsx_writer *writer = (struct xlsx_writer *)self;
	const struct pd_document *analyses = writer->target->analyses;
	const struct pd_table *profile = pd_document_table(analyses, "profile");
	struct pd_book *book = writer->samples.book;

	if (!pd_sheet_end(&writer->samples) || !pd_xlsx_add_summary(book, analyses))
		return false;
	pd_for_each(table, &analyses->tables)
		if (pd_xlsx_is_list(analyses, *table) &&
		    !pd_xlsx_add_list(book, *table,
				      *table == profile ? "Top symbols" : title_of(*table)))
			return false;
	pd_book_move_to_end(book, writer->samples.pages);
	return pd_book_write(book);
}

static void close_writer(struct pd_consumer *self)
{
	struct xlsx_writer *writer = (struct xlsx_writer *)self;

	pd_book_free(writer->samples.book);
	pd_sheet_free(&writer->samples);
	pd_selection_free(&writer->columns);
	pd_free(writer);
}

static struct pd_consumer *open_writer(const struct pd_target *target)
{
	struct xlsx_writer *writer = pd_new(struct xlsx_writer, target->job);

	if (!writer)
		return NULL;
	writer->consumer = (struct pd_consumer){
		.begin = begin, .sample = write_row, .finish = finish, .close = close_writer
	};
	writer->target = target;
	writer->samples = (struct pd_sheet){ pd_book_new(target), .title = "Samples" };
	if (writer->samples.book)
		return &writer->consumer;
	close_writer(&writer->consumer);
	return NULL;
}

const struct pd_writer pd_xlsx_writer = {
	.name = "xlsx",
	.extensions = { ".xlsx" },
	.summary = "a workbook for Excel or LibreOffice",
	.analyses = PD_ANALYZE_REPORTS,
	.is_binary = true,
	.compresses_samples = true,
	.open = open_writer,
	.write_document = write_document,
};

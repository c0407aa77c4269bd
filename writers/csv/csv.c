/* One header row, and then one row per sample. */
#include "format/base/digits.h"
#include "writers/csv/cells.h"
#include "writers/samples/line.h"
#include "writers/samples/selection.h"

struct csv_writer {
	struct pd_consumer consumer;
	const struct pd_target *target;
	struct pd_csv csv;
	struct pd_line_writer line;
};

static void write_rare_value(void *writer, struct pd_value value)
{
	pd_csv_value(&((struct csv_writer *)writer)->csv, value);
}

/* A name's cell without its quotes, and without the guard unless it starts the whole cell. */
static void write_inside_cell(struct pd_csv *csv, const struct pd_name *name, bool is_first)
{
	struct pd_span cell = pd_escaped(&csv->names, name);

	if (cell.size < 2)
		return;
	size_t start = 1 + (!is_first && cell.data[1] == '\'' && name->text[0] != '\'');

	pd_output_write(csv->output, (struct pd_span){ cell.data + start, cell.size - start - 1 });
}

/* The text of pd_callchain_text(), put together from names that are already quoted. */
static void write_stack(struct pd_csv *csv, const struct pd_sample *sample)
{
	pd_output_char(csv->output, '"');
	for (size_t i = sample->depth; i--;) {
		const struct pd_frame *frame = &pd_callchain(sample)[i];

		if (frame->symbol || frame->dso)
			write_inside_cell(csv,
					  frame->symbol ? frame->symbol->name : frame->dso->name,
					  i + 1 == sample->depth);
		if (!frame->symbol && frame->dso)
			pd_output_char(csv->output, '+');
		if (!frame->symbol)
			csv->output->next = pd_put_hex(pd_output_room(csv->output), frame->offset);
		pd_output_char(csv->output, i ? ';' : '"');
	}
}

/* A blank name could put the next one at the start of the cell, unguarded. */
static bool can_join_names(const struct pd_sample *sample)
{
	const struct pd_frame *first =
		sample->depth ? &pd_callchain(sample)[sample->depth - 1] : NULL;

	return first && (first->symbol || !first->dso || (u8)first->dso->name->text[0] > ' ');
}

static void write_structure(void *context, const struct pd_field *field,
			    const struct pd_sample *sample)
{
	struct csv_writer *writer = context;
	struct pd_site site = pd_site_of(sample);

	if (field->shape == PD_SHAPE_CALLCHAIN && !writer->csv.is_tsv && can_join_names(sample))
		write_stack(&writer->csv, sample);
	else
		pd_csv_value(&writer->csv, field->get(&writer->line.selection.context, &site));
}

static bool write_header(struct pd_consumer *self)
{
	struct csv_writer *writer = (struct csv_writer *)self;
	struct pd_csv *csv = &writer->csv;
	struct pd_line_style style = { .separator = csv->separator,
				       .decimal_point = csv->decimal_point,
				       .names = &csv->names,
				       .write_rare_value = write_rare_value,
				       .write_structure = write_structure,
				       .context = writer };

	if (!pd_line_writer_init(&writer->line, writer->target, style))
		return false;
	self->parts = writer->line.selection.parts;
	self->samples_stand_alone = true;
	pd_for_each(column, &writer->line.selection.list)
		pd_csv_heading(csv, column->name->text);
	pd_csv_end_row(csv);
	return true;
}

static bool write_row(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct csv_writer *writer = (struct csv_writer *)self;
	struct pd_selection *columns = &writer->line.selection;

	/* A row of one empty cell would be a blank line, which readers skip. */
	if (columns->list.count == 1 &&
	    pd_cell_value(&columns->context, columns->list.items, sample).kind == PD_ABSENT)
		pd_output_text(writer->csv.output, "\"\"");
	pd_write_line(&writer->line, sample);
	pd_csv_end_row(&writer->csv);
	return true;
}

static bool check_length(struct pd_consumer *self)
{
	const struct pd_target *target = ((struct csv_writer *)self)->target;

	pd_csv_check_length(target, target->capture->totals.samples);
	return true;
}

static void close_writer(struct pd_consumer *self)
{
	struct csv_writer *writer = (struct csv_writer *)self;

	pd_csv_free(&writer->csv);
	pd_line_writer_free(&writer->line);
	pd_free(writer);
}

static struct pd_consumer *open_writer(const struct pd_target *target)
{
	struct csv_writer *writer = pd_new(struct csv_writer, target->job);

	if (!writer)
		return NULL;
	writer->consumer = (struct pd_consumer){ .begin = write_header,
						 .sample = write_row,
						 .finish = check_length,
						 .close = close_writer };
	writer->target = target;
	if (pd_csv_init(&writer->csv, target))
		return &writer->consumer;
	close_writer(&writer->consumer);
	return NULL;
}

static void write_table(struct pd_csv *csv, const struct pd_table *table)
{
	pd_for_each(column, &table->columns)
		pd_csv_heading(csv, column->name);
	pd_csv_end_row(csv);
	for (size_t row = 0; row < pd_table_row_count(table); row++) {
		for (size_t column = 0; column < table->columns.count; column++)
			pd_csv_cell(csv, pd_table_cell(table, row, column));
		pd_csv_end_row(csv);
	}
}

static bool write_document(const struct pd_target *target, const struct pd_document *document)
{
	PD_SCOPED(pd_csv_free) struct pd_csv csv = { 0 };

	if (!document->main)
		return pd_fail(target->output->job, PD_BAD_USAGE,
			       "%s holds one table, and this command has several; try -f json",
			       target->writer->name);
	pd_csv_check_length(target, pd_table_row_count(document->main));
	if (pd_csv_init(&csv, target))
		write_table(&csv, document->main);
	return !pd_failed(target->output->job);
}

const struct pd_writer pd_csv_writer = {
	.name = "csv",
	.extensions = { ".csv" },
	.summary = "one row a sample",
	.open = open_writer,
	.write_document = write_document,
};

const struct pd_writer pd_tsv_writer = {
	.name = "tsv",
	.extensions = { ".tsv" },
	.summary = "the same, with tabs",
	.open = open_writer,
	.write_document = write_document,
};

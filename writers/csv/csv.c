/* One header row, and then one row per sample. */
#include "writers/csv/cells.h"
#include "writers/samples/row.h"

struct csv_writer {
	struct pd_consumer consumer;
	const struct pd_write_job *job;
	struct pd_csv csv;
	struct pd_selection columns;
	struct pd_buffer scratch;
};

static bool write_header(struct pd_consumer *self)
{
	struct csv_writer *writer = (struct csv_writer *)self;

	if (!pd_select_fields(&writer->columns, writer->job, true))
		return false;
	self->parts = writer->columns.parts;
	pd_for_each(column, &writer->columns.list)
		pd_csv_heading(&writer->csv, column->name->text);
	pd_csv_end_row(&writer->csv);
	return true;
}

static bool write_row(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct csv_writer *writer = (struct csv_writer *)self;

	pd_for_each(column, &writer->columns.list) {
		struct pd_value value = pd_cell_value(column, sample, &writer->scratch);

		/* A row of one empty cell would be a blank line, which readers skip. */
		if (value.kind == PD_ABSENT && writer->columns.list.count == 1)
			value = pd_span_value(PD_TEXT, pd_span_of(""));
		pd_csv_cell(&writer->csv, value);
	}
	pd_csv_end_row(&writer->csv);
	return true;
}

static bool check_length(struct pd_consumer *self)
{
	struct pd_capture *capture = ((struct csv_writer *)self)->job->capture;

	pd_csv_check_length(capture, capture->totals.samples);
	return true;
}

static void close_writer(struct pd_consumer *self)
{
	struct csv_writer *writer = (struct csv_writer *)self;

	pd_csv_free(&writer->csv);
	pd_selection_free(&writer->columns);
	pd_buffer_free(&writer->scratch);
	free(writer);
}

static struct pd_consumer *open_writer(const struct pd_write_job *job)
{
	struct csv_writer *writer = pd_new(struct csv_writer, job->capture->error);

	if (!writer)
		return NULL;
	writer->consumer = (struct pd_consumer){ .begin = write_header,
						 .sample = write_row,
						 .finish = check_length,
						 .close = close_writer };
	writer->job = job;
	if (pd_csv_init(&writer->csv, job))
		return &writer->consumer;
	close_writer(&writer->consumer);
	return NULL;
}

const struct pd_writer pd_csv_writer = {
	.name = "csv",
	.extensions = { ".csv" },
	.summary = "one row a sample",
	.open = open_writer,
};

const struct pd_writer pd_tsv_writer = {
	.name = "tsv",
	.extensions = { ".tsv" },
	.summary = "the same, with tabs",
	.open = open_writer,
};

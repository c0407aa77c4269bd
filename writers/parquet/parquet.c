/* Parquet, of samples or of a document's main table, with the rest of its JSON in the footer. */
#include "writers/json/metadata.h"
#include "writers/parquet/samples.h"

struct parquet_writer {
	struct pd_consumer consumer;
	const struct pd_target *target;
	struct pd_parquet_samples rows;
};

/* @document is NULL for samples. */
static bool finish_file(struct pd_parquet *file, const struct pd_target *target,
			const struct pd_document *document)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer metadata = { 0 };
	struct pd_output *output = pd_output_open(NULL, target->job);
	struct pd_json json;

	if (!output)
		return false;
	output->memory = &metadata;
	pd_json_init(&json, output, 0);
	pd_json_open(&json, NULL, "{}");
	if (document) {
		pd_json_add_report(&json, document);
	} else {
		pd_json_add_preamble(&json, &target->capture->header);
		pd_json_add_ending(&json, target->capture);
	}
	pd_json_close(&json);
	pd_json_free(&json);
	pd_output_drain(output);
	pd_output_close(output);
	return pd_parquet_finish(file, pd_buffer_span(&metadata));
}

static bool begin(struct pd_consumer *self)
{
	struct parquet_writer *writer = (struct parquet_writer *)self;
	bool is_ready = pd_parquet_define_samples(&writer->rows, writer->target);

	self->parts = writer->rows.selection.parts;
	return is_ready;
}

static bool write_samples(struct pd_consumer *self, const struct pd_sample *samples, size_t count)
{
	return pd_parquet_add_samples(&((struct parquet_writer *)self)->rows, samples, count);
}

static bool finish(struct pd_consumer *self)
{
	struct parquet_writer *writer = (struct parquet_writer *)self;

	return finish_file(&writer->rows.file, writer->target, NULL);
}

static void close_writer(struct pd_consumer *self)
{
	pd_parquet_samples_free(&((struct parquet_writer *)self)->rows);
	pd_free(self);
}

static struct pd_consumer *open_writer(const struct pd_target *target)
{
	struct parquet_writer *writer = pd_new(struct parquet_writer, target->job);

	if (!writer)
		return NULL;
	writer->consumer = (struct pd_consumer){
		.begin = begin, .samples = write_samples, .finish = finish, .close = close_writer
	};
	writer->target = target;
	return &writer->consumer;
}

/* A key that falls back on other kinds of value, as "symbol" does on an address, is text. */
static enum pd_value_kind type_of_key(const char *name)
{
	const struct pd_field *field = pd_field_named(pd_span_of(name));

	if (!field || field->type == PD_BYTES || (field->group && field->type != PD_SECONDS))
		return PD_NAME;
	return field->type;
}

/* It never goes by the cells, so that reports of different captures read as one table. */
static enum pd_value_kind type_of(const struct pd_column *column)
{
	switch (column->kind) {
	case PD_COLUMN_PLAIN:
		return PD_NAME;
	case PD_COLUMN_KEY:
		return type_of_key(column->name);
	case PD_COLUMN_COUNT:
		return PD_UNSIGNED;
	case PD_COLUMN_FLAG:
		return PD_BOOLEAN;
	default:
		return PD_REAL;
	}
}

/* A comparison keeps its keys as saved reports have them, where an address is text. */
static void add_cell(struct pd_parquet_column *column, struct pd_value cell)
{
	if (column->kind == PD_HEX && cell.kind == PD_NAME && pd_starts_with(cell.name->text, "0x"))
		cell = pd_hex(strtoull(cell.name->text, NULL, 16));
	pd_parquet_add(column, &cell, 1);
}

static bool write_document(const struct pd_target *target, const struct pd_document *document)
{
	PD_SCOPED(pd_parquet_free) struct pd_parquet file = { 0 };
	const struct pd_table *table = document->main;

	if (!table)
		return pd_fail(
			target->job, PD_BAD_USAGE,
			"parquet holds one table, and this command has several; try -f json");
	pd_parquet_open(&file, target->output);
	pd_for_each(column, &table->columns)
		pd_parquet_define(&file, column->name, type_of(column), false);
	for (size_t row = 0; row < pd_table_row_count(table) && !pd_failed(file.job); row++) {
		for (size_t i = 0; i < table->columns.count; i++)
			add_cell(&file.columns.items[i], pd_table_cell(table, row, i));
		pd_parquet_end_rows(&file, 1, (row + 1) % PD_PARQUET_SHORTEST_STRIDE == 0);
	}
	return !pd_failed(file.job) && finish_file(&file, target, document);
}

const struct pd_writer pd_parquet_writer = {
	.name = "parquet",
	.extensions = { ".parquet" },
	.summary = "typed, compressed columns, for DuckDB, Spark and pandas",
	.is_binary = true,
	.open = open_writer,
	.write_document = write_document,
};

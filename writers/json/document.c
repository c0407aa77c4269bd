#include "writers/json/document.h"

#include "writers/json/metadata.h"

#include <json-c/linkhash.h>

void pd_json_write_keys(struct pd_output *output, json_object *object)
{
	const size_t brace_and_newline = 2;
	struct pd_span text = pd_json_text(object, true, output->job);

	if (text.size > 2 * brace_and_newline)
		pd_output_write(output, (struct pd_span){ text.data + brace_and_newline,
							  text.size - 2 * brace_and_newline });
}

static void add_cells(json_object *object, const struct pd_table *table, size_t row,
		      struct pd_job *job)
{
	for (size_t i = 0; i < table->columns.count; i++)
		pd_json_add_value(object, table->columns.items[i].name, pd_table_row(table, row)[i],
				  job);
}

static void write_row(struct pd_output *output, const struct pd_table *table, size_t row)
{
	PD_AUTO_JSON json_object *object = json_object_new_object();

	add_cells(object, table, row, output->job);
	pd_output_write(output, pd_json_text(object, false, output->job));
}

/* One a line, so that a report under version control changes by the row. */
static void write_rows(struct pd_output *output, const struct pd_table *table)
{
	pd_output_text(output, "  \"rows\": [");
	for (size_t row = 0; row < pd_table_row_count(table) && !pd_failed(output->job); row++) {
		pd_output_text(output, row ? ",\n    " : "\n    ");
		write_row(output, table, row);
	}
	pd_output_text(output, "\n  ]");
}

static void add_fact(json_object *summary, const struct pd_fact *fact, struct pd_job *job)
{
	json_object *parent = summary;

	if (fact->group && !json_object_object_get_ex(summary, fact->group, &parent))
		parent = pd_json_add_object(summary, fact->group, job);
	pd_json_add_value(parent, fact->name, fact->value, job);
}

static void add_table(json_object *summary, const struct pd_table *table, struct pd_job *job)
{
	json_object *rows = pd_json_add_array(summary, table->name, job);

	for (size_t row = 0; row < pd_table_row_count(table); row++)
		add_cells(pd_json_add_object(rows, NULL, job), table, row, job);
}

static void add_report(json_object *summary, const struct pd_document *document)
{
	struct pd_job *job = document->capture->job;
	json_object *keys = pd_json_add_array(summary, "sort", job);

	pd_for_each(column, &document->main->columns)
		if (column->kind == PD_COLUMN_KEY)
			pd_json_add_text(keys, NULL, column->name, job);
	pd_for_each(fact, &document->facts)
		add_fact(summary, fact, job);
	pd_for_each(table, &document->tables)
		if ((*table)->name && *table != document->main)
			add_table(summary, *table, job);
}

/* A saved report is to stay small, so it goes without topologies and other long lists. */
static void add_short_headers(json_object *root, const struct pd_capture *capture)
{
	PD_AUTO_JSON json_object *full = json_object_new_object();
	json_object *headers = pd_json_add_object(root, "headers", capture->job);
	struct json_object_iter header;

	pd_json_add_headers(full, capture);
	if (pd_failed(capture->job))
		return;
	json_object_object_foreachC(json_object_object_get(full, "headers"), header)
	{
		if (!strcmp(header.key, "cmdline") ||
		    (!json_object_is_type(header.val, json_type_array) &&
		     !json_object_is_type(header.val, json_type_object)))
			pd_json_add(headers, header.key, json_object_get(header.val), capture->job);
	}
}

/* Where the symbols lay on the reading host is nothing to commit. */
static json_object *add_portable_summary(json_object *root, const struct pd_capture *capture)
{
	json_object *summary = pd_json_add_summary(root, capture);
	json_object *objects = json_object_object_get(summary, "objects");

	for (size_t i = 0; !pd_failed(capture->job) && i < json_object_array_length(objects); i++)
		json_object_object_del(json_object_array_get_idx(objects, i), "symbol_file");
	return summary;
}

static void add_report_head(json_object *root, const struct pd_document *document)
{
	const struct pd_capture *capture = document->capture;

	pd_json_add_value(root, "pdconv-schema", pd_unsigned(PD_JSON_SCHEMA), capture->job);
	pd_json_add_text(root, "report", document->main->name, capture->job);
	if (capture->container) /* else it is about several captures */
		add_short_headers(root, capture);
	add_report(add_portable_summary(root, capture), document);
}

/* Whoever reads converted captures finds the keys that they expect, and the rows beside them. */
static void add_conversion_head(json_object *root, const struct pd_document *document)
{
	const struct pd_capture *capture = document->capture;

	pd_json_add_preamble(root, capture);
	pd_json_add_text(root, "report", document->main->name, capture->job);
	pd_json_add_array(root, "samples", capture->job);
	add_report(pd_json_add_summary(root, capture), document);
}

static void write_report(struct pd_output *output, const struct pd_document *document)
{
	PD_AUTO_JSON json_object *root = json_object_new_object();

	if (document->is_conversion)
		add_conversion_head(root, document);
	else
		add_report_head(root, document);
	pd_output_text(output, "{\n");
	pd_json_write_keys(output, root);
	pd_output_text(output, ",\n");
	write_rows(output, document->main);
	pd_output_text(output, "\n}\n");
}

/* A description of the capture is, in JSON, its converted form without the samples. */
static void write_description(struct pd_output *output, const struct pd_capture *capture)
{
	PD_AUTO_JSON json_object *root = json_object_new_object();

	pd_json_add_preamble(root, capture);
	pd_json_add_ending(root, capture);
	pd_output_write(output, pd_json_text(root, true, output->job));
	pd_output_char(output, '\n');
}

bool pd_write_json_document(const struct pd_target *target, const struct pd_document *document)
{
	if (document->main)
		write_report(target->output, document);
	else
		write_description(target->output, document->capture);
	return !pd_failed(target->output->job);
}

bool pd_write_jsonl_document(const struct pd_target *target, const struct pd_document *document)
{
	struct pd_output *output = target->output;

	if (!document->main)
		return pd_fail(output->job, PD_BAD_USAGE,
			       "jsonl holds one table, and this command has several; try -f json");
	for (size_t row = 0; row < pd_table_row_count(document->main) && !pd_failed(output->job);
	     row++) {
		write_row(output, document->main, row);
		pd_output_char(output, '\n');
	}
	return !pd_failed(output->job);
}

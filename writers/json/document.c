
#include "writers/json/metadata.h"

static void add_cells(struct pd_json *json, const struct pd_table *table, size_t row, size_t first)
{
	for (size_t i = first; i < table->columns.count; i++)
		pd_json_add_foreign(json, pd_text_value(table->columns.items[i].name),
				    pd_table_cell(table, row, i));
}

/* Calls are a flat list with depths, since parsers refuse to nest as deep as stacks do. */
static void add_row(struct pd_json *json, const struct pd_table *table, size_t row, size_t *call)
{
	pd_json_open(json, NULL, "{}");
	add_cells(json, table, row, 0);
	if (table->calls) {
		pd_json_open(json, "calls", "[]");
		for (size_t end = pd_calls_end(table, *call, row); *call < end; ++*call) {
			pd_json_open(json, NULL, "{}");
			add_cells(json, table->calls, *call, PD_CALL_DEPTH);
			pd_json_close(json);
		}
		pd_json_close(json);
	}
	pd_json_close(json);
}

static void add_table(struct pd_json *json, const char *key, const struct pd_table *table)
{
	pd_json_open(json, key, "[]");
	for (size_t row = 0, call = 0; row < pd_table_row_count(table); row++)
		add_row(json, table, row, &call);
	pd_json_close(json);
}

static bool is_in_group(const struct pd_fact *fact, const char *group)
{
	return fact->group && group ? !strcmp(fact->group, group) : fact->group == group;
}

void pd_json_add_facts(struct pd_json *json, const char *key, const struct pd_document *document,
		       const char *group)
{
	pd_json_open(json, key, "{}");
	pd_for_each(fact, &document->facts)
		if (is_in_group(fact, group))
			pd_json_add(json, fact->name, fact->value);
	pd_json_close(json);
}

static void add_summary(struct pd_json *json, const struct pd_document *document)
{
	pd_json_open_summary(json, document, !document->is_conversion);
	pd_json_open(json, "sort", "[]");
	pd_for_each(column, &document->main->columns)
		if (column->kind == PD_COLUMN_KEY)
			pd_json_add_text(json, NULL, column->name);
	pd_json_close(json);
	pd_for_each(fact, &document->facts)
		if (!fact->group)
			pd_json_add(json, fact->name, fact->value);
		else if (fact == document->facts.items || !is_in_group(fact - 1, fact->group))
			pd_json_add_facts(json, fact->group, document, fact->group);
	pd_for_each(table, &document->tables)
		if ((*table)->name && *table != document->main && *table != document->main->calls)
			add_table(json, (*table)->name, *table);
	pd_json_close(json);
}

/* Whoever reads converted captures finds the keys that they expect, and the rows beside them. */
void pd_json_add_report(struct pd_json *json, const struct pd_document *document)
{
	if (document->is_conversion)
		pd_json_add_preamble(json, &document->capture->header);
	else
		pd_json_add_count(json, "pdconv-schema", PD_JSON_SCHEMA);
	pd_json_add_text(json, "report", document->main->name);
	if (document->is_conversion) {
		pd_json_open(json, "samples", "[]");
		pd_json_close(json);
	} else if (document->capture) {
		pd_json_add_headers(json, &document->capture->header, true);
	}
	add_summary(json, document);
}

/* A description of the capture is, in JSON, its converted form without the samples. */
bool pd_write_json_document(const struct pd_target *target, const struct pd_document *document)
{
	PD_SCOPED(pd_json_free) struct pd_json json;

	pd_json_init(&json, target->output, PD_JSON_INDENTED);
	pd_json_open(&json, NULL, "{}");
	if (document->main) {
		pd_json_add_report(&json, document);
		/* One row a line, so that a report under version control changes by the row. */
		json.indented_depth = 2;
		add_table(&json, "rows", document->main);
	} else {
		pd_json_add_preamble(&json, &document->capture->header);
		pd_json_add_ending(&json, document->capture);
	}
	pd_json_close(&json);
	pd_output_char(target->output, '\n');
	return !pd_failed(target->job);
}

bool pd_write_jsonl_document(const struct pd_target *target, const struct pd_document *document)
{
	PD_SCOPED(pd_json_free) struct pd_json json;

	pd_json_init(&json, target->output, 0);
	if (!document->main)
		return pd_fail(target->job, PD_BAD_USAGE,
			       "jsonl holds one table, and this command has several; try -f json");
	for (size_t row = 0, call = 0; row < pd_table_row_count(document->main); row++) {
		add_row(&json, document->main, row, &call);
		pd_output_char(target->output, '\n');
	}
	return !pd_failed(target->job);
}

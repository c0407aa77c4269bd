#include "writers/html/data.h"

#include "format/base/text.h"
#include "writers/json/metadata.h"

#include <math.h>

static void add_capture(struct pd_json *json, const struct pd_document *document)
{
	const struct pd_header *header = document->capture ? &document->capture->header : NULL;
	const struct pd_sample_counts *totals = pd_document_counts(document, totals);
	const struct pd_read_counts *read = pd_document_counts(document, read);
	char date[PD_DATE_SIZE];

	pd_json_open(json, "capture", "{}");
	pd_json_add_text(json, "name", pd_last_part(document->subject));
	if (header) {
		pd_json_add_name(json, "host", header->hostname);
		pd_json_add_name(json, "arch", header->arch);
		pd_json_add_name(json, "kernel", header->os_release);
		pd_json_add_text(json, header->start_date ? "date" : "fileDate",
				 pd_header_date(header, date) ? date : NULL);
	}
	pd_json_add_count(json, "samples", totals->samples);
	pd_json_add_count(json, "lost", pd_lost_count(read));
	if (totals->first_time != PD_NO_TIME)
		pd_json_add_count(json, "duration", totals->last_time - totals->first_time);
	pd_json_open(json, "notes", "[]");
	pd_for_each(note, document->notes) {
		pd_json_open(json, NULL, "{}");
		pd_json_add_name(json, "text", note->text);
		pd_json_add(json, "damage", pd_boolean(note->is_damage));
		pd_json_close(json);
	}
	pd_json_close(json);
	pd_json_close(json);
}

static const char *kind_name(enum pd_column_kind kind)
{
	return kind == PD_COLUMN_KEY ? "key" : kind == PD_COLUMN_SHARE ? "share" : NULL;
}

static void add_table_head(struct pd_json *json, const struct pd_table *table)
{
	pd_json_open(json, "head", "{}");
	pd_json_open(json, "columns", "[]");
	pd_for_each(column, &table->columns) {
		pd_json_open(json, NULL, "{}");
		pd_json_add_text(json, "name", column->name);
		pd_json_add_text(json, "label", column->label);
		pd_json_add_text(json, "kind", kind_name(column->kind));
		pd_json_close(json);
	}
	pd_json_close(json);
	pd_json_open(json, "sections", "[]");
	pd_for_each(section, &table->sections) {
		pd_json_open(json, NULL, "{}");
		pd_json_add_name(json, "heading", section->heading);
		pd_json_add_count(json, "start", section->first_row);
		pd_json_close(json);
	}
	pd_json_close(json);
	pd_json_add_text(json, "name", table->name);
	pd_json_add_text(json, "title", table->title);
	pd_json_add_name(json, "footnote", table->footnote);
	pd_json_add(json, "headless", pd_boolean(table->headless));
	pd_json_close(json);
}

/* A number comes with its text, as JavaScript would round one past 2^53. */
static void add_cell(struct pd_json *json, struct pd_value value, enum pd_column_kind kind)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer text = { 0 };
	bool is_number = pd_is_number(value) && (value.kind != PD_REAL || isfinite(value.real));

	if (is_number)
		pd_json_open(json, NULL, "[]");
	pd_append_cell(&text, value, kind, json->output->job);
	pd_json_add(json, NULL, pd_span_value(PD_TEXT, pd_buffer_span(&text)));
	if (is_number) {
		pd_json_add(json, NULL, value);
		pd_json_close(json);
	}
}

static void add_table(struct pd_json *json, const struct pd_table *table)
{
	pd_html_open_on_new_line(json, NULL, "{}");
	add_table_head(json, table);
	pd_json_open(json, "rows", "[]");
	json->breaks_line = true;
	for (size_t i = 0; i < pd_table_row_count(table); i++) {
		pd_html_open_on_new_line(json, NULL, "[]");
		for (size_t column = 0; column < table->columns.count; column++)
			add_cell(json, pd_table_cell(table, i, column),
				 table->columns.items[column].kind);
		pd_json_close(json);
	}
	pd_json_close(json);
	pd_json_close(json);
}

bool pd_html_write_data(struct pd_output *output, const struct pd_document *document)
{
	PD_SCOPED(pd_json_free) struct pd_json json;

	pd_json_init(&json, output, 0);
	json.escapes_markup = true;
	pd_json_open(&json, NULL, "{}");
	add_capture(&json, document);
	json.breaks_line = true;
	pd_json_add_facts(&json, "facts", document, NULL);
	json.breaks_line = true;
	pd_json_add_facts(&json, "filters", document, "filters");
	pd_html_open_on_new_line(&json, "tables", "[]");
	pd_for_each(table, &document->tables)
		if (!(*table)->hidden)
			add_table(&json, *table);
	pd_json_close(&json);
	if (document->stacks)
		pd_html_add_graph(&json, document);
	pd_json_close(&json);
	return !pd_failed(output->job);
}

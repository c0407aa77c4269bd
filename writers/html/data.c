
#include "writers/html/graph.h"
#include "writers/json/metadata.h"

#include <math.h>

static const char *last_part(const char *path)
{
	size_t start = strlen(path);

	while (start && path[start - 1] == '/')
		start--;
	while (start && path[start - 1] != '/')
		start--;
	return path + start;
}

static void add_capture(struct pd_json *json, const struct pd_document *document)
{
	const struct pd_header *header = document->capture ? &document->capture->header : NULL;
	const struct pd_sample_counts *totals = pd_document_counts(document, totals);
	const struct pd_read_counts *read = pd_document_counts(document, read);
	char date[PD_DATE_SIZE];

	pd_json_open(json, "capture", "{}");
	pd_json_add_text(json, "name", last_part(document->subject));
	if (header) {
		pd_json_add_name(json, "host", header->hostname);
		pd_json_add_name(json, "arch", header->arch);
		pd_json_add_name(json, "kernel", header->os_release);
		pd_json_add_text(json, "date", pd_header_date(header, date) ? date : NULL);
	}
	pd_json_add_count(json, "samples", totals->samples);
	pd_json_add_count(json, "lost", PD_MAX(read->lost_samples, read->lost_records));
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
	switch (kind) {
	case PD_COLUMN_PLAIN:
	case PD_COLUMN_FLAG:
		return "plain";
	case PD_COLUMN_KEY:
		return "key";
	case PD_COLUMN_SHARE:
		return "share";
	case PD_COLUMN_CHANGE:
		return "change";
	default:
		return "number";
	}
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

/* The page stays readable by tools that go line by line. */
static void open_on_new_line(struct pd_json *json, const char *key, const char brackets[2])
{
	json->breaks_line |= json->has_member;
	pd_json_open(json, key, brackets);
}

static void add_table(struct pd_json *json, const char *key, const struct pd_table *table)
{
	open_on_new_line(json, key, "{}");
	add_table_head(json, table);
	pd_json_open(json, "rows", "[]");
	json->breaks_line = true;
	for (size_t i = 0; i < pd_table_row_count(table); i++) {
		open_on_new_line(json, NULL, "[]");
		for (size_t column = 0; column < table->columns.count; column++)
			add_cell(json, pd_table_row(table, i)[column],
				 table->columns.items[column].kind);
		pd_json_close(json);
	}
	pd_json_close(json);
	pd_json_close(json);
}

static void add_event(struct pd_json *json, const struct pd_event *event, struct pd_cost cost)
{
	open_on_new_line(json, NULL, "{}");
	pd_json_add_name(json, "name", event->name);
	pd_json_add_count(json, "index", event->index);
	pd_json_add(json, "hasStacks", pd_boolean(event->attr.sample_type & PD_SAMPLE_CALLCHAIN));
	pd_json_add(json, "clock",
		    pd_boolean(pd_event_counts_time(event) && cost.period != cost.samples));
	pd_json_close(json);
}

static void add_label(struct pd_json *json, const struct pd_graph_label *label)
{
	open_on_new_line(json, NULL, "[]");
	pd_json_add_name(json, NULL, label->name);
	pd_json_add_name(json, NULL, label->dso);
	pd_json_add_count(json, NULL, label->kind);
	pd_json_add_count(json, NULL, label->inlined);
	pd_json_close(json);
}

static void add_node(struct pd_json *json, const struct pd_stack_tree *tree, u32 index)
{
	const struct pd_stack_node *node = &tree->nodes.items[index];

	/* The way back to the parent is shorter to write than its index. */
	pd_json_add_count(json, NULL, node->depth ? index - node->parent : 0);
	pd_json_add_count(json, NULL, node->depth ? node->label : 0);
	for (unsigned side = 0; side < pd_stack_sides(tree); side++) {
		pd_json_add_count(json, NULL, pd_stack_costs(tree, index)[side].samples);
		pd_json_add_count(json, NULL, pd_stack_costs(tree, index)[side].period);
	}
}

static void add_graph(struct pd_json *json, const struct pd_stacks *stacks)
{
	PD_SCOPED(pd_graph_free) struct pd_graph graph = { 0 };

	if (!pd_graph_build(&graph, stacks, json->output->job) || !graph.events.count)
		return;
	open_on_new_line(json, "graph", "{}");
	pd_json_add_count(json, "sides", pd_stack_sides(&graph.tree));
	json->output->next =
		pd_put_exact_real(pd_json_start(json, "foldedBelow"), graph.folded_below);
	open_on_new_line(json, "events", "[]");
	pd_for_each(pair, &graph.events)
		add_event(json, pair->event, pd_event_cost(stacks->capture, pair->event));
	pd_json_close(json);
	open_on_new_line(json, "labels", "[]");
	pd_for_each(label, &graph.labels)
		add_label(json, label);
	pd_json_close(json);
	open_on_new_line(json, "nodes", "[]");
	for (u32 i = 0; i < graph.tree.nodes.count; i++)
		add_node(json, &graph.tree, i);
	pd_json_close(json);
	pd_json_close(json);
}

bool pd_html_write_data(struct pd_output *output, const struct pd_document *document)
{
	const struct pd_table *activity = pd_document_table(document, "activity");
	PD_SCOPED(pd_json_free) struct pd_json json;

	pd_json_init(&json, output, 0);
	json.escapes_markup = true;
	pd_json_open(&json, NULL, "{}");
	add_capture(&json, document);
	json.breaks_line = true;
	pd_json_add_facts(&json, "facts", document, NULL);
	json.breaks_line = true;
	pd_json_add_facts(&json, "filters", document, "filters");
	if (activity)
		add_table(&json, "activity", activity);
	open_on_new_line(&json, "tables", "[]");
	pd_for_each(table, &document->tables)
		if (!(*table)->hidden)
			add_table(&json, NULL, *table);
	pd_json_close(&json);
	if (document->stacks)
		add_graph(&json, document->stacks);
	pd_json_close(&json);
	return !pd_failed(output->job);
}

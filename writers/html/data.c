#include "writers/html/data.h"

#include "format/base/digits.h"
#include "writers/html/graph.h"
#include "writers/json/tree.h"

#include <math.h>

/* Writes @tree and frees it. */
static void write_json(struct pd_output *output, json_object *tree)
{
	struct pd_span text = pd_json_text(tree, false, output->job);

	for (const u8 *mark; (mark = memchr(text.data, '<', text.size));) {
		size_t length = (size_t)(mark - text.data);

		pd_output_write(output, (struct pd_span){ text.data, length });
		pd_output_text(output, "\\u003c");
		text = pd_span_after(text, length + 1);
	}
	pd_output_write(output, text);
	json_object_put(tree);
}

/* Long arrays go out an element at a time, so that no tree of them all is built. */
static void write_element(struct pd_output *output, size_t index, json_object *element)
{
	pd_output_text(output, index ? ",\n" : "");
	write_json(output, element);
}

static void add_flag(json_object *parent, const char *key, bool flag, struct pd_job *job)
{
	pd_json_add_value(parent, key, pd_boolean(flag), job);
}

static const char *last_part(const char *path)
{
	size_t start = strlen(path);

	while (start && path[start - 1] == '/')
		start--;
	while (start && path[start - 1] != '/')
		start--;
	return path + start;
}

static json_object *describe_capture(const struct pd_capture *capture)
{
	struct pd_job *job = capture->job;
	const struct pd_totals *totals = &capture->totals;
	json_object *about = json_object_new_object();
	char date[PD_DATE_SIZE];

	pd_json_add_text(about, "name", last_part(capture->name), job);
	pd_json_add_value(about, "host", pd_name_value(capture->hostname), job);
	pd_json_add_value(about, "arch", pd_name_value(capture->arch), job);
	pd_json_add_value(about, "kernel", pd_name_value(capture->os_release), job);
	pd_json_add_text(about, "date", pd_capture_date(capture, date) ? date : NULL, job);
	pd_json_add_value(about, "samples", pd_unsigned(totals->samples), job);
	pd_json_add_value(about, "lost",
			  pd_unsigned(PD_MAX(totals->lost_samples, totals->lost_records)), job);
	if (totals->first_time != PD_NO_TIME)
		pd_json_add_value(about, "duration",
				  pd_unsigned(totals->last_time - totals->first_time), job);
	json_object *notes = pd_json_add_array(about, "notes", job);

	pd_for_each(note, &capture->notes) {
		json_object *item = pd_json_add_object(notes, NULL, job);

		pd_json_add_value(item, "text", pd_name_value(note->text), job);
		add_flag(item, "damage", note->is_damage, job);
	}
	return about;
}

static json_object *describe_facts(const struct pd_document *document, const char *group)
{
	json_object *facts = json_object_new_object();

	pd_for_each(fact, &document->facts)
		if (!strcmp(fact->group ?: "", group))
			pd_json_add_value(facts, fact->name, fact->value, document->capture->job);
	return facts;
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

static json_object *describe_table(const struct pd_table *table, struct pd_job *job)
{
	json_object *head = json_object_new_object();
	json_object *columns = pd_json_add_array(head, "columns", job);
	json_object *sections = pd_json_add_array(head, "sections", job);

	pd_json_add_text(head, "name", table->name, job);
	pd_json_add_text(head, "title", table->title, job);
	pd_json_add_value(head, "footnote", pd_name_value(table->footnote), job);
	add_flag(head, "headless", table->headless, job);
	pd_for_each(column, &table->columns) {
		json_object *item = pd_json_add_object(columns, NULL, job);

		pd_json_add_text(item, "name", column->name, job);
		pd_json_add_text(item, "label", column->label, job);
		pd_json_add_text(item, "kind", kind_name(column->kind), job);
	}
	pd_for_each(section, &table->sections) {
		json_object *item = pd_json_add_object(sections, NULL, job);

		pd_json_add_value(item, "heading", pd_name_value(section->heading), job);
		pd_json_add_value(item, "start", pd_unsigned(section->first_row), job);
	}
	return head;
}

/* A number comes with its text, as JavaScript would round one past 2^53. */
static void add_cell(json_object *row, struct pd_value value, enum pd_column_kind kind,
		     struct pd_job *job)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer text = { 0 };
	bool is_number = pd_is_number(value) && (value.kind != PD_REAL || isfinite(value.real));
	json_object *parent = is_number ? pd_json_add_array(row, NULL, job) : row;

	pd_append_cell(&text, value, kind, job);
	pd_json_add_value(parent, NULL, pd_span_value(PD_TEXT, pd_buffer_span(&text)), job);
	if (is_number)
		pd_json_add_value(parent, NULL, value, job);
}

static void write_table(struct pd_output *output, const struct pd_table *table)
{
	pd_output_text(output, "{\"head\":");
	write_json(output, describe_table(table, output->job));
	pd_output_text(output, ",\"rows\":[\n");
	for (size_t i = 0; i < pd_table_row_count(table) && !pd_failed(output->job); i++) {
		json_object *row = json_object_new_array();

		for (size_t column = 0; column < table->columns.count; column++)
			add_cell(row, pd_table_row(table, i)[column],
				 table->columns.items[column].kind, output->job);
		write_element(output, i, row);
	}
	pd_output_text(output, "]}");
}

static void write_tables(struct pd_output *output, const struct pd_document *document)
{
	const struct pd_table *activity = pd_document_table(document, "activity");
	size_t count = 0;

	if (activity) {
		pd_output_text(output, ",\n\"activity\":");
		write_table(output, activity);
	}
	pd_output_text(output, ",\n\"tables\":[");
	pd_for_each(table, &document->tables) {
		if (!(*table)->hidden) {
			pd_output_text(output, count++ ? ",\n" : "");
			write_table(output, *table);
		}
	}
	pd_output_char(output, ']');
}

static json_object *describe_event(const struct pd_event *event, struct pd_job *job)
{
	json_object *item = json_object_new_object();

	pd_json_add_value(item, "name", pd_name_value(event->name), job);
	pd_json_add_value(item, "index", pd_unsigned(event->index), job);
	add_flag(item, "hasStacks", event->attr.sample_type & PD_SAMPLE_CALLCHAIN, job);
	add_flag(item, "clock",
		 pd_event_counts_time(event) && event->total_period != event->samples, job);
	return item;
}

static json_object *describe_label(const struct pd_graph_label *label, struct pd_job *job)
{
	json_object *item = json_object_new_array();

	pd_json_add_value(item, NULL, pd_name_value(label->name), job);
	pd_json_add_value(item, NULL, pd_name_value(label->dso), job);
	pd_json_add_value(item, NULL, pd_unsigned(label->kind), job);
	pd_json_add_value(item, NULL, pd_unsigned(label->inlined), job);
	return item;
}

static void write_node(struct pd_output *output, const struct pd_graph *graph, size_t index)
{
	const struct pd_graph_node *node = &graph->nodes.items[index];
	char *out = pd_output_room(output);

	if (index)
		*out++ = ',';
	/* The way back to the parent is shorter to write than its index. */
	out = pd_put_unsigned(out, node->parent == PD_NO_NODE ? 0 : index - node->parent);
	out = pd_put_unsigned(pd_put_literal(out, ","), node->label);
	for (int side = 0; side < (graph->is_comparison ? PD_SIDE_COUNT : 1); side++) {
		out = pd_put_unsigned(pd_put_literal(out, ","), node->self[side].samples);
		out = pd_put_unsigned(pd_put_literal(out, ","), node->self[side].period);
	}
	output->next = out;
}

static void write_graph(struct pd_output *output, const struct pd_stack_tree *tree)
{
	PD_SCOPED(pd_graph_free) struct pd_graph graph = { 0 };

	if (!pd_graph_build(&graph, tree, output->job) || !graph.events.count)
		return;
	pd_output_format(output, ",\n\"graph\":{\"sides\":%d,\"foldedBelow\":",
			 graph.is_comparison ? PD_SIDE_COUNT : 1);
	write_json(output, json_object_new_double(graph.folded_below));
	pd_output_text(output, ",\n\"events\":[");
	for (size_t i = 0; i < graph.events.count; i++)
		write_element(output, i, describe_event(graph.events.items[i].event, output->job));
	pd_output_text(output, "],\n\"labels\":[");
	for (size_t i = 0; i < graph.labels.count; i++)
		write_element(output, i, describe_label(&graph.labels.items[i], output->job));
	pd_output_text(output, "],\n\"nodes\":[");
	for (size_t i = 0; i < graph.nodes.count; i++)
		write_node(output, &graph, i);
	pd_output_text(output, "]}");
}

bool pd_html_write_data(struct pd_output *output, const struct pd_document *document)
{
	pd_output_text(output, "{\"capture\":");
	write_json(output, describe_capture(document->capture));
	pd_output_text(output, ",\n\"facts\":");
	write_json(output, describe_facts(document, ""));
	pd_output_text(output, ",\n\"filters\":");
	write_json(output, describe_facts(document, "filters"));
	write_tables(output, document);
	if (document->stacks)
		write_graph(output, document->stacks);
	pd_output_char(output, '}');
	return !pd_failed(output->job);
}

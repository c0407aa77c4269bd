#include "writers/tables/columns.h"

#include "writers/samples/labels.h"

/* Where a column's cells come from: one of the table's, or else a label. */
struct source {
	int column;
	struct pd_value constant;
};

struct selection {
	const struct pd_table *from;
	struct pd_table to;
	PD_VECTOR(struct source) sources;
	struct pd_labels labels;
	struct pd_job *job;
};

static bool add(struct selection *selection, struct pd_column column, struct source source)
{
	return pd_table_column(&selection->to, column.name) >= 0 ||
	       (pd_push(&selection->to.columns, column, selection->job) &&
		pd_push(&selection->sources, source, selection->job));
}

static bool add_column(struct selection *selection, size_t index)
{
	return add(selection, selection->from->columns.items[index],
		   (struct source){ .column = (int)index });
}

static bool add_label(struct selection *selection, const struct pd_label *label)
{
	const char *key = label->key->text;

	if (pd_table_column(selection->from, key) >= 0)
		return pd_fail(selection->job, PD_BAD_USAGE,
			       "--label %s: there is a column of that name already", key);
	return add(selection, (struct pd_column){ key, key, PD_COLUMN_PLAIN },
		   (struct source){ -1, pd_name_value(label->value) });
}

static bool add_named(struct selection *selection, struct pd_span name)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer names = { 0 };

	pd_for_each(label, &selection->labels)
		if (pd_span_is(name, label->key->text))
			return add_label(selection, label);
	for (size_t i = 0; i < selection->from->columns.count; i++) {
		const char *known = selection->from->columns.items[i].name;

		if (pd_span_is(name, known))
			return add_column(selection, i);
		pd_buffer_join(&names, ", ", pd_span_of(known), selection->job);
	}
	return pd_fail(selection->job, PD_BAD_USAGE,
		       "--fields: there is no column '%.*s'; there are %s", PD_SPAN_ARGUMENTS(name),
		       pd_buffer_text(&names));
}

static bool choose_columns(struct selection *selection, const char *list)
{
	for (struct pd_span name; pd_list_next(&list, false, &name);)
		if (!add_named(selection, name))
			return false;
	if (!selection->sources.count)
		for (size_t i = 0; i < selection->from->columns.count; i++)
			add_column(selection, i);
	pd_for_each(label, &selection->labels)
		add_label(selection, label);
	return !pd_failed(selection->job);
}

static bool copy_cells(struct selection *selection)
{
	for (size_t row = 0; row < pd_table_row_count(selection->from); row++) {
		pd_for_each(source, &selection->sources) {
			struct pd_value cell = source->column < 0
						       ? source->constant
						       : pd_table_cell(selection->from, row,
								       (size_t)source->column);

			if (!pd_table_add_cell(&selection->to, cell, selection->job))
				return false;
		}
	}
	return true;
}

bool pd_select_columns(struct pd_document *document, const struct pd_target *target)
{
	struct pd_table *table = document->main;
	struct selection selection = { table, .job = target->job };
	bool is_selected = pd_parse_labels(&selection.labels, target) &&
			   choose_columns(&selection, target->options->fields) &&
			   copy_cells(&selection);

	pd_free(table->columns.items);
	pd_table_drop_rows(table);
	table->columns = selection.to.columns;
	table->cells = selection.to.cells;
	table->row_count = selection.to.row_count;
	pd_free(selection.sources.items);
	pd_free(selection.labels.items);
	return is_selected;
}

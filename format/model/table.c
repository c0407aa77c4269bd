#include "format/model/table.h"

struct pd_table *pd_document_add_table(struct pd_document *document, const char *title,
				       const struct pd_column *columns)
{
	struct pd_error *error = document->capture->error;
	struct pd_table *table = pd_new(struct pd_table, error);

	if (!table || !pd_push(&document->tables, table, error)) {
		free(table);
		return NULL;
	}
	table->title = title;
	for (; columns->name; columns++)
		if (!pd_push(&table->columns, *columns, error))
			return NULL;
	return table;
}

void pd_document_free(struct pd_document *document)
{
	pd_for_each(table, &document->tables) {
		free((*table)->columns.items);
		free((*table)->cells.items);
		free(*table);
	}
	free(document->tables.items);
}

bool pd_table_add_row(struct pd_table *table, const struct pd_value *cells, struct pd_error *error)
{
	if (!pd_reserve(&table->cells, table->cells.count + table->columns.count, error))
		return false;
	for (size_t i = 0; i < table->columns.count; i++)
		table->cells.items[table->cells.count++] = cells[i];
	return true;
}

#include "format/model/table.h"

#include "format/base/digits.h"

#include <math.h>

struct pd_table *pd_document_add_table(struct pd_document *document, const char *title,
				       const struct pd_column *columns)
{
	struct pd_job *job = document->job;
	struct pd_table *table = pd_new(struct pd_table, job);

	if (!table || !pd_push(&document->tables, table, job)) {
		pd_free(table);
		return NULL;
	}
	table->title = title;
	return pd_table_add_columns(table, columns, job) ? table : NULL;
}

struct pd_table *pd_document_table(const struct pd_document *document, const char *name)
{
	pd_for_each(table, &document->tables)
		if ((*table)->name && !strcmp((*table)->name, name))
			return *table;
	return NULL;
}

bool pd_document_add_fact(struct pd_document *document, const char *group, const char *name,
			  struct pd_value value)
{
	struct pd_fact fact = { group, name, value };

	pd_for_each(earlier, &document->facts) {
		if (!strcmp(earlier->name, name) && !earlier->group == !group) {
			earlier->value = value.kind == PD_ABSENT ? earlier->value : value;
			return true;
		}
	}
	return pd_push(&document->facts, fact, document->job);
}

struct pd_value pd_document_fact(const struct pd_document *document, const char *name)
{
	pd_for_each(fact, &document->facts)
		if (!strcmp(fact->name, name))
			return fact->value;
	return PD_NO_VALUE;
}

void pd_document_free(struct pd_document *document)
{
	pd_for_each(table, &document->tables) {
		pd_free((*table)->columns.items);
		pd_table_drop_rows(*table);
		pd_free((*table)->sections.items);
		pd_free(*table);
	}
	pd_free(document->tables.items);
	pd_free(document->facts.items);
	pd_hash_free(&document->read.other_records);
}

bool pd_table_add_columns(struct pd_table *table, const struct pd_column *columns,
			  struct pd_job *job)
{
	for (; columns && columns->name; columns++)
		if (!pd_push(&table->columns, *columns, job))
			return false;
	return true;
}

bool pd_table_add_section(struct pd_table *table, const struct pd_name *heading, struct pd_job *job)
{
	struct pd_section section = { heading, pd_table_row_count(table) };

	return heading && pd_push(&table->sections, section, job);
}

static inline bool add_cell(struct pd_table *table, struct pd_value cell, struct pd_job *job)
{
	size_t column = table->next_column;

	if ((column == table->cells.count &&
	     !pd_push(&table->cells, (struct pd_column_cells){ 0 }, job)) ||
	    !pd_column_add(&table->cells.items[column], table->row_count, cell, job))
		return false;
	table->next_column = column + 1 < table->columns.count ? column + 1 : 0;
	table->row_count += !table->next_column;
	return true;
}

bool pd_table_add_cell(struct pd_table *table, struct pd_value cell, struct pd_job *job)
{
	return !pd_failed(job) && add_cell(table, cell, job);
}

bool pd_table_add_row(struct pd_table *table, const struct pd_value *cells, struct pd_job *job)
{
	bool is_added = !pd_failed(job);

	for (size_t i = 0; is_added && i < table->columns.count; i++)
		is_added = add_cell(table, cells[i], job);
	return is_added;
}

void pd_table_drop_rows(struct pd_table *table)
{
	pd_for_each(column, &table->cells) {
		pd_free(column->values.items);
		pd_free(column->blocks.items);
	}
	pd_free(table->cells.items);
	table->cells = (typeof(table->cells)){ 0 };
	table->row_count = table->next_column = 0;
}

int pd_table_column(const struct pd_table *table, const char *name)
{
	for (size_t i = 0; i < table->columns.count; i++)
		if (!strcmp(table->columns.items[i].name, name))
			return (int)i;
	return -1;
}

struct pd_value pd_ratio(double dividend, double divisor)
{
	return divisor != 0 ? pd_real(round(dividend / divisor * 1e6) / 1e6) : PD_NO_VALUE;
}

const char *pd_group_digits(u64 number, char *text)
{
	char digits[PD_NUMBER_ROOM], *out = text;
	const char *end = pd_put_unsigned(digits, number);

	for (const char *digit = digits; digit < end; digit++) {
		if (digit > digits && (end - digit) % 3 == 0)
			*out++ = ',';
		*out++ = *digit;
	}
	*out = 0;
	return text;
}

/* Rounded as printf would, which is slow and takes its decimal point from the locale. */
static unsigned hundredths_of(double fraction)
{
	double scaled = fraction * 100, nearest = rint(scaled);
	double lost = fabs(scaled - nearest) == 0.5 ? fma(fraction, 100, -scaled) : 0;

	return (unsigned)(lost > 0 ? ceil(scaled) : lost < 0 ? floor(scaled) : nearest);
}

static bool append_decimal(struct pd_buffer *text, double real, enum pd_column_kind kind,
			   struct pd_job *job)
{
	char digits[2 * PD_NUMBER_ROOM], *out = digits;
	u64 whole = (u64)fabs(real);
	unsigned hundredths = hundredths_of(fabs(real) - (double)whole);

	if (signbit(real) || kind == PD_COLUMN_CHANGE)
		*out++ = signbit(real) ? '-' : '+';
	out = pd_put_unsigned(out, whole + hundredths / 100);
	*out++ = '.';
	*out++ = (char)('0' + hundredths / 10 % 10);
	*out++ = (char)('0' + hundredths % 10);
	if (kind != PD_COLUMN_DECIMAL && kind != PD_COLUMN_COUNT)
		*out++ = '%';
	return pd_buffer_append(text, (struct pd_span){ (u8 *)digits, (size_t)(out - digits) },
				job);
}

bool pd_append_cell(struct pd_buffer *text, struct pd_value value, enum pd_column_kind kind,
		    struct pd_job *job)
{
	if (kind == PD_COLUMN_COUNT && value.kind == PD_UNSIGNED)
		return pd_buffer_append(text, pd_span_of(pd_grouped(value.number)), job);
	if (kind == PD_COLUMN_DURATION && value.kind == PD_UNSIGNED)
		return append_decimal(text, (double)value.number / 1e6, PD_COLUMN_DECIMAL, job) &&
		       pd_buffer_append(text, pd_span_of(" ms"), job);
	if (kind >= PD_COLUMN_COUNT && value.kind == PD_REAL && fabs(value.real) < 0x1p64)
		return append_decimal(text, value.real, kind, job);
	if (kind == PD_COLUMN_FLAG && value.kind == PD_BOOLEAN)
		return pd_buffer_append(text, pd_span_of(value.number ? "yes" : ""), job);
	if (kind == PD_COLUMN_KEY && value.kind == PD_ABSENT)
		return pd_buffer_append(text, pd_span_of("[unknown]"), job);
	return pd_append_value(text, value, '.', job);
}

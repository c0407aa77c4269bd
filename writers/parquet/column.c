#include "writers/parquet/column.h"

#include <math.h>

enum pd_parquet_type pd_parquet_type_of(enum pd_value_kind kind)
{
	switch (kind) {
	case PD_UNSIGNED:
	case PD_SIGNED:
	case PD_HEX:
		return PD_PARQUET_INT64;
	case PD_SECONDS:
	case PD_REAL:
		return PD_PARQUET_DOUBLE;
	case PD_BOOLEAN:
		return PD_PARQUET_BOOLEAN;
	default:
		return PD_PARQUET_BYTE_ARRAY;
	}
}

static double real_of(struct pd_value value)
{
	switch (value.kind) {
	case PD_SECONDS:
		return (double)value.signed_number / PD_NS_PER_SECOND;
	case PD_SIGNED:
		return (double)value.signed_number;
	case PD_UNSIGNED:
		return (double)value.number;
	default:
		return value.real;
	}
}

static bool suits(const struct pd_parquet_column *column, struct pd_value value)
{
	enum pd_parquet_type type = pd_parquet_type_of(column->kind);

	if (value.kind == column->kind || column->kind == PD_NAME)
		return true;
	if (type == PD_PARQUET_INT64 && pd_parquet_type_of(value.kind) == type)
		return value.signed_number >= 0 ||
		       (column->kind == PD_SIGNED) == (value.kind == PD_SIGNED);
	return type == PD_PARQUET_DOUBLE && pd_is_number(value);
}

/* Sets what stands for @value among the page's numbers, or is false for a null. */
static PD_RARE bool convert(struct pd_parquet_column *column, struct pd_value value, u64 *number)
{
	*number = 0;
	if (!suits(column, value))
		return pd_fail(column->job, PD_BAD_INPUT,
			       "a value does not suit the Parquet type of '%s'; try -f json",
			       column->path[0]);
	if (value.kind == PD_REAL && !isfinite(value.real))
		return false;
	if (column->kind == PD_NAME)
		*number = pd_dictionary_add_text(column->chunk.dictionary, value);
	else if (column->kind == PD_BYTES)
		pd_encode_bytes(&column->page.bytes, pd_value_span(value), column->job);
	else if (pd_parquet_type_of(column->kind) == PD_PARQUET_DOUBLE)
		*number = pd_real(real_of(value)).number;
	else if (pd_parquet_is_indexed(column))
		pd_dictionary_add_run(column->chunk.dictionary, value.kind, &value, 1, number);
	else
		*number = value.number;
	return true;
}

static bool make_room(struct pd_parquet_column *column, size_t count)
{
	if (!column->chunk.dictionary && pd_parquet_is_indexed(column) &&
	    !(column->chunk.dictionary = pd_dictionary_new(column->job)))
		return false;
	return pd_reserve(&column->page.numbers, column->page.numbers.count + count, column->job);
}

/* Takes values for as long as they are of the column's own kind, and returns how many. */
static size_t add_alike(struct pd_parquet_column *column, const struct pd_value *values,
			size_t count, u64 *numbers)
{
	enum pd_value_kind kind = column->kind;
	size_t i = 0;

	if (pd_parquet_is_indexed(column))
		return pd_dictionary_add_run(column->chunk.dictionary, kind, values, count,
					     numbers);
	if (kind == PD_SECONDS)
		for (; i < count && values[i].kind == kind; i++)
			numbers[i] = pd_real(real_of(values[i])).number;
	else if (pd_parquet_type_of(kind) == PD_PARQUET_INT64)
		for (; i < count && values[i].kind == kind; i++)
			numbers[i] = values[i].number;
	return i;
}

void pd_parquet_add(struct pd_parquet_column *column, const struct pd_value *values, size_t count)
{
	struct pd_open_page *page = &column->page;

	if (!count || !make_room(column, count))
		return;
	page->slots += count;
	for (size_t at = 0, run; at < count; at += run) {
		u64 *next = page->numbers.items + page->numbers.count;
		bool is_present = values[at].kind != PD_ABSENT;

		if (!is_present) {
			for (run = 1; at + run < count && values[at + run].kind == PD_ABSENT;)
				run++;
		} else if (!(run = add_alike(column, values + at, count - at, next))) {
			is_present = convert(column, values[at], next);
			run = 1;
		}
		page->numbers.count += is_present ? run : 0;
		pd_levels_add(&page->definitions, column->value_level - !is_present, (u32)run,
			      column->job);
	}
}

bool pd_parquet_add_picks(struct pd_parquet_column *column, const struct pd_value *values,
			  size_t value_count, const u8 *picks, size_t count)
{
	struct pd_open_page *page = &column->page;
	u64 indices[UINT8_MAX + 1];

	if (!pd_parquet_is_indexed(column) || values->kind != column->kind ||
	    !make_room(column, count) ||
	    add_alike(column, values, value_count, indices) < value_count)
		return false;
	u64 *numbers = page->numbers.items + page->numbers.count;

	for (size_t i = 0; i < count; i++)
		numbers[i] = indices[picks[i]];
	page->numbers.count += count;
	page->slots += count;
	pd_levels_add(&page->definitions, column->value_level, (u32)count, column->job);
	return true;
}

void pd_parquet_add_blanks(struct pd_parquet_column *column, enum pd_parquet_level level,
			   size_t count)
{
	column->page.slots += count;
	pd_levels_add(&column->page.definitions, level, (u32)count, column->job);
	if (pd_parquet_repeats(column))
		pd_levels_add(&column->page.repetitions, 0, (u32)count, column->job);
}

void pd_parquet_clear_chunk(struct pd_parquet_column *column)
{
	pd_dictionary_free(column->chunk.dictionary);
	pd_buffer_free(&column->chunk.dictionary_page);
	pd_buffer_free(&column->chunk.pages);
	column->chunk = (struct pd_chunk){ 0 };
}

void pd_parquet_column_free(struct pd_parquet_column *column)
{
	pd_parquet_clear_chunk(column);
	pd_buffer_free(&column->page.repetitions.runs);
	pd_buffer_free(&column->page.definitions.runs);
	pd_buffer_free(&column->page.bytes);
	pd_free(column->page.numbers.items);
}

#include "writers/parquet/file.h"

#include "format/base/cursor.h"
#include "writers/helpers.h"

#define MAGIC "PAR1"
#define FORMAT_VERSION 2
/* Engines share a file out by row groups, and a small board must hold one. */
#define GROUP_ROWS (1 << 18)
#define GROUP_MEMORY (6 << 20)

enum repetition {
	REQUIRED,
	OPTIONAL,
	REPEATED,
};

/* The older annotations, which some readers still go by. */
enum converted_type {
	CONVERTED_UTF8 = 0,
	CONVERTED_MAP = 1,
	CONVERTED_LIST = 3,
	CONVERTED_UINT_64 = 14,
};

enum logical_type {
	LOGICAL_NONE = 0,
	LOGICAL_STRING = 1,
	LOGICAL_MAP = 2,
	LOGICAL_LIST = 3,
	LOGICAL_INTEGER = 10,
};

void pd_parquet_open(struct pd_parquet *file, struct pd_output *output)
{
	/* Two threads are better spent on reading and on filling the columns. */
	size_t helpers = output->jobs == 2 ? 0 : pd_take_helpers(output);

	file->job = file->schema.job = file->row_groups.job = output->job;
	file->output = output;
	pd_crew_init(&file->crew, PD_MIN(helpers, PD_PARQUET_HELPERS));
	pd_output_text(output, MAGIC);
}

void pd_parquet_free(struct pd_parquet *file)
{
	pd_crew_stop(&file->crew);
	pd_for_each(column, &file->columns)
		pd_parquet_column_free(column);
	pd_free(file->columns.items);
	for (size_t i = 0; i < PD_COUNT(file->pagers); i++)
		pd_pager_free(&file->pagers[i]);
	pd_buffer_free(&file->schema.bytes);
	pd_buffer_free(&file->row_groups.bytes);
}

/* Ends a SchemaElement. The only integers that need annotating are unsigned. */
static void end_element(struct pd_parquet *file, enum logical_type type)
{
	static const u8 converted[] = { [LOGICAL_STRING] = CONVERTED_UTF8,
					[LOGICAL_MAP] = CONVERTED_MAP,
					[LOGICAL_LIST] = CONVERTED_LIST,
					[LOGICAL_INTEGER] = CONVERTED_UINT_64 };
	struct pd_thrift *schema = &file->schema;

	if (type) {
		pd_thrift_i32(schema, 6, converted[type]);
		pd_thrift_open(schema, 10);
		pd_thrift_open(schema, type);
		if (type == LOGICAL_INTEGER) {
			pd_thrift_byte(schema, 1, 64);
			pd_thrift_boolean(schema, 2, false);
		}
		pd_thrift_close(schema);
		pd_thrift_close(schema);
	}
	pd_thrift_close(schema);
	file->schema_size++;
}

static void add_group(struct pd_parquet *file, const char *name, enum repetition repetition,
		      size_t children, enum logical_type type)
{
	pd_thrift_open(&file->schema, PD_THRIFT_ELEMENT);
	pd_thrift_i32(&file->schema, 3, repetition);
	pd_thrift_binary(&file->schema, 4, pd_span_of(name));
	pd_thrift_i32(&file->schema, 5, children);
	end_element(file, type);
}

static void add_leaf(struct pd_parquet *file, const char *name, enum repetition repetition,
		     struct pd_parquet_column column)
{
	enum pd_parquet_type type = pd_parquet_type_of(column.kind);
	bool is_text = type == PD_PARQUET_BYTE_ARRAY && column.kind != PD_BYTES;
	bool is_unsigned = type == PD_PARQUET_INT64 && column.kind != PD_SIGNED;

	pd_thrift_open(&file->schema, PD_THRIFT_ELEMENT);
	pd_thrift_i32(&file->schema, 1, type);
	pd_thrift_i32(&file->schema, 3, repetition);
	pd_thrift_binary(&file->schema, 4, pd_span_of(name));
	end_element(file, is_text ? LOGICAL_STRING : is_unsigned ? LOGICAL_INTEGER : LOGICAL_NONE);
	column.job = file->job;
	column.kind = is_text ? PD_NAME : column.kind;
	(void)pd_push(&file->columns, column, file->job);
}

void pd_parquet_define(struct pd_parquet *file, const char *name, enum pd_value_kind kind,
		       bool rises)
{
	file->top_level_size++;
	add_leaf(file, name, OPTIONAL,
		 (struct pd_parquet_column){
			 .path = { name }, .kind = kind, .value_level = 1, .rises = rises });
}

void pd_parquet_define_list(struct pd_parquet *file, const char *name, size_t member_count)
{
	file->top_level_size++;
	file->open_list = name;
	add_group(file, name, OPTIONAL, 1, LOGICAL_LIST);
	add_group(file, "list", REPEATED, 1, LOGICAL_NONE);
	add_group(file, "element", REQUIRED, member_count, LOGICAL_NONE);
}

void pd_parquet_define_member(struct pd_parquet *file, const char *name, enum pd_value_kind kind)
{
	add_leaf(file, name, OPTIONAL,
		 (struct pd_parquet_column){ .path = { file->open_list, "list", "element", name },
					     .kind = kind,
					     .value_level = 3 });
}

void pd_parquet_define_map(struct pd_parquet *file, const char *name, enum pd_value_kind kind)
{
	file->top_level_size++;
	add_group(file, name, OPTIONAL, 1, LOGICAL_MAP);
	add_group(file, "key_value", REPEATED, 2, LOGICAL_NONE);
	add_leaf(file, "key", REQUIRED,
		 (struct pd_parquet_column){
			 .path = { name, "key_value", "key" }, .kind = PD_NAME, .value_level = 2 });
	add_leaf(file, "value", OPTIONAL,
		 (struct pd_parquet_column){
			 .path = { name, "key_value", "value" }, .kind = kind, .value_level = 3 });
}

void pd_parquet_share(struct pd_parquet *file, size_t rows, size_t count, pd_crew_step *step,
		      void *context)
{
	if (rows > PD_PARQUET_SHORTEST_STRIDE)
		return pd_crew_for_each(&file->crew, count, step, context);
	for (size_t i = 0; i < count; i++)
		step(context, PD_CREW_OWNER, i);
}

static void close_chunk(void *context, size_t member, size_t index)
{
	struct pd_parquet *file = context;

	pd_close_chunk(&file->pagers[member], &file->columns.items[index]);
}

static void write_row_group(struct pd_parquet *file)
{
	struct pd_thrift *footer = &file->row_groups;
	u64 size = 0;

	pd_parquet_share(file, file->rows_in_group, file->columns.count, close_chunk, file);
	pd_thrift_open(footer, PD_THRIFT_ELEMENT);
	pd_thrift_list(footer, 1, PD_THRIFT_STRUCT, file->columns.count);
	pd_for_each(column, &file->columns)
		size += pd_write_chunk(file->output, column, footer);
	pd_thrift_i64(footer, 2, size);
	pd_thrift_i64(footer, 3, file->rows_in_group);
	pd_thrift_close(footer);
	file->row_group_count++;
	file->rows_in_group = 0;
}

static void close_if_full(void *context, size_t member, size_t index)
{
	struct pd_parquet *file = context;

	if (pd_page_is_full(&file->columns.items[index]))
		pd_close_page(&file->pagers[member], &file->columns.items[index]);
}

static void close_full_pages(struct pd_parquet *file)
{
	bool has_any = false;

	pd_for_each(column, &file->columns)
		has_any |= pd_page_is_full(column);
	if (has_any)
		pd_crew_for_each(&file->crew, file->columns.count, close_if_full, file);
}

static size_t group_memory(const struct pd_parquet *file)
{
	size_t memory = 0;

	pd_for_each(column, &file->columns) {
		const struct pd_chunk *chunk = &column->chunk;

		memory += chunk->pages.count +
			  (chunk->dictionary ? pd_dictionary_memory(chunk->dictionary) : 0);
	}
	return memory;
}

bool pd_parquet_end_rows(struct pd_parquet *file, size_t count, bool ends_stride)
{
	file->rows += count;
	file->rows_in_group += count;
	if (!ends_stride)
		return !pd_failed(file->job);
	close_full_pages(file);
	if (file->rows_in_group >= GROUP_ROWS || group_memory(file) >= GROUP_MEMORY)
		write_row_group(file);
	return !pd_failed(file->job);
}

static void describe_schema(const struct pd_parquet *file, struct pd_thrift *footer)
{
	pd_thrift_list(footer, 2, PD_THRIFT_STRUCT, 1 + file->schema_size);
	pd_thrift_open(footer, PD_THRIFT_ELEMENT);
	pd_thrift_binary(footer, 4, pd_span_of("schema"));
	pd_thrift_i32(footer, 5, file->top_level_size);
	pd_thrift_close(footer);
	pd_buffer_append(&footer->bytes, pd_buffer_span(&file->schema.bytes), file->job);
}

/* Without this, readers ignore the statistics: it says that each sorts as its type does. */
static void describe_orders(const struct pd_parquet *file, struct pd_thrift *footer)
{
	pd_thrift_list(footer, 7, PD_THRIFT_STRUCT, file->columns.count);
	for (size_t i = 0; i < file->columns.count; i++) {
		pd_thrift_open(footer, PD_THRIFT_ELEMENT);
		pd_thrift_open(footer, 1);
		pd_thrift_close(footer);
		pd_thrift_close(footer);
	}
}

static void describe_file(const struct pd_parquet *file, struct pd_span metadata,
			  struct pd_thrift *footer)
{
	pd_thrift_open(footer, PD_THRIFT_ELEMENT);
	pd_thrift_i32(footer, 1, FORMAT_VERSION);
	describe_schema(file, footer);
	pd_thrift_i64(footer, 3, file->rows);
	pd_thrift_list(footer, 4, PD_THRIFT_STRUCT, file->row_group_count);
	pd_buffer_append(&footer->bytes, pd_buffer_span(&file->row_groups.bytes), file->job);
	pd_thrift_list(footer, 5, PD_THRIFT_STRUCT, 1);
	pd_thrift_open(footer, PD_THRIFT_ELEMENT);
	pd_thrift_binary(footer, 1, pd_span_of("pdconv"));
	pd_thrift_binary(footer, 2, metadata);
	pd_thrift_close(footer);
	pd_thrift_binary(footer, 6, pd_span_of("pdconv"));
	describe_orders(file, footer);
	pd_thrift_close(footer);
}

bool pd_parquet_finish(struct pd_parquet *file, struct pd_span metadata)
{
	struct pd_thrift footer = { .job = file->job };
	u8 length[sizeof(u32)];

	if (file->rows_in_group)
		write_row_group(file);
	describe_file(file, metadata, &footer);
	pd_store(length, sizeof(length), footer.bytes.count, PD_LITTLE);
	if (!pd_failed(file->job)) {
		pd_output_write(file->output, pd_buffer_span(&footer.bytes));
		pd_output_write(file->output, (struct pd_span){ length, sizeof(length) });
		pd_output_text(file->output, MAGIC);
	}
	pd_buffer_free(&footer.bytes);
	return !pd_failed(file->job);
}

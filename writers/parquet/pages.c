#include "writers/parquet/pages.h"

#include "format/base/cursor.h"

#define PAGE_VALUES 15000
#define PAGE_SLOTS (1 << 20)
#define PAGE_BYTES (256 << 10)
/* Past this, a column's numbers hardly repeat, and its later pages hold them as they are. */
#define MOST_INDEXED_NUMBERS 30000
#define LONGEST_STATISTIC 1024
#define SIGN PD_BIT(63)
#define CODEC_ZSTD 6
#define ZSTD_LEVEL 1
#define DATA_PAGE 0
#define DICTIONARY_PAGE 2

struct page_kind {
	unsigned type;
	enum pd_parquet_encoding encoding;
	size_t slots;
};

/* A column holds seconds as reals. */
static inline u64 rank_of(enum pd_value_kind kind, u64 bits)
{
	return pd_rank_of_number(kind == PD_SECONDS ? PD_REAL : kind, bits);
}

static void widen(u64 range[2], enum pd_value_kind kind, u64 bits)
{
	if (rank_of(kind, bits) < rank_of(kind, range[0]))
		range[0] = bits;
	if (rank_of(kind, bits) > rank_of(kind, range[1]))
		range[1] = bits;
}

static void note_number(struct pd_parquet_column *column, u64 bits)
{
	struct pd_chunk *chunk = &column->chunk;

	if (!chunk->has_range)
		chunk->range[0] = chunk->range[1] = bits;
	chunk->has_range = true;
	widen(chunk->range, column->kind, bits);
}

/* Notes the range of the page's numbers, and returns how wide it is. */
static u64 note_numbers(struct pd_parquet_column *column)
{
	u64 range[2] = { column->page.numbers.items[0], column->page.numbers.items[0] };

	pd_for_each(number, &column->page.numbers)
		widen(range, column->kind, *number);
	note_number(column, range[0]);
	note_number(column, range[1]);
	return range[1] - range[0];
}

static enum pd_parquet_encoding encode_values(struct pd_parquet_column *column,
					      struct pd_buffer *page)
{
	const struct pd_numbers *numbers = &column->page.numbers;
	enum pd_parquet_type type = pd_parquet_type_of(column->kind);

	if (!numbers->count || column->kind == PD_BYTES) {
		pd_buffer_append(page, pd_buffer_span(&column->page.bytes), column->job);
		return PD_PARQUET_PLAIN;
	}
	if (pd_parquet_is_indexed(column)) {
		pd_encode_indices(page, numbers, column->chunk.dictionary->size, column->job);
		return PD_PARQUET_DICTIONARY;
	}
	u64 width = note_numbers(column);

	if (type == PD_PARQUET_INT64 && column->rises && width < PD_PARQUET_DELTA_RANGE) {
		pd_encode_deltas(page, numbers, column->job);
		return PD_PARQUET_DELTA;
	}
	if (type == PD_PARQUET_BOOLEAN)
		pd_encode_booleans(page, numbers, column->job);
	else
		pd_encode_words(page, numbers->items, numbers->count, column->job);
	return PD_PARQUET_PLAIN;
}

static void describe_page(struct pd_thrift *header, struct page_kind kind, size_t size,
			  size_t packed_size)
{
	header->bytes.count = 0;
	pd_thrift_open(header, PD_THRIFT_ELEMENT);
	pd_thrift_i32(header, 1, kind.type);
	pd_thrift_i32(header, 2, size);
	pd_thrift_i32(header, 3, packed_size);
	pd_thrift_open(header, kind.type == DATA_PAGE ? 5 : 7);
	pd_thrift_i32(header, 1, kind.slots);
	pd_thrift_i32(header, 2, kind.encoding);
	if (kind.type == DATA_PAGE) {
		pd_thrift_i32(header, 3, PD_PARQUET_RLE); /* of definition levels */
		pd_thrift_i32(header, 4, PD_PARQUET_RLE); /* of repetition levels */
	}
	pd_thrift_close(header);
	pd_thrift_close(header);
}

static void pack_page(struct pd_pager *pager, struct pd_parquet_column *column,
		      struct page_kind kind, struct pd_span plain)
{
	struct pd_chunk *chunk = &column->chunk;
	struct pd_buffer *pages = kind.type == DATA_PAGE ? &chunk->pages : &chunk->dictionary_page;

	if (!pager->compressor && !(pager->compressor = pd_compressor_new(ZSTD_LEVEL, column->job)))
		return;
	struct pd_span packed = pd_compress(pager->compressor, plain, PD_FLUSH_END);

	pager->header.job = column->job;
	describe_page(&pager->header, kind, plain.size, packed.size);
	pd_buffer_append(pages, pd_buffer_span(&pager->header.bytes), column->job);
	pd_buffer_append(pages, packed, column->job);
	chunk->unpacked_size += pager->header.bytes.count + plain.size;
	chunk->encodings |= 1U << kind.encoding | 1U << PD_PARQUET_RLE;
}

void pd_pager_free(struct pd_pager *pager)
{
	pd_compressor_free(pager->compressor);
	pd_buffer_free(&pager->plain);
	pd_buffer_free(&pager->header.bytes);
}

bool pd_page_is_full(const struct pd_parquet_column *column)
{
	const struct pd_open_page *page = &column->page;

	return page->numbers.count >= PAGE_VALUES || page->slots >= PAGE_SLOTS ||
	       page->bytes.count + page->definitions.runs.count >= PAGE_BYTES;
}

void pd_close_page(struct pd_pager *pager, struct pd_parquet_column *column)
{
	struct pd_open_page *page = &column->page;
	struct pd_chunk *chunk = &column->chunk;
	struct pd_buffer *plain = &pager->plain;

	if (!page->slots || pd_failed(column->job))
		return;
	plain->count = 0;
	if (pd_parquet_repeats(column))
		pd_encode_levels(plain, &page->repetitions, column->job);
	pd_encode_levels(plain, &page->definitions, column->job);
	struct page_kind kind = { DATA_PAGE, encode_values(column, plain), page->slots };

	pack_page(pager, column, kind, pd_buffer_span(plain));
	chunk->slots += page->slots;
	chunk->values += page->numbers.count;
	chunk->has_left_dictionary =
		chunk->dictionary && chunk->dictionary->size > MOST_INDEXED_NUMBERS;
	page->slots = page->numbers.count = page->bytes.count = 0;
}

void pd_close_chunk(struct pd_pager *pager, struct pd_parquet_column *column)
{
	const struct pd_dictionary *dictionary = column->chunk.dictionary;

	pd_close_page(pager, column);
	if (!dictionary || !dictionary->size || pd_failed(column->job))
		return;
	pack_page(pager, column,
		  (struct page_kind){ DICTIONARY_PAGE, PD_PARQUET_PLAIN, dictionary->size },
		  pd_buffer_span(&dictionary->page));
	for (size_t i = 0; column->kind != PD_NAME && i < dictionary->size; i++)
		note_number(column,
			    pd_load_u64(dictionary->page.items + i * sizeof(u64), PD_LITTLE));
}

static void describe_statistics(const struct pd_parquet_column *column, struct pd_thrift *footer)
{
	const struct pd_chunk *chunk = &column->chunk;
	enum pd_parquet_type type = pd_parquet_type_of(column->kind);
	struct pd_span range[2] = { 0 };
	u8 numbers[2][sizeof(u64)];

	for (size_t i = 0; chunk->has_range && i < 2; i++) {
		u64 bits = chunk->range[i];

		/* The format wants a range that ends at zero to take in both of its signs. */
		if (type == PD_PARQUET_DOUBLE && !(bits & ~SIGN))
			bits = i ? 0 : SIGN;
		pd_store(numbers[i], sizeof(u64), bits, PD_LITTLE);
		range[i] = (struct pd_span){ numbers[i], type == PD_PARQUET_BOOLEAN ? 1 : 8 };
	}
	if (column->kind == PD_NAME && chunk->values)
		pd_dictionary_range(chunk->dictionary, range);
	pd_thrift_open(footer, 12);
	pd_thrift_i64(footer, 3, chunk->slots - chunk->values);
	if (range[0].data && PD_MAX(range[0].size, range[1].size) <= LONGEST_STATISTIC) {
		pd_thrift_binary(footer, 5, range[1]);
		pd_thrift_binary(footer, 6, range[0]);
	}
	pd_thrift_close(footer);
}

/* A ColumnChunk, around its ColumnMetaData. Any dictionary lies between the two offsets. */
static void describe_chunk(const struct pd_parquet_column *column, u64 start, u64 data_start,
			   struct pd_thrift *footer)
{
	const struct pd_chunk *chunk = &column->chunk;
	size_t depth = 0;

	while (depth < PD_COUNT(column->path) && column->path[depth])
		depth++;
	pd_thrift_open(footer, PD_THRIFT_ELEMENT);
	pd_thrift_i64(footer, 2, 0); /* an offset that is required, and no longer used */
	pd_thrift_open(footer, 3);
	pd_thrift_i32(footer, 1, pd_parquet_type_of(column->kind));
	pd_thrift_list(footer, 2, PD_THRIFT_I32, pd_count_bits(chunk->encodings));
	for (unsigned encoding = 0; chunk->encodings >> encoding; encoding++)
		if (chunk->encodings >> encoding & 1)
			pd_thrift_i32(footer, PD_THRIFT_ELEMENT, encoding);
	pd_thrift_list(footer, 3, PD_THRIFT_BINARY, depth);
	for (size_t i = 0; i < depth; i++)
		pd_thrift_binary(footer, PD_THRIFT_ELEMENT, pd_span_of(column->path[i]));
	pd_thrift_i32(footer, 4, CODEC_ZSTD);
	pd_thrift_i64(footer, 5, chunk->slots);
	pd_thrift_i64(footer, 6, chunk->unpacked_size);
	pd_thrift_i64(footer, 7, data_start - start + chunk->pages.count);
	pd_thrift_i64(footer, 9, data_start);
	if (start != data_start)
		pd_thrift_i64(footer, 11, start);
	describe_statistics(column, footer);
	pd_thrift_close(footer);
	pd_thrift_close(footer);
}

u64 pd_write_chunk(struct pd_output *output, struct pd_parquet_column *column,
		   struct pd_thrift *footer)
{
	struct pd_chunk *chunk = &column->chunk;
	u64 start = pd_output_offset(output);

	if (pd_failed(column->job))
		return 0;
	pd_output_write(output, pd_buffer_span(&chunk->dictionary_page));
	describe_chunk(column, start, pd_output_offset(output), footer);
	pd_output_write(output, pd_buffer_span(&chunk->pages));
	u64 size = chunk->unpacked_size;

	pd_parquet_clear_chunk(column);
	return size;
}

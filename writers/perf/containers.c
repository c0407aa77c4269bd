#include "writers/perf/containers.h"

#include "format/layout/container.h"

#define MAGIC 0x32454c4946524550 /* "PERFILE2" in a little-endian file */

static void put_number(struct pd_binary_sink *sink, size_t size, u64 number)
{
	pd_walk_number(&(struct pd_walk){ .sink = &sink->end }, PD_ITEM_UNSIGNED, NULL, size,
		       number);
}

static void put_pair(struct pd_binary_sink *sink, u64 first, u64 second)
{
	put_number(sink, 8, first);
	put_number(sink, 8, second);
}

/* perf 7.2 refuses a record whose size is no multiple of 8. */
static size_t padded_size(size_t size)
{
	return size + -size % 8;
}

static void put_padded(struct pd_binary_sink *sink, struct pd_span bytes)
{
	pd_buffer_append(sink->bytes, bytes, sink->job);
	pd_buffer_append_zeros(sink->bytes, -bytes.size % 8, sink->job);
}

static void put_attr(struct pd_binary_sink *sink, struct pd_attr attr)
{
	pd_describe_attr(&(struct pd_walk){ .sink = &sink->end }, &attr, 0);
}

static void put_ids(struct pd_binary_sink *sink, const struct pd_event *event)
{
	pd_for_each(id, &event->ids)
		put_number(sink, 8, *id);
}

static u64 attrs_size(const struct pd_header *header)
{
	return (u64)header->events.count * (pd_header_attr_size(header) + PD_SECTION_SIZE);
}

u64 pd_file_head_size(const struct pd_header *header)
{
	return PD_FILE_HEADER_SIZE + header->events_by_id.count * sizeof(u64) + attrs_size(header);
}

bool pd_put_file_head(struct pd_buffer *bytes, const struct pd_header *normal,
		      const struct pd_stored_features *features, u64 data_size)
{
	struct pd_binary_sink sink = pd_binary_sink(bytes, normal->order, normal->job);
	u64 bitmap[PD_FEATURE_LIMIT / 64] = { 0 }, ids_at = PD_FILE_HEADER_SIZE;
	u64 data_at = pd_file_head_size(normal);

	for (size_t i = 0; i < features->count; i++)
		bitmap[features->items[i].id / 64] |= PD_BIT(features->items[i].id % 64);
	put_pair(&sink, MAGIC, PD_FILE_HEADER_SIZE);
	put_number(&sink, 8, pd_header_attr_size(normal) + PD_SECTION_SIZE);
	put_pair(&sink, data_at - attrs_size(normal), attrs_size(normal));
	put_pair(&sink, data_at, data_size);
	put_pair(&sink, 0, 0); /* the obsolete table of event types */
	for (size_t i = 0; i < PD_COUNT(bitmap); i++)
		put_number(&sink, 8, bitmap[i]);
	pd_for_each(event, &normal->events)
		put_ids(&sink, *event);
	pd_for_each(event, &normal->events) {
		put_attr(&sink, (*event)->attr);
		put_pair(&sink, ids_at, (*event)->ids.count * sizeof(u64));
		ids_at += (*event)->ids.count * sizeof(u64);
	}
	return !pd_failed(normal->job);
}

bool pd_put_feature_table(struct pd_buffer *bytes, const struct pd_header *normal,
			  const struct pd_stored_features *features, u64 offset)
{
	struct pd_binary_sink sink = pd_binary_sink(bytes, normal->order, normal->job);

	offset += features->count * PD_SECTION_SIZE;
	for (size_t i = 0; i < features->count; i++) {
		put_pair(&sink, offset, features->items[i].bytes.size);
		offset += features->items[i].bytes.size;
	}
	return !pd_failed(normal->job);
}

bool pd_put_annex(struct pd_buffer *bytes, const struct pd_header *normal,
		  const struct pd_stored_features *features)
{
	struct pd_binary_sink sink = pd_binary_sink(bytes, normal->order, normal->job);
	size_t start = bytes->count;

	for (size_t i = 0; i < features->count; i++) {
		put_pair(&sink, features->items[i].id, features->items[i].bytes.size);
		put_padded(&sink, features->items[i].bytes);
	}
	put_number(&sink, 8, bytes->count - start);
	pd_buffer_append(bytes, pd_span_of(PD_ANNEX_MAGIC), normal->job);
	return !pd_failed(normal->job);
}

static void put_record_header(struct pd_binary_sink *sink, u32 type, size_t body_size)
{
	struct pd_record record = { type, .order = (u8)sink->order, .body.size = body_size };
	u8 *room = pd_buffer_extend(sink->bytes, PD_RECORD_HEADER_SIZE, sink->job);

	if (room)
		pd_store_record_header(room, &record);
}

/* In a pipe, perf reads an attr of its own size, and would take the ids for a shorter one's end. */
static bool put_attr_record(struct pd_binary_sink *sink, const struct pd_event *event)
{
	struct pd_attr attr = event->attr;

	attr.size = PD_MAX(attr.size, PD_ATTR_SIZE_PERF_6_1);
	size_t size = attr.size + event->ids.count * sizeof(u64);

	if (size > PD_MAX_BODY_SIZE)
		return pd_fail(sink->job, PD_BAD_USAGE,
			       "an event has %zu ids, more than a pipe's attr record can hold; "
			       "write to a file with -o",
			       event->ids.count);
	put_record_header(sink, PD_RECORD_ATTR, size);
	put_attr(sink, attr);
	put_ids(sink, event);
	return true;
}

/* The entries of the table are records but for their type and padding. */
static void put_build_id_records(struct pd_binary_sink *sink, struct pd_span table)
{
	while (table.size) {
		size_t size = pd_load_u16(table.data + 6, sink->order);

		put_number(sink, 4, PD_RECORD_BUILD_ID);
		put_number(sink, 2, pd_load_u16(table.data + 4, sink->order));
		put_number(sink, 2, padded_size(size));
		put_padded(sink, (struct pd_span){ table.data + PD_RECORD_HEADER_SIZE,
						   size - PD_RECORD_HEADER_SIZE });
		table = pd_span_after(table, size);
	}
}

static void put_tracing_data(struct pd_binary_sink *sink, struct pd_span data)
{
	put_record_header(sink, PD_RECORD_TRACING_DATA, 8);
	put_number(sink, 4, data.size);
	put_number(sink, 4, 0);
	pd_buffer_append(sink->bytes, data, sink->job);
}

static void put_pieces(struct pd_binary_sink *sink, struct pd_stored_feature feature)
{
	const size_t most = (PD_MAX_BODY_SIZE - PD_PIECE_HEADER_SIZE) & ~(size_t)7;

	do {
		struct pd_span piece = { feature.bytes.data, PD_MIN(feature.bytes.size, most) };

		feature.bytes = pd_span_after(feature.bytes, piece.size);
		put_record_header(sink, PD_RECORD_FINISHED_ROUND,
				  PD_PIECE_HEADER_SIZE + piece.size);
		pd_buffer_append(sink->bytes, pd_span_of(PD_PIECE_MAGIC), sink->job);
		put_number(sink, 4, feature.id);
		put_number(sink, 4, feature.bytes.size > 0);
		pd_buffer_append(sink->bytes, piece, sink->job);
	} while (feature.bytes.size);
}

/* perf would take zeros after an early, shorter form of the topology for the rest of it. */
static bool may_be_padded(const struct pd_header *normal, u32 id)
{
	struct pd_feature_fields fields;

	if (!pd_header_feature(normal, id)) /* the container's own */
		return true;
	return pd_header_read_feature(normal, id, &fields) &&
	       (id != PD_FEATURE_CPU_TOPOLOGY || fields.has_dies);
}

static bool fits_feature_record(const struct pd_header *normal, struct pd_stored_feature feature)
{
	if (!feature.bytes.size) /* any other would be taken for the end of the features */
		return feature.id == PD_FEATURE_BRANCH_STACK || feature.id == PD_FEATURE_STAT;
	return feature.id && feature.id < PD_FIRST_NEWER_FEATURE &&
	       padded_size(feature.bytes.size) <= PD_MAX_BODY_SIZE - sizeof(u64) &&
	       (feature.bytes.size % 8 == 0 || may_be_padded(normal, feature.id));
}

/* False if perf has no record for it. */
static bool put_feature_records(struct pd_binary_sink *sink, const struct pd_header *normal,
				struct pd_stored_feature feature)
{
	if (feature.id == PD_FEATURE_BUILD_ID) {
		put_build_id_records(sink, feature.bytes);
	} else if (feature.id == PD_FEATURE_TRACING_DATA) {
		put_tracing_data(sink, feature.bytes);
	} else if (fits_feature_record(normal, feature)) {
		put_record_header(sink, PD_RECORD_FEATURE,
				  sizeof(u64) + padded_size(feature.bytes.size));
		put_number(sink, 8, feature.id);
		put_padded(sink, feature.bytes);
	} else {
		return false;
	}
	return true;
}

bool pd_put_pipe_head(struct pd_buffer *bytes, const struct pd_header *normal,
		      const struct pd_stored_features *features)
{
	struct pd_binary_sink sink = pd_binary_sink(bytes, normal->order, normal->job);
	PD_SCOPED(pd_buffer_free) struct pd_buffer annex = { 0 };
	struct pd_stored_features annexed = { 0 };

	put_pair(&sink, MAGIC, PD_PIPE_HEADER_SIZE);
	pd_for_each(event, &normal->events)
		if (!put_attr_record(&sink, *event))
			return false;
	for (size_t i = 0; i < features->count; i++)
		if (!put_feature_records(&sink, normal, features->items[i]))
			annexed.items[annexed.count++] = features->items[i];
	if (pd_put_annex(&annex, normal, &annexed))
		put_pieces(&sink, (struct pd_stored_feature){ PD_FEATURE_PDCONV_ANNEX,
							      pd_buffer_span(&annex) });
	return !pd_failed(normal->job);
}

#include "analyze/symbols/stored/encoder.h"

#include "analyze/lines/origin.h"
#include "analyze/symbols/stored/stored.h"
#include "format/base/varint.h"

struct encoder {
	struct pd_buffer *bytes;
	struct pd_hash texts; /* the reference to each that was written, by name id */
	struct pd_error *error;
};

static void put_number(struct encoder *encoder, u64 number)
{
	pd_append_varint(encoder->bytes, number, encoder->error);
}

static void put_bytes(struct encoder *encoder, struct pd_span bytes)
{
	put_number(encoder, bytes.size);
	pd_buffer_append(encoder->bytes, bytes, encoder->error);
}

static void put_text(struct encoder *encoder, const struct pd_name *text)
{
	struct pd_hash_entry *known =
		text ? pd_hash_add(&encoder->texts, text->id, 0, encoder->error) : NULL;

	if (!known || known->number) {
		put_number(encoder, known ? known->number : PD_NO_TEXT);
		return;
	}
	known->number = PD_FIRST_EARLIER_TEXT + encoder->texts.count - 1;
	put_number(encoder, PD_NEW_TEXT);
	put_bytes(encoder, pd_name_span(text));
}

static void put_build_id(struct encoder *encoder, const struct pd_build_id *id)
{
	put_bytes(encoder, (struct pd_span){ id->bytes, id->size });
}

/* No instruction is longer than 15 bytes, so two sizes share a byte. */
static void put_instruction_sizes(struct encoder *encoder, struct pd_span sizes)
{
	put_number(encoder, (sizes.size + 1) / 2);
	for (size_t i = 0; i < sizes.size; i += 2) {
		u8 second = i + 1 < sizes.size ? sizes.data[i + 1] : 0;

		(void)pd_push(encoder->bytes, (u8)(sizes.data[i] | second << 4), encoder->error);
	}
}

static int compare_starts(const void *first, const void *second)
{
	return PD_COMPARE(((const struct pd_touched_symbol *)first)->start,
			  ((const struct pd_touched_symbol *)second)->start);
}

static void put_symbols(struct encoder *encoder, struct pd_touched_image *touched)
{
	u64 previous = 0;

	if (touched->symbols.count)
		qsort(touched->symbols.items, touched->symbols.count,
		      sizeof(*touched->symbols.items), compare_starts);
	put_number(encoder, touched->symbols.count);
	pd_for_each(entry, &touched->symbols) {
		put_number(encoder, entry->start - previous);
		put_number(encoder, entry->symbol->size);
		put_bytes(encoder, pd_span_of(entry->symbol->linked_name));
		put_instruction_sizes(encoder, entry->instruction_sizes);
		previous = entry->start;
	}
}

static void put_origin(struct encoder *encoder, const struct pd_code_origin *origin)
{
	put_number(encoder, origin->has_inlines);
	put_number(encoder, origin->depth);
	for (u32 i = 0; i < origin->depth; i++) {
		put_text(encoder, origin->levels[i].function);
		put_text(encoder, origin->levels[i].source.file);
		put_number(encoder, origin->levels[i].source.line);
	}
}

static int compare_offsets(const void *first, const void *second)
{
	return PD_COMPARE(*(const u64 *)first, *(const u64 *)second);
}

static void put_origins(struct encoder *encoder, const struct pd_hash *origins)
{
	PD_AUTO_FREE u64 *offsets = pd_alloc(origins->count, sizeof(u64), encoder->error);
	size_t count = 0;

	if (!offsets)
		return;
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(origins, entry));)
		if (entry->pointer)
			offsets[count++] = entry->key;
	qsort(offsets, count, sizeof(u64), compare_offsets);
	put_number(encoder, count);
	for (size_t i = 0; i < count; i++) {
		put_number(encoder, offsets[i] - (i ? offsets[i - 1] : 0));
		put_origin(encoder, pd_hash_get(origins, offsets[i], 0));
	}
}

static void put_object(struct encoder *encoder, struct pd_touched_image *touched)
{
	const struct pd_image *image = touched->image;

	put_number(encoder, image->identity.kind);
	put_number(encoder, image->identity.cpumode);
	put_text(encoder, image->identity.path);
	put_number(encoder, image->identity.instance);
	put_number(encoder, image->inode.generation);
	put_build_id(encoder, &image->identity.build_id);
	put_text(encoder, image->object.name);
	put_build_id(encoder, &image->file_build_id);
	put_number(encoder, image->object.has_only_exports
				    ? 2
				    : image->object.status == PD_SYMBOLS_STRIPPED);
	put_symbols(encoder, touched);
	put_origins(encoder, &image->origins);
}

bool pd_encode_embedded(struct pd_buffer *bytes, struct pd_touched_image *const *images,
			size_t count, struct pd_error *error)
{
	struct encoder encoder = { bytes, .error = error };

	put_number(&encoder, PD_EMBEDDED_VERSION);
	put_number(&encoder, count);
	for (size_t i = 0; i < count; i++)
		put_object(&encoder, images[i]);
	pd_hash_free(&encoder.texts);
	return !pd_failed(error);
}

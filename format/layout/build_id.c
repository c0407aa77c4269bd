#include "format/layout/build_id.h"

#include "format/base/digits.h"

#define PATH_ALIGNMENT 64

struct pd_build_id pd_build_id_of(struct pd_span bytes)
{
	struct pd_build_id id = { .size = (u8)PD_MIN(bytes.size, PD_BUILD_ID_MAX) };

	if (id.size)
		memcpy(id.bytes, bytes.data, id.size);
	return id;
}

bool pd_build_ids_match(const struct pd_build_id *first, const struct pd_build_id *second)
{
	return first->size && second->size && !memcmp(first->bytes, second->bytes, PD_BUILD_ID_MAX);
}

const char *pd_build_id_text(const struct pd_build_id *id, char text[PD_BUILD_ID_TEXT_SIZE])
{
	*pd_put_hex_bytes(text, (struct pd_span){ id->bytes, id->size }) = 0;
	return text;
}

void pd_describe_build_id(struct pd_walk *walk, struct pd_build_id *id)
{
	struct pd_span bytes = { id->bytes, PD_BUILD_ID_MAX };

	pd_walk_span(walk, PD_ITEM_BYTES, "build_id", PD_BUILD_ID_MAX, &bytes);
	memmove(id->bytes, bytes.data, PD_MIN(bytes.size, PD_BUILD_ID_MAX));
}

void pd_describe_build_id_body(struct pd_walk *walk, struct pd_build_id_entry *entry)
{
	pd_walk_s32(walk, "pid", &entry->pid);
	pd_describe_build_id(walk, &entry->id);
	if (entry->misc & PD_MISC_BUILD_ID_SIZE) {
		pd_walk_u8(walk, "build_id_size", &entry->id.size);
		pd_walk_reserved(walk, 3);
	} else {
		entry->id.size = PD_BUILD_ID_MAX;
		pd_walk_reserved(walk, 4);
	}
	if (entry->id.size > PD_BUILD_ID_MAX)
		pd_walk_misfit(walk, "build_id_size");
	pd_walk_span(walk, PD_ITEM_TEXT, "filename", PATH_ALIGNMENT, &entry->path);
}

void pd_describe_build_id_entry(struct pd_walk *walk, struct pd_build_id_entry *entry)
{
	struct pd_item size = { .kind = PD_ITEM_SIZED, .name = "size" };

	pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
	pd_walk_reserved(walk, 4); /* the record type, which writers leave to chance */
	pd_walk_u16(walk, "misc", &entry->misc);
	pd_walk_item(walk, &size);
	pd_describe_build_id_body(walk, entry);
	size.kind = PD_ITEM_SIZED_END;
	pd_walk_item(walk, &size);
	pd_walk_end(walk);
}

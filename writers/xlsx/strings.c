#include "writers/xlsx/strings.h"

/* Past this, the texts so far are forgotten, and one that comes again is stored again. */
#define RECENT_LIMIT (48 << 20)
#define ENTRY_COST 128 /* in a table that has just grown */

#define TEXT_START "<t xml:space=\"preserve\">"

struct recent_text {
	u64 number;
	u8 bytes[];
};

struct pd_span pd_string_item(struct pd_strings *strings, struct pd_span text)
{
	struct pd_job *job = strings->target->job;
	struct pd_buffer *item = &strings->item;
	bool has_runs =
		pd_xlsx_escape(&strings->escaped, text, "</t></r><r>" TEXT_START, strings->target);

	item->count = 0;
	pd_buffer_append(item, pd_span_of(has_runs ? "<r>" TEXT_START : TEXT_START), job);
	pd_buffer_append(item, pd_buffer_span(&strings->escaped), job);
	pd_buffer_append(item, pd_span_of(has_runs ? "</t></r>" : "</t>"), job);
	return pd_buffer_span(item);
}

static void spool(struct pd_strings *strings, struct pd_span xml)
{
	pd_spool_append(&strings->items, xml.data, xml.size);
}

static u64 add_item(struct pd_strings *strings, struct pd_span text)
{
	/* openpyxl, and so pandas, deletes this from every shared string. */
	if (memmem(text.data, text.size, "x005F_", strlen("x005F_")))
		return PD_UNSHARED;
	spool(strings, pd_span_of("<si>"));
	spool(strings, pd_string_item(strings, text));
	spool(strings, pd_span_of("</si>"));
	return strings->count++;
}

static void forget_recent(struct pd_strings *strings)
{
	pd_hash_free(&strings->recent);
	pd_arena_free(&strings->recent_storage);
	strings->recent_size = 0;
}

u64 pd_share_text(struct pd_strings *strings, struct pd_span text)
{
	struct pd_job *job = strings->target->job;

	if (strings->recent_size > RECENT_LIMIT)
		forget_recent(strings);
	struct pd_hash_entry *entry =
		pd_hash_add(&strings->recent, pd_hash_bytes(text), text.size, job);
	struct recent_text *recent = entry ? entry->pointer : NULL;

	if (recent && !memcmp(recent->bytes, text.data, text.size))
		return recent->number;
	recent = pd_arena_alloc(&strings->recent_storage, sizeof(*recent) + text.size, job);
	if (!entry || !recent)
		return PD_UNSHARED;
	entry->pointer = recent;
	strings->recent_size += ENTRY_COST + text.size;
	memcpy(recent->bytes, text.data, text.size);
	recent->number = add_item(strings, text);
	return recent->number;
}

u64 pd_share_name(struct pd_strings *strings, const struct pd_name *name)
{
	while (strings->by_name.count <= name->id)
		if (!pd_push(&strings->by_name, 0, strings->target->job))
			return PD_UNSHARED;
	u64 *known = &strings->by_name.items[name->id];

	if (!*known)
		*known = pd_share_text(strings, pd_name_span(name)) + 1;
	return *known - 1;
}

void pd_strings_write(struct pd_strings *strings, struct pd_zip *zip)
{
	pd_zip_print(zip, PD_XML "<sst" PD_XMLNS ">");
	pd_output_write_spool(zip->piece, &strings->items);
	pd_zip_print(zip, "</sst>");
	pd_zip_add(zip, "xl/sharedStrings.xml");
}

void pd_strings_free(struct pd_strings *strings)
{
	forget_recent(strings);
	pd_spool_close(&strings->items);
	pd_free(strings->by_name.items);
	pd_buffer_free(&strings->escaped);
	pd_buffer_free(&strings->item);
}

#include "writers/parquet/dictionary.h"

#include "format/base/cursor.h"
#include "format/base/text.h"
#include "writers/parquet/encodings.h"

#define FIRST_SLOT_BITS 8
#define CACHED_SLOT_BITS 11
/* An estimate that is the same on every host, since it decides where row groups end. */
#define BYTES_PER_KEY 48

static struct pd_dictionary_slot *first_slot(const struct pd_dictionary *dictionary, u64 bits)
{
	return dictionary->slots + (bits * 0x9e3779b97f4a7c15 >> (64 - dictionary->slot_bits));
}

/* The slot that has @bits, or the free one where they belong. */
static inline struct pd_dictionary_slot *find_slot(const struct pd_dictionary *dictionary, u64 bits)
{
	struct pd_dictionary_slot *slot = first_slot(dictionary, bits);

	while (slot->bits != bits && slot->place)
		if (++slot == dictionary->slots + PD_BIT(dictionary->slot_bits))
			slot = dictionary->slots;
	return slot;
}

static bool resize(struct pd_dictionary *dictionary, unsigned slot_bits)
{
	struct pd_dictionary_slot *old = dictionary->slots;
	struct pd_dictionary_slot *slots =
		pd_alloc((size_t)1 << slot_bits, sizeof(*slots), dictionary->job);
	size_t old_count = old ? (size_t)1 << dictionary->slot_bits : 0;

	if (!slots)
		return false;
	dictionary->slots = slots;
	dictionary->slot_bits = slot_bits;
	for (size_t i = 0; i < old_count; i++)
		if (old[i].place)
			*find_slot(dictionary, old[i].bits) = old[i];
	pd_free(old);
	return true;
}

struct pd_dictionary *pd_dictionary_new(struct pd_job *job)
{
	struct pd_dictionary *dictionary = pd_new(struct pd_dictionary, job);

	if (!dictionary)
		return NULL;
	dictionary->job = job;
	if (resize(dictionary, FIRST_SLOT_BITS))
		return dictionary;
	pd_free(dictionary);
	return NULL;
}

void pd_dictionary_free(struct pd_dictionary *dictionary)
{
	if (!dictionary)
		return;
	pd_free(dictionary->slots);
	pd_hash_free(&dictionary->texts);
	pd_buffer_free(&dictionary->page);
	pd_buffer_free(&dictionary->plain);
	pd_buffer_free(&dictionary->valid);
	pd_free(dictionary);
}

static struct pd_span text_at(const struct pd_dictionary *dictionary, size_t offset)
{
	const u8 *length = dictionary->page.items + offset;

	return (struct pd_span){ length + sizeof(u32), pd_load_u32(length, PD_LITTLE) };
}

static int compare_texts(struct pd_span first, struct pd_span second)
{
	int order = memcmp(first.data, second.data, PD_MIN(first.size, second.size));

	return order ? order : PD_COMPARE(first.size, second.size);
}

/* A hash entry's number has the index plus one, and above that where the text starts. */
u32 pd_dictionary_add_text(struct pd_dictionary *dictionary, struct pd_value value)
{
	struct pd_job *job = dictionary->job;

	dictionary->plain.count = dictionary->valid.count = 0;
	pd_append_value(&dictionary->plain, value, '.', job);
	pd_append_utf8(&dictionary->valid, pd_buffer_span(&dictionary->plain), job);
	struct pd_span text = pd_buffer_span(&dictionary->valid);
	u64 hash = pd_hash_bytes(text);

	for (u64 collisions = 0; !pd_failed(job); collisions++) {
		struct pd_hash_entry *entry =
			pd_hash_add(&dictionary->texts, hash, collisions, job);

		if (entry && !entry->number) {
			entry->number = (u64)dictionary->page.count << 32 | ++dictionary->size;
			pd_encode_bytes(&dictionary->page, text, job);
			return dictionary->size - 1;
		}
		if (entry && !compare_texts(text_at(dictionary, entry->number >> 32), text))
			return (u32)entry->number - 1;
	}
	return 0;
}

static PD_RARE u32 add_new(struct pd_dictionary *dictionary, struct pd_value value)
{
	u64 bits = pd_value_bits(value);

	if (dictionary->slots_used >= PD_BIT(dictionary->slot_bits) / 2 &&
	    !resize(dictionary, dictionary->slot_bits + 1))
		return 0;
	u32 index = value.kind == PD_NAME ? pd_dictionary_add_text(dictionary, value)
					  : dictionary->size++;

	if (value.kind != PD_NAME)
		pd_encode_words(&dictionary->page, &bits, 1, dictionary->job);
	*find_slot(dictionary, bits) = (struct pd_dictionary_slot){ bits, index + 1 };
	dictionary->slots_used++;
	return index;
}

size_t pd_dictionary_add_run(struct pd_dictionary *dictionary, enum pd_value_kind kind,
			     const struct pd_value *values, size_t count, u64 *indices)
{
	size_t i = 0;

	if (dictionary->slot_bits > CACHED_SLOT_BITS)
		for (size_t ahead = 0; ahead < count && values[ahead].kind == kind; ahead++)
			__builtin_prefetch(first_slot(dictionary, pd_value_bits(values[ahead])));
	for (; i < count && values[i].kind == kind; i++) {
		u32 place = find_slot(dictionary, pd_value_bits(values[i]))->place;

		indices[i] = place ? place - 1 : add_new(dictionary, values[i]);
	}
	return i;
}

size_t pd_dictionary_memory(const struct pd_dictionary *dictionary)
{
	return dictionary->page.count +
	       (dictionary->slots_used + dictionary->texts.count) * BYTES_PER_KEY;
}

void pd_dictionary_range(const struct pd_dictionary *dictionary, struct pd_span range[2])
{
	range[0] = range[1] = text_at(dictionary, 0);
	for (size_t at = 0; at < dictionary->page.count;) {
		struct pd_span text = text_at(dictionary, at);

		if (compare_texts(text, range[0]) < 0)
			range[0] = text;
		if (compare_texts(text, range[1]) > 0)
			range[1] = text;
		at += sizeof(u32) + text.size;
	}
}

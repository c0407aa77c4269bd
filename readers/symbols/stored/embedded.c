/* Reading what --embed-symbols wrote. */
#include "format/base/varint.h"
#include "readers/lines/location.h"
#include "readers/symbols/stored/stored.h"

#include <inttypes.h>

struct reading {
	struct pd_cursor cursor;
	struct pd_capture *capture;
	PD_VECTOR(const struct pd_name *) texts;
};

static bool is_sound(const struct reading *reading)
{
	return !reading->cursor.overrun && !pd_failed(reading->capture->job);
}

static u64 take_at_most(struct reading *reading, u64 limit)
{
	u64 number = pd_take_varint(&reading->cursor);

	reading->cursor.overrun |= number > limit;
	return number > limit ? 0 : number;
}

/* Of things that take a byte or more each. */
static size_t take_count(struct reading *reading)
{
	return (size_t)take_at_most(reading,
				    PD_MIN(pd_cursor_left(&reading->cursor), INT32_MAX / 64));
}

static struct pd_span take_bytes(struct reading *reading)
{
	return pd_take_bytes(&reading->cursor, pd_take_varint(&reading->cursor));
}

static const struct pd_name *take_text(struct reading *reading)
{
	u64 reference = take_at_most(reading, PD_NEW_TEXT + reading->texts.count);

	if (reference == PD_NO_TEXT)
		return NULL;
	if (reference != PD_NEW_TEXT)
		return reading->texts.items[reference - PD_FIRST_EARLIER_TEXT];
	const struct pd_name *text = pd_intern(reading->capture->job, take_bytes(reading));

	return text && pd_push(&reading->texts, text, reading->capture->job) ? text : NULL;
}

static void take_instruction_sizes(struct reading *reading, struct pd_stored *stored, u64 start)
{
	struct pd_capture *capture = reading->capture;
	PD_SCOPED(pd_buffer_free) struct pd_buffer sizes = { 0 };
	struct pd_span pairs = take_bytes(reading);

	for (size_t i = 0; i < 2 * pairs.size; i++) {
		u8 size = pairs.data[i / 2] >> (i % 2 * 4) & 15;

		if (!size || !pd_push(&sizes, size, capture->job))
			break;
	}
	if (sizes.count)
		pd_hash_put(&stored->instruction_sizes, start, 0,
			    (void *)pd_intern(capture->job, pd_buffer_span(&sizes)), capture->job);
}

static void take_symbols(struct reading *reading, struct pd_stored *stored)
{
	struct pd_symtab_entry entry = { 0 };

	for (size_t left = take_count(reading); left && is_sound(reading); left--) {
		entry.start += pd_take_varint(&reading->cursor);
		entry.size = (u32)take_at_most(reading, UINT32_MAX);
		pd_symtab_add(&stored->symtab, entry, take_bytes(reading), "",
			      reading->capture->job);
		take_instruction_sizes(reading, stored, entry.start);
	}
	pd_symtab_seal(&stored->symtab);
}

static struct pd_location *take_location(struct reading *reading)
{
	bool has_inlines = take_at_most(reading, 1);
	u32 depth = (u32)take_count(reading);

	reading->cursor.overrun |= !depth;
	struct pd_location *location = depth ? pd_location_new(reading->capture, depth) : NULL;

	if (!location)
		return NULL;
	location->has_inlines = has_inlines;
	for (u32 i = 0; i < depth; i++) {
		location->levels[i].function = take_text(reading);
		location->levels[i].source.file = take_text(reading);
		location->levels[i].source.line = (u32)take_at_most(reading, UINT32_MAX);
	}
	return location;
}

static void take_locations(struct reading *reading, struct pd_stored *stored)
{
	u64 offset = 0;

	for (size_t left = take_count(reading); left && is_sound(reading); left--) {
		offset += pd_take_varint(&reading->cursor);
		pd_hash_put(&stored->locations, offset, 0, take_location(reading),
			    reading->capture->job);
	}
}

static void take_dso(struct reading *reading, struct pd_store *store, struct pd_stored *stored)
{
	struct pd_job *job = reading->capture->job;
	struct pd_identity identity = { .kind = (u8)take_at_most(reading, PD_DSO_JIT) };

	identity.cpumode = (u8)take_at_most(reading, PD_CPUMODE_COUNT - 1);
	identity.path = take_text(reading);
	identity.instance = pd_take_varint(&reading->cursor);
	u64 generation = pd_take_varint(&reading->cursor);

	identity.build_id = pd_build_id_of(take_bytes(reading));
	stored->name = take_text(reading);
	stored->build_id = pd_build_id_of(take_bytes(reading));
	u64 stripped = take_at_most(reading, PD_ONLY_EXPORTS);

	stored->is_stripped = stripped == PD_STRIPPED;
	stored->has_only_exports = stripped == PD_ONLY_EXPORTS;
	take_symbols(reading, stored);
	take_locations(reading, stored);
	reading->cursor.overrun |= !identity.path || !stored->name;
	if (!is_sound(reading))
		return;
	u64 key = pd_identity_key(&identity);

	/* A dso may not have learnt its generation yet; only the first of its kind can be so. */
	if (!pd_hash_find(&store->by_identity, key, 0))
		pd_hash_put(&store->by_identity, key, 0, stored, job);
	pd_hash_put(&store->by_identity, key, generation, stored, job);
}

static void take_history(struct reading *reading, struct pd_code_history *history)
{
	struct pd_job *job = reading->capture->job;
	struct pd_placement placement = { 0 };

	for (size_t left = take_count(reading); left && is_sound(reading); left--) {
		placement.time += pd_take_varint(&reading->cursor);
		placement.start = pd_take_varint(&reading->cursor);
		placement.size = (u32)take_at_most(reading, UINT32_MAX);
		placement.offset = pd_take_varint(&reading->cursor) - 1;
		if (is_sound(reading))
			pd_history_add(history, placement, job);
	}
	pd_history_seal(history, job);
}

/* The list is left out where it would be empty. Each object has one item at most. */
static void take_jit_details(struct reading *reading, struct pd_store *store)
{
	size_t left = pd_cursor_left(&reading->cursor) ? take_count(reading) : 0;

	for (u64 next = 0; left && is_sound(reading); left--) {
		u64 index = pd_take_varint(&reading->cursor);

		reading->cursor.overrun |= index < next || index >= store->all.count;
		if (!is_sound(reading))
			return;
		struct pd_stored *stored = store->all.items[index];
		u64 doubt = take_at_most(reading, PD_OTHER_CLOCK);

		stored->has_overlap = doubt == PD_OVERLAPPING_LINES;
		stored->history.is_approximate = doubt == PD_OTHER_CLOCK;
		take_history(reading, &stored->history);
		next = index + 1;
	}
}

void pd_read_embedded(struct pd_store *store, struct pd_capture *capture)
{
	const struct pd_feature *feature =
		pd_header_feature(&capture->header, PD_FEATURE_PDCONV_SYMBOLS);

	if (!feature)
		return;
	struct reading reading = { pd_cursor_over(pd_buffer_span(&feature->bytes), PD_LITTLE),
				   .capture = capture };
	u64 version = pd_take_varint(&reading.cursor);

	if (version > PD_EMBEDDED_VERSION) {
		pd_capture_warn(capture,
				"its embedded symbols are of version %" PRIu64
				", which takes a newer pdconv",
				version);
		return;
	}
	reading.cursor.overrun |= !version;
	for (size_t left = take_count(&reading); left && is_sound(&reading); left--) {
		struct pd_stored *stored = pd_store_add(store, capture);

		if (stored)
			take_dso(&reading, store, stored);
	}
	take_jit_details(&reading, store);
	if (reading.cursor.overrun)
		pd_capture_damage(capture, PD_NO_OFFSET,
				  "its embedded symbols are damaged, so some names may be missing");
	pd_free(reading.texts.items);
}

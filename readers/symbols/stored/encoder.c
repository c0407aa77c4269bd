#include "readers/symbols/stored/encoder.h"

#include "format/base/varint.h"
#include "readers/lines/location.h"
#include "readers/symbols/jit/jit.h"

struct encoder {
	struct pd_buffer *bytes;
	struct pd_hash texts; /* the reference to each that was written, by name id */
	struct pd_job *job;
};

static void put_number(struct encoder *encoder, u64 number)
{
	pd_append_varint(encoder->bytes, number, encoder->job);
}

static void put_bytes(struct encoder *encoder, struct pd_span bytes)
{
	put_number(encoder, bytes.size);
	pd_buffer_append(encoder->bytes, bytes, encoder->job);
}

static void put_text(struct encoder *encoder, const struct pd_name *text)
{
	struct pd_hash_entry *known =
		text ? pd_hash_add(&encoder->texts, text->id, 0, encoder->job) : NULL;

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

		(void)pd_push(encoder->bytes, (u8)(sizes.data[i] | second << 4), encoder->job);
	}
}

static int compare_starts(const void *first, const void *second)
{
	return PD_COMPARE(((const struct pd_touched_symbol *)first)->start,
			  ((const struct pd_touched_symbol *)second)->start);
}

static void put_symbols(struct encoder *encoder, struct pd_touched_dso *touched)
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

static void put_location(struct encoder *encoder, const struct pd_location *location)
{
	put_number(encoder, location->has_inlines);
	put_number(encoder, location->depth);
	for (u32 i = 0; i < location->depth; i++) {
		put_text(encoder, location->levels[i].function);
		put_text(encoder, location->levels[i].source.file);
		put_number(encoder, location->levels[i].source.line);
	}
}

static int compare_offsets(const void *first, const void *second)
{
	return PD_COMPARE(*(const u64 *)first, *(const u64 *)second);
}

static void put_locations(struct encoder *encoder, const struct pd_hash *locations)
{
	PD_AUTO_FREE u64 *offsets = pd_alloc(locations->count, sizeof(u64), encoder->job);
	size_t count = 0;

	if (!offsets)
		return;
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(locations, entry));)
		if (entry->pointer)
			offsets[count++] = entry->key;
	qsort(offsets, count, sizeof(u64), compare_offsets);
	put_number(encoder, count);
	for (size_t i = 0; i < count; i++) {
		put_number(encoder, offsets[i] - (i ? offsets[i - 1] : 0));
		put_location(encoder, pd_hash_get(locations, offsets[i], 0));
	}
}

static void put_dso(struct encoder *encoder, struct pd_touched_dso *touched)
{
	const struct pd_dso_data *dso_data = touched->dso_data;

	put_number(encoder, dso_data->identity.kind);
	put_number(encoder, dso_data->identity.cpumode);
	put_text(encoder, dso_data->identity.path);
	put_number(encoder, dso_data->identity.instance);
	put_number(encoder, dso_data->inode.generation);
	put_build_id(encoder, &dso_data->identity.build_id);
	put_text(encoder, dso_data->dso.name);
	put_build_id(encoder, &dso_data->file_build_id);
	if (dso_data->dso.has_only_exports)
		put_number(encoder, PD_ONLY_EXPORTS);
	else
		put_number(encoder, dso_data->dso.status == PD_SYMBOLS_STRIPPED ? PD_STRIPPED
										: PD_NOT_STRIPPED);
	put_symbols(encoder, touched);
	put_locations(encoder, &dso_data->locations);
}

/* Those that only took code away count too, or a sample there would get the earlier name. */
static bool is_needed(const struct pd_placement *placement, const struct pd_touched_dso *touched)
{
	struct pd_touched_symbol key = { .start = placement->offset };

	return placement->was_found &&
	       (placement->offset == PD_NO_CODE ||
		(touched->symbols.count &&
		 bsearch(&key, touched->symbols.items, touched->symbols.count, sizeof(key),
			 compare_starts)));
}

static void put_history(struct encoder *encoder, const struct pd_touched_dso *touched)
{
	const struct pd_code_history *history = pd_code_history_of(touched->dso_data);
	size_t count = 0;
	u64 time = 0;

	pd_for_each(placement, &history->placements)
		count += is_needed(placement, touched);
	put_number(encoder, history->is_approximate ? PD_OTHER_CLOCK : PD_NO_DOUBT);
	put_number(encoder, count);
	pd_for_each(placement, &history->placements) {
		if (!is_needed(placement, touched))
			continue;
		put_number(encoder, placement->time - time);
		put_number(encoder, placement->start);
		put_number(encoder, placement->size);
		put_number(encoder, placement->offset + 1);
		time = placement->time;
	}
}

static bool has_jit_details(const struct pd_touched_dso *touched)
{
	return touched->dso_data->jitdump || touched->dso_data->has_overlap;
}

static void put_jit_details(struct encoder *encoder, struct pd_touched_dso *const *touched_dsos,
			    size_t count)
{
	size_t detailed = 0;

	for (size_t i = 0; i < count; i++)
		detailed += has_jit_details(touched_dsos[i]);
	if (detailed)
		put_number(encoder, detailed);
	for (size_t i = 0; i < count; i++) {
		if (!has_jit_details(touched_dsos[i]))
			continue;
		put_number(encoder, i);
		if (touched_dsos[i]->dso_data->jitdump) {
			put_history(encoder, touched_dsos[i]);
		} else {
			put_number(encoder, PD_OVERLAPPING_LINES);
			put_number(encoder, 0);
		}
	}
}

bool pd_encode_embedded(struct pd_buffer *bytes, struct pd_touched_dso *const *touched_dsos,
			size_t count, struct pd_job *job)
{
	struct encoder encoder = { bytes, .job = job };

	put_number(&encoder, PD_EMBEDDED_VERSION);
	put_number(&encoder, count);
	for (size_t i = 0; i < count; i++)
		put_dso(&encoder, touched_dsos[i]);
	put_jit_details(&encoder, touched_dsos, count);
	pd_hash_free(&encoder.texts);
	return !pd_failed(job);
}

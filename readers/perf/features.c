#include "readers/perf/features.h"

#include "format/layout/container.h"

#include <inttypes.h>

/* Each may become a JSON value, which takes far more memory than its bytes in the file. */
#define MAX_FEATURE_FIELDS 500000
#define TEXT_PER_FIELD 16

static void add_build_id(void *context, const void *entry)
{
	pd_header_add_build_id(context, entry);
}

static void note_repaired_register(void *context, const void *element)
{
	struct pd_capture *capture = context;
	const struct pd_repaired_register *repaired = element;
	struct pd_hash_entry *entry =
		pd_hash_add(&capture->header.origin.trcconfigr, repaired->cpu, 0, capture->job);

	if (entry)
		entry->number = repaired->recorded;
}

static void apply_origin(struct pd_capture *capture, const struct pd_origin_fields *origin)
{
	struct pd_header *header = &capture->header;

	if (!pd_is_known_origin_version(origin->version)) {
		pd_capture_refuse(
			capture,
			"it was normalized to version %" PRIu32
			" of the format, and this pdconv reads up to version %d; use a newer one",
			origin->version, PD_ORIGIN_VERSION);
		return;
	}
	header->origin.is_present = true;
	header->payload_order = pd_span_is(origin->byte_order, "big") ? PD_BIG : PD_LITTLE;
	header->origin.date = origin->date;
	/* Without a date, no file of this host counts as older than the capture. */
	header->file_date = PD_MAX(origin->date, 1);
	header->origin.first_sample_time = origin->first_sample_time;
	if (origin->damage.size) {
		header->origin.damage = pd_intern(capture->job, origin->damage);
		pd_capture_warn(capture, "it was made from a damaged or unfinished capture, so "
					 "samples may be missing ('pdconv info' has the details)");
	}
	pd_header_list_feature(header, PD_FEATURE_PDCONV_ORIGIN, note_repaired_register, capture);
}

static void apply_fields(struct pd_capture *capture, u32 id, const struct pd_feature_fields *fields)
{
	struct pd_header *header = &capture->header;

	if (id == PD_FEATURE_HOSTNAME)
		header->hostname = fields->text.size ? pd_intern(capture->job, fields->text) : NULL;
	else if (id == PD_FEATURE_PDCONV_ORIGIN)
		apply_origin(capture, &fields->origin);
	else if (id == PD_FEATURE_OSRELEASE)
		header->os_release = pd_intern(capture->job, fields->text);
	else if (id == PD_FEATURE_ARCH)
		header->arch = pd_intern(capture->job, fields->text);
	else if (id == PD_FEATURE_NRCPUS)
		header->cpus_available = fields->cpus_available;
	else if (id == PD_FEATURE_E_MACHINE)
		header->elf_machine = fields->elf_machine;
	else if (id == PD_FEATURE_CLOCK_DATA)
		header->start_date = fields->wall_time;
}

/* The first build id tables had no pid, which puts the path where the id's size is now. */
static bool lacks_build_id_pids(struct pd_span table)
{
	const size_t path_at = PD_RECORD_HEADER_SIZE + 24;

	return table.size > path_at && !pd_load_u32(table.data + path_at - 4, PD_LITTLE) &&
	       (table.data[path_at] == '/' || table.data[path_at] == '[');
}

static void add_build_id_pids(struct pd_capture *capture, struct pd_buffer *table)
{
	struct pd_cursor cursor = pd_cursor_over(pd_buffer_span(table), capture->header.order);
	struct pd_buffer upgraded = { 0 };
	struct pd_binary_sink sink = pd_binary_sink(&upgraded, capture->header.order, capture->job);

	while (pd_cursor_left(&cursor)) {
		struct pd_build_id_entry entry = { .pid = -1 };

		pd_take_u32(&cursor);
		entry.misc = (u16)pd_take(&cursor, 2);
		u64 path_size = pd_take(&cursor, 2) - PD_RECORD_HEADER_SIZE - 24;

		entry.id = pd_build_id_of(pd_take_bytes(&cursor, 24));
		entry.path = pd_span_before_nul(pd_take_bytes(&cursor, path_size));
		if (!cursor.overrun)
			pd_describe_build_id_entry(&(struct pd_walk){ .sink = &sink.end }, &entry);
	}
	pd_buffer_free(table);
	*table = upgraded;
}

/* simpleperf's index of traces is perf's without the count. */
static void add_auxtrace_count(struct pd_capture *capture, struct pd_buffer *index)
{
	const size_t entry_size = 2 * sizeof(u64), size = index->count;

	if (size % entry_size || !pd_buffer_extend(index, sizeof(u64), capture->job))
		return;
	memmove(index->items + sizeof(u64), index->items, size);
	pd_store(index->items, sizeof(u64), size / entry_size, capture->header.order);
}

struct field_counter {
	struct pd_walk_end end;
	u64 count;
};

static void count_field(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item)
{
	struct field_counter *counter = (struct field_counter *)self;
	bool is_text = item->kind >= PD_ITEM_TEXT && item->kind <= PD_ITEM_STRING;

	counter->count += 1 + (is_text ? item->bytes.size / TEXT_PER_FIELD : 0);
	if (counter->count > MAX_FEATURE_FIELDS)
		pd_walk_misfit(walk, item->name);
}

/* False, with a warning, if it can only be kept as bytes. */
static bool decode(struct pd_capture *capture, const struct pd_feature *feature,
		   struct pd_feature_fields *fields)
{
	struct field_counter counter = { { count_field }, capture->read.feature_fields };
	/* These two are kept in other forms, which grow only with the events and objects. */
	bool is_counted =
		feature->id != PD_FEATURE_EVENT_DESC && feature->id != PD_FEATURE_BUILD_ID;
	struct pd_walk walk = { .sink = is_counted ? &counter.end : NULL };
	const char *name = pd_feature_layout(feature->id)->name;

	if (pd_header_walk_feature(&capture->header, feature, &walk, fields))
		capture->read.feature_fields = counter.count;
	else if (counter.count > MAX_FEATURE_FIELDS)
		pd_capture_warn(capture,
				"skipped the header feature %s, which goes past the limit of %d "
				"fields",
				name, MAX_FEATURE_FIELDS);
	else if (feature->bytes.count) /* perf leaves some empty */
		pd_capture_warn(capture, "skipped the header feature %s, whose '%s' does not fit",
				name, walk.misfit);
	return !walk.misfit;
}

static bool take_in(struct pd_capture *capture, u32 id, struct pd_buffer *bytes)
{
	struct pd_feature_fields fields;

	pd_header_will_change(&capture->header);
	if (id == PD_FEATURE_BUILD_ID && lacks_build_id_pids(pd_buffer_span(bytes)))
		add_build_id_pids(capture, bytes);
	if (id == PD_FEATURE_AUXTRACE)
		add_auxtrace_count(capture, bytes);
	if (!pd_header_set_feature(&capture->header, id, bytes))
		return false;
	struct pd_feature *feature = pd_header_feature(&capture->header, id);

	feature->opaque = feature->opaque || !decode(capture, feature, &fields);
	if (!feature->opaque)
		apply_fields(capture, id, &fields);
	if (id == PD_FEATURE_BUILD_ID)
		pd_header_list_feature(&capture->header, id, add_build_id, &capture->header);
	capture->events_need_features = true;
	return !pd_failed(capture->job);
}

static bool take_in_annexed(struct pd_capture *capture, struct pd_span entries)
{
	struct pd_cursor cursor = pd_cursor_over(entries, capture->header.order);

	while (pd_cursor_left(&cursor)) {
		u64 id = pd_take_u64(&cursor);
		struct pd_span content = pd_take_bytes(&cursor, pd_take_u64(&cursor));
		struct pd_buffer bytes = { 0 };

		pd_take_bytes(&cursor, -content.size % 8);
		if (cursor.overrun || id >= PD_FEATURE_LIMIT)
			return false;
		if (pd_buffer_append(&bytes, content, capture->job))
			take_in(capture, (u32)id, &bytes);
	}
	return true;
}

/* If @host ends with an annex, takes in its features and cuts it off. */
static bool split_annex(struct pd_capture *capture, struct pd_buffer *host)
{
	if (host->count < PD_ANNEX_FOOTER_SIZE)
		return false;
	size_t end = host->count - PD_ANNEX_FOOTER_SIZE;
	struct pd_cursor footer =
		pd_cursor_over(pd_span_after(pd_buffer_span(host), end), capture->header.order);
	u64 size = pd_take_u64(&footer);

	if (!pd_span_is(pd_cursor_rest(&footer), PD_ANNEX_MAGIC))
		return false;
	host->count = size > end ? end : end - (size_t)size;
	if (size > end ||
	    !take_in_annexed(capture, (struct pd_span){ host->items + host->count, (size_t)size }))
		pd_capture_damage(capture, PD_NO_OFFSET,
				  "the header features that pdconv stored (origin, embedded "
				  "symbols) are damaged; copy it again");
	return true;
}

bool pd_take_in_feature(struct pd_capture *capture, u32 id, struct pd_buffer *bytes)
{
	if (id == PD_FEATURE_PDCONV_ANNEX && split_annex(capture, bytes)) {
		pd_buffer_free(bytes);
		return !pd_failed(capture->job);
	}
	if (id == PD_FEATURE_HOSTNAME)
		split_annex(capture, bytes);
	return take_in(capture, id, bytes);
}

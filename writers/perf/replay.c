#include "writers/perf/replay.h"

/* What has been read back of a spool, in which each record is its struct, body and payload. */
struct window {
	struct pd_spool *spool;
	struct pd_buffer bytes;
	size_t next;
	u64 read;
};

bool pd_hold_record(struct pd_spool *spool, const struct pd_record *record)
{
	return pd_spool_append(spool, (struct pd_span){ (const u8 *)record, sizeof(*record) }) &&
	       pd_spool_append(spool, record->body) && pd_spool_append(spool, record->payload);
}

/* The bytes last until the next call. */
static const u8 *take(struct window *window, size_t size)
{
	if (window->bytes.count - window->next < size) {
		pd_buffer_shift(&window->bytes, window->next);
		window->next = 0;
		size_t more = (size_t)PD_MIN(PD_MAX(size - window->bytes.count, PD_SPOOL_CHUNK),
					     pd_spool_size(window->spool) - window->read);

		if (!pd_spool_read(window->spool, window->read, more, &window->bytes))
			return NULL;
		window->read += more;
	}
	window->next += size;
	return window->bytes.items + window->next - size;
}

static bool replay_one(struct window *window, struct pd_normal_backend *backend)
{
	struct pd_record record;
	const u8 *bytes = take(window, sizeof(record));

	if (!bytes)
		return false;
	memcpy(&record, bytes, sizeof(record));
	record.body.data = take(window, record.body.size + record.payload.size);
	if (!record.body.data)
		return false;
	record.payload.data = record.body.data + record.body.size;
	return backend->record(backend, &record);
}

bool pd_replay_records(struct pd_spool *spool, struct pd_normal_backend *backend)
{
	struct window window = { .spool = spool };
	bool replayed = true;

	while (replayed && (window.read < pd_spool_size(spool) || window.next < window.bytes.count))
		replayed = replay_one(&window, backend);
	pd_buffer_free(&window.bytes);
	return replayed;
}

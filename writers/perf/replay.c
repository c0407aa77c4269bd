#include "writers/perf/replay.h"

/* In the spool, each record is its struct, its body and its payload. */
bool pd_hold_record(struct pd_spool *spool, const struct pd_record *record)
{
	return pd_spool_append(spool, (struct pd_span){ (const u8 *)record, sizeof(*record) }) &&
	       pd_spool_append(spool, record->body) && pd_spool_append(spool, record->payload);
}

/* The bytes last until the next call. */
static const u8 *take(struct pd_replay *replay, size_t size)
{
	if (replay->bytes.count - replay->next < size) {
		pd_buffer_shift(&replay->bytes, replay->next);
		replay->next = 0;
		size_t more = (size_t)PD_MIN(PD_MAX(size - replay->bytes.count, PD_SPOOL_CHUNK),
					     pd_spool_size(replay->spool) - replay->read);

		if (!pd_spool_read(replay->spool, replay->read, more, &replay->bytes))
			return NULL;
		replay->read += more;
	}
	replay->next += size;
	return replay->bytes.items + replay->next - size;
}

bool pd_replay_next(struct pd_replay *replay, struct pd_record *record)
{
	if (replay->read == pd_spool_size(replay->spool) && replay->next == replay->bytes.count)
		return false;
	const u8 *bytes = take(replay, sizeof(*record));

	if (!bytes)
		return false;
	memcpy(record, bytes, sizeof(*record));
	bytes = take(replay, record->body.size + record->payload.size);
	if (!bytes)
		return false;
	record->body.data = bytes;
	record->payload.data = bytes + record->body.size;
	record->user_chain = NULL;
	return true;
}

bool pd_replay_records(struct pd_spool *spool, struct pd_normal_backend *backend)
{
	struct pd_replay replay = { .spool = spool };
	struct pd_record record;

	while (pd_replay_next(&replay, &record))
		if (!backend->record(backend, &record))
			break;
	pd_buffer_free(&replay.bytes);
	return !pd_failed(spool->job);
}

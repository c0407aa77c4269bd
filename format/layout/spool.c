#include "format/layout/spool.h"

#include "format/base/files.h"

#include <unistd.h>

#define READ_SIZE 32768

static bool file_failed(const struct pd_spool *spool, const char *action)
{
	if (spool->host_name)
		return pd_fail_errno(spool->job, "cannot write %s", spool->host_name);
	return pd_scratch_failed(action, spool->job);
}

void pd_spool_close(struct pd_spool *spool)
{
	if (spool->has_scratch)
		close(spool->fd);
	pd_buffer_free(&spool->pending);
	*spool = (struct pd_spool){ .job = spool->job };
}

static bool write_at(struct pd_spool *spool, u64 position, struct pd_span bytes)
{
	if (!bytes.size)
		return true;
	if (!spool->host_name && !spool->has_scratch) {
		spool->fd = pd_open_scratch(spool->job);
		if (spool->fd < 0)
			return false;
		spool->has_scratch = true;
	}
	if (lseek(spool->fd, (off_t)position, SEEK_SET) < 0 || !pd_write_all(spool->fd, bytes))
		return file_failed(spool, "write");
	return true;
}

bool pd_spool_flush(struct pd_spool *spool, struct pd_span more)
{
	if (!write_at(spool, spool->start + spool->flushed, pd_buffer_span(&spool->pending)) ||
	    !write_at(spool, spool->start + pd_spool_size(spool), more))
		return false;
	spool->flushed += spool->pending.count + more.size;
	spool->pending.count = 0;
	return true;
}

bool pd_spool_append(struct pd_spool *spool, const void *bytes, size_t size)
{
	if (size >= PD_SPOOL_CHUNK)
		return pd_spool_flush(spool, (struct pd_span){ bytes, size });
	u8 *room = pd_spool_extend(spool, size);

	if (room && size)
		memcpy(room, bytes, size);
	return room;
}

bool pd_spool_read(const struct pd_spool *spool, u64 offset, void *bytes, size_t size)
{
	size_t in_file =
		offset < spool->flushed ? (size_t)PD_MIN(size, spool->flushed - offset) : 0;

	if (size > in_file)
		memcpy((u8 *)bytes + in_file,
		       spool->pending.items + (offset + in_file - spool->flushed), size - in_file);
	return pd_read_all_at(spool->fd, bytes, in_file, spool->start + offset) ||
	       file_failed(spool, "read");
}

bool pd_spool_overwrite(struct pd_spool *spool, u64 offset, const void *bytes, size_t size)
{
	if (offset < spool->flushed)
		return write_at(spool, spool->start + offset, (struct pd_span){ bytes, size });
	memcpy(spool->pending.items + (offset - spool->flushed), bytes, size);
	return true;
}

/* Moving up, it starts from the end, so as not to overwrite what it has yet to move. */
bool pd_spool_prepend(struct pd_spool *spool, struct pd_span head)
{
	PD_AUTO_FREE u8 *chunk = pd_alloc(1, PD_SPOOL_CHUNK, spool->job);
	u64 total = pd_spool_size(spool);

	if (!chunk || !pd_spool_flush(spool, pd_span_of("")))
		return false;
	for (u64 done = 0; head.size != spool->start && done < total; done += PD_SPOOL_CHUNK) {
		size_t size = (size_t)PD_MIN(PD_SPOOL_CHUNK, total - done);
		u64 offset = head.size > spool->start ? total - done - size : done;

		if (!pd_spool_read(spool, offset, chunk, size) ||
		    !write_at(spool, head.size + offset, (struct pd_span){ chunk, size }))
			return false;
	}
	if (head.size < spool->start && ftruncate(spool->fd, (off_t)(head.size + total)))
		return file_failed(spool, "write");
	return write_at(spool, 0, head);
}

const u8 *pd_spool_peek(const struct pd_spool *spool, struct pd_spool_reader *reader, size_t size)
{
	size_t held = reader->bytes.count - reader->next;
	u64 left = pd_spool_size(spool) - reader->end;

	if (held >= size)
		return reader->bytes.items + reader->next;
	if (left < size - held)
		return NULL;
	size_t more = (size_t)PD_MIN(PD_MAX(size - held, READ_SIZE), left);

	pd_buffer_shift(&reader->bytes, reader->next);
	reader->next = 0;
	u8 *room = pd_buffer_extend(&reader->bytes, more, spool->job);

	if (!room || !pd_spool_read(spool, reader->end, room, more))
		return NULL;
	reader->end += more;
	return reader->bytes.items;
}

bool pd_spool_put_record(struct pd_spool *spool, const struct pd_record *record)
{
	pd_spool_append(spool, record, sizeof(*record));
	pd_spool_append(spool, record->body.data, record->body.size);
	pd_spool_append(spool, record->payload.data, record->payload.size);
	return !pd_failed(spool->job);
}

bool pd_spool_next_record(const struct pd_spool *spool, struct pd_spool_reader *reader,
			  struct pd_record *record)
{
	const u8 *bytes =
		pd_failed(spool->job) ? NULL : pd_spool_peek(spool, reader, sizeof(*record));

	if (!bytes)
		return false;
	memcpy(record, bytes, sizeof(*record));
	size_t size = sizeof(*record) + record->body.size + record->payload.size;

	bytes = pd_spool_peek(spool, reader, size);
	if (!bytes)
		return false;
	reader->next += size;
	record->body.data = bytes + sizeof(*record);
	record->payload.data = record->body.data + record->body.size;
	record->user_chain = NULL;
	return true;
}

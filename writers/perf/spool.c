#include "writers/perf/spool.h"

#include "format/base/files.h"

#include <unistd.h>

void pd_spool_close(struct pd_spool *spool)
{
	if (!spool->host)
		pd_close(&spool->fd);
	pd_buffer_free(&spool->pending);
}

static bool host_failed(const struct pd_spool *spool)
{
	return pd_fail_errno(spool->job, "cannot write %s", spool->host->name);
}

static bool write_to_host(const struct pd_spool *spool, struct pd_span bytes, u64 offset)
{
	return (lseek(spool->fd, (off_t)offset, SEEK_SET) >= 0 && pd_write_all(spool->fd, bytes)) ||
	       host_failed(spool);
}

static bool write_through(struct pd_spool *spool, struct pd_span bytes)
{
	u64 offset = spool->start + spool->flushed;

	spool->flushed += bytes.size;
	if (spool->host)
		return write_to_host(spool, bytes, offset);
	if (spool->fd < 0)
		spool->fd = pd_open_scratch(spool->job);
	return spool->fd >= 0 && pd_write_scratch(spool->fd, bytes, spool->job);
}

bool pd_spool_flush(struct pd_spool *spool)
{
	struct pd_span bytes = pd_buffer_span(&spool->pending);

	spool->pending.count = 0;
	return !bytes.size || write_through(spool, bytes);
}

bool pd_spool_append(struct pd_spool *spool, struct pd_span bytes)
{
	if (bytes.size >= PD_SPOOL_CHUNK)
		return pd_spool_flush(spool) && write_through(spool, bytes);
	u8 *room = pd_spool_extend(spool, bytes.size);

	if (room && bytes.size)
		memcpy(room, bytes.data, bytes.size);
	return room;
}

bool pd_spool_read(struct pd_spool *spool, u64 offset, size_t size, struct pd_buffer *bytes)
{
	if (!spool->flushed)
		return pd_buffer_append(
			bytes,
			(struct pd_span){ pd_buffer_span(&spool->pending).data + offset, size },
			spool->job);
	u8 *room = pd_spool_flush(spool) ? pd_buffer_extend(bytes, size, spool->job) : NULL;

	if (room && spool->host)
		return pd_read_all_at(spool->fd, room, size, spool->start + offset) ||
		       host_failed(spool);
	return room && pd_read_scratch(spool->fd, room, size, offset, spool->job);
}

/* Moving up, it starts from the end, so as not to overwrite what it has yet to move. */
static bool move_in_host(struct pd_spool *spool, u64 start)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer chunk = { 0 };
	u64 total = pd_spool_size(spool);

	for (u64 done = 0; done < total; done += chunk.count) {
		size_t size = (size_t)PD_MIN(PD_SPOOL_CHUNK, total - done);
		u64 offset = start > spool->start ? total - done - size : done;

		chunk.count = 0;
		if (!pd_spool_read(spool, offset, size, &chunk) ||
		    !write_to_host(spool, pd_buffer_span(&chunk), start + offset))
			return false;
	}
	return !ftruncate(spool->fd, (off_t)(start + total)) || host_failed(spool);
}

bool pd_spool_deliver(struct pd_spool *spool, struct pd_span head, struct pd_output *output)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer chunk = { 0 };
	u64 total = pd_spool_size(spool);

	if (spool->host)
		return pd_spool_flush(spool) &&
		       (head.size == spool->start || move_in_host(spool, head.size)) &&
		       write_to_host(spool, head, 0);
	pd_output_write(output, head);
	for (u64 done = 0; done < total && !pd_failed(spool->job); done += chunk.count) {
		chunk.count = 0;
		if (pd_spool_read(spool, done, (size_t)PD_MIN(PD_SPOOL_CHUNK, total - done),
				  &chunk))
			pd_output_write(output, pd_buffer_span(&chunk));
	}
	return !pd_failed(spool->job);
}

#include "readers/chains/backlog.h"

#include "format/base/files.h"

#include <unistd.h>

#define MEMORY_SIZE (1 << 20)

static bool write_at(int fd, u64 at, struct pd_span bytes, struct pd_job *job)
{
	if (lseek(fd, (off_t)at, SEEK_SET) < 0)
		return pd_fail_errno(job, "cannot seek in a temporary file");
	return pd_write_scratch(fd, bytes, job);
}

static bool spill(struct pd_backlog *backlog, struct pd_job *job)
{
	u64 at = backlog->file_size;
	struct pd_span bytes = pd_buffer_span(&backlog->newest);

	if (!at && (backlog->fd = pd_open_scratch(job)) < 0)
		return false;
	backlog->file_size += bytes.size;
	backlog->newest.count = 0;
	return write_at(backlog->fd, at, bytes, job);
}

bool pd_backlog_append(struct pd_backlog *backlog, struct pd_span bytes, struct pd_job *job)
{
	return (backlog->newest.count < MEMORY_SIZE || spill(backlog, job)) &&
	       (!bytes.size || pd_buffer_append(&backlog->newest, bytes, job));
}

bool pd_backlog_read(const struct pd_backlog *backlog, u64 at, void *bytes, size_t size,
		     struct pd_job *job)
{
	if (at < backlog->file_size)
		return pd_read_scratch(backlog->fd, bytes, size, at, job);
	if (size)
		memcpy(bytes, backlog->newest.items + (at - backlog->file_size), size);
	return true;
}

bool pd_backlog_overwrite(struct pd_backlog *backlog, u64 at, struct pd_span bytes,
			  struct pd_job *job)
{
	if (at < backlog->file_size)
		return write_at(backlog->fd, at, bytes, job);
	memcpy(backlog->newest.items + (at - backlog->file_size), bytes.data, bytes.size);
	return true;
}

void pd_backlog_free(struct pd_backlog *backlog)
{
	if (backlog->file_size)
		pd_close(&backlog->fd);
	pd_buffer_free(&backlog->newest);
	*backlog = (struct pd_backlog){ 0 };
}

#include "writers/write_behind.h"

#define SLOTS 4

struct pd_write_behind {
	struct pd_worker worker;
	pd_byte_sink *sink;
	void *context;
	struct slot {
		struct pd_write_behind *behind;
		char *buffer;
		size_t count;
	} slots[SLOTS];
	size_t turn;
};

struct pd_write_behind *pd_write_behind_new(size_t size, pd_byte_sink *sink, void *context,
					    struct pd_job *job)
{
	struct pd_write_behind *behind = pd_new(struct pd_write_behind, job);

	if (!behind)
		return NULL;
	*behind = (struct pd_write_behind){ .sink = sink, .context = context };
	for (size_t i = 0; i < SLOTS; i++)
		behind->slots[i] =
			(struct slot){ .behind = behind, .buffer = pd_alloc(1, size, job) };
	if (pd_failed(job)) {
		pd_write_behind_free(behind);
		return NULL;
	}
	pd_worker_start(&behind->worker, 2);
	return behind;
}

void pd_write_behind_free(struct pd_write_behind *behind)
{
	if (!behind)
		return;
	pd_worker_stop(&behind->worker);
	for (size_t i = 0; i < SLOTS; i++)
		pd_free(behind->slots[i].buffer);
	pd_free(behind);
}

static void write_slot(void *argument)
{
	const struct slot *slot = argument;

	slot->behind->sink(slot->behind->context,
			   (struct pd_span){ (const u8 *)slot->buffer, slot->count });
}

/* The slot whose turn it is has been written, since the worker holds fewer than there are. */
char *pd_write_behind(struct pd_write_behind *behind, char *buffer, size_t count)
{
	struct slot *slot = &behind->slots[behind->turn++ % SLOTS];
	char *written = slot->buffer;

	slot->buffer = buffer;
	slot->count = count;
	pd_worker_submit(&behind->worker, write_slot, slot);
	pd_worker_wait_for_all_but(&behind->worker, SLOTS - 1);
	return written;
}

void pd_write_behind_wait(struct pd_write_behind *behind)
{
	if (behind)
		pd_worker_wait(&behind->worker);
}

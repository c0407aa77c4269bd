#include "writers/parquet/packer.h"

#define BATCH_SIZE (256 << 10)
#define LONGEST_HEADERS 128 /* Parquet's and zstd's, of one page */

static void pack_batch(void *argument)
{
	struct pd_page_packer *packer = argument;
	struct pd_page_batch *batch = &packer->packing;
	const u8 *plain = batch->plain.items;

	pd_for_each(page, &batch->pages) {
		struct pd_span packed = pd_compress(
			packer->compressor, (struct pd_span){ plain, page->size }, PD_FLUSH_END);

		pd_buffer_append(&batch->packed, packed, packer->job);
		page->packed_size = packed.size;
		plain += page->size;
	}
}

/* Takes the batch that was being packed, and starts on the one that was being filled. */
static void turn(struct pd_page_packer *packer)
{
	pd_worker_wait(&packer->thread);
	struct pd_page_batch done = packer->packing;
	const u8 *packed = done.packed.items;

	pd_for_each(page, &done.pages) {
		if (pd_failed(packer->job))
			break;
		packer->take(packer->context, page, (struct pd_span){ packed, page->packed_size });
		packed += page->packed_size;
	}
	done.pages.count = done.plain.count = done.packed.count = 0;
	packer->packing = packer->filling;
	packer->filling = done;
	if (packer->packing.pages.count && !pd_failed(packer->job))
		pd_worker_submit(&packer->thread, pack_batch, packer);
}

void pd_page_packer_add(struct pd_page_packer *packer, struct pd_closed_page page)
{
	if (!pd_push(&packer->filling.pages, page, packer->job))
		return;
	if (!packer->may_start_thread) {
		pd_page_packer_drain(packer);
	} else if (packer->filling.plain.count >= BATCH_SIZE) {
		pd_worker_start(&packer->thread, 2);
		turn(packer);
	}
}

size_t pd_page_packer_bound(const struct pd_page_packer *packer)
{
	size_t size = packer->filling.plain.count + packer->packing.plain.count;
	size_t pages = packer->filling.pages.count + packer->packing.pages.count;

	return size + size / 128 + pages * LONGEST_HEADERS;
}

void pd_page_packer_drain(struct pd_page_packer *packer)
{
	turn(packer);
	turn(packer);
}

static void free_batch(struct pd_page_batch *batch)
{
	pd_free(batch->pages.items);
	pd_buffer_free(&batch->plain);
	pd_buffer_free(&batch->packed);
}

void pd_page_packer_free(struct pd_page_packer *packer)
{
	pd_worker_stop(&packer->thread);
	pd_compressor_free(packer->compressor);
	free_batch(&packer->filling);
	free_batch(&packer->packing);
}

#include "analyze/report/hists.h"

#define ROWS_WORTH_A_THREAD 4096
#define PIVOT_CANDIDATES 255

struct part {
	struct pd_row **rows;
	size_t count;
	size_t leading_keys, keys;
};

static int compare_rows(const void *first_address, const void *second_address, void *context)
{
	const struct pd_row *first = *(struct pd_row *const *)first_address;
	const struct pd_row *second = *(struct pd_row *const *)second_address;
	const struct part *part = context;
	int order = PD_COMPARE(first->section, second->section);

	if (!order && part->leading_keys)
		order = pd_compare_keys(first->keys, second->keys, part->leading_keys);
	if (!order)
		order = PD_COMPARE(second->cost, first->cost);
	return order ? order : pd_compare_keys(first->keys, second->keys, part->keys);
}

static void sort_part(void *context)
{
	struct part *part = context;

	if (part->count)
		qsort_r(part->rows, part->count, sizeof(struct pd_row *), compare_rows, part);
}

/* Leaves in @part the rows up to about its median, and returns the rest. */
static struct part split_off_later_half(struct part *part)
{
	struct pd_row *candidates[PIVOT_CANDIDATES], **rows = part->rows;
	struct part later = *part;

	for (size_t i = 0; i < PIVOT_CANDIDATES; i++)
		candidates[i] = rows[i * (later.count / PIVOT_CANDIDATES)];
	qsort_r(candidates, PIVOT_CANDIDATES, sizeof(struct pd_row *), compare_rows, part);
	part->count = 0;
	for (size_t i = 0; i < later.count; i++) {
		struct pd_row *row = rows[i];

		if (compare_rows(&row, &candidates[PIVOT_CANDIDATES / 2], part) <= 0) {
			rows[i] = rows[part->count];
			rows[part->count++] = row;
		}
	}
	later.rows += part->count;
	later.count -= part->count;
	return later;
}

void pd_rank_rows(struct pd_hists *hists, size_t leading_keys)
{
	struct pd_worker *worker = &hists->capture->job->worker;
	struct part earlier = { .rows = hists->rows.items,
				.count = hists->rows.count,
				.leading_keys = leading_keys,
				.keys = hists->keys.count };
	struct part later;

	if (earlier.count >= ROWS_WORTH_A_THREAD) {
		later = split_off_later_half(&earlier);
		pd_worker_submit(worker, sort_part, &later);
	}
	sort_part(&earlier);
	pd_worker_wait(worker);
}

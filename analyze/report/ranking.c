#include "analyze/report/hists.h"

#include "format/base/radix.h"

#define ROWS_WORTH_A_THREAD 4096
#define PIVOT_CANDIDATES 255

/* A row beside what it is sorted by, so that sorting need not fetch it. */
struct entry {
	u64 word;
	struct pd_row *row;
};

struct part {
	const struct pd_hists *hists;
	size_t leading_keys;
	struct pd_row **rows;
	struct entry *entries, *spare; /* as many of each */
	size_t count;
};

int pd_compare_rows(const struct pd_hists *hists, const struct pd_row *first,
		    const struct pd_row *second, size_t count)
{
	const u64 *words[] = { pd_row_words(hists, first), pd_row_words(hists, second) };
	const u8 *kinds[] = { pd_row_kinds(hists, first), pd_row_kinds(hists, second) };
	int order = 0;

	for (size_t i = 0; i < count && !order; i++)
		if (words[0][i] != words[1][i] || kinds[0][i] != kinds[1][i])
			order = pd_compare_key(pd_row_key(hists, first, i),
					       pd_row_key(hists, second, i));
	return order;
}

static int compare_rows(const void *first_address, const void *second_address, void *context)
{
	const struct pd_row *first = *(struct pd_row *const *)first_address;
	const struct pd_row *second = *(struct pd_row *const *)second_address;
	const struct part *part = context;
	int order = PD_COMPARE(first->section, second->section);

	if (!order && part->leading_keys)
		order = pd_compare_rows(part->hists, first, second, part->leading_keys);
	if (!order)
		order = PD_COMPARE(second->cost, first->cost);
	return order ? order : pd_compare_rows(part->hists, first, second, part->hists->keys.count);
}

static void break_tie(struct part *part, struct pd_row **rows, size_t count)
{
	pd_prefetch_rows(part->hists, rows, count);
	qsort_r(rows, count, sizeof(struct pd_row *), compare_rows, part);
}

/* By section, and then by cost. Only rows that tie in those are compared, a few at a time. */
static void sort_range(struct part *part, size_t first, size_t end, bool by_cost)
{
	struct entry *entries = part->entries;

	for (size_t i = first; i < end; i++)
		entries[i] =
			(struct entry){ by_cost ? ~part->rows[i]->cost : part->rows[i]->section,
					part->rows[i] };
	pd_radix_sort(entries + first, part->spare, end - first, sizeof(*entries));
	for (size_t tie = first, next = first; tie < end; tie = next) {
		for (; next < end && entries[next].word == entries[tie].word; next++)
			part->rows[next] = entries[next].row;
		if (!by_cost && !part->leading_keys)
			sort_range(part, tie, next, true);
		else if (next - tie > 1)
			break_tie(part, part->rows + tie, next - tie);
	}
}

static void sort_part(void *part)
{
	sort_range(part, 0, ((struct part *)part)->count, false);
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
	later.entries += part->count;
	later.spare += part->count;
	later.count -= part->count;
	return later;
}

bool pd_rank_rows(struct pd_hists *hists, size_t leading_keys)
{
	struct pd_job *job = hists->capture->job;
	struct pd_worker *worker = &job->worker;

	pd_hists_drop_slots(hists);
	PD_AUTO_FREE struct entry *entries = pd_alloc(hists->rows.count, 2 * sizeof(*entries), job);

	if (!entries)
		return false;
	struct part later, earlier = { .hists = hists,
				       .leading_keys = leading_keys,
				       .rows = hists->rows.items,
				       .entries = entries,
				       .spare = entries + hists->rows.count,
				       .count = hists->rows.count };

	if (earlier.count >= ROWS_WORTH_A_THREAD) {
		later = split_off_later_half(&earlier);
		pd_worker_submit(worker, sort_part, &later);
	}
	sort_part(&earlier);
	pd_worker_wait(worker);
	return true;
}

#include "analyze/report/hists.h"

#include "format/base/radix.h"

#define ROWS_WORTH_A_THREAD 4096
#define ROWS_WORTH_RADIX 64
#define PIVOT_CANDIDATES 255

/* A row beside what it is sorted by, so that sorting need not fetch it. */
struct entry {
	u64 digit;
	struct pd_row *row;
};

struct part {
	const struct pd_hists *hists;
	size_t leading_keys;
	const u32 *name_ranks; /* by id */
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

static int compare_names(const void *first, const void *second)
{
	return pd_compare_key(pd_name_value(*(const struct pd_name *const *)first),
			      pd_name_value(*(const struct pd_name *const *)second));
}

/* By id, the place of each name among those that are keys. For the caller to free. */
static u32 *rank_names(const struct pd_hists *hists, struct pd_job *job)
{
	PD_VECTOR(const struct pd_name *) names = { 0 };
	u32 *ranks = pd_alloc(pd_count_names(job), sizeof(*ranks), job);

	for (size_t i = 0; ranks && i < hists->rows.count; i++)
		for (size_t key = 0; key < hists->keys.count; key++) {
			struct pd_value value = pd_row_key(hists, hists->rows.items[i], key);

			/* Until they are sorted, a rank of 1 marks a name as listed. */
			if (value.kind == PD_NAME && !ranks[value.name->id])
				ranks[value.name->id] = pd_push(&names, value.name, job);
		}
	if (names.count)
		qsort(names.items, names.count, sizeof(struct pd_name *), compare_names);
	for (size_t i = 0; i < names.count; i++)
		ranks[names.items[i]->id] = (u32)i;
	pd_free(names.items);
	return ranks;
}

/*
 * The order of compare_rows() as a row of digits: the section, two for each leading key, the cost,
 * and two for each other key. A key's are its kind and its rank.
 */
static size_t count_digits(const struct part *part)
{
	return 2 + 2 * part->hists->keys.count;
}

static inline u64 digit_of_keys(const struct part *part, const struct pd_row *row, size_t index)
{
	struct pd_value key = pd_row_key(part->hists, row, index / 2);

	if (index % 2 == 0)
		return (u8)~key.kind;
	return key.kind == PD_NAME ? part->name_ranks[key.name->id] : pd_key_rank(key);
}

static inline u64 digit_of_row(const struct part *part, const struct pd_row *row, size_t index)
{
	size_t cost_index = 1 + 2 * part->leading_keys;

	if (!index)
		return row->section;
	if (index == cost_index)
		return ~row->cost;
	return digit_of_keys(part, row, index - (index < cost_index ? 1 : 2));
}

/* Not inlined, or its counts would lie in every frame of the recursion. */
static __attribute__((noinline)) void sort_entries(struct part *part, size_t first, size_t end,
						   size_t index)
{
	for (size_t i = first; i < end; i++)
		part->entries[i] =
			(struct entry){ digit_of_row(part, part->rows[i], index), part->rows[i] };
	pd_radix_sort(part->entries + first, part->spare, end - first, sizeof(struct entry));
}

/*
 * Sorts rows that tie in their digits before @index. Comparing many would fetch each row again and
 * again, so they go by one digit at a time until few are left.
 */
static void sort_range(struct part *part, size_t first, size_t end, size_t index)
{
	const struct entry *entries = part->entries;

	if (end - first < ROWS_WORTH_RADIX || index == count_digits(part)) {
		pd_prefetch_rows(part->hists, part->rows + first, end - first);
		qsort_r(part->rows + first, end - first, sizeof(struct pd_row *), compare_rows,
			part);
		return;
	}
	sort_entries(part, first, end, index);
	for (size_t tie = first, next = first; tie < end; tie = next) {
		for (; next < end && entries[next].digit == entries[tie].digit; next++)
			part->rows[next] = entries[next].row;
		if (next - tie > 1)
			sort_range(part, tie, next, index + 1);
	}
}

static void sort_part(void *part)
{
	if (((struct part *)part)->count)
		sort_range(part, 0, ((struct part *)part)->count, 0);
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
	PD_AUTO_FREE u32 *name_ranks =
		hists->rows.count < ROWS_WORTH_RADIX ? NULL : rank_names(hists, job);
	PD_AUTO_FREE struct entry *entries = pd_alloc(hists->rows.count, 2 * sizeof(*entries), job);

	if (pd_failed(job))
		return false;
	struct part later, earlier = { .hists = hists,
				       .leading_keys = leading_keys,
				       .name_ranks = name_ranks,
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

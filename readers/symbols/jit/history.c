#include "readers/symbols/jit/history.h"

/* A claim is a placement's index, changed so that the one that should win is the highest. */
#define NO_CLAIM 0
#define MAX_PLACEMENTS (1 << 30)

bool pd_history_add(struct pd_code_history *history, struct pd_placement placement,
		    struct pd_job *job)
{
	if (history->placements.count == MAX_PLACEMENTS)
		return pd_no_memory(job);
	placement.size = (u32)PD_MIN(placement.size, UINT64_MAX - placement.start);
	placement.rank = history->placements.count & (MAX_PLACEMENTS - 1);
	return !placement.size || pd_push(&history->placements, placement, job);
}

static int compare_times(const void *first_placement, const void *second_placement)
{
	const struct pd_placement *first = first_placement, *second = second_placement;

	return first->time != second->time ? PD_COMPARE(first->time, second->time)
					   : PD_COMPARE(first->rank, second->rank);
}

static int compare_bounds(const void *first, const void *second)
{
	return PD_COMPARE(*(const u64 *)first, *(const u64 *)second);
}

static bool list_bounds(struct pd_code_history *history, struct pd_job *job)
{
	size_t count = 0;

	if (!pd_reserve(&history->bounds, 2 * history->placements.count, job))
		return false;
	u64 *bounds = history->bounds.items;

	pd_for_each(placement, &history->placements) {
		bounds[count++] = placement->start;
		bounds[count++] = placement->start + placement->size;
	}
	qsort(bounds, count, sizeof(*bounds), compare_bounds);
	for (size_t i = 0; i < count; i++)
		if (!i || bounds[i] != bounds[i - 1])
			bounds[history->bounds.count++] = bounds[i];
	return true;
}

/* @address is not below the first bound. No placement covers the last slice. */
static size_t slice_at(const struct pd_code_history *history, u64 address)
{
	size_t slice = 0;

	for (size_t left = history->bounds.count; left > 1; left -= left / 2)
		slice += history->bounds.items[slice + left / 2] <= address ? left / 2 : 0;
	return slice;
}

static bool mark_reuse(struct pd_code_history *history, struct pd_job *job)
{
	PD_AUTO_FREE s32 *changes = pd_alloc(history->bounds.count, sizeof(*changes), job);
	s32 depth = 0;

	history->is_reused = pd_alloc(history->bounds.count, 1, job);
	if (!changes || !history->is_reused)
		return false;
	pd_for_each(placement, &history->placements) {
		changes[slice_at(history, placement->start)]++;
		changes[slice_at(history, placement->start + placement->size)]--;
	}
	for (size_t slice = 0; slice < history->bounds.count; slice++) {
		depth += changes[slice];
		history->is_reused[slice] = depth > 1;
	}
	return true;
}

/* Claims come in rising order. Slice N is node N + the number of slices; a parent is half that. */
static void stake(struct pd_code_history *history, size_t index, size_t claim)
{
	const struct pd_placement *placement = &history->placements.items[index];
	size_t first = history->bounds.count + slice_at(history, placement->start);
	size_t end = history->bounds.count + slice_at(history, placement->start + placement->size);

	for (; first < end; first /= 2, end /= 2) {
		if (first % 2)
			history->claims[first++] = (u32)claim;
		if (end % 2)
			history->claims[--end] = (u32)claim;
	}
}

/* Claims above the number of placements are from those that have happened, the latest highest. */
bool pd_history_seal(struct pd_code_history *history, struct pd_job *job)
{
	size_t count = history->placements.count;

	if (!count)
		return true;
	qsort(history->placements.items, count, sizeof(struct pd_placement), compare_times);
	if (!list_bounds(history, job) || !mark_reuse(history, job))
		return false;
	history->claims = pd_alloc(2 * history->bounds.count, sizeof(u32), job);
	for (size_t claim = 1; history->claims && claim <= count; claim++)
		stake(history, count - claim, claim);
	return history->claims;
}

struct pd_code_at pd_history_find(struct pd_code_history *history, u64 address, u64 time)
{
	struct pd_placement *placements = history->placements.items;
	size_t count = history->placements.count, claim = NO_CLAIM;

	if (!history->claims || address < history->bounds.items[0])
		return (struct pd_code_at){ 0 };
	for (; history->done < count && placements[history->done].time <= time; history->done++)
		stake(history, history->done, count + 1 + history->done);
	size_t slice = slice_at(history, address);
	struct pd_code_at code = { .is_reused = history->is_reused[slice] };

	for (size_t node = history->bounds.count + slice; node; node /= 2)
		claim = PD_MAX(claim, history->claims[node]);
	if (claim == NO_CLAIM)
		return code;
	bool counts = claim > count || history->is_approximate;
	struct pd_placement *found = &placements[claim > count ? claim - count - 1 : count - claim];

	found->was_found |= counts;
	code.placement = counts && found->offset != PD_NO_CODE ? found : NULL;
	code.may_change = !counts || code.is_reused;
	return code;
}

void pd_history_free(struct pd_code_history *history)
{
	pd_free(history->placements.items);
	pd_free(history->bounds.items);
	pd_free(history->is_reused);
	pd_free(history->claims);
	*history = (struct pd_code_history){ 0 };
}

#include "readers/lines/ranges.h"

bool pd_code_ranges_add_one(struct pd_code_ranges *ranges, u64 start, u64 end, u32 owner,
			    struct pd_job *job)
{
	struct pd_code_range range = { start, end, owner, PD_NO_OWNER };

	return pd_is_discarded(start) || start >= end || pd_push(ranges, range, job);
}

bool pd_code_ranges_add(struct pd_code_ranges *ranges, Dwarf_Die *die, u32 owner,
			struct pd_job *job)
{
	size_t count_before = ranges->count;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
		if (!pd_code_ranges_add_one(ranges, start, end, owner, job))
			return false;
	return ranges->count > count_before;
}

static int outer_first(const void *first, const void *second)
{
	const struct pd_code_range *a = first, *b = second;

	if (a->start != b->start)
		return PD_COMPARE(a->start, b->start);
	return a->end != b->end ? PD_COMPARE(b->end, a->end) : PD_COMPARE(a->owner, b->owner);
}

/* Of range @index and those around it, the first that reaches @address. */
static u32 widen(const struct pd_code_ranges *ranges, u32 index, u64 address)
{
	while (index != PD_NO_OWNER && ranges->items[index].end <= address)
		index = ranges->items[index].enclosing;
	return index;
}

void pd_code_ranges_seal(struct pd_code_ranges *ranges)
{
	if (ranges->count)
		qsort(ranges->items, ranges->count, sizeof(*ranges->items), outer_first);
	for (u32 i = 1; i < ranges->count; i++)
		ranges->items[i].enclosing = widen(ranges, i - 1, ranges->items[i].start);
}

u32 pd_code_ranges_owner(const struct pd_code_ranges *ranges, u64 address)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	u32 index = low ? widen(ranges, (u32)low - 1, address) : PD_NO_OWNER;

	return index == PD_NO_OWNER ? PD_NO_OWNER : ranges->items[index].owner;
}

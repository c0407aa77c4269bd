#include "analyze/symbols/reach.h"

#include "analyze/symbols/paged_list.h"

/* On the side where it does not lie, the distance to @boundary wraps around, and is too far. */
static inline void stop_at(struct pd_reach *reach, u64 place, u64 boundary)
{
	reach->before = PD_MIN(reach->before, place - boundary);
	reach->onward = PD_MIN(reach->onward - 1, boundary - place - 1) + 1;
}

static void stop_at_symbols(struct pd_reach *reach, const struct pd_symtab *symtab, u64 address)
{
	const struct pd_symtab_entry *entries = symtab->entries.items;
	size_t after = pd_symtab_count_up_to(symtab, address);

	if (after < symtab->entries.count)
		stop_at(reach, address, entries[after].start);
	if (after)
		stop_at(reach, address, entries[after - 1].start);
	for (size_t i = after - PD_MIN(after, PD_MAX_NESTED_SYMBOLS); i < after; i++)
		stop_at(reach, address, entries[i].start + entries[i].size);
}

struct pd_reach pd_reach_of_name(const struct pd_frame *frame, struct pd_reach most)
{
	const struct pd_image *image = pd_image_of(frame->object);
	u64 address;

	/* A page of a list knows nothing beyond its own symbols. */
	if (image->stored || (image->paged_list && !frame->symbol) ||
	    !pd_image_address(image, frame->offset, &address))
		return PD_ONE_BYTE;
	pd_for_each(segment, &image->segments) {
		stop_at(&most, frame->offset, segment->offset);
		stop_at(&most, frame->offset, segment->offset + segment->file_size);
		stop_at(&most, frame->offset, segment->offset + segment->memory_size);
	}
	stop_at_symbols(&most,
			image->paged_list ? pd_paged_list_table(image->paged_list, address)
					  : &image->symtab,
			address);
	return most;
}

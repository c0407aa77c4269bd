#include "analyze/symbols/reach.h"

#include "analyze/symbols/paged_list.h"

static void stop_at(struct pd_reach *reach, u64 place, u64 boundary)
{
	if (boundary <= place)
		reach->before = PD_MIN(reach->before, place - boundary);
	else
		reach->onward = PD_MIN(reach->onward, boundary - place);
}

struct pd_reach pd_reach_of_name(const struct pd_frame *frame)
{
	const struct pd_image *image = pd_image_of(frame->object);
	struct pd_reach reach = { UINT64_MAX, UINT64_MAX };
	u64 address;

	/* A page of a list knows nothing beyond its own symbols. */
	if (image->stored || (image->paged_list && !frame->symbol) ||
	    !pd_image_address(image, frame->offset, &address))
		return (struct pd_reach){ 0, 1 };
	const struct pd_symtab *symtab = image->paged_list
						 ? pd_paged_list_table(image->paged_list, address)
						 : &image->symtab;

	pd_for_each(segment, &image->segments) {
		stop_at(&reach, frame->offset, segment->offset);
		stop_at(&reach, frame->offset, segment->offset + segment->file_size);
		stop_at(&reach, frame->offset, segment->offset + segment->memory_size);
	}
	size_t after = pd_symtab_count_up_to(symtab, address);

	for (size_t i = after - PD_MIN(after, PD_MAX_NESTED_SYMBOLS);
	     i <= after && i < symtab->entries.count; i++) {
		stop_at(&reach, address, symtab->entries.items[i].start);
		stop_at(&reach, address,
			symtab->entries.items[i].start + symtab->entries.items[i].size);
	}
	return reach;
}

#include "readers/symbols/symbol_range.h"

#include "readers/symbols/paged_list.h"

/* On the side where it does not lie, the distance to @boundary wraps around, and is too far. */
static inline void stop_at(struct pd_symbol_range *range, u64 place, u64 boundary)
{
	range->before = PD_MIN(range->before, place - boundary);
	range->onward = PD_MIN(range->onward - 1, boundary - place - 1) + 1;
}

static void stop_at_symbols(struct pd_symbol_range *range, const struct pd_symtab *symtab,
			    u64 address)
{
	const struct pd_symtab_entry *entries = symtab->entries.items;
	size_t after = pd_symtab_count_up_to(symtab, address);

	if (after < symtab->entries.count)
		stop_at(range, address, entries[after].start);
	if (after)
		stop_at(range, address, entries[after - 1].start);
	for (size_t i = after - PD_MIN(after, PD_MAX_NESTED_SYMBOLS); i < after; i++)
		stop_at(range, address, entries[i].start + entries[i].size);
}

struct pd_symbol_range pd_range_of_name(const struct pd_frame *frame, struct pd_symbol_range most)
{
	const struct pd_dso_data *dso_data = pd_dso_data_of(frame->dso);
	u64 address;

	/* A page of a list knows nothing beyond its own symbols. */
	if (dso_data->stored || (dso_data->paged_list && !frame->symbol) ||
	    !pd_dso_address(dso_data, frame->offset, &address))
		return PD_ONE_BYTE;
	pd_for_each(segment, &dso_data->segments) {
		stop_at(&most, frame->offset, segment->offset);
		stop_at(&most, frame->offset, segment->offset + segment->file_size);
		stop_at(&most, frame->offset, segment->offset + segment->memory_size);
	}
	stop_at_symbols(&most,
			dso_data->paged_list ? pd_paged_list_table(dso_data->paged_list, address)
					     : &dso_data->symtab,
			address);
	return most;
}

/* Many lists that grow side by side in one spool, so that their length takes no memory. */
#pragma once

#include "format/layout/spool.h"

/* It starts zeroed. Each is a position in the spool plus one, or 0. */
struct pd_spooled_list {
	u64 first, last;
};

static inline bool pd_spooled_list_append(struct pd_spool *spool, struct pd_spooled_list *list,
					  const void *item, size_t size)
{
	u64 place = pd_spool_size(spool) + 1;
	u8 *link = pd_spool_extend(spool, sizeof(place) + size);

	if (!link)
		return false;
	memset(link, 0, sizeof(place));
	memcpy(link + sizeof(place), item, size);
	if (list->last && !pd_spool_overwrite(spool, list->last - 1, &place, sizeof(place)))
		return false;
	*list = (struct pd_spooled_list){ .first = list->first ? list->first : place,
					  .last = place };
	return true;
}

/* Takes the first item off a list that no longer grows. False at the end, or after a failure. */
static inline bool pd_spooled_list_take(const struct pd_spool *spool, struct pd_spooled_list *list,
					void *item, size_t size)
{
	u64 link[16];

	if (!list->first || size > sizeof(link) - sizeof(*link) ||
	    !pd_spool_read(spool, list->first - 1, link, sizeof(*link) + size))
		return false;
	list->first = link[0];
	memcpy(item, link + 1, size);
	return true;
}

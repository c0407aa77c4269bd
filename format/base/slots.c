#include "format/base/slots.h"

#include "format/base/job.h"

bool pd_slots_grow(struct pd_slots *slots, struct pd_job *job)
{
	size_t capacity = PD_MAX(2 * slots->capacity, 16);

	if (slots->count >= 1 << 30)
		return pd_fail(job, PD_BAD_INPUT,
			       "there are more distinct names or calls than the limit of 2^30");
	struct pd_slot *grown = pd_alloc(capacity, sizeof(*grown), job);

	if (!grown)
		return false;
	for (size_t i = 0; i < slots->capacity; i++) {
		size_t index = slots->items[i].hash;

		if (!slots->items[i].number)
			continue;
		while (grown[index & (capacity - 1)].number)
			index++;
		grown[index & (capacity - 1)] = slots->items[i];
	}
	pd_free(slots->items);
	slots->items = grown;
	slots->capacity = capacity;
	return true;
}

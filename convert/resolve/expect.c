#include "convert/resolve/expect.h"

#include "readers/source.h"

/* Below this, dsos and their mappings stay in the cache. A JIT may have one for each function. */
#define MANY_DSOS 16384

struct place {
	const struct pd_thread *thread; /* NULL if there is no telling */
	u64 ip;
};

/* As if @record were a sample of the last event. A wrong guess does no harm. */
static PD_ALWAYS_INLINE struct place guess_place(const struct pd_resolver *resolver,
						 const struct pd_record *record)
{
	const size_t ip_at = resolver->plan->recorded & PD_SAMPLE_IDENTIFIER ? sizeof(u64) : 0;
	const size_t tid_at = ip_at + sizeof(u64) + sizeof(u32);

	if (record->body.size < tid_at + sizeof(u32))
		return (struct place){ 0 };
	u32 tid = pd_load_u32(record->body.data + tid_at, record->order);
	const struct pd_thread *thread = resolver->machine.recent_threads[tid % PD_RECENT_THREADS];

	return (struct place){ thread && thread->space ? thread : NULL,
			       pd_load_u64(record->body.data + ip_at, record->order) };
}

static PD_RARE void expect_dsos(const struct pd_resolver *resolver, const struct pd_record *records,
				size_t count)
{
	struct pd_maps_search searches[PD_BATCH_RECORDS];
	size_t used = 0;

	for (size_t i = 0; i < count && used < PD_COUNT(searches); i++) {
		struct place place = guess_place(resolver, &records[i]);

		if (place.thread && records[i].type == PD_RECORD_SAMPLE)
			searches[used++] =
				(struct pd_maps_search){ place.thread->space->maps, place.ip };
	}
	pd_maps_narrow(searches, used);
	for (size_t i = 0; i < used; i++) {
		const struct pd_mapping *mapping =
			pd_maps_find(searches[i].maps, searches[i].address);

		if (mapping)
			pd_prefetch(mapping->dso, sizeof(struct pd_dso_data), 0);
	}
}

void pd_expect_samples(const struct pd_resolver *resolver, const struct pd_record *records,
		       size_t count)
{
	const u64 needed = PD_SAMPLE_IP | PD_SAMPLE_TID;

	if ((resolver->plan->recorded & needed) != needed)
		return;
	for (size_t i = 0; i < count; i++) {
		struct place place = guess_place(resolver, &records[i]);

		if (place.thread)
			pd_address_cache_expect(&resolver->addresses, place.thread, place.ip);
	}
	if (resolver->capture->dsos.count >= MANY_DSOS)
		expect_dsos(resolver, records, count);
}

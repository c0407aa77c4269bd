/* The tree of mappings, held against a plain array that says what each page is. */
#include "convert/resolve/maps.h"
#include "tests/support/unit.h"

#define PAGES 600
#define SPACES 4

static struct pd_job job;

struct space {
	struct pd_maps *maps;
	struct {
		struct pd_dso *object;
		u64 offset;
	} pages[PAGES];
};

static void expect_agreement(const struct space *space)
{
	for (u64 page = 0; page < PAGES; page++) {
		const struct pd_mapping *mapping = pd_maps_find(space->maps, page);

		assert_ptr_equal(mapping ? mapping->dso : NULL, space->pages[page].object);
		if (mapping)
			assert_int_equal(page - mapping->start + mapping->offset,
					 space->pages[page].offset);
	}
}

static void map_at_random(struct space *space, struct pd_dso *object, u64 *seed)
{
	/* Most are short, so that there are many runs for a long one to reach across. */
	u64 longest = next_random(seed) % 50 ? 6 : PAGES / 3;
	u64 start = next_random(seed) % PAGES, length = next_random(seed) % longest;
	struct pd_mapping mapping = { start, PD_MIN(start + length, PAGES),
				      next_random(seed) % 1000, object };

	assert_true(pd_maps_insert(&space->maps, mapping, &job));
	for (u64 page = mapping.start; page < mapping.end; page++) {
		space->pages[page].object = object;
		space->pages[page].offset = mapping.offset + page - mapping.start;
	}
}

static void overlapping_maps_and_forks(void **state)
{
	struct space spaces[SPACES] = { 0 };
	struct pd_dso objects[7];
	u64 seed = 1;

	for (size_t step = 0; step < 5000; step++) {
		struct space *space = &spaces[next_random(&seed) % SPACES];

		if (step % 50 == 0) {
			struct space child = spaces[next_random(&seed) % SPACES];

			pd_maps_share(child.maps);
			pd_maps_drop(space->maps);
			*space = child;
		}
		map_at_random(space, step % 9 ? &objects[step % PD_COUNT(objects)] : NULL, &seed);
		for (int i = 0; i < SPACES; i++)
			expect_agreement(&spaces[i]);
	}
	for (int i = 0; i < SPACES; i++)
		pd_maps_drop(spaces[i].maps);
	assert_int_equal(job.budget.held, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(overlapping_maps_and_forks) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}

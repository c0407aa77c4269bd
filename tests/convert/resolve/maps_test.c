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
	/* Most are short, so that there are many leaves for a long one to reach across. */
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

/* A page each in a scattered order, which takes four levels; then long ones that cut into those. */
static void a_tall_tree_and_its_fork(void **state)
{
	const u64 count = 100000, stride = 7919, gap = 12500, length = 9000;
	struct pd_dso small, large;
	struct pd_maps *parent = NULL;

	for (u64 i = 0, page = 0; i < count; i++, page = (page + stride) % count)
		assert_true(pd_maps_insert(
			&parent, (struct pd_mapping){ page + 1, page + 2, page, &small }, &job));
	struct pd_maps *child = pd_maps_share(parent);

	for (u64 page = 0; page < count; page += gap)
		assert_true(pd_maps_insert(
			&child, (struct pd_mapping){ page + 1, page + 1 + length, page, &large },
			&job));
	assert_null(pd_maps_at_or_before(child, 0));
	for (u64 page = 0; page < count; page++) {
		const struct pd_mapping *mapping = pd_maps_find(child, page + 1);

		assert_int_equal(pd_maps_find(parent, page + 1)->offset, page);
		assert_ptr_equal(mapping->dso, page % gap < length ? &large : &small);
		assert_int_equal(page + 1 - mapping->start + mapping->offset, page);
	}
	assert_true(pd_maps_insert(&child, (struct pd_mapping){ 0, UINT64_MAX, 0, &large }, &job));
	assert_int_equal(pd_maps_find(child, count)->start, 0);
	pd_maps_drop(parent);
	pd_maps_drop(child);
	assert_int_equal(job.budget.held, 0);
}

static void searches_in_trees_of_any_height(void **state)
{
	const u64 sizes[] = { 0, 1, 40, 30000 };
	struct pd_maps *trees[PD_COUNT(sizes)] = { 0 };
	struct pd_maps_search searches[PD_COUNT(sizes)];
	struct pd_dso dso;

	for (size_t i = 0; i < PD_COUNT(sizes); i++)
		for (u64 page = 0; page < sizes[i]; page++)
			assert_true(pd_maps_insert(
				&trees[i], (struct pd_mapping){ page, page + 1, page, &dso },
				&job));
	for (u64 page = 0; page <= 30000; page++) {
		for (size_t i = 0; i < PD_COUNT(sizes); i++)
			searches[i] = (struct pd_maps_search){ trees[i], page };
		pd_maps_narrow(searches, PD_COUNT(searches));
		assert_ptr_not_equal(searches[3].maps, trees[3]);
		for (size_t i = 0; i < PD_COUNT(sizes); i++) {
			const struct pd_mapping *mapping = pd_maps_find(searches[i].maps, page);

			assert_int_equal(mapping && mapping->offset == page, page < sizes[i]);
		}
	}
	for (size_t i = 0; i < PD_COUNT(sizes); i++)
		pd_maps_drop(trees[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(overlapping_maps_and_forks),
					    cmocka_unit_test(a_tall_tree_and_its_fork),
					    cmocka_unit_test(searches_in_trees_of_any_height) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The sliced search and a name's range, held against looking at every symbol for every address. */
#include "readers/symbols/symbol_range.h"
#include "tests/support/unit.h"

#define ADDRESSES 3000

static void fill_at_random(struct pd_symtab *symtab, u64 base, u64 *seed, struct pd_job *job)
{
	u64 spread = 1 + next_random(seed) % ADDRESSES;

	for (u64 count = next_random(seed) % 200; count--;) {
		struct pd_symtab_entry entry = { base + next_random(seed) % spread,
						 .size = (u32)(next_random(seed) % 60) };

		assert_true(pd_symtab_add(symtab, entry, pd_span_of("name"), "", job));
	}
	/* As the kernel's per-CPU variables do, this one stretches the slices. */
	if (next_random(seed) % 2)
		assert_true(pd_symtab_add(symtab, (struct pd_symtab_entry){ .size = 1 },
					  pd_span_of("far"), "", job));
	pd_symtab_seal(symtab);
}

static void expect_right_answers(struct pd_dso_data *image, u64 address, struct pd_capture *capture)
{
	struct pd_symtab *symtab = &image->symtab;
	struct pd_frame frame = { .offset = address,
				  .dso = &image->dso,
				  .symbol = pd_symtab_find(symtab, address, PD_MANGLED, capture) };
	struct pd_symbol_range range = pd_range_of_name(&frame, (struct pd_symbol_range){ 30, 30 });
	size_t earlier = 0;

	pd_for_each(entry, &symtab->entries)
		earlier += entry->start <= address;
	assert_int_equal(pd_symtab_count_up_to(symtab, address), earlier);
	assert_true(range.onward);
	for (u64 near = address - range.before; near != address + range.onward; near++)
		assert_ptr_equal(pd_symtab_find(symtab, near, PD_MANGLED, capture), frame.symbol);
}

static void random_tables(void **state)
{
	struct pd_job job = { 0 };
	struct pd_capture *capture = pd_capture_new("test", &job);
	u64 seed = 1;

	for (int round = 0; round < 60; round++) {
		u64 base = round % 2 ? 0xffffffff81000000 : 100;
		struct pd_dso_data image = { 0 };

		fill_at_random(&image.symtab, base, &seed, &job);
		for (u64 address = base - 50; address < base + ADDRESSES + 100; address++)
			expect_right_answers(&image, address, capture);
		pd_symtab_free(&image.symtab);
	}
	pd_capture_free(capture);
	pd_job_free(&job);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(random_tables) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}

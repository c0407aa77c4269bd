/* What only a workbook of many gigabytes would reach. */
#include "format/base/cursor.h"
#include "writers/xlsx/zip.h"

#include <setjmp.h>

#include <cmocka.h>

#define PIECES 4097 /* of 1 MiB */

static void a_member_past_4_gib_has_its_sizes_in_the_extra_field(void **state)
{
	static const u8 zeros[1 << 20];
	static struct pd_zip_piece pieces[PIECES];
	struct pd_job job = { 0 };
	struct pd_buffer bytes = { 0 };
	struct pd_zip zip = { 0 };
	struct pd_output *archive = pd_output_open(NULL, &job);

	archive->memory = &bytes;
	assert_true(pd_zip_open(&zip, archive));
	pd_output_write(zip.piece, (struct pd_span){ zeros, sizeof(zeros) });
	pieces[0] = pd_zip_cut(&zip);
	for (size_t i = 1; i < PIECES; i++)
		pieces[i] = pieces[0];
	pd_zip_add_pieces(&zip, pieces, PIECES, "big");
	assert_true(pd_zip_finish(&zip) && pd_output_commit(archive));

	/* The lengths of the records: 30 and 46 before the name, and 22 at the end. */
	const u8 *local = bytes.items, *end = bytes.items + bytes.count - 22;
	const u8 *entry = bytes.items + pd_load_u32(end + 16, PD_LITTLE);
	const u8 *extras[] = { local + 30 + 3, entry + 46 + 3 };

	assert_int_equal(pd_load_u32(local + 14, PD_LITTLE),
			 0xc6a48b28); /* by Python's zlib.crc32() */
	assert_int_equal(pd_load_u64(local + 18, PD_LITTLE), UINT64_MAX);
	assert_int_equal(pd_load_u64(entry + 20, PD_LITTLE), UINT64_MAX);
	for (size_t i = 0; i < PD_COUNT(extras); i++) {
		assert_int_equal(pd_load_u16(extras[i], PD_LITTLE), 1);
		assert_int_equal(pd_load_u64(extras[i] + 4, PD_LITTLE), (u64)PIECES << 20);
		assert_int_equal(pd_load_u64(extras[i] + 12, PD_LITTLE), entry - (extras[0] + 20));
	}
	pd_zip_free(&zip);
	pd_output_close(archive);
	pd_buffer_free(&bytes);
	pd_job_free(&job);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_member_past_4_gib_has_its_sizes_in_the_extra_field),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

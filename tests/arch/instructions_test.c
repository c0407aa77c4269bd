/* The encodings are those of each architecture's manual. */
#include "arch/instructions.h"
#include "tests/support/unit.h"

#define CODE(text, ...) ((struct pd_code){ { (const u8 *)(text), sizeof(text) - 1 }, __VA_ARGS__ })

static void riscv_lengths(void **state)
{
	assert_int_equal(pd_instruction_size_riscv(CODE("\x01\x00", PD_LITTLE, false)), 2);
	assert_int_equal(pd_instruction_size_riscv(CODE("\x82\x80", PD_LITTLE, false)), 2);
	assert_int_equal(pd_instruction_size_riscv(CODE("\x13\0\0\0", PD_LITTLE, false)), 4);
	assert_int_equal(pd_instruction_size_riscv(CODE("\x6f\0\0\0", PD_LITTLE, false)), 4);
	assert_int_equal(pd_instruction_size_riscv(CODE("\x1f\0\0\0\0\0", PD_LITTLE, false)), 6);
	assert_int_equal(pd_instruction_size_riscv(CODE("\xff\xff\0\0", PD_LITTLE, false)), 0);
}

static void powerpc_prefixes_in_both_orders(void **state)
{
	assert_int_equal(pd_instruction_size_powerpc(CODE("\x06\0\0\0\x38\0\0\0", PD_BIG, false)),
			 8);
	assert_int_equal(
		pd_instruction_size_powerpc(CODE("\0\0\0\x06\0\0\0\x38", PD_LITTLE, false)), 8);
	assert_int_equal(pd_instruction_size_powerpc(CODE("\x06\0\0\x38", PD_LITTLE, false)), 4);
}

static void arm_is_not_thumb(void **state)
{
	assert_int_equal(pd_instruction_size_arm(CODE("\x1e\x00\x2f\xe1", PD_LITTLE, false)), 4);
	assert_int_equal(pd_instruction_size_arm(CODE("\xfe\xe7\0\0", PD_LITTLE, true)), 2);
}

static void a_cut_instruction_has_no_size(void **state)
{
	assert_int_equal(pd_instruction_size_x86_64(CODE("\x48\xb8\0\0", PD_LITTLE, false)), 0);
	assert_int_equal(pd_instruction_size_s390(CODE("\xe3\x10\xf0\x08", PD_BIG, false)), 0);
	assert_int_equal(pd_instruction_size_arm(CODE("\x41\xf2", PD_LITTLE, true)), 0);
	assert_int_equal(pd_instruction_size_powerpc(CODE("\x06\0\0\0", PD_BIG, false)), 0);
	assert_int_equal(pd_instruction_size_fixed(CODE("\0\0\0", PD_LITTLE, false)), 0);
	assert_int_equal(pd_instruction_size_riscv(CODE("", PD_LITTLE, false)), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(riscv_lengths),
		cmocka_unit_test(powerpc_prefixes_in_both_orders),
		cmocka_unit_test(arm_is_not_thumb),
		cmocka_unit_test(a_cut_instruction_has_no_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

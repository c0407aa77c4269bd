#include "arch/arch.h"

#include <elf.h>

#define R_RISCV_IRELATIVE 58 /* musl lacks it */

/* perf has the pc in the place of the zero register. */
static const struct pd_register_run riscv_runs[] = { { 1, 1, 31 }, { 0 } };

/* jal or jalr that links in ra; c.jalr; or RV32's c.jal. */
static bool ends_with_call(struct pd_code code)
{
	if (code.bytes.size < 4)
		return false;
	u32 word = pd_load_u32(pd_code_tail(code, 4).bytes.data, PD_LITTLE), half = word >> 16;

	return (word & 0xff7) == 0x0e7 || (half & 0xf07f) == 0x9002 || (half & 0xe003) == 0x2001;
}

static const struct pd_unwinding riscv_unwinding = {
	riscv_runs,
	.pc = 0,
	.sp = 2,
	.link = 1,
	.has_trampoline_in_vdso = true,
	.ends_with_call = ends_with_call,
	.frame_records = { { .fp = 8, .next = -2, .return_address = -1, .cfa = 0 } },
	/* Of RV64, and of RV32. */
	.signal_frames = { { { 304, 0, 32 } }, { { 288, 0, 32 } } },
};

const struct pd_arch pd_arch_riscv = {
	.name = "riscv",
	.uname_prefixes = { "riscv" },
	.elf_machine = EM_RISCV,
	.instruction_size = pd_instruction_size_riscv,
	.register_names =
		"pc ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 "
		"s9 s10 s11 t3 t4 t5 t6",
	.plt = { .header_size = 32,
		 .entry_size = 16,
		 .jump_slot = R_RISCV_JUMP_SLOT,
		 .irelative = R_RISCV_IRELATIVE },
	.has_mapping_symbols = true,
	.unwinding = &riscv_unwinding,
};

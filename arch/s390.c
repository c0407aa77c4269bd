#include "arch/arch.h"

#include <elf.h>

#define R_390_IRELATIVE 61 /* musl lacks it */

/* Leaf functions park general registers in floating-point ones, which DWARF numbers even first. */
static const struct pd_register_run s390_runs[] = {
	{ 0, 0, 16 },  { 16, 16, 1 }, { 17, 18, 1 }, { 18, 20, 1 }, { 19, 22, 1 }, { 20, 17, 1 },
	{ 21, 19, 1 }, { 22, 21, 1 }, { 23, 23, 1 }, { 24, 24, 1 }, { 25, 26, 1 }, { 26, 28, 1 },
	{ 27, 30, 1 }, { 28, 25, 1 }, { 29, 27, 1 }, { 30, 29, 1 }, { 31, 31, 1 }, { 0 }
};

static bool has_half_at(struct pd_code code, size_t from_end, u16 mask, u16 value)
{
	return code.bytes.size >= from_end &&
	       (pd_load_u16(pd_code_tail(code, from_end).bytes.data, PD_BIG) & mask) == value;
}

/* basr, bras or brasl, linking in r14. */
static bool ends_with_call(struct pd_code code)
{
	return has_half_at(code, 2, 0xfff0, 0x0de0) || has_half_at(code, 4, 0xffff, 0xa7e5) ||
	       has_half_at(code, 6, 0xffff, 0xc0e5);
}

static const struct pd_unwinding s390_unwinding = {
	s390_runs,
	.pc = 33,
	.sp = 15,
	.link = 14,
	.cfa_above_sp = 160,
	.has_trampoline_in_vdso = true,
	.ends_with_call = ends_with_call,
	.frame_records = { { .fp = 15, .return_address = 14, .is_back_chain = true } },
	/* Without a siginfo, and with one: the PSW, general and floating-point registers. */
	.signal_frames = { { { 176, 32, 2 }, { 192, 0, 16 }, { 392, 16, 16 } },
			   { { 336, 32, 2 }, { 352, 0, 16 }, { 552, 16, 16 } } },
};

const struct pd_arch pd_arch_s390 = {
	.name = "s390",
	.uname_prefixes = { "s390" },
	.elf_machine = EM_S390,
	.instruction_size = pd_instruction_size_s390,
	.register_names =
		"r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15 fp0 fp1 fp2 fp3 fp4 "
		"fp5 fp6 fp7 fp8 fp9 fp10 fp11 fp12 fp13 fp14 fp15 mask pc",
	.register_masks = { 0x3ffffffff },
	.cache_line_size = 256,
	.plt = { .header_size = 32,
		 .entry_size = 32,
		 .jump_slot = R_390_JMP_SLOT,
		 .irelative = R_390_IRELATIVE },
	.unwinding = &s390_unwinding,
};

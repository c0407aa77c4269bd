#include "arch/arch.h"

#include <elf.h>

#define R_AARCH64_IRELATIVE 1032 /* musl lacks it */

/* The size of a frame that holds SVE vectors depends on vg. */
static const struct pd_register_run aarch64_runs[] = { { 0, 0, 32 }, { 46, 46, 1 }, { 0 } };
static const struct pd_unwinding aarch64_unwinding = { aarch64_runs, .pc = 32, .sp = 31, .link = 30,
						       .signs_return_addresses = true };

const struct pd_arch pd_arch_aarch64 = {
	.name = "aarch64",
	/* A 32-bit recorder on a 64-bit kernel sees "armv8l". */
	.uname_prefixes = { "aarch64", "arm64", "armv8" },
	.elf_machine = EM_AARCH64,
	.instruction_size = pd_instruction_size_fixed,
	.compat_elf_machine = EM_ARM,
	.register_names =
		"x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20 "
		"x21 x22 x23 x24 x25 x26 x27 x28 x29 lr sp pc - - - - - - - - - - - - - vg",
	.plt = { 32, 16, R_AARCH64_JUMP_SLOT, R_AARCH64_IRELATIVE },
	.has_mapping_symbols = true,
	.unwinding = &aarch64_unwinding,
};

static const struct pd_register_run arm_runs[] = { { 0, 0, 16 }, { 0 } };
static const struct pd_unwinding arm_unwinding = { arm_runs, .pc = 15, .sp = 13, .link = 14 };

const struct pd_arch pd_arch_arm = {
	.name = "arm",
	.uname_prefixes = { "arm" },
	.elf_machine = EM_ARM,
	.instruction_size = pd_instruction_size_arm,
	.register_names = "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 fp ip sp lr pc",
	.plt = { 20, 12, R_ARM_JUMP_SLOT, R_ARM_IRELATIVE },
	.has_mapping_symbols = true,
	.has_thumb_bit = true,
	.unwinding = &arm_unwinding,
};

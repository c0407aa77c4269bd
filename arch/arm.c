#include "arch/arch.h"

#include <elf.h>

#define R_AARCH64_IRELATIVE 1032 /* musl lacks it */

/* The size of a frame that holds SVE vectors depends on vg. */
static const struct pd_register_run aarch64_runs[] = { { 0, 0, 32 }, { 46, 46, 1 }, { 0 } };

static bool aarch64_ends_with_call(struct pd_code code)
{
	return code.bytes.size >= 4 &&
	       pd_effect_aarch64(pd_code_tail(code, 4)).flow == PD_FLOW_CALL;
}

static const struct pd_unwinding aarch64_unwinding = {
	aarch64_runs,
	.pc = 32,
	.sp = 31,
	.link = 30,
	.preserved = 0x3ff80000, /* x19 to x29 */
	.signs_return_addresses = true,
	.has_trampoline_in_vdso = true,
	.ends_with_call = aarch64_ends_with_call,
	.effect = pd_effect_aarch64,
	.recorded_link = PD_LINK_BESIDE_CHAIN,
	.frame_records = { { .fp = 29, .next = 0, .return_address = 1, .cfa = 2 } },
	.locals_above_record = true,
	.signal_frames = { { { 312, 0, 33 } } },
	.exits = { PD_SYSTEM_CALL("\xa8\x0b\x80\xd2\x01\x00\x00\xd4", 4) },
	.sigreturns = { PD_SYSTEM_CALL("\x68\x11\x80\xd2\x01\x00\x00\xd4", 4) },
};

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
	/* For a dump, without and with vg; and for -g. */
	.register_masks = { 0x1ffffffff, 0x4001ffffffff, 0x40000000 },
	.plt = { .header_size = 32,
		 .entry_size = 16,
		 .jump_slot = R_AARCH64_JUMP_SLOT,
		 .irelative = R_AARCH64_IRELATIVE },
	.has_mapping_symbols = true,
	.unwinding = &aarch64_unwinding,
};

static const struct pd_register_run arm_runs[] = { { 0, 0, 16 }, { 0 } };

static bool arm_ends_with_call(struct pd_code code)
{
	const u32 mov_lr_pc = 0xe1a0e00f; /* before a jump, where there is no blx */

	for (size_t size = code.is_thumb ? 2 : 4; size <= 4 && size <= code.bytes.size; size += 2) {
		struct pd_effect effect = pd_effect_arm(pd_code_tail(code, size));

		if (effect.flow == PD_FLOW_CALL && effect.size == size)
			return true;
	}
	return !code.is_thumb && code.bytes.size >= 8 &&
	       pd_load_u32(pd_code_tail(code, 8).bytes.data, PD_LITTLE) == mov_lr_pc;
}

/* blx with a register. */
static bool arm_ends_with_indirect_call(struct pd_code code)
{
	u32 word =
		code.bytes.size < 4 ? 0 : pd_load_u32(pd_code_tail(code, 4).bytes.data, PD_LITTLE);

	return code.is_thumb ? (word >> 16 & 0xff87) == 0x4780 : (word & 0x0ffffff0) == 0x012fff30;
}

static const struct pd_unwinding arm_unwinding = {
	arm_runs,
	.pc = 15,
	.sp = 13,
	.link = 14,
	.preserved = 0xff0, /* r4 to r11 */
	.ends_with_call = arm_ends_with_call,
	.effect = pd_effect_arm,
	.ends_with_indirect_call = arm_ends_with_indirect_call,
	/* As clang and JITs make them in Arm code, as gcc does, and as clang does in Thumb. */
	.frame_records = { { .fp = 11, .next = 0, .return_address = 1, .cfa = 2 },
			   { .fp = 11, .next = -1, .return_address = 0, .cfa = 1 },
			   { .fp = 7, .next = 0, .return_address = 1, .cfa = 2 } },
	/* Without a siginfo, and with one. */
	.signal_frames = { { { 32, 0, 16 } }, { { 160, 0, 16 } } },
	.exits = { PD_SYSTEM_CALL("\x01\x70\xa0\xe3\x00\x00\x00\xef", 4),
		   PD_SYSTEM_CALL("\x01\x27\x00\xdf", 2),
		   PD_SYSTEM_CALL("\x4f\xf0\x01\x07\x00\xdf", 4) },
	/* sigreturn and rt_sigreturn in Arm, in Thumb, and in Thumb-2. */
	.sigreturns = { PD_SYSTEM_CALL("\x77\x70\xa0\xe3\x00\x00\x00\xef", 4),
			PD_SYSTEM_CALL("\xad\x70\xa0\xe3\x00\x00\x00\xef", 4),
			PD_SYSTEM_CALL("\x77\x27\x00\xdf", 2),
			PD_SYSTEM_CALL("\xad\x27\x00\xdf", 2),
			PD_SYSTEM_CALL("\x4f\xf0\x77\x07\x00\xdf", 4),
			PD_SYSTEM_CALL("\x4f\xf0\xad\x07\x00\xdf", 4) },
};

const struct pd_arch pd_arch_arm = {
	.name = "arm",
	.uname_prefixes = { "arm" },
	.elf_machine = EM_ARM,
	.instruction_size = pd_instruction_size_arm,
	.register_names = "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 fp ip sp lr pc",
	.plt = { .header_size = 20,
		 .entry_size = 12,
		 .jump_slot = R_ARM_JUMP_SLOT,
		 .irelative = R_ARM_IRELATIVE },
	.has_mapping_symbols = true,
	.has_thumb_bit = true,
	.unwinding = &arm_unwinding,
};

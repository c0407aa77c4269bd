#include "arch/arch.h"

#include <elf.h>

#define SHARED_REGISTERS "ax bx cx dx si di bp sp ip flags cs ss ds es fs gs"
#define XMM(n) " xmm" #n "_low xmm" #n "_high"

/* Of an instruction that is an opcode, a ModRM byte and what that asks for. */
static size_t size_with_operand(u8 modrm, u8 sib)
{
	static const u8 displacements[] = { 0, 1, 4 };
	unsigned mode = modrm >> 6;
	bool has_sib = (modrm & 7) == 4;

	if (mode == 3)
		return 2;
	bool has_no_base = !mode && ((has_sib ? sib : modrm) & 7) == 5;

	return 2 + has_sib + (has_no_base ? 4U : displacements[mode]);
}

/* FF /2. Prefixes come before that, so they do not matter. */
static bool ends_with_indirect_call(struct pd_code code)
{
	for (size_t size = 2; size <= 7 && size <= code.bytes.size; size++) {
		const u8 *start = pd_code_tail(code, size).bytes.data;

		if (start[0] == 0xff && pd_bits(start[1], 3, 3) == 2 &&
		    size_with_operand(start[1], size > 2 ? start[2] : 0) == size)
			return true;
	}
	return false;
}

static bool ends_with_call(struct pd_code code)
{
	return (code.bytes.size >= 5 && pd_code_tail(code, 5).bytes.data[0] == 0xe8) ||
	       ends_with_indirect_call(code);
}

/* DWARF has ax dx cx bx si di bp sp, r8 to r15, ip. */
static const struct pd_register_run x86_64_runs[] = { { 0, 0, 1 },  { 1, 3, 1 }, { 2, 2, 1 },
						      { 3, 1, 1 },  { 4, 4, 4 }, { 8, 16, 8 },
						      { 16, 8, 1 }, { 0 } };
static const struct pd_unwinding x86_64_unwinding = {
	x86_64_runs,
	.pc = 8,
	.sp = 7,
	.ends_with_call = ends_with_call,
	.frame_records = { { .fp = 6, .next = 0, .return_address = 1, .cfa = 2 } },
	/* What callers rely on, of the saved r8 to r15, di si bp bx dx ax cx sp ip. */
	.signal_frames = { { { 40, 16, 8 }, { 120, 6, 1 }, { 128, 1, 1 }, { 160, 7, 2 } } },
	.sigreturns = { PD_SYSTEM_CALL("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", 7),
			PD_SYSTEM_CALL("\xb8\x0f\x00\x00\x00\x0f\x05", 5) },
};

const struct pd_arch pd_arch_x86_64 = {
	.name = "x86_64",
	.uname_prefixes = { "x86_64", "amd64" },
	.elf_machine = EM_X86_64,
	.instruction_size = pd_instruction_size_x86_64,
	.compat_elf_machine = EM_386,
	.register_names = SHARED_REGISTERS " r8 r9 r10 r11 r12 r13 r14 r15 - - - - - - - -" XMM(0)
		XMM(1) XMM(2) XMM(3) XMM(4) XMM(5) XMM(6) XMM(7) XMM(8) XMM(9) XMM(10) XMM(11)
			XMM(12) XMM(13) XMM(14) XMM(15),
	.register_masks = { 0xff0fff },
	.plt = { .header_size = 16,
		 .entry_size = 16,
		 .short_entry_size = 8,
		 .jump_slot = R_X86_64_JUMP_SLOT,
		 .irelative = R_X86_64_IRELATIVE },
	.unwinding = &x86_64_unwinding,
};

/* DWARF has ax cx dx bx sp bp si di ip. */
static const struct pd_register_run i386_runs[] = { { 0, 0, 1 }, { 1, 2, 2 }, { 3, 1, 1 },
						    { 4, 7, 1 }, { 5, 6, 1 }, { 6, 4, 2 },
						    { 8, 8, 1 }, { 0 } };
static const struct pd_unwinding i386_unwinding = {
	i386_runs,
	.pc = 8,
	.sp = 7,
	.ends_with_indirect_call = ends_with_indirect_call,
	.ends_with_call = ends_with_call,
	.frame_records = { { .fp = 6, .next = 0, .return_address = 1, .cfa = 2 } },
};

const struct pd_arch pd_arch_i386 = {
	.name = "i386",
	.uname_prefixes = { "i386", "i586", "i686" },
	.elf_machine = EM_386,
	.instruction_size = pd_instruction_size_i386,
	.register_names = SHARED_REGISTERS,
	.plt = { .header_size = 16,
		 .entry_size = 16,
		 .jump_slot = R_386_JMP_SLOT,
		 .irelative = R_386_IRELATIVE },
	.unwinding = &i386_unwinding,
};

#include "arch/arch.h"

#include <elf.h>

#define SHARED_REGISTERS "ax bx cx dx si di bp sp ip flags cs ss ds es fs gs"
#define XMM(n) " xmm" #n "_low xmm" #n "_high"

/* DWARF has ax dx cx bx si di bp sp, r8 to r15, ip. */
static const struct pd_register_run x86_64_runs[] = { { 0, 0, 1 },  { 1, 3, 1 }, { 2, 2, 1 },
						      { 3, 1, 1 },  { 4, 4, 4 }, { 8, 16, 8 },
						      { 16, 8, 1 }, { 0 } };
static const struct pd_unwinding x86_64_unwinding = { x86_64_runs, .pc = 8, .sp = 7 };

const struct pd_arch pd_arch_x86_64 = {
	.name = "x86_64",
	.uname_prefixes = { "x86_64", "amd64" },
	.elf_machine = EM_X86_64,
	.instruction_size = pd_instruction_size_x86_64,
	.compat_elf_machine = EM_386,
	.register_names = SHARED_REGISTERS " r8 r9 r10 r11 r12 r13 r14 r15 - - - - - - - -" XMM(0)
		XMM(1) XMM(2) XMM(3) XMM(4) XMM(5) XMM(6) XMM(7) XMM(8) XMM(9) XMM(10) XMM(11)
			XMM(12) XMM(13) XMM(14) XMM(15),
	.plt = { 16, 16, R_X86_64_JUMP_SLOT, R_X86_64_IRELATIVE },
	.unwinding = &x86_64_unwinding,
};

/* DWARF has ax cx dx bx sp bp si di ip. */
static const struct pd_register_run i386_runs[] = { { 0, 0, 1 }, { 1, 2, 2 }, { 3, 1, 1 },
						    { 4, 7, 1 }, { 5, 6, 1 }, { 6, 4, 2 },
						    { 8, 8, 1 }, { 0 } };
static const struct pd_unwinding i386_unwinding = { i386_runs, .pc = 8, .sp = 7 };

const struct pd_arch pd_arch_i386 = {
	.name = "i386",
	.uname_prefixes = { "i386", "i586", "i686" },
	.elf_machine = EM_386,
	.instruction_size = pd_instruction_size_i386,
	.register_names = SHARED_REGISTERS,
	.plt = { 16, 16, R_386_JMP_SLOT, R_386_IRELATIVE },
	.unwinding = &i386_unwinding,
};

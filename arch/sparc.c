#include "arch/arch.h"

#include <elf.h>

#define R_SPARC_JMP_IREL 248 /* musl lacks it */

const struct pd_arch pd_arch_sparc64 = {
	.name = "sparc64",
	.uname_prefixes = { "sparc64" },
	.elf_machine = EM_SPARCV9,
	.instruction_size = pd_instruction_size_fixed,
	.compat_elf_machine = EM_SPARC32PLUS,
	.plt = { .header_size = 128,
		 .entry_size = 32,
		 .jump_slot = R_SPARC_JMP_SLOT,
		 .irelative = R_SPARC_JMP_IREL },
};

const struct pd_arch pd_arch_sparc = {
	.name = "sparc",
	.uname_prefixes = { "sparc" },
	.elf_machine = EM_SPARC,
	.instruction_size = pd_instruction_size_fixed,
	.plt = { .header_size = 48,
		 .entry_size = 12,
		 .jump_slot = R_SPARC_JMP_SLOT,
		 .irelative = R_SPARC_JMP_IREL },
};

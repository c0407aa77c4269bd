#include "arch/arch.h"

#include <elf.h>

#define R_SPARC_JMP_IREL 248 /* musl lacks it */

const struct pd_arch pd_arch_sparc64 = {
	.name = "sparc64",
	.uname_prefixes = { "sparc64" },
	.elf_machine = EM_SPARCV9,
	.instruction_size = pd_instruction_size_fixed,
	.compat_elf_machine = EM_SPARC32PLUS,
	.plt = { 128, 32, R_SPARC_JMP_SLOT, R_SPARC_JMP_IREL },
};

const struct pd_arch pd_arch_sparc = {
	.name = "sparc",
	.uname_prefixes = { "sparc" },
	.elf_machine = EM_SPARC,
	.instruction_size = pd_instruction_size_fixed,
	.plt = { 48, 12, R_SPARC_JMP_SLOT, R_SPARC_JMP_IREL },
};

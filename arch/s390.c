#include "arch/arch.h"

#include <elf.h>

const struct pd_arch pd_arch_s390 = {
	.name = "s390",
	.uname_prefixes = { "s390" },
	.elf_machine = EM_S390,
	.instruction_size = pd_instruction_size_s390,
	.register_names =
		"r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15 fp0 fp1 fp2 fp3 fp4 "
		"fp5 fp6 fp7 fp8 fp9 fp10 fp11 fp12 fp13 fp14 fp15 mask pc",
	.plt = { 32, 32, R_390_JMP_SLOT, R_390_IRELATIVE },
};

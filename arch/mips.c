#include "arch/arch.h"

#include <elf.h>

const struct pd_arch pd_arch_mips = {
	.name = "mips",
	.uname_prefixes = { "mips" },
	.elf_machine = EM_MIPS,
	.instruction_size = pd_instruction_size_fixed,
	.register_names =
		"pc r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15 r16 r17 r18 r19 r20 "
		"r21 r22 r23 r24 r25 r26 r27 r28 r29 r30 r31",
	.plt = { .header_size = 32,
		 .entry_size = 16,
		 .jump_slot = R_MIPS_JUMP_SLOT,
		 .irelative = R_MIPS_JUMP_SLOT },
};

#include "arch/arch.h"

/* Newer than some <elf.h> still in use. */
enum {
	MACHINE = 258,
	JUMP_SLOT = 5,
	IRELATIVE = 12
};

const struct pd_arch pd_arch_loongarch = {
	.name = "loongarch",
	.uname_prefixes = { "loongarch" },
	.elf_machine = MACHINE,
	.instruction_size = pd_instruction_size_fixed,
	.register_names =
		"pc r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15 r16 r17 r18 r19 r20 "
		"r21 r22 r23 r24 r25 r26 r27 r28 r29 r30 r31",
	.plt = { .header_size = 32,
		 .entry_size = 16,
		 .jump_slot = JUMP_SLOT,
		 .irelative = IRELATIVE },
};

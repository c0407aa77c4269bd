/* How long an instruction is: all that counting them takes. */
#pragma once

#include "format/base/cursor.h"

struct pd_code {
	struct pd_span bytes; /* from the instruction on */
	enum pd_order order;  /* of the ELF file */
	bool is_thumb;
};

/* What this build lacks to measure the code of an ELF machine, as a message; or NULL. */
const char *pd_instruction_decoder_lack(unsigned elf_machine);

/* Each returns 0 if the bytes hold no whole instruction. */
size_t pd_instruction_size_x86_64(struct pd_code code);
size_t pd_instruction_size_i386(struct pd_code code);
size_t pd_instruction_size_arm(struct pd_code code);
size_t pd_instruction_size_powerpc(struct pd_code code);
size_t pd_instruction_size_s390(struct pd_code code);
size_t pd_instruction_size_riscv(struct pd_code code);
size_t pd_instruction_size_fixed(struct pd_code code);

static inline s32 pd_signed_bits(u32 word, unsigned shift, unsigned width)
{
	u32 sign = 1U << (width - 1);

	return (s32)(((u32)pd_bits(word, shift, width) ^ sign) - sign);
}

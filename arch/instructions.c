#include "arch/instructions.h"

#include "arch/branch.h"

#include <elf.h>

static size_t if_whole(struct pd_code code, size_t size)
{
	return size <= code.bytes.size ? size : 0;
}

const char *pd_instruction_decoder_lack(unsigned elf_machine)
{
#ifndef PD_HAVE_ZYDIS
	if (elf_machine == EM_X86_64 || elf_machine == EM_386)
		return "counting x86 instructions needs a pdconv built with libzydis-dev 4 or "
		       "later";
#endif
	return NULL;
}

size_t pd_instruction_size_x86_64(struct pd_code code)
{
	return pd_decode_x86(code.bytes, true).size;
}

size_t pd_instruction_size_i386(struct pd_code code)
{
	return pd_decode_x86(code.bytes, false).size;
}

size_t pd_instruction_size_fixed(struct pd_code code)
{
	return if_whole(code, 4);
}

/* Thumb-2 code is little-endian even where data is not. 0b11101 and up start a long one. */
size_t pd_instruction_size_arm(struct pd_code code)
{
	if (!code.is_thumb)
		return if_whole(code, 4);
	return if_whole(code, 2) ? if_whole(code, code.bytes.data[1] >> 3 >= 0x1d ? 4 : 2) : 0;
}

/* Primary opcode 1 is the prefix of Power ISA 3.1. */
size_t pd_instruction_size_powerpc(struct pd_code code)
{
	if (!if_whole(code, 4))
		return 0;
	return if_whole(code, code.bytes.data[code.order == PD_BIG ? 0 : 3] >> 2 == 1 ? 8 : 4);
}

/* The first two bits give the length. */
size_t pd_instruction_size_s390(struct pd_code code)
{
	static const u8 sizes[] = { 2, 4, 4, 6 };

	return code.bytes.size ? if_whole(code, sizes[code.bytes.data[0] >> 6]) : 0;
}

/* The run of ones at the low end gives the length. */
size_t pd_instruction_size_riscv(struct pd_code code)
{
	static const u8 sizes[] = { 2, 2, 4, 4, 4, 6, 8, 0, 0 };

	if (!code.bytes.size)
		return 0;
	return if_whole(code, sizes[__builtin_ctz(~(unsigned)code.bytes.data[0])]);
}

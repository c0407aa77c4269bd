#include "arch/branch.h"

#include "arch/instructions.h"

/* Arm's code is little-endian even where data is not. */
struct pd_instruction pd_decode_instruction(struct pd_span code, enum pd_isa isa)
{
	if (isa == PD_ISA_X86_64 || isa == PD_ISA_I386)
		return pd_decode_x86(code, isa == PD_ISA_X86_64);
	size_t size = pd_instruction_size_arm(
		(struct pd_code){ .bytes = code, .is_thumb = isa == PD_ISA_THUMB });

	if (!size)
		return (struct pd_instruction){ 0 };
	if (size == 2)
		return pd_decode_short_thumb(pd_load_u16(code.data, PD_LITTLE));
	u32 word = pd_load_u32(code.data, PD_LITTLE);

	if (isa == PD_ISA_THUMB)
		return pd_decode_long_thumb(word << 16 | word >> 16);
	return isa == PD_ISA_A64 ? pd_decode_a64(word) : pd_decode_a32(word);
}

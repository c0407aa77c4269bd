#include "arch/effects.h"

enum {
	IP0 = 16,
	IP1 = 17,
	LR = 30,
	SP = 31 /* or the zero register, as the instruction has it */
};

static u8 register_at(u32 word, unsigned shift)
{
	return (u8)pd_bits(word, shift, 5);
}

/* br and ret, with or without authentication. */
static struct pd_effect branch_to_register(u32 word)
{
	unsigned kind = pd_bits(word, 21, 3);
	bool is_authenticated_return = kind == 2 && pd_bits(word, 11, 1);
	u8 through = is_authenticated_return ? LR : register_at(word, 5);

	if (kind > 2)
		return pd_effect_flow(PD_FLOW_UNKNOWN);
	if (through == IP0 || through == IP1)
		return pd_effect_flow(PD_FLOW_VENEER);
	return (struct pd_effect){ .flow = PD_FLOW_INDIRECT, .through = through };
}

static struct pd_effect branch(u32 word)
{
	struct pd_instruction instruction = pd_decode_a64(word);

	if (pd_is_call_or_direct(instruction))
		return pd_effect_of_branch(instruction);
	if ((word & 0xfe000000) == 0xd6000000)
		return branch_to_register(word);
	bool is_trap = (word & 0xff000000) == 0xd4000000 && (word & 0xffe0001f) != 0xd4000001;

	return pd_effect_flow(is_trap ? PD_FLOW_UNKNOWN : PD_FLOW_ONWARD);
}

/* Vector registers and halves of registers count only for their writeback. */
static struct pd_effect transfer_pair(u32 word)
{
	unsigned width = word >> 30, mode = pd_bits(word, 23, 2);
	bool is_vector = pd_bits(word, 26, 1), loads = pd_bits(word, 22, 1);
	bool is_tag_store = !is_vector && width == 1 && !loads;
	s32 scale = is_vector ? 4 << width : is_tag_store ? 16 : 4 << (width / 2);
	struct pd_effect effect =
		pd_effect_transfer(loads, register_at(word, 5), pd_signed_bits(word, 15, 7) * scale,
				   mode != 1, mode & 1);

	effect.registers[0] = register_at(word, 0);
	effect.registers[1] = register_at(word, 10);
	if (!is_vector && width == 2 && effect.registers[0] != SP && effect.registers[1] != SP)
		effect.count = 2;
	return effect;
}

static struct pd_effect transfer_one(u32 word)
{
	bool is_scaled = pd_bits(word, 24, 1);
	unsigned mode = is_scaled ? 0 : pd_bits(word, 10, 2);
	s32 offset = is_scaled ? (s32)pd_bits(word, 10, 12) * 8 : pd_signed_bits(word, 12, 9);
	struct pd_effect effect = pd_effect_transfer(pd_bits(word, 22, 1), register_at(word, 5),
						     offset, mode != 1, mode & 1);

	effect.registers[0] = register_at(word, 0);
	effect.count = (word & 0xfe800000) == 0xf8000000 && effect.registers[0] != SP;
	return effect;
}

static bool writes_sp_otherwise(u32 word)
{
	return register_at(word, 0) == SP &&
	       ((word & 0xbfe00000) == 0x8b200000 ||			  /* add, sub */
		((word & 0x9f800000) == 0x92000000 && word >> 29 != 7) || /* and, orr, eor */
		(word & 0xffa0f800) == 0x04205000);			  /* addvl, addpl */
}

static struct pd_effect decode(u32 word)
{
	if (!(word >> 16)) /* udf */
		return pd_effect_flow(PD_FLOW_UNKNOWN);
	if ((word & 0x1c000000) == 0x14000000)
		return branch(word);
	if ((word & 0x3a000000) == 0x28000000)
		return transfer_pair(word);
	if ((word & 0x3b000000) == 0x39000000 || (word & 0x3b200000) == 0x38000000)
		return transfer_one(word);
	if ((word & 0xbf800000) == 0x91000000) { /* add or sub with a constant */
		s32 amount = (s32)pd_bits(word, 10, 12) << (12 * pd_bits(word, 22, 1));

		return pd_effect_add(register_at(word, 0), register_at(word, 5),
				     pd_bits(word, 30, 1) ? -amount : amount);
	}
	if ((word & 0xffe0ffe0) == 0xaa0003e0 && register_at(word, 0) != SP) /* mov */
		return register_at(word, 16) == SP
			       ? pd_effect_forget(register_at(word, 0))
			       : pd_effect_add(register_at(word, 0), register_at(word, 16), 0);
	return writes_sp_otherwise(word) ? pd_effect_forget(SP) : pd_effect_flow(PD_FLOW_ONWARD);
}

/* Code is little-endian even where data is not. */
struct pd_effect pd_effect_aarch64(struct pd_code code)
{
	if (code.bytes.size < 4)
		return pd_effect_flow(PD_FLOW_UNKNOWN);
	struct pd_effect effect = decode(pd_load_u32(code.bytes.data, PD_LITTLE));

	effect.size = 4;
	return effect;
}

/* 32-bit Arm and Thumb. A long Thumb instruction is a word whose first half is the high one. */
#include "arch/effects.h"

enum {
	IP = 12,
	SP,
	LR,
	PC
};

#define ALWAYS 14
#define NO_EFFECT pd_effect_flow(PD_FLOW_ONWARD)

static u8 register_at(u32 word, unsigned shift)
{
	return (u8)pd_bits(word, shift, 4);
}

static bool bit(u32 word, unsigned position)
{
	return word >> position & 1;
}

static s32 with_sign(u64 amount, bool is_positive)
{
	return (s32)(is_positive ? amount : -amount);
}

static u32 rotate_right(u32 value, unsigned count)
{
	return value >> count | value << (-count & 31);
}

static struct pd_effect jump_through(u8 through)
{
	return (struct pd_effect){ .flow = through == IP ? PD_FLOW_VENEER : PD_FLOW_INDIRECT,
				   .through = through };
}

static struct pd_effect with_registers(struct pd_effect effect, u32 mask)
{
	for (; mask; mask &= mask - 1)
		effect.registers[effect.count++] = (u8)__builtin_ctz(mask);
	return effect;
}

static struct pd_effect transfer_list(bool loads, u8 base, u32 mask, bool ascends, bool writes_back)
{
	s32 size = 4 * (s32)pd_count_bits(mask);

	return with_registers(
		pd_effect_transfer(loads, base, ascends ? size : -size, !ascends, writes_back),
		mask);
}

/* The next three are encoded alike in Arm and in Thumb. */
static struct pd_effect transfer_multiple(u32 word)
{
	struct pd_effect effect = transfer_list(bit(word, 20), register_at(word, 16), word & 0xffff,
						bit(word, 23), bit(word, 21));

	/* Increment before, or decrement after. */
	effect.offset += bit(word, 24) == bit(word, 23) ? 4 : 0;
	return effect;
}

/* Such as vpush and vpop. */
static struct pd_effect transfer_vectors(u32 word)
{
	u8 base = register_at(word, 16);

	return bit(word, 21)
		       ? pd_effect_add(base, base, with_sign((word & 0xff) * 4, bit(word, 23)))
		       : NO_EFFECT;
}

static struct pd_effect transfer_two(u32 word, bool loads, u32 amount, u8 second)
{
	struct pd_effect effect =
		pd_effect_transfer(loads, register_at(word, 16), with_sign(amount, bit(word, 23)),
				   bit(word, 24), !bit(word, 24) || bit(word, 21));

	effect.registers[0] = register_at(word, 12);
	effect.registers[1] = second;
	effect.count = 2;
	return effect;
}

static struct pd_effect arm_arithmetic(u32 word)
{
	enum {
		SUB = 2,
		ADD = 4,
		MOV = 13
	};
	unsigned operation = pd_bits(word, 21, 4);
	u8 target = register_at(word, 12);
	bool is_multiply_or_transfer = !bit(word, 25) && bit(word, 7) && bit(word, 4);

	if (is_multiply_or_transfer || operation >> 2 == 2) /* those of 10xx set only flags */
		return NO_EFFECT;
	if (bit(word, 25) && (operation == ADD || operation == SUB))
		return pd_effect_add(target, register_at(word, 16),
				     with_sign(rotate_right(word & 0xff, 2 * register_at(word, 8)),
					       operation == ADD));
	if (operation == MOV && !(word & 0x02000ff0))
		return pd_effect_add(target, register_at(word, 0), 0);
	return pd_effect_forget(target);
}

static struct pd_effect arm_transfer_one(u32 word)
{
	u8 target = register_at(word, 12);

	if (bit(word, 25) || bit(word, 22)) /* by a register, of a byte, or no transfer at all */
		return bit(word, 20) && !(bit(word, 25) && bit(word, 4)) ? pd_effect_forget(target)
									 : NO_EFFECT;
	return with_registers(pd_effect_transfer(bit(word, 20), register_at(word, 16),
						 with_sign(word & 0xfff, bit(word, 23)),
						 bit(word, 24), !bit(word, 24) || bit(word, 21)),
			      1U << target);
}

static struct pd_effect arm_when_executed(u32 word)
{
	struct pd_instruction instruction = pd_decode_a32(word);

	if (pd_is_call_or_direct(instruction))
		return pd_effect_of_branch(instruction);
	if ((word & 0x0ffffff0) == 0x012fff10) /* bx */
		return jump_through(register_at(word, 0));
	if ((word & 0x0ff000f0) == 0x07f000f0) /* udf */
		return pd_effect_flow(PD_FLOW_UNKNOWN);
	if ((word & 0x0e5000d0) == 0x004000d0) /* ldrd, strd */
		return transfer_two(word, !bit(word, 5), (word >> 4 & 0xf0) | (word & 0xf),
				    register_at(word, 12) | 1);
	switch (pd_bits(word, 25, 3)) {
	case 0:
	case 1:
		return arm_arithmetic(word);
	case 2:
	case 3:
		return arm_transfer_one(word);
	case 4:
		return transfer_multiple(word);
	case 6:
		return transfer_vectors(word);
	default:
		return NO_EFFECT;
	}
}

static struct pd_effect arm(u32 word)
{
	if (!word) /* padding */
		return pd_effect_flow(PD_FLOW_UNKNOWN);
	if (word >> 28 > ALWAYS) /* blx, or else hints and vector arithmetic */
		return pd_effect_flow(word >> 25 == 0x7d ? PD_FLOW_CALL : PD_FLOW_ONWARD);
	struct pd_effect effect = arm_when_executed(word);

	effect.is_conditional = word >> 28 != ALWAYS;
	return effect;
}

/* Those that start with 1011. */
static struct pd_effect thumb_miscellaneous(u32 half)
{
	if ((half & 0xff00) == 0xb000) /* add sp, sub sp */
		return pd_effect_add(SP, SP, with_sign((half & 0x7f) * 4, !bit(half, 7)));
	if ((half & 0xfe00) == 0xb400) /* push */
		return transfer_list(false, SP, (half & 0xff) | (u32)bit(half, 8) << LR, false,
				     true);
	if ((half & 0xfe00) == 0xbc00) /* pop */
		return transfer_list(true, SP, (half & 0xff) | (u32)bit(half, 8) << PC, true, true);
	if ((half & 0xff00) == 0xbf00 && (half & 0xf)) /* it */
		return (struct pd_effect){ .makes_conditional = (u8)(4 - __builtin_ctz(half)) };
	return pd_effect_flow((half & 0xff00) == 0xbe00 ? PD_FLOW_UNKNOWN : PD_FLOW_ONWARD);
}

/* Those that reach all sixteen registers: add, cmp, mov and bx. */
static struct pd_effect thumb_high_registers(u32 half)
{
	u8 target = (u8)((half & 7) | (u32)bit(half, 7) << 3), source = register_at(half, 3);

	switch (pd_bits(half, 8, 2)) {
	case 0:
		return pd_effect_forget(target);
	case 2:
		return pd_effect_add(target, source, 0);
	case 3:
		return jump_through(source);
	default:
		return NO_EFFECT;
	}
}

static struct pd_effect thumb_short(u32 half)
{
	struct pd_instruction instruction = pd_decode_short_thumb(half);
	u8 high_field = (u8)pd_bits(half, 8, 3);

	if (pd_is_call_or_direct(instruction))
		return pd_effect_of_branch(instruction);
	if (!half || (half & 0xff00) == 0xde00) /* padding, udf */
		return pd_effect_flow(PD_FLOW_UNKNOWN);
	if ((half & 0xf000) == 0xb000)
		return thumb_miscellaneous(half);
	if ((half & 0xfc00) == 0x4400)
		return thumb_high_registers(half);
	if ((half & 0xf800) == 0xa800) /* add rd, sp */
		return pd_effect_add(high_field, SP, (s32)(half & 0xff) * 4);
	if ((half & 0xf000) == 0x3000) /* adds rd, subs rd */
		return pd_effect_add(high_field, high_field,
				     with_sign(half & 0xff, !bit(half, 11)));
	if ((half & 0xfc00) == 0x1c00) /* adds rd, rn, subs rd, rn */
		return pd_effect_add(half & 7, half >> 3 & 7,
				     with_sign(pd_bits(half, 6, 3), !bit(half, 9)));
	return NO_EFFECT;
}

static struct pd_effect thumb_long_branch(u32 word)
{
	struct pd_instruction instruction = pd_decode_long_thumb(word);

	if (pd_is_call_or_direct(instruction))
		return pd_effect_of_branch(instruction);
	/* udf, or else hints and barriers */
	return pd_effect_flow(word >> 20 == 0xf7f ? PD_FLOW_UNKNOWN : PD_FLOW_ONWARD);
}

static struct pd_effect thumb_long_arithmetic(u32 word)
{
	u8 target = register_at(word, 8), base = register_at(word, 16);
	u32 constant = (u32)bit(word, 26) << 11 | (word >> 4 & 0x700) | (word & 0xff);
	bool is_repeated_byte = constant >> 8 && !(constant >> 10);

	if (target == PC) /* a comparison */
		return NO_EFFECT;
	if ((word & 0xfbf00000) == 0xf2000000 || (word & 0xfbf00000) == 0xf2a00000) /* addw, subw */
		return pd_effect_add(target, base, with_sign(constant, !bit(word, 23)));
	if (((word & 0xfbe00000) != 0xf1000000 && (word & 0xfbe00000) != 0xf1a00000) ||
	    is_repeated_byte)
		return pd_effect_forget(target);
	if (constant >> 10)
		constant = rotate_right(0x80 | (constant & 0x7f), constant >> 7);
	return pd_effect_add(target, base, with_sign(constant, !bit(word, 23)));
}

static struct pd_effect thumb_long_transfer_one(u32 word)
{
	u8 target = register_at(word, 12), base = register_at(word, 16);
	bool loads = bit(word, 20);

	if (base == PC || (!bit(word, 23) && !bit(word, 11))) /* a literal, or by a register */
		return loads ? pd_effect_forget(target) : NO_EFFECT;
	return with_registers(
		bit(word, 23)
			? pd_effect_transfer(loads, base, (s32)(word & 0xfff), true, false)
			: pd_effect_transfer(loads, base, with_sign(word & 0xff, bit(word, 9)),
					     bit(word, 10), bit(word, 8)),
		1U << target);
}

/* tbb or tbh. Its first case stands for all. */
static struct pd_effect thumb_table_branch(u32 word, struct pd_span table)
{
	if (register_at(word, 16) != PC || table.size < 2)
		return pd_effect_flow(PD_FLOW_UNKNOWN);
	return pd_effect_jump(4 + 2 * (s32)pd_load(table.data, 1 + bit(word, 4), PD_LITTLE), false);
}

static struct pd_effect thumb_long(u32 word, struct pd_span after)
{
	if ((word & 0xf8008000) == 0xf0008000)
		return thumb_long_branch(word);
	if ((word & 0xf8008000) == 0xf0000000 || (word & 0xfe000000) == 0xea000000)
		return thumb_long_arithmetic(word);
	if ((word & 0xff600000) == 0xf8400000) /* ldr, str */
		return thumb_long_transfer_one(word);
	if ((word & 0xfe400000) == 0xe8000000)
		return transfer_multiple(word);
	if ((word & 0xfff0ffe0) == 0xe8d0f000)
		return thumb_table_branch(word, after);
	if ((word & 0xfe400000) == 0xe8400000 && (bit(word, 24) || bit(word, 21))) /* ldrd, strd */
		return transfer_two(word, bit(word, 20), (word & 0xff) * 4, register_at(word, 8));
	return (word & 0xfe000000) == 0xec000000 ? transfer_vectors(word) : NO_EFFECT;
}

/* Whatever writes the pc is a jump, and a PLT entry loads it by way of ip. */
static void note_jump(struct pd_effect *effect)
{
	if (!effect->count || effect->action == PD_ACTION_STORE ||
	    effect->registers[effect->count - 1] != PC)
		return;
	bool is_plt = effect->action == PD_ACTION_LOAD && effect->base == IP;

	effect->flow = is_plt ? PD_FLOW_VENEER : PD_FLOW_INDIRECT;
	effect->through = PC;
}

/* Code is little-endian even where data is not. */
struct pd_effect pd_effect_arm(struct pd_code code)
{
	size_t size = pd_instruction_size_arm(code);
	struct pd_effect effect;

	if (!size)
		return pd_effect_flow(PD_FLOW_UNKNOWN);
	if (size == 2)
		effect = thumb_short(pd_load_u16(code.bytes.data, PD_LITTLE));
	else if (code.is_thumb)
		effect = thumb_long(rotate_right(pd_load_u32(code.bytes.data, PD_LITTLE), 16),
				    pd_span_after(code.bytes, size));
	else
		effect = arm(pd_load_u32(code.bytes.data, PD_LITTLE));
	effect.size = (u8)size;
	note_jump(&effect);
	return effect;
}

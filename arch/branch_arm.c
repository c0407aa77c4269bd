/* Arm's branches. Which of them count as returns follows OpenCSD, and so perf. */
#include "arch/branch.h"
#include "arch/instructions.h"

#define ALWAYS 14
#define LR 14
#define PC 15

static struct pd_instruction plain(u8 size, enum pd_waypoint waypoint)
{
	return (struct pd_instruction){ .size = size, .waypoint = (u8)waypoint };
}

static struct pd_instruction indirect(u8 size, enum pd_branch_type type)
{
	return (struct pd_instruction){ .size = size, .branch = (u8)type };
}

static struct pd_instruction jump_or_return(u8 size, bool is_return)
{
	return indirect(size, is_return ? PD_BRANCH_RETURN : PD_BRANCH_INDIRECT_JUMP);
}

/* @offset is from the instruction's own address. */
static struct pd_instruction direct(u8 size, enum pd_branch_type type, s32 offset)
{
	return (struct pd_instruction){ .size = size,
					.branch = (u8)type,
					.distance = offset - size };
}

static struct pd_instruction changing_isa(struct pd_instruction call)
{
	call.changes_isa = true;
	return call;
}

/* br, blr, ret and eret, with or without authentication. */
static struct pd_instruction a64_to_register(u32 word)
{
	switch (pd_bits(word, 21, 3)) {
	case 0:
		return indirect(4, PD_BRANCH_INDIRECT_JUMP);
	case 1:
		return indirect(4, PD_BRANCH_INDIRECT_CALL);
	case 2:
		return indirect(4, PD_BRANCH_RETURN);
	case 4:
		return indirect(4, PD_BRANCH_EXCEPTION_RETURN);
	default:
		return plain(4, PD_NO_WAYPOINT);
	}
}

struct pd_instruction pd_decode_a64(u32 word)
{
	if ((word & 0x7c000000) == 0x14000000) /* b, bl */
		return direct(4, word >> 31 ? PD_BRANCH_CALL : PD_BRANCH_JUMP,
			      pd_signed_bits(word, 0, 26) * 4);
	if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) /* b.cc, cbz */
		return direct(4, PD_BRANCH_CONDITIONAL, pd_signed_bits(word, 5, 19) * 4);
	if ((word & 0x7e000000) == 0x36000000) /* tbz */
		return direct(4, PD_BRANCH_CONDITIONAL, pd_signed_bits(word, 5, 14) * 4);
	if ((word & 0x7e000000) == 0x74000000) /* cb<cc> */
		return direct(4, PD_BRANCH_CONDITIONAL, pd_signed_bits(word, 5, 9) * 4);
	if ((word & 0xfe1f0000) == 0xd61f0000)
		return a64_to_register(word);
	if ((word & 0xffc0001f) == 0x5500001f) /* retaasppc, retabsppc */
		return indirect(4, PD_BRANCH_RETURN);
	if ((word & 0xfffff0ff) == 0xd50330df ||
	    (word & 0xffffffe0) == 0xd5233060) /* isb, tstart */
		return plain(4, PD_WAYPOINT_ALWAYS);
	bool waits = (word & 0xffffffdf) == 0xd503205f || (word & 0xffffffc0) == 0xd5031000;

	return plain(4, waits ? PD_WAYPOINT_WAIT : PD_NO_WAYPOINT);
}

static struct pd_instruction a32_unconditional(u32 word)
{
	if (word >> 25 == 0x7d) /* blx */
		return changing_isa(
			direct(4, PD_BRANCH_CALL,
			       8 + pd_signed_bits(word, 0, 24) * 4 + (s32)(word >> 23 & 2)));
	if ((word & 0xfe500000) == 0xf8100000) /* rfe */
		return indirect(4, PD_BRANCH_INDIRECT_JUMP);
	return plain(4, (word & 0xfffffff0) == 0xf57ff060 ? PD_WAYPOINT_ALWAYS : PD_NO_WAYPOINT);
}

/* By arithmetic, or by ldr. */
static bool a32_writes_pc(u32 word)
{
	bool has_register_bits =
		pd_bits(word, 25, 1) == pd_bits(word, 26, 1) && pd_bits(word, 4, 1);

	if (pd_bits(word, 12, 4) != PC)
		return false;
	if ((word & 0x0c000000) == 0x04000000) /* or else a media instruction */
		return (word & 0x00500000) == 0x00100000 && !has_register_bits;
	/* Operations 10xx only set flags, and bit 7 makes a multiplication or a short transfer. */
	return !(word & 0x0c000000) && pd_bits(word, 23, 2) != 2 &&
	       !(has_register_bits && pd_bits(word, 7, 1));
}

struct pd_instruction pd_decode_a32(u32 word)
{
	u32 condition = word >> 28, rest = word & 0x0fffffff;

	if (condition > ALWAYS)
		return a32_unconditional(word);
	if (rest >> 24 == 0xb) /* bl */
		return direct(4, PD_BRANCH_CALL, 8 + pd_signed_bits(word, 0, 24) * 4);
	if (rest >> 24 == 0xa) /* b */
		return direct(4, condition == ALWAYS ? PD_BRANCH_JUMP : PD_BRANCH_CONDITIONAL,
			      8 + pd_signed_bits(word, 0, 24) * 4);
	if (rest >> 4 == 0x12fff3) /* blx */
		return indirect(4, PD_BRANCH_INDIRECT_CALL);
	if (rest >> 4 == 0x12fff1 || rest >> 4 == 0x12fff2 || rest == 0x160006e) /* bx, bxj, eret */
		return jump_or_return(4, rest == (0x12fff10 | LR));
	if ((rest & 0xe108000) == 0x8108000) /* ldm */
		return jump_or_return(4, rest >> 16 == 0x8bd);
	if (a32_writes_pc(word))
		return jump_or_return(4, rest >> 12 == 0x49df || rest == 0x1a0f00e);
	return plain(4, (rest | 1) == 0x320f003 ? PD_WAYPOINT_WAIT : PD_NO_WAYPOINT);
}

struct pd_instruction pd_decode_short_thumb(u32 half)
{
	if ((half & 0xf800) == 0xe000) /* b */
		return direct(2, PD_BRANCH_JUMP, 4 + pd_signed_bits(half, 0, 11) * 2);
	if ((half & 0xf000) == 0xd000 &&
	    pd_bits(half, 8, 4) < ALWAYS) /* b.cc, but not udf or svc */
		return direct(2, PD_BRANCH_CONDITIONAL, 4 + pd_signed_bits(half, 0, 8) * 2);
	if ((half & 0xf500) == 0xb100) /* cbz, cbnz */
		return direct(2, PD_BRANCH_CONDITIONAL,
			      4 + (s32)(pd_bits(half, 9, 1) * 64 + pd_bits(half, 3, 5) * 2));
	if ((half & 0xff80) == 0x4780) /* blx */
		return indirect(2, PD_BRANCH_INDIRECT_CALL);
	if ((half & 0xff80) == 0x4700 || (half & 0xfd87) == 0x4487) /* bx; add pc, mov pc */
		return jump_or_return(2, half == 0x4770 || half == 0x46f7);
	if ((half & 0xff00) == 0xbd00) /* pop */
		return indirect(2, PD_BRANCH_RETURN);
	return plain(2, (half & 0xffef) == 0xbf20 ? PD_WAYPOINT_WAIT : PD_NO_WAYPOINT);
}

/* b, bl or blx, which reach 16 MiB either way. */
static struct pd_instruction thumb_far_branch(u32 word)
{
	u32 sign = pd_bits(word, 26, 1);
	u32 halves = sign << 23 | (u32)(pd_bits(word, 13, 1) == sign) << 22 |
		     (u32)(pd_bits(word, 11, 1) == sign) << 21 | (word >> 16 & 0x3ff) << 11 |
		     (word & 0x7ff);
	struct pd_instruction branch =
		direct(4, pd_bits(word, 14, 1) ? PD_BRANCH_CALL : PD_BRANCH_JUMP,
		       4 + pd_signed_bits(halves, 0, 24) * 2);

	return pd_bits(word, 12, 1) ? branch : changing_isa(branch);
}

static struct pd_instruction thumb_branch_or_control(u32 word)
{
	u32 halves = (word >> 26 & 1) << 19 | (word >> 11 & 1) << 18 | (word >> 13 & 1) << 17 |
		     (word >> 16 & 0x3f) << 11 | (word & 0x7ff);

	if (word & 0x5000)
		return thumb_far_branch(word);
	if (pd_bits(word, 22, 4) < ALWAYS) /* b.cc */
		return direct(4, PD_BRANCH_CONDITIONAL, 4 + pd_signed_bits(halves, 0, 20) * 2);
	if (word >> 21 == 0xf3c >> 1) /* bxj, subs pc */
		return indirect(4, PD_BRANCH_INDIRECT_JUMP);
	if (word >> 4 == 0xf3bf8f6) /* isb */
		return plain(4, PD_WAYPOINT_ALWAYS);
	return plain(4, (word | 1) == 0xf3af8003 ? PD_WAYPOINT_WAIT : PD_NO_WAYPOINT);
}

struct pd_instruction pd_decode_long_thumb(u32 word)
{
	if ((word & 0xf8008000) == 0xf0008000)
		return thumb_branch_or_control(word);
	if ((word & 0xfe508000) == 0xe8108000) /* ldm, rfe */
		return jump_or_return(4, word >> 16 == 0xe8bd);
	if ((word & 0xff70f000) == 0xf850f000) /* ldr */
		return jump_or_return(4, word >> 8 == 0xf85dfb);
	if ((word & 0xfff0ffe0) == 0xe8d0f000) /* tbb, tbh */
		return indirect(4, PD_BRANCH_INDIRECT_JUMP);
	return plain(4, PD_NO_WAYPOINT);
}

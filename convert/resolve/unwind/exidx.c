/* The format is that of the Exception Handling ABI for the Arm Architecture. */
#include "convert/resolve/unwind/exidx.h"

#define ENTRY_SIZE 8
#define CANNOT_UNWIND 1
#define IS_COMPACT 0x80000000U
#define FINISH 0xb0

enum {
	SP = 13,
	LR,
	PC
};

/* An entry's instructions, which are bytes packed into words from the high end. */
struct program {
	struct pd_cursor words;
	u32 word;
	unsigned bytes_left; /* in @word and in the words that follow */
	struct pd_frame_layout *layout;
	struct pd_place vsp;
};

/* A prel31: an offset of 31 bits from the word's own address. */
static u32 target_of(u32 word, u64 address)
{
	return (u32)address + (u32)pd_signed_bits(word, 0, 31);
}

/* The address of the last entry whose function starts at or before @address, or 0. */
static u64 find_entry(const struct pd_image *image, u64 address)
{
	struct pd_span table = pd_image_bytes(image, image->exidx.start);
	size_t low = 0, high = (size_t)PD_MIN(table.size, image->exidx.size) / ENTRY_SIZE;

	while (low < high) {
		size_t middle = low + (high - low) / 2, at = middle * ENTRY_SIZE;
		u32 word = pd_load_u32(table.data + at, image->order);

		if ((target_of(word, image->exidx.start + at) & ~1U) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? image->exidx.start + (low - 1) * ENTRY_SIZE : 0;
}

static bool open_program(struct program *program, const struct pd_image *image, u64 entry)
{
	program->words = pd_cursor_over(pd_image_bytes(image, entry + 4), image->order);
	u32 word = pd_take_u32(&program->words);

	if (word == CANNOT_UNWIND)
		return false;
	if (!(word & IS_COMPACT)) {
		program->words = pd_cursor_over(pd_image_bytes(image, target_of(word, entry + 4)),
						image->order);
		word = pd_take_u32(&program->words);
	}
	if (!(word & IS_COMPACT)) {
		/* The routine of a language; all of those in use put the instructions next. */
		program->word = pd_take_u32(&program->words);
		program->bytes_left = 3 + 4 * (program->word >> 24);
		return true;
	}
	unsigned personality = word >> 24 & 0x7f;

	program->word = word;
	program->bytes_left = personality ? 2 + 4 * (word >> 16 & 0xff) : 3;
	return personality <= 2;
}

static u8 take_byte(struct program *program)
{
	if (!program->bytes_left) {
		program->words.overrun = true;
		return 0;
	}
	if (program->bytes_left-- % 4 == 0)
		program->word = pd_take_u32(&program->words);
	return (u8)(program->word >> 8 * (program->bytes_left % 4));
}

static u32 take_uleb128(struct program *program)
{
	u32 number = 0;

	for (unsigned shift = 0; shift < 32; shift += 7) {
		u8 byte = take_byte(program);

		number |= (u32)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			break;
	}
	return number;
}

static bool skip(struct program *program, u32 size)
{
	program->vsp = pd_place_plus(program->vsp, size);
	return true;
}

/* An empty mask is reserved, or a refusal to unwind. */
static bool pop(struct program *program, u32 mask)
{
	struct pd_place *registers = program->layout->registers;

	for (u32 left = mask; left; left &= left - 1) {
		registers[__builtin_ctz(left)] = pd_word_at(program->vsp);
		skip(program, 4);
	}
	if (mask & 1U << SP)
		program->vsp = registers[SP];
	return mask;
}

static bool take_vsp_from(struct program *program, u8 number)
{
	struct pd_place popped = program->layout->registers[number];

	program->vsp = popped.is_loaded ? popped : pd_place_of(number);
	return number != SP && number != PC;
}

/* Floating-point and vector registers matter only for the room that they take. */
static bool pop_others(struct program *program, u8 code)
{
	/* Those that fstmfdx saved have a word of padding. */
	u32 padding = code < 0xc0 ? 4 : 0;

	if (code == 0xb3 || code == 0xc6 || code == 0xc8 || code == 0xc9)
		return skip(program, 8 * ((take_byte(program) & 0xfU) + 1) + padding);
	if (code == 0xc7)
		return skip(program, 4 * pd_count_bits(take_byte(program)));
	if ((code >= 0xb8 && code <= 0xc5) || (code >= 0xd0 && code <= 0xd7))
		return skip(program, 8 * ((code & 7U) + 1) + padding);
	return false;
}

static bool perform(struct program *program, u8 code)
{
	u32 low = code & 0xf;

	if (code < 0x80) {
		u32 size = 4 * (code & 0x3fU) + 4;

		return skip(program, code & 0x40 ? -size : size);
	}
	if (code < 0x90)
		return pop(program, (low << 8 | take_byte(program)) << 4);
	if (code < 0xa0)
		return take_vsp_from(program, (u8)low);
	if (code < 0xb0) /* r4 up to some register, and perhaps lr */
		return pop(program, ((2U << (low & 7)) - 1) << 4 | (low >> 3) << LR);
	if (code == 0xb1) {
		u8 mask = take_byte(program);

		return mask < 0x10 && pop(program, mask);
	}
	if (code == 0xb2)
		return skip(program, 0x204 + 4 * take_uleb128(program));
	return pop_others(program, code);
}

bool pd_exidx_layout(const struct pd_image *image, u64 address, struct pd_frame_layout *layout)
{
	struct program program = { .layout = layout, .vsp = pd_place_of(SP) };
	struct pd_place *registers = layout->registers;
	u64 entry = find_entry(image, address);

	*layout = (struct pd_frame_layout){ 0 };
	if (!entry || !open_program(&program, image, entry))
		return false;
	for (u8 code; program.bytes_left && (code = take_byte(&program)) != FINISH;)
		if (!perform(&program, code))
			return false;
	/* Only an interrupted function has a pc besides its link register. */
	layout->is_signal_frame = registers[PC].is_loaded && registers[LR].is_loaded;
	layout->return_address = registers[PC].is_loaded   ? registers[PC]
				 : registers[LR].is_loaded ? registers[LR]
							   : pd_place_of(LR);
	registers[SP] = program.vsp;
	return !program.words.overrun && program.vsp.is_known && layout->return_address.is_known;
}

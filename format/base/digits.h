/*
 * Numbers to text without printf, which would cost more than all the rest of a conversion.
 * Each function writes at @out, may scribble on up to PD_NUMBER_ROOM bytes, and returns the end.
 */
#pragma once

#include "format/base/types.h"

#include <endian.h>

#define PD_NUMBER_ROOM 32
#define PD_8_DIGITS 100000000

/* The compiler works on these with vector instructions where there are any. */
typedef u8 pd_16_bytes __attribute__((vector_size(16)));
typedef u64 pd_2_words __attribute__((vector_size(16)));

static inline char *pd_put_bytes(char *out, const void *bytes, size_t size)
{
	memcpy(out, bytes, size);
	return out + size;
}

#define pd_put_literal(out, literal) pd_put_bytes(out, literal, sizeof(literal) - 1)

/* The 8 decimal digits of @value, one a byte, the first in the low byte. */
static inline u64 pd_spread_decimal(u32 value)
{
	u64 fours = value / 10000 | (u64)(value % 10000) << 32;
	u64 hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
	u64 twos = hundreds | (fours - hundreds * 100) << 16;
	u64 tens = (twos * 103 >> 10) & 0x000f000f000f000f;

	return tens | (twos - tens * 10) << 8;
}

static inline char *pd_put_spread(char *out, u64 digits)
{
	u64 characters = htole64(digits + 0x3030303030303030);

	return pd_put_bytes(out, &characters, sizeof(characters));
}

/* For a @value below PD_8_DIGITS, with zeros in front. */
static inline char *pd_put_8_digits(char *out, u32 value)
{
	return pd_put_spread(out, pd_spread_decimal(value));
}

static inline char *pd_put_up_to_8_digits(char *out, u32 value)
{
	u64 digits = pd_spread_decimal(value);
	unsigned zeros = (unsigned)__builtin_ctzll(digits | PD_BIT(56)) / 8;

	return pd_put_spread(out, digits >> 8 * zeros) - zeros;
}

static inline char *pd_put_unsigned(char *out, u64 value)
{
	u64 high = value / PD_8_DIGITS;

	if (!high)
		return pd_put_up_to_8_digits(out, (u32)value);
	if (high < PD_8_DIGITS) {
		out = pd_put_up_to_8_digits(out, (u32)high);
	} else {
		out = pd_put_up_to_8_digits(out, (u32)(high / PD_8_DIGITS));
		out = pd_put_8_digits(out, (u32)(high % PD_8_DIGITS));
	}
	return pd_put_8_digits(out, (u32)(value % PD_8_DIGITS));
}

static inline char *pd_put_signed(char *out, s64 value)
{
	*out = '-';
	return pd_put_unsigned(out + (value < 0), value < 0 ? -(u64)value : (u64)value);
}

/* Without leading zeros. Lengths vary from call to call, so it takes no branch. */
static inline char *pd_put_hex_digits(char *out, u64 value)
{
	unsigned zeros = (unsigned)__builtin_clzll(value | 1) / 4;
	pd_16_bytes bytes = (pd_16_bytes)(pd_2_words){ htobe64(value << 4 * zeros) };
	pd_16_bytes high = bytes >> 4, low = bytes & 15;
	pd_16_bytes digits = { high[0], low[0], high[1], low[1], high[2], low[2], high[3], low[3],
			       high[4], low[4], high[5], low[5], high[6], low[6], high[7], low[7] };

	digits += '0' + ((pd_16_bytes)(digits > 9) & ('a' - '0' - 10));
	return pd_put_bytes(out, &digits, sizeof(digits)) - zeros;
}

static inline char *pd_put_hex(char *out, u64 value)
{
	return pd_put_hex_digits(pd_put_literal(out, "0x"), value);
}

/* Nanoseconds as seconds, with all nine decimals. */
static inline char *pd_put_seconds(char *out, s64 nanoseconds, char point)
{
	u64 size = nanoseconds < 0 ? -(u64)nanoseconds : (u64)nanoseconds;
	u32 fraction = (u32)(size % PD_NS_PER_SECOND);

	*out = '-';
	out = pd_put_unsigned(out + (nanoseconds < 0), size / PD_NS_PER_SECOND);
	*out++ = point;
	*out++ = (char)('0' + fraction / PD_8_DIGITS);
	return pd_put_8_digits(out, fraction % PD_8_DIGITS);
}

/* Two digits a byte; needs room for just those. */
static inline char *pd_put_hex_bytes(char *out, struct pd_span bytes)
{
	for (size_t i = 0; i < bytes.size; i++) {
		*out++ = "0123456789abcdef"[bytes.data[i] >> 4];
		*out++ = "0123456789abcdef"[bytes.data[i] & 15];
	}
	return out;
}

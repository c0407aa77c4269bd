/*
 * Numbers to text without printf, which would cost more than all the rest of a conversion.
 * Each function writes at @out, may scribble on up to PD_NUMBER_ROOM bytes, and returns the end.
 */
#pragma once

#include "format/base/types.h"

#include <endian.h>

#define PD_NUMBER_ROOM 32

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

/* Likewise the 8 hexadecimal digits. */
static inline u64 pd_spread_hex(u32 value)
{
	u64 spread = ((u64)value << 16 | value) & 0x0000ffff0000ffff;

	spread = (spread << 8 | spread) & 0x00ff00ff00ff00ff;
	return __builtin_bswap64((spread << 4 | spread) & 0x0f0f0f0f0f0f0f0f);
}

static inline char *pd_put_8_digits(char *out, u64 digits)
{
	u64 letters = (digits + 0x0606060606060606) >> 4 & 0x0101010101010101;
	u64 characters = htole64(digits + 0x3030303030303030 + letters * ('a' - '0' - 10));

	return pd_put_bytes(out, &characters, sizeof(characters));
}

static inline char *pd_put_significant_digits(char *out, u64 digits)
{
	unsigned zeros = (unsigned)__builtin_ctzll(digits | PD_BIT(56)) / 8;

	return pd_put_8_digits(out, digits >> 8 * zeros) - zeros;
}

static inline char *pd_put_unsigned(char *out, u64 value)
{
	const u64 unit = 100000000;
	u64 high = value / unit;

	if (!high)
		return pd_put_significant_digits(out, pd_spread_decimal((u32)value));
	if (high < unit) {
		out = pd_put_significant_digits(out, pd_spread_decimal((u32)high));
	} else {
		out = pd_put_significant_digits(out, pd_spread_decimal((u32)(high / unit)));
		out = pd_put_8_digits(out, pd_spread_decimal((u32)(high % unit)));
	}
	return pd_put_8_digits(out, pd_spread_decimal((u32)(value % unit)));
}

static inline char *pd_put_signed(char *out, s64 value)
{
	*out = '-';
	return pd_put_unsigned(out + (value < 0), value < 0 ? -(u64)value : (u64)value);
}

/* With "0x" and no leading zeros. */
static inline char *pd_put_hex(char *out, u64 value)
{
	out = pd_put_literal(out, "0x");
	if (!(value >> 32))
		return pd_put_significant_digits(out, pd_spread_hex((u32)value));
	out = pd_put_significant_digits(out, pd_spread_hex((u32)(value >> 32)));
	return pd_put_8_digits(out, pd_spread_hex((u32)value));
}

/* Nanoseconds as seconds, with all nine decimals. */
static inline char *pd_put_seconds(char *out, s64 nanoseconds, char point)
{
	u64 size = nanoseconds < 0 ? -(u64)nanoseconds : (u64)nanoseconds;
	u32 fraction = (u32)(size % PD_NS_PER_SECOND);

	*out = '-';
	out = pd_put_unsigned(out + (nanoseconds < 0), size / PD_NS_PER_SECOND);
	*out++ = point;
	*out++ = (char)('0' + fraction / 100000000);
	return pd_put_8_digits(out, pd_spread_decimal(fraction % 100000000));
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

/* Words, spans and byte orders: what every other header builds on. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;

#define PD_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PD_BIT(n) (UINT64_C(1) << (n))
#define PD_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PD_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PD_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PD_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
/* Keeps what the plainest samples skip out of its caller, which then needs fewer registers. */
#define PD_RARE __attribute__((noinline))
/* A function that only prefetches needs this too: gcc takes it for idle, and drops the call. */
#define PD_ALWAYS_INLINE inline __attribute__((always_inline))
/* Calls @release on the variable's address when it goes out of scope. */
#define PD_SCOPED(release) __attribute__((cleanup(release)))

#define PD_NS_PER_SECOND 1000000000

struct pd_job;

enum pd_order {
	PD_LITTLE,
	PD_BIG,
};

#define PD_HOST_ORDER (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? PD_BIG : PD_LITTLE)

static inline const char *pd_order_name(enum pd_order order)
{
	return order == PD_BIG ? "big" : "little";
}

/* Bytes that belong to someone else. */
struct pd_span {
	const u8 *data;
	size_t size;
};

static inline struct pd_span pd_span_of(const char *text)
{
	return (struct pd_span){ (const u8 *)text, strlen(text) };
}

static inline struct pd_span pd_span_after(struct pd_span span, size_t skipped)
{
	return (struct pd_span){ span.data + skipped, span.size - skipped };
}

static inline struct pd_span pd_span_before_nul(struct pd_span span)
{
	return (struct pd_span){ span.data,
				 span.size ? strnlen((const char *)span.data, span.size) : 0 };
}

static inline bool pd_span_starts_with(struct pd_span span, const char *prefix)
{
	size_t length = strlen(prefix);

	return !length || (span.data && span.size >= length && !memcmp(span.data, prefix, length));
}

static inline bool pd_span_is(struct pd_span span, const char *text)
{
	return span.size == strlen(text) && pd_span_starts_with(span, text);
}

static inline bool pd_starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static inline bool pd_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && !strcmp(text + length - suffix_length, suffix);
}

static inline u64 pd_round_up(u64 value, u64 unit)
{
	return (value + unit - 1) / unit * unit;
}

/* The @width bits (fewer than 64) of @word that start at bit @shift. */
static inline u64 pd_bits(u64 word, unsigned shift, unsigned width)
{
	return word >> shift & (PD_BIT(width) - 1);
}

static inline unsigned pd_count_bits(u64 word)
{
	return (unsigned)__builtin_popcountll(word);
}

/* Adds to *@sum, which stops at the largest value instead of wrapping. */
static inline void pd_add_capped(u64 *sum, u64 amount)
{
	if (__builtin_add_overflow(*sum, amount, sum))
		*sum = UINT64_MAX;
}

/* Whether all of @bytes, which may be none, are zero. */
static inline bool pd_is_blank(struct pd_span bytes)
{
	return !bytes.size ||
	       (!bytes.data[0] && !memcmp(bytes.data, bytes.data + 1, bytes.size - 1));
}

/* Starts to fetch @size bytes, which need not exist. Their cache misses then overlap. */
#define pd_prefetch(address, size, to_write)                                                       \
	for (size_t line_ = 0; line_ < (size); line_ += 64)                                        \
	__builtin_prefetch((const char *)(address) + line_, to_write)

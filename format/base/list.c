#include "format/base/list.h"

#define BLANKS " \t\r\n"

struct pd_span pd_trim(const char *start, const char *end)
{
	while (start < end && strchr(BLANKS, *start))
		start++;
	while (start < end && strchr(BLANKS, end[-1]))
		end--;
	return (struct pd_span){ (const u8 *)start, (size_t)(end - start) };
}

bool pd_list_next(const char **list, bool in_event_syntax, struct pd_span *item)
{
	if (!*list)
		return false;
	const char *start = *list + strspn(*list, "," BLANKS), *end = start;

	for (bool in_terms = false; *end && (*end != ',' || in_terms); end++)
		in_terms ^= in_event_syntax && *end == '/';
	*item = pd_trim(start, end);
	*list = end;
	return item->size;
}

bool pd_parse_unsigned(struct pd_span text, u64 *number)
{
	*number = 0;
	for (size_t i = 0; i < text.size; i++) {
		unsigned digit = text.data[i] - (unsigned)'0';

		if (digit > 9 || __builtin_mul_overflow(*number, 10, number) ||
		    __builtin_add_overflow(*number, digit, number))
			return false;
	}
	return text.size;
}

bool pd_parse_range(struct pd_span text, u64 *first, u64 *last)
{
	const char *start = (const char *)text.data, *end = start + text.size;
	const char *dash = memchr(start, '-', text.size);

	return pd_parse_unsigned(pd_trim(start, dash ? dash : end), first) &&
	       pd_parse_unsigned(pd_trim(dash ? dash + 1 : start, end), last) && *first <= *last;
}

/* Not through a double, which would round away the nanoseconds. */
bool pd_parse_seconds(struct pd_span text, u64 *nanoseconds)
{
	const u8 *point = memchr(text.data, '.', text.size);
	struct pd_span whole = { text.data, point ? (size_t)(point - text.data) : text.size };
	struct pd_span decimals = pd_span_after(text, point ? whole.size + 1 : text.size);
	u64 seconds = 0, fraction = 0;

	if ((!whole.size && !decimals.size) || decimals.size > 9 ||
	    (whole.size && !pd_parse_unsigned(whole, &seconds)) ||
	    (decimals.size && !pd_parse_unsigned(decimals, &fraction)))
		return false;
	for (size_t i = decimals.size; i < 9; i++)
		fraction *= 10;
	return !__builtin_mul_overflow(seconds, PD_NS_PER_SECOND, nanoseconds) &&
	       !__builtin_add_overflow(*nanoseconds, fraction, nanoseconds);
}

#ifdef PD_HAVE_XLSXWRITER
#include "writers/xlsx/book.h"

#include "writers/writer.h"

#include <stdio.h>
#include <unistr.h>

#define CELL_LIMIT 32767 /* in UTF-16 units */
#define ESCAPE_SIZE 7	 /* _xHHHH_ */
#define ELLIPSIS "\xe2\x80\xa6"

#define RUN_SIZE 200 /* of the markup, which the library counts against the cell's limit */

static bool xml_can_hold(ucs4_t character)
{
	return character < ' ' ? character == '\t' || character == '\n'
			       : character != 0xfffe && character != 0xffff;
}

/* Excel wants four digits. LibreOffice takes fewer for a control character, but leaves _x64_. */
static bool looks_like_escape(struct pd_span text)
{
	char start[ESCAPE_SIZE + 1] = "";

	if (!pd_span_starts_with(text, "_x"))
		return false;
	memcpy(start, text.data, PD_MIN(text.size, ESCAPE_SIZE));
	size_t digits = strspn(start + 2, "0123456789abcdefABCDEF");
	unsigned long code = strtoul(start + 2, NULL, 16);
	struct pd_span rest = pd_span_after(text, 2 + digits);
	ucs4_t next;

	if (!rest.size || (digits != 4 && (!digits || (code >= ' ' && code != '_'))))
		return false;
	u8_mbtouc(&next, rest.data, rest.size);
	return next == '_' || !xml_can_hold(next); /* whose own escape begins with one */
}

bool pd_xlsx_escape(void *context, struct pd_span text, struct pd_buffer *escaped)
{
	const struct pd_target *target = context;
	char *out = (char *)pd_buffer_extend(
		escaped, (PD_MIN(text.size, CELL_LIMIT) + 1) * ESCAPE_SIZE, target->job);

	/*
	 * pandas undoes no escape, so what only looks like one is split into runs, which every
	 * reader joins. That takes room; without it, the underscore is escaped.
	 */
	size_t runs_left =
		(CELL_LIMIT - PD_MIN(text.size, CELL_LIMIT / ESCAPE_SIZE) * ESCAPE_SIZE) / RUN_SIZE;

	if (!out)
		return false;
	for (size_t length = 0; text.size;) {
		ucs4_t character;
		size_t size = (size_t)u8_mbtouc(&character, text.data, text.size);
		bool is_lookalike = looks_like_escape(text),
		     ends_run = is_lookalike && runs_left > 1;
		bool is_plain = xml_can_hold(character) && (!is_lookalike || ends_run);

		text = pd_span_after(text, size);
		length += !is_plain ? ESCAPE_SIZE : character > 0xffff ? 2 : 1;
		if (length + (text.size > 0) > CELL_LIMIT) {
			pd_target_warn(target,
				       "some text was cut at the %d characters that a cell holds; "
				       "CSV has all of it",
				       CELL_LIMIT);
			out = stpcpy(out, ELLIPSIS);
			break;
		}
		out += is_plain ? u8_uctomb((u8 *)out, character, 4)
				: sprintf(out, "_x%04X_", (u16)character);
		if (ends_run) {
			*out++ = PD_XLSX_RUN_BREAK;
			runs_left--;
		}
	}
	*out++ = 0;
	escaped->count = (size_t)((u8 *)out - escaped->items);
	return true;
}
#endif

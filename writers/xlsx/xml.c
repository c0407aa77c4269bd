#include "writers/xlsx/xml.h"

#include <stdio.h>
#include <unistr.h>

#define CELL_LIMIT 32767 /* in UTF-16 units */
#define ESCAPE_SIZE 7	 /* _xHHHH_ */
#define ELLIPSIS 0x2026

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

static char *put_character(char *out, ucs4_t character)
{
	switch (character) {
	case '&':
		return stpcpy(out, "&amp;");
	case '<':
		return stpcpy(out, "&lt;");
	case '>':
		return stpcpy(out, "&gt;");
	default:
		return out + (xml_can_hold(character) ? u8_uctomb((u8 *)out, character, 4)
						      : sprintf(out, "_x%04X_", (u16)character));
	}
}

/* pandas undoes no escape, so text that looks like one is split into runs, which readers join. */
bool pd_xlsx_escape(struct pd_buffer *xml, struct pd_span text, const char *between_runs,
		    const struct pd_target *target)
{
	size_t room = ESCAPE_SIZE + strlen(between_runs);
	bool has_runs = false;

	xml->count = 0;
	for (size_t length = 0; text.size;) {
		char *out = (char *)pd_buffer_extend(xml, room, target->job);
		ucs4_t character;
		size_t size = (size_t)u8_mbtouc(&character, text.data, text.size);
		bool ends_run = character == '_' && looks_like_escape(text);

		if (!out)
			break;
		text = pd_span_after(text, size);
		length += !xml_can_hold(character) ? ESCAPE_SIZE : character > 0xffff ? 2 : 1;
		if (length + (text.size > 0) > CELL_LIMIT) {
			pd_target_warn(target,
				       "some text was cut at the %d characters that a cell holds; "
				       "CSV has all of it",
				       CELL_LIMIT);
			character = ELLIPSIS;
			text.size = 0;
			ends_run = false;
		}
		out = put_character(out, character);
		if (ends_run)
			out = stpcpy(out, between_runs);
		has_runs |= ends_run;
		xml->count = (size_t)((u8 *)out - xml->items);
	}
	return has_runs;
}

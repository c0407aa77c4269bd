#include "format/base/text.h"

#include <unictype.h>
#include <unistr.h>

static bool steers_terminal(ucs4_t character)
{
	return uc_is_cntrl(character) || uc_is_property_bidi_control(character);
}

static bool append_characters(struct pd_buffer *text, struct pd_span bytes, bool printable,
			      struct pd_job *job)
{
	/* At worst each byte becomes the three of U+FFFD. */
	u8 *next = pd_buffer_extend(text, bytes.size * 3, job);

	if (!next)
		return false;
	for (size_t at = 0; at < bytes.size;) {
		ucs4_t character;

		at += (size_t)u8_mbtouc(&character, bytes.data + at, bytes.size - at);
		next += u8_uctomb(next, printable && steers_terminal(character) ? '?' : character,
				  4);
	}
	text->count = (size_t)(next - text->items);
	return true;
}

bool pd_append_utf8(struct pd_buffer *text, struct pd_span bytes, struct pd_job *job)
{
	return append_characters(text, bytes, false, job);
}

bool pd_append_printable(struct pd_buffer *text, struct pd_span bytes, struct pd_job *job)
{
	return append_characters(text, bytes, true, job);
}

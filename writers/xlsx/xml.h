/* What the parts of a workbook have in common. ECMA-376 describes them. */
#pragma once

#include "writers/writer.h"

#define PD_XML "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
#define PD_SCHEMAS "http://schemas.openxmlformats.org/"
#define PD_RELATIONSHIPS PD_SCHEMAS "officeDocument/2006/relationships"
#define PD_XMLNS " xmlns=\"" PD_SCHEMAS "spreadsheetml/2006/main\""
#define PD_XMLNS_R " xmlns:r=\"" PD_RELATIONSHIPS "\""

/* Such as "A" for 0, and "AA" for 26. It returns the end, and adds no NUL. */
static inline char *pd_put_column_letters(char *out, unsigned column)
{
	if (column >= 26 + 26 * 26)
		*out++ = (char)('A' + (column - 26) / (26 * 26) - 1);
	if (column >= 26)
		*out++ = (char)('A' + (column / 26 - 1) % 26);
	*out++ = (char)('A' + column % 26);
	return out;
}

struct pd_column_name {
	char text[4];
};

static inline struct pd_column_name pd_column_name(unsigned column)
{
	struct pd_column_name name = { "" };

	pd_put_column_letters(name.text, column);
	return name;
}

/*
 * Replaces @xml with @text as an element's content, cut to what a cell holds. Where the text must
 * be split into runs, it has @between_runs. Returns whether it has that.
 */
bool pd_xlsx_escape(struct pd_buffer *xml, struct pd_span text, const char *between_runs,
		    const struct pd_target *target);

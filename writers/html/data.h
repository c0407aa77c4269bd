/* The JSON that page/types.d.ts describes. It has no '<', so it cannot end its element. */
#pragma once

#include "writers/json/emitter.h"
#include "writers/writer.h"

bool pd_html_write_data(struct pd_output *output, const struct pd_document *document);
/* Adds the member "graph", unless there are no samples to draw. */
void pd_html_add_graph(struct pd_json *json, const struct pd_document *document);

/* The page stays readable by tools that go line by line. */
static inline void pd_html_open_on_new_line(struct pd_json *json, const char *key,
					    const char brackets[2])
{
	json->breaks_line |= json->has_member;
	pd_json_open(json, key, brackets);
}

#include "writers/json/walk_sink.h"

/* Only those that are set, beside the other fields. */
static void add_bitfields(struct pd_json *json, const struct pd_item *item)
{
	unsigned shift = 0;

	for (const struct pd_bitfield *field = item->bitfields; field->name;
	     shift += field++->width) {
		u64 value = pd_bits(item->number, shift, field->width);

		if (value || field->width > 1)
			pd_json_add(json, field->name,
				    pd_number(field->width > 1 ? PD_UNSIGNED : PD_BOOLEAN, value));
	}
}

static void add_item(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item)
{
	struct pd_json_sink *sink = (struct pd_json_sink *)self;
	bool opens = item->kind == PD_ITEM_LIST || item->kind == PD_ITEM_GROUP;

	if (sink->skipped_depth || (opens && sink->skips_containers))
		sink->skipped_depth += opens - (item->kind == PD_ITEM_END);
	else if (opens)
		pd_json_open(sink->json, item->name, item->kind == PD_ITEM_LIST ? "[]" : "{}");
	else if (item->kind == PD_ITEM_END)
		pd_json_close(sink->json);
	else if (item->kind == PD_ITEM_BITFIELDS)
		add_bitfields(sink->json, item);
	else
		pd_json_add(sink->json, item->name, pd_item_value(item));
}

struct pd_json_sink pd_json_sink(struct pd_json *json, bool skips_containers)
{
	return (struct pd_json_sink){ .end = { add_item },
				      .json = json,
				      .skips_containers = skips_containers };
}

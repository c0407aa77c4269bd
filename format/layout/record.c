#include "format/layout/record.h"

#include "format/layout/binary.h"
#include "format/model/event.h"

const struct pd_record_layout *pd_record_layout(u32 type)
{
	const struct pd_record_layout *layout = type < PD_RECORD_FIRST_USER
							? pd_kernel_record_layout(type)
							: pd_user_record_layout(type);

	return layout && layout->name ? layout : NULL;
}

static struct pd_sample_layout layout_of_sample(const struct pd_record *record)
{
	struct pd_sample_layout layout = record->event->layout;
	struct pd_raw_sample sample = { 0 };

	if ((layout.attr->branch_sample_type & PD_BRANCH_HW_INDEX) && record->body.size &&
	    pd_sample_decode(layout, record->body, record->order, &sample))
		layout.no_hw_index = !sample.has_branch_hw_index;
	return layout;
}

/* Some kernels overstate the size of these, which leaves the sample_id short of the end. */
static bool sample_id_follows_fields(u32 type)
{
	return type == PD_RECORD_KSYMBOL || type == PD_RECORD_BPF_EVENT ||
	       type == PD_RECORD_TEXT_POKE;
}

/* Old recorders leave the sample_id off the records that they make up. */
static void describe_tail(struct pd_walk *walk, const struct pd_record *record,
			  struct pd_record_fields *fields)
{
	size_t size = record->event && record->type != PD_RECORD_SAMPLE
			      ? record->event->sample_id_size
			      : 0;

	fields->has_sample_id = size && pd_walk_has(walk, "sample_id", size);
	bool extra_is_last = !fields->has_sample_id || sample_id_follows_fields(record->type);

	if (!extra_is_last)
		pd_walk_span(walk, PD_ITEM_REST, "extra", size, &fields->extra);
	if (fields->has_sample_id) {
		pd_walk_begin(walk, PD_ITEM_GROUP, "sample_id");
		pd_describe_sample_id(walk, record->event->attr.sample_type, &fields->sample_id);
		pd_walk_end(walk);
	}
	if (extra_is_last)
		pd_walk_span(walk, PD_ITEM_REST, "extra", 0, &fields->extra);
}

void pd_describe_record(struct pd_walk *walk, const struct pd_record *record,
			struct pd_record_fields *fields)
{
	const struct pd_record_layout *layout = pd_record_layout(record->type);

	fields->misc = record->misc;
	fields->event_attr = record->event ? &record->event->attr : NULL;
	if (!record->event && (record->type == PD_RECORD_SAMPLE || record->type == PD_RECORD_READ))
		pd_walk_misfit(walk, "event");
	else if (record->type == PD_RECORD_SAMPLE)
		pd_describe_sample(walk, layout_of_sample(record));
	else if (layout && layout->describe)
		layout->describe(walk, fields);
	describe_tail(walk, record, fields);
}

const char *pd_record_decode_list(const struct pd_record *record, struct pd_record_fields *fields,
				  void (*on_element)(void *context, const void *element),
				  void *context)
{
	struct pd_binary_source source = pd_binary_source(record->body, record->order);
	struct pd_walk walk = { .source = &source.end,
				.on_element = on_element,
				.context = context };

	memset(fields, 0, sizeof(*fields));
	pd_describe_record(&walk, record, fields);
	return walk.misfit;
}

const char *pd_record_decode(const struct pd_record *record, struct pd_record_fields *fields)
{
	return pd_record_decode_list(record, fields, NULL, NULL);
}

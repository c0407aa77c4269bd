/* The normal form of a capture's events. */
#include "convert/rewrite/decoded.h"

/* The bits that perf 6.1 knows. */
#define COMPAT_FLAGS (PD_BIT(38) - 1)
#define COMPAT_READ_FORMAT (PD_BIT(5) - 1)
#define COMPAT_BRANCH_TYPES (PD_BIT(19) - 1)

/* Every attr is padded to the widest, so a small input could otherwise ask for gigabytes. */
#define MAX_ATTRS_MIB 16

static bool has_newer_fields(const struct pd_attr *attr)
{
	return !pd_is_blank(attr->newer_fields);
}

/* True if anything was cut. */
static bool cut_to_compat(struct pd_attr *attr)
{
	bool is_newer = (attr->flags & ~COMPAT_FLAGS) ||
			(attr->read_format & ~COMPAT_READ_FORMAT) ||
			(attr->sample_type & ~(u64)PD_SAMPLE_KNOWN) ||
			(attr->branch_sample_type & ~COMPAT_BRANCH_TYPES) || attr->aux_action ||
			attr->config3 || attr->config4 || has_newer_fields(attr);

	attr->flags &= COMPAT_FLAGS;
	attr->read_format &= COMPAT_READ_FORMAT;
	attr->sample_type &= PD_SAMPLE_KNOWN;
	attr->branch_sample_type &= COMPAT_BRANCH_TYPES;
	attr->config3 = attr->config4 = attr->aux_action = 0;
	attr->newer_fields.size = 0;
	return is_newer;
}

static struct pd_attr normal_attr(struct pd_normal_form *form, struct pd_attr attr)
{
	if (form->options->compat)
		form->losses[PD_LOSS_COMPAT].attrs += cut_to_compat(&attr);
	if (pd_changes_order(form)) {
		form->losses[PD_LOSS_ORDER].attrs += has_newer_fields(&attr);
		attr.newer_fields.size = 0;
	}
	if (form->options->embed_symbols && (attr.sample_type & PD_SAMPLE_STACK_USER)) {
		attr.sample_type ^= PD_SAMPLE_STACK_USER;
		attr.sample_type |= PD_SAMPLE_CALLCHAIN;
		attr.flags &= ~(u64)PD_ATTR_EXCLUDE_CALLCHAIN_USER;
		attr.sample_stack_user = 0;
	}
	if (form->adds_identifiers)
		attr.sample_type |= PD_SAMPLE_IDENTIFIER;
	while (attr.newer_fields.size && !attr.newer_fields.data[attr.newer_fields.size - 1])
		attr.newer_fields.size--;
	return attr;
}

static void copy_layout(const struct pd_normal_form *form, struct pd_event *copy)
{
	copy->layout.branch_counters =
		form->capture->header.events.items[copy->index]->layout.branch_counters &&
		!form->options->compat;
}

bool pd_normalize_new_events(struct pd_normal_form *form)
{
	struct pd_header *normal = form->normal;

	while (normal->events.count < form->capture->header.events.count) {
		struct pd_attr attr = normal_attr(
			form, form->capture->header.events.items[normal->events.count]->attr);
		struct pd_event *copy = pd_header_add_event(normal, &attr);

		if (!copy)
			return false;
		copy_layout(form, copy);
	}
	return true;
}

static bool complete_event(struct pd_normal_form *form, struct pd_event *copy, u32 attr_size)
{
	const struct pd_event *event = form->capture->header.events.items[copy->index];

	copy->attr.size = attr_size;
	copy_layout(form, copy);
	copy->name = event->name;
	/* An id that two events claim is the later one's. */
	pd_for_each(id, &event->ids)
		if (pd_header_event(&form->capture->header, *id) == event &&
		    !pd_header_add_event_id(form->normal, copy, *id))
			return false;
	if (form->adds_identifiers)
		pd_header_add_event_id(form->normal, copy, pd_identifier_of(form, event));
	return !pd_failed(form->capture->job);
}

bool pd_complete_events(struct pd_normal_form *form)
{
	if (!pd_normalize_new_events(form))
		return false;
	/* How a trace was set up is no reason for an older perf to refuse its samples. */
	pd_for_each(event, &form->capture->header.events)
		if ((*event)->is_replaced)
			cut_to_compat(&form->normal->events.items[(*event)->index]->attr);
	u32 attr_size = pd_header_attr_size(form->normal);

	if ((u64)attr_size * form->normal->events.count > MAX_ATTRS_MIB << 20)
		return pd_capture_refuse(
			form->capture,
			"its attrs, all as wide as the widest, would go past the "
			"limit of %d MiB; --compat leaves out their unknown fields",
			MAX_ATTRS_MIB);
	pd_for_each(event, &form->normal->events)
		if (!complete_event(form, *event, attr_size))
			return false;
	return true;
}

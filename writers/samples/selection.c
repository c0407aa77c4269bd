#include "writers/samples/selection.h"

#include "format/base/list.h"
#include "writers/samples/labels.h"

#define LEADING_COLUMNS "elapsed,timestamp,event,period,cpu,pid,tid,comm,cpumode,ip,symbol,dso"

struct selecting {
	struct pd_selection *selection;
	struct pd_capture *capture;
	bool as_columns;
	struct pd_hash taken; /* by name id */
	struct pd_labels labels;
};

static const struct pd_field label_field = { .name = "label" };

static bool add_once(struct selecting *selecting, struct pd_selected selected)
{
	struct pd_job *job = selecting->capture->job;

	if (!selected.name || pd_hash_find(&selecting->taken, selected.name->id, 0))
		return selected.name;
	selecting->selection->parts |= selected.field->parts;
	return pd_hash_add(&selecting->taken, selected.name->id, 0, job) &&
	       pd_push(&selecting->selection->list, selected, job);
}

static bool add_label(struct selecting *selecting, const struct pd_label *label)
{
	return add_once(selecting, (struct pd_selected){ label->key, &label_field, label->value });
}

static bool add(struct selecting *selecting, const struct pd_field *field,
		const struct pd_name *member)
{
	const struct pd_name *name =
		pd_intern_format(selecting->capture->job, "%s%s%s", field->name, member ? "." : "",
				 member ? member->text : "");

	return add_once(selecting, (struct pd_selected){ name, field, member });
}

static bool add_field(struct selecting *selecting, const struct pd_field *field)
{
	if (field->shape != PD_SHAPE_DYNAMIC || !selecting->as_columns)
		return add(selecting, field, NULL);
	pd_for_each(event, &selecting->capture->header.events)
		pd_for_each(member, &(*event)->dynamic_names[field->group])
			if (!add(selecting, field, *member))
				return false;
	return true;
}

static bool add_member(struct selecting *selecting, const struct pd_field *field,
		       struct pd_span name)
{
	pd_for_each(event, &selecting->capture->header.events)
		pd_for_each(member, &(*event)->dynamic_names[field->group])
			if (pd_span_is(name, (*member)->text))
				return add(selecting, field, *member);
	return pd_capture_refuse(selecting->capture, "none of its events has %s.%.*s", field->name,
				 PD_SPAN_ARGUMENTS(name));
}

static bool refuse_field(struct pd_job *job, struct pd_span name)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer known = { 0 };

	for (const struct pd_field *field = pd_fields; field->name; field++) {
		pd_buffer_append(&known, pd_span_of(" "), job);
		pd_buffer_append(&known, pd_span_of(field->name), job);
	}
	return pd_fail(job, PD_BAD_USAGE, "--fields: there is no field '%.*s'; there are%s",
		       PD_SPAN_ARGUMENTS(name), pd_buffer_text(&known));
}

static bool add_named(struct selecting *selecting, struct pd_span item)
{
	const u8 *dot = memchr(item.data, '.', item.size);
	struct pd_span name = { item.data, dot ? (size_t)(dot - item.data) : item.size };
	const struct pd_field *field = pd_field_named(name);

	pd_for_each(label, &selecting->labels)
		if (pd_span_is(item, label->key->text))
			return add_label(selecting, label);
	if (!field || (dot && field->shape != PD_SHAPE_DYNAMIC))
		return refuse_field(selecting->capture->job, item);
	return dot ? add_member(selecting, field, pd_span_after(item, name.size + 1))
		   : add_field(selecting, field);
}

static bool add_listed(struct selecting *selecting, const char *list)
{
	for (struct pd_span item; pd_list_next(&list, false, &item);)
		if (!add_named(selecting, item))
			return false;
	return selecting->selection->list.count ||
	       pd_fail(selecting->capture->job, PD_BAD_USAGE,
		       "--fields: it names nothing that this capture has");
}

/* Raw bytes deserve a column only if some event's are not decoded. */
static bool has_column(const struct pd_capture *capture, const struct pd_field *field)
{
	bool is_raw = field->recorded_by == PD_SAMPLE_RAW && field->shape == PD_SHAPE_SCALAR;

	pd_for_each(event, &capture->header.events)
		if (pd_field_is_recorded(field, (*event)->attr.sample_type) &&
		    !(is_raw && (*event)->dynamic_names[PD_TRACEPOINT_FIELDS].count))
			return field->uses &
			       (PD_IN_COLUMNS | (capture->has_source_lines ? PD_SOURCE_COLUMN : 0));
	return false;
}

static bool add_defaults(struct selecting *selecting)
{
	if (selecting->as_columns && !add_listed(selecting, LEADING_COLUMNS))
		return false;
	for (const struct pd_field *field = pd_fields; field->name; field++)
		if ((selecting->as_columns ? has_column(selecting->capture, field)
					   : field->uses & PD_IN_OBJECTS) &&
		    !add_field(selecting, field))
			return false;
	return true;
}

bool pd_select_fields(struct pd_selection *selection, const struct pd_target *target,
		      bool as_columns)
{
	struct selecting selecting = { selection, target->capture, .as_columns = as_columns };
	bool selected = pd_parse_labels(&selecting.labels, target) &&
			(target->options->fields ? add_listed(&selecting, target->options->fields)
						 : add_defaults(&selecting));

	pd_for_each(label, &selecting.labels)
		selected = selected && add_label(&selecting, label);
	pd_free(selecting.labels.items);
	pd_hash_free(&selecting.taken);
	return selected;
}

void pd_selection_free(struct pd_selection *selection)
{
	pd_free(selection->list.items);
}

struct pd_value pd_member_value(const struct pd_selected *selected, const struct pd_sample *sample)
{
	enum pd_dynamic_group group = selected->field->group;

	if (selected->field == &label_field)
		return pd_name_value(selected->member);
	for (size_t i = 0;
	     sample->dynamic_values[group] && i < sample->sampled_event->dynamic_names[group].count;
	     i++)
		if (sample->sampled_event->dynamic_names[group].items[i] == selected->member)
			return sample->dynamic_values[group][i];
	return PD_NO_VALUE;
}

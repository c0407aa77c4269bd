#include "writers/samples/selection.h"

#include "writers/samples/labels.h"

struct selecting {
	struct pd_selection *selection;
	struct pd_capture *capture;
	bool as_columns;
	struct pd_hash taken; /* by name id */
	struct pd_labels labels;
};

static const struct pd_field label_field = { .name = "label" };

static bool add_once(struct selecting *selecting, struct pd_field_ref selected)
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
	return add_once(selecting, (struct pd_field_ref){ .field = &label_field,
							  .name = label->key,
							  .member = label->value });
}

static bool add(struct selecting *selecting, const struct pd_field *field,
		const struct pd_name *member)
{
	const struct pd_name *name =
		pd_intern_format(selecting->capture->job, "%s%s%s", field->name, member ? "." : "",
				 member ? member->text : "");

	return add_once(selecting,
			(struct pd_field_ref){ .field = field, .name = name, .member = member });
}

static bool add_field(struct selecting *selecting, const struct pd_field *field)
{
	if (field->shape != PD_SHAPE_DYNAMIC || !selecting->as_columns)
		return add(selecting, field, NULL);
	pd_for_each(event, &selecting->capture->header.events)
		pd_for_each(member, &(*event)->dynamic_names[field->members])
			if (!add(selecting, field, *member))
				return false;
	return true;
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

static bool add_named(struct selecting *selecting, struct pd_span name)
{
	struct pd_field_ref ref = pd_field_ref_named(name, selecting->capture->job);

	pd_for_each(label, &selecting->labels)
		if (pd_span_is(name, label->key->text))
			return add_label(selecting, label);
	if (!ref.field)
		return refuse_field(selecting->capture->job, name);
	if (ref.field->shape == PD_SHAPE_DYNAMIC && !ref.member)
		return add_field(selecting, ref.field);
	return pd_check_field(&ref, selecting->capture) && add_once(selecting, ref);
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
	bool is_raw = field->recorded_by == PD_SAMPLE_RAW && field->type == PD_BYTES;

	pd_for_each(event, &capture->header.events)
		if (pd_field_is_recorded(field, pd_event_fields(*event)) &&
		    !(is_raw && (*event)->dynamic_names[PD_TRACEPOINT_FIELDS].count))
			return field->uses &
			       (PD_IN_COLUMNS | (capture->has_source_lines ? PD_SOURCE_COLUMN : 0));
	return false;
}

static bool is_default(const struct selecting *selecting, const struct pd_field *field)
{
	if (!(field->uses & PD_IF_MERGED))
		return selecting->as_columns ? has_column(selecting->capture, field)
					     : field->uses & PD_IN_OBJECTS;
	pd_for_each(label, &selecting->labels)
		if (!strcmp(label->key->text, field->name))
			return false;
	return selecting->capture->merged_inputs;
}

static bool add_defaults(struct selecting *selecting)
{
	if (selecting->as_columns && !add_listed(selecting, PD_LEADING_COLUMNS))
		return false;
	for (const struct pd_field *field = pd_fields; field->name; field++)
		if (is_default(selecting, field) && !add_field(selecting, field))
			return false;
	return true;
}

bool pd_select_fields(struct pd_selection *selection, const struct pd_target *target,
		      bool as_columns)
{
	struct selecting selecting = { .selection = selection,
				       .capture = target->capture,
				       .as_columns = as_columns };

	selection->context.job = target->job;
	if (pd_parse_labels(&selecting.labels, target) && target->options->fields)
		add_listed(&selecting, target->options->fields);
	else
		add_defaults(&selecting);
	pd_for_each(label, &selecting.labels)
		add_label(&selecting, label);
	pd_free(selecting.labels.items);
	pd_hash_free(&selecting.taken);
	return !pd_failed(target->job);
}

void pd_selection_free(struct pd_selection *selection)
{
	pd_free(selection->list.items);
	pd_field_context_free(&selection->context);
}

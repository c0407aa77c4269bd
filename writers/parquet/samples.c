#include "writers/parquet/samples.h"

#include "writers/samples/members.h"

#define VALUES_AT_ONCE 512

/* At most a stride of samples, which stay in the cache while each column takes its values. */
struct slice {
	const struct pd_sample *samples;
	size_t count;
	u32 recorded; /* by any of them */
};

/* "stack" is the callchain as text, for formats that cannot nest. */
static bool is_nested(const struct pd_field_ref *ref)
{
	return !ref->member && (ref->field->uses & PD_IN_OBJECTS) &&
	       ref->field->shape != PD_SHAPE_SCALAR && ref->field->shape != PD_SHAPE_DATA_SRC;
}

static const struct pd_member *members_of(const struct pd_field *field)
{
	return field->shape == PD_SHAPE_CALLCHAIN ? pd_frame_members : pd_branch_members;
}

/* A tracepoint field is a number in one event or kernel and text in another, so all are text. */
static enum pd_value_kind type_of(const struct pd_field *field)
{
	if (field->shape == PD_SHAPE_DYNAMIC && field->members != PD_TRACEPOINT_FIELDS)
		return PD_HEX;
	return field->type;
}

static void define_column(struct pd_parquet *file, const struct pd_field_ref *ref)
{
	const struct pd_field *field = ref->field;

	if (!is_nested(ref)) {
		pd_parquet_define(file, ref->name->text, type_of(field),
				  field->source == PD_OF_TIME);
	} else if (field->shape == PD_SHAPE_DYNAMIC) {
		pd_parquet_define_map(file, ref->name->text, type_of(field));
	} else {
		const struct pd_member *members = members_of(field);
		size_t count = 0;

		while (members[count].name)
			count++;
		pd_parquet_define_list(file, ref->name->text, count);
		for (size_t i = 0; i < count; i++)
			pd_parquet_define_member(file, members[i].name, members[i].type);
	}
}

/* Every default of CSV and JSON, whether or not this capture has it. */
static bool list_defaults(struct pd_buffer *list, const struct pd_target *target)
{
	unsigned uses = PD_IN_OBJECTS | PD_IN_COLUMNS |
			(target->capture->has_source_lines ? PD_SOURCE_COLUMN : 0) |
			(target->capture->merged_inputs ? PD_IF_MERGED : 0);

	pd_buffer_append(list, pd_span_of(PD_LEADING_COLUMNS), target->job);
	for (const struct pd_field *field = pd_fields; field->name; field++)
		if (field->uses & uses &&
		    (field->shape != PD_SHAPE_CALLCHAIN || field->uses & PD_IN_OBJECTS))
			pd_buffer_join(list, ",", pd_span_of(field->name), target->job);
	return !pd_failed(target->job);
}

bool pd_parquet_define_samples(struct pd_parquet_samples *rows, const struct pd_target *target)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer defaults = { 0 };
	struct pd_write_options options = *target->options;
	struct pd_target chosen = *target;

	if (!options.fields && list_defaults(&defaults, target))
		options.fields = pd_buffer_text(&defaults);
	chosen.options = &options;
	if (!pd_select_fields(&rows->selection, &chosen, false) ||
	    !pd_parquet_open(&rows->file, target->output))
		return false;
	pd_for_each(ref, &rows->selection.list)
		define_column(&rows->file, ref);
	return !pd_failed(target->job);
}

static void add_scalars(struct pd_parquet_column *column, struct pd_selection *selection,
			const struct pd_field_ref *ref, const struct slice *slice)
{
	struct pd_value values[PD_PARQUET_STRIDE];
	size_t count = 0;

	if (!pd_field_is_recorded(ref->field, slice->recorded) &&
	    ref->field->shape != PD_SHAPE_CALLCHAIN) {
		pd_parquet_add_blanks(column, PD_PARQUET_NULL, slice->count);
		return;
	}
	for (size_t i = 0; i < slice->count; i++) {
		values[count] = pd_cell_value(selection, ref, &slice->samples[i]);
		/* A text lasts only until the next call. */
		if (values[count++].kind == PD_TEXT) {
			pd_parquet_add(column, values, count);
			count = 0;
		}
	}
	pd_parquet_add(column, values, count);
}

static void add_list_member(struct pd_parquet_column *column, const struct pd_field *field,
			    const struct pd_member *member, const struct slice *slice)
{
	struct pd_value values[VALUES_AT_ONCE];
	size_t count = 0;

	for (size_t i = 0; i < slice->count; i++) {
		const struct pd_sample *sample = &slice->samples[i];
		size_t length = field->shape == PD_SHAPE_CALLCHAIN ? sample->depth
								   : sample->details->branch_count;

		if (length) {
			pd_parquet_start_row(column, length);
		} else {
			bool has_list = pd_field_is_recorded(field, sample->recorded);

			pd_parquet_add(column, values, count);
			pd_parquet_add_blanks(column, has_list ? PD_PARQUET_EMPTY : PD_PARQUET_NULL,
					      1);
			count = 0;
		}
		for (size_t at = 0, step; at < length; at += step) {
			step = PD_MIN(length - at, VALUES_AT_ONCE - count);
			member->get(sample, at, step, values + count);
			count += step;
			if (count == VALUES_AT_ONCE) {
				pd_parquet_add(column, values, count);
				count = 0;
			}
		}
	}
	pd_parquet_add(column, values, count);
}

static void add_map_row(struct pd_parquet_column *keys, enum pd_dynamic_group group,
			const struct pd_sample *sample)
{
	const struct pd_value *values = sample->details->dynamic_values[group];
	size_t count = values ? sample->sampled_event->dynamic_names[group].count : 0;

	for (struct pd_parquet_column *leaf = keys; leaf < keys + 2; leaf++)
		if (count)
			pd_parquet_start_row(leaf, count);
		else
			pd_parquet_add_blanks(leaf, values ? PD_PARQUET_EMPTY : PD_PARQUET_NULL, 1);
	for (size_t i = 0; i < count; i++) {
		struct pd_value key =
			pd_name_value(sample->sampled_event->dynamic_names[group].items[i]);

		pd_parquet_add(keys, &key, 1);
	}
	pd_parquet_add(keys + 1, values, count);
}

/* Returns the leaf after those of @field. */
static struct pd_parquet_column *add_nested(struct pd_parquet_column *leaf,
					    const struct pd_field *field, const struct slice *slice)
{
	bool is_recorded = pd_field_is_recorded(field, slice->recorded);

	if (field->shape != PD_SHAPE_DYNAMIC) {
		for (const struct pd_member *member = members_of(field); member->name; member++)
			if (is_recorded)
				add_list_member(leaf++, field, member, slice);
			else
				pd_parquet_add_blanks(leaf++, PD_PARQUET_NULL, slice->count);
		return leaf;
	}
	for (size_t i = 0; is_recorded && i < slice->count; i++)
		add_map_row(leaf, field->members, &slice->samples[i]);
	for (size_t i = 0; !is_recorded && i < 2; i++)
		pd_parquet_add_blanks(leaf + i, PD_PARQUET_NULL, slice->count);
	return leaf + 2;
}

bool pd_parquet_add_samples(struct pd_parquet_samples *rows, const struct pd_sample *samples,
			    size_t count)
{
	while (count) {
		size_t room = PD_PARQUET_STRIDE - (size_t)(rows->file.rows % PD_PARQUET_STRIDE);
		struct slice slice = { .samples = samples, .count = PD_MIN(count, room) };
		struct pd_parquet_column *leaf = rows->file.columns.items;

		for (size_t i = 0; i < slice.count; i++)
			slice.recorded |= slice.samples[i].recorded;
		pd_for_each(ref, &rows->selection.list)
			if (is_nested(ref))
				leaf = add_nested(leaf, ref->field, &slice);
			else
				add_scalars(leaf++, &rows->selection, ref, &slice);
		if (!pd_parquet_end_rows(&rows->file, slice.count))
			return false;
		samples += slice.count;
		count -= slice.count;
	}
	return true;
}

#include "writers/parquet/samples.h"

#include "format/model/batch.h"
#include "writers/parquet/lists.h"

#define TASK_SLOTS 64

/* At most a stride of samples, which stay in the cache while each column takes its values. */
struct slice {
	const struct pd_sample *samples;
	size_t count;
	u32 recorded; /* by any of them */
	/* Half of the columns depend only on the task, and a slice has few. */
	size_t task_count;
	const struct pd_sample *tasks[PD_PARQUET_STRIDE]; /* a sample of each */
	u8 task_of[PD_PARQUET_STRIDE];			  /* by sample */
};

/* "stack" is the callchain as text, for formats that cannot nest. */
static bool is_nested(const struct pd_field_ref *ref)
{
	return !ref->member && (ref->field->uses & PD_IN_OBJECTS) &&
	       ref->field->shape != PD_SHAPE_SCALAR && ref->field->shape != PD_SHAPE_DATA_SRC;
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
		pd_parquet_define_items(file, ref);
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

/* Tasks that share a slot are listed more than once, which does no harm. */
static void survey(struct slice *slice)
{
	u8 latest[TASK_SLOTS] = { 0 };

	for (size_t i = 0; i < slice->count; i++) {
		const struct pd_sample *sample = &slice->samples[i];
		u8 *task = &latest[pd_task_slot(sample, 0, TASK_SLOTS)];

		pd_prefetch_sample(sample, PD_PARQUET_STRIDE, 0);
		__builtin_prefetch(sample->frame.symbol);
		if (!slice->task_count || !pd_is_same_task(slice->tasks[*task], sample)) {
			*task = (u8)slice->task_count++;
			slice->tasks[*task] = sample;
			slice->recorded |= sample->recorded;
		}
		slice->task_of[i] = *task;
	}
}

static bool add_by_task(struct pd_parquet_column *column, struct pd_selection *selection,
			const struct pd_field_ref *ref, const struct slice *slice)
{
	struct pd_value values[PD_PARQUET_STRIDE];

	for (size_t i = 0; i < slice->task_count; i++)
		values[i] = pd_cell_value(selection, ref, slice->tasks[i]);
	return pd_parquet_add_picks(column, values, slice->task_count, slice->task_of,
				    slice->count);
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
	if (pd_field_is_of_task(ref->field, slice->recorded) &&
	    add_by_task(column, selection, ref, slice))
		return;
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

	if (field->shape != PD_SHAPE_DYNAMIC)
		return is_recorded ? pd_parquet_add_items(leaf, field, slice->samples, slice->count)
				   : pd_parquet_add_no_items(leaf, field, PD_PARQUET_NULL,
							     slice->count);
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

		survey(&slice);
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

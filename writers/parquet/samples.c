#include "writers/parquet/samples.h"

#include "format/model/batch.h"
#include "writers/parquet/lists.h"

#define SLICE_SAMPLES PD_PARQUET_SHORTEST_STRIDE
/* A stride ends early at this weight, since nothing limits the pages within one. */
#define HEAVIEST_STRIDE (1 << 19)
#define TASK_SLOTS 64

/* Samples whose values a column takes in one go. */
struct pd_parquet_slice {
	const struct pd_sample *samples;
	size_t count;
	u32 recorded; /* by any of them */
	/* Half of the columns depend only on the task, and a slice has few. */
	size_t task_count;
	const struct pd_sample *tasks[SLICE_SAMPLES]; /* a sample of each */
	u8 task_of[SLICE_SAMPLES];		      /* by sample */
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
	if (!pd_select_fields(&rows->selection, &chosen, false))
		return false;
	pd_parquet_open(&rows->file, target->output);
	for (size_t i = 0; i < PD_COUNT(rows->contexts); i++)
		rows->contexts[i].job = target->job;
	pd_for_each(ref, &rows->selection.list) {
		rows->has_stack_text |= ref->field->shape == PD_SHAPE_CALLCHAIN && !is_nested(ref);
		if (pd_push(&rows->first_leaves, rows->file.columns.count, target->job))
			define_column(&rows->file, ref);
	}
	return pd_reserve(&rows->slices, PD_PARQUET_LONGEST_STRIDE / SLICE_SAMPLES, target->job) &&
	       !pd_failed(target->job);
}

void pd_parquet_samples_free(struct pd_parquet_samples *rows)
{
	pd_parquet_free(&rows->file);
	pd_selection_free(&rows->selection);
	for (size_t i = 0; i < PD_COUNT(rows->contexts); i++)
		pd_field_context_free(&rows->contexts[i]);
	pd_free(rows->first_leaves.items);
	pd_free(rows->slices.items);
}

/* Roughly the bytes that its lists and texts add to the columns, but the same on every host. */
static inline size_t weight_of(const struct pd_sample *sample)
{
	const struct pd_sample_details *details = sample->details;
	size_t weight = 32 * (size_t)sample->depth;

	if (details == &pd_no_details)
		return weight;
	for (int group = 0; group < PD_DYNAMIC_GROUPS; group++)
		if (details->dynamic_values[group])
			weight += 16 * sample->sampled_event->dynamic_names[group].count;
	return weight + 80 * details->branch_count + details->raw.size + details->user_stack.size +
	       details->aux.size + details->trace_text.size;
}

/* Returns its weight. Tasks that share a slot are listed more than once, which does no harm. */
static size_t survey(struct pd_parquet_slice *slice)
{
	u8 latest[TASK_SLOTS] = { 0 };
	size_t weight = 0;

	for (size_t i = 0; i < slice->count; i++) {
		const struct pd_sample *sample = &slice->samples[i];
		u8 *task = &latest[pd_task_slot(sample, 0, TASK_SLOTS)];

		pd_prefetch_sample(sample, SLICE_SAMPLES, 0);
		__builtin_prefetch(sample->frame.symbol);
		if (!slice->task_count || !pd_is_same_task(slice->tasks[*task], sample)) {
			*task = (u8)slice->task_count++;
			slice->tasks[*task] = sample;
			slice->recorded |= sample->recorded;
		}
		slice->task_of[i] = *task;
		weight += weight_of(sample);
	}
	return weight;
}

static bool add_by_task(struct pd_parquet_column *column, struct pd_field_context *context,
			const struct pd_field_ref *ref, const struct pd_parquet_slice *slice)
{
	struct pd_value values[SLICE_SAMPLES];

	for (size_t i = 0; i < slice->task_count; i++)
		values[i] = pd_cell_value(context, ref, slice->tasks[i]);
	return pd_parquet_add_picks(column, values, slice->task_count, slice->task_of,
				    slice->count);
}

static void add_scalars(struct pd_parquet_column *column, struct pd_field_context *context,
			const struct pd_field_ref *ref, const struct pd_parquet_slice *slice)
{
	struct pd_value values[SLICE_SAMPLES];
	size_t count = 0;

	if (!pd_field_is_recorded(ref->field, slice->recorded) &&
	    ref->field->shape != PD_SHAPE_CALLCHAIN) {
		pd_parquet_add_blanks(column, PD_PARQUET_NULL, slice->count);
		return;
	}
	if (pd_field_is_of_task(ref->field, slice->recorded) &&
	    add_by_task(column, context, ref, slice))
		return;
	for (size_t i = 0; i < slice->count; i++) {
		values[count] = pd_cell_value(context, ref, &slice->samples[i]);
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

static void add_maps(struct pd_parquet_column *keys, const struct pd_field *field,
		     const struct pd_parquet_slice *slice)
{
	if (!pd_field_is_recorded(field, slice->recorded)) {
		pd_parquet_add_blanks(keys, PD_PARQUET_NULL, slice->count);
		pd_parquet_add_blanks(keys + 1, PD_PARQUET_NULL, slice->count);
		return;
	}
	for (size_t i = 0; i < slice->count; i++)
		add_map_row(keys, field->members, &slice->samples[i]);
}

static void add_lists(struct pd_parquet_column *leaf, const struct pd_field *field,
		      const struct pd_parquet_slice *slice)
{
	if (pd_field_is_recorded(field, slice->recorded))
		pd_parquet_add_items(leaf, field, slice->samples, slice->count);
	else
		pd_parquet_add_no_items(leaf, field, PD_PARQUET_NULL, slice->count);
}

/* Lists take the longest and come late, so the last field is begun first. */
static void add_field(void *context, size_t member, size_t turn)
{
	struct pd_parquet_samples *rows = context;
	size_t index = rows->selection.list.count - 1 - turn;
	const struct pd_field_ref *ref = &rows->selection.list.items[index];
	struct pd_parquet_column *leaf = &rows->file.columns.items[rows->first_leaves.items[index]];

	pd_for_each(slice, &rows->slices)
		if (!is_nested(ref))
			add_scalars(leaf, &rows->contexts[member], ref, slice);
		else if (ref->field->shape == PD_SHAPE_DYNAMIC)
			add_maps(leaf, ref->field, slice);
		else
			add_lists(leaf, ref->field, slice);
}

static bool ends_stride(const struct pd_parquet_samples *rows, size_t more_rows)
{
	size_t row = rows->file.rows_in_group + more_rows;
	/* A stack as text repeats its names, so its depth says little of its weight. */
	bool is_heavy = rows->has_stack_text || rows->stride_weight >= HEAVIEST_STRIDE;

	return row % (is_heavy ? PD_PARQUET_SHORTEST_STRIDE : PD_PARQUET_LONGEST_STRIDE) == 0;
}

/* Takes samples up to the end of a stride, and returns how many. */
static size_t cut_into_slices(struct pd_parquet_samples *rows, const struct pd_sample *samples,
			      size_t count)
{
	size_t taken = 0;

	rows->slices.count = 0;
	do {
		struct pd_parquet_slice *slice = &rows->slices.items[rows->slices.count++];
		size_t room = SLICE_SAMPLES - (rows->file.rows_in_group + taken) % SLICE_SAMPLES;

		*slice = (struct pd_parquet_slice){ .samples = samples + taken,
						    .count = PD_MIN(count - taken, room) };
		rows->stride_weight += survey(slice);
		taken += slice->count;
	} while (taken < count && !ends_stride(rows, taken));
	return taken;
}

bool pd_parquet_add_samples(struct pd_parquet_samples *rows, const struct pd_sample *samples,
			    size_t count)
{
	for (size_t at = 0, run; at < count; at += run) {
		run = cut_into_slices(rows, samples + at, count - at);
		bool is_end = ends_stride(rows, run);

		pd_parquet_share(&rows->file, run, rows->selection.list.count, add_field, rows);
		if (is_end)
			rows->stride_weight = 0;
		if (!pd_parquet_end_rows(&rows->file, run, is_end))
			return false;
	}
	return true;
}

#include "analyze/activity/activity.h"

#include "format/base/index.h"

#define MAX_SLICES 200
#define FINE_SLICES 1000     /* while the length is not known */
#define SAMPLES_PER_SLICE 12 /* on average; with fewer, a chart shows only chance */
#define MIN_SLICES 30
#define NAMED_SERIES 6

/* One event in the threads of one name. */
struct series {
	const struct pd_event *event;
	const struct pd_name *comm;
	u64 period;
	u32 index;     /* in order of appearance */
	u32 last_cell; /* plus one; 0 if unknown */
};

struct cell {
	u32 series, slice;
	u64 samples, period;
};

struct activity {
	struct pd_consumer consumer;
	struct pd_document *document;
	struct pd_job *job;
	u64 width, latest; /* in nanoseconds */
	unsigned widenings;
	PD_VECTOR(struct series) series;
	struct pd_hash series_by_comm;
	PD_VECTOR(struct cell) cells;
	size_t merged_count; /* of cells, when they were last merged */
};

static int compare_cells(const void *first, const void *second)
{
	const struct cell *a = first, *b = second;

	return PD_COMPARE(a->series, b->series) ?: PD_COMPARE(a->slice, b->slice);
}

/* Makes the slices @factor times as wide, and leaves one cell for each series and slice. */
static void merge_cells(struct activity *activity, u32 factor)
{
	struct cell *cells = activity->cells.items;
	size_t count = 0;

	activity->width *= factor;
	pd_for_each(cell, &activity->cells) {
		cell->slice /= factor;
		activity->series.items[cell->series].last_cell = 0;
	}
	if (activity->cells.count)
		qsort(cells, activity->cells.count, sizeof(*cells), compare_cells);
	pd_for_each(cell, &activity->cells) {
		if (count && !compare_cells(&cells[count - 1], cell)) {
			cells[count - 1].samples += cell->samples;
			pd_add_capped(&cells[count - 1].period, cell->period);
		} else {
			cells[count++] = *cell;
		}
	}
	activity->cells.count = activity->merged_count = count;
}

static struct series *find_series(struct activity *activity, const struct pd_sample *sample)
{
	struct series fresh = { sample->event, sample->comm, .index = (u32)activity->series.count };

	return pd_find_or_push(&activity->series, &activity->series_by_comm, sample->event->index,
			       (uintptr_t)sample->comm, fresh, activity->job);
}

static struct cell *find_cell(struct activity *activity, struct series *series, u32 slice)
{
	struct cell fresh = { series->index, .slice = slice };

	if (series->last_cell && activity->cells.items[series->last_cell - 1].slice == slice)
		return &activity->cells.items[series->last_cell - 1];
	/* Samples that are out of order would otherwise add a cell each. */
	if (activity->cells.count > 2 * activity->merged_count + FINE_SLICES)
		merge_cells(activity, 1);
	if (!pd_push(&activity->cells, fresh, activity->job))
		return NULL;
	series->last_cell = (u32)activity->cells.count;
	return &activity->cells.items[series->last_cell - 1];
}

static bool take_sample(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct activity *activity = (struct activity *)self;

	if (!(sample->recorded & PD_SAMPLE_TIME))
		return true;
	u64 elapsed = pd_elapsed(sample);

	activity->latest = PD_MAX(activity->latest, elapsed);
	/* Widths go 1, 2, 10, 20, 100..., so that each is a whole number of the last. */
	while (elapsed / FINE_SLICES >= activity->width)
		merge_cells(activity, activity->widenings++ % 2 ? 5 : 2);
	struct series *series = find_series(activity, sample);
	struct cell *cell =
		series ? find_cell(activity, series, (u32)(elapsed / activity->width)) : NULL;

	if (!cell)
		return false;
	pd_add_capped(&series->period, sample->period);
	pd_add_capped(&cell->period, sample->period);
	cell->samples++;
	return true;
}

static int compare_series(const void *first, const void *second)
{
	const struct series *a = first, *b = second;

	return PD_COMPARE(a->event->index, b->event->index) ?: PD_COMPARE(!a->comm, !b->comm) ?:
		PD_COMPARE(b->period, a->period) ?: PD_COMPARE(a->index, b->index);
}

/* Puts each event's busiest series first, and moves the cells of the others into one. */
static bool rank_series(struct activity *activity)
{
	struct series *series = activity->series.items;
	PD_AUTO_FREE u32 *moved_to = pd_alloc(activity->series.count, sizeof(u32), activity->job);

	if (!moved_to)
		return false;
	qsort(series, activity->series.count, sizeof(*series), compare_series);
	for (u32 i = 0, first = 0; i < activity->series.count; i++) {
		if (series[i].event != series[first].event)
			first = i;
		moved_to[series[i].index] = PD_MIN(i, first + NAMED_SERIES);
		if (i > first + NAMED_SERIES)
			series[first + NAMED_SERIES].comm = NULL;
	}
	pd_for_each(cell, &activity->cells)
		cell->series = moved_to[cell->series];
	return true;
}

static u32 final_factor(const struct activity *activity)
{
	static const u8 factors[] = { 1, 2, 5, 10, 20, 50 };
	u64 samples = 0;
	size_t i = 0;

	pd_for_each(event, &activity->document->capture->header.events)
		samples =
			PD_MAX(samples, pd_event_cost(activity->document->capture, *event).samples);
	u64 wanted = PD_MIN(MAX_SLICES, PD_MAX(samples / SAMPLES_PER_SLICE, MIN_SLICES));

	while (i + 1 < PD_COUNT(factors) &&
	       activity->latest / activity->width / factors[i] >= wanted)
		i++;
	return factors[i];
}

static bool finish(struct pd_consumer *self)
{
	static const struct pd_column columns[] = {
		{ .name = "event_index" },
		{ .name = "comm" },
		{ .name = "slice" },
		{ .name = "slice_ns" },
		{ .name = "samples" },
		{ .name = "period" },
		{ 0 },
	};
	struct activity *activity = (struct activity *)self;

	if (!activity->cells.count)
		return true;
	struct pd_table *table = pd_document_add_table(activity->document, NULL, columns);

	if (!table || !rank_series(activity))
		return false;
	table->name = "activity";
	table->hidden = true;
	merge_cells(activity, final_factor(activity));
	pd_for_each(cell, &activity->cells) {
		const struct series *series = &activity->series.items[cell->series];
		struct pd_value row[] = {
			pd_unsigned(series->event->index), pd_name_value(series->comm),
			pd_unsigned(cell->slice),	   pd_unsigned(activity->width),
			pd_unsigned(cell->samples),	   pd_unsigned(cell->period),
		};

		if (!pd_table_add_row(table, row, activity->job))
			return false;
	}
	return true;
}

static void close_activity(struct pd_consumer *self)
{
	struct activity *activity = (struct activity *)self;

	pd_free(activity->series.items);
	pd_free(activity->cells.items);
	pd_hash_free(&activity->series_by_comm);
	pd_free(activity);
}

struct pd_consumer *pd_activity_open(struct pd_document *document)
{
	struct activity *activity = pd_new(struct activity, document->job);

	if (!activity)
		return NULL;
	activity->consumer = (struct pd_consumer){ .sample = take_sample,
						   .finish = finish,
						   .close = close_activity };
	activity->document = document;
	activity->job = document->job;
	activity->width = 1;
	return &activity->consumer;
}

/* There is a row for each level and latency, so the percentiles are exact and memory is small. */
#include "analyze/report/levels.h"

enum {
	LEVEL,
	LATENCY,
	KEY_COUNT
};

/* The rows of one event and level, by rising latency. */
struct level {
	struct pd_row *const *rows;
	size_t count;
	struct pd_row sum;
	double total_latency;
};

bool pd_levels_init(struct pd_hists *latencies, struct pd_capture *capture)
{
	*latencies = pd_hists_of(capture, sizeof(struct pd_row));
	return pd_keys_add(&latencies->keys, "mem,local_weight");
}

bool pd_levels_count(struct pd_hists *latencies, const struct pd_sample *sample)
{
	return pd_hists_count(latencies, sample, pd_access_cost(sample));
}

static struct level level_from(struct pd_row *const *rows, size_t available)
{
	struct level level = { rows, .sum = { rows[0]->keys, .section = rows[0]->section } };

	for (; level.count < available; level.count++) {
		const struct pd_row *row = rows[level.count];

		if (row->section != level.sum.section ||
		    pd_compare_keys(row->keys, level.sum.keys, LATENCY))
			break;
		level.sum.samples += row->samples;
		pd_add_capped(&level.sum.cost, row->cost);
		level.total_latency += (double)row->keys[LATENCY].number * (double)row->samples;
	}
	return level;
}

/* The least latency that at least @percent of the accesses did not exceed. */
static struct pd_value percentile(const struct level *level, unsigned percent)
{
	size_t i = 0;

	for (u64 seen = level->rows[0]->samples; 100 * seen < percent * level->sum.samples;)
		seen += level->rows[++i]->samples;
	return level->rows[i]->keys[LATENCY];
}

static int compare_levels(const void *first_address, const void *second_address)
{
	const struct pd_row *first = &((const struct level *)first_address)->sum;
	const struct pd_row *second = &((const struct level *)second_address)->sum;

	if (first->section != second->section)
		return PD_COMPARE(first->section, second->section);
	return first->cost != second->cost ? PD_COMPARE(second->cost, first->cost)
					   : pd_compare_keys(first->keys, second->keys, LATENCY);
}

static bool add_level(struct pd_table *table, const struct pd_hists *latencies,
		      const struct level *level, bool starts_section)
{
	struct pd_capture *capture = latencies->capture;
	const struct pd_name *event = capture->header.events.items[level->sum.section]->name;
	const struct pd_row *total = pd_hists_total(latencies, &level->sum);
	bool is_timed = level->sum.keys[LATENCY].kind != PD_ABSENT;
	struct pd_value cells[] = {
		pd_name_value(event),
		level->sum.keys[LEVEL],
		pd_percent(level->sum.cost, total->cost),
		pd_unsigned(level->sum.samples),
		pd_unsigned(level->sum.cost),
		is_timed ? pd_ratio(level->total_latency, (double)level->sum.samples) : PD_NO_VALUE,
		percentile(level, 50),
		percentile(level, 99),
	};

	if (starts_section &&
	    !pd_table_add_section(
		    table, pd_intern_format(capture->job, "%s: latency by level", event->text),
		    capture->job))
		return false;
	return pd_table_add_row(table, cells, capture->job);
}

bool pd_levels_add_table(struct pd_hists *latencies, struct pd_document *document)
{
	static const struct pd_column columns[] = {
		{ "event", NULL, PD_COLUMN_PLAIN },
		{ "mem", "Memory access", PD_COLUMN_KEY },
		{ "overhead", "Overhead", PD_COLUMN_SHARE },
		{ "samples", "Samples", PD_COLUMN_COUNT },
		{ "weight", "Weight", PD_COLUMN_COUNT },
		{ "mean", "Mean", PD_COLUMN_DECIMAL },
		{ "median", "Median", PD_COLUMN_DECIMAL },
		{ "p99", "p99", PD_COLUMN_DECIMAL },
		{ 0 },
	};
	size_t row_count = latencies->rows.count, count = 0;
	struct pd_table *table = pd_document_add_table(document, NULL, columns);
	PD_AUTO_FREE struct level *levels = pd_alloc(row_count, sizeof(*levels), document->job);

	if (!table || !levels)
		return false;
	table->name = "levels";
	pd_rank_rows(latencies, KEY_COUNT);
	for (size_t first = 0; first < row_count; first += levels[count++].count)
		levels[count] = level_from(latencies->rows.items + first, row_count - first);
	qsort(levels, count, sizeof(*levels), compare_levels);
	for (size_t i = 0; i < count; i++)
		if (!add_level(table, latencies, &levels[i],
			       !i || levels[i].sum.section != levels[i - 1].sum.section))
			return false;
	return true;
}

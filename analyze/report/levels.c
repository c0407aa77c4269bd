/* There is a row for each level and latency, so the percentiles are exact and memory is small. */
#include "analyze/report/levels.h"

enum {
	LEVEL,
	LATENCY,
	KEY_COUNT
};

/* The rows of one event and level, by rising latency. */
struct level {
	const struct pd_hists *latencies;
	struct pd_value name;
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

static void count_access(void *latencies, void *row, const struct pd_sample *sample)
{
	pd_row_count_with_total(latencies, row, pd_access_cost(sample));
}

bool pd_levels_count(struct pd_hists *latencies, const struct pd_sample *samples, size_t count)
{
	return pd_hists_count(latencies, samples, count, count_access, latencies);
}

static struct pd_value latency_at(const struct level *level, size_t row)
{
	return pd_row_key(level->latencies, level->rows[row], LATENCY);
}

static struct level level_from(const struct pd_hists *latencies, size_t first)
{
	struct pd_row *const *rows = latencies->rows.items + first;
	size_t available = latencies->rows.count - first;
	struct level level = { .latencies = latencies,
			       .name = pd_row_key(latencies, rows[0], LEVEL),
			       .rows = rows,
			       .sum.section = rows[0]->section };

	for (; level.count < available; level.count++) {
		const struct pd_row *row = rows[level.count];

		if (row->section != level.sum.section ||
		    pd_compare_rows(latencies, row, rows[0], LATENCY))
			break;
		level.sum.samples += row->samples;
		pd_add_capped(&level.sum.cost, row->cost);
		level.total_latency +=
			(double)latency_at(&level, level.count).number * (double)row->samples;
	}
	return level;
}

/* The least latency that at least @percent of the accesses did not exceed. */
static struct pd_value percentile(const struct level *level, unsigned percent)
{
	size_t i = 0;

	for (u64 seen = level->rows[0]->samples; 100 * seen < percent * level->sum.samples;)
		seen += level->rows[++i]->samples;
	return latency_at(level, i);
}

static int compare_levels(const void *first_address, const void *second_address)
{
	const struct level *first = first_address, *second = second_address;

	return PD_COMPARE(first->sum.section, second->sum.section) ?:
	       PD_COMPARE(second->sum.cost, first->sum.cost) ?: pd_compare_key(first->name, second->name);
}

static bool add_level(struct pd_table *table, const struct pd_hists *latencies,
		      const struct level *level, bool starts_section)
{
	struct pd_capture *capture = latencies->capture;
	const struct pd_name *event = capture->header.events.items[level->sum.section]->name;
	const struct pd_row *total = pd_hists_total(latencies, &level->sum);
	bool is_timed = latency_at(level, 0).kind != PD_ABSENT;
	struct pd_value cells[] = {
		pd_name_value(event),
		level->name,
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

	if (!table || !levels || !pd_rank_rows(latencies, KEY_COUNT))
		return false;
	table->name = "levels";
	for (size_t first = 0; first < row_count; first += levels[count++].count)
		levels[count] = level_from(latencies, first);
	qsort(levels, count, sizeof(*levels), compare_levels);
	for (size_t i = 0; i < count; i++)
		if (!add_level(table, latencies, &levels[i],
			       !i || levels[i].sum.section != levels[i - 1].sum.section))
			return false;
	return true;
}

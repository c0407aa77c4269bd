/* Where memory accesses were served. A sample costs its latency, whatever its period. */
#include "analyze/report/analyzer.h"

#include "analyze/report/levels.h"

enum toucher {
	CPUS,
	THREADS,
	PROCESSES,
	TOUCHER_COUNT
};

struct mem_row {
	struct pd_row base;
	enum pd_cpumode cpumode; /* PD_CPUMODE_COUNT if its samples differ */
	/* Only by cache line. */
	const struct pd_name *variable; /* at the lowest address that has one */
	u64 variable_address;
	u64 hitm;
	u32 touchers[TOUCHER_COUNT];
};

struct mem {
	struct pd_hists latencies;
	bool is_by_line;
	struct pd_hash touches; /* by row and toucher */
};

static const char *lacks(const struct pd_report_options *options, const struct pd_capture *capture)
{
	return pd_header_sample_types(&capture->header) & PD_SAMPLE_DATA_SRC
		       ? NULL
		       : "its samples do not say where memory accesses were served; record with "
			 "'perf mem record', or 'perf record -d -W' on a memory event";
}

static bool begin(struct pd_report *report)
{
	struct mem *mem = report->state;

	mem->is_by_line = pd_keys_find(&report->hists.keys, "cacheline") >= 0;
	if (!mem->is_by_line)
		report->hists.row_size = offsetof(struct mem_row, variable);
	return pd_levels_init(&mem->latencies, report->capture);
}

static void touch(struct pd_report *report, struct mem_row *row, enum toucher toucher, s32 id)
{
	struct mem *mem = report->state;
	struct pd_hash_entry *entry = pd_hash_add(
		&mem->touches, (uintptr_t)row, (u64)toucher << 32 | (u32)id, report->capture->job);

	if (entry && !entry->number++)
		row->touchers[toucher]++;
}

static void count_sharing(struct pd_report *report, struct mem_row *row,
			  const struct pd_sample *sample)
{
	row->hitm += pd_data_src_is_hitm(sample->details->access->raw);
	if (sample->details->data.symbol &&
	    (!row->variable || sample->details->addr < row->variable_address)) {
		row->variable = sample->details->data.symbol->name;
		row->variable_address = sample->details->addr;
	}
	if (sample->recorded & PD_SAMPLE_CPU)
		touch(report, row, CPUS, sample->id.cpu);
	if (sample->recorded & PD_SAMPLE_TID) {
		touch(report, row, THREADS, sample->id.tid);
		touch(report, row, PROCESSES, sample->id.pid);
	}
}

static void count_access(void *context, void *row_address, const struct pd_sample *sample)
{
	struct pd_report *report = context;
	struct mem *mem = report->state;
	struct mem_row *row = row_address, *total = pd_hists_total(&report->hists, &row->base);
	bool is_alike = !row->base.samples || row->cpumode == sample->frame.cpumode;

	row->cpumode = is_alike ? sample->frame.cpumode : PD_CPUMODE_COUNT;
	pd_row_count(&row->base, pd_access_cost(sample));
	pd_row_count(&total->base, pd_access_cost(sample));
	if (mem->is_by_line) {
		count_sharing(report, row, sample);
		count_sharing(report, total, sample);
	}
}

/* Those of other events may lie between the accesses. */
static bool add_samples(struct pd_report *report, const struct pd_sample *samples, size_t count)
{
	struct mem *mem = report->state;

	for (size_t first = 0, end = 0; first < count; first = ++end) {
		while (end < count && samples[end].details->access)
			end++;
		if (!pd_hists_count(&report->hists, samples + first, end - first, count_access,
				    report) ||
		    !pd_levels_count(&mem->latencies, samples + first, end - first))
			return false;
	}
	return !pd_failed(report->capture->job);
}

static void fill(const struct pd_report *report, const void *row_address, const void *total,
		 struct pd_value *cells)
{
	const struct mem *mem = report->state;
	const struct mem_row *row = row_address;

	*cells++ = pd_percent(row->base.cost, ((const struct pd_row *)total)->cost);
	*cells++ = pd_unsigned(row->base.samples);
	*cells++ = pd_unsigned(row->base.cost);
	*cells++ = pd_effective_samples(&row->base);
	if (!mem->is_by_line) {
		*cells = pd_text_value(
			row->cpumode < PD_CPUMODE_COUNT ? pd_cpumode_name(row->cpumode) : NULL);
		return;
	}
	*cells++ = pd_unsigned(row->hitm);
	for (size_t i = 0; i < TOUCHER_COUNT; i++)
		*cells++ = row->touchers[i] ? pd_unsigned(row->touchers[i]) : PD_NO_VALUE;
	*cells = pd_name_value(row->variable);
}

static bool finish(struct pd_report *report)
{
	static const struct pd_column costs[] = {
		{ "overhead", "Overhead", PD_COLUMN_SHARE },
		{ "samples", "Samples", PD_COLUMN_COUNT },
		{ "weight", "Weight", PD_COLUMN_COUNT },
		{ "effective_samples", NULL, PD_COLUMN_DECIMAL },
		{ 0 },
	};
	static const struct pd_column sharing[] = {
		{ "overhead", "Overhead", PD_COLUMN_SHARE },
		{ "samples", "Samples", PD_COLUMN_COUNT },
		{ "weight", "Weight", PD_COLUMN_COUNT },
		{ "effective_samples", NULL, PD_COLUMN_DECIMAL },
		{ "hitm", "HitM", PD_COLUMN_COUNT },
		{ "cpus", "CPUs", PD_COLUMN_COUNT },
		{ "threads", "Threads", PD_COLUMN_COUNT },
		{ "processes", "Processes", PD_COLUMN_COUNT },
		{ 0 },
	};
	static const struct pd_column variable[] = { { "variable", .label = "Variable" }, { 0 } };
	static const struct pd_column cpumode[] = { { "cpumode", .label = "Mode" }, { 0 } };
	struct mem *mem = report->state;
	const struct pd_keys *keys = &report->hists.keys;
	/* Only the mode tells the hypervisor's addresses from the kernel's. */
	bool needs_mode = pd_keys_find(keys, "symbol") >= 0 && pd_keys_find(keys, "cpumode") < 0;
	struct pd_measures measures = { { costs, needs_mode ? cpumode : NULL },
					fill,
					.cost_name = "weight" };

	if (mem->is_by_line) {
		measures.columns[0] = sharing;
		measures.columns[1] = variable;
		pd_document_add_fact(report->document, NULL, "cacheline_size",
				     pd_unsigned(report->capture->header.cache_line_size));
	}
	return pd_levels_add_table(&mem->latencies, report->document) &&
	       pd_report_tabulate(report, &measures);
}

static void release(void *state)
{
	struct mem *mem = state;

	pd_hists_free(&mem->latencies);
	pd_hash_free(&mem->touches);
}

const struct pd_analyzer pd_mem_analyzer = {
	.name = "mem",
	.default_keys = "local_weight,mem,symbol,dso,symbol_daddr,dso_daddr,snoop,tlb,locked",
	.state_size = sizeof(struct mem),
	.row_size = sizeof(struct mem_row),
	.lacks = lacks,
	.begin = begin,
	.samples = add_samples,
	.finish = finish,
	.release = release,
};

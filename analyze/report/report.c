/* What all reports share: choosing the analyzer and its keys, and saying how it was made. */
#include "analyze/report/analyzer.h"

#include "format/base/list.h"

#define DEFAULT_INTERVAL (PD_NS_PER_SECOND / 10)

static bool sorts_by_blocks(const struct pd_report_options *options, struct pd_job *job)
{
	const char *list = options->sort ? options->sort + (*options->sort == '+') : NULL;

	for (struct pd_span word; pd_list_next(&list, false, &word);) {
		const struct pd_field *field = pd_key_named(word, job).field;

		if (field && field->source == PD_OF_BLOCK)
			return true;
	}
	return false;
}

const char *pd_ipc_method_name(enum pd_ipc_method method)
{
	static const char *const names[] = { NULL, "counters", "branches", "trace" };

	return names[method];
}

bool pd_parse_ipc_method(const char *text, enum pd_ipc_method *method, struct pd_job *job)
{
	for (*method = PD_IPC_TRACE; *method != PD_IPC_BEST; --*method)
		if (!strcmp(text, pd_ipc_method_name(*method)))
			return true;
	return !*text ||
	       pd_fail(job, PD_BAD_USAGE,
		       "--ipc=%s: expected counters or branches, or trace for a hardware trace",
		       text);
}

/* perf's other words ask for what these trees are anyway. */
bool pd_parse_call_graph(const char *text, enum pd_call_order *order, double *limit,
			 struct pd_job *job)
{
	const char *list = text + (*text == '=');

	*order = PD_CALLS_AS_USUAL;
	for (struct pd_span word; pd_list_next(&list, false, &word);) {
		char *end;
		double number = strtod((const char *)word.data, &end);

		if (pd_span_is(word, "caller"))
			*order = PD_CALLERS_FIRST;
		else if (pd_span_is(word, "callee"))
			*order = PD_CALLEES_FIRST;
		else if (pd_span_is(word, "none"))
			*order = PD_NO_CALLS;
		else if (word.size && end == (const char *)word.data + word.size && number >= 0)
			*limit = number > 0 ? number : -1;
		else if (word.size && !pd_span_is(word, "graph") && !pd_span_is(word, "function"))
			return pd_fail(job, PD_BAD_USAGE,
				       "-g %s: expected caller or callee, and perhaps the least "
				       "percentage to show, as in caller,0.1",
				       text);
	}
	return true;
}

/* A trace that counts no cycles is chosen only to say so. */
static bool prefers_trace(const struct pd_report_options *options, const struct pd_capture *capture)
{
	return capture->trace.is_decoded && !sorts_by_blocks(options, capture->job) &&
	       (!pd_trace_ipc_analyzer.lacks(options, capture) ||
		(pd_counter_ipc_analyzer.lacks(options, capture) &&
		 pd_block_ipc_analyzer.lacks(options, capture)));
}

/* A trace is exact. Counters see all of the code and need no binaries, so they come next. */
static const struct pd_analyzer *choose_ipc(const struct pd_report_options *options,
					    const struct pd_capture *capture)
{
	bool by_branches = options->ipc_method == PD_IPC_BRANCHES;

	if (options->ipc_method == PD_IPC_TRACE ||
	    (options->ipc_method == PD_IPC_BEST && prefers_trace(options, capture)))
		return &pd_trace_ipc_analyzer;
	if (options->ipc_method == PD_IPC_BEST)
		by_branches = sorts_by_blocks(options, capture->job) ||
			      (pd_counter_ipc_analyzer.lacks(options, capture) &&
			       !pd_block_ipc_analyzer.lacks(options, capture));
	return by_branches ? &pd_block_ipc_analyzer : &pd_counter_ipc_analyzer;
}

static const struct pd_analyzer *choose_analyzer(const struct pd_report_options *options,
						 const struct pd_capture *capture)
{
	switch (options->kind) {
	case PD_REPORT_BRANCHES:
		return &pd_branch_analyzer;
	case PD_REPORT_MEM:
		return &pd_mem_analyzer;
	case PD_REPORT_IPC:
		return choose_ipc(options, capture);
	case PD_REPORT_STAT:
		return &pd_stat_analyzer;
	case PD_REPORT_SCHED:
		return &pd_sched_analyzer;
	default:
		return &pd_profile_analyzer;
	}
}

static bool takes_counts(const struct pd_report_options *options)
{
	return options->kind == PD_REPORT_STAT || options->kind == PD_REPORT_IPC;
}

static const char *what_is_lacking(const struct pd_report_options *options,
				   const struct pd_capture *capture)
{
	bool holds_counts = pd_capture_holds_counts(capture);

	if (holds_counts && !takes_counts(options))
		return "it has counts but no samples; pass --stat, or record with 'perf record'";
	if (!capture->has_samples && capture->trace.why_undecoded)
		return capture->trace.why_undecoded;
	const char *lack = choose_analyzer(options, capture)->lacks(options, capture);

	/* Of a damaged capture, the damage is what the user must hear about. */
	if (!lack && !holds_counts && !capture->has_samples && !capture->notes.has_damage)
		return "it has no samples; record for longer or more often, as with "
		       "'perf record -F 10000'";
	return lack;
}

/* Counts have no place in the code, only a CPU, a thread and an interval. */
static bool check_keys_of_counts(const struct pd_report *report, const struct pd_keys *asked)
{
	if (report->options.interval)
		return pd_capture_refuse(report->capture, "--interval is for samples; counts have "
							  "those of 'perf stat record -I MS'");
	for (size_t i = 0; i < asked->count; i++) {
		u64 needed = asked->items[i].field->recorded_by;

		if (!(needed & report->counts.recorded))
			return pd_capture_refuse(
				report->capture, "its counts have no %s; record with 'perf %s'",
				asked->items[i].name->text,
				needed == PD_SAMPLE_CPU	   ? "stat record -a -A"
				: needed == PD_SAMPLE_TIME ? "stat record -I 100"
				: needed == PD_SAMPLE_TID  ? "stat record --per-thread -p PID"
							   : "record");
	}
	return true;
}

static bool add_default_keys(struct pd_report *report)
{
	const struct pd_counts *counts = &report->counts;
	struct pd_keys *keys = &report->hists.keys;

	if (!pd_capture_holds_counts(report->capture))
		return pd_keys_add(keys, report->analyzer->default_keys);
	return pd_keys_add(keys, counts->recorded & PD_SAMPLE_TIME ? "elapsed" : NULL) &&
	       pd_keys_add(keys, report->options.as_recorded ? counts->recorded_keys : NULL);
}

/* As in perf, a list that starts with '+' adds to the default keys. */
static bool choose_keys(struct pd_report *report)
{
	const struct pd_report_options *options = &report->options;
	struct pd_capture *capture = report->capture;
	bool adds = options->sort && *options->sort == '+';
	const char *first = options->interval ? "elapsed" : NULL;
	const char *list = adds ? options->sort + 1 : options->sort;
	struct pd_keys *keys = &report->hists.keys, asked = { .context.job = capture->job };

	if (!pd_keys_add(&asked, first) || !pd_keys_add(&asked, list))
		return false;
	if (pd_capture_holds_counts(capture)) {
		if (!check_keys_of_counts(report, &asked))
			return false;
	} else {
		keys->context.interval = options->interval ? options->interval : DEFAULT_INTERVAL;
		/* Nobody chose the keys of an optional report, so they may just be unknown. */
		if (!pd_keys_check(&asked, capture, report->analyzer->rows,
				   options->is_optional ? UINT64_MAX
							: pd_header_sample_types(&capture->header)))
			return false;
	}
	pd_keys_add(keys, first);
	if (adds || (!list && !first))
		add_default_keys(report);
	keys->context.parent_pattern = options->parent;
	if (!pd_keys_add(keys, list) || !pd_keys_add(keys, options->parent ? "parent" : NULL))
		return false;
	/* Two machines have processes with the same number. */
	bool has_task = pd_keys_find(keys, "pid") >= 0 || pd_keys_find(keys, "tid") >= 0;

	return pd_keys_add(keys, capture->merged_inputs && has_task ? "input" : NULL);
}

static bool begin(struct pd_consumer *self)
{
	struct pd_report *report = (struct pd_report *)self;
	const char *lack = what_is_lacking(&report->options, report->capture);
	const struct pd_analyzer *analyzer = choose_analyzer(&report->options, report->capture);

	if (lack)
		return pd_report_give_up(report, lack);
	report->state = pd_alloc(1, PD_MAX(analyzer->state_size, 1), report->capture->job);
	if (!report->state)
		return false;
	report->analyzer = analyzer;
	report->hists.row_size = analyzer->row_size;
	if (!choose_keys(report) || (analyzer->begin && !analyzer->begin(report)))
		return false;
	self->parts |= analyzer->parts | pd_keys_parts(&report->hists.keys);
	return true;
}

static bool take_record(struct pd_consumer *self, const struct pd_record *record)
{
	return pd_counts_take(&((struct pd_report *)self)->counts, record);
}

static bool take_samples(struct pd_consumer *self, const struct pd_sample *samples, size_t count)
{
	struct pd_report *report = (struct pd_report *)self;

	if (report->analyzer && report->analyzer->samples)
		return report->analyzer->samples(report, samples, count);
	for (size_t i = 0; report->analyzer && report->analyzer->sample && i < count; i++)
		if (!report->analyzer->sample(report, &samples[i]))
			return false;
	return true;
}

static bool take_switch(struct pd_consumer *self, const struct pd_switch *change)
{
	struct pd_report *report = (struct pd_report *)self;

	return !report->analyzer || report->analyzer->context_switch(report, change);
}

static bool add_facts(const struct pd_report *report)
{
	const struct pd_report_options *options = &report->options;
	struct pd_document *document = report->document;

	if (options->kind == PD_REPORT_PROFILE)
		pd_document_add_fact(document, NULL, "children", pd_boolean(options->children));
	if (options->top)
		pd_document_add_fact(document, NULL, "top", pd_unsigned(options->top));
	if (options->percent_limit > 0)
		pd_document_add_fact(document, NULL, "percent_limit",
				     pd_real(options->percent_limit));
	if (report->hists.keys.context.interval &&
	    pd_keys_find(&report->hists.keys, "elapsed") >= 0)
		pd_document_add_fact(document, NULL, "interval",
				     pd_number(PD_SECONDS, report->hists.keys.context.interval));
	pd_add_filter_facts(document, &options->filter);
	return !pd_failed(report->capture->job);
}

static bool finish(struct pd_consumer *self)
{
	struct pd_report *report = (struct pd_report *)self;

	if (!report->analyzer)
		return true;
	if (report->capture->trace.is_decoded && report->capture->trace.why_undecoded)
		return pd_report_give_up(report, report->capture->trace.why_undecoded);
	if (pd_capture_holds_counts(report->capture) &&
	    !pd_counts_replay(&report->counts, &report->options.filter, self))
		return false;
	return report->analyzer->finish(report) && add_facts(report);
}

static void close_report(struct pd_consumer *self)
{
	struct pd_report *report = (struct pd_report *)self;

	if (report->analyzer && report->analyzer->release)
		report->analyzer->release(report->state);
	pd_free(report->state);
	pd_hists_free(&report->hists);
	pd_counts_free(&report->counts);
	pd_free(report);
}

struct pd_consumer *pd_report_open(const struct pd_report_options *options,
				   struct pd_document *document)
{
	struct pd_report *report = pd_new(struct pd_report, document->job);

	if (!report)
		return NULL;
	report->consumer = (struct pd_consumer){
		.begin = begin,
		.record = takes_counts(options) ? take_record : NULL,
		.samples = take_samples,
		.times_waits = options->kind == PD_REPORT_SCHED,
		.context_switch = options->kind == PD_REPORT_SCHED ? take_switch : NULL,
		.finish = finish,
		.close = close_report,
	};
	report->options = *options;
	report->document = document;
	report->capture = report->counts.capture = document->capture;
	report->hists = pd_hists_of(document->capture, 0);
	return &report->consumer;
}

#include "analyze/info/overview.h"

#include "arch/arch.h"
#include "format/base/text.h"

#include <inttypes.h>

struct facts {
	struct pd_capture *capture;
	struct pd_table *table;
	struct pd_buffer text; /* of the fact that is being put together */
};

static void add_fact(struct facts *facts, const char *label, struct pd_value value)
{
	struct pd_value row[] = { pd_text_value(label), value };

	if (value.kind != PD_ABSENT && (value.kind != PD_NAME || value.name->length))
		pd_table_add_row(facts->table, row, facts->capture->job);
}

static void add_word(struct facts *facts, struct pd_span word)
{
	pd_buffer_join(&facts->text, " ", word, facts->capture->job);
}

static void add_words_as_fact(struct facts *facts, const char *label)
{
	add_fact(facts, label,
		 pd_name_value(pd_intern(facts->capture->job, pd_buffer_span(&facts->text))));
	facts->text.count = 0;
}

static void add_listed_word(void *facts, const void *word)
{
	add_word(facts, *(const struct pd_span *)word);
}

/* For a feature that is a string or a list of them. */
static void add_feature_text(struct facts *facts, const char *label, u32 id)
{
	const struct pd_feature *feature = pd_header_feature(&facts->capture->header, id);
	struct pd_walk walk = { .on_element = add_listed_word, .context = facts };
	struct pd_feature_fields fields;

	if (feature && pd_header_walk_feature(&facts->capture->header, feature, &walk, &fields) &&
	    fields.text.size)
		add_word(facts, fields.text);
	add_words_as_fact(facts, label);
}

#define add_formatted(facts, label, ...)                                                           \
	add_fact(facts, label, pd_name_value(pd_intern_format((facts)->capture->job, __VA_ARGS__)))

static void add_input_facts(struct facts *facts)
{
	const struct pd_header *header = &facts->capture->header;
	char date[PD_DATE_SIZE];

	if (facts->capture->merged_inputs)
		add_formatted(facts, "Inputs", "%zu", facts->capture->merged_inputs);
	else
		add_formatted(facts, "Format", "%s %s, %s-endian%s%s",
			      header->version ? "PERFILE2" : "PERFFILE", header->container,
			      pd_order_name(header->order), header->compression ? ", in " : "",
			      header->compression ? pd_compression_name(header->compression) : "");
	if (pd_header_date(header, date))
		add_formatted(facts, header->start_date ? "Captured on" : "File date", "%s", date);
}

static void add_arch_fact(struct facts *facts)
{
	const char *reason;
	const struct pd_arch *assumed = pd_assumed_arch(facts->capture, &reason);

	if (assumed)
		add_formatted(facts, "Architecture", "%s, %s", assumed->name, reason);
	else
		add_feature_text(facts, "Architecture", PD_FEATURE_ARCH);
}

static void add_machine_facts(struct facts *facts)
{
	struct pd_feature_fields fields;

	add_feature_text(facts, "Host", PD_FEATURE_HOSTNAME);
	add_feature_text(facts, "Kernel", PD_FEATURE_OSRELEASE);
	add_arch_fact(facts);
	add_feature_text(facts, "Processor", PD_FEATURE_CPUDESC);
	if (pd_header_read_feature(&facts->capture->header, PD_FEATURE_NRCPUS, &fields))
		add_formatted(facts, "CPUs", "%" PRIu32 " online of %" PRIu32, fields.cpus_online,
			      fields.cpus_available);
	add_feature_text(facts, "perf version", PD_FEATURE_VERSION);
	add_feature_text(facts, "Command", PD_FEATURE_CMDLINE);
}

static void add_trace_fact(struct facts *facts)
{
	const struct pd_trace_counts *trace = &facts->capture->trace;

	if (trace->title && trace->is_decoded)
		add_formatted(facts, "Trace",
			      "%s, %" PRIu64 " bytes, decoded with %" PRIu64 " gap%s", trace->title,
			      trace->bytes, pd_trace_gaps(trace), pd_plural(pd_trace_gaps(trace)));
	else if (trace->title)
		add_formatted(facts, "Trace", "%s, %" PRIu64 " bytes, not decoded", trace->title,
			      trace->bytes);
}

static void add_stack_fact(struct facts *facts)
{
	const struct pd_stack_counts *stacks = &facts->capture->totals.stacks;
	u64 all = 0;

	for (enum pd_stack_end end = 0; end < PD_STACK_END_COUNT; end++)
		all += stacks->ends[end];
	if (all)
		add_formatted(facts, "User stacks",
			      "%" PRIu64 " followed, %" PRIu64 " partly by frame pointer, %" PRIu64
			      " not to their end",
			      all, stacks->by_frame_pointer, all - stacks->ends[PD_STACK_COMPLETE]);
}

static void add_content_facts(struct facts *facts)
{
	const struct pd_sample_counts *totals = &facts->capture->totals;
	const struct pd_read_counts *read = &facts->capture->read;

	add_fact(facts, "Samples", pd_unsigned(totals->samples));
	if (totals->first_time != PD_NO_TIME)
		add_formatted(
			facts, "Time",
			"%" PRIu64 " ms, from %" PRIu64 ".%09" PRIu64 " to %" PRIu64 ".%09" PRIu64,
			(totals->last_time - totals->first_time) / 1000000,
			totals->first_time / PD_NS_PER_SECOND,
			totals->first_time % PD_NS_PER_SECOND, totals->last_time / PD_NS_PER_SECOND,
			totals->last_time % PD_NS_PER_SECOND);
	add_trace_fact(facts);
	add_stack_fact(facts);
	if (read->lost_samples)
		add_fact(facts, "Lost samples", pd_unsigned(read->lost_samples));
	if (read->lost_records)
		add_fact(facts, "Lost records", pd_unsigned(read->lost_records));
	add_formatted(facts, "State", "%s",
		      facts->capture->notes.has_damage	     ? "damaged or unfinished"
		      : facts->capture->header.origin.damage ? "repaired"
							     : "complete");
}

static void add_origin_facts(struct facts *facts)
{
	const struct pd_header *header = &facts->capture->header;

	if (header->origin.is_present)
		add_formatted(facts, "Origin", "normalized by pdconv from a %s-endian recording",
			      pd_order_name(header->payload_order));
	for (const char *line = header->origin.damage ? header->origin.damage->text : ""; *line;) {
		int length = (int)strcspn(line, "\n");

		add_formatted(facts, "Repaired", "%.*s", length, line);
		line += length + (line[length] != 0);
	}
}

bool pd_add_capture_facts(struct pd_document *document)
{
	static const struct pd_column columns[] = { { .name = "fact", .label = "Fact" },
						    { .name = "value", .label = "Value" },
						    { 0 } };
	struct pd_capture *capture = document->capture;
	struct facts facts = { capture, .table = pd_document_add_table(document, NULL, columns) };

	if (!facts.table)
		return false;
	facts.table->headless = true;
	add_input_facts(&facts);
	add_machine_facts(&facts);
	add_content_facts(&facts);
	add_origin_facts(&facts);
	pd_buffer_free(&facts.text);
	return !pd_failed(capture->job);
}

static const struct pd_name *describe_rate(struct pd_capture *capture, const struct pd_attr *attr)
{
	if (!attr->sample_period)
		return pd_intern_text(capture->job, "counted");
	if (attr->flags & PD_ATTR_FREQ)
		return pd_intern_format(capture->job, "%" PRIu64 " Hz", attr->sample_period);
	return pd_intern_format(capture->job, "every %" PRIu64, attr->sample_period);
}

static const struct pd_name *list_recorded(struct pd_capture *capture, u64 sample_type)
{
	struct facts words = { .capture = capture };

	for (unsigned bit = 0; pd_sample_type_name(bit); bit++)
		if (sample_type & PD_BIT(bit))
			add_word(&words, pd_span_of(pd_sample_type_name(bit)));
	const struct pd_name *list = pd_intern(capture->job, pd_buffer_span(&words.text));

	pd_buffer_free(&words.text);
	return list;
}

static bool add_events(struct pd_document *document)
{
	static const struct pd_column columns[] = {
		{ .name = "event", .label = "Event" },
		{ .name = "samples", .label = "Samples" },
		{ .name = "period", .label = "Period" },
		{ .name = "rate", .label = "Rate" },
		{ .name = "sample_fields", .label = "Recorded" },
		{ 0 },
	};
	struct pd_capture *capture = document->capture;
	struct pd_table *table = pd_document_add_table(document, NULL, columns);

	for (size_t i = 0; table && i < capture->header.events.count; i++) {
		const struct pd_event *event = capture->header.events.items[i];
		struct pd_value row[] = {
			pd_name_value(event->name),
			pd_unsigned(pd_event_cost(capture, event).samples),
			pd_unsigned(pd_event_cost(capture, event).period),
			pd_name_value(describe_rate(capture, &event->attr)),
			pd_name_value(list_recorded(capture, event->attr.sample_type)),
		};

		pd_table_add_row(table, row, capture->job);
	}
	return !pd_failed(capture->job);
}

static const struct pd_name *describe_symbols(struct pd_capture *capture, const struct pd_dso *dso)
{
	if (!dso->source)
		return pd_intern_text(capture->job, pd_symbol_status_text(dso->status));
	if (dso->status == PD_SYMBOLS_LOADED)
		return dso->source;
	return pd_intern_format(capture->job, "%s: %s", pd_symbol_status_text(dso->status),
				dso->source->text);
}

static int compare_heat(const void *first_dso, const void *second_dso)
{
	const struct pd_dso *first = *(struct pd_dso *const *)first_dso,
			    *second = *(struct pd_dso *const *)second_dso;

	return first->samples != second->samples ? PD_COMPARE(second->samples, first->samples)
						 : strcmp(first->path->text, second->path->text);
}

static bool add_dsos(struct pd_document *document)
{
	static const struct pd_column columns[] = {
		{ .name = "path", .label = "Object" },
		{ .name = "samples", .label = "Samples" },
		{ .name = "build_id", .label = "Build id" },
		{ .name = "symbols", .label = "Symbols" },
		{ 0 },
	};
	struct pd_capture *capture = document->capture;
	PD_AUTO_FREE struct pd_dso **used =
		pd_alloc(capture->dsos.count, sizeof(*used), capture->job);
	size_t count = 0;

	if (!used)
		return false;
	pd_for_each(dso, &capture->dsos)
		if (pd_dso_was_used(*dso))
			used[count++] = *dso;
	qsort(used, count, sizeof(*used), compare_heat);
	struct pd_table *table = count ? pd_document_add_table(document, NULL, columns) : NULL;

	for (size_t i = 0; table && i < count; i++) {
		struct pd_value row[] = {
			pd_name_value(used[i]->path),
			pd_unsigned(used[i]->samples),
			pd_build_id_value(&used[i]->build_id),
			pd_name_value(describe_symbols(capture, used[i])),
		};

		pd_table_add_row(table, row, capture->job);
	}
	return !pd_failed(capture->job);
}

static bool add_records(struct pd_document *document)
{
	static const struct pd_column columns[] = { { .name = "record", .label = "Record" },
						    { .name = "count", .label = "Count" },
						    { 0 } };
	struct pd_capture *capture = document->capture;
	struct pd_table *table = pd_document_add_table(document, NULL, columns);
	size_t count;
	PD_AUTO_FREE struct pd_record_count *counts =
		pd_list_record_counts(&capture->read, &count, capture->job);

	for (size_t i = 0; table && counts && i < count; i++) {
		struct pd_value row[] = { pd_name_value(
						  pd_intern_text(capture->job, counts[i].name)),
					  pd_unsigned(counts[i].count) };

		pd_table_add_row(table, row, capture->job);
	}
	return !pd_failed(capture->job);
}

bool pd_add_overview(struct pd_document *document)
{
	return pd_add_capture_facts(document) && add_events(document) && add_dsos(document) &&
	       add_records(document) && pd_add_coresight_table(document);
}

#include "readers/baseline/baseline.h"

#include "format/model/filter.h"
#include "readers/baseline/text.h"

#include <inttypes.h>
#include <math.h>

#define NEWEST_SCHEMA 1
#define MAX_KEYS 32
#define MAX_EVENTS 4096
#define MAX_FACT_LENGTH 65536

/* Strings are the capture's names. A whole number is one however it is spelled, as in 1e+17. */
static struct pd_value value_of(struct pd_capture *capture, json_object *json)
{
	enum json_type type = json_object_get_type(json);

	if (type == json_type_string)
		return pd_name_value(
			pd_intern(capture->job,
				  (struct pd_span){ (const u8 *)json_object_get_string(json),
						    (size_t)json_object_get_string_len(json) }));
	if (type == json_type_boolean)
		return pd_boolean(json_object_get_boolean(json));
	if (type == json_type_int)
		return json_object_get_int64(json) < 0 ? pd_signed(json_object_get_int64(json))
						       : pd_unsigned(json_object_get_uint64(json));
	if (type != json_type_double)
		return PD_NO_VALUE;
	double real = json_object_get_double(json);

	return real >= 0 && real < 0x1p64 && real == floor(real) ? pd_unsigned((u64)real)
								 : pd_real(real);
}

/* Absent if @object is none, or lacks it. */
static struct pd_value member(struct pd_capture *capture, json_object *object, const char *key)
{
	return value_of(capture, json_object_object_get(object, key));
}

static bool refuse_member(struct pd_capture *capture, const char *key, const char *expected)
{
	return pd_capture_refuse(capture,
				 "\"%s\" is missing or not %s; save the report again with "
				 "'pdconv report -o FILE.json'",
				 key, expected);
}

static const struct pd_name *name_in(struct pd_capture *capture, json_object *object,
				     const char *key)
{
	struct pd_value value = member(capture, object, key);

	return value.kind == PD_NAME || refuse_member(capture, key, "a string") ? value.name : NULL;
}

static u64 count_in(struct pd_capture *capture, json_object *object, const char *key)
{
	struct pd_value value = member(capture, object, key);

	return value.kind == PD_UNSIGNED || refuse_member(capture, key, "a count") ? value.number
										   : 0;
}

static u64 count_or_zero(struct pd_capture *capture, json_object *object, const char *key)
{
	struct pd_value value = member(capture, object, key);

	return value.kind == PD_UNSIGNED ? value.number : 0;
}

struct list {
	json_object *array;
	size_t count;
	struct pd_baseline_text *text; /* if the elements are rows that wait there, at @offset */
	size_t offset;
};

static struct list list_in(struct pd_capture *capture, json_object *object, const char *key)
{
	json_object *array = json_object_object_get(object, key);
	bool is_list = json_object_is_type(array, json_type_array) ||
		       refuse_member(capture, key, "a list");

	return (struct list){ array, .count = is_list ? json_object_array_length(array) : 0 };
}

/* Takes the next element off @list; false at the end, or after a failure. */
static bool next_in(struct pd_capture *capture, struct list *list, json_object **element)
{
	if (pd_failed(capture->job))
		return false;
	if (list->text && pd_baseline_next_row(list->text, &list->offset)) {
		*element = list->text->row;
		return true;
	}
	if (!list->count)
		return false;
	*element = json_object_array_get_idx(list->array,
					     json_object_array_length(list->array) - list->count--);
	return true;
}

static void read_events(struct pd_capture *capture, struct list events)
{
	if (events.count > MAX_EVENTS)
		pd_capture_refuse(capture, "it has more than %d events", MAX_EVENTS);
	for (json_object *json; next_in(capture, &events, &json);) {
		const struct pd_name *name = name_in(capture, json, "name");
		struct pd_event *event = pd_capture_add_event(capture, &(struct pd_attr){ 0 });

		if (!name || !event)
			return;
		event->name = name;
		event->is_traced = json_object_get_boolean(json_object_object_get(json, "traced"));
		capture->totals.events.items[event->index] =
			(struct pd_cost){ .samples = count_or_zero(capture, json, "samples"),
					  .period = count_or_zero(capture, json, "period") };
	}
}

static enum pd_symbol_status status_in(struct pd_capture *capture, json_object *object)
{
	const struct pd_name *name = name_in(capture, object, "symbols");

	for (enum pd_symbol_status status = 0; name && status <= PD_SYMBOLS_LOADED; status++)
		if (!strcmp(name->text, pd_symbol_status_name(status)))
			return status;
	refuse_member(capture, "symbols", "a status such as \"loaded\"");
	return PD_SYMBOLS_NOT_FOUND;
}

static void read_dsos(struct pd_capture *capture, struct list objects)
{
	for (json_object *json; next_in(capture, &objects, &json);) {
		struct pd_dso *dso = pd_arena_new(&capture->arena, struct pd_dso, capture->job);

		if (!dso || !pd_push(&capture->dsos, dso, capture->job))
			return;
		dso->name = name_in(capture, json, "dso");
		dso->samples = count_in(capture, json, "samples");
		dso->status = status_in(capture, json);
		dso->has_only_exports = member(capture, json, "only_exports").number;
	}
}

static void read_trace_gaps(struct pd_capture *capture, json_object *summary)
{
	json_object *gaps =
		json_object_object_get(json_object_object_get(summary, "trace"), "gaps");

	for (enum pd_gap cause = 0; cause < PD_GAP_CAUSES; cause++)
		capture->trace.gaps[cause] = count_or_zero(capture, gaps, pd_gap_name(cause));
}

static void read_damage(struct pd_capture *capture, json_object *summary)
{
	struct pd_value complete = member(capture, summary, "complete");

	if (complete.kind != PD_BOOLEAN)
		refuse_member(capture, "complete", "true or false");
	else if (!complete.number || member(capture, summary, "repaired").number)
		pd_capture_damage(capture, PD_NO_OFFSET,
				  "it was saved from a damaged or unfinished capture, so samples "
				  "may be missing; record it again");
}

static void read_capture(struct pd_capture *capture, json_object *headers, json_object *summary)
{
	struct pd_value arch = member(capture, headers, "arch");

	capture->header.arch = arch.kind == PD_NAME ? arch.name : NULL;
	capture->header.cpus_available = (u32)count_or_zero(capture, headers, "nrcpus-avail");
	capture->totals.samples = count_in(capture, summary, "samples");
	capture->read.lost_samples = count_in(capture, summary, "lost_samples");
	capture->read.lost_records = count_in(capture, summary, "lost_records");
	read_events(capture, list_in(capture, summary, "events"));
	read_dsos(capture, list_in(capture, summary, "objects"));
	read_trace_gaps(capture, summary);
	read_damage(capture, summary);
}

static void read_fact(struct pd_document *document, json_object *object, const char *name)
{
	struct pd_value value = member(document->capture, object, name);

	if (value.kind == PD_NAME && value.name->length > MAX_FACT_LENGTH)
		pd_capture_refuse(document->capture, "\"%s\" is longer than %d bytes", name,
				  MAX_FACT_LENGTH);
	else if (value.kind == PD_NAME || value.kind == PD_BOOLEAN)
		pd_document_add_fact(document, NULL, name, value);
}

static void read_facts(struct pd_document *document, json_object *headers, json_object *summary)
{
	read_fact(document, headers, "cpu-desc");
	read_fact(document, summary, "children");
	read_fact(document, summary, "ipc_method");
	for (enum pd_filter_kind kind = 0; kind < PD_FILTER_KINDS; kind++)
		read_fact(document, json_object_object_get(summary, "filters"),
			  pd_filter_name(kind));
}

static void add_keys(struct pd_capture *capture, struct pd_table *table, struct list keys)
{
	if (keys.count > MAX_KEYS)
		pd_capture_refuse(capture, "it has more than %d sort keys", MAX_KEYS);
	for (json_object *json; next_in(capture, &keys, &json);) {
		struct pd_value key = value_of(capture, json);

		if (key.kind != PD_NAME)
			refuse_member(capture, "sort", "a list of strings");
		else
			(void)pd_push(&table->columns,
				      ((struct pd_column){ key.name->text, .kind = PD_COLUMN_KEY }),
				      capture->job);
	}
}

static const char *const measures[] = {
	"samples",
	"effective_samples",
	"period",
	"children_samples",
	"children_effective_samples",
	"children_period",
	"instructions",
	"instruction_samples",
	"cycles",
	"weight",
	"rows",
	"count",
};

/* Gives @table a column for each measure of @row that it lacks, and says whether there was one. */
static bool add_measures(struct pd_table *table, json_object *row, u32 *known, struct pd_job *job)
{
	u32 before = *known;

	for (size_t i = 0; i < PD_COUNT(measures); i++)
		if (!(*known & PD_BIT(i)) && json_object_object_get(row, measures[i]) &&
		    pd_push(&table->columns, (struct pd_column){ .name = measures[i] }, job))
			*known |= (u32)PD_BIT(i);
	return *known != before;
}

/* False if a column came after the first row, so that the cells must be read again. */
static bool read_cells(struct pd_capture *capture, struct pd_table *table, struct list rows,
		       u32 *known)
{
	bool is_even = true;

	pd_table_drop_rows(table);
	for (json_object *row; next_in(capture, &rows, &row);) {
		if (add_measures(table, row, known, capture->job) && pd_table_row_count(table)) {
			pd_table_drop_rows(table);
			is_even = false;
		}
		if (!json_object_is_type(row, json_type_object))
			refuse_member(capture, "event", "a string");
		pd_for_each(column, &table->columns)
			pd_table_add_cell(table, member(capture, row, column->name), capture->job);
	}
	return is_even;
}

static struct pd_table *read_table(struct pd_document *document, const char *name, struct list keys,
				   struct list rows)
{
	static const struct pd_column event[] = { { .name = "event" }, { 0 } };
	struct pd_capture *capture = document->capture;
	struct pd_table *table = pd_document_add_table(document, NULL, event);
	u32 known_measures = 0;

	if (!table)
		return NULL;
	table->name = name;
	add_keys(capture, table, keys);
	if (!read_cells(capture, table, rows, &known_measures))
		read_cells(capture, table, rows, &known_measures);
	return table;
}

static struct list rows_in(struct pd_baseline_text *text)
{
	struct list rows = list_in(text->capture, text->root, "rows");

	rows.text = text->rows_start && !rows.count ? text : NULL;
	rows.offset = text->rows_start;
	return rows;
}

static bool read_report(struct pd_document *document, struct pd_baseline_text *text)
{
	struct pd_capture *capture = document->capture;
	json_object *root = text->root;
	json_object *headers = json_object_object_get(root, "headers");
	json_object *summary = json_object_object_get(root, "summary");
	struct pd_value schema = member(capture, root, "pdconv-schema");
	struct pd_value report = member(capture, root, "report");

	if (schema.kind == PD_UNSIGNED && schema.number > NEWEST_SCHEMA)
		return pd_capture_refuse(
			capture, "its schema %" PRIu64 " is newer than this pdconv; upgrade",
			schema.number);
	if (schema.kind != PD_UNSIGNED && report.kind == PD_NAME && summary)
		return refuse_member(capture, "pdconv-schema", "a number");
	if (report.kind != PD_NAME || !summary || pd_span_is(pd_name_span(report.name), "diff"))
		return pd_capture_refuse(capture, "it is JSON, but not a saved report; make one "
						  "with 'pdconv report -o FILE.json'");
	read_capture(capture, headers, summary);
	read_facts(document, headers, summary);
	document->main = read_table(document, report.name->text, list_in(capture, summary, "sort"),
				    rows_in(text));
	read_table(document, "totals", (struct list){ 0 }, list_in(capture, summary, "totals"));
	return !pd_failed(capture->job);
}

bool pd_baseline_read(struct pd_input *input, struct pd_document *document)
{
	PD_SCOPED(pd_baseline_text_free) struct pd_baseline_text text = { 0 };

	return pd_baseline_parse(&text, input) && read_report(document, &text);
}

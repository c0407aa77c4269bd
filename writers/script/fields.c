#include "writers/script/fields.h"

#include "format/model/wall_clock.h"

#define TYPE_HARDWARE 0
#define TYPE_RAW 4
#define HARDWARE_BRANCHES 4

#define WHO_AND_WHEN                                                                               \
	(PD_SCRIPT_COMM | PD_SCRIPT_TID | PD_SCRIPT_CPU | PD_SCRIPT_TIME | PD_SCRIPT_EVENT)
#define WHERE (PD_SCRIPT_IP | PD_SCRIPT_SYM | PD_SCRIPT_SYMOFF | PD_SCRIPT_DSO)
#define MEMORY_ACCESS                                                                              \
	(PD_SCRIPT_ADDR | PD_SCRIPT_DATA_SRC | PD_SCRIPT_WEIGHT | PD_SCRIPT_INS_LAT |              \
	 PD_SCRIPT_RETIRE_LAT | PD_SCRIPT_PHYS_ADDR | PD_SCRIPT_DATA_PAGE_SIZE |                   \
	 PD_SCRIPT_CODE_PAGE_SIZE)

static const struct script_field {
	const char *name;
	u32 bit;
	u32 recorded_by;    /* as for a pd_field */
	const char *option; /* of perf record, that records it */
	unsigned parts;
} script_fields[] = {
	{ "comm", .bit = PD_SCRIPT_COMM },
	{ "pid", .bit = PD_SCRIPT_PID, PD_SAMPLE_TID },
	{ "tid", .bit = PD_SCRIPT_TID, PD_SAMPLE_TID },
	{ "cpu", .bit = PD_SCRIPT_CPU, PD_SAMPLE_CPU, "--sample-cpu" },
	{ "misc", .bit = PD_SCRIPT_MISC },
	{ "tod", .bit = PD_SCRIPT_TOD, PD_SAMPLE_TIME, "-T" },
	{ "time", .bit = PD_SCRIPT_TIME, PD_SAMPLE_TIME, "-T" },
	{ "period", .bit = PD_SCRIPT_PERIOD },
	{ "event", .bit = PD_SCRIPT_EVENT },
	{ "trace", .bit = PD_SCRIPT_TRACE, .parts = PD_PART_DYNAMIC_FIELDS | PD_PART_TRACE_TEXT },
	{ "addr", .bit = PD_SCRIPT_ADDR, PD_SAMPLE_ADDR, "-d", PD_PART_DATA_ADDRESS },
	{ "data_src", .bit = PD_SCRIPT_DATA_SRC, PD_SAMPLE_DATA_SRC, "-d" },
	{ "weight", .bit = PD_SCRIPT_WEIGHT, PD_SAMPLE_ANY_WEIGHT, "-W" },
	{ "ins_lat", .bit = PD_SCRIPT_INS_LAT, PD_SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "retire_lat", .bit = PD_SCRIPT_RETIRE_LAT, PD_SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "cgroup", .bit = PD_SCRIPT_CGROUP, PD_SAMPLE_CGROUP, "--all-cgroups" },
	{ "ip", .bit = PD_SCRIPT_IP, PD_SAMPLE_IP, .parts = PD_PART_CALLCHAIN },
	{ "sym", .bit = PD_SCRIPT_SYM, .parts = PD_PART_SYMBOL },
	{ "symoff", .bit = PD_SCRIPT_SYMOFF },
	{ "dso", .bit = PD_SCRIPT_DSO },
	{ "dsoff", .bit = PD_SCRIPT_DSOFF },
	{ "srcline", .bit = PD_SCRIPT_SRCLINE, .parts = PD_PART_SOURCE_LINE | PD_PART_ALL_LINES },
	{ "iregs", .bit = PD_SCRIPT_IREGS, PD_SAMPLE_REGS_INTR, "-I", PD_PART_DYNAMIC_FIELDS },
	{ "uregs", .bit = PD_SCRIPT_UREGS, PD_SAMPLE_REGS_USER, "--user-regs",
	  PD_PART_DYNAMIC_FIELDS },
	{ "brstack", .bit = PD_SCRIPT_BRSTACK, PD_SAMPLE_BRANCH_STACK, "-b", PD_PART_BRANCHES },
	{ "brstacksym", .bit = PD_SCRIPT_BRSTACKSYM, PD_SAMPLE_BRANCH_STACK, "-b",
	  PD_PART_BRANCHES },
	{ "brstackoff", .bit = PD_SCRIPT_BRSTACKOFF, PD_SAMPLE_BRANCH_STACK, "-b",
	  PD_PART_BRANCHES },
	{ "phys_addr", .bit = PD_SCRIPT_PHYS_ADDR, PD_SAMPLE_PHYS_ADDR, "--phys-data" },
	{ "data_page_size", .bit = PD_SCRIPT_DATA_PAGE_SIZE, PD_SAMPLE_DATA_PAGE_SIZE,
	  "--data-page-size" },
	{ "code_page_size", .bit = PD_SCRIPT_CODE_PAGE_SIZE, PD_SAMPLE_CODE_PAGE_SIZE,
	  "--code-page-size" },
	{ 0 },
};

/* The prefixes that confine a list to one type. */
static const char *const type_prefixes[PD_SCRIPT_TYPES] = { "hw:", "sw:",  "trace:",
							    NULL,  "raw:", "break:" };

/* A list of fields as far as it has been read. */
struct reading {
	struct pd_script_choice *choice;
	struct pd_job *job;
	size_t first_type, end_type;
	bool has_replaced; /* the defaults of those types */
};

static const struct script_field *field_named(struct pd_span name, struct pd_job *job)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer known = { 0 };

	for (const struct script_field *field = script_fields; field->name; field++) {
		if (pd_span_is(name, field->name))
			return field;
		pd_buffer_join(&known, " ", pd_span_of(field->name), job);
	}
	pd_fail(job, PD_BAD_USAGE, "--fields: script has no field '%.*s'; it has %s",
		PD_SPAN_ARGUMENTS(name), pd_buffer_text(&known));
	return NULL;
}

static struct pd_span take_type(struct reading *reading, struct pd_span item)
{
	for (size_t type = 0; type < PD_SCRIPT_TYPES; type++) {
		if (!type_prefixes[type] || !pd_span_starts_with(item, type_prefixes[type]))
			continue;
		reading->first_type = type;
		reading->end_type = type + 1;
		reading->has_replaced = false;
		return pd_span_after(item, strlen(type_prefixes[type]));
	}
	return item;
}

/* "NAME", "+NAME" or "-NAME". A type's prefix with nothing after it hides that type. */
static bool read_item(struct reading *reading, struct pd_span item)
{
	struct pd_script_choice *choice = reading->choice;
	bool removes = pd_span_starts_with(item, "-");
	bool is_edit = removes || pd_span_starts_with(item, "+");
	const struct script_field *field =
		item.size ? field_named(pd_span_after(item, is_edit), reading->job)
			  : &(const struct script_field){ 0 };

	if (!field)
		return false;
	for (size_t type = reading->first_type; type < reading->end_type; type++) {
		u32 kept = is_edit || reading->has_replaced ? choice->fields[type] : 0;

		choice->fields[type] = removes ? kept & ~field->bit : kept | field->bit;
		choice->is_chosen[type] = true;
	}
	choice->named |= removes ? 0 : field->bit;
	reading->has_replaced = true;
	return true;
}

bool pd_parse_script_fields(struct pd_script_choice *choice, const char *list, struct pd_job *job)
{
	struct reading reading = { .choice = choice, .job = job, .end_type = PD_SCRIPT_TYPES };

	*choice = (struct pd_script_choice){ 0 };
	for (size_t type = 0; type < PD_SCRIPT_TYPES; type++)
		choice->fields[type] = WHO_AND_WHEN | PD_SCRIPT_PERIOD | WHERE;
	choice->fields[PD_TYPE_TRACEPOINT] = WHO_AND_WHEN | PD_SCRIPT_TRACE;
	choice->fields[TYPE_RAW] |= MEMORY_ACCESS;
	for (struct pd_span item; list && pd_list_next(&list, false, &item);)
		if (!read_item(&reading, take_type(&reading, item)))
			return false;
	return true;
}

static bool is_branch_trace(const struct pd_attr *attr)
{
	return attr->type == TYPE_HARDWARE && attr->config == HARDWARE_BRANCHES &&
	       attr->sample_period == 1 && (attr->sample_type & PD_SAMPLE_ADDR);
}

u32 pd_script_fields_of(const struct pd_script_choice *choice, const struct pd_event *event)
{
	const struct pd_attr *attr = &event->attr;
	size_t type = PD_MIN(attr->type, PD_SCRIPT_TYPES - 1);
	u32 fields = choice->fields[type];

	if (type != PD_TYPE_TRACEPOINT)
		fields &= ~(u32)PD_SCRIPT_TRACE;
	else if (!choice->is_chosen[type] && (attr->sample_type & PD_SAMPLE_CALLCHAIN))
		fields |= WHERE;
	if (fields & PD_SCRIPT_DSOFF)
		fields |= PD_SCRIPT_DSO;
	for (const struct script_field *field = script_fields; field->name; field++)
		if (field->recorded_by && !(field->recorded_by & attr->sample_type))
			fields &= ~field->bit;
	if (is_branch_trace(attr) && (!choice->is_chosen[type] || (fields & PD_SCRIPT_ADDR)))
		fields = (fields & ~(u32)PD_SCRIPT_ADDR) | PD_SCRIPT_TARGET;
	return fields;
}

bool pd_check_script_fields(const struct pd_script_choice *choice, const struct pd_capture *capture)
{
	u64 recorded = pd_header_sample_types(&capture->header);
	u32 printed = 0;

	for (const struct script_field *field = script_fields; field->name; field++)
		if ((choice->named & field->bit) && field->recorded_by &&
		    !(field->recorded_by & recorded))
			return pd_capture_refuse(capture, "none of its events has %s%s%s",
						 field->name,
						 field->option ? "; perf record adds it with " : "",
						 field->option ? field->option : "");
	pd_for_each(event, &capture->header.events)
		printed |= pd_script_fields_of(choice, *event);
	if (!printed && capture->header.events.count)
		return pd_capture_refuse(capture, "--fields leaves its events nothing to print");
	if ((choice->named & PD_SCRIPT_SRCLINE) && !(printed & PD_SCRIPT_IP))
		return pd_fail(capture->job, PD_BAD_USAGE, "--fields: srcline needs ip as well");
	return !(choice->named & PD_SCRIPT_TOD) || pd_need_wall_clock(capture);
}

unsigned pd_script_parts(const struct pd_script_choice *choice)
{
	u32 fields = choice->is_chosen[PD_TYPE_TRACEPOINT] ? 0 : WHERE;
	unsigned parts = 0;

	for (size_t type = 0; type < PD_SCRIPT_TYPES; type++)
		fields |= choice->fields[type];
	for (const struct script_field *field = script_fields; field->name; field++)
		parts |= fields & field->bit ? field->parts : 0;
	return parts;
}

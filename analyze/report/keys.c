#include "analyze/report/keys.h"

#include "format/base/list.h"

#include <strings.h>

/* An abbreviation means the first of these that it fits, so the order is perf's, and fixed. */
static const char abbreviated_keys[] =
	"pid,comm,dso,symbol,cpu,socket,srcline,srcfile,local_weight,transaction,trace,"
	"symbol_size,cgroup,code_page_size,local_ins_lat,symoff,dso_from,dso_to,symbol_from,"
	"symbol_to,mispredict,in_tx,abort,cycles,srcline_from,srcline_to,addr_from,addr_to,"
	"symbol_daddr,dso_daddr,locked,tlb,mem,snoop,phys_daddr,data_page_size,blocked,tid,"
	"cpumode,elapsed,ip,daddr,cacheline,op,region,weight3,block,time,addr,weight,ins_lat,"
	"local_p_stage_cyc,p_stage_cyc,local_retire_lat,retire_lat,symbol_iaddr,dcacheline,"
	"phys_addr,page_size,sym_from,sym_to";

/* clang-format off */
static const struct {
	u64 recorded_by;
	const char *options;
} remedies[] = {
	{ PD_SAMPLE_CPU, " --sample-cpu" },	{ PD_SAMPLE_TIME, " -T" },
	{ PD_SAMPLE_ADDR | PD_SAMPLE_DATA_SRC, " -d" },
	{ PD_SAMPLE_ANY_WEIGHT, " -W" },	{ PD_SAMPLE_PHYS_ADDR, " --phys-data" },
	{ PD_SAMPLE_CGROUP, " --all-cgroups" },	{ PD_SAMPLE_TRANSACTION, " --transaction" },
	{ PD_SAMPLE_DATA_PAGE_SIZE, " -d --data-page-size" },
	{ PD_SAMPLE_CODE_PAGE_SIZE, " --code-page-size" },
	{ PD_SAMPLE_CALLCHAIN, " -g" },		{ PD_SAMPLE_BRANCH_STACK, " -b" },
	{ PD_SAMPLE_REGS_USER, " --user-regs" }, { PD_SAMPLE_REGS_INTR, " --intr-regs" },
	{ PD_SAMPLE_STACK_USER, " --call-graph dwarf" },
	{ PD_SAMPLE_READ, " -e EVENT:S" },	{ PD_SAMPLE_AUX, " --aux-sample" },
	{ PD_SAMPLE_ANY_ID, " --sample-identifier" },
	{ PD_SAMPLE_RAW, " -e SYSTEM:TRACEPOINT" },
};
/* clang-format on */

static bool abbreviates(struct pd_span word, struct pd_span name)
{
	return word.size && word.size <= name.size &&
	       !strncasecmp((const char *)name.data, (const char *)word.data, word.size);
}

static bool spells(struct pd_span word, const char *name)
{
	return word.size == strlen(name) && abbreviates(word, pd_span_of(name));
}

static const char *key_name_of(const struct pd_field *field)
{
	return field->key_name ? field->key_name : field->name;
}

static struct pd_span spelled_out(struct pd_span word)
{
	const char *list = abbreviated_keys;

	for (const struct pd_field *field = pd_fields; field->name; field++)
		if (spells(word, field->name))
			return pd_span_of(field->name);
	for (struct pd_span name; pd_list_next(&list, false, &name);)
		if (abbreviates(word, name))
			return name;
	return word;
}

struct pd_field_ref pd_key_named(struct pd_span word, struct pd_job *job)
{
	word = spelled_out(word);
	/* As a field, "time" is the timestamp. */
	struct pd_field_ref key =
		pd_field_ref_named(pd_span_is(word, "time") ? pd_span_of("elapsed") : word, job);

	if (key.field && !key.member)
		key.name = pd_intern_text(job, key_name_of(key.field));
	return key.name ? key : (struct pd_field_ref){ 0 };
}

/* perf lets --sort name these, which every report has anyway. */
static bool is_always_there(struct pd_span word)
{
	return !word.size || spells(word, "event") || spells(word, "overhead") ||
	       spells(word, "overhead_children") || spells(word, "period") ||
	       spells(word, "sample");
}

static bool refuse_word(struct pd_span word, struct pd_job *job)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer names = { 0 };

	for (const struct pd_field *field = pd_fields; field->name; field++)
		pd_buffer_join(&names, ", ", pd_span_of(key_name_of(field)), job);
	return pd_fail(job, PD_BAD_USAGE, "there is no sort key '%.*s'; there are %s",
		       PD_SPAN_ARGUMENTS(word), pd_buffer_text(&names));
}

bool pd_keys_add(struct pd_keys *keys, const char *list)
{
	struct pd_job *job = keys->context.job;

	for (struct pd_span word; pd_list_next(&list, false, &word);) {
		struct pd_field_ref key = pd_key_named(word, job);

		if (is_always_there(word) || (key.field && pd_keys_find(keys, key.name->text) >= 0))
			continue;
		if (!key.field)
			return refuse_word(word, job);
		if (keys->count == PD_MAX_KEYS)
			return pd_fail(job, PD_BAD_USAGE, "--sort takes at most %d keys",
				       PD_MAX_KEYS);
		keys->items[keys->count++] = key;
	}
	return !pd_failed(job);
}

static const char *options_that_record(u64 recorded_by)
{
	for (size_t i = 0; i < PD_COUNT(remedies); i++)
		if (remedies[i].recorded_by & recorded_by)
			return remedies[i].options;
	return "";
}

bool pd_keys_check(const struct pd_keys *keys, const struct pd_capture *capture,
		   enum pd_field_source rows, u64 recorded)
{
	for (const struct pd_field_ref *key = keys->items; key < keys->items + keys->count; key++) {
		enum pd_field_source source = key->field->source;

		if ((source == PD_OF_BRANCH || source == PD_OF_BLOCK) && source != rows)
			return pd_fail(capture->job, PD_BAD_USAGE, "the sort key %s needs %s",
				       key->name->text,
				       source == PD_OF_BLOCK ? "--ipc=branches" : "--branches");
		if (!pd_field_is_recorded(key->field, recorded))
			return pd_capture_refuse(
				capture,
				"it lacks what the key %s needs; record with 'perf record%s'",
				key->name->text, options_that_record(key->field->recorded_by));
		if (!pd_check_field(key, capture))
			return false;
	}
	return true;
}

unsigned pd_keys_parts(const struct pd_keys *keys)
{
	unsigned parts = 0;

	for (size_t i = 0; i < keys->count; i++) {
		const struct pd_field *field = keys->items[i].field;

		parts |= field->parts;
		/* So that a saved report can say which objects had symbols. */
		if (field->source == PD_OF_FRAME && field->group)
			parts |= PD_PART_SYMBOL;
	}
	/* A key is also asked about callers and the targets of branches. */
	return parts & PD_PART_SOURCE_LINE ? parts | PD_PART_ALL_LINES : parts;
}

struct pd_value pd_keys_intern(struct pd_keys *keys, struct pd_value value)
{
	keys->text.count = 0;
	if (!pd_append_value(&keys->text, value, '.', keys->context.job))
		return PD_NO_VALUE;
	return pd_name_value(pd_intern(keys->context.job, pd_buffer_span(&keys->text)));
}

void pd_keys_free(struct pd_keys *keys)
{
	pd_field_context_free(&keys->context);
	pd_buffer_free(&keys->text);
}

int pd_keys_find(const struct pd_keys *keys, const char *name)
{
	for (size_t i = 0; i < keys->count; i++)
		if (!strcmp(keys->items[i].name->text, name))
			return (int)i;
	return -1;
}

int pd_compare_keys(const struct pd_value *first, const struct pd_value *second, size_t count)
{
	int order = 0;

	for (size_t i = 0; i < count && !order; i++)
		order = pd_compare_key(first[i], second[i]);
	return order;
}

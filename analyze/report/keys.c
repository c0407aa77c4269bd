#include "analyze/report/keys.h"

#include "format/base/list.h"

#include <inttypes.h>
#include <strings.h>

#define SAMPLE (site->sample)
#define BRANCH (site->branch)

static struct pd_value symbol_of(const struct pd_frame *frame)
{
	return frame->symbol ? pd_name_value(frame->symbol->name) : pd_hex(frame->offset);
}

static struct pd_value dso_of(const struct pd_keys *keys, const struct pd_frame *frame)
{
	return pd_name_value(frame->dso ? frame->dso->name : keys->unknown);
}

enum place_form {
	SYMBOL_AND_OFFSET,
	FILE_AND_LINE,
	FILE_ALONE
};

/* As in perf, a file goes without its folder, which differs from build to build. */
static const struct pd_name *format_place(struct pd_job *job, const struct pd_name *name,
					  u32 number, enum place_form form)
{
	if (form == SYMBOL_AND_OFFSET)
		return pd_intern_format(job, "%s+0x%" PRIx32, name->text, number);
	if (form == FILE_AND_LINE)
		return pd_intern_format(job, "%s:%" PRIu32, basename(name->text), number);
	return pd_intern_format(job, "%s", basename(name->text));
}

static struct pd_value place_in(struct pd_keys *keys, const struct pd_name *name, u32 number,
				enum place_form form)
{
	struct pd_hash_entry *entry =
		pd_hash_add(&keys->places, name->id, (u64)form << 32 | number, keys->job);

	if (entry && !entry->pointer)
		entry->pointer = (void *)format_place(keys->job, name, number, form);
	return pd_name_value(entry ? entry->pointer : NULL);
}

static struct pd_value offset_in_symbol(struct pd_keys *keys, const struct pd_frame *frame,
					u64 otherwise)
{
	return frame->symbol ? place_in(keys, frame->symbol->name, frame->symbol_offset,
					SYMBOL_AND_OFFSET)
			     : pd_hex(otherwise);
}

static struct pd_value line_of(struct pd_keys *keys, const struct pd_frame *frame)
{
	return frame->source && frame->source->file
		       ? place_in(keys, frame->source->file, frame->source->line, FILE_AND_LINE)
		       : offset_in_symbol(keys, frame, frame->offset);
}

static struct pd_value file_of(struct pd_keys *keys, const struct pd_frame *frame)
{
	return frame->source && frame->source->file
		       ? place_in(keys, frame->source->file, 0, FILE_ALONE)
		       : pd_name_value(keys->unknown);
}

static struct pd_value yes_or_no(struct pd_keys *keys, bool is_so)
{
	return pd_name_value(pd_intern_text(keys->job, is_so ? "Y" : "N"));
}

static struct pd_value get_elapsed(struct pd_keys *keys, const struct pd_site *site)
{
	u64 time = SAMPLE->raw.id.time, first = SAMPLE->capture->totals.first_time;

	if (!keys->interval)
		return pd_number(PD_SECONDS, time);
	/* A sample that could not be put in order may lie before the first. */
	time = time > first ? time - first : 0;
	return pd_number(PD_SECONDS, time - time % keys->interval);
}

static struct pd_value get_socket(struct pd_keys *keys, const struct pd_site *site)
{
	u32 cpu = (u32)SAMPLE->raw.id.cpu;
	s32 socket = cpu < keys->sockets.count ? (s32)keys->sockets.items[cpu] : -1;

	return socket < 0 ? PD_NO_VALUE : pd_signed(socket);
}

/* A tracepoint's own fields, as "name=value name=value". */
static struct pd_value get_trace(struct pd_keys *keys, const struct pd_site *site)
{
	const struct pd_value *value = SAMPLE->dynamic_values[PD_TRACEPOINT_FIELDS];
	struct pd_job *job = keys->job;
	struct pd_buffer *text = &keys->text;

	if (!value)
		return PD_NO_VALUE;
	text->count = 0;
	pd_for_each(name, &SAMPLE->sampled_event->dynamic_names[PD_TRACEPOINT_FIELDS]) {
		struct pd_value field = *value++;

		if (pd_span_starts_with(pd_name_span(*name), "common_"))
			continue;
		pd_buffer_join(text, " ", pd_name_span(*name), job);
		pd_buffer_append(text, pd_span_of("="), job);
		pd_append_value(text, field, '.', job);
	}
	return pd_name_value(pd_intern(keys->job, pd_buffer_span(text)));
}

#define GETTER(name, value)                                                                        \
	static struct pd_value get_##name(struct pd_keys *keys, const struct pd_site *site)        \
	{                                                                                          \
		return value;                                                                      \
	}

/* clang-format off */
GETTER(pid, pd_signed(SAMPLE->raw.id.pid))
GETTER(tid, pd_signed(SAMPLE->raw.id.tid))
GETTER(comm, pd_name_value(SAMPLE->comm))
GETTER(dso, dso_of(keys, site->frame))
GETTER(symbol, symbol_of(site->frame))
GETTER(cpu, pd_signed(SAMPLE->raw.id.cpu))
GETTER(cpumode, pd_name_value(SAMPLE->cpumode))
GETTER(srcline, line_of(keys, site->frame))
GETTER(srcfile, file_of(keys, site->frame))
GETTER(symoff, offset_in_symbol(keys, site->frame, site->frame->offset))
GETTER(ip, pd_hex(site->frame->ip))
GETTER(symbol_size, site->frame->symbol ? pd_unsigned(site->frame->symbol->size) : PD_NO_VALUE)
GETTER(cgroup, pd_name_value(SAMPLE->cgroup))
GETTER(transaction, pd_hex(SAMPLE->raw.transaction))
GETTER(code_page_size, pd_unsigned(SAMPLE->raw.code_page_size))
GETTER(local_weight, pd_unsigned(pd_sample_weight(SAMPLE)))
GETTER(local_ins_lat, pd_unsigned(pd_bits(SAMPLE->raw.weight, 32, 16)))
GETTER(weight3, pd_unsigned(pd_bits(SAMPLE->raw.weight, 48, 16)))
GETTER(symbol_daddr, offset_in_symbol(keys, &SAMPLE->data, SAMPLE->raw.addr))
GETTER(dso_daddr, dso_of(keys, &SAMPLE->data))
GETTER(daddr, pd_hex(SAMPLE->raw.addr))
GETTER(cacheline, SAMPLE->raw.addr ? pd_hex(SAMPLE->raw.addr & -keys->line_size) : PD_NO_VALUE)
GETTER(phys_daddr, pd_hex(SAMPLE->raw.phys_addr))
GETTER(data_page_size, pd_unsigned(SAMPLE->raw.data_page_size))
GETTER(op, pd_sample_label(SAMPLE, PD_ACCESS_OP))
GETTER(mem, pd_sample_label(SAMPLE, PD_ACCESS_MEM))
GETTER(snoop, pd_sample_label(SAMPLE, PD_ACCESS_SNOOP))
GETTER(tlb, pd_sample_label(SAMPLE, PD_ACCESS_TLB))
GETTER(locked, pd_sample_label(SAMPLE, PD_ACCESS_LOCKED))
GETTER(blocked, pd_sample_label(SAMPLE, PD_ACCESS_BLOCKED))
GETTER(region, pd_sample_label(SAMPLE, PD_ACCESS_REGION))
GETTER(dso_from, dso_of(keys, &BRANCH->from))
GETTER(dso_to, dso_of(keys, &BRANCH->to))
GETTER(symbol_from, symbol_of(&BRANCH->from))
GETTER(symbol_to, symbol_of(&BRANCH->to))
GETTER(addr_from, offset_in_symbol(keys, &BRANCH->from, BRANCH->from.offset))
GETTER(addr_to, offset_in_symbol(keys, &BRANCH->to, BRANCH->to.offset))
GETTER(srcline_from, line_of(keys, &BRANCH->from))
GETTER(srcline_to, line_of(keys, &BRANCH->to))
GETTER(mispredict, BRANCH->raw.mispredicted || BRANCH->raw.predicted ?
		   yes_or_no(keys, BRANCH->raw.mispredicted) : PD_NO_VALUE)
GETTER(in_tx, yes_or_no(keys, BRANCH->raw.in_transaction))
GETTER(abort, yes_or_no(keys, BRANCH->raw.aborted))
GETTER(cycles, pd_unsigned(BRANCH->raw.cycles))
GETTER(block, pd_name_value(site->block))

#define KEY(key, label, needs, ...) { #key, label, get_##key, .recorded_by = (needs), __VA_ARGS__ }
#define OF_CODE(key, label, ...) KEY(key, label, PD_SAMPLE_IP, .parts = PD_PART_SYMBOL, __VA_ARGS__)
#define OF_BRANCH(key, label, ...) KEY(key, label, 0, .scope = PD_SCOPE_BRANCHES, __VA_ARGS__)

/* An abbreviation means the first that it fits, so those that perf has keep its order. */
static const struct pd_key all_keys[] = {
	KEY(pid, "Pid", PD_SAMPLE_TID),
	KEY(comm, "Command", PD_SAMPLE_TID),
	/* With symbols, so that a saved report can say which objects had them. */
	OF_CODE(dso, "Shared Object"),
	OF_CODE(symbol, "Symbol"),
	KEY(cpu, "CPU", PD_SAMPLE_CPU),
	KEY(socket, "Socket", PD_SAMPLE_CPU),
	OF_CODE(srcline, "Source:Line", .needs_source_lines = true),
	OF_CODE(srcfile, "Source File", .needs_source_lines = true),
	KEY(local_weight, "Local Weight", PD_SAMPLE_ANY_WEIGHT),
	KEY(transaction, "Transaction", PD_SAMPLE_TRANSACTION),
	KEY(trace, "Trace output", PD_SAMPLE_RAW, .parts = PD_PART_DYNAMIC_FIELDS),
	OF_CODE(symbol_size, "Symbol Size"),
	KEY(cgroup, "Cgroup", PD_SAMPLE_CGROUP),
	KEY(code_page_size, "Code Page Size", PD_SAMPLE_CODE_PAGE_SIZE),
	KEY(local_ins_lat, "Instruction Latency", PD_SAMPLE_WEIGHT_STRUCT),
	OF_CODE(symoff, "Symbol Offset"),
	OF_BRANCH(dso_from, "Source Object"),
	OF_BRANCH(dso_to, "Target Object"),
	OF_BRANCH(symbol_from, "Source Symbol"),
	OF_BRANCH(symbol_to, "Target Symbol"),
	OF_BRANCH(mispredict, "Mispredict"),
	OF_BRANCH(in_tx, "In Transaction"),
	OF_BRANCH(abort, "Abort"),
	OF_BRANCH(cycles, "Block Cycles"),
	OF_BRANCH(srcline_from, "From Source:Line", .needs_source_lines = true),
	OF_BRANCH(srcline_to, "To Source:Line", .needs_source_lines = true),
	OF_BRANCH(addr_from, "Source Address"),
	OF_BRANCH(addr_to, "Target Address"),
	KEY(symbol_daddr, "Data Symbol", PD_SAMPLE_ADDR, .parts = PD_PART_DATA_ADDRESS),
	KEY(dso_daddr, "Data Object", PD_SAMPLE_ADDR, .parts = PD_PART_DATA_ADDRESS),
	KEY(locked, "Locked", PD_SAMPLE_DATA_SRC),
	KEY(tlb, "TLB access", PD_SAMPLE_DATA_SRC),
	KEY(mem, "Memory access", PD_SAMPLE_DATA_SRC),
	KEY(snoop, "Snoop", PD_SAMPLE_DATA_SRC),
	KEY(phys_daddr, "Data Physical Address", PD_SAMPLE_PHYS_ADDR),
	KEY(data_page_size, "Data Page Size", PD_SAMPLE_DATA_PAGE_SIZE),
	KEY(blocked, "Blocked", PD_SAMPLE_DATA_SRC),
	KEY(tid, "Tid", PD_SAMPLE_TID),
	KEY(cpumode, "Mode", 0),
	KEY(elapsed, "Elapsed", PD_SAMPLE_TIME),
	KEY(ip, "Address", PD_SAMPLE_IP),
	KEY(daddr, "Data Address", PD_SAMPLE_ADDR),
	KEY(cacheline, "Cache Line", PD_SAMPLE_ADDR, .parts = PD_PART_DATA_ADDRESS),
	KEY(op, "Operation", PD_SAMPLE_DATA_SRC),
	KEY(region, "Region", PD_SAMPLE_DATA_SRC),
	KEY(weight3, "Third Weight", PD_SAMPLE_WEIGHT_STRUCT),
	KEY(block, "Block", 0, .scope = PD_SCOPE_BLOCKS),
};

static const struct {
	const char *word, *key;
} other_spellings[] = {
	{ "time", "elapsed" },			{ "addr", "daddr" },
	{ "weight", "local_weight" },		{ "ins_lat", "local_ins_lat" },
	{ "local_p_stage_cyc", "weight3" },	{ "p_stage_cyc", "weight3" },
	{ "local_retire_lat", "weight3" },	{ "retire_lat", "weight3" },
	{ "symbol_iaddr", "symoff" },		{ "dcacheline", "cacheline" },
	{ "phys_addr", "phys_daddr" },		{ "page_size", "data_page_size" },
	{ "sym_from", "symbol_from" },		{ "sym_to", "symbol_to" },
};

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
	{ PD_SAMPLE_RAW, " -e SYSTEM:TRACEPOINT" },
};
/* clang-format on */

static bool abbreviates(struct pd_span word, const char *name)
{
	return word.size && !strncasecmp(name, (const char *)word.data, word.size);
}

static bool spells(struct pd_span word, const char *name)
{
	return abbreviates(word, name) && !name[word.size];
}

static const struct pd_key *first_key(struct pd_span word,
				      bool (*fits)(struct pd_span word, const char *name))
{
	for (size_t i = 0; i < PD_COUNT(all_keys); i++)
		if (fits(word, all_keys[i].name))
			return &all_keys[i];
	for (size_t i = 0; i < PD_COUNT(other_spellings); i++)
		if (fits(word, other_spellings[i].word))
			return first_key(pd_span_of(other_spellings[i].key), spells);
	return NULL;
}

const struct pd_key *pd_key_named(struct pd_span word)
{
	const struct pd_key *key = first_key(word, spells);

	return key ? key : first_key(word, abbreviates);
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

	for (size_t i = 0; i < PD_COUNT(all_keys); i++)
		pd_buffer_join(&names, ", ", pd_span_of(all_keys[i].name), job);
	return pd_fail(job, PD_BAD_USAGE, "there is no sort key '%.*s'; there are %s",
		       PD_SPAN_ARGUMENTS(word), pd_buffer_text(&names));
}

bool pd_keys_add(struct pd_keys *keys, const char *list)
{
	struct pd_job *job = keys->job;

	for (struct pd_span word; pd_list_next(&list, false, &word);) {
		const struct pd_key *key = pd_key_named(word);

		if (is_always_there(word) || (key && pd_keys_find(keys, key->name) >= 0))
			continue;
		if (!key)
			return refuse_word(word, job);
		if (keys->count == PD_MAX_KEYS)
			return pd_fail(job, PD_BAD_USAGE, "--sort takes at most %d keys",
				       PD_MAX_KEYS);
		keys->items[keys->count++] = key;
	}
	keys->unknown = pd_intern_text(keys->job, "[unknown]");
	return keys->unknown;
}

static const char *options_that_record(u64 recorded_by)
{
	for (size_t i = 0; i < PD_COUNT(remedies); i++)
		if (remedies[i].recorded_by & recorded_by)
			return remedies[i].options;
	return "";
}

bool pd_keys_check(const struct pd_keys *keys, unsigned scope, u64 recorded)
{
	for (size_t i = 0; i < keys->count; i++) {
		const struct pd_key *key = keys->items[i];

		if (key->scope & ~scope)
			return pd_fail(
				keys->job, PD_BAD_USAGE, "the sort key %s needs %s", key->name,
				key->scope == PD_SCOPE_BLOCKS ? "--ipc=branches" : "--branches");
		if (key->recorded_by && !(key->recorded_by & recorded))
			return pd_capture_refuse(keys->capture,
						 "it lacks what the key %s needs; record with "
						 "'perf record%s'",
						 key->name, options_that_record(key->recorded_by));
	}
	return true;
}

void pd_keys_free(struct pd_keys *keys)
{
	pd_hash_free(&keys->places);
	pd_buffer_free(&keys->text);
	pd_free(keys->sockets.items);
}

int pd_keys_find(const struct pd_keys *keys, const char *name)
{
	for (size_t i = 0; i < keys->count; i++)
		if (!strcmp(keys->items[i]->name, name))
			return (int)i;
	return -1;
}

static int compare_values(struct pd_value first, struct pd_value second)
{
	if (first.kind != second.kind)
		return PD_COMPARE(second.kind, first.kind);
	if (first.kind == PD_NAME)
		return first.name == second.name ? 0 : strcmp(first.name->text, second.name->text);
	if (first.kind == PD_SIGNED)
		return PD_COMPARE(first.signed_number, second.signed_number);
	return first.kind == PD_ABSENT ? 0 : PD_COMPARE(first.number, second.number);
}

int pd_compare_keys(const struct pd_value *first, const struct pd_value *second, size_t count)
{
	int order = 0;

	for (size_t i = 0; i < count && !order; i++)
		order = compare_values(first[i], second[i]);
	return order;
}

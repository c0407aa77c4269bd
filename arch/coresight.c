#include "arch/coresight.h"

#include <inttypes.h>

#define MAGIC_ETMV3 0x3030303030303030
#define MAGIC_ETMV4 0x4040404040404040
#define MAGIC_ETE 0x5050505050505050
#define NEWEST_VERSION 2
#define ETMV3_REGISTERS 4
#define ETMV4_REGISTERS 7
#define ETE_REGISTERS 8
#define ETMIDR_PTM 0x300
#define TRACE_ID_MASK 0x7f

/* An event's config has its options where ETMv3's ETMCR does. */
static const struct {
	const char *name;
	u32 config, trcconfigr;
} options[PD_ETM_MAX_OPTIONS] = {
	{ "branch_broadcast", 1 << 8, 1 << 3 }, { "cycacc", 1 << 12, 1 << 4 },
	{ "contextid", 1 << 14, 1 << 6 },	{ "contextid2", 1 << 15, 1 << 7 | 1 << 15 },
	{ "timestamp", 1 << 28, 1 << 11 },	{ "retstack", 1 << 29, 1 << 12 },
};

/* TRCCONFIGR's bits for the options in an event's config. */
static u64 trcconfigr_of_options(u64 config)
{
	const u64 timestamp_level = 0xf0; /* newer kernels' way to ask for timestamps */
	u64 trcconfigr = config & timestamp_level ? PD_BIT(11) : 0;

	for (size_t i = 0; i < PD_COUNT(options); i++)
		if (config & options[i].config)
			trcconfigr |= options[i].trcconfigr;
	return trcconfigr;
}

/* @config is the event's, or NULL if the capture lacks it. Sets *@right, if need be to @stored. */
static enum pd_etm_verdict judge_trcconfigr(u64 stored, const u64 *config, u64 *right)
{
	const u64 only_in_config = PD_BIT(28) | PD_BIT(29), in_both = PD_BIT(12);
	const u64 only_in_register = PD_BIT(4) | PD_BIT(11);

	*right = stored;
	if (config && stored == trcconfigr_of_options(*config))
		return PD_ETM_CORRECT;
	if (config ? stored == *config : (stored & only_in_config) != 0) {
		*right = trcconfigr_of_options(stored);
		return PD_ETM_FAULTY;
	}
	return !config && ((stored & only_in_register) || !(stored & in_both)) ? PD_ETM_CORRECT
									       : PD_ETM_UNDECIDABLE;
}

static const u64 *trace_event_config(const struct pd_capture *capture)
{
	pd_for_each(event, &capture->header.events)
		if ((*event)->attr.type == capture->header.coresight.pmu_type)
			return &(*event)->attr.config;
	return NULL;
}

static void judge(struct pd_capture *capture, struct pd_etm *unit, const u64 *config)
{
	const struct pd_hash_entry *first =
		pd_hash_find(&capture->header.origin.trcconfigr, unit->cpu, 0);

	unit->recorded_config = unit->registers[0];
	if (unit->kind != PD_ETM_V4 || capture->header.coresight.header_version)
		return;
	unit->verdict = judge_trcconfigr(unit->recorded_config, config, &unit->registers[0]);
	if (first && unit->verdict != PD_ETM_FAULTY) {
		unit->verdict = PD_ETM_REPAIRED;
		unit->recorded_config = first->number;
	}
}

/* The units of one capture share their options, so the first of each verdict stands for all. */
static void warn_of_verdict(struct pd_capture *capture, enum pd_etm_verdict verdict)
{
	pd_for_each(unit, &capture->header.coresight.units) {
		if (unit->verdict != verdict)
			continue;
		if (verdict == PD_ETM_FAULTY)
			pd_capture_warn(
				capture,
				"its ETMv4 TRCCONFIGR, 0x%" PRIx64 ", holds perf's option bits, as "
				"before mid-2017; pdconv shows and writes the right 0x%" PRIx64,
				unit->recorded_config, unit->registers[0]);
		else
			pd_capture_warn(capture,
					"cannot tell from its events whether its ETMv4 TRCCONFIGR, "
					"0x%" PRIx64 ", is right; it was left as it is",
					unit->recorded_config);
		return;
	}
}

static bool take_unit(struct pd_cursor *cursor, u64 version, const u8 *body, struct pd_etm *unit)
{
	u64 magic = pd_take_u64(cursor);
	size_t needed = magic == MAGIC_ETMV3   ? ETMV3_REGISTERS
			: magic == MAGIC_ETMV4 ? ETMV4_REGISTERS
					       : ETE_REGISTERS;

	*unit = (struct pd_etm){ .cpu = pd_take_u64(cursor) };
	struct pd_words words = pd_take_words(cursor, version ? pd_take_u64(cursor) : needed);

	if (words.count < needed ||
	    (magic != MAGIC_ETMV3 && magic != MAGIC_ETMV4 && (magic != MAGIC_ETE || !version)))
		return false;
	/* The later kinds may add the source of their timestamps. */
	unit->register_count = PD_MIN(words.count, needed + (magic != MAGIC_ETMV3));
	unit->config_at = (size_t)(words.bytes - body);
	for (size_t i = 0; i < unit->register_count; i++)
		unit->registers[i] = pd_word(words, i);
	if (magic != MAGIC_ETMV3)
		unit->kind = magic == MAGIC_ETE ? PD_ETM_ETE : PD_ETM_V4;
	else if ((unit->registers[3] & ETMIDR_PTM) == ETMIDR_PTM)
		unit->kind = PD_ETM_PTM;
	return true;
}

static void take_units(struct pd_capture *capture, struct pd_cursor *cursor, u32 count,
		       const u8 *body)
{
	struct pd_coresight *coresight = &capture->header.coresight;
	const u64 *config = trace_event_config(capture);
	struct pd_etm unit;

	for (u32 i = 0; i < count; i++) {
		if (!take_unit(cursor, coresight->header_version, body, &unit)) {
			pd_capture_warn(capture,
					"its CoreSight metadata cannot be read past %" PRIu32
					" of its %" PRIu32 " CPUs; the rest was left as it is",
					i, count);
			return;
		}
		judge(capture, &unit, config);
		if (!pd_push(&coresight->units, unit, capture->job))
			return;
	}
}

void pd_coresight_take_in(struct pd_capture *capture, const struct pd_record *record)
{
	struct pd_coresight *coresight = &capture->header.coresight;
	struct pd_cursor cursor = pd_cursor_over(record->body, record->order);

	if (coresight->is_present) /* a decoder, too, goes by the first */
		return;
	pd_take_u64(&cursor); /* the kind of trace */
	coresight->is_present = true;
	coresight->offset = record->offset;
	coresight->header_version = pd_take_u64(&cursor);
	u64 type_and_count = pd_take_u64(&cursor);

	coresight->pmu_type = (u32)(type_and_count >> 32);
	coresight->is_snapshot = pd_take_u64(&cursor);
	if (coresight->header_version > NEWEST_VERSION)
		pd_capture_warn(capture,
				"its CoreSight metadata is of version %" PRIu64
				", newer than this pdconv; it was left as it is",
				coresight->header_version);
	else
		take_units(capture, &cursor, (u32)type_and_count, record->body.data);
	warn_of_verdict(capture, PD_ETM_FAULTY);
	warn_of_verdict(capture, PD_ETM_UNDECIDABLE);
}

void pd_coresight_take_in_id(struct pd_capture *capture, s32 cpu, u64 hardware_id)
{
	if (pd_bits(hardware_id, 60, 4)) /* a major version that we do not know */
		return;
	struct pd_hash_entry *entry =
		pd_hash_add(&capture->header.coresight.hardware_ids, (u32)cpu, 0, capture->job);

	if (entry)
		entry->number = hardware_id;
}

struct pd_trace_id pd_etm_trace_id(const struct pd_coresight *coresight, const struct pd_etm *unit)
{
	const struct pd_hash_entry *entry = pd_hash_find(&coresight->hardware_ids, unit->cpu, 0);

	if (!entry)
		return (struct pd_trace_id){ .id = unit->registers[1] & TRACE_ID_MASK };
	return (struct pd_trace_id){
		.id = entry->number & TRACE_ID_MASK,
		.is_from_hardware = true,
		.has_sink = pd_bits(entry->number, 56, 4),
		.sink = (u32)pd_bits(entry->number, 8, 32),
	};
}

const char *pd_etm_kind_name(enum pd_etm_kind kind)
{
	static const char *const names[] = { "etmv3", "ptm", "etmv4", "ete" };

	return names[kind];
}

const char *pd_etm_register_name(const struct pd_etm *unit, size_t index)
{
	static const char *const old[] = { "etmcr", "etmtraceidr", "etmccer", "etmidr" };
	static const char *const new[] = { "trcconfigr",    "trctraceidr", "trcidr0",
					   "trcidr1",	    "trcidr2",	   "trcidr8",
					   "trcauthstatus", "trcdevarch",  "ts_source" };

	if (unit->kind < PD_ETM_V4)
		return old[index];
	return new[index + (unit->kind == PD_ETM_V4 && index == ETMV4_REGISTERS)];
}

bool pd_etm_has_option(const struct pd_etm *unit, enum pd_etm_option option)
{
	return unit->registers[0] &
	       (unit->kind < PD_ETM_V4 ? options[option].config : options[option].trcconfigr);
}

bool pd_etm_has_kernel_time(const struct pd_etm *unit)
{
	size_t at = unit->kind == PD_ETM_ETE ? ETE_REGISTERS : ETMV4_REGISTERS;

	return at < unit->register_count && unit->registers[at] == 1;
}

size_t pd_etm_options(const struct pd_etm *unit, const char *names[PD_ETM_MAX_OPTIONS])
{
	size_t count = 0;

	for (enum pd_etm_option i = 0; i < PD_ETM_MAX_OPTIONS; i++)
		if (pd_etm_has_option(unit, i))
			names[count++] = options[i].name;
	return count;
}

const char *pd_auxtrace_kind_name(u32 kind)
{
	static const char *const names[] = { "unknown", "intel_pt",    "intel_bts", "coresight",
					     "arm_spe", "s390_cpumsf", "hisi_ptt" };

	return names[kind < PD_COUNT(names) ? kind : 0];
}

#include "format/model/data_src.h"

#include "format/layout/binary.h"

#include <stdio.h>

#define LEVEL_NUMBER_UNKNOWN 15

const char *const pd_access_label_names[PD_ACCESS_LABEL_COUNT] = {
	"op", "mem", "snoop", "tlb", "locked", "blocked", "region",
};

bool pd_data_src_is_mirrored(u64 value, enum pd_data_src_layout layout)
{
	if (layout != PD_DATA_SRC_DETECT)
		return layout == PD_DATA_SRC_MIRRORED;
	return !pd_bits(value, 0, 31) && pd_bits(value, 59, 5);
}

u64 pd_data_src_unmirror(u64 value)
{
	static const struct pd_bitfield old_union[] = {
		{ "op", 5 },  { "lvl", 14 },	  { "snoop", 5 }, { "lock", 2 },
		{ "tlb", 7 }, { "reserved", 31 }, { NULL, 0 },
	};

	return pd_bitfields_from_big(value, sizeof(value), old_union);
}

/* Room for every word of the longest label. */
struct label {
	char text[256];
};

static void append(struct label *label, const char *separator, const char *word)
{
	size_t length = strlen(label->text);

	snprintf(label->text + length, sizeof(label->text) - length, "%s%s",
		 length ? separator : "", word);
}

/* Appends the words whose bits are set; @words ends with NULL. */
static void append_flags(struct label *label, const char *separator, u64 flags,
			 const char *const *words)
{
	for (; *words; words++, flags >>= 1)
		if (flags & 1)
			append(label, separator, *words);
}

static void name_operation(struct label *label, u64 value)
{
	static const char *const operations[] = { "load", "store", "prefetch", "exec", NULL };

	if (!(value & 1))
		append_flags(label, " or ", pd_bits(value, 1, 4), operations);
}

static void name_numbered_level(struct label *label, u64 value)
{
	static const char *const hops[8] = {
		NULL, "core, same node", "node, same socket", "socket, same board", "board",
	};
	static const char *const levels[LEVEL_NUMBER_UNKNOWN] = {
		NULL,	"L1",	    "L2",  "L3",  "L4",	       "L2 MHB",  "Memory-side Cache",
		"L0",	"Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
		"PMEM",
	};

	if (pd_bits(value, 37, 1))
		append(label, " ", "Remote");
	if (hops[pd_bits(value, 43, 3)])
		append(label, " ", hops[pd_bits(value, 43, 3)]);
	append(label, " ", levels[pd_bits(value, 33, 4)]);
}

static void name_level(struct label *label, u64 value)
{
	static const char *const levels[] = {
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
		NULL,
	};
	u64 number = pd_bits(value, 33, 4);

	if (number && number != LEVEL_NUMBER_UNKNOWN)
		name_numbered_level(label, value);
	else
		append_flags(label, " or ", pd_bits(value, 8, 11), levels);
	if (*label->text && pd_bits(value, 6, 2))
		append(label, " ", pd_bits(value, 6, 1) ? "hit" : "miss");
}

static void name_snoop(struct label *label, u64 value)
{
	static const char *const snoops[] = { "N/A",  "None", "Hit",  "Miss",
					      "HitM", "Fwd",  "Peer", NULL };

	append_flags(label, " or ", pd_bits(value, 19, 5) | pd_bits(value, 38, 2) << 5, snoops);
}

static void name_tlb(struct label *label, u64 value)
{
	static const char *const places[] = { "N/A", "L1", "L2", "Walker", "Fault", NULL };
	static const char *const outcomes[] = { "hit", "miss", NULL };
	u64 place_flags = pd_bits(value, 26, 1) | pd_bits(value, 29, 4) << 1;

	append_flags(label, " or ", place_flags ? place_flags : 1, places);
	append_flags(label, " ", pd_bits(value, 27, 2), outcomes);
}

static void name_lock(struct label *label, u64 value)
{
	if (!pd_bits(value, 24, 1))
		append(label, "", pd_bits(value, 25, 1) ? "Yes" : "No");
}

static void name_blocker(struct label *label, u64 value)
{
	static const char *const blockers[] = { "Data", "Addr", NULL };

	if (!pd_bits(value, 40, 1))
		append_flags(label, " ", pd_bits(value, 41, 2), blockers);
}

static void name_region(struct label *label, u64 value)
{
	static const char *const regions[] = {
		"N/A",	     "Reserved",     "Local shared cache", "Local unshared cache",
		"Other I/O", "Other shared", "Other unshared",	   "MMIO",
	};
	unsigned region = (unsigned)pd_bits(value, 46, 5);

	if (region < PD_COUNT(regions))
		append(label, "", regions[region]);
	else
		snprintf(label->text, sizeof(label->text), "Memory region %u", region - 8);
}

bool pd_data_src_decode(u64 canonical, struct pd_memory_access *access, struct pd_job *job)
{
	static void (*const namers[PD_ACCESS_LABEL_COUNT])(struct label *, u64) = {
		name_operation, name_level,   name_snoop,  name_tlb,
		name_lock,	name_blocker, name_region,
	};
	int count = pd_bits(canonical, 46, 5) ? PD_ACCESS_LABEL_COUNT : PD_ACCESS_REGION;

	*access = (struct pd_memory_access){ .raw = canonical };
	for (int i = 0; i < count; i++) {
		struct label label = { "" };

		namers[i](&label, canonical);
		access->labels[i] = pd_intern_text(job, *label.text ? label.text : "N/A");
	}
	return !pd_failed(job);
}

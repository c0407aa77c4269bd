#include "convert/resolve/itrace/spe_sources.h"

/* The fields of data_src. A level has both an old flag and a newer number. */
#define LOAD PD_BIT(1)
#define STORE PD_BIT(2)
#define LEVEL_FLAG(bit) PD_BIT(5 + (bit))
#define LEVEL_NUMBER(number) ((u64)(number) << 33)
#define HIT LEVEL_FLAG(1)
#define MISS LEVEL_FLAG(2)
#define UNKNOWN_LEVEL (LEVEL_FLAG(0) | LEVEL_NUMBER(15))
#define L1 (LEVEL_FLAG(3) | LEVEL_NUMBER(1))
#define L2 (LEVEL_FLAG(5) | LEVEL_NUMBER(2))
#define L3 (LEVEL_FLAG(6) | LEVEL_NUMBER(3))
#define RAM (LEVEL_FLAG(7) | LEVEL_NUMBER(13))
#define REMOTE PD_BIT(37)
#define REMOTE_RAM (LEVEL_FLAG(8) | LEVEL_NUMBER(13) | REMOTE)
#define REMOTE_CACHE (LEVEL_FLAG(10) | LEVEL_NUMBER(11) | REMOTE)
#define DEVICE (LEVEL_FLAG(12) | LEVEL_NUMBER(10))
#define UNKNOWN_SNOOP PD_BIT(19)
#define NO_SNOOP PD_BIT(20)
#define SNOOP_HIT PD_BIT(21)
#define HITM PD_BIT(23)
#define PEER PD_BIT(39)
#define LOCKED PD_BIT(25)
#define TLB_HIT (PD_BIT(31) | PD_BIT(27))
#define TLB_MISS (PD_BIT(31) | PD_BIT(28))

struct pd_spe_sources {
	u64 data_src[32];
};

/* Neoverse and Cortex. They do not say whether another chip's cache or its memory answered. */
static const struct pd_spe_sources arm = { {
	[0x0] = L1 | HIT | NO_SNOOP,
	[0x8] = L2 | HIT | NO_SNOOP,
	[0x9] = L2 | HIT | PEER,      /* another core */
	[0xa] = L3 | HIT | PEER,      /* this cluster */
	[0xb] = L3 | HIT | SNOOP_HIT, /* the system cache */
	[0xc] = L3 | HIT | PEER,      /* another cluster */
	[0xd] = REMOTE_RAM | HIT | PEER,
	[0xe] = RAM | HIT | NO_SNOOP,
} };

static const struct pd_spe_sources ampere_one = { {
	[0x0] = L2 | HIT | PEER,
	[0x3] = L3 | HIT | SNOOP_HIT,
	[0x5] = REMOTE_CACHE | HIT | PEER,
	[0x7] = RAM | HIT | NO_SNOOP,
	[0x8] = L1 | HIT | NO_SNOOP,
	[0x9] = L2 | HIT | NO_SNOOP,
} };

static const struct pd_spe_sources hisilicon = { {
	[0] = L2 | HIT | PEER,
	[1] = L2 | HIT | PEER | HITM,
	[2] = L3 | HIT | SNOOP_HIT,
	[3] = L3 | HIT | HITM,
	[4] = L3 | HIT | PEER,
	[5] = L3 | HIT | PEER | HITM,
	[6] = REMOTE_CACHE | HIT | PEER,
	[7] = REMOTE_CACHE | HIT | PEER | HITM,
	[8] = RAM | HIT | NO_SNOOP,
	[9] = REMOTE_RAM | HIT | NO_SNOOP,
	[13] = DEVICE | HIT | NO_SNOOP,
	[16] = L2 | HIT | NO_SNOOP,
	[17] = L2 | HIT | HITM,
	[18] = L1 | HIT | NO_SNOOP,
} };

const struct pd_spe_sources *pd_spe_sources_of(u64 midr)
{
	static const struct {
		u8 implementer;
		u16 parts[12];
		const struct pd_spe_sources *sources;
	} designs[] = {
		/* Neoverse N1, N2, V1, V2, V3 and V3AE */
		{ 0x41, { 0xd0c, 0xd49, 0xd40, 0xd4f, 0xd84, 0xd83 }, &arm },
		/* Cortex-A78C, A715, A720, A720AE and A725; X1, X1C, X3, X4 and X925 */
		{ 0x41,
		  { 0xd4b, 0xd4d, 0xd81, 0xd89, 0xd87, 0xd44, 0xd4c, 0xd4e, 0xd82, 0xd85 },
		  &arm },
		{ 0x6d, { 0xd49 }, &arm }, /* Cobalt 100, which is a Neoverse N2 */
		{ 0x4e, { 0x010 }, &arm }, /* NVIDIA's Olympus */
		{ 0xc0, { 0xac4 }, &ampere_one },
		{ 0x48, { 0xd06 }, &hisilicon }, /* HIP12 */
	};

	for (size_t i = 0; i < PD_COUNT(designs); i++)
		for (const u16 *part = designs[i].parts; *part; part++)
			if (pd_bits(midr, 24, 8) == designs[i].implementer &&
			    pd_bits(midr, 4, 12) == *part)
				return designs[i].sources;
	return NULL;
}

/* The furthest cache that the access is known to have reached. */
static u64 level_by_events(u32 events)
{
	if (events & PD_SPE_REMOTE_ACCESS)
		return REMOTE_RAM | HIT;
	if (events & (PD_SPE_LLC_ACCESS | PD_SPE_LLC_MISS))
		return L3 | (events & PD_SPE_LLC_MISS ? MISS : HIT);
	if (events & (PD_SPE_L2D_ACCESS | PD_SPE_L2D_MISS))
		return L2 | (events & PD_SPE_L2D_MISS ? MISS : HIT);
	if (events & (PD_SPE_L1D_ACCESS | PD_SPE_L1D_MISS))
		return L1 | (events & PD_SPE_L1D_MISS ? MISS : HIT);
	return UNKNOWN_LEVEL;
}

static u64 level_of(const struct pd_spe_sources *sources, const struct pd_spe_access *access)
{
	/* These designs retire a store before they know where it goes. */
	if (sources == &arm && access->is_store)
		return UNKNOWN_LEVEL | UNKNOWN_SNOOP;
	if (sources && access->has_source && access->source < PD_COUNT(sources->data_src) &&
	    sources->data_src[access->source])
		return sources->data_src[access->source];
	return level_by_events(access->events) | UNKNOWN_SNOOP;
}

u64 pd_spe_data_src(const struct pd_spe_sources *sources, const struct pd_spe_access *access)
{
	u64 data_src = (access->is_store ? STORE : LOAD) | level_of(sources, access);

	if (access->events & (PD_SPE_TLB_ACCESS | PD_SPE_TLB_MISS))
		data_src |= access->events & PD_SPE_TLB_MISS ? TLB_MISS : TLB_HIT;
	return data_src | (access->is_atomic ? LOCKED : 0);
}

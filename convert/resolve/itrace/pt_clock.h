/*
 * Intel PT's time. A TSC packet gives it whole, an MTC packet counts the slower crystal clock on
 * from there, and a CYC packet counts the core's cycles since the packet before.
 */
#pragma once

#include "format/base/cursor.h"

struct pd_pt_clock {
	/* From the capture. */
	u64 reference;		      /* a TSC near the trace, for the top byte that packets lack */
	u32 tsc_ticks, crystal_ticks; /* in the same time */
	unsigned mtc_shift;
	u32 base_ratio; /* the TSC's frequency, in the unit of @core_ratio */

	u64 tsc; /* now; 0 until it is known */
	u64 whole_tsc;
	u32 core_ratio;
	u64 cycles_base, cycles;
	bool has_crystal, has_mtc;
	u64 crystal_base; /* the TSC at the crystal tick that @crystal counts from */
	u64 crystal;
	u32 last_crystal; /* its low bits */
};

static inline void pd_pt_clock_restart_cycles(struct pd_pt_clock *clock, u64 tsc)
{
	clock->tsc = clock->cycles_base = tsc;
	clock->cycles = 0;
}

static inline void pd_pt_clock_tsc(struct pd_pt_clock *clock, u64 low_bytes)
{
	u64 ahead = (u64)pd_sign_extend(pd_bits(low_bytes - clock->reference, 0, 56), 7);

	clock->whole_tsc = clock->reference ? clock->reference + ahead : low_bytes;
	clock->has_crystal = false;
	pd_pt_clock_restart_cycles(clock, clock->whole_tsc);
}

/* That TSC was @fraction ticks after the crystal's count became @crystal. */
static inline void pd_pt_clock_tma(struct pd_pt_clock *clock, u16 crystal, u16 fraction)
{
	clock->has_crystal = clock->crystal_ticks && clock->whole_tsc;
	clock->has_mtc = false;
	clock->crystal_base = clock->whole_tsc - fraction;
	clock->crystal = 0;
	clock->last_crystal = crystal;
}

static inline void pd_pt_clock_mtc(struct pd_pt_clock *clock, u8 count)
{
	u32 crystal = (u32)count << clock->mtc_shift;
	unsigned bits = clock->mtc_shift + 8;

	if (!clock->has_crystal)
		return;
	/* TMA has only 16 bits of the count. */
	if (!clock->has_mtc)
		bits = PD_MIN(bits, 16);
	clock->crystal += pd_bits(crystal - clock->last_crystal - 1, 0, bits) + 1;
	clock->last_crystal = crystal;
	clock->has_mtc = true;
	pd_pt_clock_restart_cycles(clock, clock->crystal_base + clock->crystal * clock->tsc_ticks /
									clock->crystal_ticks);
}

static inline void pd_pt_clock_cbr(struct pd_pt_clock *clock, u8 ratio)
{
	clock->core_ratio = ratio;
	pd_pt_clock_restart_cycles(clock, clock->tsc);
}

static inline void pd_pt_clock_cyc(struct pd_pt_clock *clock, u64 cycles)
{
	clock->cycles += cycles;
	if (clock->core_ratio && clock->cycles_base)
		clock->tsc =
			clock->cycles_base + clock->cycles * clock->base_ratio / clock->core_ratio;
}

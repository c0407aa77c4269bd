/* A frame's layout, as .ARM.exidx or the code itself gives it. Neither needs expressions. */
#pragma once

#include "arch/unwinding.h"

#define PD_LAYOUT_REGISTERS 32

/* A register of the frame plus an offset, or the word that lies there. */
struct pd_place {
	bool is_known, is_loaded;
	u8 base;
	u32 offset; /* signed, and free to wrap */
};

struct pd_frame_layout {
	struct pd_place registers[PD_LAYOUT_REGISTERS]; /* the caller's; unknown if unchanged */
	struct pd_place return_address;
	bool is_signal_frame;
	bool awaits_frame_pointer; /* the prologue has yet to set it */
};

static inline struct pd_place pd_place_of(u8 base)
{
	return (struct pd_place){ .is_known = true, .base = base };
}

static inline struct pd_place pd_place_plus(struct pd_place place, u32 offset)
{
	place.is_known &= !place.is_loaded || !offset;
	place.offset += offset;
	return place;
}

static inline struct pd_place pd_word_at(struct pd_place address)
{
	address.is_known &= !address.is_loaded;
	address.is_loaded = true;
	return address;
}

static inline bool pd_same_place(struct pd_place first, struct pd_place second)
{
	return first.is_known && second.is_known && first.is_loaded == second.is_loaded &&
	       first.base == second.base && first.offset == second.offset;
}

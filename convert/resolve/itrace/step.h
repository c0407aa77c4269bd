/* What decoders make of a trace, whatever its kind. */
#pragma once

#include "arch/branch.h"
#include "format/model/capture.h"

enum pd_step_kind {
	PD_STEP_BLOCK,	   /* instructions that ran one after the other */
	PD_STEP_START,	   /* the flow is known from @ip on */
	PD_STEP_INTERRUPT, /* before the instruction at @ip */
	PD_STEP_GAP,
	PD_STEP_OPERATION, /* one that SPE sampled */
};

/* The bits of SPE's events packet. */
enum pd_spe_event {
	PD_SPE_L1D_ACCESS = 1 << 2,
	PD_SPE_L1D_MISS = 1 << 3,
	PD_SPE_TLB_ACCESS = 1 << 4,
	PD_SPE_TLB_MISS = 1 << 5,
	PD_SPE_NOT_TAKEN = 1 << 6,
	PD_SPE_MISPREDICTED = 1 << 7,
	PD_SPE_LLC_ACCESS = 1 << 8,
	PD_SPE_LLC_MISS = 1 << 9,
	PD_SPE_REMOTE_ACCESS = 1 << 10,
	PD_SPE_L2D_ACCESS = 1 << 19,
	PD_SPE_L2D_MISS = 1 << 20,
};

struct pd_step {
	u64 when;  /* its place among the records; see struct pd_sideband */
	u64 clock; /* the trace's own: the capture's time if it converts to that */
	u64 ip;
	u64 to; /* where a branch or an interrupt led, or 0; the address of SPE's data */
	s32 pid, tid, cpu;
	u8 kind;   /* enum pd_step_kind */
	u8 branch; /* enum pd_branch_type, of the last instruction if that was taken */
	u8 cpumode;
	u8 isa; /* enum pd_isa */
	union {
		bool is_abort; /* the interrupt is that of a transaction, which does not resume */
		struct {
			u64 cycles;
			u32 size, count;   /* in bytes, and in instructions */
			u16 counted_steps; /* how many @cycles is for, until they are shared out */
			u8 last_size;
		} block;
		struct {
			enum pd_gap cause;
			bool is_counted;    /* already, or as part of the one before */
			struct pd_dso *dso; /* whose code is missing, or NULL */
		} gap;
		struct {
			u64 phys_addr, data_src; /* the latter is 0 unless it loads or stores */
			u64 latencies;		 /* as a weight struct */
			u32 events;
		} operation;
	};
};

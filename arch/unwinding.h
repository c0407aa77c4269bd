/* What it takes to walk an architecture's stacks. Registers have perf's numbers. */
#pragma once

#include "arch/effects.h"

#define PD_NO_REGISTER UINT8_MAX

/* Registers whose numbers are consecutive both in DWARF and in perf. */
struct pd_register_run {
	u8 dwarf, perf, count;
};

/* What a frame pointer points at, in words from there. */
struct pd_frame_record {
	u8 fp;
	int next, return_address, cfa;
	bool is_back_chain; /* @next is the caller's stack pointer; the address lies from there */
};

/* Registers that the kernel saves side by side, @at bytes above a trampoline's stack pointer. */
struct pd_saved_run {
	u16 at;
	u8 first, count;
};

#define PD_SIGNAL_FRAME_RUNS 4

/* The code of a system call: an instruction that sets its number, and the trap. */
struct pd_system_call {
	const char *bytes;
	u8 size, first_size;
};

#define PD_SYSTEM_CALL(bytes, first_size)                                                          \
	{                                                                                          \
		bytes, sizeof(bytes) - 1, first_size                                               \
	}

/* Where the link register is in a sample whose stack the kernel walked. */
enum pd_recorded_link {
	PD_LINK_NOT_RECORDED,
	PD_LINK_BESIDE_CHAIN, /* among the user registers */
	PD_LINK_IN_CHAIN,     /* as its second address */
};

/* Each array ends at its first empty element. */
struct pd_unwinding {
	const struct pd_register_run *runs;
	u8 pc, sp;
	u8 link;	     /* where a call leaves its return address; 0 if on the stack */
	u8 cfa_above_sp;     /* how far the CFA lies above the caller's stack pointer */
	bool saves_below_sp; /* functions keep registers where a dump does not reach */
	bool signs_return_addresses;
	bool locals_above_record; /* so a frame record's @cfa is only the least that it can be */
	bool has_trampoline_in_vdso;
	enum pd_recorded_link recorded_link;
	/* For the few bytes before what may be a return address. */
	bool (*ends_with_call)(struct pd_code code);
	/* Likewise; only where the vdso, which is called so, keeps no frame records. */
	bool (*ends_with_indirect_call)(struct pd_code code);
	/* Only where compilers leave prologues, epilogues or whole functions undescribed. */
	struct pd_effect (*effect)(struct pd_code code);
	u32 preserved; /* with @effect: the registers that keep their values across a call */
	struct pd_frame_record frame_records[4];
	struct pd_saved_run signal_frames[3][PD_SIGNAL_FRAME_RUNS];
	/* What a C library has signal handlers return to, and the functions of threads. */
	struct pd_system_call sigreturns[7], exits[4];
};

static inline struct pd_code pd_code_tail(struct pd_code code, size_t size)
{
	code.bytes = pd_span_after(code.bytes, code.bytes.size - size);
	return code;
}

#include "arch/arch.h"

#include <elf.h>

static const char registers[] =
	"r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15 r16 r17 r18 r19 r20 r21 r22 r23 r24 "
	"r25 r26 r27 r28 r29 r30 r31 nip msr orig_r3 ctr link xer ccr softe trap dar dsisr sier "
	"mmcra mmcr0 mmcr1 mmcr2 mmcr3 sier2 sier3 pmc1 pmc2 pmc3 pmc4 pmc5 pmc6 sdar siar";

/* The link register has one number in .eh_frame, and another in older .debug_frame. */
static const struct pd_register_run powerpc_runs[] = {
	{ 0, 0, 32 }, { 65, 36, 1 }, { 108, 36, 1 }, { 0 }
};

/* bl, bcl, bclrl or bcctrl. */
static bool ends_with_call(struct pd_code code)
{
	if (code.bytes.size < 4)
		return false;
	u32 word = pd_load_u32(pd_code_tail(code, 4).bytes.data, code.order), opcode = word >> 26;

	return (word & 1) && (opcode == 16 || opcode == 18 || opcode == 19);
}

static const struct pd_unwinding ppc64_unwinding = {
	powerpc_runs,
	.pc = 32,
	.sp = 1,
	.link = 36,
	.saves_below_sp = true,
	.has_trampoline_in_vdso = true,
	.ends_with_call = ends_with_call,
	.recorded_link = PD_LINK_IN_CHAIN,
	.frame_records = { { .fp = 1, .return_address = 2, .is_back_chain = true } },
	/* Before the trampoline has dropped the handler's parameter area, and after. */
	.signal_frames = { { { 360, 0, 37 } }, { { 232, 0, 37 } } },
};

const struct pd_arch pd_arch_ppc64 = {
	.name = "ppc64",
	.uname_prefixes = { "ppc64", "powerpc64" },
	.elf_machine = EM_PPC64,
	.instruction_size = pd_instruction_size_powerpc,
	.compat_elf_machine = EM_PPC,
	.register_names = registers,
	.cache_line_size = 128,
	.has_descriptors = true,
	.unwinding = &ppc64_unwinding,
};

static const struct pd_unwinding ppc_unwinding = {
	powerpc_runs,
	.pc = 32,
	.sp = 1,
	.link = 36,
	.has_trampoline_in_vdso = true,
	.ends_with_call = ends_with_call,
	.recorded_link = PD_LINK_IN_CHAIN,
	.frame_records = { { .fp = 1, .return_address = 1, .is_back_chain = true } },
	/* Without a siginfo, and with one. */
	.signal_frames = { { { 96, 0, 37 } }, { { 400, 0, 37 } } },
};

const struct pd_arch pd_arch_ppc = {
	.name = "ppc",
	.uname_prefixes = { "ppc", "powerpc" },
	.elf_machine = EM_PPC,
	.instruction_size = pd_instruction_size_powerpc,
	.register_names = registers,
	.unwinding = &ppc_unwinding,
};

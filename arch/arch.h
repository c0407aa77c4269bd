/*
 * What differs between architectures. The table is chosen from the capture or from an ELF file,
 * never from the host. To add one: write its file here, and list it in arch.c.
 */
#pragma once

#include "arch/instructions.h"
#include "arch/unwinding.h"
#include "format/model/capture.h"

struct pd_plt_layout {
	u8 header_size, entry_size; /* both 0 if its PLT holds no code */
	u32 jump_slot, irelative;   /* the relocation types that have an entry */
	u8 short_entry_size;	    /* of stubs that cannot bind lazily, if those are shorter */
};

struct pd_arch {
	const char *name;
	const char *uname_prefixes[4];
	u16 elf_machine;
	u16 compat_elf_machine; /* of the 32-bit programs that it also runs, or 0 */
	/* In the order of perf's register numbers, separated by spaces; "-" skips a number. */
	const char *register_names;
	u64 register_masks[4]; /* those that perf samples here and nowhere else */
	size_t (*instruction_size)(struct pd_code code);
	u16 cache_line_size; /* where a capture does not say; 0 for the usual 64 */
	struct pd_plt_layout plt;
	const struct pd_unwinding *unwinding; /* or NULL */
	bool has_mapping_symbols; /* "$x", "$d" and the like mark kinds of bytes, not functions */
	bool has_thumb_bit;	  /* bit 0 of a function's address is an instruction set */
	bool has_descriptors;	  /* a function's symbol may point at a descriptor in .opd */
};

extern const struct pd_arch pd_arch_x86_64, pd_arch_i386, pd_arch_aarch64, pd_arch_arm,
	pd_arch_ppc64, pd_arch_ppc, pd_arch_s390, pd_arch_riscv, pd_arch_mips, pd_arch_loongarch,
	pd_arch_sparc64, pd_arch_sparc;

/* These return NULL for an architecture that we do not know. */
const struct pd_arch *pd_arch_of_capture(const struct pd_capture *capture);
const struct pd_arch *pd_arch_of_elf_machine(unsigned elf_machine);
const struct pd_arch *pd_arch_of_uname(const char *machine);
/* At the end: the one that was taken for want of the header's, or in spite of it; or NULL. */
const struct pd_arch *pd_assumed_arch(const struct pd_capture *capture, const char **reason);
/* For --arch. Fails the job if there is none of that name. */
bool pd_give_arch(struct pd_capture *capture, const char *name);
/* At the end, if the header names another. */
void pd_warn_of_overridden_arch(struct pd_capture *capture);

/* Whether the chains that the kernel walks need mending with it. @arch may be NULL. */
static inline bool pd_records_link_register(const struct pd_arch *arch)
{
	return arch && arch->unwinding && arch->unwinding->recorded_link;
}

/* Empty if @arch is NULL or has no name for the register. */
struct pd_span pd_register_name(const struct pd_arch *arch, unsigned number);
/* perf's number for a register of an @arch that can be unwound, or PD_NO_REGISTER. */
u8 pd_register_of_dwarf(const struct pd_arch *arch, u64 dwarf_number);

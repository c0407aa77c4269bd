#include "arch/arch.h"

/* Of two whose uname prefixes overlap, the longer comes first. */
static const struct pd_arch *const architectures[] = {
	&pd_arch_x86_64, &pd_arch_i386,	     &pd_arch_aarch64, &pd_arch_arm,
	&pd_arch_ppc64,	 &pd_arch_ppc,	     &pd_arch_s390,    &pd_arch_riscv,
	&pd_arch_mips,	 &pd_arch_loongarch, &pd_arch_sparc64, &pd_arch_sparc,
};

const struct pd_arch *pd_arch_of_elf_machine(unsigned elf_machine)
{
	for (size_t i = 0; i < PD_COUNT(architectures); i++)
		if (architectures[i]->elf_machine == elf_machine)
			return architectures[i];
	return NULL;
}

const struct pd_arch *pd_arch_of_uname(const char *machine)
{
	for (size_t i = 0; i < PD_COUNT(architectures); i++)
		for (const char *const *prefix = architectures[i]->uname_prefixes; *prefix;
		     prefix++)
			if (pd_starts_with(machine, *prefix))
				return architectures[i];
	return NULL;
}

static const struct pd_arch *arch_of_registers(u64 mask)
{
	for (size_t i = 0; mask && i < PD_COUNT(architectures); i++)
		for (const u64 *own = architectures[i]->register_masks; *own; own++)
			if (mask == *own)
				return architectures[i];
	return NULL;
}

static const struct pd_arch *arch_of_header(const struct pd_header *header)
{
	const struct pd_arch *arch = header->arch ? pd_arch_of_uname(header->arch->text) : NULL;

	return arch ? arch : pd_arch_of_elf_machine(header->elf_machine);
}

const struct pd_arch *pd_arch_of_capture(const struct pd_capture *capture)
{
	const struct pd_header *header = &capture->header;

	if (capture->given_elf_machine)
		return pd_arch_of_elf_machine(capture->given_elf_machine);
	return pd_header_names_arch(header) ? arch_of_header(header)
					    : arch_of_registers(header->regs_user);
}

void pd_warn_of_overridden_arch(struct pd_capture *capture)
{
	const struct pd_arch *recorded = arch_of_header(&capture->header);
	const struct pd_arch *used = pd_arch_of_capture(capture);

	if (recorded && used && recorded != used)
		pd_capture_warn(capture,
				"its header says %s, but it is read as %s by --arch; drop that "
				"option unless the header is wrong",
				recorded->name, used->name);
}

const struct pd_arch *pd_assumed_arch(const struct pd_capture *capture, const char **reason)
{
	const struct pd_arch *arch = pd_arch_of_capture(capture);

	*reason = capture->given_elf_machine ? "by --arch"
		  : arch		     ? "by the sampled registers"
					     : "by the mapped files";
	if (!capture->given_elf_machine && pd_header_names_arch(&capture->header))
		return NULL;
	return arch ? arch : pd_arch_of_elf_machine(capture->elf_machine_of_files);
}

bool pd_give_arch(struct pd_capture *capture, const char *name)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer names = { 0 };

	for (size_t i = 0; i < PD_COUNT(architectures); i++) {
		if (architectures[i] == pd_arch_of_uname(name)) {
			capture->given_elf_machine = architectures[i]->elf_machine;
			return true;
		}
		pd_buffer_join(&names, ", ", pd_span_of(architectures[i]->name), capture->job);
	}
	return pd_fail(
		capture->job, PD_BAD_USAGE,
		"--arch %s: pass what 'uname -m' said on the recording machine, or one of %s", name,
		pd_buffer_text(&names));
}

struct pd_span pd_register_name(const struct pd_arch *arch, unsigned number)
{
	const char *name = arch && arch->register_names ? arch->register_names : "";

	for (; number && *name; name++)
		number -= *name == ' ';
	return (struct pd_span){ (const u8 *)name, strcspn(name, " -") };
}

u8 pd_register_of_dwarf(const struct pd_arch *arch, u64 dwarf_number)
{
	for (const struct pd_register_run *run = arch->unwinding->runs; run->count; run++)
		if (dwarf_number - run->dwarf < run->count)
			return (u8)(run->perf + dwarf_number - run->dwarf);
	return PD_NO_REGISTER;
}

#include "format/model/dso.h"

static const struct {
	const char *name, *text;
} statuses[] = {
	[PD_SYMBOLS_UNNEEDED] = { "unneeded", "not needed" },
	[PD_SYMBOLS_DISABLED] = { "disabled", "turned off" },
	[PD_SYMBOLS_NOT_FOUND] = { "not_found", "no file found" },
	[PD_SYMBOLS_UNVERIFIED] = { "unverified", "not known to be the recorded one" },
	[PD_SYMBOLS_WRONG_ARCH] = { "wrong_arch", "for another architecture" },
	[PD_SYMBOLS_WRONG_BUILD] = { "wrong_build", "from another build" },
	[PD_SYMBOLS_STRIPPED] = { "stripped", "has no usable symbols" },
	[PD_SYMBOLS_LOADED] = { "loaded", "loaded" },
};

bool pd_dso_is_library(const struct pd_dso *dso)
{
	const char *name = dso->name->text;

	return dso->kind == PD_DSO_VDSO || pd_ends_with(name, ".so") || strstr(name, ".so.");
}

const char *pd_symbol_status_name(enum pd_symbol_status status)
{
	return statuses[status].name;
}

const char *pd_symbol_status_text(enum pd_symbol_status status)
{
	return statuses[status].text;
}

const char *pd_cpumode_name(enum pd_cpumode cpumode)
{
	static const char *const names[PD_CPUMODE_COUNT] = {
		"unknown", "kernel", "user", "hypervisor", "guest_kernel", "guest_user",
	};

	return names[cpumode];
}

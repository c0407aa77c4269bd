#include "format/model/stack_end.h"

static const struct {
	const char *name, *text;
} ends[PD_STACK_END_COUNT] = {
	[PD_STACK_COMPLETE] = { "complete", "reached their outermost frame" },
	[PD_STACK_NO_DUMP] = { "no_dump", "had an empty dump" },
	[PD_STACK_DUMP_TOO_SHORT] = { "dump_too_short",
				      "outgrew the dump (record with --call-graph dwarf,65528)" },
	[PD_STACK_NO_FILE] = { "no_file", "reached code whose file is missing (pass --symfs DIR)" },
	[PD_STACK_NO_RULE] = { "no_rule", "reached code without call frame information" },
	[PD_STACK_BAD_RULE] = { "bad_rule", "met call frame information that cannot be followed" },
	[PD_STACK_NO_REGISTER] = { "no_register", "needed a register that was not recorded" },
	[PD_STACK_UNMAPPED] = { "unmapped", "led to an address where nothing was mapped" },
	[PD_STACK_UNKNOWN_ARCH] = { "unknown_arch",
				    "are of an architecture that pdconv cannot unwind" },
	[PD_STACK_NO_DEFERRED] = { "no_deferred", "never got their deferred user part" },
	[PD_STACK_RETURNED] = { "returned", "were sampled just as their function had returned" },
	[PD_STACK_NO_ARCH] = { "no_arch", "are of an architecture that neither the capture nor its "
					  "files tell (pass --symfs DIR, or --arch NAME)" },
};

const char *pd_stack_end_name(enum pd_stack_end end)
{
	return ends[end].name;
}

const char *pd_stack_end_text(enum pd_stack_end end)
{
	return ends[end].text;
}

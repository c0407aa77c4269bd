#include "convert/cli/shared_options.h"
#include "readers/symbols/dsos.h"

#define AT(field) offsetof(struct pd_symbol_options, field)

/* clang-format off */
const struct cli_option cli_symbol_options[] = {
	{ "symfs", 0, CLI_TEXT, AT(symfs), "DIR", "the recording machine's files are under DIR" },
	{ "kallsyms", 0, CLI_TEXT, AT(kallsyms), "FILE", "its /proc/kallsyms, plain or gzipped" },
	{ "vmlinux", 'k', CLI_TEXT, AT(vmlinux), "FILE", "its kernel image" },
	{ "buildid-dir", 0, CLI_TEXT, AT(buildid_dir), "DIR", "perf's build-id cache (default ~/.debug)" },
	{ "debuginfod", 0, CLI_FLAG, AT(debuginfod), NULL, "ask the servers in $DEBUGINFOD_URLS" },
	{ "inline", 0, CLI_FLAG, AT(inlines), NULL, "add the frames of inlined functions" },
	{ "srcline", 0, CLI_FLAG, AT(source_lines), NULL, "add source files and lines" },
	{ "no-symbols", 0, CLI_FLAG, AT(no_symbols), NULL, "look up no symbols" },
	{ "no-demangle", 0, CLI_FLAG, AT(no_demangle), NULL, "leave C++ and Rust names as they are" },
	{ 0 },
};
/* clang-format on */

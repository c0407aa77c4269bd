#include "convert/cli/session.h"

#define IN_SESSION(field) offsetof(struct cli_session, field)
#define IN_FILTER(kind) offsetof(struct pd_filter_options, lists[PD_FILTER_##kind])
#define IN_SYMBOLS(field) offsetof(struct pd_symbol_options, field)
#define IN_WRITE(field) offsetof(struct pd_write_options, field)

/* clang-format off */
const struct cli_option cli_basic_options[] = {
	{ "output", 'o', CLI_TEXT, IN_SESSION(destination.path), "FILE",
	  "write here; add .gz or .zst to compress" },
	{ "format", 'f', CLI_TEXT, IN_SESSION(destination.format), "FORMAT",
	  "the format, if not that of FILE's extension" },
	{ "inputs-from", 0, CLI_MANY, IN_SESSION(input_lists), "FILE",
	  "more inputs, one on each line" },
	{ "quiet", 'q', CLI_FLAG, IN_SESSION(is_quiet), NULL, "no warnings and no progress bar" },
	{ "jobs", 'j', CLI_NUMBER, IN_SESSION(read.jobs), "N", "use at most N threads" },
	{ "memory-limit", 0, CLI_SIZE, IN_SESSION(read.memory_limit), "SIZE",
	  "for putting records in order (default 6M)" },
	{ "memory-budget", 0, CLI_SIZE, IN_SESSION(read.memory_budget), "SIZE",
	  "give up past this much memory in all (default 8G)" },
	{ "arch", 0, CLI_TEXT, IN_SESSION(read.resolver.arch), "NAME",
	  "the recording machine's, in place of the header's" },
	{ "data-src-layout", 0, CLI_CHOICE, IN_SESSION(read.resolver.data_src_layout),
	  "auto|canonical|mirrored", "how to read data_src" },
	/* As in perf. */
	{ "input", 'i', CLI_TEXT, IN_SESSION(input), "INPUT", NULL },
	{ "to-json", 0, CLI_TEXT, IN_SESSION(json_path), "FILE", NULL },
	{ "stdio", 0, CLI_IGNORED, 0, NULL, NULL },
	{ "force", 0, CLI_IGNORED, 0, NULL, NULL },
	{ 0 },
};

/* These change what is read, so check has none of them. */
const struct cli_option cli_content_options[] = {
	{ "redact", 0, CLI_FLAG, IN_SESSION(read.redact), NULL,
	  "leave out the host, command lines, directories and memory" },
	{ "off-cpu", 0, CLI_FLAG, IN_SESSION(read.resolver.off_cpu), NULL,
	  "add a sample for each wait, as the event offcpu-time" },
	{ 0 },
};

const struct cli_option cli_filter_options[] = {
	{ "event", 0, CLI_LIST, IN_FILTER(EVENT), "NAMES", "only these events" },
	{ "comm", 0, CLI_LIST, IN_FILTER(COMM), "NAMES", "only threads with these names" },
	{ "comms", 0, CLI_LIST, IN_FILTER(COMM), "NAMES", NULL },
	{ "dso", 0, CLI_LIST, IN_FILTER(DSO), "NAMES", "only samples in these objects" },
	{ "dsos", 0, CLI_LIST, IN_FILTER(DSO), "NAMES", NULL },
	{ "symbol", 0, CLI_LIST, IN_FILTER(SYMBOL), "NAMES", "only samples in these functions" },
	{ "symbols", 'S', CLI_LIST, IN_FILTER(SYMBOL), "NAMES", NULL },
	{ "pid", 0, CLI_LIST, IN_FILTER(PID), "LIST", "only these processes" },
	{ "tid", 0, CLI_LIST, IN_FILTER(TID), "LIST", "only these threads" },
	{ "cpu", 'C', CLI_LIST, IN_FILTER(CPU), "LIST", "only these CPUs, such as 0,4-7" },
	{ "time", 0, CLI_TEXT, IN_FILTER(TIME), "START,END", "only these seconds; +1,+2 are elapsed" },
	{ 0 },
};

const struct cli_option cli_symbol_options[] = {
	{ "symfs", 0, CLI_TEXT, IN_SYMBOLS(symfs), "DIR", "the recording machine's files are under DIR" },
	{ "kallsyms", 0, CLI_TEXT, IN_SYMBOLS(kallsyms), "FILE", "its /proc/kallsyms, plain or gzipped" },
	{ "vmlinux", 'k', CLI_TEXT, IN_SYMBOLS(vmlinux), "FILE", "its kernel image" },
	{ "buildid-dir", 0, CLI_TEXT, IN_SYMBOLS(buildid_dir), "DIR", "perf's build-id cache (default ~/.debug)" },
	{ "debuginfod", 0, CLI_FLAG, IN_SYMBOLS(debuginfod), NULL, "ask the servers in $DEBUGINFOD_URLS" },
	{ "inline", 0, CLI_FLAG, IN_SYMBOLS(inlines), NULL, "add the frames of inlined functions" },
	{ "srcline", 0, CLI_FLAG, IN_SYMBOLS(source_lines), NULL, "add source files and lines" },
	{ "no-symbols", 0, CLI_FLAG, IN_SYMBOLS(no_symbols), NULL, "look up no symbols" },
	{ "signatures", 0, CLI_FLAG, IN_SYMBOLS(signatures), NULL, "keep C++ parameters, so overloads stay apart" },
	{ "no-demangle", 0, CLI_FLAG, IN_SYMBOLS(no_demangle), NULL, "leave C++ and Rust names as they are" },
	{ 0 },
};

const struct cli_option cli_sample_options[] = {
	{ "fields", 'F', CLI_LIST, IN_WRITE(fields), "NAMES", "these keys or columns, in this order" },
	{ "label", 0, CLI_MANY, IN_WRITE(labels), "KEY=VALUE", "add a constant key or column" },
	{ "ns", 0, CLI_FLAG, IN_WRITE(nanoseconds), NULL, "script: times to the nanosecond" },
	{ "hide-call-graph", 'G', CLI_FLAG, IN_WRITE(hide_call_graph), NULL, "script: no callchains" },
	{ "show-mmap-events", 0, CLI_FLAG, IN_WRITE(show_mmap_events), NULL, "script: mappings too" },
	{ 0 },
};

const struct cli_option cli_csv_options[] = {
	{ "separator", 0, CLI_TEXT, IN_WRITE(separator), "CHAR", "between cells; ';' gives decimal commas" },
	{ "bom", 0, CLI_FLAG, IN_WRITE(bom), NULL, "start with the mark that tells Excel it is UTF-8" },
	{ "csv-verbatim", 0, CLI_FLAG, IN_WRITE(csv_verbatim), NULL,
	  "no ' before text that looks like a formula" },
	{ 0 },
};

const struct cli_option cli_perf_options[] = {
	{ "endian", 0, CLI_CHOICE, IN_WRITE(endian), "little|big|keep", "the byte order (default little)" },
	{ "compress", 'z', CLI_FLAG, IN_WRITE(compress_records), NULL, "compress as perf record -z does" },
	{ "compat", 0, CLI_FLAG, IN_WRITE(compat), NULL, "leave out what perf 6.1 would refuse" },
	{ "embed-symbols", 0, CLI_FLAG, IN_WRITE(embed_symbols), NULL,
	  "store the symbols that it needs inside it" },
	{ 0 },
};
/* clang-format on */

#include "convert/cli/session.h"

#define IN_SESSION(field) offsetof(struct cli_session, field)
#define IN_FILTER(kind) offsetof(struct pd_filter_options, lists[PD_FILTER_##kind])

/* clang-format off */
const struct cli_option cli_basic_options[] = {
	{ "output", 'o', CLI_TEXT, IN_SESSION(destination.path), "FILE",
	  "write here; add .gz or .zst to compress" },
	{ "format", 'f', CLI_TEXT, IN_SESSION(destination.format), "FORMAT",
	  "the format, if not that of FILE's extension" },
	{ "quiet", 'q', CLI_FLAG, IN_SESSION(is_quiet), NULL, "no warnings and no progress bar" },
	{ "jobs", 'j', CLI_NUMBER, IN_SESSION(read.jobs), "N", "use at most N threads" },
	{ "memory-limit", 0, CLI_SIZE, IN_SESSION(read.memory_limit), "SIZE",
	  "for putting records in order (default 6M)" },
	{ "memory-budget", 0, CLI_SIZE, IN_SESSION(read.memory_budget), "SIZE",
	  "give up past this much memory in all (default 8G)" },
	{ "data-src-layout", 0, CLI_CHOICE, IN_SESSION(read.resolver.data_src_layout),
	  "auto|canonical|mirrored", "how to read data_src" },
	/* As in perf. */
	{ "input", 'i', CLI_TEXT, IN_SESSION(input), "INPUT", NULL },
	{ "to-json", 0, CLI_TEXT, IN_SESSION(json_path), "FILE", NULL },
	{ "stdio", 0, CLI_IGNORED, 0, NULL, NULL },
	{ "force", 0, CLI_IGNORED, 0, NULL, NULL },
	{ 0 },
};

const struct cli_option cli_filter_options[] = {
	{ "event", 0, CLI_LIST, IN_FILTER(EVENT), "NAMES", "only these events" },
	{ "comm", 0, CLI_LIST, IN_FILTER(COMM), "NAMES", "only threads with these names" },
	{ "comms", 0, CLI_LIST, IN_FILTER(COMM), "NAMES", NULL },
	{ "dso", 0, CLI_LIST, IN_FILTER(DSO), "NAMES", "only samples in these objects" },
	{ "dsos", 0, CLI_LIST, IN_FILTER(DSO), "NAMES", NULL },
	{ "pid", 0, CLI_LIST, IN_FILTER(PID), "LIST", "only these processes" },
	{ "tid", 0, CLI_LIST, IN_FILTER(TID), "LIST", "only these threads" },
	{ "cpu", 'C', CLI_LIST, IN_FILTER(CPU), "LIST", "only these CPUs, such as 0,4-7" },
	{ "time", 0, CLI_TEXT, IN_FILTER(TIME), "START,END", "only these timestamps, in seconds" },
	{ 0 },
};
/* clang-format on */

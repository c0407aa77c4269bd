#include "convert/cli/session.h"

#define AT(field) offsetof(struct pd_itrace_options, field)

/* clang-format off */
const struct cli_option cli_itrace_options[] = {
	{ "itrace", 0, CLI_TEXT, AT(spec), "[=SPEC]", "decode one, with perf's SPEC such as i1000i or b" },
	{ "no-itrace", 0, CLI_FLAG, AT(is_off), NULL, "do not, even if it is all that was sampled" },
	{ 0 },
};
/* clang-format on */

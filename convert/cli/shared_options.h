/* The option tables that several commands use. */
#pragma once

#include "convert/cli/options.h"

extern const struct cli_option cli_basic_options[];  /* into struct cli_session */
extern const struct cli_option cli_filter_options[]; /* into struct pd_filter_options */
extern const struct cli_option cli_symbol_options[]; /* into struct pd_symbol_options */
/* Into struct pd_write_options. */
extern const struct cli_option cli_sample_options[], cli_csv_options[], cli_perf_options[];

#include "convert/cli/shared_options.h"
#include "writers/options.h"

#define AT(field) offsetof(struct pd_write_options, field)

/* clang-format off */
const struct cli_option cli_sample_options[] = {
	{ "fields", 'F', CLI_LIST, AT(fields), "NAMES", "these keys or columns, in this order" },
	{ "label", 0, CLI_MANY, AT(labels), "KEY=VALUE", "add a constant key or column" },
	{ 0 },
};

const struct cli_option cli_csv_options[] = {
	{ "separator", 0, CLI_TEXT, AT(separator), "CHAR", "between cells; ';' gives decimal commas" },
	{ "bom", 0, CLI_FLAG, AT(bom), NULL, "start with the mark that tells Excel it is UTF-8" },
	{ "csv-verbatim", 0, CLI_FLAG, AT(csv_verbatim), NULL,
	  "no ' before text that looks like a formula" },
	{ 0 },
};

const struct cli_option cli_perf_options[] = {
	{ "endian", 0, CLI_CHOICE, AT(endian), "little|big|keep", "the byte order (default little)" },
	{ "compress", 'z', CLI_FLAG, AT(compress_records), NULL, "compress as perf record -z does" },
	{ "compat", 0, CLI_FLAG, AT(compat), NULL, "leave out what perf 6.1 would refuse" },
	{ "embed-symbols", 0, CLI_FLAG, AT(embed_symbols), NULL,
	  "store the symbols that it needs inside it" },
	{ 0 },
};
/* clang-format on */

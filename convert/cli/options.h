/* Command-line options as tables, from which both the parsing and --help follow. */
#pragma once

#include "format/base/job.h"
#include "format/base/list.h"

#include <stdio.h>

/* What an option stores, and so the type of its field. */
enum cli_option_kind {
	CLI_FLAG,   /* bool */
	CLI_TEXT,   /* const char * */
	CLI_LIST,   /* const char *; repeating it adds to the list, after a comma */
	CLI_MANY,   /* struct pd_texts; one for each time that it is given */
	CLI_WORDS,  /* struct pd_texts; its value, and the operands that follow it */
	CLI_NUMBER, /* unsigned */
	CLI_SIZE,   /* size_t, with K, M or G */
	CLI_REAL,   /* double, with or without a '%' */
	CLI_CHOICE, /* an enum: the index of the word in the argument's "a|b|c" */
	CLI_IGNORED,
};

struct cli_option {
	const char *name;
	char letter; /* or 0 */
	enum cli_option_kind kind;
	size_t offset;	      /* of its field, in the group's struct */
	const char *argument; /* its name in the help; in brackets if it is optional */
	const char *help;     /* NULL for another spelling, which is not listed */
};

struct cli_option_group {
	const char *title;
	const struct cli_option *options; /* the last has a NULL name */
	void *values;
};

/* It starts zeroed, and owns whatever the parsed values point at. */
struct cli_arguments {
	struct pd_texts operands;
	bool ends_at_operand; /* set beforehand if the first operand starts a command of its own */
	bool wants_help;
	struct pd_arena storage;
};

/* @groups ends with a NULL title. An optional argument that is left out is stored as "". */
bool cli_parse_options(int argc, char **argv, const struct cli_option_group *groups,
		       struct cli_arguments *arguments, struct pd_job *job);
/* Lists of words are in the arguments' storage, so they grow by this and not by pd_push(). */
bool cli_add_word(struct cli_arguments *arguments, struct pd_texts *words, const char *word,
		  struct pd_job *job);
void cli_arguments_free(struct cli_arguments *arguments);
void cli_print_options(const struct cli_option_group *groups);

extern const struct cli_option cli_basic_options[];   /* into struct cli_session */
extern const struct cli_option cli_content_options[]; /* the same */
extern const struct cli_option cli_filter_options[];  /* into struct pd_filter_options */
extern const struct cli_option cli_symbol_options[];  /* into struct pd_symbol_options */
/* Into struct pd_write_options. */
extern const struct cli_option cli_sample_options[], cli_csv_options[], cli_perf_options[];

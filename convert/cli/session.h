/* What every command goes through: options in; then input, output, messages and exit status. */
#pragma once

#include "convert/cli/options.h"
#include "convert/cli/terminal.h"
#include "convert/convert.h"
#include "convert/pipeline.h"

enum cli_status {
	CLI_DONE,
	CLI_DIFFERENT,
	CLI_FAILED,
	CLI_DAMAGED,
};

struct cli_session;

struct cli_command {
	const char *name;
	const char *usage, *summary;
	const char *examples;
	enum pd_content content;
	const char *default_format;
	/* False after a failure, or when it has only shown its help. */
	bool (*run)(struct cli_session *session);
};

struct cli_session {
	const struct cli_command *command;
	int argc;
	char **argv;
	struct pd_job job;

	struct cli_arguments arguments;
	const char *input, *json_path;
	struct pd_texts input_lists;
	struct pd_read_options read;
	struct pd_output_options destination;
	bool is_quiet;

	struct cli_progress_bar progress_bar;
	struct pd_pipeline *pipeline;
	const struct pd_writer *writer;
	struct pd_target target;
	enum cli_status status; /* if nothing fails */
};

extern const struct cli_option cli_itrace_options[]; /* into struct pd_itrace_options */

/* The groups of options that every command that reads samples has. */
#define CLI_READING_OPTIONS(session)                                                               \
	{ "Hardware traces", cli_itrace_options, &(session)->read.resolver.itrace },               \
		{ "Filters", cli_filter_options, &(session)->read.resolver.filter },               \
	{                                                                                          \
		"Symbols", cli_symbol_options, &(session)->read.resolver.symbols                   \
	}

/* Parses the arguments by @groups, or shows the help. */
bool cli_parse(struct cli_session *session, const struct cli_option_group *groups);
/* Chooses the writer and opens the output, which becomes real in cli_commit(). */
bool cli_open_output(struct cli_session *session);
/* For a command that reads its inputs as one: opens them and the output, and fills in @target. */
bool cli_open(struct cli_session *session);
bool cli_write_document(struct cli_session *session, const struct pd_document *document);
bool cli_commit(struct cli_session *session);

/* Prints warnings and damage, and takes damage into the exit status. */
void cli_report_notes(struct cli_session *session, const char *subject,
		      const struct pd_notes *notes);

/* Runs a command, cleans up, and returns the exit status. */
int cli_run(const struct cli_command *command, int argc, char **argv);

/* The one that needs no name. */
extern const struct cli_command cli_convert;

/* NULL if there is none. */
const struct cli_command *cli_command_named(const char *name);
void cli_print_commands(FILE *stream);

#include "convert/cli/inputs.h"

#include "format/base/files.h"
#include "format/base/text.h"

#include <unistd.h>

#define DEFAULT_INPUT "perf.data"

static bool add_input(struct cli_session *session, const char *path)
{
	return cli_add_word(&session->arguments, &session->arguments.operands, path, &session->job);
}

static struct pd_span unwrap(const char *line)
{
	struct pd_span text = pd_trim(line, line + strlen(line));
	bool is_quoted = text.size > 2 && text.data[0] == '"' && text.data[text.size - 1] == '"';

	return is_quoted ? (struct pd_span){ text.data + 1, text.size - 2 } : text;
}

/* Blanks and quotes around a path are the editor's or the shell's, unless a file is so named. */
static bool add_listed(struct cli_session *session, char *line)
{
	struct pd_job *job = &session->job;

	if (pd_starts_with(line, PD_BYTE_ORDER_MARK))
		line += strlen(PD_BYTE_ORDER_MARK);
	line[strcspn(line, "\r\n")] = 0;
	struct pd_span path = access(line, F_OK) ? unwrap(line) : pd_span_of(line);
	const struct pd_name *name = path.size ? pd_intern(job, path) : NULL;

	return name ? add_input(session, name->text) : !pd_failed(job);
}

static bool read_list(struct cli_session *session, const char *path)
{
	struct pd_job *job = &session->job;
	FILE *file = pd_is_standard_stream(path) ? stdin : fopen(path, "re");
	char *line = NULL;
	size_t room = 0;

	if (!file)
		return pd_fail_errno(job, "cannot open %s", path);
	for (ssize_t size; !pd_failed(job) && (size = getline(&line, &room, file)) > 0;)
		if (strlen(line) < (size_t)size || strcspn(line, "\r") + 2 < (size_t)size)
			pd_fail(job, PD_BAD_USAGE,
				"--inputs-from %s: expected a path on each line; save it as UTF-8, "
				"with line feeds and not the NULs of -print0",
				path);
		else
			add_listed(session, line);
	if (!pd_failed(job) && !feof(file))
		pd_set_failure_errno(job, "cannot read %s", path);
	free(line);
	if (file != stdin)
		fclose(file);
	return !pd_failed(job) && pd_check_output_spares(session->destination.path, path, job);
}

/* As in 'pdconv in.data out.json'. */
static bool is_meant_as_output(const struct cli_session *session, const char *path)
{
	const struct pd_writer *writer = pd_writer_for_path(path);

	return !session->destination.path && writer && !writer->open_records;
}

bool cli_gather_inputs(struct cli_session *session)
{
	struct pd_texts *inputs = &session->arguments.operands;
	struct pd_job *job = &session->job;

	if (inputs->count + !!session->input == 2 &&
	    is_meant_as_output(session, inputs->items[inputs->count - 1]))
		return pd_fail(job, PD_BAD_USAGE,
			       "'%s' is named like an output, and an output needs -o",
			       inputs->items[inputs->count - 1]);
	if (session->input && !add_input(session, session->input))
		return false;
	pd_for_each(list, &session->input_lists)
		if (!read_list(session, *list))
			return false;
	if (!inputs->count && session->input_lists.count)
		return pd_fail(job, PD_BAD_USAGE, "--inputs-from %s: it lists no input",
			       session->input_lists.items[0]);
	/* As in perf. */
	if (!inputs->count && (session->json_path || !access(DEFAULT_INPUT, F_OK)) &&
	    !add_input(session, DEFAULT_INPUT))
		return false;
	if (!inputs->count)
		return pd_fail(job, PD_BAD_USAGE, "no input; usage: pdconv %s",
			       session->command->usage);
	session->input = inputs->items[0];
	pd_for_each(input, inputs)
		if (!pd_check_output_spares(session->destination.path, *input, job))
			return false;
	return true;
}

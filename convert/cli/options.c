#include "convert/cli/options.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>

#define MAX_OPTIONS 128
#define FIRST_LONG_CODE 256
#define HELP_COLUMN 26

/* The tables in getopt's terms. */
struct parser {
	struct option longs[MAX_OPTIONS + 1];
	char letters[3 * MAX_OPTIONS];
	const struct cli_option *options[MAX_OPTIONS];
	void *fields[MAX_OPTIONS];
	int count;
	struct cli_arguments *arguments;
	struct pd_texts *words; /* of the last CLI_WORDS option, or NULL */
	struct pd_job *job;
};

static void add_option(struct parser *parser, const struct cli_option *option, void *values)
{
	int takes = !option->argument	       ? no_argument
		    : *option->argument == '[' ? optional_argument
					       : required_argument;

	parser->longs[parser->count] =
		(struct option){ option->name, takes, NULL, FIRST_LONG_CODE + parser->count };
	parser->options[parser->count] = option;
	parser->fields[parser->count++] = (char *)values + option->offset;
	if (option->letter)
		snprintf(strchr(parser->letters, 0), 4, "%c%.*s", option->letter, takes, "::");
}

bool cli_add_word(struct cli_arguments *arguments, struct pd_texts *words, const char *word,
		  struct pd_job *job)
{
	if (words->count == words->capacity) {
		const char **grown = pd_arena_alloc(&arguments->storage,
						    (2 * words->count + 4) * sizeof(*grown), job);

		if (!grown)
			return false;
		for (size_t i = 0; i < words->count; i++)
			grown[i] = words->items[i];
		*words = (struct pd_texts){ grown, words->count, 2 * words->count + 4 };
	}
	words->items[words->count++] = word;
	return true;
}

static bool add_to_list(struct parser *parser, const char **list, const char *text)
{
	size_t size = (*list ? strlen(*list) : 0) + strlen(text) + 2;
	char *joined = pd_arena_alloc(&parser->arguments->storage, size, parser->job);

	if (!joined)
		return false;
	snprintf(joined, size, "%s%s%s", *list ? *list : "", *list ? "," : "", text);
	*list = joined;
	return true;
}

static bool parse_number(const char *text, unsigned *number)
{
	u64 parsed;
	bool is_valid = pd_parse_unsigned(pd_span_of(text), &parsed) && parsed <= UINT_MAX;

	*number = (unsigned)parsed;
	return is_valid;
}

static bool parse_size(const char *text, size_t *size)
{
	struct pd_span digits = { (const u8 *)text, strspn(text, "0123456789") };
	const char *units = "kmg", *suffix = text + digits.size;
	const char *unit = *suffix ? strchr(units, *suffix | 0x20) : NULL;
	u64 count;

	suffix += unit != NULL;
	return pd_parse_unsigned(digits, &count) &&
	       (!*suffix || !strcasecmp(suffix, "b") || !strcasecmp(suffix, "ib")) &&
	       !__builtin_mul_overflow(count, unit ? PD_BIT(10 * (unit - units + 1)) : 1, size);
}

static bool parse_real(const char *text, double *real)
{
	char *end;

	*real = strtod(text, &end);
	return end != text && (!*end || !strcmp(end, "%")) && isfinite(*real) && *real >= 0;
}

static bool parse_choice(const char *text, const char *choices, unsigned *index)
{
	for (*index = 0;; ++*index) {
		size_t length = strcspn(choices, "|");

		if (length == strlen(text) && !strncmp(choices, text, length))
			return true;
		if (!choices[length])
			return false;
		choices += length + 1;
	}
}

static bool store(struct parser *parser, const struct cli_option *option, void *field,
		  const char *text)
{
	const char *expected = NULL;

	switch (option->kind) {
	case CLI_FLAG:
		return *(bool *)field = true;
	case CLI_TEXT:
		*(const char **)field = text;
		return true;
	case CLI_LIST:
		return add_to_list(parser, field, text);
	case CLI_MANY:
		return cli_add_word(parser->arguments, field, text, parser->job);
	case CLI_WORDS:
		parser->words = field;
		return cli_add_word(parser->arguments, field, text, parser->job);
	case CLI_NUMBER:
		expected = parse_number(text, field) ? NULL : "a whole number";
		break;
	case CLI_SIZE:
		expected = parse_size(text, field) ? NULL : "a size, such as 64M";
		break;
	case CLI_REAL:
		expected = parse_real(text, field) ? NULL : "a number, such as 2.5";
		break;
	case CLI_CHOICE:
		expected = parse_choice(text, option->argument, field) ? NULL : option->argument;
		break;
	case CLI_IGNORED:
		break;
	}
	return !expected || pd_fail(parser->job, PD_BAD_USAGE, "--%s %s: expected %s", option->name,
				    text, expected);
}

static bool take_option(struct parser *parser, int code, const char *word)
{
	if (code == 1)
		return cli_add_word(parser->arguments,
				    parser->words ? parser->words : &parser->arguments->operands,
				    optarg, parser->job);
	if (code == ':')
		return pd_fail(parser->job, PD_BAD_USAGE, "%s needs a value", word);
	for (int i = 0; i < parser->count; i++)
		if (code == FIRST_LONG_CODE + i || code == parser->options[i]->letter)
			return store(parser, parser->options[i], parser->fields[i],
				     optarg ? optarg : "");
	if (optopt && optopt < FIRST_LONG_CODE)
		return pd_fail(parser->job, PD_BAD_USAGE, "there is no option -%c; see --help",
			       optopt);
	return pd_fail(parser->job, PD_BAD_USAGE, "there is no option %s; see --help", word);
}

/* getopt accepts any unique prefix, which a later release's new option could make ambiguous. */
static bool is_abbreviated(const struct parser *parser, int code, const char *word)
{
	return code >= FIRST_LONG_CODE &&
	       strcspn(word + 2, "=") != strlen(parser->longs[code - FIRST_LONG_CODE].name);
}

/* musl's getopt stops at a lone "-", where glibc's returns it like any operand. */
static int next_option(const struct parser *parser, int argc, char **argv, int at)
{
	int code = getopt_long(argc, argv, parser->letters, parser->longs, NULL);

	if (code != -1 || optind != at || at >= argc || parser->arguments->ends_at_operand)
		return code;
	optarg = argv[optind++];
	return 1;
}

bool cli_parse_options(int argc, char **argv, const struct cli_option_group *groups,
		       struct cli_arguments *arguments, struct pd_job *job)
{
	static const struct cli_option help = {
		"help", 'h', CLI_FLAG, .offset = offsetof(struct cli_arguments, wants_help)
	};
	struct parser parser = { .letters = "-:", .arguments = arguments, .job = job };

	if (arguments->ends_at_operand)
		parser.letters[0] = '+';
	add_option(&parser, &help, arguments);
	for (; groups->title; groups++)
		for (const struct cli_option *option = groups->options; option->name; option++)
			add_option(&parser, option, groups->values);
	for (int at = 1, code; (code = next_option(&parser, argc, argv, at)) != -1; at = optind) {
		if (is_abbreviated(&parser, code, argv[at]))
			return pd_fail(job, PD_BAD_USAGE,
				       "there is no option %s; did you mean --%s?", argv[at],
				       parser.longs[code - FIRST_LONG_CODE].name);
		if (!take_option(&parser, code, argv[at]))
			return false;
	}
	while (optind < argc)
		if (!cli_add_word(arguments, &arguments->operands, argv[optind++], job))
			return false;
	return true;
}

void cli_arguments_free(struct cli_arguments *arguments)
{
	pd_arena_free(&arguments->storage);
}

static void print_option(const struct cli_option *option)
{
	const char *argument = option->argument ? option->argument : "";
	int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");

	width += printf("--%s%s%s", option->name, *argument && *argument != '[' ? " " : "",
			argument);
	if (width + 2 > HELP_COLUMN)
		width = printf("\n") - 1;
	printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

void cli_print_options(const struct cli_option_group *groups)
{
	for (const char *last_title = ""; groups->title; last_title = groups++->title) {
		if (strcmp(groups->title, last_title) != 0)
			printf("\n%s:\n", groups->title);
		for (const struct cli_option *option = groups->options; option->name; option++)
			if (option->help)
				print_option(option);
	}
}

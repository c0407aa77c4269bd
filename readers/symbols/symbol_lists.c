#include "readers/symbols/symbol_lists.h"

#include "format/base/text.h"

#include <unistd.h>
#include <zlib.h>

#define LONGEST_LINE 16384

/* gzip shrinks a real list about fivefold. */
#define LARGEST_RATIO 32
#define SIZE_AT_ANY_RATIO (16 << 20)

struct lines {
	gzFile file;
	unsigned long number;
	z_off_t size_allowed;
	bool is_unfinished; /* the latest line had no end */
	struct pd_job *job;
	char text[LONGEST_LINE];
};

static bool open_lines(struct lines *lines, int fd, struct pd_job *job)
{
	lines->number = 0;
	lines->is_unfinished = false;
	lines->size_allowed = SIZE_AT_ANY_RATIO;
	lines->job = job;
	lines->file = gzdopen(fd, "r");
	if (lines->file)
		return !gzbuffer(lines->file, 65536);
	close(fd);
	return pd_no_memory(job);
}

static bool is_blank(char character)
{
	return character == ' ' || character == '\t' || character == '\r' || character == '\n';
}

static bool is_within_limit(struct lines *lines)
{
	if (gztell(lines->file) <= lines->size_allowed)
		return true;
	z_off_t stored = gzoffset(lines->file); /* unknown for a pipe */

	lines->size_allowed =
		stored < 0 ? gztell(lines->file) + SIZE_AT_ANY_RATIO : LARGEST_RATIO * stored;
	return gztell(lines->file) <= lines->size_allowed ||
	       pd_fail(lines->job, PD_BAD_INPUT,
		       "a gzipped list of symbols expands past the limit of %d times its size; if "
		       "you trust it, unpack it first",
		       LARGEST_RATIO);
}

/* The next line that is not empty, without blanks at its ends; NULL at the end. */
static const char *next_line(struct lines *lines)
{
	for (char *line; is_within_limit(lines) &&
			 (line = gzgets(lines->file, lines->text, sizeof(lines->text)));) {
		char *end = line + strlen(line);

		lines->is_unfinished = end > line && end[-1] != '\n';
		if (!lines->number++ && pd_starts_with(line, PD_BYTE_ORDER_MARK))
			line += strlen(PD_BYTE_ORDER_MARK);
		while (end > line && is_blank(end[-1]))
			*--end = 0;
		while (is_blank(*line))
			line++;
		if (*line)
			return line;
	}
	return NULL;
}

/* False if the file could not be read to its end. */
static bool close_lines(struct lines *lines, struct pd_job *job)
{
	int status;

	gzerror(lines->file, &status);
	gzclose(lines->file);
	return status == Z_MEM_ERROR ? pd_no_memory(job) : status == Z_OK;
}

/* Takes a hexadecimal number and the blanks after it. Several times faster than strtoull. */
static bool take_hex(const char **text, u64 *number)
{
	const char *next = *text + (pd_starts_with(*text, "0x") ? 2 : 0), *start = next;

	for (*number = 0;; next++) {
		unsigned digit = (u8)*next - (unsigned)'0', letter = ((u8)*next | 0x20U) - 'a';

		if (digit > 9 && letter > 5)
			break;
		*number = *number << 4 | (digit <= 9 ? digit : letter + 10);
	}
	bool ends_at_blank = next > start && next - start <= 16 && is_blank(*next);

	while (is_blank(*next))
		next++;
	*text = next;
	return ends_at_blank;
}

bool pd_add_kallsyms_line(struct pd_kallsyms *list, const char *line, struct pd_job *job)
{
	struct pd_symtab_entry entry = { .size = UINT32_MAX, .unsized = true };

	if (!take_hex(&line, &entry.start) || !line[0] || !is_blank(line[1]))
		return false;
	char type = (char)(line[0] | 0x20);
	const char *name_start = line + 1 + strspn(line + 1, " \t");
	struct pd_span name = { (const u8 *)name_start, strcspn(name_start, " \t\r") };
	const char *module = strchr(name_start + name.size, '[');

	if (name_start[name.size] == '\r') /* lines that end with it alone have run together */
		return false;
	if (!module && pd_span_is(name, list->reference))
		list->reference_address = entry.start;
	if (!module && pd_span_is(name, "_etext"))
		list->text_end = entry.start;
	if (!module && pd_span_is(name, "_edata"))
		list->data_end = entry.start;
	if (!entry.start || (module && !list->module) || !strchr("twdbrv", type) ||
	    *name_start == '$')
		return true;
	struct pd_symtab *table =
		module ? list->module(list->context, pd_span_of(module)) : list->kernel;

	entry.binding = type == 't' ? PD_BINDING_GLOBAL : PD_BINDING_WEAK;
	if (table)
		pd_symtab_add(table, entry, name, "", job);
	return true;
}

bool pd_read_kallsyms(int fd, struct pd_kallsyms *list, struct pd_job *job)
{
	struct lines lines;

	if (!open_lines(&lines, fd, job))
		return false;
	for (const char *line; !pd_failed(job) && (line = next_line(&lines));)
		if (!pd_add_kallsyms_line(list, line, job) && list->is_strict && *line != '#')
			pd_fail(job, PD_BAD_INPUT,
				"%s: line %lu is not 'ADDRESS TYPE NAME'; pass a plain copy of "
				"/proc/kallsyms",
				list->path, lines.number);
	if (!close_lines(&lines, job))
		return list->is_strict &&
		       pd_fail(job, PD_BAD_INPUT, "%s: it is damaged or cut short", list->path);
	if (list->is_strict && !list->kernel->entries.count)
		return pd_fail(job, PD_BAD_INPUT,
			       "%s: it has no addresses; copy /proc/kallsyms as root", list->path);
	pd_symtab_seal(list->kernel);
	return !pd_failed(job);
}

bool pd_read_jit_map(int fd, struct pd_symtab *symtab, bool *is_cut, struct pd_job *job)
{
	struct lines lines;

	if (!open_lines(&lines, fd, job))
		return false;
	for (const char *line; !pd_failed(job) && (line = next_line(&lines));) {
		u64 start, size;

		if (take_hex(&line, &start) && take_hex(&line, &size) && size && size <= UINT32_MAX)
			pd_symtab_add(symtab, (struct pd_symtab_entry){ start, .size = (u32)size },
				      pd_span_of(line), "", job);
	}
	*is_cut = !close_lines(&lines, job) || lines.is_unfinished;
	return !pd_failed(job);
}

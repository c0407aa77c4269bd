#include "readers/symbols/jit/jitdump.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC 0x4A695444
#define LATEST_VERSION 2
#define HEADER_SIZE 40
#define FLAG_CYCLE_TIMES 1
#define RECORD_HEADER_SIZE 16
/* Enough for a load's fields and name. The code that follows them is not needed. */
#define LOAD_HEAD_SIZE 65536

/* V8 is known by its padding. It adds to each line's address what 'perf inject' once took off. */
#define V8_PADDING 0xDEADBEEF
#define V8_LINE_BIAS 0x40

enum record_type {
	CODE_LOAD,
	CODE_MOVE,
	DEBUG_INFO,
	CODE_CLOSE,
	UNWINDING_INFO,
};

struct reading {
	FILE *file;
	u64 size, offset; /* of the file, and of the record in it */
	unsigned parts;
	struct pd_jitdump *dump;
	struct pd_symtab *symtab;
	struct pd_job *job;
	u64 line_bias, end_of_code;
	/* The latest record's body, and those that wait for the load that they describe. */
	struct pd_buffer body, debug_info, unwinding_info;
	PD_VECTOR(u64) code_indexes; /* by symbol */
	struct pd_hash symbols;	     /* 1 + the symbol, by code index; only moves need it */
	size_t symbols_hashed;
};

/* Reads the first @wanted of the next @size bytes. */
static bool read_body(struct reading *reading, struct pd_buffer *body, u32 size, u32 wanted)
{
	size_t taken = PD_MIN(size, wanted);

	body->count = 0;
	return pd_buffer_extend(body, taken, reading->job) &&
	       fread(body->items, 1, taken, reading->file) == taken &&
	       (taken == size || !fseeko(reading->file, (off_t)(size - taken), SEEK_CUR));
}

static struct pd_cursor cursor_over(const struct reading *reading, const struct pd_buffer *body)
{
	return pd_cursor_over(pd_buffer_span(body), reading->dump->order);
}

static int compare_lines(const void *first_line, const void *second_line)
{
	const struct pd_jit_line *first = first_line, *second = second_line;

	return first->offset != second->offset
		       ? PD_COMPARE(first->offset, second->offset)
		       : PD_COMPARE(first->source.line, second->source.line);
}

static void add_lines(struct reading *reading, const struct pd_placement *code)
{
	struct pd_cursor cursor = cursor_over(reading, &reading->debug_info);
	typeof(reading->dump->lines) *lines = &reading->dump->lines;
	struct pd_jit_line line = { 0 };
	size_t first = lines->count;

	if (pd_take_u64(&cursor) != code->start)
		return;
	for (u64 left = pd_take_u64(&cursor); left && !pd_failed(reading->job); left--) {
		u64 within = pd_take_u64(&cursor) - reading->line_bias - code->start;

		line.offset = code->offset + within;
		line.source.line = pd_take_u32(&cursor);
		pd_take_u32(&cursor); /* the column */
		struct pd_span file = pd_take_text(&cursor);

		if (cursor.overrun)
			break;
		if (!pd_span_is(file, "\xff")) /* which repeats the one before */
			line.source.file = pd_intern(reading->job, file);
		if (within >= code->size)
			continue;
		/* Of several for one address, the last is in force when the code runs. */
		lines->count -= lines->count > first &&
				lines->items[lines->count - 1].offset == line.offset;
		(void)pd_push(lines, line, reading->job);
	}
	if (lines->count > first)
		qsort(lines->items + first, lines->count - first, sizeof(line), compare_lines);
}

/* Runtimes put .eh_frame before its header, as perf expects, though the specification does not. */
static void add_unwinding(struct reading *reading, const struct pd_placement *code)
{
	struct pd_jitdump *dump = reading->dump;
	struct pd_cursor cursor = cursor_over(reading, &reading->unwinding_info);
	u64 size = pd_take_u64(&cursor), header_size = pd_take_u64(&cursor);

	pd_take_u64(&cursor); /* how much of it is mapped */
	struct pd_span eh_frame = pd_take_bytes(&cursor, size - header_size);
	struct pd_jit_unwinding unwinding = { code->offset, (u32)dump->eh_frames.count,
					      (u32)eh_frame.size };

	if (eh_frame.size && dump->eh_frames.count < UINT32_MAX &&
	    pd_buffer_append(&dump->eh_frames, eh_frame, reading->job))
		(void)pd_push(&dump->unwindings, unwinding, reading->job);
}

static bool take_load(struct reading *reading, u64 time)
{
	struct pd_cursor cursor = cursor_over(reading, &reading->body);

	pd_take_bytes(&cursor, 2 * sizeof(u32) + sizeof(u64)); /* pid, tid and vma */
	u64 start = pd_take_u64(&cursor), size = pd_take_u64(&cursor), index = pd_take_u64(&cursor);
	struct pd_span name = pd_span_before_nul(pd_cursor_rest(&cursor));
	u64 offset = reading->offset + RECORD_HEADER_SIZE + reading->body.count -
		     pd_cursor_left(&cursor) + name.size + 1;

	if (cursor.overrun || size > UINT32_MAX)
		return false;
	/* Where a runtime leaves the code out, functions must still not share offsets. */
	struct pd_placement code = { time, start, PD_MAX(offset, reading->end_of_code),
				     .size = (u32)size };

	reading->end_of_code = code.offset + size;
	if (size && pd_history_add(&reading->dump->history, code, reading->job) &&
	    pd_push(&reading->code_indexes, index, reading->job) &&
	    pd_symtab_add(reading->symtab,
			  (struct pd_symtab_entry){ code.offset, .size = code.size }, name, "",
			  reading->job)) {
		add_lines(reading, &code);
		add_unwinding(reading, &code);
	}
	reading->debug_info.count = reading->unwinding_info.count = 0;
	return true;
}

static const struct pd_symtab_entry *symbol_with_index(struct reading *reading, u64 index)
{
	while (reading->symbols_hashed < reading->symtab->entries.count) {
		struct pd_hash_entry *entry = pd_hash_add(
			&reading->symbols, reading->code_indexes.items[reading->symbols_hashed], 0,
			reading->job);

		if (!entry)
			return NULL;
		entry->number = ++reading->symbols_hashed;
	}
	const struct pd_hash_entry *entry = pd_hash_find(&reading->symbols, index, 0);

	return entry ? &reading->symtab->entries.items[entry->number - 1] : NULL;
}

static bool take_move(struct reading *reading, u64 time)
{
	struct pd_code_history *history = &reading->dump->history;
	struct pd_cursor cursor = cursor_over(reading, &reading->body);

	pd_take_bytes(&cursor, 2 * sizeof(u32) + sizeof(u64)); /* pid, tid and vma */
	u64 from = pd_take_u64(&cursor), to = pd_take_u64(&cursor), size = pd_take_u64(&cursor);
	const struct pd_symtab_entry *symbol = symbol_with_index(reading, pd_take_u64(&cursor));

	if (cursor.overrun || size > UINT32_MAX)
		return false;
	struct pd_placement gone = { time, from, PD_NO_CODE,
				     .size = symbol ? symbol->size : (u32)size };
	struct pd_placement moved = { time, to, symbol ? symbol->start : PD_NO_CODE,
				      .size = gone.size };

	return pd_history_add(history, gone, reading->job) &&
	       pd_history_add(history, moved, reading->job);
}

static bool take_record(struct reading *reading, u32 type, u32 size, u64 time)
{
	if (type == CODE_LOAD)
		return read_body(reading, &reading->body, size, LOAD_HEAD_SIZE) &&
		       take_load(reading, time);
	if (type == CODE_MOVE)
		return read_body(reading, &reading->body, size, LOAD_HEAD_SIZE) &&
		       take_move(reading, time);
	if (type == DEBUG_INFO && (reading->parts & PD_JITDUMP_LINES))
		return read_body(reading, &reading->debug_info, size, size);
	if (type == UNWINDING_INFO && (reading->parts & PD_JITDUMP_UNWINDING))
		return read_body(reading, &reading->unwinding_info, size, size);
	return read_body(reading, &reading->body, size, 0);
}

/* Returns NULL, or what is wrong with the record at which it stopped. */
static const char *take_records(struct reading *reading)
{
	while (reading->offset < reading->size && !pd_failed(reading->job)) {
		if (!read_body(reading, &reading->body, RECORD_HEADER_SIZE, RECORD_HEADER_SIZE))
			return "cut short";
		struct pd_cursor cursor = cursor_over(reading, &reading->body);
		u32 type = pd_take_u32(&cursor), size = pd_take_u32(&cursor);
		u64 time = pd_take_u64(&cursor);

		if (!type && !size && !time) /* room that the runtime had set aside */
			return NULL;
		if (size > reading->size - reading->offset)
			return "cut short";
		if (size < RECORD_HEADER_SIZE ||
		    !take_record(reading, type, size - RECORD_HEADER_SIZE, time))
			return "damaged";
		reading->offset += size;
	}
	return NULL;
}

/* Returns NULL, or why the file cannot be read. */
static const char *take_header(struct reading *reading)
{
	struct pd_jitdump *dump = reading->dump;

	if (!read_body(reading, &reading->body, HEADER_SIZE, HEADER_SIZE))
		return "is empty; a runtime may not write it until it exits";
	dump->order = pd_load_u32(reading->body.items, PD_BIG) == MAGIC ? PD_BIG : PD_LITTLE;
	struct pd_cursor cursor = cursor_over(reading, &reading->body);
	u32 magic = pd_take_u32(&cursor), version = pd_take_u32(&cursor);

	reading->offset = pd_take_u32(&cursor);
	dump->elf_machine = pd_take_u32(&cursor);
	reading->line_bias = pd_take_u32(&cursor) == V8_PADDING ? V8_LINE_BIAS : 0;
	pd_take_bytes(&cursor, sizeof(u32) + sizeof(u64)); /* the pid, and a time on any clock */
	dump->has_cycle_times = pd_take_u64(&cursor) & FLAG_CYCLE_TIMES;
	if (magic != MAGIC || reading->offset < HEADER_SIZE || reading->offset > reading->size ||
	    fseeko(reading->file, (off_t)reading->offset, SEEK_SET))
		return "is not a jitdump";
	return version > LATEST_VERSION ? "is of a version that takes a newer pdconv" : NULL;
}

static void close_reading(struct reading *reading)
{
	fclose(reading->file);
	pd_buffer_free(&reading->body);
	pd_buffer_free(&reading->debug_info);
	pd_buffer_free(&reading->unwinding_info);
	pd_free(reading->code_indexes.items);
	pd_hash_free(&reading->symbols);
}

bool pd_read_jitdump(int fd, const char *path, unsigned parts, struct pd_jitdump *dump,
		     struct pd_symtab *symtab, struct pd_capture *capture)
{
	struct stat status;
	FILE *file = fstat(fd, &status) ? NULL : fdopen(fd, "r");

	if (!file) {
		pd_set_failure_errno(capture->job, "cannot read %s", path);
		close(fd);
		return false;
	}
	PD_SCOPED(close_reading)
	struct reading reading = { file,	 (u64)status.st_size, .parts = parts,
				   .dump = dump, .symtab = symtab,    .job = capture->job };
	const char *fault = take_header(&reading);

	if (fault) {
		pd_capture_warn(capture, "%s %s", path, fault);
		return false;
	}
	fault = take_records(&reading);
	if (fault)
		pd_capture_warn(capture,
				"%s is %s at byte %" PRIu64
				", so later JIT code has no name, or that of the code it replaced",
				path, fault, reading.offset);
	return !pd_failed(capture->job);
}

void pd_jitdump_free(struct pd_jitdump *dump)
{
	if (!dump)
		return;
	pd_history_free(&dump->history);
	pd_free(dump->lines.items);
	pd_free(dump->unwindings.items);
	pd_buffer_free(&dump->eh_frames);
}

const struct pd_source_line *pd_jitdump_line(const struct pd_jitdump *dump, u64 function,
					     u64 offset)
{
	const struct pd_jit_line *line = dump->lines.items;

	for (size_t left = dump->lines.count; left > 1; left -= left / 2)
		line += line[left / 2].offset <= offset ? left / 2 : 0;
	bool covers = dump->lines.count && line->offset >= function && line->offset <= offset;

	return covers && line->source.file && line->source.line ? &line->source : NULL;
}

static int compare_with_unwinding(const void *offset, const void *unwinding)
{
	return PD_COMPARE(*(const u64 *)offset,
			  ((const struct pd_jit_unwinding *)unwinding)->offset);
}

struct pd_span pd_jitdump_eh_frame(const struct pd_jitdump *dump, u64 function)
{
	const struct pd_jit_unwinding *found =
		dump->unwindings.count
			? bsearch(&function, dump->unwindings.items, dump->unwindings.count,
				  sizeof(*found), compare_with_unwinding)
			: NULL;

	return found ? (struct pd_span){ dump->eh_frames.items + found->start, found->size }
		     : pd_span_of("");
}

#ifdef PD_HAVE_XLSXWRITER
#include "writers/xlsx/book.h"

#include "format/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define HEADER_COLOR 0xdde5f0
#define YEAR_1980 315532800
#define SPARE_ROOM 262144 /* for the parts that are not rows */
#define SHEET_MEMORY (1 << 20)
#define ZIP32_LIMIT 0xf0000000

bool pd_book_check(struct pd_book *book, lxw_error status)
{
	/* The library goes on without some of what it found no room for. */
	if (status == LXW_ERROR_MEMORY_MALLOC_FAILED || !pd_memory_remains(book->job))
		return pd_no_memory(book->job);
	return !status || pd_fail(book->job, PD_SYSTEM_FAILURE, "cannot make the workbook: %s",
				  book->lib.lxw_strerror(status));
}

static bool scratch_failed(struct pd_book *book)
{
	return pd_fail_errno(
		book->job,
		"cannot write the workbook's temporary files (TMPDIR picks their folder)");
}

bool pd_book_check_rows(struct pd_book *book, const lxw_worksheet *sheet)
{
	if (!ferror(sheet->optimize_tmpfile))
		return true;
	/* The cause is long gone from errno, so meet it again. */
	if (write(fileno(sheet->optimize_tmpfile), " ", 1) >= 0)
		errno = EIO;
	return scratch_failed(book);
}

/*
 * The library overlooks some failures of its temporary files, prints others, and crashes without
 * memory for a sheet. So each time before it makes one, we try the same.
 */
static bool rehearse(struct pd_book *book, u64 size)
{
	PD_AUTO_CLOSE int fd = pd_open_scratch(book->job);
	PD_AUTO_FREE void *memory = pd_alloc(1, SHEET_MEMORY, book->job);

	if (fd < 0 || !memory || !pd_book_check(book, LXW_NO_ERROR))
		return false;
	errno = posix_fallocate(fd, 0, (off_t)size);
	return !errno || scratch_failed(book);
}

static bool add_styles(struct pd_book *book)
{
	/* Percentages are the same numbers as in CSV, not fractions. */
	static const char *const patterns[PD_STYLES] = {
		[PD_STYLE_TEXT] = "@",
		[PD_STYLE_HEADER] = "@",
		[PD_STYLE_INTEGER] = "0",
		[PD_STYLE_COUNT] = "#,##0",
		[PD_STYLE_SECONDS] = "0.000000000",
		[PD_STYLE_REAL] = "General",
		[PD_STYLE_DECIMAL] = "#,##0.00",
		[PD_STYLE_PERCENT] = "0.00\\%",
		[PD_STYLE_CHANGE] = "+0.00\\%;-0.00\\%",
	};

	for (size_t i = 0; i < PD_STYLES; i++) {
		book->styles[i] = book->lib.workbook_add_format(book->workbook);
		if (!book->styles[i])
			return pd_no_memory(book->job);
		book->lib.format_set_num_format(book->styles[i], patterns[i]);
	}
	book->lib.format_set_bold(book->styles[PD_STYLE_HEADER]);
	book->lib.format_set_bg_color(book->styles[PD_STYLE_HEADER], HEADER_COLOR);
	return true;
}

/* The library wants a path that it can seek in. */
static bool open_workbook(struct pd_book *book)
{
	lxw_workbook_options options = { .constant_memory = LXW_TRUE };

	book->archive = pd_open_scratch(book->job);
	PD_AUTO_FREE char *path = pd_format(book->job, "/proc/self/fd/%d", book->archive);

	if (book->archive < 0 || !path)
		return false;
	if (access(path, W_OK))
		return pd_fail_errno(book->job, "xlsx needs /proc: cannot open %s", path);
	book->workbook = book->lib.workbook_new_opt(path, &options);
	return book->workbook || pd_no_memory(book->job);
}

struct pd_book *pd_book_new(const struct pd_target *target)
{
	struct pd_book *book = pd_new(struct pd_book, target->job);

	if (!book)
		return NULL;
	*book = (struct pd_book){ .target = target,
				  .job = target->job,
				  .archive = -1,
				  .texts = { pd_xlsx_escape, (void *)target, .job = target->job } };
	if (pd_xlsx_load(&book->lib, book->job) && open_workbook(book) && add_styles(book))
		return book;
	pd_book_free(book);
	return NULL;
}

void pd_book_free(struct pd_book *book)
{
	lxw_worksheet *sheet;

	if (!book)
		return;
	if (book->workbook) {
		LXW_FOREACH_WORKSHEET(sheet, book->workbook)
		{
			fclose(sheet->optimize_tmpfile);
		}
		book->lib.lxw_workbook_free(book->workbook);
	}
	pd_xlsx_unload(&book->lib);
	pd_close(&book->archive);
	pd_name_cache_free(&book->texts);
	pd_buffer_free(&book->scratch);
	pd_free(book);
}

lxw_worksheet *pd_book_add_sheet(struct pd_book *book, const char *name)
{
	lxw_worksheet *sheet =
		rehearse(book, 1) ? book->lib.workbook_add_worksheet(book->workbook, name) : NULL;

	if (!sheet)
		pd_no_memory(book->job);
	return sheet;
}

/* The library has no call for this; it goes by these two lists and each sheet's index. */
void pd_book_move_to_end(struct pd_book *book, size_t count)
{
	lxw_workbook *workbook = book->workbook;
	lxw_worksheet *worksheet;
	u16 index = 0;

	while (count--) {
		lxw_sheet *sheet = STAILQ_FIRST(workbook->sheets);

		STAILQ_REMOVE_HEAD(workbook->sheets, list_pointers);
		STAILQ_INSERT_TAIL(workbook->sheets, sheet, list_pointers);
		STAILQ_REMOVE_HEAD(workbook->worksheets, list_pointers);
		STAILQ_INSERT_TAIL(workbook->worksheets, sheet->u.worksheet, list_pointers);
	}
	LXW_FOREACH_WORKSHEET(worksheet, workbook)
	{
		worksheet->index = index++;
	}
}

/* Rows are copied once more, and then shrink to well under a quarter in the archive. */
static bool prepare_to_close(struct pd_book *book)
{
	const struct pd_capture *capture = book->target->capture;
	u64 date = (capture ? capture->header.start_date : 0) / PD_NS_PER_SECOND, total = 0,
	    largest = 0;
	lxw_doc_properties properties = { .created = (time_t)(date ? date : YEAR_1980) };
	lxw_worksheet *sheet;

	LXW_FOREACH_WORKSHEET(sheet, book->workbook)
	{
		fflush(sheet->optimize_tmpfile);
		if (!pd_book_check_rows(book, sheet))
			return false;
		u64 size = (u64)ftello(sheet->optimize_tmpfile);

		total += size;
		largest = PD_MAX(largest, size);
	}
	book->workbook->options.use_zip64 = total > ZIP32_LIMIT;
	return pd_book_check(book,
			     book->lib.workbook_set_properties(book->workbook, &properties)) &&
	       rehearse(book, largest + total / 4 + SPARE_ROOM);
}

static bool copy_archive(struct pd_book *book, struct pd_output *output)
{
	u64 size = (u64)lseek(book->archive, 0, SEEK_END);

	for (u64 done = 0; done < size; done += PD_OUTPUT_ROOM) {
		size_t part = (size_t)PD_MIN(size - done, PD_OUTPUT_ROOM);

		if (!pd_read_all_at(book->archive, pd_output_room(output), part, done))
			return pd_scratch_failed("read", book->job);
		output->next += part;
	}
	return !pd_failed(book->job);
}

bool pd_book_write(struct pd_book *book, struct pd_output *output)
{
	if (pd_failed(book->job) || !prepare_to_close(book))
		return false;
	lxw_error status = book->lib.workbook_close(book->workbook);

	book->workbook = NULL;
	return pd_book_check(book, status) && copy_archive(book, output);
}
#endif

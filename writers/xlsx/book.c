/* The parts of a workbook that surround its rows, and those that tie the parts together. */
#include "writers/xlsx/book.h"

#include "writers/xlsx/chart.h"

#include <inttypes.h>

#define HEADER_COLOR "FFDDE5F0"
#define FIRST_OWN_FORMAT 164
#define CELL_PADDING ".7109375" /* five pixels, as a fraction of a digit's width */
#define NO_DATE "1980-01-01T00:00:00Z"

#define SPREADSHEET_TYPE "officedocument.spreadsheetml."
#define START_RELATIONSHIPS                                                                        \
	PD_XML "<Relationships xmlns=\"" PD_SCHEMAS "package/2006/relationships\">"

struct pd_book *pd_book_new(const struct pd_target *target)
{
	struct pd_book *book = pd_new(struct pd_book, target->job);

	if (!book)
		return NULL;
	*book = (struct pd_book){ .target = target,
				  .job = target->job,
				  .strings = { .target = target, .items.job = target->job } };
	if (pd_zip_open(&book->zip, target->output))
		return book;
	pd_book_free(book);
	return NULL;
}

void pd_book_free(struct pd_book *book)
{
	if (!book)
		return;
	pd_for_each(page, &book->pages) {
		pd_free((*page)->widths.items);
		pd_free(*page);
	}
	pd_free(book->pages.items);
	pd_zip_free(&book->zip);
	pd_strings_free(&book->strings);
	pd_buffer_free(&book->scratch);
	pd_free(book);
}

struct pd_page *pd_book_add_page(struct pd_book *book, const char *title)
{
	struct pd_page *page = pd_new(struct pd_page, book->job);
	unsigned number = 1;

	pd_for_each(earlier, &book->pages)
		number += !strcmp((*earlier)->title, title);
	if (!page || !pd_push(&book->pages, page, book->job)) {
		pd_free(page);
		return NULL;
	}
	page->title = title;
	if (number > 1)
		snprintf(page->name, sizeof(page->name), "%s %u", title, number);
	else
		snprintf(page->name, sizeof(page->name), "%s", title);
	return page;
}

void pd_book_move_to_end(struct pd_book *book, size_t count)
{
	struct pd_page **pages = book->pages.items;

	while (count--) {
		struct pd_page *first = pages[0];

		memmove(pages, pages + 1, (book->pages.count - 1) * sizeof(void *));
		pages[book->pages.count - 1] = first;
	}
}

static void declare_type(struct pd_zip *zip, const char *type, const char *format, ...)
	PD_PRINTF(3);
static void declare_type(struct pd_zip *zip, const char *type, const char *format, ...)
{
	PD_FORMAT_ARGUMENTS(part, format);

	pd_zip_print(zip,
		     "<Override PartName=\"/%s.xml\" "
		     "ContentType=\"application/vnd.openxmlformats-%s+xml\"/>",
		     part, type);
}

static void write_content_types(struct pd_book *book)
{
	struct pd_zip *zip = &book->zip;
	unsigned number = 0, charts = 0;

	pd_zip_print(zip, PD_XML
		     "<Types xmlns=\"" PD_SCHEMAS "package/2006/content-types\">"
		     "<Default Extension=\"rels\" "
		     "ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>"
		     "<Default Extension=\"xml\" ContentType=\"application/xml\"/>");
	declare_type(zip, "package.core-properties", "docProps/core");
	declare_type(zip, SPREADSHEET_TYPE "sheet.main", "xl/workbook");
	declare_type(zip, SPREADSHEET_TYPE "styles", "xl/styles");
	declare_type(zip, SPREADSHEET_TYPE "sharedStrings", "xl/sharedStrings");
	pd_for_each(page, &book->pages) {
		declare_type(zip, SPREADSHEET_TYPE "worksheet", "xl/worksheets/sheet%u", ++number);
		if ((*page)->chart_count)
			declare_type(zip, "officedocument.drawing", "xl/drawings/drawing%u",
				     number);
		for (unsigned i = 0; i < (*page)->chart_count; i++)
			declare_type(zip, "officedocument.drawingml.chart", "xl/charts/chart%u",
				     ++charts);
	}
	pd_zip_print(zip, "</Types>");
	pd_zip_add(zip, "[Content_Types].xml");
}

static void relate(struct pd_zip *zip, unsigned id, const char *type, const char *format, ...)
	PD_PRINTF(4);
static void relate(struct pd_zip *zip, unsigned id, const char *type, const char *format, ...)
{
	PD_FORMAT_ARGUMENTS(part, format);

	pd_zip_print(zip, "<Relationship Id=\"rId%u\" Type=\"%s\" Target=\"%s.xml\"/>", id, type,
		     part);
}

static void write_relationships(struct pd_book *book)
{
	struct pd_zip *zip = &book->zip;
	unsigned pages = (unsigned)book->pages.count;

	pd_zip_print(zip, START_RELATIONSHIPS);
	relate(zip, 1, PD_RELATIONSHIPS "/officeDocument", "xl/workbook");
	relate(zip, 2, PD_SCHEMAS "package/2006/relationships/metadata/core-properties",
	       "docProps/core");
	pd_zip_print(zip, "</Relationships>");
	pd_zip_add(zip, "_rels/.rels");

	pd_zip_print(zip, START_RELATIONSHIPS);
	for (unsigned number = 1; number <= pages; number++)
		relate(zip, number, PD_RELATIONSHIPS "/worksheet", "worksheets/sheet%u", number);
	relate(zip, pages + 1, PD_RELATIONSHIPS "/styles", "styles");
	relate(zip, pages + 2, PD_RELATIONSHIPS "/sharedStrings", "sharedStrings");
	pd_zip_print(zip, "</Relationships>");
	pd_zip_add(zip, "xl/_rels/workbook.xml.rels");
}

/* Excel keeps the range of each filter under this name too. */
static void name_filters(struct pd_book *book)
{
	bool has_any = false;

	for (size_t i = 0; i < book->pages.count; i++) {
		const struct pd_page *page = book->pages.items[i];

		if (!page->filtered_columns)
			continue;
		pd_zip_print(&book->zip,
			     "%s<definedName name=\"_xlnm._FilterDatabase\" localSheetId=\"%zu\" "
			     "hidden=\"1\">'%s'!$A$1:$%s$%" PRIu32 "</definedName>",
			     has_any ? "" : "<definedNames>", i, page->name,
			     pd_column_name(page->filtered_columns - 1).text, page->filtered_rows);
		has_any = true;
	}
	if (has_any)
		pd_zip_print(&book->zip, "</definedNames>");
}

static void write_workbook(struct pd_book *book)
{
	struct pd_zip *zip = &book->zip;

	pd_zip_print(zip, PD_XML "<workbook" PD_XMLNS PD_XMLNS_R "><bookViews>"
				 "<workbookView windowWidth=\"16095\" windowHeight=\"9660\"/>"
				 "</bookViews><sheets>");
	for (size_t i = 0; i < book->pages.count; i++)
		pd_zip_print(zip, "<sheet name=\"%s\" sheetId=\"%zu\" r:id=\"rId%zu\"/>",
			     book->pages.items[i]->name, i + 1, i + 1);
	pd_zip_print(zip, "</sheets>");
	name_filters(book);
	pd_zip_print(zip, "</workbook>");
	pd_zip_add(zip, "xl/workbook.xml");
}

static void write_styles(struct pd_zip *zip)
{
	/* Percentages are the same numbers as in CSV, not fractions. */
	static const char *const patterns[PD_STYLES] = {
		[PD_STYLE_TEXT] = "@",
		[PD_STYLE_HEADER] = "@",
		[PD_STYLE_INTEGER] = "0",
		[PD_STYLE_COUNT] = "#,##0",
		[PD_STYLE_SECONDS] = "0.000000000",
		[PD_STYLE_DECIMAL] = "#,##0.00",
		[PD_STYLE_PERCENT] = "0.00\\%",
		[PD_STYLE_CHANGE] = "+0.00\\%;-0.00\\%",
	};

	pd_zip_print(zip, PD_XML "<styleSheet" PD_XMLNS "><numFmts count=\"%d\">", PD_STYLES - 1);
	for (int style = PD_STYLE_PLAIN + 1; style < PD_STYLES; style++)
		pd_zip_print(zip, "<numFmt numFmtId=\"%d\" formatCode=\"%s\"/>",
			     FIRST_OWN_FORMAT + style, patterns[style]);
	/* The format reserves the first two fills. */
	pd_zip_print(zip,
		     "</numFmts><fonts count=\"2\">"
		     "<font><sz val=\"11\"/><name val=\"Calibri\"/><family val=\"2\"/></font>"
		     "<font><b/><sz val=\"11\"/><name val=\"Calibri\"/><family val=\"2\"/></font>"
		     "</fonts><fills count=\"3\">"
		     "<fill><patternFill patternType=\"none\"/></fill>"
		     "<fill><patternFill patternType=\"gray125\"/></fill>"
		     "<fill><patternFill patternType=\"solid\"><fgColor rgb=\"" HEADER_COLOR "\"/>"
		     "</patternFill></fill></fills><borders count=\"1\">"
		     "<border><left/><right/><top/><bottom/><diagonal/></border></borders>"
		     "<cellStyleXfs count=\"1\">"
		     "<xf numFmtId=\"0\" fontId=\"0\" fillId=\"0\" borderId=\"0\"/>"
		     "</cellStyleXfs><cellXfs count=\"%d\">",
		     PD_STYLES);
	for (int style = 0; style < PD_STYLES; style++)
		pd_zip_print(zip,
			     "<xf numFmtId=\"%d\" fontId=\"%d\" fillId=\"%d\" borderId=\"0\" "
			     "xfId=\"0\" applyNumberFormat=\"1\" applyFont=\"1\" applyFill=\"1\"/>",
			     style ? FIRST_OWN_FORMAT + style : 0, style == PD_STYLE_HEADER,
			     style == PD_STYLE_HEADER ? 2 : 0);
	pd_zip_print(zip, "</cellXfs><cellStyles count=\"1\">"
			  "<cellStyle name=\"Normal\" xfId=\"0\" builtinId=\"0\"/>"
			  "</cellStyles></styleSheet>");
	pd_zip_add(zip, "xl/styles.xml");
}

/* The date is the capture's, so that the bytes do not depend on the clock. */
static void write_properties(struct pd_book *book)
{
	const struct pd_capture *capture = book->target->capture;
	char text[PD_DATE_SIZE];
	bool has_date =
		capture && capture->header.start_date && pd_header_date(&capture->header, text);
	const char *date = has_date ? text : NO_DATE;

	pd_zip_print(&book->zip,
		     PD_XML "<cp:coreProperties "
			    "xmlns:cp=\"" PD_SCHEMAS "package/2006/metadata/core-properties\" "
			    "xmlns:dcterms=\"http://purl.org/dc/terms/\" "
			    "xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\">"
			    "<dcterms:created xsi:type=\"dcterms:W3CDTF\">%s</dcterms:created>"
			    "<dcterms:modified xsi:type=\"dcterms:W3CDTF\">%s</dcterms:modified>"
			    "</cp:coreProperties>",
		     date, date);
	pd_zip_add(&book->zip, "docProps/core.xml");
}

static struct pd_zip_piece page_head(struct pd_zip *zip, const struct pd_page *page, bool is_shown)
{
	bool has_widths = page->widths.count;

	pd_zip_print(zip,
		     PD_XML "<worksheet" PD_XMLNS PD_XMLNS_R "><dimension ref=\"A1:%s%" PRIu32
			    "\"/><sheetViews><sheetView tabSelected=\"%d\" workbookViewId=\"0\">",
		     pd_column_name(PD_MAX(page->columns, 1) - 1).text, PD_MAX(page->rows, 1),
		     is_shown);
	if (page->filtered_columns)
		pd_zip_print(zip, "<pane ySplit=\"1\" topLeftCell=\"A2\" activePane=\"bottomLeft\" "
				  "state=\"frozen\"/><selection pane=\"bottomLeft\"/>");
	pd_zip_print(zip, "</sheetView></sheetViews><sheetFormatPr defaultRowHeight=\"15\"/>%s",
		     has_widths ? "<cols>" : "");
	for (size_t i = 0; i < page->widths.count; i++)
		if (page->widths.items[i])
			pd_zip_print(zip,
				     "<col min=\"%zu\" max=\"%zu\" width=\"%d" CELL_PADDING
				     "\" customWidth=\"1\"/>",
				     i + 1, i + 1, page->widths.items[i]);
	pd_zip_print(zip, "%s<sheetData>", has_widths ? "</cols>" : "");
	return pd_zip_cut(zip);
}

static struct pd_zip_piece page_tail(struct pd_zip *zip, const struct pd_page *page)
{
	pd_zip_print(zip, "</sheetData>");
	if (page->filtered_columns)
		pd_zip_print(zip, "<autoFilter ref=\"A1:%s%" PRIu32 "\"/>",
			     pd_column_name(page->filtered_columns - 1).text, page->filtered_rows);
	pd_zip_print(zip,
		     "<pageMargins left=\"0.7\" right=\"0.7\" top=\"0.75\" bottom=\"0.75\" "
		     "header=\"0.3\" footer=\"0.3\"/>%s</worksheet>",
		     page->chart_count ? "<drawing r:id=\"rId1\"/>" : "");
	return pd_zip_cut(zip);
}

static void write_page(struct pd_zip *zip, const struct pd_page *page, unsigned number)
{
	struct pd_zip_piece head = page_head(zip, page, number == 1);
	struct pd_zip_piece pieces[] = { head, page->cells, page_tail(zip, page) };

	pd_zip_add_pieces(zip, pieces, PD_COUNT(pieces), "xl/worksheets/sheet%u.xml", number);
}

/* A page refers to a drawing, and that to its charts, which are numbered through the book. */
static void write_charts(struct pd_zip *zip, const struct pd_page *page, unsigned number,
			 unsigned first_chart)
{
	pd_zip_print(zip, START_RELATIONSHIPS);
	relate(zip, 1, PD_RELATIONSHIPS "/drawing", "../drawings/drawing%u", number);
	pd_zip_print(zip, "</Relationships>");
	pd_zip_add(zip, "xl/worksheets/_rels/sheet%u.xml.rels", number);

	pd_print_drawing(zip, page);
	pd_zip_add(zip, "xl/drawings/drawing%u.xml", number);

	pd_zip_print(zip, START_RELATIONSHIPS);
	for (unsigned i = 0; i < page->chart_count; i++)
		relate(zip, i + 1, PD_RELATIONSHIPS "/chart", "../charts/chart%u", first_chart + i);
	pd_zip_print(zip, "</Relationships>");
	pd_zip_add(zip, "xl/drawings/_rels/drawing%u.xml.rels", number);

	for (unsigned i = 0; i < page->chart_count; i++)
		pd_zip_add_pieces(zip, &page->charts[i], 1, "xl/charts/chart%u.xml",
				  first_chart + i);
}

/* file(1) and its like know a workbook by its first members. */
bool pd_book_write(struct pd_book *book)
{
	unsigned number = 0, charts = 0;

	write_content_types(book);
	write_relationships(book);
	write_workbook(book);
	write_styles(&book->zip);
	write_properties(book);
	pd_strings_write(&book->strings, &book->zip);
	pd_for_each(page, &book->pages) {
		write_page(&book->zip, *page, ++number);
		if ((*page)->chart_count)
			write_charts(&book->zip, *page, number, charts + 1);
		charts += (*page)->chart_count;
	}
	return pd_zip_finish(&book->zip);
}

#include "writers/xlsx/chart.h"

#include <inttypes.h>

#define CHARTS PD_SCHEMAS "drawingml/2006/chart"
#define XMLNS_A " xmlns:a=\"" PD_SCHEMAS "drawingml/2006/main\""

/* The book has no theme, so each color is given. */
#define FILL(color) "<a:solidFill><a:srgbClr val=\"" color "\"/></a:solidFill>"
#define LINE "<a:ln w=\"9525\">" FILL("868686") "</a:ln>"
#define BAR_STYLE "<c:spPr>" FILL("4F81BD") "</c:spPr>"
#define LINE_STYLE "<c:spPr>" LINE "</c:spPr>"
#define FRAME_STYLE "<c:spPr>" FILL("FFFFFF") LINE "</c:spPr>"
#define TITLE_RUN "<a:r><a:rPr sz=\"1100\" b=\"1\"/><a:t>"

/* A chart is 720 by 432 pixels: this many cells, and a part of the next in EMU. */
#define COLUMNS_WIDE 11
#define WIDTH_REST 152400
#define ROWS_HIGH 21
#define HEIGHT_REST 114300
#define ROWS_PER_CHART 23

enum axis {
	NAME_AXIS = 1,
	LENGTH_AXIS
};

static void print_title(struct pd_book *book, struct pd_span title)
{
	struct pd_buffer *xml = &book->strings.escaped;

	pd_xlsx_escape(xml, title, "</a:t></a:r>" TITLE_RUN, book->target);
	pd_zip_print(&book->zip, "<c:title><c:tx><c:rich><a:bodyPr/><a:p>" TITLE_RUN);
	pd_output_write(book->zip.piece, pd_buffer_span(xml));
	pd_zip_print(&book->zip,
		     "</a:t></a:r></a:p></c:rich></c:tx><c:overlay val=\"0\"/></c:title>");
}

static void print_range(struct pd_zip *zip, const struct pd_page *page,
			const struct pd_bar_chart *chart, unsigned column)
{
	struct pd_column_name name = pd_column_name(column);

	pd_zip_print(zip, "<c:f>'%s'!$%s$%" PRIu32 ":$%s$%" PRIu32 "</c:f>", page->name, name.text,
		     chart->first_row, name.text, chart->last_row);
}

static void print_bars(struct pd_zip *zip, const struct pd_page *page,
		       const struct pd_bar_chart *chart)
{
	pd_zip_print(zip, "<c:barChart><c:barDir val=\"bar\"/><c:grouping val=\"clustered\"/>"
			  "<c:varyColors val=\"0\"/>"
			  "<c:ser><c:idx val=\"0\"/><c:order val=\"0\"/>" BAR_STYLE
			  "<c:invertIfNegative val=\"0\"/><c:cat><c:strRef>");
	print_range(zip, page, chart, chart->names);
	pd_zip_print(zip, "</c:strRef></c:cat><c:val><c:numRef>");
	print_range(zip, page, chart, chart->lengths);
	pd_zip_print(zip,
		     "</c:numRef></c:val></c:ser><c:gapWidth val=\"40\"/>"
		     "<c:axId val=\"%d\"/><c:axId val=\"%d\"/></c:barChart>",
		     NAME_AXIS, LENGTH_AXIS);
}

/* Names run downwards, so the longest bar and the scale are at the top. */
static void print_axes(struct pd_zip *zip)
{
	static const char labels[] = "<c:numFmt formatCode=\"General\" sourceLinked=\"1\"/>"
				     "<c:majorTickMark val=\"out\"/><c:minorTickMark val=\"none\"/>"
				     "<c:tickLblPos val=\"nextTo\"/>" LINE_STYLE;

	pd_zip_print(zip,
		     "<c:catAx><c:axId val=\"%d\"/>"
		     "<c:scaling><c:orientation val=\"maxMin\"/></c:scaling>"
		     "<c:delete val=\"0\"/><c:axPos val=\"l\"/>%s"
		     "<c:crossAx val=\"%d\"/><c:crosses val=\"autoZero\"/></c:catAx>",
		     NAME_AXIS, labels, LENGTH_AXIS);
	pd_zip_print(zip,
		     "<c:valAx><c:axId val=\"%d\"/>"
		     "<c:scaling><c:orientation val=\"minMax\"/></c:scaling>"
		     "<c:delete val=\"0\"/><c:axPos val=\"t\"/>"
		     "<c:majorGridlines>" LINE_STYLE "</c:majorGridlines>%s"
		     "<c:crossAx val=\"%d\"/><c:crosses val=\"autoZero\"/>"
		     "<c:crossBetween val=\"between\"/></c:valAx>",
		     LENGTH_AXIS, labels, NAME_AXIS);
}

void pd_add_chart(struct pd_book *book, struct pd_page *page, const struct pd_bar_chart *chart)
{
	struct pd_zip *zip = &book->zip;

	pd_zip_print(zip, PD_XML "<c:chartSpace xmlns:c=\"" CHARTS "\"" XMLNS_A ">"
				 "<c:roundedCorners val=\"0\"/><c:chart>");
	print_title(book, chart->title);
	pd_zip_print(zip, "<c:autoTitleDeleted val=\"0\"/><c:plotArea><c:layout/>");
	print_bars(zip, page, chart);
	print_axes(zip);
	pd_zip_print(zip, "</c:plotArea><c:plotVisOnly val=\"1\"/></c:chart>" FRAME_STYLE
			  "</c:chartSpace>");
	page->charts[page->chart_count++] = pd_zip_cut(zip);
}

static void print_corner(struct pd_zip *zip, const char *which, unsigned column, int right,
			 unsigned row, int down)
{
	pd_zip_print(zip,
		     "<xdr:%s><xdr:col>%u</xdr:col><xdr:colOff>%d</xdr:colOff>"
		     "<xdr:row>%u</xdr:row><xdr:rowOff>%d</xdr:rowOff></xdr:%s>",
		     which, column, right, row, down, which);
}

void pd_print_drawing(struct pd_zip *zip, const struct pd_page *page)
{
	pd_zip_print(zip, PD_XML "<xdr:wsDr xmlns:xdr=\"" PD_SCHEMAS
				 "drawingml/2006/spreadsheetDrawing\"" XMLNS_A PD_XMLNS_R ">");
	for (unsigned i = 0; i < page->chart_count; i++) {
		unsigned column = page->columns + 1, row = 1 + i * ROWS_PER_CHART;

		pd_zip_print(zip, "<xdr:twoCellAnchor>");
		print_corner(zip, "from", column, 0, row, 0);
		print_corner(zip, "to", column + COLUMNS_WIDE, WIDTH_REST, row + ROWS_HIGH,
			     HEIGHT_REST);
		pd_zip_print(
			zip,
			"<xdr:graphicFrame macro=\"\"><xdr:nvGraphicFramePr>"
			"<xdr:cNvPr id=\"%u\" name=\"Chart %u\"/><xdr:cNvGraphicFramePr/>"
			"</xdr:nvGraphicFramePr>"
			"<xdr:xfrm><a:off x=\"0\" y=\"0\"/><a:ext cx=\"0\" cy=\"0\"/></xdr:xfrm>"
			"<a:graphic><a:graphicData uri=\"" CHARTS "\">"
			"<c:chart xmlns:c=\"" CHARTS "\" r:id=\"rId%u\"/>"
			"</a:graphicData></a:graphic></xdr:graphicFrame>"
			"<xdr:clientData/></xdr:twoCellAnchor>",
			i + 2, i + 1, i + 1);
	}
	pd_zip_print(zip, "</xdr:wsDr>");
}

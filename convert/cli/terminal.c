#include "convert/cli/terminal.h"

#include "format/base/clock.h"
#include "format/base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define BAR_DELAY_MS 1000
#define BAR_PERIOD_MS 100
#define BAR "##############################"

void cli_message(const char *format, ...)
{
	/* Needs no allocation, so that it can say that memory ran out. */
	char text[2048];
	u8 room[3 * sizeof(text) + 1];
	struct pd_buffer printable = { room, 0, sizeof(room) };
	struct pd_job job = { 0 };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	pd_append_printable(&printable, pd_span_of(text), &job);
	fprintf(stderr, "pdconv: %s\n", pd_buffer_text(&printable));
}

static u64 milliseconds(void)
{
	return pd_now(CLOCK_MONOTONIC) / 1000000;
}

static void draw(void *context, u64 done, u64 total)
{
	struct cli_progress_bar *bar = context;
	const int width = (int)strlen(BAR);

	if (milliseconds() < bar->next_draw)
		return;
	bar->next_draw = milliseconds() + BAR_PERIOD_MS;
	bar->is_shown = true;
	if (total) {
		int percent = (int)(100.0 * (double)PD_MIN(done, total) / (double)total);

		fprintf(stderr, "\r[%-*.*s] %3d%% of %" PRIu64 " MB\033[K", width,
			percent * width / 100, BAR, percent, total / 1000000);
	} else {
		fprintf(stderr, "\r%" PRIu64 " MB read\033[K", done / 1000000);
	}
}

struct pd_progress cli_progress_bar_start(struct cli_progress_bar *bar, bool output_on_terminal)
{
	bar->next_draw = milliseconds() + BAR_DELAY_MS;
	return (struct pd_progress){ isatty(STDERR_FILENO) && !output_on_terminal ? draw : NULL,
				     bar };
}

void cli_progress_bar_clear(struct cli_progress_bar *bar)
{
	if (bar->is_shown)
		fputs("\r\033[K", stderr);
	bar->is_shown = false;
}

/* What goes to standard error: messages, and a progress bar when that is a terminal. */
#pragma once

#include "readers/input.h"

/* One line, whose control characters never reach the terminal. */
void cli_message(const char *format, ...) PD_PRINTF(1);

struct cli_progress_bar {
	u64 next_draw; /* in milliseconds */
	bool is_shown;
};

/* Shows nothing during the first second, nor where the output goes to the terminal too. */
struct pd_progress cli_progress_bar_start(struct cli_progress_bar *bar, bool output_on_terminal);
void cli_progress_bar_clear(struct cli_progress_bar *bar);

/* Neither an interruption, which exits with 2, nor a crash leaves a half-written file. */
#pragma once

void cli_handle_signals(void);
/* Between these two, the unfinished file can change without a signal seeing it half done. */
void cli_hold_signals(void);
void cli_release_signals(const char *unfinished_path);
/* For when the output is about to take its place, and the command has all but ended. */
void cli_ignore_interruptions(void);

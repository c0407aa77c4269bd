/* An interrupted command leaves no half-written file, says so, and exits with 2. A crash leaves
 * none either. */
#pragma once

void cli_handle_signals(void);
/* Between these two, the unfinished file can change without a signal seeing it half done. */
void cli_hold_signals(void);
void cli_release_signals(const char *unfinished_path);

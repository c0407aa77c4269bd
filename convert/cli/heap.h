/* Settings of glibc's malloc(), which a library must leave to its program. */
#pragma once

void cli_tune_heap(void);
/* For once it is known that only one capture will be read. */
void cli_tune_heap_for_one_input(void);

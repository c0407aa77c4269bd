/*
 * A jitdump, in which a runtime logs the code that it makes. It holds a copy of each function, so
 * it is a dso like any file: symbols, lines and unwind data go by their offsets in it. Only the way
 * from an address to an offset depends on the time.
 */
#pragma once

#include "readers/symbols/jit/history.h"
#include "readers/symbols/symtab.h"

struct pd_jit_line {
	u64 offset;
	struct pd_source_line source;
};

/* One function's .eh_frame, which lies in @eh_frames from @start. */
struct pd_jit_unwinding {
	u64 offset;
	u32 start, size;
};

/* It starts zeroed. */
struct pd_jitdump {
	u64 marker_time; /* when the runtime announced it by mmap; 0 if before recording */
	struct pd_code_history history;

	enum pd_order order;
	u32 elf_machine;
	bool has_cycle_times;
	PD_VECTOR(struct pd_jit_line) lines;	       /* by offset */
	PD_VECTOR(struct pd_jit_unwinding) unwindings; /* by offset */
	struct pd_buffer eh_frames;
};

enum pd_jitdump_part {
	PD_JITDUMP_LINES = 1,
	PD_JITDUMP_UNWINDING = 2,
};

/*
 * Takes over @fd, and leaves the history unsealed, with the file's own times. What is wrong with
 * the file gets a warning that calls it @path. False if nothing of it could be read.
 */
bool pd_read_jitdump(int fd, const char *path, unsigned parts, struct pd_jitdump *dump,
		     struct pd_symtab *symtab, struct pd_capture *capture);
void pd_jitdump_free(struct pd_jitdump *dump);

/* For code at @offset, in the function that starts at @function. NULL if it is not known. */
const struct pd_source_line *pd_jitdump_line(const struct pd_jitdump *dump, u64 function,
					     u64 offset);
/* Empty if the function has none. Its addresses take it to follow the code, aligned to 8 bytes. */
struct pd_span pd_jitdump_eh_frame(const struct pd_jitdump *dump, u64 function);

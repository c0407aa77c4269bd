/* Symbols kept as lines of text, plain or gzipped: kallsyms, and a JIT's perf-PID.map. */
#pragma once

#include "readers/symbols/symtab.h"

struct pd_kallsyms {
	const char *path; /* for messages */
	struct pd_symtab *kernel;
	/* The table for "[name]", which is left unsealed. Its code is global, and its data weak.
	 * If this is NULL, modules are passed over. */
	struct pd_symtab *(*module)(void *context, struct pd_span name);
	void *context;
	const char *reference;
	u64 reference_address, text_end, data_end; /* set if it, _etext and _edata are listed */
	bool is_strict; /* a list that is damaged or useless is a failure */
};

/* "ADDRESS TYPE NAME [MODULE]". False if the line is anything else. */
bool pd_add_kallsyms_line(struct pd_kallsyms *list, const char *line, struct pd_job *job);

/* These take over @fd. */
bool pd_read_kallsyms(int fd, struct pd_kallsyms *list, struct pd_job *job);
/* This leaves the lines in the file's order. It @is_cut if it ends in the middle of one. */
bool pd_read_jit_map(int fd, struct pd_symtab *symtab, bool *is_cut, struct pd_job *job);

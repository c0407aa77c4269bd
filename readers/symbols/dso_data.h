/* A dso, together with what it takes to find its symbols and to look them up. */
#pragma once

#include "readers/symbols/symtab.h"

/* A loadable part of an ELF file. */
struct pd_segment {
	u64 offset, address, file_size, memory_size;
};

/* What its mapping records say of a dso, and so the same whenever the capture is read. */
struct pd_identity {
	const struct pd_name *path;
	u64 instance; /* a file's inode number, or where code was loaded; see pdconv-symbols(7) */
	struct pd_build_id build_id;
	u8 kind, cpumode;
};

/* A file that a recording holds open. */
struct pd_pin {
	const struct pd_name *path;
	u64 date; /* of its last change, when it was opened */
};

struct pd_dso_data {
	struct pd_dso dso;
	struct pd_identity identity;
	struct pd_inode inode;
	u64 code_offset, code_length; /* of its latest executable mapping */
	u64 load_address;	      /* of a kernel's reference symbol, or a module; 0 if hidden */

	bool is_absolute : 1;  /* its offsets are addresses */
	bool is_ambiguous : 1; /* the capture has several build ids for its path */
	bool is_in_apk : 1;    /* its path is the APK's, and its offsets are in that */
	bool is_injected : 1;  /* 'perf inject --jit' wrote its file */
	bool is_memfd : 1;     /* a JIT may keep its code there */
	bool searched : 1;
	bool has_overlap : 1;	    /* its perf map gives some address several names */
	s32 pid;		    /* of a process that has it, or 0 */
	const struct pd_pin *pin;   /* or NULL */
	struct pd_jitdump *jitdump; /* if it is one */
	struct pd_stored *stored;   /* what the capture itself holds for it, or NULL */
	struct pd_symtab symtab;
	struct pd_paged_list *paged_list; /* the kernel may have this instead */
	/* From a frame's offset to a symbol's address: by segment, or without any by @bias. */
	PD_VECTOR(struct pd_segment) segments;
	u64 bias;
	const struct pd_name *code_file, *debug_file; /* local, and known to be right; or NULL */
	struct pd_build_id file_build_id; /* of those, or of the file whose symbols are stored */
	struct pd_hash instruction_sizes; /* each a struct pd_name, by the offset of its symbol */
	struct pd_hash locations; /* struct pd_location, by offset; NULL where nothing is known */
};

static inline struct pd_dso_data *pd_dso_data_of(struct pd_dso *dso)
{
	return (struct pd_dso_data *)dso;
}

u64 pd_identity_key(const struct pd_identity *identity);
/* False if no segment holds @offset. */
bool pd_dso_address(const struct pd_dso_data *dso_data, u64 offset, u64 *address);
/* Records why @file gave no symbols, or that it did, unless something more telling is known. */
void pd_dso_report(struct pd_dso_data *dso_data, enum pd_symbol_status status, const char *file,
		   struct pd_capture *capture);

/* An object, together with what it takes to find its symbols and to look them up. */
#pragma once

#include "analyze/symbols/symtab.h"

/* A loadable part of an ELF file. */
struct pd_segment {
	u64 offset, address, file_size, memory_size;
};

/* What debug information says of one address: innermost first, and each inlined into the next. */
struct pd_source_chain {
	size_t count; /* 0 if it says nothing */
	struct pd_source_step {
		const struct pd_name *function; /* still mangled; or NULL */
		struct pd_source_line source;	/* its file may be NULL */
	} steps[];
};

struct pd_image {
	struct pd_object object;
	struct pd_inode inode;
	u64 code_offset, code_length; /* of its latest executable mapping */
	/* The kernel's reference symbol and where it was, or just where a module was. 0 if hidden.
	 */
	const struct pd_name *reference;
	u64 load_address;

	bool searched;
	struct pd_symtab symtab;
	/* From a frame's offset to the symbols' addresses: by segment if it has any, else plus
	 * @bias. */
	PD_VECTOR(struct pd_segment) segments;
	u64 bias;
	const struct pd_name *code_file, *debug_file; /* local, and known to be right; or NULL */
	/* Chains in the capture's arena, by offset: those looked up so far, and those embedded. */
	struct pd_hash source_chains;
};

static inline struct pd_image *pd_image_of(struct pd_object *object)
{
	return (struct pd_image *)object;
}

/* False if no segment holds @offset. */
bool pd_image_address(const struct pd_image *image, u64 offset, u64 *address);
/* Records why @file gave no symbols, or that it did, unless something more telling is known. */
void pd_image_report(struct pd_image *image, enum pd_symbol_status status, const char *file,
		     struct pd_capture *capture);

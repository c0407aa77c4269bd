/* The capture's objects, each made once, and their symbols, each loaded on first use. */
#pragma once

#include "analyze/symbols/stored/stored.h"

struct pd_symbol_options {
	const char *symfs, *kallsyms, *vmlinux, *buildid_dir;
	bool no_symbols, no_demangle, debuginfod;
	bool inlines, source_lines;
};

struct pd_catalog {
	struct pd_capture *capture;
	struct pd_symbol_options options;
	struct pd_hash images; /* by path and identity */
	struct pd_image *kernel;
	struct pd_store store;
	struct pd_buffer recorded_kallsyms; /* simpleperf's */
	struct pd_hash module_symbols; /* struct pd_symtab from kallsyms, by the module's name */
	const struct pd_name *module_list; /* where those came from, or NULL */
	bool sought_module_list, module_list_is_live;
	struct pd_hash symfs_files;    /* paths, by build id and rank */
	size_t symfs_entries;	       /* how much of the tree that covers */
	struct pd_hash builds_by_path; /* how many build ids each has... */
	size_t build_ids_seen;	       /* ...in this much of the capture's table */
};

static inline bool pd_wants_debug_info(const struct pd_catalog *catalog)
{
	return catalog->options.inlines || catalog->options.source_lines;
}

/* Checks that the files and folders in @options exist. */
bool pd_catalog_init(struct pd_catalog *catalog, struct pd_capture *capture,
		     const struct pd_symbol_options *options);
void pd_catalog_free(struct pd_catalog *catalog);

struct pd_object *pd_catalog_user_object(struct pd_catalog *catalog, const struct pd_mmap *mmap,
					 bool executable);
/* The kernel or a module; NULL for anything else. */
struct pd_object *pd_catalog_kernel_object(struct pd_catalog *catalog, const struct pd_mmap *mmap,
					   enum pd_cpumode cpumode);
struct pd_object *pd_catalog_kernel_code(struct pd_catalog *catalog,
					 const struct pd_ksymbol *symbol);

/* Looks for the object's files and reads their symbols, if that has not been done. */
void pd_catalog_load(struct pd_catalog *catalog, struct pd_object *object);
/* Fills in the symbol of a frame that has its object and offset. The capture's own come first. */
void pd_catalog_name_frame(struct pd_catalog *catalog, struct pd_frame *frame);
/*
 * The size of each instruction of the frame's symbol, a byte each, from its start for as far as it
 * decodes. Empty if its code cannot be had. It is worked out once, and lasts as long as the
 * capture.
 */
struct pd_span pd_catalog_instruction_sizes(struct pd_catalog *catalog,
					    const struct pd_frame *frame);
/* Settles each object's build id, and sums up in one warning which lack symbols. */
void pd_catalog_finish(struct pd_catalog *catalog);

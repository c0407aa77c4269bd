/* The capture's dsos, each made once, and their symbols, each loaded on first use. */
#pragma once

#include "readers/symbols/processes.h"
#include "readers/symbols/shelf.h"
#include "readers/symbols/stored/stored.h"

#include <sys/utsname.h>

struct pd_symbol_options {
	const char *symfs, *kallsyms, *vmlinux, *buildid_dir;
	bool no_symbols, no_demangle, signatures, debuginfod;
	bool inlines, source_lines;
	struct pd_shelf *shelf; /* where there are several inputs; else NULL */
	bool only_stored;	/* in the capture: no file is opened, and none is missed */
};

struct pd_known_dso {
	u64 key; /* of its identity and generation */
	struct pd_dso_data *dso_data;
};

struct pd_dsos {
	struct pd_capture *capture;
	struct pd_symbol_options options;
	struct utsname host; /* this one */
	PD_VECTOR(struct pd_known_dso) known;
	struct pd_slots by_identity; /* of those */
	struct pd_dso_data *kernel;
	struct pd_store store;
	struct pd_processes processes;
	struct pd_time_conv time_conv; /* zeroed if the capture has none */
	bool is_recording;	       /* so files that JIT runtimes write may not be whole yet */
	bool has_warned_of_overlap, has_warned_of_clock;
	struct pd_buffer recorded_kallsyms; /* simpleperf's */
	struct pd_hash module_symbols; /* struct pd_symtab from kallsyms, by the module's name */
	PD_VECTOR(const struct pd_name *) listed_modules; /* those names */
	const struct pd_name *module_list;		  /* where those came from, or NULL */
	bool sought_module_list, module_list_is_live;
	struct pd_hash source_lines;   /* their text, by program and file, and number */
	struct pd_hash symfs_files;    /* paths, by build id or name, and rank */
	size_t symfs_entries;	       /* how much of the tree that covers */
	struct pd_hash namesakes;      /* whose path has each name and length of code... */
	size_t namesakes_seen;	       /* ...among this many of the capture's dsos */
	struct pd_hash builds_by_path; /* how many build ids each has... */
	size_t build_ids_seen;	       /* ...in this much of the capture's table */
};

static inline bool pd_wants_debug_info(const struct pd_dsos *dsos)
{
	return dsos->options.inlines || dsos->options.source_lines;
}

static inline enum pd_name_style pd_name_style_of(const struct pd_dsos *dsos)
{
	if (dsos->options.no_demangle)
		return PD_MANGLED;
	return dsos->options.signatures ? PD_SIGNATURES : PD_DEMANGLED;
}

/* Checks that the files and folders in @options exist. */
bool pd_dsos_init(struct pd_dsos *dsos, struct pd_capture *capture,
		  const struct pd_symbol_options *options);
void pd_dsos_free(struct pd_dsos *dsos);

/* One path can be several dsos, told apart by @instance and @generation. */
struct pd_dso_data *pd_dsos_find_or_add(struct pd_dsos *dsos, struct pd_dso dso, u64 instance,
					u64 generation);
struct pd_dso *pd_dsos_find_user(struct pd_dsos *dsos, const struct pd_mmap *mmap, bool executable);
/* The kernel or a module; NULL for anything else. */
struct pd_dso *pd_dsos_find_kernel(struct pd_dsos *dsos, const struct pd_mmap *mmap,
				   enum pd_cpumode cpumode);
struct pd_dso *pd_dsos_find_kernel_code(struct pd_dsos *dsos, const struct pd_ksymbol *symbol);

/* Takes in what the capture itself holds for the dso. False if it can have no symbols. */
bool pd_dsos_prepare(struct pd_dsos *dsos, struct pd_dso *dso);
/* Looks for the dso's files and reads their symbols, if that has not been done. */
void pd_dsos_load(struct pd_dsos *dsos, struct pd_dso *dso);
/* Fills in the symbol of a frame that has its dso and offset. The capture's own come first. */
void pd_dsos_name_frame(struct pd_dsos *dsos, struct pd_frame *frame);
/*
 * The size of each instruction of the frame's symbol, a byte each, from its start for as far as it
 * decodes. Empty if its code cannot be had, and NULL without a symbol. It is worked out once.
 */
const struct pd_name *pd_dsos_instruction_sizes(struct pd_dsos *dsos, const struct pd_frame *frame);
/* Settles each dso's build id, and sums up in one warning which lack symbols. */
void pd_dsos_finish(struct pd_dsos *dsos);

/*
 * Gives each dso that has no build id that of this host's file or kernel, where that is
 * provably the one recorded. It loads no symbols for files.
 */
void pd_find_host_build_ids(struct pd_dsos *dsos);

/* Whether a mapping of @path is memory that no file backs. */
bool pd_is_anonymous_path(const char *path);

/* "/x/a-b.ko.xz" is "[a_b]", as the kernel has it. */
const struct pd_name *pd_module_name(struct pd_capture *capture, const char *path);

/* Symbols that travel inside the capture: pdconv's own, and simpleperf's. */
#pragma once

#include "readers/symbols/dso_data.h"
#include "readers/symbols/jit/history.h"

/* The format is described in pdconv-symbols(7). */
#define PD_EMBEDDED_VERSION 2
enum {
	PD_NO_TEXT,
	PD_NEW_TEXT,
	PD_FIRST_EARLIER_TEXT
};

/* What symbols a dso's file had. */
enum {
	PD_NOT_STRIPPED,
	PD_STRIPPED,
	PD_ONLY_EXPORTS
};

/* Why names of JIT code may be wrong. */
enum {
	PD_NO_DOUBT,
	PD_OVERLAPPING_LINES,
	PD_OTHER_CLOCK
};

/* Stands where a file's path would, as the source of a dso's symbols. */
#define PD_EMBEDDED_SOURCE "[embedded]"

/* What is stored about one dso. Only the symbols that were touched are there. */
struct pd_stored {
	struct pd_symtab symtab;
	/* A symbol's address is a frame's offset plus @bias, less what @counts_from names. */
	u64 bias;
	enum {
		PD_FROM_FILE_START,
		PD_FROM_CODE_MAPPING,
		PD_FROM_ADDRESS_ZERO
	} counts_from;

	/* The rest is only in pdconv's. */
	const struct pd_name *name;
	bool is_stripped, has_only_exports;
	struct pd_build_id build_id; /* of the file that they came from */
	struct pd_hash locations, instruction_sizes;
	struct pd_code_history history; /* of a jitdump */
	bool has_overlap;		/* in a perf map */
};

/* It starts zeroed, and is filled on first use. */
struct pd_store {
	PD_VECTOR(struct pd_stored *) all;
	struct pd_hash by_identity; /* pdconv's */
	struct pd_hash by_path;	    /* simpleperf's... */
	struct pd_stored *kernel;   /* ...which has modules' symbols with the kernel's */
	bool is_read, has_perf_maps;
};

/* NULL if the capture has nothing for @dso_data. */
struct pd_stored *pd_store_find(struct pd_store *store, const struct pd_dso_data *dso_data,
				struct pd_capture *capture);
/* Whether simpleperf has stored that of process @pid. */
bool pd_store_has_perf_map(struct pd_store *store, s32 pid, struct pd_capture *capture);
void pd_store_free(struct pd_store *store);
/* False if the symbols do not cover that part of the dso. */
bool pd_stored_address(const struct pd_stored *stored, const struct pd_dso_data *dso_data,
		       u64 offset, u64 *address);

/* For the two readers. */
static inline struct pd_stored *pd_store_add(struct pd_store *store, struct pd_capture *capture)
{
	struct pd_stored *stored = pd_arena_new(&capture->arena, struct pd_stored, capture->job);

	return stored && pd_push(&store->all, stored, capture->job) ? stored : NULL;
}

void pd_read_embedded(struct pd_store *store, struct pd_capture *capture);
void pd_read_simpleperf_files(struct pd_store *store, struct pd_capture *capture);

/* Where an address lies: in which dso, and in which symbol. */
#pragma once

#include "format/layout/record.h"
#include "format/model/value.h"

/* In a map record, the name of its reference symbol follows. */
#define PD_KERNEL_NAME "[kernel.kallsyms]"

/* Embedded symbols store these numbers. */
enum pd_dso_kind {
	PD_DSO_FILE,
	PD_DSO_VDSO,
	PD_DSO_KERNEL,
	PD_DSO_MODULE,
	PD_DSO_KERNEL_CODE, /* made at run time, such as a BPF program */
	PD_DSO_JIT,
	PD_DSO_MEMORY, /* the heap, a stack, anonymous data */
};

/* Why a dso has symbols or none. Of the reasons for none, a later one is the more telling. */
enum pd_symbol_status {
	PD_SYMBOLS_UNNEEDED,
	PD_SYMBOLS_DISABLED,
	PD_SYMBOLS_NOT_FOUND,
	PD_SYMBOLS_UNVERIFIED,
	PD_SYMBOLS_WRONG_ARCH,
	PD_SYMBOLS_WRONG_BUILD,
	PD_SYMBOLS_STRIPPED,
	PD_SYMBOLS_LOADED,
};

struct pd_dso {
	const struct pd_name *name; /* short, as perf prints it */
	const struct pd_name *path; /* on the recording machine */
	enum pd_dso_kind kind;
	enum pd_cpumode cpumode;
	struct pd_build_id build_id;
	bool build_id_from_host; /* the capture had none; it is that of the verified local file */
	enum pd_symbol_status status;
	bool has_only_exports;	      /* its file was stripped of all but the dynamic symbols */
	const struct pd_name *source; /* the file that the status is about, or NULL */
	/* Of a kernel: the symbol that its map record names, such as _text, and where that was. */
	const struct pd_name *reference;
	u64 reference_address;
	u64 samples;	     /* that passed the filters with their own address in it */
	u64 unnamed_samples; /* those of them that no symbol covers */
};

struct pd_symbol {
	const struct pd_name *name;
	u64 start, size;	 /* in the addresses of its symbol table */
	const char *linked_name; /* still mangled; NULL for an inlined function */
};

/* A place in a source file. */
struct pd_source_line {
	const struct pd_name *file;
	u32 line;
};

struct pd_frame {
	u64 ip;
	u64 offset;	    /* in the dso's file; the address itself where there is none */
	struct pd_dso *dso; /* or NULL */
	const struct pd_symbol *symbol;	     /* or NULL */
	const struct pd_source_line *source; /* with --srcline, or NULL */
	u32 symbol_offset;
	u8 cpumode;
	bool inlined;  /* into the next frame, which has the same address */
	bool is_exact; /* in a callchain: execution stopped here, and does not return here */
};

static inline struct pd_value pd_frame_symbol(const struct pd_frame *frame)
{
	return pd_name_value(frame->symbol ? frame->symbol->name : NULL);
}

static inline struct pd_value pd_symbol_or_offset(const struct pd_frame *frame)
{
	return frame->symbol ? pd_name_value(frame->symbol->name) : pd_hex(frame->offset);
}

static inline struct pd_value pd_frame_dso(const struct pd_frame *frame)
{
	return pd_name_value(frame->dso ? frame->dso->name : NULL);
}

/* Whether straight code can lead from @start to @end inside one function. */
static inline bool pd_is_block(const struct pd_frame *start, const struct pd_frame *end)
{
	return start->symbol && start->symbol == end->symbol && start->ip <= end->ip &&
	       start->symbol_offset <= end->symbol_offset;
}

static inline struct pd_value pd_build_id_value(const struct pd_build_id *id)
{
	return id->size ? pd_span_value(PD_BYTES, (struct pd_span){ id->bytes, id->size })
			: PD_NO_VALUE;
}

/* Whether any address that was looked up lay in it. */
static inline bool pd_dso_was_used(const struct pd_dso *dso)
{
	return dso->samples || dso->status != PD_SYMBOLS_UNNEEDED;
}

/* Whether it is the vdso, or a file with a name such as "libc.so" or "libc.so.6". */
bool pd_dso_is_library(const struct pd_dso *dso);

/* A word for programs, and a phrase for people. */
const char *pd_symbol_status_name(enum pd_symbol_status status);
const char *pd_symbol_status_text(enum pd_symbol_status status);
const char *pd_cpumode_name(enum pd_cpumode cpumode);

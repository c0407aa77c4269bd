/* A dso's loaded segments, by the file's own addresses. It is mapped, and holds no descriptor. */
#pragma once

#include "arch/arch.h"
#include "format/base/elf_file.h"

struct pd_address_range {
	u64 start, size;
};

struct pd_loaded_segment {
	u64 address;
	struct pd_span bytes;
	bool is_code;
};

/* It starts zeroed, and stays empty if the file cannot be read. */
struct pd_image {
	Elf *elf;
	enum pd_order order;
	u64 entry;
	PD_VECTOR(struct pd_loaded_segment) segments;
	struct pd_address_range exidx, plts[5];
};

/* @path may be NULL. */
void pd_image_open(struct pd_image *image, const struct pd_name *path, struct pd_job *job);
void pd_image_close(struct pd_image *image);

/* From @address to the end of its segment; empty if it has none. */
struct pd_span pd_image_bytes(const struct pd_image *image, u64 address);
/* Likewise, but only in an executable segment. */
struct pd_code pd_image_code(const struct pd_image *image, u64 address, bool is_thumb);
/* Up to @size bytes of code that end at @address. */
struct pd_code pd_image_code_before(const struct pd_image *image, u64 address, size_t size,
				    bool is_thumb);
bool pd_image_has_plt_at(const struct pd_image *image, u64 address);

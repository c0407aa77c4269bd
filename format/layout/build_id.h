/* Build ids, and the entry that pairs one with a path, in a feature or a record alike. */
#pragma once

#include "format/layout/walk.h"

#define PD_BUILD_ID_MAX 20
#define PD_BUILD_ID_TEXT_SIZE (2 * PD_BUILD_ID_MAX + 1)
#define PD_MISC_BUILD_ID_SIZE (1 << 15)

/* Zero-padded. Longer ids are cut, as perf cuts them. */
struct pd_build_id {
	u8 bytes[PD_BUILD_ID_MAX];
	u8 size; /* 0: none */
};

struct pd_build_id_entry {
	u16 misc;
	s32 pid;
	struct pd_build_id id;
	struct pd_span path;
};

struct pd_build_id pd_build_id_of(struct pd_span bytes);
/* Old captures do not say how long an id is, so padding does not count. */
bool pd_build_ids_match(const struct pd_build_id *first, const struct pd_build_id *second);
const char *pd_build_id_text(const struct pd_build_id *id, char text[PD_BUILD_ID_TEXT_SIZE]);

/* The 20 bytes, without the size. */
void pd_describe_build_id(struct pd_walk *walk, struct pd_build_id *id);
/* The body of a record, whose misc is in @entry. */
void pd_describe_build_id_body(struct pd_walk *walk, struct pd_build_id_entry *entry);
/* An element of the feature, record header included. */
void pd_describe_build_id_entry(struct pd_walk *walk, struct pd_build_id_entry *entry);

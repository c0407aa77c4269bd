/*
 * Each record and feature is described once, by a function that names its fields in file order.
 * A walk runs that function between a source and a sink, either of which may be missing:
 *
 *	bytes -> (struct)  decodes	bytes -> bytes  changes the byte order
 *	(struct) -> bytes  encodes	bytes -> JSON   dumps, and JSON -> bytes undumps
 *
 * Every field passes through the caller's variable, so a description may branch on what it has
 * walked so far. List elements pass through temporaries; pd_walk_yield() hands them out.
 */
#pragma once

#include "format/base/cursor.h"
#include "format/base/job.h"

/* One member of a C bitfield. A table lists them from bit 0 and ends with a NULL name. */
struct pd_bitfield {
	const char *name;
	u8 width;
};

enum pd_item_kind {
	/* Numbers of @size bytes. */
	PD_ITEM_UNSIGNED,
	PD_ITEM_SIGNED, /* @number is sign-extended */
	PD_ITEM_HEX,
	PD_ITEM_DOUBLE,	     /* @number has its bits */
	PD_ITEM_BITFIELDS,   /* @number has the little-endian layout of @bitfields */
	PD_ITEM_BITMAP_WORD, /* 64 bits of an array of the writer's longs */
	PD_ITEM_LENGTH,	     /* how many elements or bytes the later item of this name has */

	PD_ITEM_RESERVED,   /* @size bytes that mean nothing and are written as zeros */
	PD_ITEM_TEXT,	    /* ends with a NUL and is padded to a multiple of @size */
	PD_ITEM_FIXED_TEXT, /* fills @size bytes, with NULs */
	PD_ITEM_STRING,	    /* a 32-bit length, then padded text */
	PD_ITEM_BYTES,	    /* @size bytes that no byte order touches */
	PD_ITEM_REST,	    /* likewise, all but the last @size bytes; often empty */

	/*
	 * Asks the source whether the named item, of at least @size bytes, follows (without a
	 * name: whether the list goes on). The answer is @number; sinks ignore it.
	 */
	PD_ITEM_PRESENT,
	PD_ITEM_LIST,  /* unnamed elements follow, until PD_ITEM_END */
	PD_ITEM_GROUP, /* named items follow, until PD_ITEM_END */
	PD_ITEM_END,
	PD_ITEM_SIZED,	   /* the 16-bit size in a record header, which covers up to... */
	PD_ITEM_SIZED_END, /* ...this, passed in the same struct */
};

struct pd_item {
	enum pd_item_kind kind;
	const char *name; /* NULL in a list */
	size_t size;
	u64 number;
	struct pd_span bytes;
	const struct pd_bitfield *bitfields;
};

struct pd_walk;

/* A source fills in an item's value and a sink writes it. Embed this first in your own state. */
struct pd_walk_end {
	void (*visit)(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item);
};

struct pd_walk {
	struct pd_walk_end *source, *sink;
	void (*on_element)(void *context, const void *element);
	void *context;
	/* The field at which the walk stopped, because the source or sink could not go on. */
	const char *misfit;
};

/* Stops the walk at the field @name. */
void pd_walk_misfit(struct pd_walk *walk, const char *name);
void pd_walk_item(struct pd_walk *walk, struct pd_item *item);

/* These return the value; @value may be NULL if no struct keeps it. */
u64 pd_walk_number(struct pd_walk *walk, enum pd_item_kind kind, const char *name, size_t size,
		   u64 value);
u64 pd_walk_u64(struct pd_walk *walk, const char *name, u64 *value);
u64 pd_walk_hex(struct pd_walk *walk, const char *name, u64 *value);
s64 pd_walk_s64(struct pd_walk *walk, const char *name, s64 *value);
u32 pd_walk_u32(struct pd_walk *walk, const char *name, u32 *value);
s32 pd_walk_s32(struct pd_walk *walk, const char *name, s32 *value);
u16 pd_walk_u16(struct pd_walk *walk, const char *name, u16 *value);
u8 pd_walk_u8(struct pd_walk *walk, const char *name, u8 *value);
u64 pd_walk_bitfields(struct pd_walk *walk, const char *name, size_t size,
		      const struct pd_bitfield *bitfields, u64 value);
u64 pd_walk_length(struct pd_walk *walk, const char *name, size_t size, u64 length);

struct pd_span pd_walk_span(struct pd_walk *walk, enum pd_item_kind kind, const char *name,
			    u64 size, struct pd_span *value);
void pd_walk_string(struct pd_walk *walk, const char *name, struct pd_span *text);
void pd_walk_reserved(struct pd_walk *walk, size_t size);
/* True without a source. */
bool pd_walk_has(struct pd_walk *walk, const char *name, size_t size);

void pd_walk_begin(struct pd_walk *walk, enum pd_item_kind kind, const char *name);
void pd_walk_end(struct pd_walk *walk);
void pd_walk_yield(struct pd_walk *walk, const void *element);

u64 pd_walk_list_start(struct pd_walk *walk, const char *name, u64 count);
bool pd_walk_list_continues(struct pd_walk *walk, bool more);

/* Runs its body once per element. */
#define pd_walk_list(walk, name, count)                                                            \
	for (u64 left_ = pd_walk_list_start(walk, name, count);                                    \
	     pd_walk_list_continues(walk, left_ > 0); left_--)

/* Likewise, for as long as @size more bytes remain. It needs a source. */
#define pd_walk_list_to_end(walk, name, size)                                                      \
	for (pd_walk_list_start(walk, name, 0);                                                    \
	     pd_walk_list_continues(walk, (walk)->source && pd_walk_has(walk, NULL, size));)

/* A list of plain numbers, each yielded as a u64. */
void pd_walk_numbers(struct pd_walk *walk, enum pd_item_kind kind, const char *name, size_t size,
		     u64 count);

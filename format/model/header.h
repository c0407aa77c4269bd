/*
 * What a capture says about itself. Its reader fills it in, and everyone else only reads it. A
 * pipe may add to it between samples, so a reader calls pd_header_will_change() first.
 */
#pragma once

#include "format/base/decompress.h"
#include "format/layout/feature.h"
#include "format/model/coresight.h"
#include "format/model/event.h"

/* As it is in the file, in the capture's byte order. */
struct pd_feature {
	u32 id;
	struct pd_buffer bytes;
	bool opaque; /* unknown, or not in the layout that we know */
};

/* A build id that the capture gives for a path. */
struct pd_recorded_build_id {
	const struct pd_name *path;
	struct pd_build_id id;
	enum pd_cpumode cpumode;
	s32 pid;
};

/* What normalizing would hide. Only a capture that pdconv wrote has it. */
struct pd_origin {
	bool is_present;
	u64 date;		      /* nanoseconds since 1970, or 0 */
	u64 first_sample_time;	      /* before any filter, or 0 */
	const struct pd_name *damage; /* what was repaired, a line each, or NULL */
	struct pd_hash trcconfigr;    /* as first recorded, by CPU, where it was repaired */
};

/* One file of a recording that 'perf record --switch-output' cut into several. */
struct pd_capture_piece {
	const struct pd_name *path, *name; /* these differ where cat joined it to an earlier one */
	u64 offset;
	u64 first_time; /* PD_NO_TIME if nothing happened in it */
};

/* The container of several inputs together, which have no one byte order. */
#define PD_MERGED_CONTAINER "merged"

/* It starts zeroed but for @job and @long_size. */
struct pd_header {
	struct pd_job *job;
	struct pd_arena arena;
	/* The pipeline's, or NULL: it returns once consumers have had all earlier samples. */
	void (*before_change)(void *context);
	void *context;
	u64 revision; /* counts new events, and announced changes unless it is in pieces */

	const char *container;			   /* the name of its reader */
	const struct pd_name *kcore_dir;	   /* of 'perf record --kcore', or NULL */
	const struct pd_name *input;		   /* as it was named */
	PD_VECTOR(struct pd_capture_piece) pieces; /* in time order, if it is read from several */
	u64 next_capture; /* the offset of another in the same file, or 0 */
	bool from_stdin;
	enum pd_compression compression;
	enum pd_order order;
	enum pd_order payload_order; /* of stack dumps and raw data: the recording machine's */
	unsigned long_size;	     /* of the writer, where its bitmaps depend on that */
	unsigned version;	     /* 0 for PERFFILE, 1 for PERFILE2 */
	u64 data_offset, data_size;
	/* When recording began and the file was last written: nanoseconds since 1970, or 0. */
	u64 start_date, file_date;

	PD_VECTOR(struct pd_event *) events;
	size_t derived_events; /* the last of those, which the resolver made and no record has */
	struct pd_hash events_by_id;
	struct pd_hash event_type_names;       /* the obsolete table of them, by config */
	PD_VECTOR(struct pd_feature) features; /* ascending by id */
	const struct pd_name *hostname, *os_release, *arch; /* each may be NULL */
	u32 cpus_available, elf_machine;
	u64 cache_line_size;
	u64 regs_user; /* those that any event samples */
	struct pd_numbers {
		u64 *items;
		size_t count, capacity;
	} sockets; /* by CPU */
	PD_VECTOR(struct pd_recorded_build_id) build_ids;
	struct pd_hash build_ids_by_path;
	struct pd_origin origin;
	struct pd_coresight coresight;
};

void pd_header_free(struct pd_header *header);

static inline void pd_header_will_change(struct pd_header *header)
{
	if (header->before_change)
		header->before_change(header->context);
	/* The pieces of one recording repeat the first one's header. A new event counts anyway. */
	header->revision += !header->pieces.count;
}

struct pd_event *pd_header_add_event(struct pd_header *header, const struct pd_attr *attr);
bool pd_header_add_event_id(struct pd_header *header, struct pd_event *event, u64 id);

static inline struct pd_event *pd_header_event(const struct pd_header *header, u64 id)
{
	return pd_hash_get(&header->events_by_id, id, 0);
}

/* The header of a killed recording does not, nor that of an old pipe. */
static inline bool pd_header_names_arch(const struct pd_header *header)
{
	return (header->arch && header->arch->length) || header->elf_machine;
}

/* The name of the input, or of its piece, that has the samples of @time. */
const struct pd_name *pd_header_input(const struct pd_header *header, u64 time);
/* Every sample_type bit that some event has. */
u64 pd_header_sample_types(const struct pd_header *header);
/* The smallest that holds the attr of every event. */
u32 pd_header_attr_size(const struct pd_header *header);

/* Takes over @bytes, also on failure, and replaces any feature with that id. */
bool pd_header_set_feature(struct pd_header *header, u32 id, struct pd_buffer *bytes);
struct pd_feature *pd_header_feature(const struct pd_header *header, u32 id);
/* Runs @walk, whose source this supplies, over a feature. False if it does not fit. */
bool pd_header_walk_feature(const struct pd_header *header, const struct pd_feature *feature,
			    struct pd_walk *walk, struct pd_feature_fields *fields);
/* Decodes a feature. False if the capture lacks it, or it is opaque. */
bool pd_header_read_feature(const struct pd_header *header, u32 id,
			    struct pd_feature_fields *fields);
/* Hands out the elements of a feature's list, if the capture has that feature. */
void pd_header_list_feature(const struct pd_header *header, u32 id,
			    void (*on_element)(void *context, const void *element), void *context);

bool pd_header_add_build_id(struct pd_header *header, const struct pd_build_id_entry *entry);
const struct pd_recorded_build_id *pd_header_build_id(const struct pd_header *header,
						      const struct pd_name *path, bool in_guest);

/* "captured-on", in nanoseconds since 1970; 0 if the capture has no date. */
u64 pd_header_date_ns(const struct pd_header *header);
#define PD_DATE_SIZE 32
/* Writes "captured-on" in ISO 8601; false if the capture has no date. */
bool pd_header_date(const struct pd_header *header, char text[PD_DATE_SIZE]);

/* All that is known about a capture apart from its records. Readers and analysis fill it in. */
#pragma once

#include "format/base/decompress.h"
#include "format/layout/feature.h"
#include "format/model/coresight.h"
#include "format/model/dso.h"
#include "format/model/event.h"
#include "format/model/stack_end.h"

#define PD_NO_OFFSET UINT64_MAX
#define PD_MAX_EVENTS 16384

/* As it is in the file, in the capture's byte order. */
struct pd_feature {
	u32 id;
	struct pd_buffer bytes;
	bool opaque; /* unknown, or not in the layout that we know */
};

/* Something that the user should hear about. It never names the input, which may be renamed. */
struct pd_note {
	const struct pd_name *text;
	u64 offset; /* or PD_NO_OFFSET */
	bool is_damage;
};

/* A build id that the capture gives for a path. */
struct pd_recorded_build_id {
	const struct pd_name *path;
	struct pd_build_id id;
	enum pd_cpumode cpumode;
	s32 pid;
};

struct pd_totals {
	u64 samples;			/* that passed the filters */
	u64 first_time, last_time;	/* of all samples; PD_NO_TIME before the first */
	u64 stacks[PD_STACK_END_COUNT]; /* that were unwound or deferred, by how they ended */
	u64 lost_samples, lost_records;
	u64 sample_records, unknown_records;
	struct pd_hash other_records; /* counts, by type and opaqueness */
};

/* What normalizing would hide. Only a capture that pdconv wrote has it. */
struct pd_origin {
	bool is_present;
	u64 date;		      /* nanoseconds since 1970, or 0 */
	const struct pd_name *damage; /* what was repaired, a line each, or NULL */
	struct pd_hash trcconfigr;    /* as first recorded, by CPU, where it was repaired */
};

struct pd_capture {
	struct pd_job *job;
	struct pd_names names;
	struct pd_arena arena;

	const char *name;      /* for messages */
	const char *container; /* the name of its reader */
	bool from_stdin;
	enum pd_compression compression;
	enum pd_order order;
	enum pd_order payload_order; /* of stack dumps and raw data: the recording machine's */
	unsigned long_size;	     /* of the writer, where its bitmaps depend on that */
	unsigned header_version;     /* 0 for PERFFILE, 1 for PERFILE2 */
	u64 data_offset, data_size;
	/* When recording began and the file was last written: nanoseconds since 1970, or 0. */
	u64 start_date, file_date;

	PD_VECTOR(struct pd_event *) events;
	struct pd_hash events_by_id;
	struct pd_hash event_type_names; /* the obsolete table of them, by config */
	bool events_need_features;	 /* one or the other has arrived since they were matched */
	u64 bytes_matched, feature_fields;		    /* so far; the readers limit both */
	PD_VECTOR(struct pd_feature) features;		    /* ascending by id */
	const struct pd_name *hostname, *os_release, *arch; /* each may be NULL */
	u32 cpus_available, elf_machine;
	PD_VECTOR(struct pd_recorded_build_id) build_ids;
	struct pd_hash build_ids_by_path;
	struct pd_origin origin;
	struct pd_coresight coresight;

	bool is_filtered;
	PD_VECTOR(struct pd_dso *) dsos;
	struct pd_totals totals;
	PD_VECTOR(struct pd_note) notes;
	bool has_source_lines; /* its frames get them: --srcline */
	bool damaged;
};

struct pd_capture *pd_capture_new(const char *name, struct pd_job *job);
void pd_capture_free(struct pd_capture *capture);

static inline const struct pd_name *pd_capture_intern(struct pd_capture *capture,
						      struct pd_span text)
{
	return pd_intern(&capture->names, text, capture->job);
}

#define pd_capture_format(capture, ...)                                                            \
	pd_intern_format(&(capture)->names, (capture)->job, __VA_ARGS__)

/* Whether samples may be missing: it is damaged, or was made from a capture that was. */
static inline bool pd_capture_is_partial(const struct pd_capture *capture)
{
	return capture->damaged || capture->origin.damage;
}

/* Each distinct text is kept once. Damage makes the capture incomplete, and the exit status 3. */
void pd_capture_warn(struct pd_capture *capture, const char *format, ...) PD_PRINTF(2);
void pd_capture_damage(struct pd_capture *capture, u64 offset, const char *format, ...)
	PD_PRINTF(3);
/* Fails the job, naming the input. Always false. */
bool pd_capture_refuse(struct pd_capture *capture, const char *format, ...) PD_PRINTF(2);

struct pd_event *pd_capture_add_event(struct pd_capture *capture, const struct pd_attr *attr);
bool pd_capture_add_event_id(struct pd_capture *capture, struct pd_event *event, u64 id);
void pd_capture_name_event(struct pd_capture *capture, struct pd_event *event, struct pd_span name,
			   enum pd_name_source source);

static inline struct pd_event *pd_capture_event(const struct pd_capture *capture, u64 id)
{
	return pd_hash_get(&capture->events_by_id, id, 0);
}

/* Every sample_type bit that some event has. */
u64 pd_capture_sample_types(const struct pd_capture *capture);
/* The smallest that holds the attr of every event. */
u32 pd_capture_attr_size(const struct pd_capture *capture);

/* Takes over @bytes, also on failure, and replaces any feature with that id. */
bool pd_capture_set_feature(struct pd_capture *capture, u32 id, struct pd_buffer *bytes);
struct pd_feature *pd_capture_feature(const struct pd_capture *capture, u32 id);
/* Runs @walk, whose source this supplies, over a feature. False if it does not fit. */
bool pd_capture_walk_feature(const struct pd_capture *capture, const struct pd_feature *feature,
			     struct pd_walk *walk, struct pd_feature_fields *fields);
/* Hands out the elements of a feature's list, if the capture has that feature. */
void pd_capture_list_feature(const struct pd_capture *capture, u32 id,
			     void (*on_element)(void *context, const void *element), void *context);

bool pd_capture_add_build_id(struct pd_capture *capture, const struct pd_build_id_entry *entry);
const struct pd_recorded_build_id *pd_capture_build_id(const struct pd_capture *capture,
						       const struct pd_name *path, bool in_guest);

struct pd_record_count {
	u32 type;
	char name[32];
	u64 count;
};

/* How many records of each type there were, by type, for the caller to free. */
struct pd_record_count *pd_capture_record_counts(const struct pd_capture *capture, size_t *count);

#define PD_LOSSES_SIZE 64
/* Says how many records or samples the kernel lost; false if none. */
bool pd_capture_losses(const struct pd_capture *capture, char text[PD_LOSSES_SIZE]);

/* "captured-on", in nanoseconds since 1970; 0 if the capture has no date. */
u64 pd_capture_date_ns(const struct pd_capture *capture);
#define PD_DATE_SIZE 32
/* Writes "captured-on" in ISO 8601; false if the capture has no date. */
bool pd_capture_date(const struct pd_capture *capture, char text[PD_DATE_SIZE]);

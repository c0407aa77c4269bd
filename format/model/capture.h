/*
 * One input of a job: its header, and what each stage has found in it so far. All but the header
 * changes while it is read, so a consumer looks at that only in its begin and finish.
 */
#pragma once

#include "format/model/dso.h"
#include "format/model/header.h"
#include "format/model/stack_end.h"
#include "format/model/trace.h"

#define PD_MAX_EVENTS 16384

/* The reader's. */
struct pd_read_counts {
	u64 stored_bytes; /* before any decompression */
	u64 lost_samples, lost_records;
	u64 sample_records, unknown_records;
	struct pd_hash other_records;	   /* by type and opaqueness */
	u64 bytes_matched, feature_fields; /* work on the header, which is limited */
};

/* The two count the same overflows. */
static inline u64 pd_lost_count(const struct pd_read_counts *read)
{
	return PD_MAX(read->lost_records, read->lost_samples);
}

/* The reader's: the last count that had no id; see readers/perf/tool_counts.h. */
struct pd_tool_counts {
	struct pd_event *event; /* NULL at the start of a round */
	u64 place;		/* its CPU and thread */
	u8 body[40];
};

struct pd_cost {
	u64 samples, period;
};

/* The resolver's. */
struct pd_sample_counts {
	u64 samples;			  /* that passed the filters */
	PD_VECTOR(struct pd_cost) events; /* the same, by event; see pd_event_cost() */
	u64 unmapped[PD_CPUMODE_COUNT];	  /* those at an address that no record maps */
	u64 first_time, last_time;	  /* of all samples; PD_NO_TIME before the first */
	struct pd_stack_counts stacks;
};

struct pd_capture {
	struct pd_job *job;
	const char *name; /* for messages */
	struct pd_header header;
	bool has_samples, is_filtered, has_source_lines; /* known when consumers begin */

	/* Architectures, or 0: by --arch, and by the files of a capture that tells none. */
	u16 given_elf_machine, elf_machine_of_files;

	bool is_one_of_several; /* so what it lacks, another may have */
	size_t merged_inputs;	/* if it stands for several; their pids and times are unrelated */

	struct pd_arena arena;	   /* for readers and the resolver */
	bool events_need_features; /* more of either has come since they were matched */
	struct pd_read_counts read;
	struct pd_tool_counts tool_counts;
	struct pd_sample_counts totals;
	struct pd_trace_counts trace;
	PD_VECTOR(struct pd_dso *) dsos;
	struct pd_notes notes;
};

struct pd_capture *pd_capture_new(const char *name, struct pd_job *job);
void pd_capture_free(struct pd_capture *capture);

#define pd_capture_warn(capture, ...) pd_warn((capture)->job, &(capture)->notes, __VA_ARGS__)
#define pd_capture_damage(capture, ...)                                                            \
	pd_note_damage((capture)->job, &(capture)->notes, __VA_ARGS__)
/* Fails the job, naming the input. Always false. */
bool pd_capture_refuse(const struct pd_capture *capture, const char *format, ...) PD_PRINTF(2);

/* Adds the capture's notes to those of a whole job, each with the name of the input. */
void pd_inherit_notes(struct pd_notes *heir, const struct pd_capture *capture);

/* Whether samples may be missing: it is damaged, or was made from a capture that was. */
static inline bool pd_capture_is_partial(const struct pd_capture *capture)
{
	return capture->notes.has_damage || capture->header.origin.damage;
}

/* Whether it is a 'perf stat record' file. Known at the first sample, or else at the end. */
static inline bool pd_capture_holds_counts(const struct pd_capture *capture)
{
	return !capture->read.sample_records &&
	       pd_hash_find(&capture->read.other_records, PD_RECORD_STAT, false);
}

/* Fails the job if @size bytes in temporary files are out of all proportion to the input. */
bool pd_capture_may_spool(const struct pd_capture *capture, u64 size);

/* For readers: these keep to the limits, and warn of what they leave out. */
struct pd_event *pd_capture_add_event(struct pd_capture *capture, const struct pd_attr *attr);
void pd_capture_name_event(struct pd_capture *capture, struct pd_event *event, struct pd_span name,
			   enum pd_name_source source);

/* The samples of @event that passed the filters. */
static inline struct pd_cost pd_event_cost(const struct pd_capture *capture,
					   const struct pd_event *event)
{
	return capture->totals.events.items[event->index];
}

static inline void pd_cost_add(struct pd_cost *sum, struct pd_cost cost)
{
	sum->samples += cost.samples;
	pd_add_capped(&sum->period, cost.period);
}

struct pd_record_count {
	u32 type;
	char name[32];
	u64 count;
};

bool pd_add_read_counts(struct pd_read_counts *sum, const struct pd_read_counts *part,
			struct pd_job *job);

/* How many records of each type there were, by type, for the caller to free. */
struct pd_record_count *pd_list_record_counts(const struct pd_read_counts *read, size_t *count,
					      struct pd_job *job);

#define PD_LOSSES_SIZE 64
/* Says how many records or samples the kernel lost; false if none. */
bool pd_capture_losses(const struct pd_capture *capture, char text[PD_LOSSES_SIZE]);

/*
 * pprof's profile.proto. The elements of its lists may come in any mix, so each string, function
 * and location is written when it is first needed.
 */
#include "format/base/index.h"
#include "format/base/text.h"
#include "format/model/stacks.h"
#include "writers/samples/labels.h"
#include "writers/stacks/protobuf.h"
#include "writers/writer.h"

#define PAGE 4096

/* The numbers of the fields of each message. */
/* clang-format off */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
       PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_PERIOD_TYPE,
       PROFILE_PERIOD, PROFILE_COMMENT, PROFILE_DEFAULT_TYPE };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_PATH, MAPPING_BUILD_ID,
       MAPPING_HAS_FUNCTIONS, MAPPING_HAS_FILES, MAPPING_HAS_LINES, MAPPING_HAS_INLINE };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };
/* clang-format on */

/* The part of an object, as loaded at one address, that stacks pass through. */
struct mapping {
	const struct pd_dso *dso;
	u64 first, last, first_offset;
	bool has_lines, has_inline;
};

struct profile {
	struct pd_capture *capture;
	struct pd_job *job;
	const struct pd_stacks *stacks;
	struct pd_labels labels;
	PD_VECTOR(const struct pd_event *) events; /* those with samples */
	PD_VECTOR(struct mapping) mappings;	   /* in the order of their ids */
	struct pd_hash string_ids, function_ids, location_ids, mapping_ids; /* each counts from 1 */
	u32 *frame_locations;		   /* the id of each frame that is not inlined, or 0 */
	PD_VECTOR(u32) locations;	   /* of a stack, outermost first */
	struct pd_buffer ready;		   /* whole fields of the profile */
	struct pd_buffer message, part;	   /* a field in the making, and one inside that */
	struct pd_buffer string, function; /* which may be needed in the middle of those */
};

static void free_profile(struct profile *profile)
{
	pd_free(profile->labels.items);
	pd_free(profile->events.items);
	pd_free(profile->mappings.items);
	pd_hash_free(&profile->string_ids);
	pd_hash_free(&profile->function_ids);
	pd_hash_free(&profile->location_ids);
	pd_hash_free(&profile->mapping_ids);
	pd_free(profile->frame_locations);
	pd_free(profile->locations.items);
	pd_buffer_free(&profile->ready);
	pd_buffer_free(&profile->message);
	pd_buffer_free(&profile->part);
	pd_buffer_free(&profile->string);
	pd_buffer_free(&profile->function);
}

/* Sets *@id, which is 0 after a failure, and tells whether it is a new one. */
static bool assign_id(struct profile *profile, struct pd_hash *ids, u64 key, u64 subkey, u64 *id)
{
	u32 known = ids->count;

	*id = pd_number_keys(ids, key, subkey, profile->job);
	return *id > known;
}

/* NULL is the empty string, which comes first in the table. */
static u64 string_id(struct profile *profile, const struct pd_name *name)
{
	u64 id = 0;

	if (name && name->length && assign_id(profile, &profile->string_ids, name->id, 0, &id)) {
		pd_append_utf8(&profile->string, pd_name_span(name), profile->job);
		pd_proto_nest(&profile->ready, PROFILE_STRING, &profile->string, profile->job);
	}
	return id;
}

static void put_name(struct profile *profile, struct pd_buffer *message, unsigned field,
		     const struct pd_name *name)
{
	pd_proto_number(message, field, string_id(profile, name), profile->job);
}

static const struct pd_name *intern(struct profile *profile, const char *text)
{
	return pd_intern_text(profile->capture->job, text);
}

static void put_number(struct profile *profile, unsigned field, u64 number)
{
	pd_proto_number(&profile->message, field, number, profile->job);
}

static void end_part(struct profile *profile, unsigned field)
{
	pd_proto_nest(&profile->message, field, &profile->part, profile->job);
}

static void end_message(struct profile *profile, unsigned field)
{
	pd_proto_nest(&profile->ready, field, &profile->message, profile->job);
}

/* With no system name, pprof shows the name as it is instead of shortening it. */
static u64 function_id(struct profile *profile, const struct pd_frame *frame)
{
	const struct pd_name *name = frame->symbol->name;
	const struct pd_name *file = frame->source ? frame->source->file : NULL;
	u64 id;

	if (assign_id(profile, &profile->function_ids, name->id, (uintptr_t)file, &id)) {
		pd_proto_number(&profile->function, FUNCTION_ID, id, profile->job);
		put_name(profile, &profile->function, FUNCTION_NAME, name);
		put_name(profile, &profile->function, FUNCTION_FILE, file);
		pd_proto_nest(&profile->ready, PROFILE_FUNCTION, &profile->function, profile->job);
	}
	return id;
}

static struct pd_hash_entry *find_mapping_id(struct profile *profile, const struct pd_dso *dso,
					     u64 base)
{
	return pd_hash_find(&profile->mapping_ids, (uintptr_t)dso, base);
}

/* 0 if it has none. */
static u64 mapping_id(struct profile *profile, const struct pd_frame *frame)
{
	const struct pd_hash_entry *id =
		find_mapping_id(profile, frame->dso, frame->ip - frame->offset);

	return id ? id->number : 0;
}

static void widen_mapping(struct profile *profile, const struct pd_frame *frame)
{
	struct mapping first = { frame->dso, frame->ip, frame->ip, .first_offset = frame->offset };
	u64 id = 0;

	if (frame->dso && assign_id(profile, &profile->mapping_ids, (uintptr_t)frame->dso,
				    frame->ip - frame->offset, &id))
		(void)pd_push(&profile->mappings, first, profile->job);
	if (!id || id > profile->mappings.count)
		return;
	struct mapping *mapping = &profile->mappings.items[id - 1];

	if (frame->ip < mapping->first) {
		mapping->first = frame->ip;
		mapping->first_offset = frame->offset;
	}
	mapping->last = PD_MAX(mapping->last, frame->ip);
	mapping->has_lines |= frame->source != NULL;
	mapping->has_inline |= frame->inlined;
}

static const struct pd_frame *frame_at(const struct profile *profile, struct pd_chain chain,
				       u32 depth)
{
	return &profile->stacks->frames.items[chain.frames[depth]];
}

/* Whether the frame at @depth was inlined into the one before. */
static bool has_host(const struct profile *profile, struct pd_chain chain, u32 depth)
{
	return depth > 1 && frame_at(profile, chain, depth)->inlined;
}

/* A location is an address, with a line for each function inlined there, innermost first. */
static u32 location_id(struct profile *profile, struct pd_chain chain, u32 depth, u32 host)
{
	u64 id;

	if (!assign_id(profile, &profile->location_ids, chain.frames[depth], host, &id))
		return (u32)id;
	put_number(profile, LOCATION_ID, id);
	put_number(profile, LOCATION_MAPPING, mapping_id(profile, frame_at(profile, chain, depth)));
	put_number(profile, LOCATION_ADDRESS, frame_at(profile, chain, depth)->ip);
	do {
		const struct pd_frame *frame = frame_at(profile, chain, depth);

		if (!frame->symbol)
			continue;
		pd_proto_number(&profile->part, LINE_FUNCTION, function_id(profile, frame),
				profile->job);
		pd_proto_number(&profile->part, LINE_NUMBER,
				frame->source ? frame->source->line : 0, profile->job);
		end_part(profile, LOCATION_LINE);
	} while (has_host(profile, chain, depth--));
	end_message(profile, PROFILE_LOCATION);
	return (u32)id;
}

static bool find_locations(struct profile *profile, struct pd_chain chain)
{
	if (!pd_reserve(&profile->locations, chain.depth, profile->job))
		return false;
	u32 *ids = profile->locations.items;
	size_t count = 0;

	for (u32 depth = 1; depth < chain.depth; depth++) {
		u32 *known = &profile->frame_locations[chain.frames[depth]];

		if (*known)
			ids[count++] = *known;
		else if (has_host(profile, chain, depth))
			ids[count - 1] = location_id(profile, chain, depth, ids[count - 1]);
		else if (frame_at(profile, chain, depth)->inlined)
			ids[count++] = location_id(profile, chain, depth, 0);
		else
			ids[count++] = *known = location_id(profile, chain, depth, 0);
	}
	profile->locations.count = count;
	return true;
}

static void put_label(struct profile *profile, struct pd_label label)
{
	if (!label.value || !label.value->length)
		return;
	put_name(profile, &profile->part, LABEL_KEY, label.key);
	put_name(profile, &profile->part, LABEL_TEXT, label.value);
	end_part(profile, SAMPLE_LABEL);
}

static void add_sample(struct profile *profile, struct pd_chain chain, struct pd_cost cost)
{
	const struct pd_stack_owner *owner = &profile->stacks->owners.items[chain.frames[0]];

	if (!find_locations(profile, chain))
		return;
	for (size_t i = profile->locations.count; i--;)
		pd_append_varint(&profile->part, profile->locations.items[i], profile->job);
	end_part(profile, SAMPLE_LOCATIONS);
	pd_for_each(event, &profile->events)
		pd_append_varint(&profile->part, *event == owner->event ? cost.period : 0,
				 profile->job);
	end_part(profile, SAMPLE_VALUES);
	put_label(profile, (struct pd_label){ intern(profile, "comm"), owner->comm });
	pd_for_each(label, &profile->labels)
		put_label(profile, *label);
	end_message(profile, PROFILE_SAMPLE);
}

/*
 * pprof takes the start of a kernel's mapping for the address of the symbol that follows its name,
 * as in "[kernel.kallsyms]_text", and that of a module's for the start of its code.
 */
static void put_start_and_path(struct profile *profile, const struct mapping *mapping)
{
	const struct pd_dso *dso = mapping->dso;
	const struct pd_name *path = dso->path;
	u64 slack = dso->kind == PD_DSO_MODULE
			    ? mapping->first_offset
			    : PD_MIN(mapping->first % PAGE, mapping->first_offset);

	if (dso->reference && dso->reference_address && dso->reference_address <= mapping->first) {
		slack = mapping->first - dso->reference_address;
		if (dso->cpumode == PD_CPUMODE_KERNEL)
			path = pd_intern_format(profile->job, PD_KERNEL_NAME "%s",
						dso->reference->text);
	}
	put_number(profile, MAPPING_START, mapping->first - slack);
	put_number(profile, MAPPING_OFFSET, mapping->first_offset - slack);
	put_name(profile, &profile->message, MAPPING_PATH, path);
}

static void add_mapping(struct profile *profile, const struct mapping *mapping)
{
	const struct pd_dso *dso = mapping->dso;
	u64 page_end = mapping->last | (PAGE - 1);
	char build_id[PD_BUILD_ID_TEXT_SIZE];

	put_number(profile, MAPPING_ID, (u64)(mapping - profile->mappings.items) + 1);
	put_start_and_path(profile, mapping);
	put_number(profile, MAPPING_LIMIT, page_end + (page_end < UINT64_MAX));
	put_name(profile, &profile->message, MAPPING_BUILD_ID,
		 intern(profile, pd_build_id_text(&dso->build_id, build_id)));
	/* Otherwise pprof looks for names itself, which is safe only with a build id to check. */
	put_number(profile, MAPPING_HAS_FUNCTIONS,
		   dso->status == PD_SYMBOLS_LOADED || !dso->build_id.size);
	put_number(profile, MAPPING_HAS_FILES, mapping->has_lines);
	put_number(profile, MAPPING_HAS_LINES, mapping->has_lines);
	put_number(profile, MAPPING_HAS_INLINE, mapping->has_inline);
	end_message(profile, PROFILE_MAPPING);
}

static bool is_program(const struct pd_dso *dso)
{
	return dso->kind == PD_DSO_FILE && !pd_dso_is_library(dso);
}

/* pprof takes the first for the main program, and Parca wants the ids to count up from it. */
static bool plan_mappings(struct profile *profile)
{
	struct mapping *busiest = NULL;

	pd_for_each(frame, &profile->stacks->frames)
		widen_mapping(profile, frame);
	pd_for_each(mapping, &profile->mappings)
		if (is_program(mapping->dso) &&
		    (!busiest || mapping->dso->samples > busiest->dso->samples))
			busiest = mapping;
	if (!busiest || pd_failed(profile->job))
		return !pd_failed(profile->job);
	struct mapping program = *busiest, *all = profile->mappings.items;

	memmove(all + 1, all, (size_t)(busiest - all) * sizeof(*all));
	*all = program;
	for (size_t i = 0; i < profile->mappings.count; i++)
		find_mapping_id(profile, all[i].dso, all[i].first - all[i].first_offset)->number =
			i + 1;
	return true;
}

static void put_value_type(struct profile *profile, unsigned field, const struct pd_event *event)
{
	put_name(profile, &profile->message, TYPE_NAME, event->name);
	put_name(profile, &profile->message, TYPE_UNIT,
		 intern(profile, pd_event_counts_time(event) ? "nanoseconds" : "count"));
	end_message(profile, field);
}

/* At a frequency, the period is the mean of the samples'. */
static void add_default_type(struct profile *profile, const struct pd_event *event)
{
	struct pd_cost cost = pd_event_cost(profile->capture, event);
	u64 period = pd_fixed_period(event) ? pd_fixed_period(event)
					    : cost.period / PD_MAX(cost.samples, 1);

	put_name(profile, &profile->ready, PROFILE_DEFAULT_TYPE, event->name);
	put_value_type(profile, PROFILE_PERIOD_TYPE, event);
	pd_proto_number(&profile->ready, PROFILE_PERIOD, period, profile->job);
}

static void add_sample_type(struct profile *profile, const struct pd_event *event)
{
	if (!profile->events.count)
		add_default_type(profile, event);
	(void)pd_push(&profile->events, event, profile->job);
	put_value_type(profile, PROFILE_SAMPLE_TYPE, event);
}

static void add_header(struct profile *profile)
{
	const struct pd_capture *capture = profile->capture;
	const struct pd_sample_counts *totals = &capture->totals;

	pd_proto_nest(&profile->ready, PROFILE_STRING, &profile->string, profile->job);
	pd_for_each(event, &capture->header.events)
		if (pd_event_cost(capture, *event).samples || !totals->samples)
			add_sample_type(profile, *event);
	pd_proto_number(&profile->ready, PROFILE_TIME, pd_header_date_ns(&capture->header),
			profile->job);
	pd_proto_number(&profile->ready, PROFILE_DURATION, totals->last_time - totals->first_time,
			profile->job);
	pd_for_each(note, &capture->notes)
		put_name(profile, &profile->ready, PROFILE_COMMENT, note->text);
}

static bool write_ready(struct profile *profile, struct pd_output *output)
{
	pd_output_write(output, pd_buffer_span(&profile->ready));
	profile->ready.count = 0;
	return !pd_failed(profile->job);
}

static bool write_profile(const struct pd_target *target)
{
	PD_SCOPED(free_profile)
	struct profile profile = { target->capture, target->job,
				   .stacks = target->analyses->stacks };
	const struct pd_chains *counted = &profile.stacks->counted;
	PD_AUTO_FREE u32 *order = pd_chains_order(counted, profile.job);

	profile.frame_locations = pd_alloc(profile.stacks->frames.count, sizeof(u32), profile.job);
	if (!order || !profile.frame_locations || !pd_parse_labels(&profile.labels, target) ||
	    !plan_mappings(&profile))
		return false;
	add_header(&profile);
	for (size_t i = 0; i < counted->count; i++) {
		add_sample(&profile, counted->items[order[i]], counted->costs.items[order[i]]);
		if (!write_ready(&profile, target->output))
			return false;
	}
	pd_for_each(mapping, &profile.mappings)
		add_mapping(&profile, mapping);
	return write_ready(&profile, target->output);
}

/* A profile is gzipped whatever its name, but not twice. */
static bool write_gzipped(const struct pd_target *target)
{
	return (target->output->compression || pd_output_compress(target->output, PD_GZIP)) &&
	       write_profile(target);
}

const struct pd_writer pd_pprof_writer = {
	.name = "pprof",
	.extensions = { ".pb.gz", ".pprof" },
	.summary = "a profile for pprof",
	.analyses = PD_ANALYZE_STACKS,
	.is_binary = true,
	.write_analyses = write_gzipped,
};

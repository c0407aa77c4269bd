#include "analyze/exact/exact.h"

#include "format/base/text.h"
#include "format/layout/binary.h"
#include "format/layout/dump.h"

#include <inttypes.h>
#include <stdio.h>

#define TYPE_NAME_SIZE 16

static bool same_bytes(struct pd_span first, struct pd_span second)
{
	return first.size == second.size &&
	       (!first.size || !memcmp(first.data, second.data, first.size));
}

/* The attr is walked at full size, as the size that holds it says nothing of its own. */
static void describe_event(struct pd_field_tree *tree, const struct pd_event *event)
{
	struct pd_walk walk = pd_field_tree_start(tree);
	struct pd_span name = pd_name_span(event->name);
	struct pd_attr attr = event->attr;
	size_t next = 0;

	attr.size = PD_ATTR_SIZE_KNOWN;
	pd_walk_string(&walk, "name", &name);
	pd_walk_begin(&walk, PD_ITEM_GROUP, "attr");
	pd_describe_attr(&walk, &attr, 0);
	pd_walk_span(&walk, PD_ITEM_REST, "newer_fields", 0, &attr.newer_fields);
	pd_walk_end(&walk);
	pd_walk_list(&walk, "ids", event->ids.count)
		pd_walk_u64(&walk, NULL, &event->ids.items[next++]);
	pd_walk_end(&walk);
}

static void compare_events(struct pd_exact *exact, const struct pd_header *base,
			   const struct pd_header *new)
{
	struct pd_differences *differences = &exact->differences;
	const char *type = pd_record_layout(PD_RECORD_ATTR)->name;

	for (size_t i = 0; i < PD_MAX(base->events.count, new->events.count); i++) {
		differences->number = i + 1;
		differences->type = type;
		if (i < base->events.count && i < new->events.count) {
			describe_event(&differences->base, base->events.items[i]);
			describe_event(&differences->new, new->events.items[i]);
			exact->differing_events += pd_compare_trees(differences);
		} else {
			pd_add_type_difference(differences, i < base->events.count ? type : NULL,
					       i < new->events.count ? type : NULL);
			exact->differing_events++;
		}
	}
}

/* These follow from the events and records, or from how the file came about. */
static bool is_derived(u32 feature)
{
	return feature == PD_FEATURE_EVENT_DESC || feature == PD_FEATURE_SAMPLE_TIME ||
	       feature == PD_FEATURE_PDCONV_ORIGIN;
}

static void compare_features(struct pd_job *job, const struct pd_header *base,
			     const struct pd_header *new)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer names = { 0 };

	for (u32 id = 0; id < PD_FEATURE_LIMIT; id++) {
		const struct pd_feature *first = pd_header_feature(base, id),
					*second = pd_header_feature(new, id);

		if (is_derived(id) || !pd_feature_layout(id) || (!first && !second) ||
		    (first && second &&
		     same_bytes(pd_buffer_span(&first->bytes), pd_buffer_span(&second->bytes))))
			continue;
		pd_buffer_join(&names, ", ", pd_span_of(pd_feature_layout(id)->name), job);
	}
	if (names.count)
		pd_warn(job, &job->notes, "these header features differ, which does not count: %s",
			pd_buffer_text(&names));
}

bool pd_exact_compare_heads(struct pd_exact *exact, const struct pd_header *base,
			    const struct pd_header *new)
{
	struct pd_job *job = exact->differences.document->job;

	compare_events(exact, base, new);
	compare_features(job, base, new);
	return !pd_failed(job);
}

static const char *name_type(const struct pd_record *record, char number[TYPE_NAME_SIZE])
{
	if (!record || !record->opaque)
		return record ? pd_record_layout(record->type)->name : NULL;
	snprintf(number, TYPE_NAME_SIZE, "%" PRIu32, record->type);
	return number;
}

static u32 event_index(const struct pd_record *record)
{
	return record->event ? record->event->index : 0;
}

/* The tree points into @fields and the record. */
static void describe_record(struct pd_field_tree *tree, const struct pd_record *record,
			    struct pd_record_fields *fields)
{
	struct pd_binary_source source = pd_binary_source(record->body, record->order);
	struct pd_walk walk = pd_field_tree_start(tree);
	struct pd_span payload = record->payload;

	pd_walk_number(&walk, PD_ITEM_UNSIGNED, PD_DUMP_MISC, sizeof(u16), record->misc);
	pd_walk_number(&walk, PD_ITEM_UNSIGNED, PD_DUMP_EVENT, sizeof(u32), event_index(record));
	walk.source = &source.end;
	if (record->opaque)
		pd_walk_span(&walk, PD_ITEM_REST, PD_DUMP_BODY, 0, NULL);
	else
		pd_describe_record(&walk, record, fields);
	walk.source = NULL;
	pd_walk_span(&walk, PD_ITEM_REST, PD_DUMP_PAYLOAD, 0, &payload);
	pd_walk_end(&walk);
	if (walk.misfit)
		pd_fail(tree->job, PD_BAD_INPUT, "cannot compare a record whose '%s' does not fit",
			walk.misfit);
}

static bool differ(struct pd_differences *differences, const struct pd_record *base,
		   const struct pd_record *new)
{
	char base_number[TYPE_NAME_SIZE], new_number[TYPE_NAME_SIZE];

	if (!base || !new || base->type != new->type || base->opaque != new->opaque) {
		pd_add_type_difference(differences, name_type(base, base_number),
				       name_type(new, new_number));
		return true;
	}
	/* Until each ignored name has turned up, even equal records are looked through for it. */
	if (!differences->ignored.unseen && new->misc == base->misc &&
	    event_index(base) == event_index(new) && same_bytes(base->body, new->body) &&
	    same_bytes(base->payload, new->payload))
		return false;
	struct pd_record_fields base_fields = { 0 }, new_fields = { 0 };

	differences->type = name_type(base, base_number);
	describe_record(&differences->base, base, &base_fields);
	describe_record(&differences->new, new, &new_fields);
	return pd_compare_trees(differences);
}

bool pd_exact_compare_records(struct pd_exact *exact, const struct pd_record *base,
			      const struct pd_record *new)
{
	exact->base_records += base != NULL;
	exact->new_records += new != NULL;
	exact->differences.number = PD_MAX(exact->base_records, exact->new_records);
	exact->differing_records += differ(&exact->differences, base, new);
	exact->differences.type = NULL;
	return !pd_failed(exact->differences.document->job);
}

static const struct pd_name *word_verdict(const struct pd_exact *exact, struct pd_job *job)
{
	const struct pd_differences *differences = &exact->differences;

	if (!differences->count)
		return pd_intern_format(job,
					"No differences in the events and %" PRIu64 " record%s.",
					exact->base_records, pd_plural(exact->base_records));
	return pd_intern_format(
		job,
		"Differences in %" PRIu64 " event%s and %" PRIu64 " record%s; the "
		"base has %" PRIu64 " record%s and the new capture %" PRIu64 ".%s",
		exact->differing_events, pd_plural(exact->differing_events),
		exact->differing_records, pd_plural(exact->differing_records), exact->base_records,
		pd_plural(exact->base_records), exact->new_records,
		differences->count > PD_DIFFERENCES_SHOWN ? " These are the first." : "");
}

bool pd_exact_finish(struct pd_exact *exact)
{
	struct pd_document *document = exact->differences.document;
	struct pd_job *job = document->job;
	const struct pd_name *verdict = word_verdict(exact, job);

	pd_for_each(field, &exact->differences.ignored.fields)
		if (!field->was_seen)
			pd_warn(job, &job->notes,
				"--ignore %.*s: nothing has such a field; -f records shows "
				"their names",
				PD_SPAN_ARGUMENTS(field->typed));
	document->main->title = verdict ? verdict->text : NULL;
	document->main->headless = !exact->differences.count;
	pd_document_add_fact(document, NULL, "base_records", pd_unsigned(exact->base_records));
	pd_document_add_fact(document, NULL, "new_records", pd_unsigned(exact->new_records));
	pd_document_add_fact(document, NULL, "differing_events",
			     pd_unsigned(exact->differing_events));
	pd_document_add_fact(document, NULL, "differing_records",
			     pd_unsigned(exact->differing_records));
	return !pd_failed(job);
}

/* Events pair by name, as in a comparison. */
#include "analyze/diff/canonical_names.h"
#include "convert/merge/adopt.h"

static bool add_dynamic_names(struct pd_event *merged, const struct pd_event *event,
			      struct pd_job *job)
{
	for (size_t group = 0; group < PD_DYNAMIC_GROUPS; group++)
		pd_for_each(name, &event->dynamic_names[group]) {
			bool is_known = false;

			pd_for_each(known, &merged->dynamic_names[group])
				is_known |= *known == *name;
			if (!is_known && !pd_push(&merged->dynamic_names[group], *name, job))
				return false;
		}
	return true;
}

/* The merged event has every field that any input's has. */
static bool widen(struct pd_event *merged, const struct pd_event *event,
		  const struct pd_name *plain, struct pd_job *job)
{
	struct pd_attr *attr = &merged->attr;

	if (merged->name != event->name)
		merged->name = plain;
	if (pd_fixed_period(merged) != pd_fixed_period(event) ||
	    attr->sample_period != event->attr.sample_period)
		attr->sample_period = 0;
	/* Its kinds of branch are those that all inputs with branch stacks recorded. */
	if (!(attr->sample_type & PD_SAMPLE_BRANCH_STACK))
		attr->branch_sample_type = event->attr.branch_sample_type;
	else if (event->attr.sample_type & PD_SAMPLE_BRANCH_STACK)
		attr->branch_sample_type &= event->attr.branch_sample_type;
	attr->sample_type |= pd_event_fields(event);
	merged->is_traced &= event->is_traced;
	return add_dynamic_names(merged, event, job);
}

static struct pd_event *add_event(struct pd_capture *merged, const struct pd_event *event)
{
	struct pd_attr attr = event->attr;

	attr.sample_type = pd_event_fields(event) & PD_SAMPLE_KNOWN;
	struct pd_event *added = pd_capture_add_event(merged, &attr);

	if (!added)
		return NULL;
	added->name = event->name;
	added->unit = event->unit;
	added->scale = event->scale;
	added->is_decoded = event->is_decoded;
	added->is_replaced = event->is_replaced;
	added->is_traced = event->is_traced;
	return added;
}

/* What an event is paired by. Two events of one name in one input stay apart. */
struct pairing {
	const struct pd_name *plain; /* NULL after a failure */
	u64 repeat;
};

static struct pairing pairing_of(const struct pd_event *event, struct pd_hash *repeats,
				 struct pd_job *job)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer text = { 0 };
	const struct pd_name *plain = pd_append_plain_event(&text, event->name->text, job)
					      ? pd_intern(job, pd_buffer_span(&text))
					      : NULL;
	struct pd_hash_entry *repeat = plain ? pd_hash_add(repeats, plain->id, 0, job) : NULL;

	return repeat ? (struct pairing){ .plain = plain, .repeat = repeat->number++ }
		      : (struct pairing){ 0 };
}

bool pd_merge_events(struct pd_adopter *adopter, const struct pd_capture *input)
{
	struct pd_job *job = adopter->merged->job;
	PD_SCOPED(pd_hash_free) struct pd_hash repeats = { 0 };

	pd_for_each(event, &input->header.events) {
		struct pairing key = pairing_of(*event, &repeats, job);
		struct pd_hash_entry *known =
			key.plain ? pd_hash_add(&adopter->events, key.plain->id, key.repeat, job)
				  : NULL;

		if (known && !known->pointer)
			known->pointer = add_event(adopter->merged, *event);
		if (known && known->pointer)
			widen(known->pointer, *event, key.plain, job);
	}
	return !pd_failed(job);
}

bool pd_adoption_start(struct pd_adoption *adoption, struct pd_adopter *adopter,
		       const struct pd_capture *input)
{
	PD_SCOPED(pd_hash_free) struct pd_hash repeats = { 0 };

	*adoption = (struct pd_adoption){ .adopter = adopter, .input = input };
	pd_for_each(event, &input->header.events) {
		struct pairing key = pairing_of(*event, &repeats, input->job);

		if (!key.plain ||
		    !pd_push(&adoption->events,
			     pd_hash_get(&adopter->events, key.plain->id, key.repeat), input->job))
			return false;
	}
	return true;
}

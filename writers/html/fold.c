#include "writers/html/fold.h"

#define MAX_NODES 150000
#define MAX_LABEL_BYTES 2500000
#define BYTES_AROUND_LABEL 14
#define FEW_ADDRESSES 4000
#define FIRST_LEAST_WEIGHT (1.0 / (1 << 20))
#define MOST_LEAST_CALL (1.0 / 64) /* past this, functions are what there are too many of */

static bool add_fixed_label(struct pd_calls *calls, const char *name, bool inlined, u32 function)
{
	struct pd_job *job = calls->profile->job;
	struct pd_page_label label = { .name = pd_intern_text(job, name),
				       .dso = pd_intern_text(job, ""),
				       .kind = PD_LABEL_MERGED,
				       .inlined = inlined,
				       .function = function };

	return label.name && label.dso && pd_push(&calls->labels, label, job);
}

bool pd_calls_init(struct pd_calls *calls, const struct pd_profile *profile)
{
	size_t count = profile->labels.count;
	PD_AUTO_FREE u32 *last_stack = pd_alloc(count, sizeof(u32), profile->job); /* plus one */

	calls->profile = profile;
	calls->function_weights = pd_alloc(count, sizeof(double), profile->job);
	calls->kept_labels = pd_alloc(count, sizeof(u32), profile->job);
	calls->places = pd_alloc(profile->stacks.count, sizeof(*calls->places), profile->job);
	if (!last_stack || !calls->function_weights || !calls->kept_labels || !calls->places)
		return false;
	for (u32 i = 0; i < profile->stacks.count; i++) {
		const struct pd_labelled_stack *stack = &profile->stacks.items[i];

		for (u32 depth = 0; depth < stack->chain.depth; depth++) {
			u32 function = profile->labels.items[pd_label_at(stack, depth)].function;

			if (last_stack[function] != i + 1)
				calls->function_weights[function] += stack->weight;
			last_stack[function] = i + 1;
		}
	}
	return add_fixed_label(calls, "[rare calls]", false, PD_RARE_CALLS) &&
	       add_fixed_label(calls, "[rare functions]", false, PD_RARE_FUNCTIONS) &&
	       add_fixed_label(calls, "[rare functions]", true, PD_RARE_FUNCTIONS);
}

static bool is_rare(const struct pd_calls *calls, const struct pd_page_label *label)
{
	double weight = calls->function_weights[label->function];

	if (label->kind == PD_LABEL_ADDRESS &&
	    (calls->profile->is_comparison || weight < calls->least_address))
		return true;
	return weight < calls->least_function;
}

/* Returns about how many bytes they take on the page. */
static u64 choose_labels(struct pd_calls *calls)
{
	const struct pd_profile *profile = calls->profile;
	u64 bytes = 0;

	calls->labels.count = PD_FIXED_LABELS;
	calls->address_count = 0;
	calls->has_rare_functions = false;
	for (size_t i = 0; i < profile->labels.count; i++) {
		struct pd_page_label label = profile->labels.items[i];

		if (!is_rare(calls, &label)) {
			calls->kept_labels[i] = (u32)calls->labels.count;
			label.function = calls->kept_labels[label.function];
			calls->address_count += label.kind == PD_LABEL_ADDRESS;
			bytes += label.name->length + label.dso->length + BYTES_AROUND_LABEL;
			(void)pd_push(&calls->labels, label, profile->job);
		} else if (label.kind == PD_LABEL_ADDRESS) {
			calls->kept_labels[i] = PD_NO_NODE;
		} else {
			calls->kept_labels[i] = label.inlined ? PD_RARE_INLINED : PD_RARE_FUNCTIONS;
			calls->has_rare_functions = true;
		}
	}
	return bytes;
}

static enum pd_label_kind kind_at(const struct pd_calls *calls, u32 stack, u32 depth)
{
	return calls->labels.items[pd_kept_label(calls, stack, depth)].kind;
}

/* Where the function that holds the sample's code is. */
static u32 own_depth(const struct pd_calls *calls, u32 stack)
{
	u32 depth = calls->places[stack].depth - 1;

	while (depth && (calls->labels.items[pd_kept_label(calls, stack, depth)].inlined ||
			 kind_at(calls, stack, depth) == PD_LABEL_ADDRESS))
		depth--;
	return depth;
}

static void descend(struct pd_calls *calls, struct pd_stack_place *place, u32 label)
{
	place->node = pd_stack_child(&calls->tree, place->node, label, calls->profile->job);
}

/* From the stack's own function on, nothing is cut. */
static void end_stack(struct pd_calls *calls, u32 stack)
{
	struct pd_stack_place *place = &calls->places[stack];
	u32 own = own_depth(calls, stack);

	if (place->kept < own) {
		descend(calls, place, PD_RARE_CALLS);
		calls->has_cuts = true;
	}
	place->resumed = PD_MAX(own, place->kept);
	for (u32 depth = place->resumed; depth < place->depth; depth++)
		descend(calls, place, pd_kept_label(calls, stack, depth));
}

static struct pd_hash_entry *next_call(const struct pd_calls *calls, u32 stack, struct pd_hash *row)
{
	const struct pd_stack_place *place = &calls->places[stack];

	return pd_hash_add(row, place->node, pd_kept_label(calls, stack, place->kept),
			   calls->profile->job);
}

/* Takes each open stack one frame further, or else ends it and closes it. */
static bool add_row(struct pd_calls *calls)
{
	PD_SCOPED(pd_hash_free) struct pd_hash row = { 0 }; /* weights, by caller and label */
	u64 least = (u64)(calls->least_call / PD_WEIGHT_UNIT);
	size_t still_open = 0;

	for (size_t i = 0; least && i < calls->open.count; i++) {
		u32 stack = calls->open.items[i];
		struct pd_hash_entry *call = next_call(calls, stack, &row);

		if (!call)
			return false;
		call->number += (u64)(calls->profile->stacks.items[stack].weight / PD_WEIGHT_UNIT);
	}
	pd_for_each(stack, &calls->open) {
		struct pd_stack_place *place = &calls->places[*stack];
		const struct pd_hash_entry *call = least ? next_call(calls, *stack, &row) : NULL;

		if (call && call->number < least) {
			end_stack(calls, *stack);
			continue;
		}
		descend(calls, place, pd_kept_label(calls, *stack, place->kept++));
		if (place->kept < place->depth)
			calls->open.items[still_open++] = *stack;
	}
	calls->open.count = still_open;
	return !pd_failed(calls->profile->job);
}

/* Row by row, so that no more is built than is kept. False if it is too large, or on failure. */
static bool grow_tree(struct pd_calls *calls)
{
	const struct pd_profile *profile = calls->profile;

	pd_stack_tree_free(&calls->tree);
	calls->has_cuts = false;
	calls->open.count = 0;
	if (pd_stack_root(&calls->tree, 0, profile->job) == PD_NO_NODE)
		return false;
	for (u32 i = 0; i < profile->stacks.count; i++) {
		u32 depth = profile->stacks.items[i].chain.depth;

		depth -= pd_kept_label(calls, i, depth - 1) == PD_NO_NODE;
		calls->places[i] = (struct pd_stack_place){ .depth = depth };
		if (profile->stacks.items[i].is_used && !pd_push(&calls->open, i, profile->job))
			return false;
	}
	while (calls->open.count)
		if (!add_row(calls) || calls->tree.nodes.count > MAX_NODES)
			return false;
	return true;
}

static void raise_weight(double *least)
{
	*least = *least ? 4 * *least : FIRST_LEAST_WEIGHT;
}

/* Addresses go first, of which stripped code has very many; then calls, and then functions. */
static void merge_more(struct pd_calls *calls, bool do_labels_fit)
{
	if (calls->address_count > FEW_ADDRESSES)
		raise_weight(&calls->least_address);
	else if (do_labels_fit &&
		 calls->least_call < PD_MAX(MOST_LEAST_CALL, calls->least_function))
		raise_weight(&calls->least_call);
	else
		raise_weight(&calls->least_function);
}

bool pd_calls_fold(struct pd_calls *calls)
{
	while (!pd_failed(calls->profile->job)) {
		bool do_labels_fit = choose_labels(calls) <= MAX_LABEL_BYTES;

		if (do_labels_fit && !pd_failed(calls->profile->job) && grow_tree(calls))
			return true;
		merge_more(calls, do_labels_fit);
	}
	return false;
}

void pd_calls_free(struct pd_calls *calls)
{
	pd_free(calls->function_weights);
	pd_free(calls->labels.items);
	pd_free(calls->kept_labels);
	pd_free(calls->places);
	pd_free(calls->open.items);
	pd_stack_tree_free(&calls->tree);
}

/* Folded stacks, "THREAD;CALLER;CALLEE PERIOD", as flame graph tools read them. */
#include "format/base/digits.h"
#include "format/base/index.h"
#include "format/base/text.h"
#include "format/model/stacks.h"
#include "writers/frame_label.h"
#include "writers/writer.h"

struct folder {
	struct pd_capture *capture;
	const struct pd_stacks *stacks;
	/* The stacks by their names alone, whatever the dso, mode and inlining. */
	struct pd_chains paths;
	PD_VECTOR(struct pd_span) names;  /* by the numbers in @paths */
	struct pd_hash labels;		  /* indices plus one, by name id */
	u32 *owner_labels, *frame_labels; /* plus one */
	PD_VECTOR(u32) path;
	struct pd_buffer text;
};

static void free_folder(struct folder *folder)
{
	pd_chains_free(&folder->paths);
	pd_free(folder->names.items);
	pd_hash_free(&folder->labels);
	pd_free(folder->owner_labels);
	pd_free(folder->frame_labels);
	pd_free(folder->path.items);
	pd_buffer_free(&folder->text);
}

/* The format has no escapes, so what would be read as its syntax has to be replaced. */
static void disarm(char *name)
{
	char *last_space = strrchr(name, ' ');

	if (last_space && !last_space[1 + strspn(last_space + 1, "0123456789.")])
		*last_space = '_'; /* a count */
	if (pd_starts_with(name, "# "))
		name[1] = '_'; /* a comment */
	for (char *semicolon = name; (semicolon = strchr(semicolon, ';'));)
		*semicolon = ':';
}

/* Plus one; 0 after a failure. */
static u32 label_of(struct folder *folder, const struct pd_name *name)
{
	struct pd_job *job = folder->capture->job;

	folder->text.count = 0;
	if (!pd_append_printable(
		    &folder->text,
		    name && name->length ? pd_name_span(name) : pd_span_of("[unknown]"), job))
		return 0;
	disarm((char *)pd_buffer_text(&folder->text));
	name = pd_intern(job, pd_buffer_span(&folder->text));
	const struct pd_span *known = name ? pd_find_or_push(&folder->names, &folder->labels,
							     name->id, 0, pd_name_span(name), job)
					   : NULL;

	return known ? (u32)(known - folder->names.items) + 1 : 0;
}

static bool fold_stack(struct folder *folder, struct pd_chain chain, struct pd_cost cost)
{
	struct pd_job *job = folder->capture->job;
	const struct pd_stacks *stacks = folder->stacks;

	if (!pd_reserve(&folder->path, chain.depth, job))
		return false;
	for (u32 i = 0; i < chain.depth; i++) {
		u32 index = chain.frames[i];
		u32 *label = i ? &folder->frame_labels[index] : &folder->owner_labels[index];

		if (!*label)
			*label = label_of(folder,
					  i ? pd_frame_label(&stacks->frames.items[index], job)
					    : stacks->owners.items[index].comm);
		folder->path.items[i] = *label - 1;
	}
	chain.frames = folder->path.items;
	return !pd_failed(job) && pd_chains_count(&folder->paths, chain, cost, job);
}

static void write_line(const struct folder *folder, u32 index, struct pd_output *output)
{
	struct pd_chain path = folder->paths.items[index];

	for (u32 i = 0; i < path.depth; i++)
		__builtin_prefetch(folder->names.items[path.frames[i]].data);
	for (u32 i = 0; i < path.depth; i++) {
		pd_output_write(output, folder->names.items[path.frames[i]]);
		pd_output_char(output, i + 1 < path.depth ? ';' : ' ');
	}
	output->next =
		pd_put_unsigned(pd_output_room(output), folder->paths.costs.items[index].period);
	pd_output_char(output, '\n');
}

/* A line has one number, and the periods of different events cannot be added. */
static const struct pd_event *choose_event(struct pd_capture *capture)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer others = { 0 };
	const struct pd_event *chosen = NULL;

	pd_for_each(event, &capture->header.events) {
		if (pd_event_cost(capture, *event).samples && chosen)
			pd_buffer_join(&others, ", ", pd_name_span((*event)->name), capture->job);
		else if (pd_event_cost(capture, *event).samples)
			chosen = *event;
	}
	if (chosen && others.count)
		pd_capture_warn(capture,
				"folded stacks hold one event, and these are of %s; --event "
				"chooses another: %s",
				chosen->name->text, pd_buffer_text(&others));
	return chosen;
}

static bool write_folded(const struct pd_target *target)
{
	struct pd_job *job = target->job;
	const struct pd_stacks *stacks = target->analyses->stacks;
	const struct pd_event *event = choose_event(target->capture);
	PD_SCOPED(free_folder) struct folder folder = { target->capture, .stacks = stacks };

	if (target->options->labels.count)
		pd_capture_warn(target->capture, "folded stacks have no place for --label");
	folder.owner_labels = pd_alloc(stacks->owners.count, sizeof(u32), job);
	folder.frame_labels = pd_alloc(stacks->frames.count, sizeof(u32), job);
	if (!folder.owner_labels || !folder.frame_labels)
		return false;
	for (size_t i = 0; i < stacks->counted.count; i++) {
		struct pd_chain chain = stacks->counted.items[i];

		if (stacks->owners.items[chain.frames[0]].event == event &&
		    !fold_stack(&folder, chain, stacks->counted.costs.items[i]))
			return false;
	}
	PD_AUTO_FREE u32 *order = pd_chains_order(&folder.paths, job);

	for (size_t i = 0; order && i < folder.paths.count && !pd_failed(job); i++)
		write_line(&folder, order[i], target->output);
	return !pd_failed(job);
}

const struct pd_writer pd_folded_writer = {
	.name = "folded",
	.extensions = { ".folded" },
	.summary = "stacks for flamegraph.pl, inferno and speedscope",
	.analyses = PD_ANALYZE_STACKS | PD_ANALYZE_BY_FUNCTION,
	.write_analyses = write_folded,
};

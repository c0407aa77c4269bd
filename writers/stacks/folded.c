/* Folded stacks, "THREAD;CALLER;CALLEE PERIOD", as flame graph tools read them. */
#include "format/base/digits.h"
#include "format/base/index.h"
#include "format/base/text.h"
#include "format/model/stack_tree.h"
#include "writers/frame_label.h"
#include "writers/writer.h"

struct folder {
	struct pd_capture *capture;
	const struct pd_stacks *stacks;
	/* The stacks by their names alone, whatever the dso, mode and inlining. */
	struct pd_stack_tree paths;
	PD_VECTOR(const struct pd_name *) names; /* by the labels of @paths */
	struct pd_hash labels;			 /* indices plus one, by name id */
	u32 *node_paths, *frame_labels;		 /* the latter plus one */
	PD_VECTOR(const struct pd_name *) line;
	struct pd_buffer text;
};

static void free_folder(struct folder *folder)
{
	pd_stack_tree_free(&folder->paths);
	pd_free(folder->names.items);
	pd_hash_free(&folder->labels);
	pd_free(folder->node_paths);
	pd_free(folder->frame_labels);
	pd_free(folder->line.items);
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
	const struct pd_name **known =
		name ? pd_find_or_push(&folder->names, &folder->labels, name->id, 0, name, job)
		     : NULL;

	return known ? (u32)(known - folder->names.items) + 1 : 0;
}

static bool fold_node(struct folder *folder, u32 index)
{
	struct pd_job *job = folder->capture->job;
	const struct pd_stack_node *node = &folder->stacks->tree.nodes.items[index];
	const struct pd_frame *frame = pd_stack_frame(folder->stacks, node);
	u32 *path = &folder->node_paths[index];

	if (frame && !folder->frame_labels[node->label])
		folder->frame_labels[node->label] = label_of(folder, pd_frame_label(frame, job));
	if (frame)
		*path = pd_stack_child(&folder->paths, folder->node_paths[node->parent],
				       folder->frame_labels[node->label] - 1, job);
	else
		*path = pd_stack_root(
			&folder->paths,
			label_of(folder, folder->stacks->owners.items[node->root].comm) - 1, job);
	if (pd_failed(job))
		return false;
	pd_cost_add(pd_stack_costs(&folder->paths, *path),
		    *pd_stack_costs(&folder->stacks->tree, index));
	return true;
}

static bool write_line(struct folder *folder, u32 leaf, struct pd_output *output)
{
	const struct pd_stack_node *nodes = folder->paths.nodes.items;

	for (u32 at = leaf; at != PD_NO_NODE; at = nodes[at].parent)
		if (!pd_push(&folder->line, folder->names.items[nodes[at].label], output->job))
			return false;
	while (folder->line.count) {
		pd_output_write(output, pd_name_span(folder->line.items[--folder->line.count]));
		pd_output_char(output, folder->line.count ? ';' : ' ');
	}
	output->next = pd_put_unsigned(pd_output_room(output),
				       pd_stack_costs(&folder->paths, leaf)->period);
	pd_output_char(output, '\n');
	return !pd_failed(output->job);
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
	folder.node_paths = pd_alloc(stacks->tree.nodes.count, sizeof(u32), job);
	folder.frame_labels = pd_alloc(stacks->frames.count, sizeof(u32), job);
	if (!folder.node_paths || !folder.frame_labels)
		return false;
	for (u32 i = 0; i < stacks->tree.nodes.count; i++)
		if (stacks->owners.items[stacks->tree.nodes.items[i].root].event == event &&
		    !fold_node(&folder, i))
			return false;
	for (u32 i = 0; i < folder.paths.nodes.count; i++)
		if (pd_stack_costs(&folder.paths, i)->samples &&
		    !write_line(&folder, i, target->output))
			return false;
	return !pd_failed(job);
}

const struct pd_writer pd_folded_writer = {
	.name = "folded",
	.extensions = { ".folded" },
	.summary = "stacks for flamegraph.pl, inferno and speedscope",
	.analyses = PD_ANALYZE_STACKS | PD_ANALYZE_BY_FUNCTION,
	.write_analyses = write_folded,
};

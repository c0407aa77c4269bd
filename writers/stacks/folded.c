/* Folded stacks, "THREAD;CALLER;CALLEE PERIOD", as flame graph tools read them. */
#include "format/base/digits.h"
#include "format/base/index.h"
#include "format/base/text.h"
#include "format/model/stack_tree.h"
#include "writers/deferred_writer.h"
#include "writers/frame_label.h"

/* A stack by its names; the tree also tells them apart by object, mode and inlining. */
struct path {
	u32 parent; /* or PD_NO_NODE */
	const struct pd_name *name;
	u64 samples, period;
};

struct folder {
	struct pd_capture *capture;
	const struct pd_stack_tree *tree;
	PD_VECTOR(struct path) paths;
	struct pd_hash paths_by_step; /* indices plus one, by parent and name id */
	u32 *node_paths;
	const struct pd_name **frame_names;
	struct pd_hash folded_names; /* by the id of the name as it was */
	PD_VECTOR(const struct pd_name *) line;
	struct pd_buffer text;
};

static void free_folder(struct folder *folder)
{
	free(folder->paths.items);
	pd_hash_free(&folder->paths_by_step);
	free(folder->node_paths);
	free(folder->frame_names);
	pd_hash_free(&folder->folded_names);
	free(folder->line.items);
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

static const struct pd_name *folded_name(struct folder *folder, const struct pd_name *name)
{
	struct pd_capture *capture = folder->capture;

	if (!name || !name->length)
		return pd_capture_intern(capture, pd_span_of("[unknown]"));
	struct pd_hash_entry *known = pd_hash_add(&folder->folded_names, name->id, 0, capture->job);

	if (!known || known->pointer)
		return known ? known->pointer : NULL;
	folder->text.count = 0;
	if (!pd_append_printable(&folder->text, pd_name_span(name), capture->job))
		return NULL;
	disarm((char *)pd_buffer_text(&folder->text));
	return known->pointer = (void *)pd_capture_intern(capture, pd_buffer_span(&folder->text));
}

static const struct pd_name *name_of(struct folder *folder, const struct pd_stack_node *node)
{
	struct pd_capture *capture = folder->capture;
	const struct pd_frame *frame = pd_stack_frame(folder->tree, node);

	if (!frame)
		return folded_name(folder, folder->tree->roots.items[node->root].comm);
	if (!folder->frame_names[node->frame])
		folder->frame_names[node->frame] =
			folded_name(folder, pd_frame_label(frame, &capture->names, capture->job));
	return folder->frame_names[node->frame];
}

static bool fold_node(struct folder *folder, const struct pd_stack_node *node)
{
	struct pd_job *job = folder->capture->job;
	struct path step = { node->depth ? folder->node_paths[node->parent] : PD_NO_NODE,
			     .name = name_of(folder, node) };
	struct path *path = step.name ? pd_find_or_push(&folder->paths, &folder->paths_by_step,
							step.parent, step.name->id, step, job)
				      : NULL;

	if (!path)
		return false;
	folder->node_paths[node - folder->tree->nodes.items] = (u32)(path - folder->paths.items);
	path->samples += node->samples;
	pd_add_capped(&path->period, node->period);
	return true;
}

static bool write_line(struct folder *folder, const struct path *leaf, struct pd_output *output)
{
	if (!pd_push(&folder->line, leaf->name, output->job))
		return false;
	for (u32 at = leaf->parent; at != PD_NO_NODE; at = folder->paths.items[at].parent)
		if (!pd_push(&folder->line, folder->paths.items[at].name, output->job))
			return false;
	while (folder->line.count) {
		pd_output_write(output, pd_name_span(folder->line.items[--folder->line.count]));
		pd_output_char(output, folder->line.count ? ';' : ' ');
	}
	output->next = pd_put_unsigned(pd_output_room(output), leaf->period);
	pd_output_char(output, '\n');
	return !pd_failed(output->job);
}

/* A line has one number, and the periods of different events cannot be added. */
static const struct pd_event *choose_event(struct pd_capture *capture)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer others = { 0 };
	const struct pd_event *chosen = NULL;

	pd_for_each(event, &capture->events) {
		if ((*event)->samples && chosen)
			pd_buffer_join(&others, ", ", pd_name_span((*event)->name), capture->job);
		else if ((*event)->samples)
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
	struct pd_job *job = target->capture->job;
	const struct pd_stack_tree *tree = target->analyses->stacks;
	const struct pd_event *event = choose_event(target->capture);
	PD_SCOPED(free_folder) struct folder folder = { target->capture, .tree = tree };

	if (target->options->labels.count)
		pd_capture_warn(target->capture, "folded stacks have no place for --label");
	folder.node_paths = pd_alloc(tree->nodes.count, sizeof(u32), job);
	folder.frame_names = pd_alloc(tree->frames.count, sizeof(struct pd_name *), job);
	if (!folder.node_paths || !folder.frame_names)
		return false;
	pd_for_each(node, &tree->nodes)
		if (tree->roots.items[node->root].event == event && !fold_node(&folder, node))
			return false;
	pd_for_each(path, &folder.paths)
		if (path->samples && !write_line(&folder, path, target->output))
			return false;
	return !pd_failed(job);
}

static struct pd_consumer *open_writer(const struct pd_target *target)
{
	return pd_deferred_writer_open(target, write_folded);
}

const struct pd_writer pd_folded_writer = {
	.name = "folded",
	.extensions = { ".folded" },
	.summary = "stacks for flamegraph.pl, inferno and speedscope",
	.analyses = PD_ANALYZE_STACKS | PD_ANALYZE_BY_FUNCTION,
	.open = open_writer,
};

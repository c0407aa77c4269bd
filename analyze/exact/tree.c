#include "analyze/exact/tree.h"

#include "format/layout/dump.h"

static void add_node(struct pd_field_tree *tree, struct pd_item item)
{
	struct pd_field_node node = { item, tree->nodes.count + 1 };

	if (pd_push(&tree->nodes, node, tree->job) && pd_field_has_children(&item))
		tree->open[tree->depth++] = tree->nodes.count - 1;
}

static void close_node(struct pd_field_tree *tree)
{
	if (!pd_failed(tree->job))
		tree->nodes.items[tree->open[--tree->depth]].end = tree->nodes.count;
}

static void add_bitfields(struct pd_field_tree *tree, const struct pd_item *item)
{
	unsigned shift = 0;

	add_node(tree, (struct pd_item){ PD_ITEM_GROUP, .name = item->name });
	for (const struct pd_bitfield *field = item->bitfields; field->name;
	     shift += field++->width)
		add_node(tree,
			 (struct pd_item){ PD_ITEM_UNSIGNED, field->name,
					   .number = pd_bits(item->number, shift, field->width) });
	add_node(tree, (struct pd_item){ PD_ITEM_HEX, PD_DUMP_OTHER_BITS,
					 .number = item->number >> shift << shift });
	close_node(tree);
}

static void add_item(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item)
{
	struct pd_field_tree *tree = (struct pd_field_tree *)self;

	switch (item->kind) {
	case PD_ITEM_BITFIELDS:
		add_bitfields(tree, item);
		break;
	case PD_ITEM_END:
		close_node(tree);
		break;
	case PD_ITEM_LENGTH:
	case PD_ITEM_RESERVED:
	case PD_ITEM_PRESENT:
	case PD_ITEM_SIZED:
	case PD_ITEM_SIZED_END:
		break;
	default:
		add_node(tree, *item);
	}
	if (pd_failed(tree->job))
		pd_walk_misfit(walk, item->name);
}

struct pd_walk pd_field_tree_start(struct pd_field_tree *tree)
{
	struct pd_walk walk = { .sink = &tree->sink };

	tree->sink.visit = add_item;
	tree->nodes.count = tree->depth = 0;
	pd_walk_begin(&walk, PD_ITEM_GROUP, NULL);
	return walk;
}

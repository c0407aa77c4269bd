#include "analyze/exact/differences.h"

#include "format/layout/dump.h"

#include <stdio.h>

#define PATH_SIZE 128
#define BYTES_SHOWN 8
#define ABSENT "(none)"

/* The way from a record to one of its fields. */
struct step {
	const struct step *parent;
	const char *name;
	size_t index; /* if it has no name */
};

bool pd_differences_init(struct pd_differences *differences, struct pd_document *document,
			 const char *ignored_fields)
{
	static const struct pd_column columns[] = {
		{ .name = "record", .label = "Record" }, { .name = "type", .label = "Type" },
		{ .name = "field", .label = "Field" },	 { .name = "base", .label = "Base" },
		{ .name = "new", .label = "New" },	 { 0 },
	};
	struct pd_job *job = document->job;

	differences->document = document;
	differences->base.job = differences->new.job = job;
	document->main = pd_document_add_table(document, NULL, columns);
	if (document->main)
		document->main->name = "exact";
	return document->main && pd_ignored_parse(&differences->ignored, ignored_fields, job);
}

void pd_differences_free(struct pd_differences *differences)
{
	pd_free(differences->base.nodes.items);
	pd_free(differences->new.nodes.items);
	pd_free(differences->ignored.fields.items);
}

static void name_path(const struct step *step, char path[PATH_SIZE])
{
	if (!step)
		return;
	name_path(step->parent, path);
	size_t used = strlen(path);

	if (step->name)
		snprintf(path + used, PATH_SIZE - used, "%s%s", used ? "." : "", step->name);
	else
		snprintf(path + used, PATH_SIZE - used, "[%zu]", step->index);
}

static struct pd_value value_of(const struct pd_item *item)
{
	if (!item || pd_field_has_children(item))
		return pd_span_value(PD_TEXT, pd_span_of(item ? "(present)" : ABSENT));
	if (item->kind == PD_ITEM_BYTES || item->kind == PD_ITEM_REST)
		return item->bytes.size ? pd_span_value(PD_BYTES, item->bytes) : value_of(NULL);
	return pd_item_value(item);
}

/* As text, so that a column has one type, and no large number is rounded. */
static struct pd_value keep(struct pd_job *job, struct pd_value value)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer text = { 0 };

	pd_append_value(&text, value, '.', job);
	return pd_name_value(pd_intern(job, pd_buffer_span(&text)));
}

static void add_row(struct pd_differences *differences, const struct step *step,
		    const struct pd_item *base, const struct pd_item *new)
{
	struct pd_job *job = differences->document->job;
	char path[PATH_SIZE] = "";

	if (differences->count++ >= PD_DIFFERENCES_SHOWN)
		return;
	name_path(step, path);
	struct pd_value row[] = {
		pd_unsigned(differences->number),
		pd_name_value(pd_intern_text(job, differences->type)),
		pd_name_value(pd_intern_text(job, path)),
		keep(job, value_of(base)),
		keep(job, value_of(new)),
	};

	pd_table_add_row(differences->document->main, row, job);
}

void pd_add_type_difference(struct pd_differences *differences, const char *base, const char *new)
{
	differences->type = base ? base : new ? new : ABSENT;
	add_row(differences, &(struct step){ .name = PD_DUMP_TYPE },
		&(struct pd_item){ PD_ITEM_TEXT, .bytes = pd_span_of(base ? base : ABSENT) },
		&(struct pd_item){ PD_ITEM_TEXT, .bytes = pd_span_of(new ? new : ABSENT) });
}

static struct pd_item excerpt(const struct pd_item *item, size_t start)
{
	return (struct pd_item){ item->kind,
				 .bytes = { item->bytes.data + start,
					    PD_MIN(item->bytes.size - start, BYTES_SHOWN) } };
}

/* Stack dumps and traces are long, so those are shown from where they part. */
static void compare_spans(struct pd_differences *differences, const struct step *step,
			  const struct pd_item *base, const struct pd_item *new)
{
	size_t shared = PD_MIN(base->bytes.size, new->bytes.size), same = 0;

	while (same < shared && base->bytes.data[same] == new->bytes.data[same])
		same++;
	if (same == base->bytes.size && same == new->bytes.size)
		return;
	if (base->kind != PD_ITEM_BYTES && base->kind != PD_ITEM_REST) {
		add_row(differences, step, base, new);
		return;
	}
	struct pd_item base_part = excerpt(base, same), new_part = excerpt(new, same);

	add_row(differences, &(struct step){ step, NULL, same }, &base_part, &new_part);
}

static const struct pd_field_node *after(const struct pd_field_tree *tree,
					 const struct pd_field_node *node)
{
	return tree->nodes.items + node->end;
}

static const struct pd_field_node *member_named(const struct pd_field_tree *tree,
						const struct pd_field_node *group, const char *name)
{
	for (const struct pd_field_node *member = group + 1; member < after(tree, group);
	     member = after(tree, member))
		if (member->item.name == name || !strcmp(member->item.name, name))
			return member;
	return NULL;
}

static void compare_nodes(struct pd_differences *differences, const struct step *step,
			  const struct pd_field_node *base, const struct pd_field_node *new);

static void compare_groups(struct pd_differences *differences, const struct step *step,
			   const struct pd_field_node *base, const struct pd_field_node *new)
{
	const struct pd_field_tree *base_tree = &differences->base, *new_tree = &differences->new;
	const struct pd_field_node *member;

	for (member = base + 1; member < after(base_tree, base); member = after(base_tree, member))
		compare_nodes(differences, &(struct step){ step, member->item.name, 0 }, member,
			      member_named(new_tree, new, member->item.name));
	for (member = new + 1; member < after(new_tree, new); member = after(new_tree, member))
		if (!member_named(base_tree, base, member->item.name))
			compare_nodes(differences, &(struct step){ step, member->item.name, 0 },
				      NULL, member);
}

/* Of the elements that only one list has, the first is enough. */
static void compare_lists(struct pd_differences *differences, const struct step *step,
			  const struct pd_field_node *base, const struct pd_field_node *other)
{
	const struct pd_field_node *base_end = after(&differences->base, base),
				   *other_end = after(&differences->new, other);
	struct step element = { .parent = step };

	for (base++, other++; base < base_end && other < other_end; element.index++) {
		compare_nodes(differences, &element, base, other);
		base = after(&differences->base, base);
		other = after(&differences->new, other);
	}
	if (base < base_end || other < other_end)
		compare_nodes(differences, &element, base < base_end ? base : NULL,
			      other < other_end ? other : NULL);
}

/* Either may be NULL. */
static void compare_nodes(struct pd_differences *differences, const struct step *step,
			  const struct pd_field_node *base, const struct pd_field_node *new)
{
	if (step->name && pd_is_ignored(&differences->ignored, differences->type, step->name))
		return;
	if (!base || !new || base->item.kind != new->item.kind ||
	    base->item.number != new->item.number)
		add_row(differences, step, base ? &base->item : NULL, new ? &new->item : NULL);
	else if (base->item.kind == PD_ITEM_GROUP)
		compare_groups(differences, step, base, new);
	else if (base->item.kind == PD_ITEM_LIST)
		compare_lists(differences, step, base, new);
	else
		compare_spans(differences, step, &base->item, &new->item);
}

bool pd_compare_trees(struct pd_differences *differences)
{
	u64 before = differences->count;

	if (!pd_failed(differences->base.job))
		compare_groups(differences, NULL, differences->base.nodes.items,
			       differences->new.nodes.items);
	return differences->count > before;
}

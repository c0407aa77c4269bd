#include "convert/redact/fields.h"

enum treatment {
	BY_KIND,
	KEEP,
	OMIT, /* with all that is inside it; its event's attr must agree */
	PATH,
	COMM,
	RAW,
};

/* clang-format off */
static const struct rule {
	const char *subject;
	enum treatment treatment;
	const char *fields[5];
} rules[] = {
	{ "sample", OMIT, { "regs_user", "regs_intr", "stack", "stack_used", "aux" } },
	{ "sample", RAW, { "raw" } },
	{ "mmap", PATH, { "filename" } },
	{ "mmap2", PATH, { "filename" } },
	{ "mmap2", KEEP, { "build_id" } },
	{ "build_id", PATH, { "filename" } },
	{ "build_id", KEEP, { "build_id" } },
	{ "comm", COMM, { "comm" } },
	{ "thread_map", COMM, { "comm" } },
	{ "ksymbol", KEEP, { "name" } },

	/* Events. The attrs that are read back are not those of event_desc. */
	{ "event_desc", KEEP, { "name", "newer_fields" } },
	{ "event_update", KEEP, { "name", "unit" } },
	{ "group_desc", KEEP, { "name" } },

	/* What kind of machine it was, which does not say which. */
	{ "osrelease", KEEP, { "os-release" } },
	{ "version", KEEP, { "perf-version" } },
	{ "arch", KEEP, { "arch" } },
	{ "cpudesc", KEEP, { "cpu-desc" } },
	{ "cpuid", KEEP, { "cpuid" } },
	{ "cpu_topology", KEEP, { "sibling-sockets", "sibling-threads", "sibling-dies" } },
	{ "numa_topology", KEEP, { "cpus" } },
	{ "hybrid_topology", KEEP, { "pmu", "cpus" } },
	{ "cache", KEEP, { "type", "size", "cpus" } },
	{ "pmu_mappings", KEEP, { "name" } },
	{ "cpu_pmu_caps", KEEP, { "name", "value" } },
	{ "pmu_caps", KEEP, { "name", "value", "pmu" } },
	{ "pdconv_origin", KEEP, { "byte_order", "damage" } },
};
/* clang-format on */

static enum treatment treatment_of(const char *subject, const char *field)
{
	for (const struct rule *rule = rules; field && rule < rules + PD_COUNT(rules); rule++) {
		if (*rule->subject != *subject || strcmp(rule->subject, subject) != 0)
			continue;
		for (size_t i = 0; i < PD_COUNT(rule->fields) && rule->fields[i]; i++)
			if (!strcmp(rule->fields[i], field))
				return rule->treatment;
	}
	return BY_KIND;
}

/* A tid shares the fate of the pid before it. In FORK and EXIT, the parent's lie between them. */
static void hide_task(struct pd_field_redactor *redactor, struct pd_item *item)
{
	bool is_pid = pd_ends_with(item->name, "pid");
	bool is_parent = !strcmp(item->name, "ppid") || !strcmp(item->name, "ptid");
	bool *hides = is_parent ? &redactor->hides_parent : &redactor->hides_task;

	if (is_pid)
		*hides = (s64)item->number > 0 &&
			 !pd_needs(redactor->needs, PD_NEEDS_ANCESTOR, (u32)item->number);
	if (*hides && (is_pid || pd_ends_with(item->name, "tid")))
		item->number = (u64)-1;
}

static struct pd_span redact_name(struct pd_field_redactor *redactor, struct pd_span text,
				  enum treatment treatment)
{
	const struct pd_name *name = pd_intern(redactor->paths->job, text);

	if (!name)
		return pd_span_of("");
	redactor->has_unneeded_name = !pd_needs(
		redactor->needs, treatment == PATH ? PD_NEEDS_FILE : PD_NEEDS_COMM, name->id);
	if (treatment == COMM)
		return redactor->has_unneeded_name ? pd_span_of("") : text;
	name = pd_shorten_path(redactor->paths, name);
	return name ? pd_name_span(name) : pd_span_of("");
}

static void redact_by_kind(struct pd_field_redactor *redactor, struct pd_item *item)
{
	switch (item->kind) {
	case PD_ITEM_SIGNED:
		if (item->name && redactor->needs->is_selective)
			hide_task(redactor, item);
		break;
	case PD_ITEM_BYTES:
		redactor->is_unknown |= !pd_is_blank(item->bytes);
		/* fall through */
	default:
		item->bytes = pd_span_of("");
	}
}

static bool is_omitted(struct pd_field_redactor *redactor, const struct pd_item *item,
		       enum treatment treatment)
{
	if (!redactor->omitted && treatment != OMIT && (treatment != RAW || redactor->redact_raw))
		return false;
	redactor->omitted += item->kind == PD_ITEM_GROUP || item->kind == PD_ITEM_LIST;
	redactor->omitted -= item->kind == PD_ITEM_END;
	return true;
}

static void visit(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item)
{
	struct pd_field_redactor *redactor = (struct pd_field_redactor *)self;
	bool is_element = !item->name && item->kind >= PD_ITEM_TEXT && item->kind <= PD_ITEM_BYTES;
	enum treatment treatment =
		treatment_of(redactor->subject, is_element ? redactor->list : item->name);
	/* The description goes on by the true value. */
	struct pd_item changed = *item;

	if (is_omitted(redactor, item, treatment))
		return;
	if (item->kind == PD_ITEM_LIST)
		redactor->list = item->name;
	if (treatment == PATH || treatment == COMM)
		changed.bytes = redact_name(redactor, item->bytes, treatment);
	else if (treatment == RAW && item->kind == PD_ITEM_BYTES)
		changed.bytes = redactor->redact_raw(redactor->context, item->bytes);
	else if (treatment == BY_KIND)
		redact_by_kind(redactor, &changed);
	redactor->sink.end.visit(&redactor->sink.end, walk, &changed);
	if (item->kind == PD_ITEM_SIZED) /* the sink's note to itself */
		item->number = changed.number;
}

void pd_field_redactor_start(struct pd_field_redactor *redactor, struct pd_buffer *bytes,
			     enum pd_order order)
{
	redactor->end.visit = visit;
	redactor->sink = pd_binary_sink(bytes, order, redactor->paths->job);
}

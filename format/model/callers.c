#include "format/model/callers.h"

#define DEFAULT_PARENTS "^sys_|^do_page_fault"
#define OF_PARENTS (UINT64_MAX - 1) /* a key of context->names that nothing else uses */

enum {
	UNTRIED,
	NO_PARENT,
	PARENT
};

const struct pd_frame *pd_caller_of(const struct pd_site *site)
{
	const struct pd_frame *chain = pd_callchain(site->sample),
			      *end = chain + site->sample->depth;
	const struct pd_frame *frame = site->frame;

	if (frame == &site->sample->frame && site->sample->frames) {
		/* A callchain may leave the kernel out, or start with inlined frames. */
		if (chain->cpumode != frame->cpumode)
			return chain;
		for (frame = chain; frame + 1 < end && frame->inlined;)
			frame++;
	}
	return (uintptr_t)frame >= (uintptr_t)chain && (uintptr_t)(frame + 1) < (uintptr_t)end
		       ? frame + 1
		       : NULL;
}

static bool compile_pattern(struct pd_field_context *context)
{
	const char *pattern = context->parent_pattern ? context->parent_pattern : DEFAULT_PARENTS;
	int code = regcomp(&context->parents, pattern, REG_EXTENDED | REG_NOSUB);
	char cause[128];

	context->has_parents = !code;
	if (!code)
		return true;
	if (code == REG_ESPACE)
		return pd_no_memory(context->job);
	regerror(code, &context->parents, cause, sizeof(cause));
	return pd_fail(context->job, PD_BAD_USAGE, "--parent %s: %s", pattern, cause);
}

static bool is_parent(struct pd_field_context *context, const struct pd_name *name)
{
	struct pd_hash_entry *known =
		pd_hash_add(&context->names, OF_PARENTS, name->id, context->job);

	if (known && known->number == UNTRIED)
		known->number =
			regexec(&context->parents, name->text, 0, NULL, 0) ? NO_PARENT : PARENT;
	return known && known->number == PARENT;
}

struct pd_value pd_parent_of(struct pd_field_context *context, const struct pd_site *site)
{
	if (!context->has_parents && (pd_failed(context->job) || !compile_pattern(context)))
		return PD_NO_VALUE;
	for (size_t i = 0; i < site->sample->depth; i++) {
		const struct pd_symbol *symbol = pd_callchain(site->sample)[i].symbol;

		if (symbol && is_parent(context, symbol->name))
			return pd_name_value(symbol->name);
	}
	return PD_NO_VALUE;
}

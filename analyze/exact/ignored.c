#include "analyze/exact/ignored.h"

bool pd_ignored_parse(struct pd_ignored *ignored, const char *list, struct pd_job *job)
{
	for (struct pd_span typed; pd_list_next(&list, false, &typed);) {
		const u8 *dot = memchr(typed.data, '.', typed.size);
		struct pd_span type = { typed.data, dot ? (size_t)(dot - typed.data) : 0 };
		struct pd_ignored_field field = {
			typed, type, .name = pd_span_after(typed, dot ? type.size + 1 : 0)
		};

		if (!pd_push(&ignored->fields, field, job))
			return false;
	}
	ignored->unseen = ignored->fields.count;
	return true;
}

/* Records have several names for what people think of as one thing. */
static bool covers(struct pd_span typed, const char *name)
{
	static const char *const relatives[][2] = {
		{ "timestamp", "time" }, { "pid", "ppid" },	     { "pid", "next_prev_pid" },
		{ "tid", "ptid" },	 { "tid", "next_prev_tid" }, { "id", "ids" },
		{ "id", "identifier" },	 { "id", "stream_id" },
	};

	for (size_t i = 0; i < PD_COUNT(relatives); i++)
		if (!strcmp(name, relatives[i][1]) && pd_span_is(typed, relatives[i][0]))
			return true;
	return pd_span_is(typed, name);
}

bool pd_is_ignored(struct pd_ignored *ignored, const char *type, const char *name)
{
	bool is_ignored = false;

	pd_for_each(field, &ignored->fields) {
		if ((field->type.size && !pd_span_is(field->type, type)) ||
		    !covers(field->name, name))
			continue;
		ignored->unseen -= !field->was_seen;
		field->was_seen = is_ignored = true;
	}
	return is_ignored;
}

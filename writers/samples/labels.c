#include "writers/samples/labels.h"

#include "format/base/text.h"
#include "format/model/field.h"

#include <strings.h>

/* Only those that appear unasked count, so that a new field takes no label away.
 * SQL engines and spreadsheets ignore case in the names of columns. */
static bool is_field(const char *key)
{
	for (const struct pd_field *field = pd_fields; field->name; field++) {
		size_t length = strlen(field->name);

		if ((field->uses & ~PD_IF_MERGED) && !strncasecmp(key, field->name, length) &&
		    (!key[length] || (key[length] == '.' && field->shape == PD_SHAPE_DYNAMIC)))
			return true;
	}
	return false;
}

static bool is_label(const struct pd_labels *labels, const char *key)
{
	pd_for_each(label, labels)
		if (!strcasecmp(label->key->text, key))
			return true;
	return false;
}

/* Made valid now, so that keys which would be written alike compare alike. */
static const struct pd_name *intern_part(struct pd_job *job, const char *start, const char *end)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer valid = { 0 };

	if (!pd_append_utf8(&valid, pd_trim(start, end), job))
		return NULL;
	return pd_intern(job, pd_buffer_span(&valid));
}

static bool add_label(struct pd_labels *labels, struct pd_job *job, const char *text)
{
	const char *equals = strchr(text, '=');

	if (!equals || !pd_trim(text, equals).size)
		return pd_fail(job, PD_BAD_USAGE,
			       "--label %s: expected KEY=VALUE, such as host=web1", text);
	struct pd_label label = { intern_part(job, text, equals),
				  intern_part(job, equals + 1, equals + strlen(equals)) };

	if (!label.key || !label.value)
		return false;
	if (is_field(label.key->text) || is_label(labels, label.key->text))
		return pd_fail(job, PD_BAD_USAGE,
			       "--label %s: there is already a %s '%s'; choose another key", text,
			       is_field(label.key->text) ? "field" : "label", label.key->text);
	return pd_push(labels, label, job);
}

bool pd_parse_labels(struct pd_labels *labels, const struct pd_target *target)
{
	pd_for_each(text, &target->options->labels)
		if (!add_label(labels, target->job, *text))
			return false;
	return true;
}

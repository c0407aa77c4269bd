#include "analyze/diff/canonical_names.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"
#define RUST_HASH_DIGITS 16

/* Each of these drops an ending from @name, if it is there and leaves something. */
static bool drop_text(struct pd_span *name, const char *ending)
{
	size_t size = strlen(ending);
	bool is_there = name->size > size && !memcmp(name->data + name->size - size, ending, size);

	name->size -= is_there ? size : 0;
	return is_there;
}

static size_t drop_any(struct pd_span *name, const char *characters)
{
	size_t before = name->size;

	while (name->size > 1 && name->data[name->size - 1] &&
	       strchr(characters, name->data[name->size - 1]))
		name->size--;
	return before - name->size;
}

static bool drop_clone_suffix(struct pd_span *name)
{
	static const char *const words[] = { ".isra",	  ".part",	  ".constprop", ".cold",
					     ".lto_priv", ".localalias",  ".clone",	".llvm",
					     ".__uniq",	  ".specialized", ".__part",	".argprom",
					     ".argelim" };
	struct pd_span rest = *name;

	if (drop_any(&rest, DIGITS "ABCDEF") && !drop_text(&rest, "."))
		return false;
	for (size_t i = 0; i < PD_COUNT(words); i++) {
		if (drop_text(&rest, words[i])) {
			*name = rest;
			return true;
		}
	}
	return false;
}

/* As in "parse.12". Go has dots of its own, and its "main.init.0" stays. */
static struct pd_span without_number(struct pd_span name)
{
	struct pd_span rest = name;

	return drop_any(&rest, DIGITS) && drop_text(&rest, ".") &&
			       !memchr(rest.data, '.', rest.size)
		       ? rest
		       : name;
}

/* "::h0123456789abcdef", or "17h0123456789abcdefE" while it is mangled. */
static struct pd_span without_rust_hash(struct pd_span name)
{
	struct pd_span rest = name;
	const char *start = drop_text(&rest, "E") ? "17h" : "::h";

	return drop_any(&rest, HEX_DIGITS) == RUST_HASH_DIGITS && drop_text(&rest, start) ? rest
											  : name;
}

struct pd_span pd_plain_symbol(struct pd_span name)
{
	const u8 *version = memmem(name.data, name.size, "@@", 2);

	if (version && version > name.data)
		name.size = (size_t)(version - name.data);
	while (drop_clone_suffix(&name))
		continue;
	return without_rust_hash(without_number(name));
}

/* perf adds p's for as much precision as the CPU has, and H unless guests are asked for. */
bool pd_append_plain_event(struct pd_buffer *plain, const char *name, struct pd_job *job)
{
	const char *colon = strrchr(name, ':'), *slash = strrchr(name, '/');
	const char *mark = colon && (!slash || colon > slash) ? colon : slash;

	if (!mark || mark[1 + strspn(mark + 1, "ukhIGHpPSDWebR")])
		return pd_buffer_append(plain, pd_span_of(name), job);
	pd_buffer_append(
		plain, (struct pd_span){ (const u8 *)name, (size_t)(mark - name) + (*mark == '/') },
		job);
	for (const char *scope = "ukhIG"; *scope; scope++)
		if (strchr(mark, *scope))
			pd_buffer_append(plain, (struct pd_span){ (u8[]){ ':', (u8)*scope }, 2 },
					 job);
	return !pd_failed(job);
}

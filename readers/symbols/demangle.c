#include "readers/symbols/symtab.h"

/* Android's linker has this before each of its names, and it stays before the demangled one. */
#define LINKER_PREFIX "__dl_"

static int prefix_length(const char *name)
{
	return pd_starts_with(name, LINKER_PREFIX) ? (int)strlen(LINKER_PREFIX) : 0;
}

static bool is_mangled(const char *name)
{
	return pd_starts_with(name, "_Z") || pd_starts_with(name, "_R");
}

#ifndef PD_HAVE_IBERTY

const struct pd_name *pd_demangle(const char *name, enum pd_name_style style,
				  struct pd_capture *capture)
{
	if (style != PD_MANGLED && is_mangled(name + prefix_length(name)))
		pd_capture_warn(capture,
				"C++ and Rust names stay mangled: demangling needs a pdconv "
				"built with libiberty-dev; --no-demangle hides this");
	return pd_intern_text(capture->job, name);
}

#else

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

struct demangling {
	struct pd_buffer text;
	struct pd_job *job;
};

static void append_piece(const char *piece, size_t size, void *context)
{
	struct demangling *demangling = context;

	pd_buffer_append(&demangling->text, (struct pd_span){ (const u8 *)piece, size },
			 demangling->job);
}

/* Rust goes first, because its older names are also valid C++ ones. */
static bool demangle_into(struct demangling *demangling, const char *name, enum pd_name_style style)
{
	if (rust_demangle_callback(name, DMGL_NO_OPTS, append_piece, demangling))
		return true;
	demangling->text.count = 0;
	return cplus_demangle_v3_callback(
		name, style == PD_SIGNATURES ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS, append_piece,
		demangling);
}

const struct pd_name *pd_demangle(const char *name, enum pd_name_style style,
				  struct pd_capture *capture)
{
	int prefix = prefix_length(name);
	const char *start = name + prefix + (*name == '.'); /* ppc64's entry points */

	if (style == PD_MANGLED || !is_mangled(start))
		return pd_intern_text(capture->job, name);
	const char *suffix = strchrnul(start, '@'); /* "@plt", or a version */
	PD_AUTO_FREE char *mangled = pd_format(capture->job, "%.*s", (int)(suffix - start), start);
	struct demangling demangling = { .job = capture->job };
	bool demangled = mangled && demangle_into(&demangling, mangled, style);
	const struct pd_name *result =
		demangled ? pd_intern_format(capture->job, "%.*s%s%s", prefix, name,
					     pd_buffer_text(&demangling.text), suffix)
			  : pd_intern_text(capture->job, name);

	pd_buffer_free(&demangling.text);
	return result;
}

#endif

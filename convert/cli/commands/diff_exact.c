#include "convert/cli/commands/diff_exact.h"

bool cli_diff_exact(struct cli_session *session, const char *base, const char *new_path,
		    const char *ignored_fields)
{
	return pd_fail(&session->error, PD_BAD_USAGE, "NOT BUILT YET");
}

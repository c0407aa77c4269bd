#include "convert/cli/session.h"

static bool run(struct cli_session *session)
{
	return pd_fail(&session->error, PD_BAD_USAGE, "NOT BUILT YET");
}

const struct cli_command cli_record = { .name = "record", .summary = "", .run = run };

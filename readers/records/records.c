#include "readers/source.h"

/* NOT BUILT YET */
static bool is_dump(struct pd_span first_bytes)
{
	return false;
}

const struct pd_reader pd_records_reader = { "records", is_dump, NULL };

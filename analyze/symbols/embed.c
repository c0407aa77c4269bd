#include "analyze/symbols/embed.h"

struct pd_consumer *pd_embedder_open(struct pd_catalog *catalog)
{
	pd_fail(catalog->capture->error, PD_BAD_USAGE, "NOT BUILT YET");
	return NULL;
}

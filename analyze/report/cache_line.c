#include "analyze/report/cache_line.h"

u64 pd_cache_line_size(const struct pd_capture *capture)
{
	return 64;
}

#include "analyze/report/analyzer.h"

static const char *lacks(const struct pd_report_options *options, const struct pd_capture *capture)
{
	return "NOT BUILT YET";
}

const struct pd_analyzer pd_mem_analyzer = { .lacks = lacks };

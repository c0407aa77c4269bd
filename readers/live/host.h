#pragma once

#include "readers/live/cpus.h"
#include "readers/live/requests.h"

/* Gives @capture the date, and the header features that describe this machine and this run. */
bool pd_describe_host(struct pd_capture *capture, const struct pd_live_options *options,
		      const struct pd_cpus *cpus, const struct pd_requests *requests);

#include "format/base/job.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

void pd_set_failure(struct pd_job *job, enum pd_failure failure, const char *format, ...)
{
	va_list arguments;

	if (!atomic_compare_exchange_strong(&job->failure, &(enum pd_failure){ PD_NO_FAILURE },
					    failure))
		return;
	va_start(arguments, format);
	vsnprintf(job->message, sizeof(job->message), format, arguments);
	va_end(arguments);
}

void pd_set_failure_errno(struct pd_job *job, const char *format, ...)
{
	int cause = errno;
	enum pd_failure failure = cause == EPIPE    ? PD_OUTPUT_CLOSED
				  : cause == ENOMEM ? PD_NO_MEMORY
						    : PD_SYSTEM_FAILURE;
	char action[sizeof(job->message) - 100];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(action, sizeof(action), format, arguments);
	va_end(arguments);
	pd_set_failure(job, failure, "%s: %s", action, strerror(cause));
}

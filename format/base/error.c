#include "format/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

void pd_error_set(struct pd_error *error, enum pd_failure failure, const char *format, ...)
{
	va_list arguments;

	if (!atomic_compare_exchange_strong(&error->failure, &(enum pd_failure){ PD_NO_FAILURE },
					    failure))
		return;
	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
}

void pd_error_set_errno(struct pd_error *error, const char *format, ...)
{
	int cause = errno;
	enum pd_failure failure = cause == EPIPE    ? PD_OUTPUT_CLOSED
				  : cause == ENOMEM ? PD_NO_MEMORY
						    : PD_SYSTEM_FAILURE;
	char action[sizeof(error->message) - 100];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(action, sizeof(action), format, arguments);
	va_end(arguments);
	pd_error_set(error, failure, "%s: %s", action, strerror(cause));
}

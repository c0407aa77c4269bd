/* cmocka, and what it needs before it. */
#pragma once

#include "format/base/job.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static inline u64 next_random(u64 *seed)
{
	return pd_hash_words(++*seed, 1);
}

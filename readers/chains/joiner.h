/* Brings samples together with the user callchains that come in records of their own. */
#pragma once

#include "readers/source.h"

/*
 * Gives the records of @sorted unchanged and in the same order, with @user_chain set where there
 * is one. Takes over @sorted, also on failure; NULL gives NULL.
 */
struct pd_source *pd_joiner_open(struct pd_source *sorted, struct pd_capture *capture);

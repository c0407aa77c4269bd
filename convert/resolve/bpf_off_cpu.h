/* The samples of 'perf record --off-cpu', which a BPF program gathers and perf dresses up. */
#pragma once

#include "format/model/event.h"

/* Waits that perf adds up until the recording ends get times from here up, to come last. */
#define PD_OFF_CPU_PLACEHOLDER_TIME (UINT64_MAX << 32)

/*
 * Newer perfs put the waiting thread, its time and its stack in the raw data of a sample, whose own
 * fields are those of the next thread or zeros. This moves them to their places. False if they do
 * not fit.
 */
bool pd_unpack_off_cpu(struct pd_raw_sample *sample, enum pd_order order);

/*
 * The features BPF_PROG_INFO and BPF_BTF. Dumps keep them as bytes and JSON leaves them out, so
 * these only serve to change their byte order, and need a source.
 */
#pragma once

#include "format/layout/walk.h"

void pd_describe_bpf_programs(struct pd_walk *walk);
void pd_describe_bpf_btfs(struct pd_walk *walk);

/* For the exidx fuzzer. */
#pragma once

#include "format/base/types.h"

/* Takes @bytes for a whole program that starts with its .ARM.exidx, and reads frames from it. */
void fuzz_arm_frames(struct pd_span bytes);

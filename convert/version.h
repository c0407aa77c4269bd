#pragma once

#define PD_VERSION "0.1.0"

#define PD_BASIC_FEATURES "elf dwarf gzip zstd"
#ifdef PD_MINIMAL
#define PD_FEATURES PD_BASIC_FEATURES
#else
#define PD_FEATURES PD_BASIC_FEATURES " xz demangle tracepoints x86-instructions xlsx debuginfod"
#endif

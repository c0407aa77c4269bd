#pragma once

#define PD_VERSION "0.1.0"

#define PD_BASIC_FEATURES "elf dwarf gzip zstd"
#define PD_OPTIONAL_FEATURES " xz demangle tracepoints xlsx debuginfod"
#ifdef PD_MINIMAL
#define PD_FEATURES PD_BASIC_FEATURES
#elif defined(PD_NO_ZYDIS)
#define PD_FEATURES PD_BASIC_FEATURES PD_OPTIONAL_FEATURES
#else
#define PD_FEATURES PD_BASIC_FEATURES PD_OPTIONAL_FEATURES " x86-instructions"
#endif

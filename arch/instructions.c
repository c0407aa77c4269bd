#include "arch/instructions.h"

#define NOT_BUILT_YET(name)                                                                        \
	size_t pd_instruction_size_##name(struct pd_code code)                                     \
	{                                                                                          \
		return 0;                                                                          \
	}
NOT_BUILT_YET(x86_64)
NOT_BUILT_YET(i386)
NOT_BUILT_YET(arm)
NOT_BUILT_YET(powerpc)
NOT_BUILT_YET(s390)
NOT_BUILT_YET(riscv)
NOT_BUILT_YET(fixed)

#include "arch/branch.h"

#ifdef PD_HAVE_ZYDIS
#include <Zydis/Decoder.h>

static enum pd_branch_type branch_of(const ZydisDecodedInstruction *instruction)
{
	bool is_far = instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
	bool is_direct = instruction->raw.imm[0].is_relative;

	switch (instruction->mnemonic) {
	case ZYDIS_MNEMONIC_JMP:
		return is_direct ? PD_BRANCH_JUMP : PD_BRANCH_INDIRECT_JUMP;
	case ZYDIS_MNEMONIC_CALL:
		if (is_far)
			return PD_BRANCH_INDIRECT_JUMP;
		return is_direct ? PD_BRANCH_CALL : PD_BRANCH_INDIRECT_CALL;
	case ZYDIS_MNEMONIC_RET:
		return is_far ? PD_BRANCH_INDIRECT_JUMP : PD_BRANCH_RETURN;
	case ZYDIS_MNEMONIC_SYSCALL:
	case ZYDIS_MNEMONIC_SYSENTER:
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_INT3:
		return PD_BRANCH_SYSCALL;
	case ZYDIS_MNEMONIC_SYSRET:
	case ZYDIS_MNEMONIC_SYSEXIT:
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_UIRET:
		return PD_BRANCH_EXCEPTION_RETURN;
	case ZYDIS_MNEMONIC_VMLAUNCH:
	case ZYDIS_MNEMONIC_VMRESUME:
		return PD_BRANCH_INDIRECT_JUMP;
	case ZYDIS_MNEMONIC_XBEGIN: /* Zydis counts these two among conditional branches */
	case ZYDIS_MNEMONIC_XEND:
		return PD_NO_BRANCH;
	default:
		return instruction->meta.category == ZYDIS_CATEGORY_COND_BR ? PD_BRANCH_CONDITIONAL
									    : PD_NO_BRANCH;
	}
}

struct pd_instruction pd_decode_x86(struct pd_span code, bool is_64_bit)
{
	ZydisDecoder decoder;
	ZydisDecodedInstruction instruction;

	if (ZYAN_FAILED(ZydisDecoderInit(
		    &decoder, is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
		    is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32)) ||
	    ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, code.data, code.size,
						      &instruction)))
		return (struct pd_instruction){ 0 };
	return (struct pd_instruction){ .size = instruction.length,
					.branch = (u8)branch_of(&instruction),
					.distance = (s32)instruction.raw.imm[0].value.s };
}
#else
struct pd_instruction pd_decode_x86(struct pd_span code, bool is_64_bit)
{
	return (struct pd_instruction){ 0 };
}
#endif

"""Arm frames that DWARF does not describe: .ARM.exidx, and the prologues and epilogues themselves."""
import pytest

from support.commands import samples
from support.frames import cfa_is, saved_at, start_of
from support.stacks import AARCH64, ARM, STACK, VDSO, add_dump, before, capture_of, chain_of, dump_event, inside
from support.stacks import unwind, write_program

CANNOT_UNWIND, LEAF = [1], [0x80b0b0b0]
R7, LR = 7, 14
BLX_R3 = bytes.fromhex("9847")


def compact(instructions):
    """An entry in the shortest form that holds these."""
    code = bytes.fromhex(instructions)
    code = b"\x80" + code if len(code) <= 3 else bytes([0x81, (len(code) + 1) // 4]) + code
    code += b"\xb0" * (-len(code) % 4)
    return [int.from_bytes(code[at:at + 4], "big") for at in range(0, len(code), 4)]


def through_entry(entry, stack, registers={}):
    """From a leaf to function 1, which has @entry, and on to the outermost."""
    return unwind(ARM, [None, None, ARM.outermost()], {LR: inside(1) + 1, **registers}, stack,
                  exidx=[LEAF, entry, CANNOT_UNWIND])


@pytest.mark.parametrize("instructions, words_below_lr", [
    ("a8", 1), ("af", 8), ("8400", 0), ("8481", 2), ("b1098400", 2), ("a18400", 2),
    ("02a8", 4), ("3f3fa8", 129), ("0541a8", 5), ("b28101a8", 129 + 129 + 1),
    ("c981a8", 5), ("c802a8", 7), ("d1a8", 5), ("b381a8", 6), ("b8a8", 4),
    ("c1a8", 5), ("c601a8", 5), ("c705a8", 3), ("01c980b10f0102a8", 14),
])
def test_exidx_instructions(instructions, words_below_lr):
    stack = [0] * words_below_lr + [inside(2)]
    assert through_entry(compact(instructions), stack) == ([inside(0), inside(1) - 1, inside(2) - 1], {})


def test_exidx_frame_pointer():
    found = through_entry(compact("97018408"), [0] * 8 + [inside(2)], {R7: STACK + 20})
    assert found == ([inside(0), inside(1) - 1, inside(2) - 1], {})


def test_exidx_entry_with_a_personality_routine():
    found = through_entry([0x100, 0x01010101, 0xa8b0b0b0], [0] * 7 + [inside(2)])
    assert found == ([inside(0), inside(1) - 1, inside(2) - 1], {})


@pytest.mark.parametrize("entry", [CANNOT_UNWIND, compact("8000"), compact("b100"), compact("9d"), compact("ff"),
                                   compact("a8a884"), [0x83a8b0b0], compact("b1b0a8")])
def test_exidx_entry_that_refuses_or_is_malformed(entry):
    assert through_entry(entry, [0, inside(2)]) == ([inside(0), inside(1) - 1], {"no_rule": 1})


def test_exidx_and_dwarf_take_turns():
    in_dwarf = cfa_is(13, 8) + saved_at(LR, -4)
    stack = [0, inside(2), 0, 0, inside(3) + 1, 0, inside(4)]
    found = unwind(ARM, [None, in_dwarf, None, in_dwarf, ARM.outermost()], {LR: inside(1)}, stack,
                   exidx=[LEAF, CANNOT_UNWIND, compact("a9"), CANNOT_UNWIND])
    assert found == ([inside(0)] + [inside(n) - 1 for n in (1, 2, 3, 4)], {})


# Each line: an instruction, how many words of the frame exist before it, and whether lr is spent.
THUMB = [
    ("b140", "cbz r0, to the last", 0, False),
    ("b510", "push {r4, lr}", 0, False),
    ("ed2d 8b02", "vpush {d8}", 2, False),
    ("b082", "sub sp, #8", 4, False),
    ("4798", "blx r3", 6, False),
    ("b002", "add sp, #8", 6, True),
    ("ecbd 8b02", "vpop {d8}", 4, True),
    ("bd10", "pop {r4, pc}", 2, True),
    ("4770", "bx lr", 0, False),
]
THUMB_WITH_ALLOCA_AND_TAIL_CALL = [
    ("b580", "push {r7, lr}", 0, False),
    ("af00", "add r7, sp, #0", 2, False),
    ("ebad 0d00", "sub.w sp, sp, r0", 2, False),
    ("4798", "blx r3", 6, False),
    ("46bd", "mov sp, r7", 6, True),
    ("e8bd 4080", "pop.w {r7, lr}", 2, True),
    ("4760", "bx ip", 0, False),
]
ARM_WITH_VARIABLE_ARGUMENTS = [
    ("e3500000", "cmp r0, #0", 0, False),
    ("012fff1e", "bxeq lr", 0, False),
    ("e92d000c", "push {r2, r3}", 0, False),
    ("e52de004", "push {lr}", 2, False),
    ("e24dd00c", "sub sp, sp, #12", 3, False),
    ("e12fff33", "blx r3", 6, False),
    ("e28dd00c", "add sp, sp, #12", 6, True),
    ("e49de004", "pop {lr}", 3, True),
    ("e28dd008", "add sp, sp, #8", 2, False),
    ("e12fff1e", "bx lr", 0, False),
]
A64 = [
    ("d10083ff", "sub sp, sp, #32", 0, False),
    ("a9017bfd", "stp x29, x30, [sp, #16]", 4, False),
    ("910043fd", "add x29, sp, #16", 4, False),
    ("d63f0060", "blr x3", 4, False),
    ("a9417bfd", "ldp x29, x30, [sp, #16]", 4, True),
    ("910083ff", "add sp, sp, #32", 4, False),
    ("d65f03c0", "ret", 0, False),
]


def assembled(encoding):
    return b"".join(bytes.fromhex(part)[::-1] for part in encoding.split())


def check_every_instruction(machine, listing, slot_from_top, rules, thumb_bit, **content):
    """Function 0 is @listing. Function 1 has called it, and has a frame of two words."""
    size, column = machine.target.word_size, machine.target.return_column
    call = bytes.fromhex("60003fd6") if machine is AARCH64 else BLX_R3 if thumb_bit else bytes.fromhex("33ff2fe1")
    code = {start_of(0): b"".join(assembled(line[0]) for line in listing), **before(inside(1), call)}
    write_program(machine, [rules, cfa_is(machine.dwarf_sp, 2 * size) + saved_at(column, -size), machine.outermost()],
                  code=code, thumb_bit=thumb_bit, **content)
    whole_frame = [0] * 6
    whole_frame[-slot_from_top] = inside(1) + thumb_bit
    capture, pc, expected = None, inside(0, 0), []
    for encoding, _, depth, is_spent in listing:
        registers = {machine.pc: pc, machine.sp: STACK - depth * size, R7: STACK - 2 * size,
                     machine.link: (pc if is_spent else inside(1)) + thumb_bit}
        capture = capture or capture_of(machine, dump_event(registers))
        add_dump(capture, machine, pc, registers, whole_frame[6 - depth:] + [0, inside(2)])
        expected.append([pc, inside(1) - 1, inside(2) - 1])
        pc += len(assembled(encoding))
    assert [chain_of(sample) for sample in samples(capture.save(), "--symfs", ".")] == expected


@pytest.mark.parametrize("has_entry", [True, False], ids=["exidx", "no table"])
@pytest.mark.parametrize("named", [True, False], ids=["symbols", "stripped"])
@pytest.mark.parametrize("listing, slot_from_top, instructions, thumb_bit", [
    (THUMB, 1, "01c980a8", 1),
    (THUMB_WITH_ALLOCA_AND_TAIL_CALL, 1, "978408", 1),
    (ARM_WITH_VARIABLE_ARGUMENTS, 3, "02840001", 0),
], ids=["thumb", "alloca", "arm"])
def test_every_instruction_of_a_32_bit_function(listing, slot_from_top, instructions, thumb_bit, named, has_entry):
    entry = compact(instructions) if has_entry else CANNOT_UNWIND
    check_every_instruction(ARM, listing, slot_from_top, None, thumb_bit, named=named, exidx=[entry, CANNOT_UNWIND])


@pytest.mark.parametrize("rules", [None, cfa_is(31, 0), cfa_is(31, 32) + saved_at(30, -8) + saved_at(29, -16)],
                         ids=["no rule", "the rule of its start", "the rule of its body"])
def test_every_instruction_of_a_64_bit_function(rules):
    check_every_instruction(AARCH64, A64, 1, rules, 0)


@pytest.mark.parametrize("named", [True, False], ids=["symbols", "stripped"])
def test_caller_without_a_table_that_never_returns(named):
    # push {r2, r3}; push {r4, lr}; sub sp, #8; blx r3; b to that
    code = {start_of(1): assembled("b40c b510 b082 4798 e7fd"), **before(inside(2), BLX_R3)}
    found = unwind(ARM, [cfa_is(13, 0), None, cfa_is(13, 4) + saved_at(LR, -4), ARM.outermost()],
                   {LR: inside(1, 8) + 1}, [0, 0, 0, inside(2) + 1, 0, 0, inside(3)], code=code, named=named,
                   thumb_bit=1)
    assert found == ([inside(0), inside(1, 7), inside(2) - 1, inside(3) - 1], {})


def test_thread_starts_where_its_function_would_return_to_an_exit():
    code = {start_of(1) + 0x10: assembled("f04f 0701 df00")}  # mov r7, #1; svc 0
    assert unwind(ARM, [cfa_is(13, 0), None], {LR: inside(1) + 1}, [0], code=code) == ([inside(0), inside(1) - 1], {})


def test_code_that_leads_to_no_call_is_not_believed():
    found = unwind(ARM, [None, ARM.outermost()], {}, [0, inside(1) + 1], code={start_of(0) + 0x10: assembled("bd10")})
    assert found == ([inside(0)], {"no_rule": 1})


def test_entry_point_without_a_table_ends_the_stack():
    code = {start_of(1) + 0x10: assembled("bd10")}  # what follows a call that never returns
    found = unwind(ARM, [cfa_is(13, 0), None], {LR: inside(1) + 1}, [0, 0], code=code, entry=start_of(1) + 1)
    assert found == ([inside(0), inside(1) - 1], {})


def test_out_of_the_vdso_without_its_file():
    code = {**before(inside(1), BLX_R3), **before(inside(2), BLX_R3)}
    found = unwind(ARM, [None, cfa_is(13, 8) + saved_at(LR, -4), ARM.outermost()], {15: VDSO + 0x500, LR: 7},
                   [1, 2, 3, inside(1) + 1, 0, inside(2) + 1], code=code)
    assert found == ([VDSO + 0x500, inside(1) - 1, inside(2) - 1], {})

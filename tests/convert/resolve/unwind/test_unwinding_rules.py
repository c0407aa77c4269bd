"""Constructed stacks that call frame information describes."""
import pytest

from support.capture import CONTEXT_KERNEL, CONTEXT_USER, KERNEL
from support.commands import as_json
from support.frames import Target, cfa_is, cfa_is_expression, saved_at, saved_in, undefined
from support.stacks import (AARCH64, MACHINES, OUTERMOST, PUSHED, STACK, X86, Machine, chain_of, dump_of, inside,
                            unwind, write_program)


@pytest.mark.parametrize("name", MACHINES)
def test_leaf_then_fixed_frame_then_frame_pointer(name):
    machine = MACHINES[name]
    size, column, above = machine.target.word_size, machine.target.return_column, machine.cfa_above_sp
    thumb_bit = name.startswith("arm")
    functions = [
        cfa_is(machine.dwarf_sp, above) if machine.link else cfa_is(machine.dwarf_sp, size) + saved_at(column, -size),
        cfa_is(machine.dwarf_sp, 2 * size + above) + saved_at(column, -size - above),
        cfa_is(machine.dwarf_fp, 2 * size + above) + saved_at(column, -size - above),
        cfa_is(machine.dwarf_sp, size + above) + saved_at(column, -size - above),
        cfa_is(machine.dwarf_sp, above) + undefined(column)]
    stack = ([] if machine.link else [inside(1)]) + [0, inside(2) + thumb_bit, 0, 0, 0, 0, inside(3), inside(4)]
    registers = {machine.fp: STACK + (len(stack) - 3) * size, **({machine.link: inside(1)} if machine.link else {})}
    assert unwind(machine, functions, registers, stack) == ([inside(0)] + [inside(n) - 1 for n in (1, 2, 3, 4)], {})


def test_call_that_ends_its_function_uses_that_functions_rule():
    assert unwind(X86, [PUSHED, OUTERMOST, PUSHED], {}, [inside(2, 0), inside(0)]) == ([inside(0), inside(2, -1)], {})


def test_saved_frame_pointer_is_restored():
    by_frame_pointer = cfa_is(6, 16) + saved_at(6, -16) + saved_at(16, -8)
    stack = [0, STACK + 32, inside(0, 0x20), 0, 0, inside(1)]
    chain, causes = unwind(X86, [by_frame_pointer, OUTERMOST], {6: STACK + 8}, stack)
    assert (chain, causes) == ([inside(0), inside(0, 0x1f), inside(1) - 1], {})


def test_register_that_an_epilogue_has_popped_keeps_its_value():
    functions = [PUSHED + saved_at(6, -16), cfa_is(6, 16) + saved_at(16, -8), OUTERMOST]
    chain, causes = unwind(X86, functions, {6: STACK + 8}, [inside(1), 0, inside(2)])
    assert (chain, causes) == ([inside(0), inside(1) - 1, inside(2) - 1], {})


@pytest.mark.parametrize("offset, stack", [(0x10, [inside(1)]), (0x1b, [7, inside(1)])])
def test_expression_of_a_plt_entry(offset, stack):
    # rsp + 8 + (((rip & 15) >= 11) << 3)
    plt = cfa_is_expression(bytes.fromhex("770880003f1a3b2a332422")) + saved_at(16, -8)
    assert unwind(X86, [plt, OUTERMOST], {8: inside(0, offset)}, stack) == ([inside(0, offset), inside(1) - 1], {})


def test_s390_return_address_in_a_floating_point_register():
    dwarf_f2, perf_f2 = 17, 18
    functions = [cfa_is(15, 160) + saved_in(14, dwarf_f2), cfa_is(15, 160) + undefined(14)]
    registers = {14: 0, 17: 0, perf_f2: inside(1)}
    assert unwind(MACHINES["s390x"], functions, registers, [0]) == ([inside(0), inside(1) - 1], {})


@pytest.mark.parametrize("signature", [0x5a << 48, 0x5ac3 << 39])
def test_signed_return_address(signature):
    negate_ra_state = b"\x2d"
    functions = [cfa_is(31, 16) + negate_ra_state + saved_at(30, -8), cfa_is(31, 0) + undefined(30)]
    assert unwind(AARCH64, functions, {}, [0, inside(1) | signature]) == ([inside(0), inside(1) - 1], {})


@pytest.mark.parametrize("cause, functions, stack, depth", [
    ("no_dump", [PUSHED], [], 1),
    ("dump_too_short", [PUSHED, PUSHED], [inside(1)], 2),
    ("no_file", [], [inside(1)], 1),
    ("no_rule", [PUSHED], [inside(1), inside(0)], 2),
    ("no_register", [PUSHED, cfa_is(6, 16) + saved_at(16, -8)], [inside(1)], 2),
    ("unmapped", [PUSHED, PUSHED], [inside(1), 0x99990000], 2),
    ("bad_rule", [PUSHED, cfa_is(7, 0) + saved_at(16, -8)], [inside(1)], 2),
    ("bad_rule", [PUSHED, cfa_is_expression(b"\x22") + saved_at(16, -8)], [inside(1)], 2),
    ("bad_rule", [PUSHED, cfa_is_expression(b"\x30" * 99) + saved_at(16, -8)], [inside(1)], 2),
])
def test_unfinished_stack_keeps_its_frames_and_is_counted(cause, functions, stack, depth):
    assert unwind(X86, functions, {}, stack) == ([inside(0), inside(1) - 1][:depth], {cause: 1})


def test_link_register_is_not_used_twice():
    functions = [cfa_is(31, 0), cfa_is(31, 16)]
    assert unwind(AARCH64, functions, {30: inside(1)}, [0] * 8) == ([inside(0), inside(1) - 1], {"bad_rule": 1})


def test_unknown_architecture():
    machine = Machine("mill", Target(999, "<", 8, 16), 7, 6, 8, 7, 6)
    assert unwind(machine, [PUSHED], {}, [inside(1)]) == ([inside(0)], {"unknown_arch": 1})


def test_user_frames_follow_the_kernels():
    chain, _ = unwind(X86, [PUSHED, OUTERMOST], {}, [inside(1)], recorded=[CONTEXT_KERNEL, 0x50, 0x60], mode=KERNEL)
    assert chain == [0x50, 0x60, inside(0), inside(1) - 1]


def test_recorded_user_frames_are_not_doubled():
    chain, _ = unwind(X86, [PUSHED, OUTERMOST], {}, [inside(1)], recorded=[CONTEXT_USER, inside(0), inside(1)])
    assert chain == [inside(0), inside(1)]


def test_nothing_is_unwound_without_symbols():
    assert unwind(X86, [PUSHED, OUTERMOST], {}, [inside(1)], "--no-symbols") == ([inside(0)], {})


@pytest.mark.parametrize("name, release, is_full", [
    ("aarch64", "3.10.73-gc3f49ca", True), ("arm", "3.4.0", True),
    ("aarch64", "3.18.31", False), ("aarch64", "4.9.0", False), ("x86_64", "3.10.0", False)])
def test_only_old_arm_kernels_call_a_full_dump_empty(name, release, is_full):
    machine = MACHINES[name]
    size = machine.target.word_size
    write_program(machine, [cfa_is(machine.dwarf_sp, size) + saved_at(machine.target.return_column, -size),
                            machine.outermost()])
    capture = dump_of(machine, {}, [inside(1)])
    capture.records[-1] = capture.records[-1][:-8] + capture.words(0)
    capture.features[4] = capture.string(release)
    result = as_json(capture.save(), "--symfs", ".")
    assert chain_of(result["samples"][0]) == [inside(0), inside(1) - 1][:1 + is_full]
    assert result["summary"]["unfinished_stacks"] == ({} if is_full else {"no_dump": 1})

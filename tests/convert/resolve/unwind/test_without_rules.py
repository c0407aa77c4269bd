"""Constructed stacks that lead through signal trampolines, PLT stubs and JIT code, and precise samples."""
from pathlib import Path

import pytest

from support.commands import as_json, pdconv, samples
from support.frames import cfa_is, saved_at, start_of
from support.stacks import AARCH64, JIT, MACHINES, OUTERMOST, PUSHED, STACK, VDSO, X86, add_dump, before, capture_of
from support.stacks import chain_of, dump_event, dump_of, inside, unwind, write_program

CALL = bytes.fromhex("ffd0")
BP = 6


def leaf(machine):
    return cfa_is(machine.dwarf_sp, machine.cfa_above_sp)


def with_frame(machine, words):
    size, above = machine.target.word_size, machine.cfa_above_sp
    return cfa_is(machine.dwarf_sp, words * size + above) + saved_at(machine.target.return_column, -size - above)


# Real kernels' frames are in test_real_machines.py. No machine at hand makes these; the offsets of the
# saved pc and stack pointer are from the kernel's structures.
@pytest.mark.parametrize("name, pc_at, sp_at", [("ppc", 224, 100), ("ppc", 528, 404), ("ppc on ppc64", 224, 100),
                                                ("ppc64", 616, 368), ("riscv32", 288, 296)])
@pytest.mark.parametrize("trampoline", [VDSO, VDSO + 0x440, STACK + 0x600], ids=["page start", "vdso", "stack"])
def test_signal_frame(name, pc_at, sp_at, trampoline):
    machine = MACHINES[name]
    size = machine.target.word_size
    stack = [0] * (2048 // size) + [0, inside(2)]
    stack[pc_at // size], stack[sp_at // size] = inside(1, 0), STACK + 2048
    found = unwind(machine, [leaf(machine), with_frame(machine, 2), machine.outermost()], {machine.link: trampoline},
                   stack)
    assert found == ([inside(0), trampoline, inside(1, 0), inside(2) - 1], {})


def test_handler_on_a_stack_of_its_own_keeps_the_interrupted_function():
    stack = [0] * 600
    stack[39 + 31], stack[39 + 32] = STACK + 0x1000000, inside(1, 0)
    found = unwind(AARCH64, [leaf(AARCH64), with_frame(AARCH64, 2)], {30: VDSO + 0x440}, stack)
    assert found == ([inside(0), VDSO + 0x440, inside(1, 0)], {"dump_too_short": 1})


def test_trampoline_of_a_c_library_that_has_no_rule_for_it():
    stack = [inside(1)] + [0] * 200 + [inside(3)]
    stack[1 + 20], stack[1 + 21] = STACK + 8 * 201, inside(2, 0)
    code = {start_of(1) + 0x10: bytes.fromhex("48c7c00f0000000f05")}
    found = unwind(X86, [PUSHED, None, PUSHED, OUTERMOST], {}, stack, code=code)
    assert found == ([inside(0), inside(1), inside(2, 0), inside(3) - 1], {})


@pytest.mark.parametrize("name", ["aarch64", "arm", "riscv64", "s390x", "ppc64le"])
def test_plt_stub_returns_by_the_link_register(name):
    machine = MACHINES[name]
    found = unwind(machine, [None, with_frame(machine, 2), machine.outermost()], {machine.link: inside(1)},
                   [0, inside(2)], plt=0)
    assert found == ([inside(0), inside(1) - 1, inside(2) - 1], {})


@pytest.mark.parametrize("pushed", [[], [5], [0x7f0000001000, 5]])
def test_x86_plt_stub_without_a_rule(pushed):
    found = unwind(X86, [None, OUTERMOST], {}, pushed + [inside(1)], plt=0, code=before(inside(1), CALL))
    assert found == ([inside(0), inside(1) - 1], {})


def jit_stack(return_address=inside(1)):
    """A leaf, two JIT frames with records, and a function of the program that has a rule."""
    return [JIT + 0x10, 0, STACK + 48, JIT + 0x80, 0, 0, 77, return_address, inside(2)]


def test_frame_pointers_lead_through_jit_code_and_are_counted():
    write_program(X86, [PUSHED, PUSHED, OUTERMOST], code=before(inside(1), CALL))
    stack = jit_stack()
    capture = dump_of(X86, {BP: STACK + 16}, stack).save()
    result = as_json(capture, "--symfs", ".")
    assert chain_of(result["samples"][0]) == [inside(0), JIT + 0xf, JIT + 0x7f, inside(1) - 1, inside(2) - 1]
    assert (result["summary"]["unfinished_stacks"], result["summary"]["frame_pointer_stacks"]) == ({}, 1)
    assert b"1 followed, 1 partly by frame pointer, 0 not" in pdconv("info", capture, "--symfs", ".").stdout


@pytest.mark.parametrize("bp, return_address, depth", [
    (STACK, inside(1), 2), (STACK + 17, inside(1), 2), (0x1234, inside(1), 2), (STACK + 24, inside(1), 2),
    (STACK + 16, 0x99990000, 3), (STACK + 16, inside(1, 0x40), 3),
], ids=["below", "unaligned", "no address", "no record", "no code", "no call"])
def test_implausible_frame_pointer_ends_the_stack(bp, return_address, depth):
    found = unwind(X86, [PUSHED, PUSHED, OUTERMOST], {BP: bp}, jit_stack(return_address), code=before(inside(1), CALL))
    assert found == ([inside(0), JIT + 0xf, JIT + 0x7f][:depth], {"no_rule": 1})


def test_no_guess_where_the_file_is_missing():
    assert unwind(X86, [], {BP: STACK + 16}, jit_stack()) == ([inside(0)], {"no_file": 1})


def test_aarch64_finds_the_stack_pointer_again_after_a_frame_record():
    # The JIT function has four words of locals above its record, as gcc's functions do.
    record_at_bottom = cfa_is(31, 32) + saved_at(29, -32) + saved_at(30, -24)
    stack = [STACK + 48, inside(1), 0, 0, 0, 0, 0, inside(2), 0, 0]
    blr = bytes.fromhex("60003fd6")
    found = unwind(AARCH64, [None, record_at_bottom, AARCH64.outermost()], {32: JIT, 29: STACK, 30: JIT + 8}, stack,
                   code={**before(inside(1), blr), **before(inside(2), blr)})
    assert found == ([JIT, inside(1) - 1, inside(2) - 1], {})


def test_powerpc_back_chain():
    machine = MACHINES["ppc64le"]
    stack = [STACK + 32, 0, 0, 0, 0, 0, inside(1)]
    found = unwind(machine, [None, machine.outermost()], {32: JIT, 36: JIT + 8}, stack,
                   code=before(inside(1), bytes.fromhex("2104804e")))
    assert found == ([JIT, inside(1) - 1], {})


@pytest.mark.parametrize("has_map, bp", [(True, 5), (False, 5), (True, STACK + 32)],
                         ids=["no frame pointers", "no map", "the caller's frame pointer"])
def test_thunk_that_only_aligns_the_stack_as_pythons_do(has_map, bp):
    if has_map:
        Path("tmp").mkdir()
        Path("tmp/perf-1.map").write_text(f"{JIT:x} b py::hot\n")
    code = {**before(inside(1), CALL), **before(inside(2), CALL)}
    found = unwind(X86, [PUSHED, cfa_is(7, 24) + saved_at(16, -8), OUTERMOST], {BP: bp},
                   [JIT + 6, 0, inside(1), 0, 0, inside(2)], code=code)
    assert found == ([inside(0), JIT + 5, inside(1) - 1, inside(2) - 1], {})


def precise(*dumps):
    """Each of @dumps is the sampled address, the pc, the stack pointer and the stack."""
    # Function 0 returns at 0x20. Function 1 calls it at 0xe, and has a frame of two words.
    code = {start_of(0) + 0x20: b"\xc3", **before(inside(1), CALL), **before(inside(2), CALL)}
    write_program(X86, [PUSHED, cfa_is(7, 16) + saved_at(16, -8), OUTERMOST], code=code, named=True)
    capture = capture_of(X86, dump_event({7: 0, 8: 0}, precise=2))
    for ip, pc, sp, stack in dumps:
        add_dump(capture, X86, ip, {7: sp, 8: pc}, stack)
    result = as_json(capture.save(), "--symfs", ".")
    return chain_of(result["samples"][-1]), result["summary"]["unfinished_stacks"]


AT_CALL, AT_RETURN = inside(1, 0xe), inside(0, 0x20)
IN_CALLEE, IN_CALLER = (STACK, [inside(1), 0, inside(2)]), (STACK + 8, [0, inside(2)])


@pytest.mark.parametrize("pc, frame", [(AT_CALL, IN_CALLEE), (inside(0, 0), IN_CALLEE), (AT_CALL, IN_CALLER)],
                         ids=["stack from after", "all registers from after", "from before"])
def test_precise_sample_at_a_call(pc, frame):
    assert precise((AT_CALL, pc, *frame)) == ([AT_CALL, inside(2) - 1], {})


@pytest.mark.parametrize("pc, frame", [(inside(1), IN_CALLER), (AT_RETURN, IN_CALLEE)],
                         ids=["all registers from after", "from before"])
def test_precise_sample_at_a_return(pc, frame):
    assert precise((AT_RETURN, pc, *frame)) == ([AT_RETURN, inside(1) - 1, inside(2) - 1], {})


def test_popped_return_address_comes_from_an_earlier_sample_of_the_same_frames():
    earlier, returned = (inside(0), inside(0), *IN_CALLEE), (AT_RETURN, AT_RETURN, *IN_CALLER)
    under_another = (AT_RETURN, AT_RETURN, STACK + 8, [0, inside(2, 0x30)])
    assert precise(earlier, returned) == ([AT_RETURN, inside(1) - 1, inside(2) - 1], {})
    assert precise(returned) == precise(earlier, under_another) == ([AT_RETURN], {"returned": 1})


def test_guessed_frames_travel_with_embedded_symbols():
    write_program(X86, [PUSHED, PUSHED, OUTERMOST], code=before(inside(1), CALL), named=True)
    capture = dump_of(X86, {BP: STACK + 16}, jit_stack()).save()
    expected = samples(capture, "--symfs", ".", "--fields", "callchain")
    pdconv(capture, "--symfs", ".", "--embed-symbols", "-o", "copy.data")
    assert samples("copy.data", "--fields", "callchain") == expected

"""Chains that the kernel walked, on machines where a call leaves its return address in a register."""
import pytest

from support.capture import BASIC, CALLCHAIN, CONTEXT_KERNEL, CONTEXT_USER, KERNEL, REGS_USER, Event
from support.commands import as_json, message, pdconv, samples
from support.frames import cfa_is, saved_at, saved_in, start_of
from support.stacks import AARCH64, JIT, MACHINES, before, capture_of, chain_of, inside, write_program

PC, CALLER, OUTER, SPENT, STALE = inside(0), inside(1), inside(2), inside(0, 8), inside(3)
PPC = MACHINES["ppc64"]
RECORD = cfa_is(31, 32) + saved_at(29, -32) + saved_at(30, -24)
MOV_X29_SP, BLR, LDP, RET = (bytes.fromhex(word)[::-1] for word in ["910003fd", "d63f0060", "a8c27bfd", "d65f03c0"])


def aarch64_capture(link, *chain):
    capture = capture_of(AARCH64, Event(sample_type=BASIC | CALLCHAIN | REGS_USER, regs_user=1 << 30))
    capture.sample(1, chain[0], rest=capture.callchain(CONTEXT_USER, *chain) + capture.words(2, link))
    return capture.save()


def powerpc_capture(*chain):
    capture = capture_of(PPC, Event(sample_type=BASIC | CALLCHAIN))
    capture.sample(1, chain[0], rest=capture.callchain(CONTEXT_USER, *chain))
    return capture.save()


def check(capture, expected):
    """Also that a chain is mended once only, however often it is embedded or read."""
    recorded = chain_of(samples(capture, "--no-symbols")[0])
    pdconv(capture, "--symfs", ".", "--embed-symbols", "-o", "embedded.data")
    pdconv("embedded.data", "--symfs", ".", "--embed-symbols", "-o", "twice.data")
    for source in [capture, "--symfs", "."], ["embedded.data"], ["twice.data", "--symfs", "."]:
        assert chain_of(samples(*source)[0]) == expected
    for name in "plain.data", "plain.records.jsonl":
        pdconv(capture, "--symfs", ".", "-o", name)
        assert chain_of(samples(name, "--no-symbols")[0]) == recorded


@pytest.mark.parametrize("rules, code, link, recorded, expected", [
    (cfa_is(31, 0), b"", CALLER, [PC, OUTER], [PC, CALLER, OUTER]),
    (cfa_is(31, 0), b"", CALLER | 0x5a << 48, [PC, OUTER], [PC, CALLER, OUTER]),
    (cfa_is(31, 0), b"", SPENT, [PC, SPENT, OUTER], [PC, SPENT, SPENT, OUTER]),
    (RECORD, b"", CALLER, [PC, CALLER, OUTER], [PC, CALLER, OUTER]),
    (RECORD, b"", SPENT, [PC, CALLER, OUTER], [PC, CALLER, OUTER]),
    (RECORD, MOV_X29_SP + BLR + LDP + RET, CALLER, [PC, OUTER], [PC, CALLER, OUTER]),
    (RECORD, RET, CALLER, [PC, OUTER], [PC, CALLER, OUTER]),
    (cfa_is(31, 16) + saved_at(30, -16), b"", CALLER, [PC, OUTER], [PC, CALLER, OUTER]),
    (cfa_is(31, 16) + saved_at(30, -16), b"", SPENT, [PC, OUTER], [PC, OUTER]),
    (None, b"", CALLER, [JIT, OUTER], [JIT, CALLER, OUTER]),
    (None, b"", CALLER, [JIT, CALLER, OUTER], [JIT, CALLER, OUTER]),
], ids=["leaf", "signed", "recursion", "before a call", "after a call", "record not linked yet", "record popped",
        "no record", "no record, after a call", "JIT leaf", "JIT with a record"])
def test_aarch64_link_register_is_inserted_when_it_is_the_missing_caller(rules, code, link, recorded, expected):
    write_program(AARCH64, [rules, RECORD, RECORD], code={start_of(0) + 0x10: code, **before(CALLER, BLR)}, named=True)
    check(aarch64_capture(link, *recorded), expected)


def test_warning_where_only_a_missing_file_can_tell():
    capture = aarch64_capture(CALLER, PC, OUTER)
    assert chain_of(samples(capture)[0]) == [PC, OUTER]
    assert "in 1 of 1 stacks the innermost function's caller may be missing" in message(capture, "-f", "json", status=0)


SAVED = saved_at(65, 16)


@pytest.mark.parametrize("rules, recorded, expected", [
    (cfa_is(1, 0), [PC, CALLER, OUTER], [PC, CALLER, OUTER]),
    (cfa_is(1, 0), [PC, SPENT, SPENT, OUTER], [PC, SPENT, SPENT, OUTER]),
    (cfa_is(1, 0) + SAVED, [PC, CALLER, OUTER], [PC, CALLER, OUTER]),
    (cfa_is(1, 0) + SAVED, [PC, SPENT, OUTER], [PC, OUTER]),
    (cfa_is(1, 112) + SAVED, [PC, CALLER, CALLER, OUTER], [PC, CALLER, OUTER]),
    (cfa_is(1, 112) + SAVED, [PC, SPENT, CALLER, OUTER], [PC, CALLER, OUTER]),
    (cfa_is(1, 112) + SAVED, [PC, SPENT, SPENT, SPENT, OUTER], [PC, SPENT, SPENT, OUTER]),
    (cfa_is(1, 112), [PC, CALLER, STALE, OUTER], [PC, CALLER, OUTER]),
    (cfa_is(1, 112) + saved_in(65, 0), [PC, CALLER, STALE, OUTER], [PC, CALLER, OUTER]),
    (None, [PC, CALLER, CALLER, OUTER], [PC, CALLER, OUTER]),
    (None, [PC, SPENT, CALLER, OUTER], [PC, CALLER, OUTER]),
], ids=["leaf", "recursion without a frame", "prologue", "epilogue", "before a call", "after a call", "recursion",
        "leaf with a frame", "address in r0", "no rule, repeated", "no rule, spent"])
def test_powerpc_loses_the_entry_that_is_no_caller(rules, recorded, expected):
    write_program(PPC, [rules, None, None, None], named=True)
    check(powerpc_capture(*recorded), expected)


def test_powerpc_kernel_loses_the_entry_that_it_blanked():
    capture = capture_of(PPC, Event(sample_type=BASIC | CALLCHAIN))
    capture.sample(1, 0x50, mode=KERNEL, rest=capture.callchain(CONTEXT_KERNEL, 0x50, 0x60, 0, 0x70))
    assert chain_of(as_json(capture.save())["samples"][0]) == [0x50, 0x60, 0x70]

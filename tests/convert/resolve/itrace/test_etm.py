"""The kinds of CoreSight trace that the known traces lack. Packets follow Arm's specifications."""
import struct

import pytest
from support.commands import message, samples
from support.hardware_traces import (CORESIGHT, EM_AARCH64, EM_ARM, OVERWRITE, PMU, RAW, TEXT, Traced, blocks,
                                     branches, write_elf)
from traces.etm import frames

ETMV3, ETMV4, ETE = (0x1010101010101010 * n for n in (3, 4, 5))
TIMESTAMP, CONTEXTID, CONTEXTID2, RETSTACK = 1 << 11, 1 << 6, 1 << 7 | 1 << 15, 1 << 12
SYNC = bytes(11) + b"\x80\x01\x00"
TRACE_ON, TAKEN, OVERFLOW, MISPREDICT = b"\x04", b"\xf7", b"\x00\x05", b"\x30"
NOP, RET, SVC, BL_8, BLR = "1f2003d5", "c0035fd6", "010000d4", "02000094", "00003fd6"
PROGRAM = {"main": BL_8 + SVC, "work": NOP + RET}
WHOLE_RUN = [("main", 1), ("main;work", 2), ("main", 1)]


def place(offset):
    address = TEXT + offset
    return bytes([address >> 2 & 0x7f, address >> 9 & 0x7f]) + (address >> 16).to_bytes(6, "little")


def start(offset=0, context=b"\x30"):
    return TRACE_ON + b"\x85" + place(offset) + context


def address(offset):
    return b"\x9d" + place(offset)


def system_call(offset):
    return b"\x06\x05" + address(offset)


def run_of_program(context=b"\x30"):
    return SYNC + start(0, context) + TAKEN + TAKEN + address(4) + system_call(8)


def etm(*units, functions=PROGRAM, arch="aarch64", thumb=False):
    write_elf("symfs/program", EM_AARCH64 if arch == "aarch64" else EM_ARM, functions, thumb=thumb)
    words = [word for cpu, (magic, *registers) in enumerate(units) for word in (magic, cpu, len(registers), *registers)]
    return Traced(CORESIGHT, [2, PMU << 32 | len(units), 0, *words], 0, arch)


def etmv4(trcconfigr=0, trace_id=0x10):
    return ETMV4, trcconfigr, trace_id, 0x28000ea1, 0x4100f422, 0x20001088, 0, 0xcc, 1


def framed(trace, trace_id=0x10):
    return frames(((trace_id, trace),))


def test_raw_ete_with_the_thread_in_its_vmid():
    capture = etm((ETE, CONTEXTID2, 0x10, 0x280006a1, 0x4100fff0, 0xc0001088, 0, 0xcc, 0x47715a13))
    capture.fork(1, 1, tid=9)
    marker = b"\x88"  # of a timestamp: ETE 1.1 has it, and ETMv4.2 does not
    capture.run(run_of_program(b"\x70" + struct.pack("<I", 9) + marker), flags=RAW)
    assert blocks(*capture.arguments()) == WHOLE_RUN
    assert {(sample["pid"], sample["tid"]) for sample in samples(*capture.arguments())} == {(1, 9)}


def test_ptm_and_thumb():
    # nop; bl work; nop | nop.w; nop; bx lr
    functions = {"main": "00bf" + "00f001f8" + "00bf", "work": "aff30080" + "00bf" + "7047"}
    capture = etm((ETMV3, 0, 0x10, 0x34c01ac2, 0x411cf312), functions=functions, arch="armv7l", thumb=True)
    i_sync = b"\x08" + struct.pack("<I", TEXT | 1) + b"\x21"
    capture.run(framed(bytes(5) + b"\x80" + i_sync + b"\x80" + b"\x07"))
    assert blocks(*capture.arguments()) == [("main", 2), ("main;work", 3)]
    assert [int(s["ip"], 16) - TEXT for s in samples(*capture.arguments(), "--itrace=i1i")] == [0, 2, 8, 12, 14]


def test_etmv3_has_an_atom_for_every_instruction():
    nop, bl, bx_lr = "00f020e3", "000000eb", "1eff2fe1"
    capture = etm((ETMV3, 0, 0x10, 0x344008f2, 0x410cf250), functions={"main": nop + bl + nop, "work": nop + bx_lr},
                  arch="armv7l")
    i_sync = b"\x08\x21" + struct.pack("<I", TEXT)
    capture.run(framed(bytes(5) + b"\x80" + i_sync + bytes([0x80 | 4 << 2]) + b"\x05" + bytes([0x80 | 1 << 2])))
    found = blocks(*capture.arguments())
    assert [sum(count for stack, count in found if stack == name) for name in ("main", "main;work")] == [3, 2]


def test_trace_ids_are_unique_only_within_a_sink():
    capture = etm(etmv4(), etmv4())
    for cpu in (0, 1):
        capture.task_record(21, capture.words(1 << 56 | (70 + cpu) << 8 | 5), 1, cpu=cpu)
        capture.run(framed(run_of_program(), 5), time=10 + cpu, cpu=cpu)
    assert [sample["cpu"] for sample in samples(*capture.arguments())] == [0, 0, 0, 1, 1, 1]


def test_a_snapshot_starts_anywhere_and_ends_at_its_offset():
    capture, trace = etm(etmv4()), framed(TAKEN * 40 + run_of_program())
    barrier = b"\xff\xff\xff\x7f" * 4
    capture.task_record(11, capture.words(8192, 4096, OVERWRITE), 10)
    capture.buffer(barrier + trace, 8192 - len(barrier + trace))
    assert blocks(*capture.arguments()) == WHOLE_RUN


def test_the_first_atom_after_an_exec_is_of_the_new_program():
    def stamp(time):
        return b"\x02" + bytes([time | 0x80]) + b"\x80" * 7 + b"\0"

    write_elf("symfs/second", EM_AARCH64, {"new": NOP * 3 + BLR})
    capture = etm(etmv4(TIMESTAMP))
    capture.comm("second", time=20, is_exec=True)
    capture.mmap("/second", TEXT, 0x1000, 0x1000, time=21)
    capture.run(framed(SYNC + start(4) + stamp(10) + system_call(8) + start() + stamp(30) + TAKEN))
    assert blocks(*capture.arguments()) == [("main", 1), ("new", 4)]


def test_an_interrupt_is_a_branch_from_where_it_will_resume():
    capture = etm(etmv4())
    capture.run(framed(SYNC + start() + TAKEN + b"\x06\x1d" + address(12) + start(12) + TAKEN + address(4)
                       + system_call(8)))
    assert branches(*capture.arguments()) == [(-1, 0), (0, 8), (12, -1), (-1, 12), (12, 4), (4, -1)]
    assert blocks(*capture.arguments()) == [("main", 1), ("main;work", 1), ("main;work", 1), ("main", 1)]


def test_a_return_stack_is_not_trusted_after_missing_code():
    capture = etm(etmv4(RETSTACK), functions={"main": BL_8 + SVC, "work": BLR + RET})
    # The hardware matches the return from the missing code, so the next one goes to main.
    capture.run(framed(SYNC + start() + TAKEN + TAKEN + address(0x5000) + TAKEN + TAKEN + address(12) + TAKEN + TAKEN
                       + SYNC + start(4) + system_call(8)))
    assert blocks(*capture.arguments()) == [("main", 1), ("main;work", 1), ("main", 1)]


@pytest.mark.parametrize("trace, words", [
    (framed(SYNC + start() + TAKEN + OVERFLOW + run_of_program()), "1 gap where the trace unit overflowed"),
    (framed(SYNC + start() + TAKEN + b"\x84" + run_of_program()), "1 gap where it is damaged"),
    (framed(SYNC + start() + TAKEN + address(8) * 3 + MISPREDICT + run_of_program()), "1 gap where it is damaged"),
    (framed(TAKEN * 9, 0x33) + framed(run_of_program()), "1 gap where it is damaged")])
def test_gaps_are_told_and_decoding_goes_on(trace, words):
    capture = etm(etmv4())
    capture.run(trace)
    assert blocks(*capture.arguments())[-3:] == WHOLE_RUN
    assert words in message("report", *capture.arguments(), status=0)

"""Intel PT packets and x86 code, written out by the rules of Intel's manual."""
import struct
from pathlib import Path

import pytest
from support.capture import KERNEL
from support.commands import message, samples
from support.hardware_traces import EM_X86_64, PMU, PT, TEXT, TRUNCATED, Traced, blocks, branches, write_elf

PSB, PSBEND, OVF = b"\x02\x82" * 8, b"\x02\x23", b"\x02\xf3"
SYNC = PSB + b"\x99\x01" + PSBEND
TIP, PGE, PGD, FUP = 0x0d, 0x11, 0x01, 0x1d
STOP = bytes([PGD])
TSC_BIT = 1 << 10
KERNEL_TEXT = 0xffffffff81000000
NOP, RET, SYSCALL, CALL_RAX, JMP_RAX, SKIP_NOP = "90", "c3", "0f05", "ffd0", "ffe0", "740190"


def ip(header, address):
    """Small addresses count from TEXT."""
    return struct.pack("<BQ", header | 6 << 5, address + TEXT * (address < 0x1000))


def tnt(bits):
    return bytes([int("1" + bits + "0", 2)])


def tsc(time):
    return b"\x19" + time.to_bytes(7, "little")


def call(distance):
    return "e8" + struct.pack("<i", distance).hex()


def pt(functions, *runs, config=0, is_snapshot=False):
    write_elf("symfs/program", EM_X86_64, functions)
    capture = Traced(PT, [PMU, 0, 1, 0, 1, TSC_BIT, 1 << 11, 3, is_snapshot, 1, 1 << 9, 15 << 14, 0, 0, 2, 0, 0],
                     config, "x86_64")
    for run in runs:
        capture.run(run)
    return capture


def test_a_block_is_cut_where_it_runs_into_the_next_function():
    capture = pt({"first": NOP + "4889e5", "second": NOP + "b801000000" + SYSCALL}, SYNC + ip(PGE, 0) + STOP)
    assert blocks(*capture.arguments()) == [("first", 2), ("second", 3)]
    assert [int(s["ip"], 16) - TEXT for s in samples(*capture.arguments(), "--itrace=i1i")] == [0, 1, 4, 5, 10]


@pytest.mark.parametrize("packets", [tnt("1") + ip(TIP, 6) + tnt("0"), tnt("10") + ip(TIP, 6)], ids=["at once", "late"])
def test_a_target_may_come_after_the_bits_that_follow_it(packets):
    capture = pt({"main": SKIP_NOP + JMP_RAX + NOP + SKIP_NOP + SYSCALL}, SYNC + ip(PGE, 0) + packets + STOP)
    assert branches(*capture.arguments()) == [(-1, 0), (0, 3), (3, 6), (9, -1)]


def test_it_goes_on_at_the_first_address_after_missing_code():
    capture = pt({"main": call(2) + SYSCALL, "work": CALL_RAX + NOP + SYSCALL},
                 SYNC + ip(PGE, 0) + ip(TIP, 0x7000) + tnt("0110") + ip(TIP, 0x7100) + ip(TIP, 9) + STOP)
    capture.mmap("/libgone.so", 0x7000, 0x1000)
    assert blocks(*capture.arguments()) == [("main", 1), ("main;work", 1), ("main;work", 2)]
    assert "1 gap where the code is missing: that of /libgone.so" in message("report", *capture.arguments(), status=0)


def test_a_return_to_a_call_from_before_missing_code_is_the_same_gap():
    capture = pt({"main": call(2) + SYSCALL, "work": CALL_RAX + RET},
                 SYNC + ip(PGE, 0) + ip(TIP, 0x7000) + ip(TIP, 9) + tnt("1") + STOP)
    assert blocks(*capture.arguments()) == [("main", 1), ("main;work", 1), ("main;work", 1)]
    warnings = message("report", *capture.arguments(), status=0)
    assert "1 gap where the code is missing" in warnings and warnings.count("gap") == 1


def test_an_address_filter_stops_at_a_direct_call_and_resumes_after_it():
    capture = pt({"main": call(2) + SYSCALL, "work": call(0x100) + RET},
                 SYNC + ip(PGE, 0) + ip(PGD, 0x10c) + ip(PGE, 12) + tnt("1") + STOP)
    assert blocks(*capture.arguments()) == [("main", 1), ("main;work", 1), ("main;work", 1), ("main", 1)]


def test_a_signal_handler_runs_on_top_of_what_it_interrupted():
    capture = pt({"main": NOP + NOP + SYSCALL, "handler": RET, "restorer": SYSCALL},
                 SYNC + ip(PGE, 0) + ip(FUP, 1) + STOP + ip(PGE, 4) + ip(TIP, 5) + STOP + ip(PGE, 1) + STOP)
    assert blocks(*capture.arguments()) == [("main", 1), ("main;handler", 1), ("main;restorer", 1), ("main", 2)]


def test_a_longjmp_drops_the_frames_that_it_skips():
    capture = pt({"main": call(3) + NOP + SYSCALL, "work": call(1) + RET, "longjmp": JMP_RAX},
                 SYNC + ip(PGE, 0) + ip(TIP, 6) + STOP)
    assert blocks(*capture.arguments()) == [("main", 1), ("main;work", 1), ("main;work;longjmp", 1), ("main", 1)]


def test_a_caller_is_named_even_if_its_call_is_its_last_instruction():
    capture = pt({"main": call(1), "other": RET, "exit": SYSCALL}, SYNC + ip(PGE, 0) + STOP)
    assert blocks(*capture.arguments()) == [("main", 1), ("main;exit", 1)]


def test_transactions_and_ptwrite_give_addresses_that_are_no_interrupts():
    begin, abort, ptwrite = b"\x99\x21", b"\x99\x22", b"\x02\x92" + bytes(4)
    capture = pt({"main": "c7f800000000" + "f30faee0" + NOP + NOP + SYSCALL}, SYNC + ip(PGE, 0) + begin + ip(FUP, 0)
                 + ptwrite + ip(FUP, 6) + abort + ip(FUP, 11) + ip(TIP, 12) + STOP)
    assert branches(*capture.arguments()) == [(-1, 0), (11, 12), (12, -1)]
    assert blocks(*capture.arguments()) == [("main", 3), ("main", 1)]


def test_32_bit_code():
    code = {"main": "4040" + "cd80"}  # two increments, which are prefixes in 64-bit mode
    assert blocks(*pt(code, PSB + b"\x99\x02" + PSBEND + ip(PGE, 0) + STOP).arguments()) == [("main", 3)]


@pytest.mark.parametrize("source", ["vmlinux", "vmlinux and kallsyms", "kcore", None])
def test_kernel_code(source):
    capture = pt({"main": SYSCALL + NOP + SYSCALL},
                 SYNC + ip(PGE, 0) + ip(TIP, KERNEL_TEXT + 0x200000) + tnt("1") + ip(TIP, 2) + STOP)
    capture.mmap("[kernel.kallsyms]_text", KERNEL_TEXT + 0x200000, 0x1000, KERNEL_TEXT + 0x200000, pid=-1, misc=KERNEL)
    kernel, arguments = {"_text": call(3) + "480f07", "work": NOP + RET}, capture.arguments()
    Path("kallsyms").write_text("".join(f"{KERNEL_TEXT + 0x200000 + at:x} T {name}\n"
                                        for at, name in ((0, "_text"), (8, "work"), (10, "_etext"))))
    if source == "kcore":
        write_elf("folder/kcore_dir/kcore", EM_X86_64, kernel, KERNEL_TEXT + 0x200000)
        arguments[0].rename("folder/data")
        arguments[:1] = ["folder", "--kallsyms", "kallsyms"]
    elif source:
        write_elf("vmlinux", EM_X86_64, kernel, KERNEL_TEXT)
        arguments += ["--vmlinux", "vmlinux"] + ["--kallsyms", "kallsyms"] * source.endswith("kallsyms")
    inside = [("main;_text", 1), ("main;_text;work", 2), ("main;_text", 1)] if source else []
    assert blocks(*arguments) == [("main", 1), *inside, ("main", 2)]
    warnings = message(*arguments, "-f", "csv", status=0)
    assert ("patches its own code" in warnings) == str(source).startswith("vmlinux")
    assert ("pass --vmlinux" in warnings) == (not source)
    copying = [argument for argument in arguments if not str(argument).startswith("--itrace")] + ["-o", "copy.data"]
    assert ("left out the kernel's code" in message(*copying, status=0)) == (source == "kcore")
    assert "left out the kernel's code" not in message(*copying, "--itrace=i1i", status=0)


def test_code_is_that_of_the_program_at_the_time():
    write_elf("symfs/second", EM_X86_64, {"new": NOP * 3 + SYSCALL})
    capture = pt({"old": SYSCALL}, SYNC + tsc(10) + ip(PGE, 0) + STOP + tsc(30) + ip(PGE, 0) + STOP, config=TSC_BIT)
    capture.comm("second", time=20, is_exec=True)
    capture.mmap("/second", TEXT, 0x1000, 0x1000, time=21)
    assert blocks(*capture.arguments()) == [("old", 1), ("new", 4)]


def test_an_interrupt_in_missing_code_starts_at_its_own_time():
    capture = pt({"main": NOP}, SYNC + tsc(10) + ip(PGE, 0x7000) + tsc(30) + ip(FUP, 0x7100) + STOP, config=TSC_BIT)
    found = [(sample["timestamp"], int(sample["ip"], 16), int(sample["addr"], 16))
             for sample in samples(*capture.arguments(), "--itrace=b")]
    assert found == [(10, 0, 0x7000), (30, 0, 0x7100), (30, 0x7100, 0)]


def test_snapshots_are_joined_where_their_bytes_overlap():
    capture = pt({"main": NOP + SYSCALL}, config=TSC_BIT, is_snapshot=True)
    runs = [SYNC + tsc(time) + ip(PGE, 0) + STOP for time in range(1, 1001)]
    for first, end in ((0, 400), (100, 600), (800, 1000)):
        capture.buffer(b"".join(runs[first:end])[5:], 12345, cpu=-1)
    assert [s["timestamp"] for s in samples(*capture.arguments())] == [*range(2, 601), *range(802, 1001)]


@pytest.mark.parametrize("packets", [ip(TIP, 0), b"\x02\x77", ip(FUP, 1) + tnt("1")], ids=["kind", "opcode", "place"])
def test_a_trace_that_does_not_fit_is_told_and_followed_again(packets):
    capture = pt({"main": SKIP_NOP + SYSCALL, "later": NOP * 6 + SYSCALL},
                 SYNC + ip(PGE, 0) + packets + STOP + SYNC + ip(PGE, 5) + STOP)
    assert blocks(*capture.arguments())[-1] == ("later", 7)
    assert "where it is damaged, or does not fit" in message(*capture.arguments(), "-f", "csv", status=0)


def test_a_loop_without_packets_ends():
    capture = pt({"main": "ebfe"}, SYNC + ip(PGE, 0) + tnt("1") + STOP)
    assert "does not fit" in message("report", *capture.arguments(), status=0)


def test_bits_after_lost_data_are_not_applied_to_the_code_before_it():
    capture = pt({"main": "74fe" + SYSCALL})
    capture.run(SYNC + ip(PGE, 0) + tnt("11"), flags=TRUNCATED)
    capture.run(tnt("111") + PSB + ip(FUP, 0) + PSBEND + tnt("0") + STOP)
    assert blocks(*capture.arguments()) == [("main", 1)] * 4
    assert "1 gap where the kernel's buffer was full" in message("report", *capture.arguments(), status=0)


def test_user_code_of_an_unknown_thread_is_not_guessed():
    capture = pt({"main": SYSCALL})
    capture.buffer(SYNC + ip(PGE, 0) + STOP, 0, tid=-1)
    assert samples(*capture.arguments()) == []
    assert "--switch-events" in message(*capture.arguments(), "-f", "csv", status=0)

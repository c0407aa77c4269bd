"""A trace has no sampling noise, so the least change in it is real."""
import pytest
from support.commands import message, pdconv
from support.hardware_traces import EM_X86_64, PMU, PT, TEXT, TRUNCATED, Traced, write_elf

START = b"\x02\x82" * 8 + b"\x99\x01\x02\x23" + b"\x71" + TEXT.to_bytes(6, "little")
TAKEN, NOT_TAKEN, STOP = b"\x06", b"\x04", b"\x01"


def loop(turns, flags=0):
    write_elf("symfs/program", EM_X86_64, {"main": "74fe" + "0f05"})
    capture = Traced(PT, [PMU], 0, "x86_64")
    capture.run(START + TAKEN * turns + NOT_TAKEN + STOP, flags=flags)
    return capture.save(f"{turns}.data")


@pytest.mark.parametrize("turns, status", [(99, 0), (100, 0), (101, 1)])
def test_one_more_instruction_is_a_regression(turns, status):
    pdconv("report", loop(100), "--symfs", "symfs", "-o", "base.json")
    for base in (loop(100), "base.json"):
        pdconv("diff", base, loop(turns), "--symfs", "symfs", "--threshold", "0", status=status)


def test_samples_taken_from_a_trace_are_noisy_again():
    pdconv("diff", loop(100), loop(110), "--symfs", "symfs", "--threshold", "0", "--itrace=i10i")


def test_gaps_are_remembered_in_a_baseline():
    pdconv("report", loop(50, TRUNCATED), "--symfs", "symfs", "-o", "base.json")
    assert "base.json: its trace has gaps" in message("diff", "base.json", loop(40), "--symfs", "symfs", status=0)


def test_traces_that_could_not_be_decoded_do_not_pass():
    assert "code is missing" in message("diff", loop(100), loop(200))

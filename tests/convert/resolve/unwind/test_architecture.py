"""Captures whose header names no architecture."""
import pytest

from support.capture import BASIC, CALLCHAIN, CONTEXT_USER, Event
from support.commands import TESTDATA, as_csv, as_json, message, pdconv, samples
from support.frames import cfa_is, saved_at
from support.stacks import MACHINES, STACK, capture_of, chain_of, dump_of, inside, write_program

ARCH_FEATURE = 6


def without_arch(machine, mask=0):
    """A sample in a function that has saved its return address, with those registers or just two."""
    size, above = machine.target.word_size, machine.cfa_above_sp
    registers = {n: 0 for n in range(64) if mask >> n & 1} | {machine.pc: inside(0), machine.sp: STACK}
    capture = dump_of(machine, registers, [inside(1)])
    del capture.features[ARCH_FEATURE]
    write_program(machine, [cfa_is(machine.dwarf_sp, size + above) + saved_at(machine.target.return_column,
                                                                              -size - above), machine.outermost()])
    return capture.save()


@pytest.mark.parametrize("name, mask, assumed, reason", [
    ("x86_64", 0xff0fff, "x86_64", "the sampled registers"),
    ("i386 on x86_64", 0xff0fff, "x86_64", "the sampled registers"),
    ("aarch64", 2**33 - 1, "aarch64", "the sampled registers"),
    ("arm on aarch64", 2**33 - 1, "aarch64", "the sampled registers"),
    ("s390x", 2**34 - 1, "s390", "the sampled registers"),
    ("arm", 0xffff, "arm", "the mapped files"),
    ("i386", 0xffff, "i386", "the mapped files"),
    ("riscv64", 2**32 - 1, "riscv", "the mapped files"),
    ("ppc64le", 2**45 - 1, "ppc64", "the mapped files"),
    ("x86_64", 0, "x86_64", "the mapped files"),
])
def test_registers_or_files_tell(name, mask, assumed, reason):
    capture = without_arch(MACHINES[name], mask)
    result = as_json(capture, "--symfs", ".")
    assert chain_of(result["samples"][0]) == [inside(0), inside(1) - 1]
    assert result["summary"]["assumed_arch"] == assumed and "arch" not in result["headers"]
    assert f"{assumed}, by {reason}" in pdconv("info", capture, "--symfs", ".").stdout.decode()


def test_a_register_keeps_its_number_once_its_name_is_known():
    capture = without_arch(MACHINES["x86_64"], 0xff0fff)
    [row] = as_csv(capture, "--symfs", ".", "--fields", "regs_user.reg7,regs_user.sp,regs_user.reg8")
    assert row == {"regs_user.reg7": hex(STACK), "regs_user.sp": hex(STACK), "regs_user.reg8": hex(inside(0))}
    assert "none of its events has regs_user.reg12" in message(capture, "--fields", "regs_user.reg12")


def test_advice_where_nothing_tells():
    capture = without_arch(MACHINES["arm"], 0xffff)
    assert as_json(capture)["summary"]["unfinished_stacks"] == {"no_arch": 1}
    assert "--arch NAME" in message(capture, "-f", "json", status=0)


def test_option_tells_and_is_written_to_a_copy():
    capture = without_arch(MACHINES["arm on aarch64"])
    assert chain_of(samples(capture, "--symfs", ".", "--arch", "arm64")[0]) == [inside(0), inside(1) - 1]
    pdconv(capture, "--arch", "arm64", "-o", "copy.data")
    result = as_json("copy.data", "--symfs", ".")
    assert (result["headers"]["arch"], chain_of(result["samples"][0])) == ("aarch64", [inside(0), inside(1) - 1])


def test_option_that_contradicts_the_header():
    capture = TESTDATA / "x86_64/callgraph.data"
    assert "header says x86_64, but it is read as aarch64" in message("report", capture, "--arch", "arm64", status=0)
    assert "--arch" not in message("report", capture, "--arch", "x86_64", status=0)


def test_option_lists_its_choices():
    assert "x86_64, i386, aarch64" in message(without_arch(MACHINES["arm"]), "--arch", "vax", "-f", "json")


def test_chain_that_the_files_mended_is_embedded_so():
    machine = MACHINES["ppc64"]
    capture = capture_of(machine, Event(sample_type=BASIC | CALLCHAIN))
    del capture.features[ARCH_FEATURE]
    capture.sample(1, inside(0), rest=capture.callchain(CONTEXT_USER, inside(0), inside(1), inside(2), inside(3)))
    write_program(machine, [cfa_is(1, 112)], named=True)
    pdconv(capture.save(), "--symfs", ".", "--embed-symbols", "-o", "copy.data")
    for options in [], ["--symfs", "."]:
        assert chain_of(samples("copy.data", *options)[0]) == [inside(0), inside(1), inside(3)]

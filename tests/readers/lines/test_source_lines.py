"""Lines and inline frames, held against addr2line at every few bytes of a program."""
import os
import re
import shutil
import struct
from pathlib import Path

import pytest

from support.capture import BASIC, CALLCHAIN, CONTEXT_USER, KERNEL, Capture, Event
from support.commands import (PDCONV, SANITIZED, TESTDATA, as_csv, as_json, compile_program, message, pdconv, samples,
                              symbol_options, tool)

BASE = 0x10000000
MIX = "inline int mix(int x)\n{\n\treturn x * 31 ^ x >> 3;\n}\n"
SOURCE = """
#include <algorithm>
#include <vector>
#include "parts/mix.h"
namespace shapes {
struct Box { int side; int area() const { return mix(side) * side; } };
}
int main(int count, char **) {
    std::vector<shapes::Box> boxes(count * 100, {count});
    std::sort(boxes.begin(), boxes.end(), [](auto &a, auto &b) { return a.area() < b.area(); });
    return boxes[0].side;
}
"""


def build(*flags):
    """In DWARF 4 unless told otherwise, because addr2line 2.40 takes the wrong file for some lines of DWARF 5."""
    Path("parts").mkdir(exist_ok=True)
    Path("parts/mix.h").write_text(MIX)
    return compile_program("program", SOURCE, "-O2", "-gdwarf-4", "-pie", "-fPIE", *flags, compiler="g++")


def code_addresses(program, as_callers=False):
    """In the functions of the program's own source. A function's last byte may be a return, which no caller is at."""
    symbols = re.findall(r"^(\w+) (\w+) [TtW] (?:main|_Z\w+)", tool("nm", "-S", program), re.M)
    return [at for start, size in symbols
            for at in range(int(start, 16), int(start, 16) + int(size, 16) - as_callers, 3)]


def addr2line(program, addresses):
    """For each address, its (function, file, line) from the innermost outwards."""
    blocks = re.split(r"^0x\w+\n", tool("addr2line", "-aif", "-e", program, *map(hex, addresses)), flags=re.M)[1:]
    level = r"(.+)\n(.+):(\d+)(?: \(discriminator \d+\))?\n"
    return [[(name, file, int(line)) for name, file, line in re.findall(level, block)]
            for block in blocks]


def capture_of(addresses, as_callers=False):
    capture = Capture("<", Event(sample_type=BASIC | CALLCHAIN * as_callers), arch=tool("uname", "-m").strip())
    capture.mmap("/program", BASE, 0x100000)
    for time, address in enumerate(addresses, 1):
        if as_callers:
            capture.sample(time, 1, rest=capture.callchain(CONTEXT_USER, 1, BASE + address + 1))
        else:
            capture.sample(time, BASE + address)
    return capture.save(), "--symfs", "."


def lines(frames):
    return [(frame.get("file"), frame.get("line")) for frame in frames]


def check_against(expected, addresses):
    found = samples(*capture_of(addresses), "--inline", "--srcline", "--no-demangle")
    assert max(map(len, expected)) > 4
    for sample, levels in zip(found, expected, strict=True):
        *inlined, own = sample["callchain"]
        assert lines(sample["callchain"]) == [level[1:] for level in levels]
        assert all(frame["inlined"] and frame["ip"] == sample["ip"] for frame in inlined)
        assert "inlined" not in own and own["symbol"] == sample["symbol"]
        # addr2line puts the symbol in the place of an innermost function that has no linkage name.
        names = [name for name, _, _ in levels[:-1]]
        if names and names[0] == sample["symbol"]:
            names[0] = inlined[0]["symbol"]
        # It also leaves out the scopes of such functions, which have a test of their own.
        for frame, name in zip(inlined, names, strict=True):
            assert frame["symbol"] == name or (not name.startswith("_Z") and frame["symbol"].endswith("::" + name))


@pytest.mark.parametrize("flags", ["", "-gdwarf-5 -gz", "-gsplit-dwarf", "-gdwarf-5 -gsplit-dwarf"])
def test_frames_match_addr2line(flags):
    addresses = code_addresses(build())
    expected = addr2line("program", addresses)
    build(*flags.split())
    check_against(expected, addresses)


LOCAL_FUNCTIONS = """
#define INLINE inline __attribute__((always_inline))
volatile int sink;
static INLINE void plain() { sink = 1; }
namespace left { static INLINE void step() { sink = 2; } }
namespace right { namespace {
struct Outer { union Inner; };
union Outer::Inner { static INLINE void step(); };
void Outer::Inner::step() { sink = 3; }
static INLINE void run() { if (sink) { [](int to) __attribute__((always_inline)) { sink = to; }(4); } }
} }
int main() { plain(); left::step(); right::Outer::Inner::step(); right::run(); }
"""


@pytest.mark.parametrize("flags", ["", "-gdwarf-5 -gsplit-dwarf", "-flto"])
def test_functions_without_a_linkage_name_are_told_apart_by_their_scopes(flags):
    program = compile_program("program", LOCAL_FUNCTIONS, "-O1", "-g", "-pie", "-fPIE", *flags.split(), compiler="g++")
    found = samples(*capture_of(code_addresses(program)), "--inline")
    hidden = "right::(anonymous namespace)::"
    assert {frame["symbol"] for sample in found for frame in sample["callchain"][:-1]} == {
        "plain", "left::step", hidden + "Outer::Inner::step", hidden + "run", hidden + "run::{lambda}::operator()"}


def test_a_dwp_file_is_read_or_else_gets_a_warning():
    addresses = code_addresses(build())
    expected = addr2line("program", addresses)
    build("-gsplit-dwarf")
    tool("dwp", "-e", "program", "-o", "kept")
    for split in Path().glob("*.dwo"):
        split.unlink()
    assert "put its .dwo files or its .dwp file beside it" in message(*capture_of(addresses), "--inline", status=0)
    os.rename("kept", "program.dwp")
    warning = message(*capture_of(addresses), "--inline", status=0)
    if warning:
        assert re.search(r"program.dwp takes elfutils 0.191, and this is 0.1([0-8].|90);", warning)
    else:
        check_against(expected, addresses)


def test_a_fifo_in_the_place_of_a_dwo_file_is_not_opened():
    addresses = code_addresses(build())
    expected = [levels[0][1:] for levels in addr2line("program", addresses)]
    build("-gdwarf-5", "-gsplit-dwarf")
    [split] = Path().glob("*.dwo")
    split.unlink()
    os.mkfifo(split)
    rows = samples(*capture_of(addresses), "--inline", "--srcline")
    assert [lines(row["callchain"]) for row in rows] == [[line] for line in expected]


def test_part_shared_by_dwz_must_be_of_the_same_build():
    addresses = code_addresses(build())
    expected = addr2line("program", addresses)
    shutil.copy("program", "twin")
    tool("dwz", "-m", "shared.debug", "program", "twin")
    check_against(expected, addresses)
    shutil.copy("twin", "shared.debug")
    result = as_json(*capture_of(addresses), "--inline")
    assert all(len(sample["callchain"]) == 1 for sample in result["samples"])
    assert any("shared.debug" in warning for warning in result["summary"]["warnings"])


def test_each_option_alone_and_return_addresses():
    addresses = code_addresses(build(), as_callers=True)
    expected = addr2line("program", addresses)
    innermost = [levels[0][1:] for levels in expected]
    callers = capture_of(addresses, as_callers=True)
    assert [lines(s["callchain"][1:]) for s in samples(*callers, "--srcline")] == [[line] for line in innermost]
    inlined = samples(*callers, "--inline")
    assert [lines(s["callchain"][1:]) for s in inlined] == [[(None, None)] * len(levels) for levels in expected]
    assert {"mix", "shapes::Box::area"} < {frame.get("symbol") for s in inlined for frame in s["callchain"]}

    leaves = capture_of(addresses)
    rows = as_csv(*leaves, "--srcline")
    assert [(row["file"], int(row["line"])) for row in rows] == innermost
    assert not {"srcline", "file", "line"} & set(as_csv(*leaves)[0])
    assert as_csv(*leaves, "--fields", "srcline") == [{"srcline": f"{Path(file).name}:{n}"} for file, n in innermost]


def test_embedded_frames_need_no_program():
    capture, *symfs = capture_of(code_addresses(build(), as_callers=True), as_callers=True)
    expected = samples(capture, *symfs, "--inline", "--srcline")
    pdconv(capture, *symfs, "--inline", "--srcline", "--embed-symbols", "-o", "embedded.data")
    Path("program").unlink()
    assert samples("embedded.data", "--inline", "--srcline") == expected


DRIVER = """volatile int sink;
static inline __attribute__((always_inline)) void bump(void) { sink++; }
__attribute__((section(".init.text"))) void probe(void) { sink = 0; }
void work(void) { bump(); }
void _text(void) { sink = 1; }
"""


@pytest.mark.parametrize("is_module", [False, True])
def test_kernel_and_module(is_module):
    name, flags = ("driver.ko", ["-c"]) if is_module else ("vmlinux", ["-nostdlib", "-static", "-Wl,-ework"])
    compile_program(name, DRIVER, "-O1", "-g", *flags)
    symbols = {line.split()[2]: int(line.split()[0], 16) for line in tool("nm", "--defined-only", name).splitlines()}
    slide = 0xffff800000000000
    capture = Capture("<", arch=tool("uname", "-m").strip())
    if is_module:
        capture.mmap("/driver.ko", slide, 0x1000, pid=-1, misc=KERNEL)
    else:
        capture.mmap("[kernel.kallsyms]_text", slide, 1 << 24, slide + symbols["_text"], pid=-1, misc=KERNEL)
    capture.sample(1, slide + symbols["work"], mode=KERNEL)
    options = ["--symfs", "."] if is_module else ["--vmlinux", name]
    frames = samples(capture.save(), *options, "--inline", "--srcline")[0]["callchain"]
    assert [(frame["symbol"], frame["line"]) for frame in frames] == [("bump", 2), ("work", 4)]


@pytest.mark.parametrize("machine", ["s390x", "ppc32", "ppc64"])
def test_big_endian_lines_lie_in_their_function(machine):
    source = (TESTDATA / "workload.c").read_text().split("\n")
    first = source.index("FN void hot_checksum(void)") + 1
    rows = as_csv(TESTDATA / machine / "callgraph.data", *symbol_options(machine), "--srcline")
    found = {(Path(row["file"]).name, int(row["line"])) for row in rows if row["symbol"] == "hot_checksum"}
    assert found and found <= {("workload.c", line) for line in range(first, source.index("}", first) + 2)}


def test_program_without_debug_information_says_so():
    result = as_json(*capture_of(code_addresses(build("-g0"))), "--inline", "--srcline")
    assert all(lines(sample["callchain"]) == [(None, None)] for sample in result["samples"])
    assert any("build with -g" in warning for warning in result["summary"]["warnings"])


def filler(name):
    """An object with 9 MiB each of .debug_info, .debug_str and .debug_line."""
    strings = "".join(f'.ascii "{name}{n}"\n.fill {1 << 20}, 1, {65 + n}\n.byte 0\n' for n in range(9))
    Path(f"{name}.s").write_text(f"""
        .section .debug_abbrev
        0: .byte 1, 0x11, 0, 0x1c, 4, 0, 0, 0  /* a compile unit with a constant, which is a block */
        .section .debug_info
        .long 2f - 1f
        1: .short 4
        .long 0b
        .byte {struct.calcsize("P")}, 1
        .long {9 << 20}
        .zero {9 << 20}
        2: .section .debug_line
        .zero {9 << 20}
        .section .debug_str, "MS", %progbits, 1
        {strings}
        .section .note.GNU-stack, "", %progbits
        """)
    tool("as", f"{name}.s", "-o", f"{name}.o")
    return f"{name}.o"


def build_large(*flags):
    """With -flto the unit with the code comes first, and a constant of 2 MiB lies between it and its origins."""
    Path("parts").mkdir()
    Path("parts/mix.h").write_text(MIX)
    Path("early.cc").write_text("static const char block[2 << 20] = {1};\nint early() { return block[0]; }\n")
    Path("late.cc").write_text(SOURCE)
    tool("g++", "-O2", "-gdwarf-4", "-pie", "-fPIE", *flags, "early.cc", filler("first"), "late.cc", filler("second"),
         "-o", "program")
    return *capture_of(code_addresses("program")), "--inline", "--srcline"


@pytest.mark.parametrize("flags", ["", "-flto"])
def test_large_compressed_sections_are_loaded_in_part(flags):
    arguments = build_large(*flags.split())
    expected = samples(*arguments)
    assert {"mix", "shapes::Box::area"} <= {frame["symbol"] for row in expected for frame in row["callchain"]}
    tool("objcopy", "--compress-debug-sections=zlib", "program")
    assert samples(*arguments) == expected
    tool("time", "-f", "%M", "-o", "peak", PDCONV, *arguments, "-o", "samples.json")
    assert SANITIZED or int(Path("peak").read_text()) < 45 << 10  # whole, the three sections take 54 MiB

    offset, size = re.search(r"\.debug_info +\w+ +\w+ (\w+) (\w+)", tool("readelf", "-SW", "program")).groups()
    damaged = bytearray(Path("program").read_bytes())
    damaged[int(offset, 16) + int(size, 16) - 1] ^= 1  # in the checksum
    Path("program").write_bytes(damaged)
    result = as_json(*arguments)
    assert any("program is damaged" in warning for warning in result["summary"]["warnings"])
    assert not any("line" in frame for row in result["samples"] for frame in row["callchain"])

"""Line tables that describe code which is not there, and units that do not say where their code is."""
import sys
from pathlib import Path

import pytest

from support.commands import compile_program, need_perf, samples, tool
from support.programs import BASE, host_capture, map_code, symbol_addresses


def lines_at(program, addresses, *options):
    capture = host_capture()
    map_code(capture, program, f"/{program.name}")
    for time, address in enumerate(addresses, 1):
        capture.sample(time, BASE + address)
    return [[(Path(frame.get("file", "")).name, frame.get("line")) for frame in sample["callchain"]]
            for sample in samples(capture.save(), "--symfs", ".", "--srcline", *options)]


# The unused function is long enough to reach from address 0 over the code that stays.
PARTLY_UNUSED = """volatile int sink;
static inline __attribute__((always_inline)) void bump(int by) { sink += by; }
__attribute__((noinline)) void used(void) { sink = sink * 3 + 1; sink ^= 77; sink = sink * sink; }
int main(void) { used(); return sink; }
void unused(void) {
""" + "bump(1);\nsink *= 3;\n" * 400 + "}\n"


@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gdwarf-5", "-gdwarf-5 -gdwarf64", "-gdwarf-3 -gz=zlib-gnu",
                                   "-gdwarf-5 -fuse-ld=gold", "-gdwarf-5 -fuse-ld=lld"])
def test_discarded_function_lends_no_lines(flags):
    program = compile_program("program", PARTLY_UNUSED, "-O1", "-pie", "-fPIE", "-ffunction-sections",
                              "-Wl,--gc-sections", *flags.split())
    rows = [line.split() for line in tool("nm", "-S", program).splitlines()]
    extents = {row[3]: range(int(row[0], 16), int(row[0], 16) + int(row[1], 16)) for row in rows if len(row) == 4}
    assert "unused" not in extents and extents["main"].stop < 400 * 20
    for name, line in ("used", 3), ("main", 4):
        assert lines_at(program, extents[name], "--inline") == [[("program.c", line)]] * len(extents[name])
    assert lines_at(program, extents["_start"]) == [[("", None)]] * len(extents["_start"])


# Announces one function as a JIT does: by mapping its dump. Each entry is an offset, a line and a file.
JIT = """
import mmap, os, struct, sys, time
code, pid = 0x7000000, os.getpid()
def record(kind, body):
    return struct.pack("=IIQ", kind, 16 + len(body), time.monotonic_ns()) + body
entries = [struct.pack("=Qii", code + at, line, 0) + file.encode() + bytes(1) for at, line, file in %r]
with open(f"jit-{pid}.dump", "w+b") as dump:
    dump.write(struct.pack("=6IQQ", 0x4A695444, 1, 40, 0, 0, pid, time.monotonic_ns(), 0))
    dump.write(record(2, struct.pack("=QQ", code, len(entries)) + b"".join(entries)))
    dump.write(record(0, struct.pack("=II4Q", pid, pid, code, code, 512, 1) + b"hot" + bytes(1 + 512)))
    dump.flush()
    mmap.mmap(dump.fileno(), 0, prot=mmap.PROT_READ | mmap.PROT_EXEC)
"""
ENTRIES = [(0, 10, "a.js"), (8, 12, "a.js"), (300, 700, "b.js"), (320, 11, "a.js"), (400, 13, "a.js")]


@pytest.mark.parametrize("order", [[0, 1, 2, 3, 4], [1, 0, 3, 4, 2]], ids=["ordered", "shuffled"])
def test_files_of_perf_inject_jit_have_lines(order):
    need_perf()
    tool("perf", "record", "-k", "mono", "-e", "cpu-clock", "-o", "jit.data", sys.executable, "-c",
         JIT % [ENTRIES[i] for i in order])
    tool("perf", "inject", "--jit", "-i", "jit.data", "-o", "injected.data")
    [program] = Path().glob("jitted-*.so")
    start = symbol_addresses(program)["hot"]
    capture = host_capture()
    capture.mmap(f"/{program}", BASE, 512, start)
    expected = {0: ("a.js", 10), 7: ("a.js", 10), 8: ("a.js", 12), 299: ("a.js", 12), 300: ("b.js", 700),
                399: ("a.js", 11)}
    for time, offset in enumerate(expected, 1):
        capture.sample(time, BASE + offset)
    found = samples(capture.save(), "--symfs", ".", "--srcline", "--inline")
    assert [(frame["symbol"], frame["file"], frame["line"]) for sample in found for frame in sample["callchain"]] == \
        [("hot", *place) for place in expected.values()]

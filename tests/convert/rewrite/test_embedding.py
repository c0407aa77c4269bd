import shutil
from pathlib import Path

import pytest
from support.capture import BASIC, BRANCH_STACK, CYCLES, KERNEL, Capture, Event
from support.commands import (TESTDATA, as_json, compile_program, message, need_perf, pdconv, samples, symbol_options,
                              tool)
from support.programs import (BASE, SOURCE, capture_of, host_capture, library, map_code, names, place, statuses,
                              symbol_addresses)

ANY_BRANCH = 1 << 3
SYMBOLS_FEATURE = 241
INSTALLED = "root/opt/app/libdemo.so"
BIG_ENDIAN = ["ppc32/callgraph", "ppc32/faults", "ppc32/pipe-zstd", "ppc32/tracepoints", "ppc64/callgraph",
              "s390x/callgraph", "s390x/dwarf", "s390x/group", "s390x/threads"]


def embed(capture, *options, name="embedded.data"):
    pdconv(capture, "--embed-symbols", "-o", name, *options)
    return Path(name)


def report(*arguments):
    return as_json("report", *arguments)["rows"]


@pytest.mark.parametrize("name", BIG_ENDIAN)
def test_a_foreign_capture_needs_no_files_afterwards(name):
    capture, options = TESTDATA / f"{name}.data", symbol_options(name.split("/")[0])
    embedded = embed(capture, *options)
    rows = samples(embedded)
    assert any("symbol" in row for row in rows)
    assert rows == samples(capture, *options)
    assert report(embedded) == report(capture, *options)
    assert embed(embedded, name="again.data").read_bytes() == embedded.read_bytes()


def test_symbols_survive_filters_pipes_compression_and_dumps():
    embedded = embed(TESTDATA / "s390x/callgraph.data", *symbol_options("s390x"))
    expected = samples(embedded, "--comm", "helper", "--fields", "timestamp,symbol,callchain")
    assert any("symbol" in row for row in expected)
    Path("piped.data").write_bytes(pdconv(embedded, "-f", "perf", "--comm", "helper").stdout)
    pdconv("piped.data", "-o", "small.data.zst")
    pdconv("small.data.zst", "-o", "dump.records.jsonl")
    for path in ("piped.data", "small.data.zst", "dump.records.jsonl"):
        assert samples(path, "--fields", "timestamp,symbol,callchain") == expected


PROGRAM = """
#include <time.h>
namespace demo {
volatile int table[50000];
static inline __attribute__((always_inline)) void inner(int i) { table[i] = table[i] * 3 + i; }
__attribute__((noinline)) void outer() { for (int i = 0; i < 50000; i++) inner(i); }
}
extern "C" void never_called() {}
int main() { while (clock() < CLOCKS_PER_SEC / 10) demo::outer(); }
"""


@pytest.mark.parametrize("recording", ["-e cpu-clock -g", "-e cpu-clock -F 500 --call-graph dwarf -z",
                                       "-e page-faults -c 1 -d"])
def test_a_capture_outlives_its_program_and_the_cache(recording):
    need_perf()
    program = compile_program("program", PROGRAM, "-O2", "-g", compiler="g++")
    tool("perf", "record", "--no-bpf-event", "-o", "perf.data", *recording.split(), program)
    views = [[], ["--no-demangle"], ["--inline", "--srcline"], ["--srcline"]]
    before = [samples("perf.data", *view) for view in views], report("perf.data")
    embedded = embed("perf.data", "--inline", "--srcline")
    program.unlink()
    shutil.rmtree(".debug", ignore_errors=True)
    assert ([samples(embedded, *view) for view in views], report(embedded)) == before
    assert all(name in str(rows) for name, rows in zip(["demo::outer", "_ZN4demo5outerEv", "inner"], before[0]))
    assert b"never_called" not in embedded.read_bytes()
    assert len(tool("perf", "script", "-i", embedded, "-F", "tid", "-G").split()) == len(before[0][0])


def test_the_kernel_its_modules_and_jit_code():
    capture = host_capture()
    capture.mmap("[kernel.kallsyms]_text", 0xf000, 0x1000, 0xf000, pid=-1, misc=KERNEL)
    capture.mmap("/lib/modules/disk.ko", 0x90000, 0x1000, pid=-1, misc=KERNEL)
    capture.mmap("//anon", 0x5000, 0x1000, 0x5000)
    for time, ip in enumerate([0xf010, 0x20004, 0x90010], 1):
        capture.sample(time, ip, mode=KERNEL)
    capture.sample(9, 0x5004)
    Path("kallsyms").write_text("f000 T _text\n20000 t start_up\n90000 t probe [disk]\n")
    Path("root/tmp").mkdir(parents=True)
    Path("root/tmp/perf-1.map").write_text("5000 10 Demo.run\n")
    embedded = embed(capture.save(), "--kallsyms", "kallsyms", "--symfs", "root")
    assert names(embedded) == ["_text", "start_up", "probe", "Demo.run"]
    assert {entry["symbol_file"] for entry in as_json("info", embedded)["summary"]["objects"]} == {"[embedded]"}


def test_the_kernel_keeps_the_name_that_vmlinux_gave_it():
    vmlinux = compile_program("vmlinux", "void _text(void) {}", "-nostdlib", "-static", "-Wl,-e,_text")
    capture = host_capture()
    capture.mmap("[kernel.kallsyms]_text", 0xf000, 0x1000, 0xf000, pid=-1, misc=KERNEL)
    capture.sample(1, 0xf000, mode=KERNEL)
    stream = pdconv(embed(capture.save(), "--vmlinux", vmlinux), "-f", "perf").stdout
    for (row,) in (samples("embedded.data"), samples("-", stdin=stream)):
        assert (row["symbol"], row["dso"]) == ("_text", "[kernel.vmlinux]")


def test_branches_and_their_ipc():
    built = library("libdemo.so", 'void source(void) {} void loop(void) { asm("nop; nop; nop"); }')
    place(built, INSTALLED)
    capture, at = host_capture(), symbol_addresses(built)
    capture.events = [Event(sample_type=BASIC | BRANCH_STACK, branch_sample_type=ANY_BRANCH)]
    map_code(capture, built, "/opt/app/libdemo.so")
    source, loop = BASE + at["source"], BASE + at["loop"]
    capture.sample(1, 0, rest=capture.words(2, loop + 4, loop, capture.bitfields({CYCLES: 2}), source, loop, 0))
    embedded = embed(capture.save(), "--symfs", "root")
    assert samples(embedded) == samples("capture.data", "--symfs", "root")
    rows = report(embedded, "--ipc=branches")
    assert rows == report("capture.data", "--ipc=branches", "--symfs", "root")
    assert [row["symbol"] for row in rows if row.get("instructions")] == ["loop"]


def test_the_right_debug_file_fills_gaps_later_and_a_wrong_one_does_not():
    built = library()
    tool("strip", place(built, INSTALLED))
    embedded = embed(capture_of(built, with_build_id=False).save(), "--symfs", "root")
    assert names(embedded) == ["exported", None]
    place(library("other.so", SOURCE.replace("hidden", "impostor")), INSTALLED)
    assert names(embedded, "--symfs", "root") == ["exported", None]
    place(built, INSTALLED)
    assert names(embed(embedded, "--symfs", "root", name="fuller.data")) == ["exported", "hidden"]


def test_options_that_do_not_go_together():
    capture = host_capture().save()
    assert "nothing to embed" in message(capture, "--embed-symbols", "--no-symbols", "-o", "out.data")
    assert "is for perf.data output" in message(capture, "--embed-symbols", "-o", "out.json")


# Put together from the manual. Files of this version must stay readable.
VERSION_1 = b"".join([
    b"\x01\x01",  # the version, and one object:
    b"\x00\x02\x01\x04/app\x00\x00\x00",  # a user-mode file with no inode and no build id in its mapping,
    b"\x01\x03app\x00\x00",  # its name, no build id, not stripped;
    b"\x02", b"\x10\x20\x05_Z1fv\x00", b"\x80\x02\x08\x01g\x00",  # symbols at 0x10 and 0x110;
    b"\x01", b"\x14\x01\x02", b"\x01\x01h\x01\x03a.c\x07", b"\x00\x05\x09",  # h at a.c:7, inlined at a.c:9.
])
VERSION_2 = b"\x02" + VERSION_1[1:]


def with_feature(order, content):
    capture = Capture(order)
    capture.mmap("/app", 0x1000, 0x1000)
    for time, ip in enumerate([0x1014, 0x1030, 0x1117], 1):
        capture.sample(time, ip)
    capture.features[SYMBOLS_FEATURE] = content
    return capture.save()


@pytest.mark.parametrize("content", [VERSION_1, VERSION_2], ids=["1", "2"])
def test_each_version_is_read_and_the_latest_written_as_the_manual_has_it(order, content):
    capture = with_feature(order, content)
    assert names(capture) == ["f", None, "g"]
    chain = samples(capture, "--inline", "--srcline")[0]["callchain"]
    assert [(frame["symbol"], frame["file"], frame["line"]) for frame in chain] == [("h", "a.c", 7), ("f", "a.c", 9)]
    assert VERSION_2 in embed(capture).read_bytes()
    assert names(capture, "--no-symbols") == [None] * 3 and statuses(capture, "--no-symbols") == ["disabled"]


def test_a_later_version_is_passed_over():
    assert "version 99, which takes a newer pdconv" in message(with_feature("<", b"\x63" + VERSION_1[1:]), status=0)


def test_damage_costs_only_names():
    for size in range(1, len(VERSION_1)):
        assert names(with_feature("<", VERSION_1[:size]), status=3) == [None] * 3
    assert "embedded symbols are damaged" in message(with_feature("<", b"\x01" + b"\xff" * 20), status=3)

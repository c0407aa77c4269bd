"""Stack dumps that real kernels took."""
import gzip
import platform
from pathlib import Path

import pytest

from support.commands import TESTDATA, compile_program, need_perf, pdconv, samples, symbol_options, tool

# From the head of testdata/workload.c.
WORKLOAD_CHAINS = {
    ("hot_checksum", "stage_parse", "run_main", "main"),
    ("hot_multiply", "stage_solve", "run_main", "main"),
    ("hot_checksum", "stage_parse", "alpha_loop", "thread_alpha"),
    ("hot_shuffle", "stage_render", "beta_loop", "thread_beta"),
    ("hot_multiply", "stage_solve", "run_child", "main"),
}
CAPTURES = {"s390x": "dwarf.data", "ppc32": "dwarf.data.gz", "ppc64": "dwarf.data.gz"}
PAGE = 0x1000


def names(sample):
    return tuple(frame.get("symbol") for frame in sample["callchain"])


def places(sample):
    """perf prints offsets in files, which agree with addresses within a page."""
    return [int(frame["ip"], 16) % PAGE for frame in sample["callchain"]]


def printed_frames(script):
    return [[line.split() for line in block.split("\n") if line.startswith("\t")]
            for block in script.split("\n\n") if block.strip()]


def record(program):
    need_perf()
    tool(*"perf record -q -o perf.data -e cpu-clock:u -c 500000 --call-graph dwarf".split(), program)
    return "perf.data"


@pytest.mark.parametrize("machine", CAPTURES)
def test_big_endian_stacks_are_the_workloads(machine):
    found = samples(TESTDATA / machine / CAPTURES[machine], *symbol_options(machine))
    assert {names(s)[:4] for s in found if s.get("symbol", "").startswith("hot_")} == WORKLOAD_CHAINS


def test_s390x_stacks_are_those_that_its_own_perf_printed():
    script = gzip.decompress((TESTDATA / "s390x/dwarf.script.txt.gz").read_bytes()).decode()
    found = samples(TESTDATA / "s390x/dwarf.data", *symbol_options("s390x"))
    for sample, frames in zip(found, printed_frames(script), strict=True):
        # The C library is not bundled, so a stack ends with its first frame there.
        end = next((i + 1 for i, frame in enumerate(frames) if frame[-1].startswith(("(/lib", "([vdso"))), None)
        expected = [int(frame[0], 16) % PAGE for frame in frames[:end]]
        # Nor did that perf have the vdso, whose caller the link register still tells.
        if end and frames[end - 1][-1].startswith("([vdso"):
            expected.append((int(sample["regs_user"]["r14"], 16) - 1) % PAGE)
        assert places(sample) == expected


@pytest.mark.parametrize("machine", CAPTURES)
def test_normalized_copy_has_the_same_stacks(machine):
    original = TESTDATA / machine / CAPTURES[machine]
    pdconv(original, "-o", "copy.data")
    assert samples("copy.data", *symbol_options(machine)) == samples(original, *symbol_options(machine))


@pytest.mark.parametrize("machine", CAPTURES)
def test_embedded_copy_has_the_same_frames_without_any_file(machine):
    original, options = TESTDATA / machine / CAPTURES[machine], ["--inline", "--srcline", "--fields", "ip,callchain"]
    pdconv(original, *symbol_options(machine), *options[:2], "--embed-symbols", "-o", "copy.data")
    assert samples("copy.data", *options) == samples(original, *symbol_options(machine), *options)


def test_optimized_cpp_matches_perf():
    capture = record(compile_program("sorting", """
        #include <alloca.h>
        #include <cstdlib>
        #include <ctime>
        static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
        template <int depth> __attribute__((noinline)) int descend(int count) {
            int *numbers = (int *)alloca(count * sizeof(int));
            for (int i = 0; i < count; i++) numbers[i] = rand();
            qsort(numbers, count, sizeof(int), compare);
            if constexpr (depth) return descend<depth - 1>(count + 1) + numbers[0];
            return numbers[0];
        }
        int main() { while (clock() < CLOCKS_PER_SEC / 4) for (int i = 0; i < 200; i++) descend<3>(100); }
        """, "-O2", "-std=c++17", compiler="g++"))
    printed = printed_frames(tool("perf", "script", "-i", capture, "--no-inline", "-F", "tid,ip"))
    found = samples(capture)
    same = sum(places(sample) == [int(frame[0], 16) % PAGE for frame in frames]
               for sample, frames in zip(found, printed, strict=True))
    assert same >= 0.99 * len(found) > 100
    assert any("descend<0>" in names(sample) and "main" in names(sample) for sample in found)


SPIN = """
    #define FUNCTION __attribute__((noinline))
    volatile int count;
    FUNCTION void spin(void) { while (count < 30000000) count++; }
    FUNCTION void outer(void) { spin(); count++; }
"""


def chains_of_spin(capture):
    return {names(sample) for sample in samples(capture) if sample.get("symbol") == "spin"}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="elsewhere the kernel's own code returns from a handler")
def test_through_a_signal_handler():
    capture = record(compile_program("signalled", SPIN + """
        #include <signal.h>
        #include <unistd.h>
        void handler(int number) { outer(); _exit(0); }
        FUNCTION void victim(void) { __builtin_trap(); }
        int main(void) { signal(SIGILL, handler); victim(); }
        """, "-O1", "-g"))
    chains = chains_of_spin(capture)
    # The trap is the first instruction of victim, so the byte before it is another function's.
    assert {chain[:3] + chain[4:6] for chain in chains} == {("spin", "outer", "handler", "victim", "main")}
    pdconv(capture, "--srcline", "--embed-symbols", "-o", "embedded.data")
    expected = samples(capture, "--srcline", "--fields", "callchain")
    assert all("line" in frame for each in expected for frame in each["callchain"] if frame.get("symbol") == "victim")
    Path("signalled").unlink()
    assert samples("embedded.data", "--srcline", "--fields", "callchain") == expected


def test_debug_frame_serves_where_there_is_no_eh_frame():
    program = compile_program("bare", SPIN + "int main(void) { outer(); return 0; }", "-O1", "-g",
                              "-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
    assert ".debug_frame" in tool("readelf", "-SW", program)
    assert {chain[:3] for chain in chains_of_spin(record(program))} == {("spin", "outer", "main")}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86 compiler")
def test_i386_program():
    program = compile_program("narrow", SPIN + 'void _start(void) { outer(); asm("int $0x80" :: "a"(1), "b"(0)); }',
                              "-O1", "-m32", "-nostdlib", "-static", "-fno-pie")
    try:
        tool(program)
    except OSError:
        pytest.skip("the kernel runs no 32-bit programs")
    assert chains_of_spin(record(program)) == {("spin", "outer", "_start")}

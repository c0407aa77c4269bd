import gzip
import re
import subprocess

import pytest
from support.capture import ADDR, BASIC, BRANCH_STACK, BRANCH_TYPE, CYCLES, MISPREDICTED, PREDICTED, Capture, Event
from support.commands import (TESTDATA, as_csv, compile_program, message, need_perf, pdconv, samples, symbol_options,
                              tool)

PROGRAM = """
volatile long sum;
char pages[1 << 20];
__attribute__((noinline)) void leaf(int n) { for (int i = 0; i < 200000; i++) sum += i; pages[n << 12] = 1; }
int main(void) { for (int i = 0; i < 100; i++) leaf(i); }
"""


def script(*arguments):
    return pdconv(*arguments, "-f", "script").stdout.decode()


def in_any_version(text):
    """Without what differs between perf 6.1 and 6.12: the width of pids, and the addresses of frames."""
    return [line.split() for line in re.sub(r"(?m)^\t *[0-9a-f]+", "", text).splitlines()]


@pytest.mark.parametrize("recording, options", [
    ("-e cpu-clock:u -k monotonic", ["", "--ns -F +pid,+tod,+misc,-period", "-F ip,sym --show-mmap-events"]),
    ("-e cpu-clock:u,page-faults:u -g --sample-cpu", ["", "-G", "-F sw:comm,tid,ip,sym"]),
    ("-e page-faults:u -c 1 -d --user-regs --data-page-size", ["-F tid,addr,ip,uregs,data_page_size"])])
def test_lines_are_those_of_perf(recording, options, monkeypatch):
    need_perf()
    monkeypatch.setenv("TZ", "UTC")
    program = compile_program("work", PROGRAM, "-O1", "-fno-omit-frame-pointer", "-static")
    tool("perf", "record", "-B", "--no-bpf-event", "-o", "perf.data", *recording.split(), program)
    for words in map(str.split, options):
        # The two programs choose differently among the C library's aliases.
        ours, theirs = (in_any_version(re.sub(r"\b(?!leaf|main)[\w.]+(?=\+0x)|(?<=[0-9a-f] )(?!leaf|main)[a-z_]\w*$",
                                              "", text, flags=re.M))
                        for text in (script("perf.data", *words), tool("perf", "script", "-i", "perf.data", *words)))
        assert len(ours) > 10 and ours == theirs


def test_the_columns_are_those_of_perf_6_12(order):
    capture = Capture(order, Event("cycles"))
    capture.comm("app", pid=42)
    capture.mmap("/opt/app", 0x400000, 0x1000, 0x2000, pid=42)
    capture.sample(1_500_000_999, 0x400010, pid=42, cpu=3, period=250)
    capture.sample(123456 * 10**9, 0x10, pid=-1, cpu=1024, period=2**40)
    assert script(capture.save()).splitlines() == [
        "%16s %7d [%03d] %12s: %10d cycles:  %16x [unknown] (%s)" % row for row in (
            ("app", 42, 3, "1.500000", 250, 0x400010, "/opt/app"),
            (":-1", -1, 1024, "123456.000000", 2**40, 0x10, "[unknown]"))]
    assert script("capture.data", "-F", "pid,tid,ip,dsoff").splitlines()[0] == (
        "%7d/%-7d  %16x (/opt/app+0x2010)" % (42, 42, 0x400010))


def test_branches_and_mappings_are_as_llvm_profgen_reads_them(order):
    capture = Capture(order, Event(sample_type=BASIC | BRANCH_STACK))
    capture.mmap("/opt/app", 0x400000, 0x1000)
    capture.sample(1, 0x400010, rest=capture.words(
        2, 0x400020, 0x400008, capture.bitfields({MISPREDICTED: 1, CYCLES: 12, BRANCH_TYPE: 1}),
        0x400030, 0x400018, capture.bitfields({PREDICTED: 1})))
    assert script(capture.save(), "-F", "ip,brstack", "--show-mmap-events").splitlines() == [
        "PERF_RECORD_MMAP 1/1: [0x400000(0x1000) @ 0]: x /opt/app",
        "           400010 0x400020/0x400008/M/-/-/12/COND/-  0x400030/0x400018/P/-/-/0//- "]
    assert script("capture.data", "-F", "brstackoff").split() == ["0x20/0x8/M/-/-/12/COND/-", "0x30/0x18/P/-/-/0//-"]


def test_a_trace_of_branches_shows_their_targets():
    capture = Capture("<", Event("branches", BASIC | ADDR, config=4, period=1))
    capture.sample(1, 0x10, addr=0x20)
    assert script(capture.save()).split()[-7:] == "10 [unknown] ([unknown]) => 20 [unknown] ([unknown])".split()


def test_big_endian_callchains_are_those_of_their_own_perf():
    def stacks(text):
        """As far as they stay in the program, since the test data has no C library to unwind."""
        return [re.findall(r" (\w+)\+0x", stack) for stack in re.findall(r": \n((?:\t.*/opt/demo.*\n)*)", text)]

    theirs = gzip.decompress((TESTDATA / "s390x/dwarf.script.txt.gz").read_bytes()).decode()
    ours = script(TESTDATA / "s390x/dwarf.data", *symbol_options("s390x"))
    assert any(len(stack) > 2 for stack in stacks(ours)) and stacks(ours) == stacks(theirs)


def test_names_cannot_break_a_line():
    lines = script(TESTDATA / "made/awkward-names.data").splitlines()
    assert len(lines) == 8 and not re.search("[\0-\x1f]", "".join(lines))


def test_the_time_of_day(order):
    capture = Capture(order)
    capture.features[29] = capture.pack("IIQQ", 1, 1, 1_700_000_000 * 10**9, 5 * 10**9)
    for time in (4_999_999_999, 5_000_000_001, 3605 * 10**9):
        capture.sample(time)
    times = ["2023-11-14T22:13:19.999999999Z", "2023-11-14T22:13:20.000000001Z", "2023-11-14T23:13:20.000000000Z"]
    assert [row["tod"] for row in as_csv(capture.save(), "-F", "tod")] == times
    assert [row["tod"] for row in samples("capture.data", "-F", "tod")] == times
    assert script("capture.data", "-F", "tod").splitlines() == [time[:26].replace("T", " ") + " " for time in times]


@pytest.mark.parametrize("options, cause", [
    ("-f script -F insn", "no field 'insn'"), ("-f script -F +brstack", "adds it with -b"),
    ("-f script -F +tod", "-k monotonic"), ("-f csv -F tod", "-k monotonic"), ("-f script -F srcline", "needs ip"),
    ("-f script -F hw:", "nothing to print")])
def test_what_cannot_be_printed_is_refused(options, cause):
    capture = Capture()
    capture.sample(1)
    assert cause in message(capture.save(), *options.split())


def test_counts_are_refused():
    assert "holds counts" in message(TESTDATA / "s390x/stat-sparse.data", "-f", "script")


def test_tracepoints_are_those_of_perf():
    need_perf()
    events = "sched:sched_process_exec,sched:sched_switch,raw_syscalls:sys_exit,kmem:kmalloc"
    if subprocess.run(["perf", "record", "-B", "--no-bpf-event", "-o", "perf.data", "-e", events, "sleep", "0.01"],
                      capture_output=True).returncode:
        pytest.skip("perf cannot record tracepoints here")
    theirs = tool("perf", "script", "-i", "perf.data", "-F", "event,trace")
    assert "prev_state=" in theirs and script("perf.data", "-F", "event,trace") == theirs
    pdconv("perf.data", "--embed-symbols", "-o", "embedded.data")
    assert script("embedded.data", "-F", "event,trace", "--symfs", ".", "--kallsyms", "/dev/null") == theirs

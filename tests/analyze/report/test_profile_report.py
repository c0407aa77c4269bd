import gzip
import itertools
import random
import re
from collections import Counter

import pytest
from support.capture import (BASIC, BRANCH_STACK, CALLCHAIN, CPU, ID, IP, MISPREDICTED, PREDICTED, Capture, Event)
from support.commands import (TESTDATA, as_csv, as_json, compile_program, message, need_perf, pdconv,
                              symbol_options, tool)


def rows(*arguments, status=0):
    return as_json("report", *arguments, status=status)["rows"]


def columns(table, *names):
    return [tuple(row.get(name) for name in names) for row in table]


@pytest.fixture
def two_events(order):
    capture = Capture(order, Event("cycles", BASIC | ID, ids=[1]), Event("misses", BASIC | ID, config=3, ids=[2]))
    capture.comm("app")
    capture.mmap("/bin/app", 0x1000, 0x1000, offset=0x4000)
    taken = [(0x1010, 10, 0), (0x1010, 20, 8191), (0x1020, 60, 8191), (0x9000, 10, 4)]
    for time, (ip, period, cpu) in enumerate(taken):
        capture.sample(1000 + time, ip, period=period, cpu=cpu)
    capture.sample(2000, 0x1010, period=5, event=1)
    return capture.save()


def test_rows_are_weighted_by_period_and_events_stay_apart(two_events):
    assert columns(rows(two_events), "event", "overhead", "samples", "period", "comm", "dso", "symbol") == [
        ("cycles", 60, 1, 60, "app", "app", "0x4020"), ("cycles", 30, 2, 30, "app", "app", "0x4010"),
        ("cycles", 10, 1, 10, "app", "[unknown]", "0x9000"), ("misses", 100, 1, 5, "app", "app", "0x4010")]


def test_unequal_periods_make_fewer_effective_samples(two_events):
    assert [row["effective_samples"] for row in rows(two_events)] == [1, 30**2 / (10**2 + 20**2), 1, 1]


@pytest.mark.parametrize("leading", ["", "elapsed,"])
def test_many_rows_of_equal_cost_go_by_their_keys(leading):
    names = {pid: f"worker {pid * 7 % 10}" for pid in range(-3, 7) if pid not in (-1, 0)}
    capture = Capture()
    for pid, name in names.items():
        capture.comm(name, pid)
    taken = list(itertools.product((0, 10**9), (2, 1), names, (3, 256, 1), range(0x10F0, 0x1140)))
    for time, period, pid, cpu, ip in sorted(random.Random(1).sample(taken, len(taken)), key=lambda one: one[0]):
        capture.sample(1 + time, ip + (period << 40), pid, cpu=cpu, period=period)
    path = capture.save()
    for keys, key_of in (("pid", int), ("comm", names.get)):
        expected = sorted({(time if leading else 0, -period, key_of(pid), cpu, ip + (period << 40))
                           for time, period, pid, cpu, ip in taken})
        assert columns(rows(path, "--sort", f"{leading}{keys},cpu,ip"), keys, "cpu", "ip") == [
            (key, cpu, hex(ip)) for _, _, key, cpu, ip in expected]


def test_cpus_keep_their_numbers(two_events):
    assert columns(rows(two_events, "--sort", "cpu", "--event", "cycles"), "cpu", "period") == [
        (8191, 80), (0, 10), (4, 10)]


@pytest.mark.parametrize("typed, keys", [
    ("sym", ["symbol"]), ("Comm, ds,SY", ["comm", "dso", "symbol"]), ("overhead,pid,pid,tid", ["pid", "tid"]),
    ("+cpu", ["comm", "dso", "symbol", "cpu"]), ("event", []), ("time,symoff", ["elapsed", "symoff"])])
def test_keys_are_spelled_as_in_perf(two_events, typed, keys):
    assert as_json("report", two_events, "-s", typed)["summary"]["sort"] == keys


@pytest.mark.parametrize("cut, kept", [(["--top", 1], [60, 100]), (["--percent-limit", 30], [60, 30, 100]),
                                       (["--top", 3], [60, 30, 10, 100])])
def test_a_saved_report_says_what_it_cut(two_events, cut, kept):
    report = as_json("report", two_events, *cut, "--comm", "app")
    summary = report["summary"]
    assert (report["pdconv-schema"], report["report"], report["headers"]["hostname"]) == (1, "profile", "elsewhere")
    assert [row["overhead"] for row in report["rows"]] == kept
    assert (summary["rows_cut"], summary["filters"], summary["complete"]) == (len(kept) < 4, {"comm": "app"}, True)
    assert columns(summary["totals"], "event", "samples", "period", "rows_cut") == [
        ("cycles", 4, 100, 4 - len(kept)), ("misses", 1, 5, 0)]
    assert columns(summary["objects"], "dso", "symbols") == [("app", "not_found")]


def test_children_count_recursion_once():
    capture = Capture("<", Event(sample_type=BASIC | CALLCHAIN))
    capture.sample(1, 0xa, period=3, rest=capture.callchain(0xa, 0xb, 0xa, 0xb, 0xc))
    capture.sample(2, 0xb, period=1, rest=capture.callchain(0xb, 0xc))
    assert columns(rows(capture.save(), "--children"), "symbol", "children", "children_samples", "children_period",
                   "overhead", "samples") == [("0xb", 100, 2, 4, 25, 1), ("0xc", 100, 2, 4, 0, 0),
                                              ("0xa", 75, 1, 3, 75, 1)]


def test_intervals_start_at_the_first_sample():
    capture = Capture()
    for milliseconds, ip, period in [(0, 1, 1), (99, 2, 2), (100, 1, 4), (350, 1, 8), (351, 2, 16)]:
        capture.sample(7_000_000_123 + milliseconds * 1_000_000, ip, period=period)
    path = capture.save()
    assert columns(as_csv("report", path, "--interval", "100ms"), "elapsed", "samples", "period") == [
        ("0.000000000", "2", "3"), ("0.100000000", "1", "4"), ("0.300000000", "2", "24")]
    assert columns(rows(path, "--interval", "0.1s", "--sort", "sym", "--top", 1), "elapsed", "symbol") == [
        (0, "0x2"), (0.1, "0x1"), (0.3, "0x2")]


def test_branches_have_mispredict_rates(order):
    capture = Capture(order, Event(sample_type=BASIC | BRANCH_STACK, branch_sample_type=8))
    missed, hit = capture.bitfields({MISPREDICTED: 1}), capture.bitfields({PREDICTED: 1})
    capture.sample(1, period=9, rest=capture.words(4, 1, 2, missed, 1, 2, hit, 3, 4, 0, 0, 0, 0))
    capture.sample(2, period=1, rest=capture.words(2, 1, 2, hit, 1, 2, hit))
    assert columns(rows(capture.save(), "--branches"), "symbol_from", "symbol_to", "overhead", "branches", "samples",
                   "mispredict_rate") == [("0x1", "0x2", 80, 4, 2, 25), ("0x3", "0x4", 20, 1, 1, None)]


@pytest.mark.parametrize("options, advice", [
    (["--children"], "perf record -g"), (["--branches"], "perf record -b"), (["--mem-mode"], "perf mem record"),
    (["--ipc"], "{cycles,instructions}:S"), (["--ipc=branches"], "perf record -b"), (["--stat"], "perf stat record"),
    (["-s", "cpu"], "perf record --sample-cpu"), (["-s", "phys_daddr"], "perf record --phys-data"),
    (["-s", "nonsense"], "no sort key 'nonsense'"), (["-s", "symbol_from"], "needs --branches"),
    (["--ipc=guess"], "counters or branches"), (["--interval", "100"], "such as 100ms"),
    (["--interval", "0ms"], "such as 100ms"), (["--ipc", "--mem-mode"], "choose one")])
def test_what_cannot_be_answered_says_what_to_do(options, advice):
    capture = Capture("<", Event(sample_type=BASIC & ~CPU))
    capture.sample(1)
    assert advice in message("report", capture.save(), *options)


def test_no_samples_is_no_profile():
    capture = Capture()
    capture.comm("idle")
    assert "no samples" in message("report", capture.save())


def test_a_damaged_capture_is_reported_as_such():
    report = as_json("report", TESTDATA / "s390x/killed.data", status=3)
    assert not report["summary"]["complete"] and report["rows"]


def test_a_total_past_64_bits_is_not_passed_off_as_right():
    capture = Capture()
    capture.sample(1, period=2**63)
    capture.sample(2, period=2**63)
    assert "passes 64 bits" in message("report", capture.save(), status=0)
    assert as_json("report", "capture.data")["summary"]["events"][0]["period"] == 2**64 - 1


def perf_rows(text):
    """Maps (comm, dso, symbol) to the numbers before them, in the output of perf report -n."""
    found = re.findall(r"^ +((?:[\d.]+% +)+\d+) +(\S+) +(\S+) +\[.\] (.*?) *$", text, re.MULTILINE)
    return [((comm, dso, hex(int(symbol, 16)) if re.fullmatch("0x[0-9a-f]+|0+", symbol) else symbol),
             [float(number.rstrip("%")) for number in numbers.split()]) for numbers, comm, dso, symbol in found]


@pytest.mark.parametrize("machine", ["s390x", "ppc32", "ppc64"])
def test_profiles_match_the_machines_own_perf(machine):
    """The bundled symbols are those of the programs and the kernel, not of the C library."""
    bundled = {"workload", "helper", "[kernel.kallsyms]"}
    native = perf_rows(gzip.decompress((TESTDATA / machine / "callgraph.report.txt.gz").read_bytes()).decode())
    ours = {(row["comm"], row["dso"], row["symbol"]): [row["children"], row["overhead"], row["samples"]]
            for row in rows(TESTDATA / machine / "callgraph.data", "--children", *symbol_options(machine))}
    namesakes = {}
    for key, numbers in native:
        if key[1] in bundled and "0x" not in key[2]:
            namesakes.setdefault(key, []).append(numbers)
    assert len(namesakes) > 100
    for key, found in namesakes.items():
        assert ours[key][-1] == sum(numbers[-1] for numbers in found), key
        assert len(found) > 1 or ours[key] == pytest.approx(found[0], abs=0.0051), key


BUSY = """
volatile unsigned long sink;
__attribute__((noinline)) void heavy(void) { for (long i = 0; i < 60000000; i++) sink += i; }
__attribute__((noinline)) void light(void) { for (long i = 0; i < 20000000; i++) sink ^= i; }
int main(void) { heavy(); light(); return 0; }
"""


@pytest.fixture
def recorded():
    need_perf()
    program = compile_program("busy", BUSY, "-O1", "-g")
    tool("perf", "record", "-q", "-e", "cpu-clock:u", "-F", 5000, "-o", "busy.data", program)
    return "busy.data"


def test_a_recording_matches_perf_row_for_row(recorded):
    theirs = perf_rows(tool("perf", "report", "-i", recorded, "--stdio", "-n"))
    ours = {(row["comm"], row["dso"], row["symbol"]): [row["overhead"], row["samples"]] for row in rows(recorded)}
    assert sum(numbers[-1] for numbers in ours.values()) == sum(numbers[-1] for _, numbers in theirs)
    # perf leaves some PLT stubs nameless.
    named = [(key, numbers) for key, numbers in theirs if key[2] != "@plt"]
    assert len(named) >= 2
    for key, numbers in named:
        assert ours[key] == pytest.approx(numbers, abs=0.0051)


def test_source_lines_need_no_other_option(recorded):
    by_symbol, by_line = Counter(), Counter()
    for row in rows(recorded, "--sort", "sym,srcline,srcfile"):
        by_symbol[row["symbol"]] += row["samples"]
        by_line[row["srcline"], row["srcfile"]] += row["samples"]
    assert by_line["busy.c:3", "busy.c"] == by_symbol["heavy"] > 0


def test_a_pipe_gives_the_same_rows(two_events):
    assert pdconv("report", "-", stdin=two_events.read_bytes()).stdout == pdconv("report", two_events).stdout


def test_sockets_come_from_the_topology(order):
    capture = Capture(order)
    capture.features[7] = capture.pack("II", 3, 3)
    capture.features[13] = capture.pack("8I", 0, 0, 0, 0, 1, 0, 0, 1)  # no siblings; then each CPU's core and socket
    for time, (cpu, period) in enumerate([(0, 1), (1, 2), (2, 4), (3, 8)]):
        capture.sample(time, cpu=cpu, period=period)
    assert columns(rows(capture.save(), "--sort", "socket"), "socket", "period") == [(None, 8), (1, 4), (0, 3)]


def test_tracepoints_by_their_fields():
    script = gzip.decompress((TESTDATA / "ppc32/tracepoints.script.txt.gz").read_bytes()).decode()
    table = rows(TESTDATA / "ppc32/tracepoints.data", "--sort", "trace", "--event", "sched:sched_process_exec")
    assert table and {row["trace"]: row["samples"] for row in table} == Counter(
        re.findall(r"sched_process_exec: (.*)", script))


@pytest.mark.parametrize("form", ["html", "xlsx"])
def test_pages_and_sheets_need_no_addresses(form):
    capture = Capture("<", Event(sample_type=BASIC & ~IP))
    capture.sample(1)
    pdconv("convert", capture.save(), "-o", f"out.{form}")
    assert "lacks what the key symbol needs" in message("report", "capture.data", "--sort", "symbol")

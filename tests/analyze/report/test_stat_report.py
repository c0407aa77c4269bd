from pathlib import Path

import pytest
from support.capture import IDENTIFIER, Capture, Event
from support.commands import TESTDATA, as_csv, as_json, message, pdconv, samples
from support.perf_file import PerfFile

SPARSE, INTERVALS = TESTDATA / "s390x/stat-sparse.data", TESTDATA / "ppc32/stat-interval.data"

# As the machines' own perf printed them.
SPARSE_COUNTS = [(0, "task-clock", 372308784), (0, "page-faults", 289), (0, "context-switches", 46),
                 (0, "cpu-migrations", 3), (2, "task-clock", 372175401), (2, "page-faults", 49),
                 (2, "context-switches", 79), (2, "cpu-migrations", 2)]


def columns(table, *names):
    return [tuple(row.get(name) for name in names) for row in table]


def counts(path, *options):
    return as_json("report", path, "--stat", *options)["rows"]


def counting(order="<", scale=1):
    capture = Capture(order, Event("cycles", IDENTIFIER, ids=[1, 2]),
                      Event("instructions", IDENTIFIER, config=1, ids=[3]))
    capture.record(75, capture.words(3, 0, 1, 1, 0, 2, scale))
    return capture


def read(capture, counter, value, enabled, running, cpu=-1):
    capture.record(76, capture.pack("QiIQQQ", counter, cpu, 0, value, enabled, running))


def end_round(capture, elapsed, is_final=False):
    capture.record(77, capture.words(is_final, elapsed))


def test_totals_and_sparse_cpus():
    assert columns(counts(SPARSE, "--sort", "cpu"), "cpu", "event", "count") == SPARSE_COUNTS
    assert columns(counts(SPARSE), "count", "unit") == [(744484185, "msec"), (338, None), (125, None), (5, None)]
    assert counts(SPARSE)[0]["value"] == pytest.approx(744.484185)
    assert columns(counts(SPARSE, "--cpu", 2, "--event", "page-faults"), "count") == [(49,)]


def test_intervals():
    assert columns(counts(INTERVALS, "--event", "task-clock,page-faults"), "elapsed", "count") == [
        (0.111747705, 235636512), (0.111747705, 292), (0.305404858, 340529232), (0.305404858, 23)]
    assert columns(counts(INTERVALS, "--sort", "event", "--event", "page-faults"), "elapsed", "count") == [(None, 315)]


@pytest.mark.parametrize("as_pipe", [False, True])
def test_each_cpu_and_interval_is_scaled_by_itself(order, as_pipe):
    capture = counting(order)
    for elapsed, first, second in [(100, (10, 100, 50), (30, 100, 100)), (200, (20, 200, 75), (31, 200, 110))]:
        read(capture, 1, *first, cpu=0)
        read(capture, 2, *second, cpu=5000)
        read(capture, 3, 0, elapsed, 0, cpu=0)
        end_round(capture, elapsed * 10**6)
    assert columns(counts(capture.save(as_pipe=as_pipe)), "count", "raw_count", "enabled", "running") == [
        (20 + 30, 40, 200, 150), (None, 0, 100, 0), (40 + 10, 11, 200, 35), (None, 0, 100, 0)]


@pytest.mark.parametrize("scale, cycles", [(1, 400), (0, 100)])
def test_ipc_of_scaled_counts(scale, cycles):
    capture = counting(scale=scale)
    read(capture, 1, 100, 8, 2)
    read(capture, 3, 600, 8, 8)
    end_round(capture, 8, is_final=True)
    report = as_json("report", capture.save(), "--ipc")
    assert columns(report["rows"], "instructions", "cycles", "ipc") == [(600, cycles, 600 / cycles)]
    assert report["summary"]["ipc_method"] == "counters"


def test_converting_gives_the_counts():
    converted = as_json(SPARSE)
    assert (converted["linux-perf-json-version"], converted["samples"]) == (1, [])
    assert columns(converted["rows"], "cpu", "event", "count") == SPARSE_COUNTS
    assert columns(samples("-", stdin=SPARSE.read_bytes()), "cpu", "event", "count") == SPARSE_COUNTS
    assert as_csv(SPARSE, "--event", "page-faults", "--fields", "count,cpu", "--label", "host=a") == [
        {"count": "289", "cpu": "0", "host": "a"}, {"count": "49", "cpu": "2", "host": "a"}]
    assert "no column 'ip'" in message(SPARSE, "--fields", "ip")
    assert "rows" not in as_json("info", SPARSE)


@pytest.mark.parametrize("options, advice", [
    ([], "pass --stat"), (["--stat", "-s", "cpu"], "perf stat record -a -A"), (["--stat", "-s", "sym"], "perf record"),
    (["--stat", "--interval", "1s"], "perf stat record -I"), (["--ipc"], "perf stat record -e cycles,instructions")])
def test_what_counts_cannot_answer(options, advice):
    assert advice in message("report", INTERVALS, *options)


def test_a_repaired_copy_keeps_the_counts_of_its_unfinished_interval():
    capture = Capture("<", Event("cycles", IDENTIFIER, ids=[1]))
    capture.record(76, capture.pack("QiIQQQ", 1, -1, 0, 100, 1, 1))
    capture.record(77, capture.words(0, 1000))
    capture.record(76, capture.pack("QiIQQQ", 1, -1, 0, 130, 2, 2))
    capture.record(77, capture.words(0, 2000))
    Path("cut").write_bytes(capture.pipe_bytes()[:-5])
    pdconv("convert", "cut", "-o", "repaired.data", status=3)
    for name, status in (("cut", 3), ("repaired.data", 0)):
        assert [row["count"] for row in as_json("report", name, "--stat", status=status)["rows"]] == [100, 30]


def test_perfs_own_events_without_ids():
    assert [row["event"] for row in counts(TESTDATA / "x86_64/stat.data")] == [
        "task-clock", "page-faults", "duration_time", "user_time"]


def test_perfs_own_events_where_nothing_names_them():
    """As in the pipe of perf 7.2's 'stat record'. The attrs are those that it gave them in a file."""
    capture = Capture()
    attrs = PerfFile(TESTDATA / "x86_64/stat.data").attrs[2:]
    pipe = capture.magic() + capture.words(16) + b"".join(capture.framed(64, attr) for attr in attrs)
    assert [event["name"].split(":")[0] for event in as_json("info", "-", stdin=pipe)["summary"]["events"]] == [
        "duration_time", "user_time"]


def test_counts_without_ids_go_to_their_events_in_turn(order):
    """In the order of perf 7.2 with -a -I: the duration is read on one CPU, and the others on each."""
    capture = Capture(order, Event("duration_time", IDENTIFIER), Event("task-clock", IDENTIFIER, ids=[5]),
                      Event("user_time", IDENTIFIER), Event("system_time", IDENTIFIER))
    for turn in (1, 2):
        for counter, cpu, value in [(5, 0, 1), (0, 0, 10), (0, 0, 100), (0, 1, 200), (0, 0, 1000), (0, 1, 2000)]:
            read(capture, counter, turn * value, turn, turn, cpu)
        end_round(capture, turn * 10**9)
    expected = [("duration_time", 10), ("task-clock", 1), ("user_time", 300), ("system_time", 3000)]
    assert columns(counts(capture.save()), "event", "count") == expected * 2
    pdconv("capture.data", "--event", "system_time", "-o", "cut.data")
    assert columns(counts("cut.data"), "event", "count") == expected[-1:] * 2

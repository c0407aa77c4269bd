"""Chrome trace events."""
from collections import Counter, defaultdict
from decimal import Decimal
from json import loads

import pytest
from support.capture import BASIC, CALLCHAIN, FREQ, IDENTIFIER, IP, SAMPLE_ID_ALL, Capture, Event
from support.commands import message, pdconv, samples
from support.exports import AWKWARD, AWKWARD_NAMES, bundled, perf_periods, perf_rows
from support.sched_switch import sched_switch_capture

MS = 10**6
SWITCH, EXIT, SWITCH_OUT, PREEMPTED = 14, 4, 1 << 13, 1 << 14


class Trace:
    """Slices are (name, start, end) in nanoseconds, by the name of their track."""

    def __init__(self, *arguments):
        self.root = loads(pdconv(*arguments, "-f", "trace").stdout.decode(), parse_float=Decimal)
        self.titles = {(e["pid"], e["tid"]): e["args"]["name"] for e in self.phase("M") if e["name"] == "thread_name"}
        self.slices, stacks = defaultdict(list), defaultdict(list)
        for event in sorted(self.phase("BEX"), key=lambda event: event["ts"]):
            track, time = (event["pid"], event["tid"]), event["ts"] * 1000
            if event["ph"] == "B":
                stacks[track].append((event["name"], time))
                continue
            name, start = stacks[track].pop() if event["ph"] == "E" else (event["name"], time)
            assert name == event["name"]
            self.slices[self.titles[track]].append((name, start, time + event.get("dur", 0) * 1000))
        assert not any(stacks.values())

    def phase(self, letters):
        return [event for event in self.root["traceEvents"] if event["ph"] in letters]


def clock(order="<"):
    capture = Capture(order, Event("cpu-clock", BASIC | CALLCHAIN, type=1, period=MS))
    capture.comm("app")
    for number, name in enumerate("abc", 1):
        capture.mmap("/" + name, number << 12, 1 << 12)
    return capture


def sample(capture, time, stack, **more):
    chain = [("abc".index(name) + 1) << 12 for name in reversed(stack)]
    capture.sample(time, chain[0], period=MS, rest=capture.callchain(*chain), **more)


def switch(capture, time, misc=0, pid=1, cpu=0):
    capture.record(SWITCH, capture.pack("iiQiI", pid, pid, time, cpu, 0), misc)


def test_frames_last_while_samples_have_them_but_not_across_a_sleep(order):
    capture = clock(order)
    for time, stack in [(1, "ab"), (2, "ab"), (3, "ac"), (50, "a")]:
        sample(capture, time * MS, stack)
    assert Trace(capture.save()).slices == {"app": [
        ("[b]", MS, 3 * MS - 1), ("[c]", 3 * MS, 4 * MS), ("[a]", MS, 4 * MS), ("[a]", 50 * MS, 51 * MS)]}


def test_a_frequency_sets_how_long_a_sample_holds():
    capture = Capture("<", Event(period=100, flags={FREQ: 1, SAMPLE_ID_ALL: 1}))
    capture.sample(5, period=123456)
    assert list(Trace(capture.save()).slices.values()) == [[("[unknown]", 5, 5 + 10 * MS)]]


@pytest.fixture
def switching(order):
    capture = clock(order)
    capture.comm("other", 2)
    switch(capture, 1000, cpu=3)
    sample(capture, 2000, "a", cpu=3)
    switch(capture, 3000, SWITCH_OUT | PREEMPTED, cpu=3)
    switch(capture, 3001, pid=2, cpu=3)
    switch(capture, 4000, SWITCH_OUT, pid=2, cpu=3)
    switch(capture, 4001, cpu=3)
    capture.kernel_record(EXIT, capture.pack("iiiiQ", 1, 0, 1, 0, 5000), time=5000)
    return capture.save()


def test_context_switches(switching):
    trace = Trace(switching)
    assert trace.slices == {
        "app": [("[a]", 2000, 3000)],
        "app (on CPU)": [("running", 1000, 3000), ("running", 4001, 5000)],
        "other (on CPU)": [("running", 3001, 4000)],
        "CPU 3": [("app", 1000, 3000), ("other", 3001, 4000), ("app", 4001, 5000)]}
    assert [e["args"].get("preempted") for e in trace.phase("X") if e["name"] == "running"] == [True, None, None]


def test_filters_apply_to_switches(switching):
    assert Trace(switching, "--comm", "other").slices == {
        "other (on CPU)": [("running", 3001, 4000)], "CPU 3": [("other", 3001, 4000)]}


def test_sched_switch_stands_in_for_switch_records():
    capture = sched_switch_capture()
    capture.comm("one", 1)
    capture.comm("two", 2)
    for time, pid, state, next_pid in [(10, 0, 0, 1), (20, 1, 0x100, 2), (50, 2, 1, 0), (90, 0, 0, 2)]:
        capture.sample(time, pid=pid, cpu=5, rest=capture.pack("Iiii", 12, 7, state, next_pid))
    trace = Trace(capture.save())
    assert trace.slices["CPU 5"] == [("one", 10, 20), ("two", 20, 50)]
    assert [e["args"].get("preempted") for e in trace.phase("X") if e["name"] == "running"] == [True, None]


def test_a_run_that_never_ends_has_its_latest_name():
    capture = clock()
    switch(capture, 1000)
    capture.comm("new", time=1500, is_exec=True)
    sample(capture, 2000, "a")
    trace = Trace(capture.save())
    assert trace.slices["CPU 0"] == [("new", 1000, 2000)]
    assert [e["args"]["name"] for e in trace.phase("M") if e["name"] == "process_name"] == ["new", "CPUs"]


def test_events_never_share_a_track():
    capture = Capture("<", Event("cycles", BASIC | IDENTIFIER, ids=[1]), Event("misses", BASIC | IDENTIFIER, ids=[2]))
    capture.comm("app")
    capture.sample(10)
    capture.sample(20, event=1)
    assert Trace(capture.save()).slices == {
        "app (cycles)": [("[unknown]", 10, 10 + MS)], "app (misses)": [("[unknown]", 20, 20 + MS)]}


def test_the_idle_thread_has_a_track_for_each_cpu():
    capture = clock()
    sample(capture, 10, "a", pid=0, cpu=0)
    sample(capture, 20, "a", pid=0, cpu=7)
    assert sorted(Trace(capture.save()).slices) == ["swapper/0", "swapper/7"]


@pytest.mark.parametrize("name", ["s390x/group", "ppc64/switch"])
def test_counters_end_at_perfs_totals(name):
    ends = {(e["name"], str(e["pid"])): e["args"]["total"] for e in Trace(*bundled(name)).phase("C")}
    assert ends == perf_periods(name, "event", "pid")


def test_a_counter_past_64_bits_does_not_wrap():
    capture = Capture()
    capture.sample(1, period=2**63)
    capture.sample(2, period=2**63)
    assert [e["args"]["total"] for e in Trace(capture.save()).phase("C")] == [2**64 - 1]


def test_tracepoints_are_instants_with_their_fields():
    instants = Trace(*bundled("ppc32/tracepoints")).phase("i")
    assert Counter((e["name"], e["tid"], e["ts"] * 1000) for e in instants) == Counter(
        (row["event"], int(row["tid"]), int(row["timestamp"])) for row in perf_rows("ppc32/tracepoints"))
    assert [e["args"].get("fields") for e in instants] == [
        sample.get("fields") for sample in samples(*bundled("ppc32/tracepoints"))]


def test_names_and_labels():
    trace = Trace(AWKWARD, "--label", "host=web1", "--label", 'a"=b')
    assert list(trace.titles.values()) == AWKWARD_NAMES
    assert [e["ts"] * 1000 for e in trace.phase("B")] == [2**53 + 1 + i for i in range(8)]
    assert trace.root["otherData"] == {"host": "web1", 'a"': "b"}


def test_samples_without_times_are_refused():
    capture = Capture("<", Event(sample_type=IP))
    capture.sample(0)
    assert "perf record -T" in message(capture.save(), "-o", "out.trace.json")

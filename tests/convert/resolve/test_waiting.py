"""--off-cpu and report --sched."""
import json
import os
import re
import subprocess

import pytest
from support.capture import BASIC, CALLCHAIN, CONTEXT_USER, IDENTIFIER, RAW, SAMPLE_ID_ALL, Capture, Event
from support.commands import TESTDATA, as_json, compile_program, message, need_perf, pdconv, samples, tool
from support.sched_switch import add_formats, sched_switch_capture

SWITCHES = [TESTDATA / "x86_64/switches.data.gz", "--symfs", TESTDATA / "x86_64/symfs"]
CONTEXT_SWITCH = (26, 1)
OUT, PREEMPTED = 1 << 13, 3 << 13
WAITS = ["--off-cpu", "--event", "offcpu-time"]


def switching(order="<", with_stacks=True):
    flags = {SAMPLE_ID_ALL: 1, CONTEXT_SWITCH: 1}
    stacks = Event("context-switches", BASIC | IDENTIFIER | CALLCHAIN, 1, 3, period=1, flags=flags, ids=[1])
    return Capture(order, stacks if with_stacks else Event(flags=flags))


def switch(capture, time, tid, misc=0, ip=None):
    if ip:
        capture.sample(time - 1, ip, pid=1, tid=tid, rest=capture.callchain(CONTEXT_USER, ip, 0x99))
    identifier = capture.words(1) * bool(capture.events[0].ids)
    capture.record(14, capture.pack("iiQii", 1, tid, time, 0, 0) + identifier, misc)


def waits_in(capture, *options):
    return [(wait["tid"], wait["timestamp"], wait["period"], wait.get("ip"))
            for wait in samples(capture.save(), *WAITS, *options)]


def two_threads(order="<"):
    capture = switching(order)
    for event in [(100, 1), (200, 1, OUT, 0xa), (200, 2), (250, 2, PREEMPTED, 0xb), (600, 1), (610, 1, OUT, 0xc),
                  (610, 2), (900, 2, PREEMPTED, 0xd), (1000, 2)]:
        switch(capture, *event)
    return capture


def test_a_wait_has_the_stack_that_began_it_and_may_last_to_the_end(order):
    assert waits_in(two_threads(order)) == [(1, 600, 400, "0xa"), (2, 610, 360, "0xb"), (2, 1000, 100, "0xd"),
                                            (1, 1000, 390, "0xc")]
    assert waits_in(two_threads(order), "--tid", "1", "--time", "0.0000002,0.0000007") == [(1, 600, 400, "0xa")]


def test_switch_records_alone_give_waits_without_stacks():
    capture = switching(with_stacks=False)
    for event in [(100, 1, OUT), (150, 1)]:
        switch(capture, *event)
    capture.sample(160)
    assert waits_in(capture) == [(1, 150, 50, None)]
    text = message("capture.data", *WAITS, status=0)
    assert "100% of its waits have no stack" in text and "which event" not in text


def test_lost_records_leave_a_gap():
    capture = switching()
    switch(capture, 100, 1, OUT, 0xa)
    capture.kernel_record(2, capture.words(1, 5), time=150)
    for event in [(200, 1), (300, 1, OUT, 0xb), (350, 1)]:
        switch(capture, *event)
    assert waits_in(capture) == [(1, 350, 50, "0xb")]


def test_a_thread_that_calls_exec_goes_on_as_the_first():
    capture = switching(with_stacks=False)
    for event in [(100, 2), (110, 2, OUT), (110, 1)]:
        switch(capture, *event)
    capture.kernel_record(4, capture.pack("iiiiQ", 1, 1, 1, 1, 115), time=115)
    switch(capture, 120, 2)
    capture.record(3, capture.pack("ii8siiQii", 1, 1, b"next", 1, 1, 121, 0, 0), OUT)  # that bit says exec
    for event in [(150, 1, OUT), (950, 1), (1000, 1, OUT)]:
        switch(capture, *event)
    assert waits_in(capture) == [(2, 120, 10, None), (1, 950, 800, None)]
    rows = as_json("report", capture.save(), "--sched")["rows"]
    assert [(row["tid"], row["running"]) for row in rows] == [(1, 5 + 29 + 50), (2, 10)]


def test_without_wakeups_only_preempted_threads_are_told_apart():
    report = as_json("report", two_threads().save(), "--sched")
    assert [[row.get(name) for name in "tid running waiting sleeping off_cpu max_wait switches".split()]
            for row in report["rows"]] == [[2, 340, 460, 0, 460, 360, 2], [1, 110, None, None, 790, None, 2]]
    assert "'perf sched record'" in report["summary"]["warnings"][-1]


def test_what_cannot_be_told_is_refused_with_the_command_that_would():
    plain = TESTDATA / "x86_64/callgraph.data"
    assert "--switch-events" in message(plain, "--off-cpu")
    assert "perf sched record" in message("report", plain, "--sched")
    assert "when you read it" in message(*SWITCHES, "--off-cpu", "-o", "out.data")
    assert "not symbol" in message("report", *SWITCHES, "--sched", "--sort", "symbol")
    assert "needs --off-cpu" in message(*SWITCHES, "--event", "offcpu-time")
    for option in ("--symbol", "--dso"):
        assert "whole threads" in message("report", *SWITCHES, "--sched", option, "wait*")
    pdconv("report", *SWITCHES, "--sched", "-o", "sched.json")
    assert "without --sched" in message("diff", "sched.json", "sched.json")


def test_an_empty_table_of_threads_gets_a_warning():
    assert "no context switch" in message("report", two_threads().save(), "--sched", "--tid", "9", status=0)


def sched_switches(*pairs):
    """Each pair has the threads that leave and get the CPU."""
    capture = sched_switch_capture()
    for step, (pid, next_pid) in enumerate(pairs, 1):
        capture.sample(10 * step, pid=pid, cpu=0, rest=capture.pack("Iiii", 12, 7, 1, next_pid))
    return capture.save()


def test_sched_switch_of_one_process_cannot_time_its_runs():
    assert "add --switch-events" in message("report", sched_switches((1, 2), (2, 0), *[(1, 0)] * 5), "--sched")


def test_a_recording_of_all_cpus_is_not_told_to_record_all_cpus():
    text = message("report", sched_switches(*[(1, 2), (2, 1)] * 20, (1, 0), (2, 1)), "--sched", status=0)
    assert "left out 1 wait " in text and "not every switch was recorded" in text


@pytest.mark.parametrize("has_records", [False, True], ids=["tracepoints", "switch records"])
def test_in_a_container_tracepoints_have_other_pids_than_records(has_records):
    """The kernel's threads 901 and 902 are the container's 1 and 2. Its own 2 is outside, and so has the tid 0."""
    flags, inside = {SAMPLE_ID_ALL: 1, CONTEXT_SWITCH: has_records}, {901: 1, 902: 2}
    capture = Capture("<", *(Event(f"sched:sched_{name}", BASIC | IDENTIFIER | RAW, 2, 7 + i, flags=flags, ids=[1 + i])
                             for i, name in enumerate(["switch", "waking"])))
    add_formats(capture, {"sched_switch": ["prev_pid", "prev_state", "next_pid"], "sched_waking": ["pid"]})
    asleep, dead = 1, 0x10

    def change(time, prev, state, following):
        tid = -1 if state == dead else inside.get(prev, 0)
        capture.sample(time, pid=min(tid, 1), tid=tid, rest=capture.pack("I5i", 20, 7, prev, state, following, 0))
        for pid, misc in (prev, OUT), (following, 0):
            if has_records and pid in inside and not (misc and state == dead):
                switch(capture, time, inside[pid], misc)

    def wake(time, pid):
        capture.sample(time, pid=0, event=1, rest=capture.pack("I3i", 12, 8, pid, 0))

    change(100, 2, asleep, 901)
    change(110, 901, asleep, 902)
    change(130, 902, asleep, 2)
    wake(200, 902)
    change(205, 2, asleep, 902)
    capture.kernel_record(4, capture.pack("iiiiQ", 1, 1, 2, 1, 245), time=245)
    change(245, 902, dead, 2)
    wake(900, 901)
    change(907, 2, asleep, 901)
    change(910, 901, asleep, 2)
    rows = as_json("report", capture.save(), "--sched")["rows"]
    assert [[row.get(name) for name in "tid running waiting sleeping".split()] for row in rows] == [
        [2, 20 + 40, 5, 70], [1, 10 + 3, 7, 790]]
    assert [wait[:3] for wait in waits_in(capture)] == [(2, 205, 75), (1, 907, 797)]


def test_several_runs_show_that_one_wait_got_longer():
    def runs(*lengths):
        for length in lengths:
            capture = switching()
            switch(capture, 100, 1, OUT, 0xa)
            switch(capture, 100 + length, 1)
            yield capture.save(f"{length}.data")

    base = ["--base", *runs(6000, 6010, 6020)]
    pdconv("diff", *base, "--new", *runs(5990, 6015, 6030), *WAITS)
    pdconv("diff", *base, "--new", *runs(7500, 7510, 7520), *WAITS, status=1)
    pdconv("diff", *base, "--new", *runs(3000, 7510, 12000), *WAITS)
    pdconv("report", "6000.data", "--off-cpu", "-o", "base.json")
    assert "'diff' --off-cpu" in message("diff", "base.json", "6010.data", status=0)


def test_the_waits_that_perf_recorded_are_not_doubled():
    path = TESTDATA / "faults/off-cpu-in-payload.data"
    assert samples(path, "--off-cpu") == samples(path)


def test_waits_of_known_length_in_a_real_capture():
    periods = sorted(wait["period"] / 1e6 for wait in samples(*SWITCHES, *WAITS))
    assert periods[-1] == pytest.approx(600, abs=1)
    assert len([period for period in periods if 2 <= period < 2.3]) == 50


def test_a_timeline_draws_a_wait_from_its_start():
    events = json.loads(pdconv(two_threads().save(), *WAITS, "--tid", "1", "-f", "trace").stdout)["traceEvents"]
    assert [(event["ph"], event["ts"]) for event in events if event.get("ph") in "BE"][:3] == [
        ("B", 0.2), ("B", 0.2), ("E", pytest.approx(0.6, abs=0.002))]


SLEEPER = """
#include <sys/syscall.h>
#include <time.h>
/* Without libc, which has no frame pointers. */
static inline __attribute__((always_inline)) void nap(long ms) {
    struct timespec time = { 0, ms * 1000000 };
    long syscall(long, ...);
    syscall(SYS_nanosleep, &time, 0);
}
void once(void) { nap(300); }
void often(void) { for (int i = 0; i < 20; i++) nap(1); }
void to_once(void) { once(); }
void to_often(void) { often(); }
int main(void) { to_once(); to_often(); return 0; }
"""


def test_the_recorder_records_what_it_needs():
    need_perf()
    pdconv("record", "--off-cpu", "-o", "waits.data", "--", compile_program("sleeper", SLEEPER, "-O0"))
    if not samples("waits.data", "--event", "context-switches"):
        pytest.skip("this user may not sample the kernel")
    rows = as_json("report", "waits.data", *WAITS, "--children", "--symbol", "to_*")["rows"]
    once, often = ({row["symbol"]: row for row in rows}[name] for name in ("to_once", "to_often"))
    assert once["children_period"] >= 300e6 and often["children_period"] >= 20e6
    assert once["children_samples"] < 20 <= often["children_samples"]


def beside_lost_switches(capture):
    """The threads that left a CPU unseen, or came onto one so. perf gives them another thread's time."""
    running, threads = {}, set()
    for switch in samples(capture, "--event", "sched:sched_switch"):
        left = switch["fields"]["prev_pid"]
        if running.get(switch["cpu"], left) != left:
            threads |= {running[switch["cpu"]], left}
        running[switch["cpu"]] = switch["fields"]["next_pid"]
    return threads


def lacking_wakeups(capture):
    """The threads that blocked and ran again, with no wakeup recorded between."""
    blocked, threads = set(), set()
    for sample in samples(capture):
        fields = sample.get("fields", {})
        if sample["event"] == "sched:sched_switch":
            threads |= blocked & {fields["next_pid"]}
            blocked -= {fields["next_pid"]}
            blocked |= {fields["prev_pid"]} if fields["prev_state"] & 0xff else set()
        elif sample["event"].startswith("sched:sched_wak"):
            blocked -= {fields["pid"]}
    return threads


def test_running_times_agree_with_perf_sched_timehist():
    need_perf()
    # Some virtual machines lose switches and wakeups, most often out of idle. So the CPU is kept busy.
    busy = ("while :; do :; done & spinner=$!; "
            "(for i in 1 2 3 4; do (j=0; while [ $j -lt 30000 ]; do j=$((j+1)); done; sleep 0.01) & done; wait); "
            "kill $spinner")
    command = f"perf sched record -q -o perf.data -- taskset -c {min(os.sched_getaffinity(0))} sh -c"
    if subprocess.run([*command.split(), busy], capture_output=True).returncode:
        pytest.skip("the scheduler's tracepoints cannot be recorded here")
    # What -s adds up. Newer perfs start a thread's summary anew when it exits.
    runs = re.findall(r"\[(\d+)\] +[\d.]+ +[\d.]+ +([\d.]+)", tool("perf", "sched", "timehist", "-i", "perf.data"))
    report = as_json("report", "--sched")
    if report["summary"]["lost_records"]:
        pytest.skip("the machine was too busy to keep every switch")
    with_sh = [row for row in report["rows"] if row["comm"] == "sleep" and row["running"] > 10e6]
    assert len(with_sh) >= 4
    in_doubt, unwoken = beside_lost_switches("perf.data"), lacking_wakeups("perf.data")
    whole = [row for row in with_sh if row["tid"] not in in_doubt]
    if not whole:
        pytest.skip("this machine lost a switch of each thread")
    for row in whole:
        expected = [float(ms) for tid, ms in runs if int(tid) == row["tid"]]
        assert row["running"] / 1e6 == pytest.approx(sum(expected), rel=0.01)
        assert row["switches"] == len(expected)
        assert row["off_cpu"] >= 10e6 and (row["tid"] in unwoken or row["sleeping"] > 0)

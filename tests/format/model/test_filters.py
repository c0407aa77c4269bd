import pytest
from support.capture import BASIC, CPU, ID, Capture, Event
from support.commands import as_csv, message, samples

SECOND = 10**9


@pytest.fixture
def capture():
    made = Capture("<", Event("cycles:u", BASIC | ID, ids=[1]), Event("cpu/event=1,umask=2/", BASIC | ID, ids=[2]))
    made.comm("alpha", pid=10)
    made.comm("be, ta", pid=20, tid=21)
    made.mmap("/lib/libx.so", 0x1000, 0x1000, pid=10)
    made.sample(1 * SECOND, pid=10, cpu=0, period=1)
    made.sample(2 * SECOND, pid=10, cpu=8191, period=2, ip=0x9000, event=1)
    made.sample(3 * SECOND + 1, pid=20, tid=21, cpu=5, period=3)
    return made.save()


@pytest.mark.parametrize("options, periods", [
    (["--event", "cycles"], [1, 3]), (["--event", "cpu/event=1,umask=2/"], [2]),
    (["--comm", "alpha"], [1, 2]), (["--comms", "be, ta"], [3]), (["--comm", "x", "--comm", "alpha"], [1, 2]),
    (["--pid", "20, 30"], [3]), (["--tid", "21"], [3]), (["--cpu", "4-6,8191"], [2, 3]),
    (["--dso", "libx.so"], [1]), (["--dsos", "/lib/libx.so"], [1]),
    (["--time", "2,3"], [2]), (["--time", ",2"], [1, 2]), (["--time", "3.000000001,"], [3]),
    (["--pid", "10", "--cpu", "0"], [1])])
def test_filters(capture, options, periods):
    assert [sample["period"] for sample in samples(capture, *options)] == periods


@pytest.mark.parametrize("span, periods", [
    ("1,2", [2, 3]), ("1.5,", [3, 4]), (",0.5", [1]), ("+1,+2", [2, 3]), ("+0,0", [1]), ("+3,", [4]),
    ("1001,1002", [2, 3]), ("999,", [1, 2, 3, 4]), ("0,1001", [1, 2]), ("+0,+1001", [1, 2, 3, 4])])
def test_time_may_be_elapsed(span, periods):
    capture = Capture()
    for second in range(4):
        capture.sample((1000 + second) * SECOND, period=second + 1)
    assert [sample["period"] for sample in samples(capture.save(), "--time", span)] == periods


@pytest.mark.parametrize("span, reading", [("7,8", "timestamps"), ("+7,+8", "seconds since the first sample")])
def test_a_time_that_matches_nothing_is_told_what_would(capture, span, reading):
    assert (f"read as {reading}, and the samples span 1.000000000,3.000000001, which is +0,+2.000000001"
            in message(capture, "--time", span, status=0))


def test_elapsed_counts_from_the_first_sample_even_if_it_is_filtered_out(capture):
    assert [row["elapsed"] for row in as_csv(capture, "--pid", "20")] == ["2.000000001"]


@pytest.mark.parametrize("options, cause", [
    (["--event", "cycle"], "it has cycles:u, cpu/"), (["--pid", "ten"], "expected numbers"),
    (["--cpu", "5-1"], "expected numbers"), (["--time", "1s,2s"], "in seconds"), (["--time", "2,1"], "ends before")])
def test_bad_filters(capture, options, cause):
    assert cause in message(capture, *options)


def test_a_filter_that_matches_nothing_is_pointed_out(capture):
    assert "none of its samples passed" in message(capture, "--comm", "nobody", status=0)


def test_a_filter_on_what_was_not_recorded_is_refused():
    capture = Capture("<", Event(sample_type=BASIC & ~CPU))
    capture.sample(1)
    assert "--sample-cpu" in message(capture.save(), "--cpu", "0")

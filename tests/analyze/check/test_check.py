"""pdconv check."""
from pathlib import Path

import pytest
from support.capture import BASIC, CALLCHAIN, IDENTIFIER, Capture, Event
from support.commands import TESTDATA, as_csv, as_json, message, pdconv


def findings(path, status=0):
    rows = as_json("check", path, status=status)["rows"]
    assert all(row["remedy"] for row in rows)
    return rows


def only_finding(capture, status=0):
    [row] = findings(capture.save(), status)
    return row


def offset_of(capture, index):
    return capture.file_bytes().index(b"".join(capture.records)) + sum(map(len, capture.records[:index]))


def test_a_whole_capture(order):
    capture = Capture(order)
    capture.sample(1)
    assert pdconv("check", capture.save()).stdout == b"capture.data: whole, 1 sample\n"
    assert pdconv("check", "-", stdin=capture.pipe_bytes()).stdout == b"standard input: whole, 1 sample\n"


def test_a_size_that_does_not_fit(order):
    capture = Capture(order, Event(sample_type=BASIC | CALLCHAIN))
    capture.sample(1, rest=capture.callchain(1))
    capture.sample(2, rest=capture.words(99))
    row = only_finding(capture, status=3)
    assert (row["severity"], row["kind"], row["offset"]) == ("damage", "structure", offset_of(capture, 1))
    text = pdconv("check", "capture.data", status=3).stdout.decode()
    assert "capture.data: damaged, 1 sample" in text and f"at byte {row['offset']}: {row['finding']}" in text


def test_a_sample_longer_than_its_fields():
    capture = Capture()
    capture.sample(1, rest=bytes(8))
    assert only_finding(capture)["kind"] == "sample-size"


@pytest.mark.parametrize("count, status, kind", [(1, 0, "stray-id"), (2, 3, "structure")])
def test_an_id_without_an_event(count, status, kind):
    capture = Capture("<", *(Event(sample_type=BASIC | IDENTIFIER, ids=[id + 1]) for id in range(count)))
    capture.sample(1)
    capture.record(9, capture.words(77, 0, 0, 2, 0, 1))
    row = only_finding(capture, status)
    assert (row["kind"], row["offset"]) == (kind, offset_of(capture, 1)) and "77" in row["finding"]


def test_an_id_of_two_events():
    capture = Capture("<", *[Event(sample_type=BASIC | IDENTIFIER, ids=[4])] * 2)
    capture.sample(1)
    assert only_finding(capture)["kind"] == "shared-id"


def test_time_runs_backwards_only_within_a_buffer():
    capture = Capture()
    for time, cpu in [(100, 0), (300, 0), (200, 1), (250, 0)]:
        capture.sample(time, cpu=cpu)
    row = only_finding(capture)
    assert (row["kind"], row["offset"]) == ("time-backwards", offset_of(capture, 3)) and "50 ns" in row["finding"]


def test_a_sample_that_is_two_rounds_late():
    capture = Capture()
    capture.sample(500)
    capture.round()
    capture.sample(400, cpu=1)
    capture.round()
    capture.sample(470, cpu=2)
    row = only_finding(capture)
    assert (row["kind"], row["offset"]) == ("time-order", offset_of(capture, 4)) and "30 ns" in row["finding"]


@pytest.mark.parametrize("kind, words, expected, text", [
    (2, (0, 12), "lost", "12 records"),
    (13, (1,), "lost", "1 sample was"),
    (5, (1, 0, 0), "throttled", "1 time"),
    (11, (0, 8, 1), "trace-gap", "1 time"),
    (11, (0, 8, 0x108), "trace-gap", "1 time"),
    (60, (), "unknown-record", "type 60"),
])
def test_records_that_tell_of_gaps(order, kind, words, expected, text):
    capture = Capture(order)
    capture.sample(1)
    capture.kernel_record(kind, capture.words(*words), time=2)
    row = only_finding(capture)
    assert (row["kind"], row["offset"]) == (expected, offset_of(capture, 1)) and text in row["finding"]


def test_only_sampled_objects_need_build_ids():
    capture = Capture()
    for index, name in enumerate(["/known", "/unknown", "/idle"], 1):
        capture.mmap(name, index * 0x1000, 0x1000)
    capture.build_id("/known", "ab" * 20)
    capture.sample(1, ip=0x1000)
    capture.sample(2, ip=0x2000)
    row = only_finding(capture)
    assert (row["kind"], row["offset"]) == ("build-id", offset_of(capture, 1)) and "/unknown" in row["finding"]


@pytest.mark.parametrize("suffix", ["le", "be"])
def test_the_trcconfigr_fault_and_its_remedy(suffix):
    faulty = TESTDATA / f"made/etm4-old-all-{suffix}.data"
    rows = findings(faulty)
    assert [row["kind"] for row in rows] == ["trcconfigr"] * 4
    assert "CPU 6" in rows[3]["finding"] and "0x30001000" in rows[3]["finding"] and "0x1810" in rows[3]["finding"]
    assert int.from_bytes(faulty.read_bytes()[rows[0]["offset"]:][:4], "big" if suffix == "be" else "little") == 70
    pdconv(faulty, "-o", "new.data")
    assert findings("new.data") == findings(TESTDATA / f"made/etm4-fixed-retstack-{suffix}.data") == []


def test_a_killed_recording_and_its_remedy():
    assert "unfinished" in findings(TESTDATA / "s390x/killed.data", status=3)[0]["finding"]
    pdconv(TESTDATA / "s390x/killed.data", "-o", "new.data", status=3)
    assert findings("new.data")[0]["kind"] == "repaired"


def test_every_input_is_checked():
    capture = Capture()
    capture.sample(1)
    capture.save("good.data")
    Path("cut.data").write_bytes(capture.pipe_bytes()[:-3])
    Path("empty.data").touch()
    assert [row["input"] for row in as_csv("check", "cut.data", "good.data", status=3)] == ["cut.data"]
    rows = as_csv("check", "empty.data", "missing.data", "cut.data", status=2)
    assert [row["severity"] for row in rows] == ["unreadable", "unreadable", "damage"]
    assert "overwrite" in message("check", "good.data", "cut.data", "-f", "text", "-o", "cut.data")
    assert "no input" in message("check")

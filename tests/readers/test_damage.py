import gzip
from pathlib import Path

import pytest
from support.capture import BASIC, CALLCHAIN, ID, Capture, Event
from support.commands import TESTDATA, as_json, message, samples

SAMPLE_SIZE = 48


def ten_samples(order="<"):
    capture = Capture(order)
    for time in range(1, 11):
        capture.sample(time)
    return capture


def start_of_records(data, capture):
    return data.index(capture.records[0])


@pytest.mark.parametrize("mode", ["file_bytes", "pipe_bytes"])
@pytest.mark.parametrize("whole, spare", [(0, 1), (3, 7), (3, 8), (9, 47)])
def test_a_cut_keeps_every_whole_sample_and_gives_the_offset(order, mode, whole, spare):
    capture = ten_samples(order)
    data = getattr(capture, mode)()
    cut_record = start_of_records(data, capture) + whole * SAMPLE_SIZE
    result = as_json("-", stdin=data[:cut_record + spare], status=3)
    assert [sample["timestamp"] for sample in result["samples"]] == list(range(1, whole + 1))
    assert not result["summary"]["complete"]
    assert f"at byte {cut_record}:" in result["summary"]["warnings"][0]


@pytest.mark.parametrize("whole", [4, 10])
def test_a_file_cut_between_records_lacks_what_its_header_promised(whole):
    capture = ten_samples()
    data = capture.file_bytes()
    assert len(samples("-", stdin=data[:start_of_records(data, capture) + whole * SAMPLE_SIZE], status=3)) == whole


def test_features_before_the_cut_are_kept():
    result = as_json("-", stdin=ten_samples().file_bytes()[:-1], status=3)
    assert (len(result["samples"]), result["headers"]["hostname"]) == (10, "elsewhere")


def test_a_killed_recording_says_so_even_when_quiet():
    text = message(TESTDATA / "s390x/killed.data", "--quiet", status=3)
    assert "killed.data: at byte" in text and "unfinished" in text


def test_a_cut_gzip_stream():
    data = gzip.compress(ten_samples().pipe_bytes(), compresslevel=0)
    result = as_json("-", stdin=data[:-8 - SAMPLE_SIZE], status=3)
    assert len(result["samples"]) == 9 and "gzip" in result["summary"]["warnings"][0]


@pytest.mark.parametrize("junk, cause", [
    (bytes(13), "not records"), (b"\xff" * 100, "not records"),
    (b"[ perf record: Woken up 1 times to write data ]\n", "perf's own messages")])
def test_reading_goes_on_after_junk(order, junk, cause):
    capture = ten_samples(order)
    capture.records.insert(4, junk)
    result = as_json(capture.save(), status=3)
    assert len(result["samples"]) == 10
    assert f"skipped {len(junk)} bytes" in result["summary"]["warnings"][0]
    assert cause in result["summary"]["warnings"][0]


def test_a_sample_with_an_impossible_count_is_skipped():
    capture = Capture("<", Event(sample_type=BASIC | CALLCHAIN))
    capture.sample(1, rest=capture.words(2**61))
    capture.sample(2, rest=capture.callchain(0x10))
    assert [sample["timestamp"] for sample in samples(capture.save(), status=3)] == [2]


def test_a_sample_of_no_event_is_not_given_to_another():
    capture = Capture("<", Event("a", BASIC | ID, ids=[1]), Event("b", BASIC | ID, ids=[2]))
    capture.record(9, capture.words(0x1000, 0, 5, 77, 0, 1))
    assert "id, 77, belongs to no event" in message(capture.save(), status=3)


def test_more_events_than_the_limit_are_refused():
    capture = Capture("<", *[Event()] * 16385, attr_size=64)
    assert "more events than the limit of 16384" in message(capture.save())


def test_losses_are_reported_and_not_added_together():
    capture = ten_samples()
    capture.kernel_record(2, capture.words(0, 30), time=5)
    capture.kernel_record(13, capture.words(28))
    capture.kernel_record(13, capture.words(1000), misc=1 << 15)
    summary = as_json(capture.save())["summary"]
    assert (summary["lost_records"], summary["lost_samples"], summary["complete"]) == (30, 28, True)
    assert summary["warnings"][0].startswith("30 records were lost")


@pytest.mark.parametrize("content, description", [
    (b"", "empty"),
    (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "Git LFS pointer"),
    (b"  ls  4242 [001]  1234.567890:   250000 cpu-clock:  ffff81 main+0x1 (/bin/ls)\n", "'perf script' text"),
    (b"  ls  4242  1234.567890:   250000 cpu-clock:\n", "'perf script' text"),
    (b"\x7fELF\2\1\1" + bytes(99), "ELF"),
    (gzip.compress(bytes(257) + b"ustar" + bytes(999)), "tar archive"),
    (b"hello\n", "plain text"),
    (b"PERFILE2", "cut short"),
    (b"PERFILE2h" + bytes(200), "header is corrupt")])
def test_what_is_not_a_capture_is_described(content, description):
    Path("input.data").write_bytes(content)
    text = message("input.data", "-o", "out.json")
    assert "input.data" in text and description in text
    assert [path.name for path in Path().iterdir()] == ["input.data"]

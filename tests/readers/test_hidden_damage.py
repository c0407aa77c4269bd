"""Damage after which the records still line up, and so could pass in silence."""
import itertools
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support.capture import ADDR, BASIC, CALLCHAIN, ID, IDENTIFIER, PERIOD, Capture, Event
from support.commands import PDCONV, TESTDATA, THOROUGH, as_json, message, pdconv, samples, tool
from support.perf_file import PerfFile, real_captures, short_name

FAULTS = TESTDATA / "faults"
READ, LOST_SAMPLES, COMPRESSED, PAGE = 8, 13, 81, 4096


def times(*arguments, **options):
    return [sample["timestamp"] for sample in samples(*arguments, **options)]


def hundred_samples(order="<"):
    """With their header they take 64 bytes each, so that a flipped size ends where one does."""
    capture = Capture(order, Event(sample_type=BASIC | CALLCHAIN))
    for time in range(1, 101):
        capture.sample(time, rest=capture.callchain(0x1000))
    return capture


def with_header(capture, record, kind=None, more=0):
    old_kind = int.from_bytes(record[:4], "little" if capture.order == "<" else "big")
    return capture.pack("I", kind or old_kind) + record[4:6] + capture.pack("H", len(record) + more) + record[8:]


def test_a_flipped_size_loses_nothing_and_fools_no_command():
    path = FAULTS / "size-flip.data.gz"
    assert len(samples(path, status=3)) == 1000
    assert "wrong size" in str(as_json("check", path, status=3))
    assert "wrong size" in message("diff", path, path, status=3)


@pytest.mark.parametrize("kind", ["sample", "comm", "mmap", "round", "unknown", "feature"])
@pytest.mark.parametrize("more", [8, 64, 1024])
def test_any_record_that_swallows_others(order, kind, more):
    capture = hundred_samples(order)
    {"sample": lambda: capture.sample(1, rest=capture.callchain()), "comm": lambda: capture.comm("name"),
     "mmap": lambda: capture.mmap("/lib", 4096, 4096), "round": capture.round,
     "unknown": lambda: capture.record(99, b"whatever"),
     "feature": lambda: capture.record(80, capture.words(3) + capture.string("host"))}[kind]()
    capture.records.insert(1, with_header(capture, capture.records.pop(), more=more))
    assert times(capture.save(), status=3) == [1] * (kind == "sample") + list(range(1, 101))


def test_a_sample_may_be_longer_than_the_fields_that_we_know():
    capture = Capture()
    for time in (1, 2, 3):
        capture.sample(time, rest=capture.words(9, 7))
    assert times(capture.save()) == [1, 2, 3]


@pytest.mark.parametrize("bit", range(32))
@pytest.mark.parametrize("index", [0, 50])
def test_a_sample_with_a_flipped_type(bit, index):
    capture = hundred_samples("<>"[bit % 2])
    capture.records[index] = with_header(capture, capture.records[index], kind=9 ^ 1 << bit)
    assert times(capture.save(), status=3) == list(range(1, 101))


@pytest.mark.parametrize("kind, more", [(LOST_SAMPLES, 0), (LOST_SAMPLES, ID), (LOST_SAMPLES, IDENTIFIER),
                                        (READ, IDENTIFIER | ADDR)])
def test_a_sample_with_the_type_and_the_fields_of_another_record(order, kind, more):
    capture = Capture(order, Event(sample_type=BASIC & ~PERIOD | more, ids=[7]))
    for time in range(1, 4):
        capture.sample(time, ip=7, addr=3)
    capture.kernel_record(LOST_SAMPLES, capture.words(5), time=4)
    capture.records[1] = with_header(capture, capture.records[1], kind=kind)
    result = as_json(capture.save(), status=3)
    assert [sample["timestamp"] for sample in result["samples"]] == [1, 2, 3]
    assert result["summary"]["lost_samples"] == 5


def test_a_half_zeroed_sample_is_not_passed_on():
    found = samples(FAULTS / "zeroed-page.data.gz", status=3)
    assert len(found) == 1000 - PAGE // 64 - 1
    assert all(sample["timestamp"] and sample["pid"] for sample in found)


def test_the_second_of_two_joined_files_is_named_if_it_cannot_be_read():
    result = as_json(FAULTS / "two-files.data.gz", status=3)
    assert len(result["samples"]) == 100 and "a second capture starts here" in result["summary"]["warnings"][0]


@pytest.mark.parametrize("first", ["file_bytes", "pipe_bytes"])
@pytest.mark.parametrize("second", ["file_bytes", "pipe_bytes"])
def test_the_advice_on_joined_files_works(first, second):
    head = getattr(hundred_samples(), first)()
    Path("both").write_bytes(both := head + getattr(hundred_samples(">"), second)())
    assert len(samples("-", stdin=both, status=3)) == 100
    assert f"tail -c +{len(head) + 1}" in message("-", stdin=both, status=3)
    tool("sh", "-c", f"tail -c +{len(head) + 1} both >second")
    assert len(samples("second")) == 100


def in_form(form, capture):
    if form in ("file", "pipe"):
        return getattr(capture, f"{form}_bytes")()
    if form == "dump":
        return pdconv(capture.save(), "-f", "records").stdout
    return subprocess.run([form, "-c"], input=capture.file_bytes(), capture_output=True, check=True).stdout


@pytest.mark.parametrize("first, second", [
    *itertools.product(["file", "pipe"], ["gzip", "zstd", "dump"]), ("gzip", "file"), ("zstd", "pipe"),
    ("gzip", "gzip"), ("zstd", "zstd")])
def test_so_it_does_where_they_are_compressed_or_dumps(first, second):
    other = Capture()
    other.sample(777)
    Path("both").write_bytes(in_form(first, hundred_samples()) + in_form(second, other))
    if first == "file":
        assert times("both") == [*range(1, 101), 777]
        return
    assert len(samples("both", status=3)) == 100
    tail, is_of_unpacked = re.search(r"'(tail .*)' gives it( from the unpacked)?", message("both", status=3)).groups()
    tool("sh", "-c", f"{first + ' -d' if is_of_unpacked else 'cat'} <both | {tail} >second")
    assert times("second") == [777]


def test_text_in_a_cut_record_is_no_sign_of_a_copy_made_as_text():
    capture = hundred_samples()
    capture.sample(101, rest=capture.words(8) + b"GET / HTTP/1.1\r\nHost: a\r\n\r\n".ljust(64))
    assert len(samples("-", stdin=capture.pipe_bytes()[:-8], status=3)) == 100


@pytest.mark.parametrize("name", ["x86_64/callgraph", "x86_64/pipe", "ppc64/callgraph"])
def test_a_copy_made_as_text_is_named(name):
    assert "CRLF" in message("-", stdin=(TESTDATA / f"{name}.data").read_bytes().replace(b"\n", b"\r\n"))


@pytest.mark.parametrize("damage", [lambda chunk: chunk[:12] + bytes(len(chunk) - 12), lambda chunk: bytes(len(chunk))],
                         ids=["inside", "whole"])
def test_compressed_records_resume_at_the_next_frame(damage):
    capture = hundred_samples()
    frames = [subprocess.run(["zstd", "-c"], input=b"".join(capture.records[at:at + 20]), capture_output=True,
                             check=True).stdout for at in range(0, 100, 20)]
    capture.records = [capture.framed(COMPRESSED, frame) for frame in frames]
    capture.records[1] = damage(capture.records[1])
    assert times(capture.save(), status=3) == [*range(1, 21), *range(41, 101)]


def identities(path):
    result = subprocess.run([PDCONV, path, "--no-symbols", "-F", "timestamp,tid,ip,period"], capture_output=True)
    assert result.returncode in (0, 2, 3), result.stderr
    return result.returncode, Counter(result.stdout.splitlines())


def damaged_copy(layout, generator):
    data = bytearray(layout.data)
    if generator.randrange(4):
        data[generator.choice(layout.records).offset + generator.randrange(8)] ^= 1 << generator.randrange(8)
    else:
        start = generator.randrange(layout.records[0].offset, layout.records[-1].offset + 1) // PAGE * PAGE
        data[start:start + PAGE] = bytes(len(data[start:start + PAGE]))
    return data


WHOLE = [path for path in real_captures() if path.is_file() and path.with_suffix(".expected.tsv.gz").exists()
         and "killed" not in path.name]


@pytest.mark.parametrize("path", WHOLE, ids=short_name)
def test_no_flip_or_zeroed_page_loses_a_sample_in_silence(path):
    status, whole = identities(path)
    if TESTDATA not in path.parents and (status or not whole):
        pytest.skip("another corpus may have captures that are damaged already, or have no sample")
    assert status == 0 and whole
    layout = PerfFile(path)
    for seed in range(1000 if THOROUGH else 60):
        Path("damaged.data").write_bytes(damaged_copy(layout, random.Random(seed)))
        status, found = identities("damaged.data")
        assert status or found.total() >= whole.total(), f"seed {seed}"

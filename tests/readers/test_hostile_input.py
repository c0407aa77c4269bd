"""A small file must stay cheap, whatever it claims."""
import resource
import subprocess

import pytest
from support.capture import Capture, Event, padded
from support.commands import PDCONV, SANITIZED

pytestmark = pytest.mark.skipif(SANITIZED, reason="the sanitizers change time and memory")

ATTR, EVENT_TYPE, FINISHED_ROUND, FEATURE = 64, 65, 68, 80


def limit_costs():
    resource.setrlimit(resource.RLIMIT_CPU, (3, 3))
    resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))


def cheaply(data, *arguments, status=0):
    result = subprocess.run([PDCONV, *arguments, "-"], input=data, capture_output=True, preexec_fn=limit_costs)
    assert result.returncode == status, result.stderr
    return result.stdout, result.stderr.decode()


def pipe_of_events(count):
    """Returns a capture, for its methods, and the start of a pipe with that many raw events."""
    capture = Capture(attr_size=64)
    return capture, capture.magic() + capture.words(16) + capture.framed(
        ATTR, capture.attr(Event(type=4, config=1))) * count


def test_header_records_that_alternate_with_others():
    capture, start = pipe_of_events(10000)
    groups = capture.framed(FEATURE, capture.words(17) + capture.pack("I", 5000) + bytes(12 * 5000))
    turn = capture.framed(FEATURE, capture.words(15)) + capture.framed(FINISHED_ROUND)
    assert "changes too often" in cheaply(start + groups + turn * 30000)[1]


def test_many_names_for_many_events():
    capture, start = pipe_of_events(16000)
    names = capture.framed(EVENT_TYPE, capture.words(1) + padded("named")) * 30000
    assert cheaply(start + names, "info")[0].count(b"named") == 16000


def test_one_long_name_for_many_events():
    capture, start = pipe_of_events(10000)
    name = capture.framed(EVENT_TYPE, capture.words(1) + padded("x" * 60000))
    assert "too long" in cheaply(start + name, "-f", "perf")[1]


@pytest.mark.parametrize("output", ["perf", "records"])
def test_one_wide_attr_among_many(output):
    capture, start = pipe_of_events(10000)
    data = start + capture.framed(ATTR, capture.pack("II", 0, 65000) + b"\1".rjust(64992, b"\0"))
    assert "limit of 16 MiB" in cheaply(data, "-f", output, status=2)[1]
    cheaply(data, "-f", output, "--compat")


@pytest.mark.parametrize("output", ["json", "perf", "records"])
def test_a_feature_of_very_many_empty_entries(output):
    capture = Capture()
    capture.sample(1)
    capture.features[28] = capture.pack("I", 2 * 10**6) + bytes(8 * 2 * 10**6)
    assert "cpu_pmu_caps, which goes past the limit" in cheaply(capture.file_bytes(), "-f", output)[1]


@pytest.mark.parametrize("element", [b"{}", b"[]", b"1", b'{"a":1}', b"{}\n"])
def test_a_line_of_a_dump_with_very_many_values(element):
    dump = b'{"type":"header","pdconv-records":1,"byte_order":"little"}\n{"x":[' + (element + b",") * 2100000
    assert "line 2: it has more values than the limit" in cheaply(dump, status=2)[1]

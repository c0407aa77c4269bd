"""A small file must stay cheap, whatever it claims."""
import gzip
import json
import resource
import subprocess
from pathlib import Path

import pytest
from support.baseline import save, saved_profile
from support.capture import CALLCHAIN, IDENTIFIER, RAW, TID, USER, Capture, Event, padded
from support.commands import PDCONV, SANITIZED, TESTDATA

KSYMBOL, ATTR, EVENT_TYPE, BUILD_ID, FINISHED_ROUND, FEATURE, COMPRESSED = 17, 64, 65, 67, 68, 80, 81
PAST_THE_BUDGET = "more memory than its budget of 32 MiB"
BUDGET = ("--memory-budget", "32M")


def cheaply(data, *arguments, status=0, seconds=3):
    """The sanitizers change time and memory, so under them only the outcome counts."""
    def limit_costs():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))

    result = subprocess.run([PDCONV, *arguments, "-"], input=data, capture_output=True,
                            preexec_fn=None if SANITIZED else limit_costs)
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


def build_ids(capture):
    for number in range(250000):
        capture.record(BUILD_ID, capture.pack("i24s", -1, b"x" * 20) + padded(f"/{number}"), USER)


def kernel_symbols(capture):
    for number in range(400000):
        capture.record(KSYMBOL, capture.pack("QIHH", 4096, 8, 1, 0) + padded(str(number)))


def copied_maps(capture):
    for number in range(2000):
        capture.mmap("/lib", number << 12, 4096)
    for pid in range(2, 200000):
        capture.fork(pid, parent=1)
        capture.mmap("/lib", (1000 << 12) + 8, 4096, pid=pid)


def long_names(capture):
    for number in range(1020):
        capture.comm(str(number) + "\1" * 65000)
        capture.sample(0, rest=capture.callchain())


def stacks(capture):
    frames = capture.words(*[7] * 7999)
    for number in range(1000):
        capture.sample(0, rest=capture.words(8000) + frames + capture.words(number))


def one_large_feature(capture):
    capture.round()
    capture.features[200] = bytes(40 << 20)


@pytest.mark.parametrize("fill, output", [(build_ids, "json"), (kernel_symbols, "csv"), (copied_maps, "csv"),
                                          (long_names, "csv"), (stacks, "pprof"), (one_large_feature, "perf")])
def test_a_small_file_of_very_many_things(fill, output):
    capture = Capture("<", Event(sample_type=TID | CALLCHAIN, flags={}))
    fill(capture)
    packed = gzip.compress(capture.file_bytes(), 4)
    assert PAST_THE_BUDGET in cheaply(packed, *BUDGET, "-f", output, status=2, seconds=10)[1]


def test_the_budget_can_be_raised_and_does_not_depend_on_compression():
    capture = Capture()
    capture.sample(1)
    capture.features[200] = bytes(20 << 20)
    packed = gzip.compress(capture.file_bytes())
    for data in (packed, capture.file_bytes()):
        assert "pass a larger --memory-budget" in cheaply(data, "--memory-budget", "16M", status=2)[1]
        assert cheaply(data, "--memory-budget", "100M", "-F", "ip")[0] == b'{"ip":"0x1000"}\n'
        assert cheaply(data, "-F", "ip")[0] == b'{"ip":"0x1000"}\n'


def test_one_long_format_for_many_events():
    capture = Capture("<", *(Event(type=2, config=1, sample_type=IDENTIFIER | RAW, ids=[n]) for n in range(1, 1000)))
    capture.round()
    text = b"name: a\nID: 1\nformat:\n" + b"\n" * 60000
    capture.features[1] = (b"\x17\x08Dtracing0.6\0\0\x08" + capture.pack("I", 4096) + bytes(18)
                           + capture.pack("IQ", 1, len(text)) + text + bytes(4))
    assert len(json.loads(cheaply(capture.file_bytes(), *BUDGET, "-f", "json")[0])["events"]) == 999


def test_a_very_long_text_in_a_feature():
    capture = Capture()
    capture.sample(1)
    capture.features[3] = capture.string("\1" * 10**7)
    assert "hostname, which goes past the limit" in cheaply(capture.file_bytes(), "-f", "records")[1]


def test_a_kallsyms_that_expands():
    Path("kallsyms.gz").write_bytes(gzip.compress(b"1 t a\n" * 10**6) * 100)
    capture = (TESTDATA / "s390x/zstd.data").read_bytes()
    assert "limit of 32 times" in cheaply(capture, "--kallsyms", "kallsyms.gz", status=2)[1]


@pytest.mark.parametrize("place", ['"headers": {', '"rows": [{'])
def test_a_saved_report_with_very_many_values(place):
    text = json.dumps(saved_profile({"f": 1}))
    Path("new.json").write_text(text)
    packed = gzip.compress(text.replace(place, place + '"x": [' + '"",' * 3900000 + '""], ').encode())
    assert PAST_THE_BUDGET in cheaply(packed, "diff", *BUDGET, "new.json", status=2)[1]


def test_the_longest_saved_report_opens_however_well_it_compresses():
    report = saved_profile({f"f{number}": 1 for number in range(249000)})
    Path("base.json.gz").write_bytes(gzip.compress(json.dumps(report).encode(), 4))
    new = save("new.json", saved_profile({"f1": 1})).read_bytes()
    output = cheaply(new, "diff", "-f", "json", "base.json.gz", seconds=20)[0]
    assert json.loads(output)["summary"]["totals"][0]["base"] == 249000 * 1000


def test_what_is_freed_after_each_line_of_a_dump_does_not_add_up():
    capture = Capture("<", Event(sample_type=TID | RAW))
    for _ in range(5000):
        capture.sample(0, rest=capture.pack("II", 4, 7))
    dump = cheaply(capture.file_bytes(), "-f", "records")[0]
    assert cheaply(gzip.compress(dump), "-F", "pid")[0] == b'{"pid":1}\n' * 5000


def test_compressed_records_in_a_compressed_file():
    capture = Capture()
    plain = capture.framed(99, bytes(1000)) * 10
    frame = subprocess.run(["zstd", "-c"], input=plain, capture_output=True, check=True).stdout
    capture.records = [capture.framed(COMPRESSED, frame * 1000)] * 100
    assert "limit of 32768 times" in cheaply(gzip.compress(capture.pipe_bytes()), status=2)[1]


def test_a_very_long_line_of_a_dump():
    dump = b'{"type":"header","pdconv-records":1,"byte_order":"little"}\n{"x":"' + b"1" * (50 << 20) + b'"}'
    assert PAST_THE_BUDGET in cheaply(gzip.compress(dump), *BUDGET, status=2)[1]

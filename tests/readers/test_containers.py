"""The same records in every wrapping give the same samples."""
import gzip
import os
import subprocess
from pathlib import Path
from time import sleep

import pytest
from support.capture import BASIC, ID, PRECISE_IP, SAMPLE_ID_ALL, Capture, Event, padded
from support.commands import PDCONV, TESTDATA, as_json, message, pdconv, samples, tool
from support.perf_file import AUXTRACE, PerfFile

TIMES = list(range(10, 210))


def simple(order, *events, **options):
    capture = Capture(order, *events, **options)
    capture.comm("worker", pid=7)
    for time in TIMES:
        capture.sample(time, ip=0x1000 + time, pid=7, tid=7, cpu=3)
    return capture


def expect_simple(found):
    assert [(s["timestamp"], s["ip"], s["comm"], s["pid"], s["cpu"]) for s in found] == [
        (time, hex(0x1000 + time), "worker", 7, 3) for time in TIMES]


def zstd(data):
    Path("plain").write_bytes(data)
    tool("zstd", "-qf", "--no-check", "plain")
    return Path("plain.zst").read_bytes()


@pytest.mark.parametrize("wrap", [bytes, gzip.compress, zstd], ids=["plain", "gzip", "zstd"])
@pytest.mark.parametrize("mode", ["file_bytes", "pipe_bytes"])
def test_as_a_file_and_on_standard_input(order, mode, wrap):
    data = wrap(getattr(simple(order), mode)())
    Path("any-name.txt").write_bytes(data)
    expect_simple(samples("any-name.txt"))
    expect_simple(samples("-", stdin=data))


def test_zstd_with_a_long_window():
    Path("plain").write_bytes(simple("<").pipe_bytes())
    tool("sh", "-c", "zstd -q --long=30 <plain >long.zst")
    expect_simple(samples("long.zst"))


@pytest.mark.parametrize("magic", [0x184d2a50, 0x184d2a5e])
def test_zstd_with_skippable_frames(magic):
    capture = simple("<")
    data, skippable = capture.file_bytes(), capture.pack("II", magic, 5) + b"notes"
    expect_simple(samples("-", stdin=skippable + zstd(data[:999]) + skippable + zstd(data[999:]) + skippable))


@pytest.mark.parametrize("wrap", [bytes, gzip.compress, zstd], ids=["plain", "gzip", "zstd"])
@pytest.mark.parametrize("padding", [1, 511, 200000])
def test_a_file_padded_with_zeros(wrap, padding):
    expect_simple(samples("-", stdin=wrap(simple("<").file_bytes()) + bytes(padding)))


def test_zeros_between_gzip_members_are_no_padding():
    data = simple("<").pipe_bytes()
    assert "data follows zeros" in message("-", stdin=gzip.compress(data) + bytes(99) + gzip.compress(data), status=3)


def test_what_perf_compresses_best_is_read():
    """2,150 times, and here gzipped as well."""
    assert len(samples(TESTDATA / "x86_64/long-dumps.data.gz", "--no-symbols")) == 1762


def test_pipes_that_do_not_block():
    capture = simple("<")
    capture.records += capture.records[-1:] * 5000
    (source, feed), (drain, sink) = os.pipe2(0), os.pipe2(0)
    os.set_blocking(source, False)
    os.set_blocking(sink, False)
    process = subprocess.Popen([PDCONV, "-"], stdin=source, stdout=sink)
    os.close(source)
    os.close(sink)
    with open(feed, "wb") as writing, open(drain, "rb") as reading:
        sleep(0.1)
        writing.write(capture.pipe_bytes())
        writing.close()
        sleep(0.1)
        assert reading.read().count(b"\n") == len(TIMES) + 5000
    assert process.wait() == 0


def test_gzip_in_several_members():
    data = simple("<").file_bytes()
    expect_simple(samples("-", stdin=gzip.compress(data[:1000]) + gzip.compress(data[1000:])))


@pytest.mark.parametrize("mode", ["file_bytes", "pipe_bytes"])
def test_the_old_magic(order, mode):
    result = as_json("-", stdin=b"PERFFILE" + getattr(simple(order, attr_size=72), mode)()[8:])
    expect_simple(result["samples"])
    assert result["headers"]["header-version"] == 0


@pytest.mark.parametrize("size", [64, 72, 80, 96, 104, 112, 136, 144, 200])
@pytest.mark.parametrize("as_pipe", [False, True])
def test_attrs_shorter_and_longer_than_we_know(order, size, as_pipe):
    expect_simple(samples(simple(order, attr_size=size).save(as_pipe=as_pipe)))


@pytest.mark.parametrize("precision", [0, 1, 2, 3])
def test_precise_ip_keeps_its_value(order, precision):
    capture = simple(order, Event(flags={SAMPLE_ID_ALL: 1, PRECISE_IP: precision}))
    event = as_json("info", capture.save())["events"][0]
    assert (event["precise_ip"], event["sample_id_all"]) == (precision, True)


@pytest.mark.parametrize("kind", [81, 83])
def test_records_straddle_compressed_chunks(order, kind):
    capture = simple(order)
    stream, capture.records = zstd(b"".join(capture.records)), []
    for at in range(0, len(stream), 101):
        chunk = stream[at:at + 101]
        capture.record(kind, chunk if kind == 81 else capture.words(len(chunk)) + padded(chunk))
        capture.round()
    expect_simple(samples(capture.save()))


def as_directory(capture):
    comm, *records = capture.records
    capture.records, capture.features[24] = [comm], capture.words(1)
    Path("threads").mkdir()
    capture.save("threads/data")
    for part in range(12):
        Path(f"threads/data.{part}").write_bytes(b"".join(records[part::12]))
    return Path("threads")


def test_a_directory_is_merged_by_time(order):
    expect_simple(samples(as_directory(simple(order))))


def test_a_missing_part_of_a_directory_is_damage():
    directory = as_directory(simple("<"))
    (directory / "data.4").unlink()
    assert "data.4 is missing" in message(directory, status=3)


def test_the_head_of_a_directory_alone_is_incomplete():
    assert "pass the whole directory" in message(as_directory(simple("<")) / "data", "--quiet", status=3)


def test_a_file_that_has_the_samples_of_a_directory_is_whole():
    capture = simple("<")
    capture.features[24] = capture.words(1)
    assert message(capture.save(), "--no-symbols", status=0) == ""


def test_a_trace_that_follows_its_record_is_stepped_over(order):
    capture = simple(order)
    trace = b"".join(capture.records[1:3])  # bytes that would pass for samples
    capture.records.insert(5, capture.framed(71, capture.words(len(trace), 0, 0, 0, 0)) + trace)
    expect_simple(samples(capture.save()))


def test_simpleperf_long_and_split_records():
    capture = simple("<")
    long_record = capture.pack("IHH", 32778, 1, 8) + bytes(65536)
    last = capture.records.pop()
    capture.records += [long_record, capture.framed(32772, last[:16]), capture.framed(32772, last[16:]),
                        capture.framed(32773)]
    expect_simple(samples(capture.save()))


def test_simpleperf_splits_records_before_it_compresses_them():
    capture = simple("<")
    last = capture.records.pop()
    capture.records += [capture.framed(32772, last[:16]), capture.framed(32772, last[16:]), capture.framed(32773)]
    capture.records = [capture.framed(81, zstd(b"".join(capture.records)))]
    expect_simple(samples(capture.save()))


def test_a_long_simpleperf_record_is_written_in_pieces():
    capture = simple("<")
    capture.records.append(capture.pack("IHH", 32778, 2, 8) + bytes(range(256)) * 512)
    pdconv(capture.save(), "-o", "out.data")
    output = PerfFile("out.data")
    assert b"".join(piece.body for piece in output.of_kind(32772)) == capture.records[-1]
    assert len(output.of_kind(32773)) == 1 and max(len(record.body) for record in output.records) <= 65527
    pdconv("out.data", "-o", "again.data")
    assert Path("again.data").read_bytes() == output.data


@pytest.mark.parametrize("is_compressed", [False, True])
def test_simpleperf_keeps_its_first_names_in_a_feature(is_compressed):
    capture = simple("<")
    comm, *rest = capture.records
    if is_compressed:
        comm, rest = capture.framed(81, zstd(comm)), [capture.framed(81, zstd(b"".join(rest)))]
    capture.features[134], capture.records = comm, rest
    expect_simple(samples(capture.save()))
    pdconv("capture.data", "-o", "out.data")
    pdconv("out.data", "-o", "again.data")
    assert len(PerfFile("again.data").of_kind(3)) == 1


@pytest.mark.parametrize("is_simpleperf", [False, True])
def test_only_simpleperf_compresses_its_traces(is_simpleperf):
    capture = simple("<")
    traces = [bytes(range(256)) * 1000, b"short"]
    for packed in map(zstd, traces):
        capture.records.append(capture.framed(AUXTRACE, capture.words(len(packed), 0, 0, 0, 0)) + packed)
    if is_simpleperf:
        capture.features[129] = b"simpleperf_version\0one\0"
    pdconv(capture.save(), "-o", "out.data")
    assert [record.payload for record in PerfFile("out.data").of_kind(AUXTRACE)] == (
        traces if is_simpleperf else list(map(zstd, traces)))


@pytest.mark.parametrize("kind", [AUXTRACE, 81, 83])
def test_what_no_recorder_compresses_is_damage(kind):
    capture = simple("<")
    capture.record(81, zstd(capture.framed(kind, capture.words(8, 0, 0, 0, 0))))
    pdconv(capture.save(), "-o", "out.data", status=3)
    expect_simple(samples("out.data"))


def test_simpleperf_adds_ids_later():
    capture = Capture("<", Event("a", BASIC | ID, ids=[1]), Event("b", BASIC | ID, ids=[2]))
    capture.record(32774, capture.words(1, 1, 9))
    capture.record(9, capture.words(0x1000, 0, 5, 9, 0, 1))
    assert [s["event"] for s in samples(capture.save())] == ["b"]


@pytest.mark.parametrize("kind", [40, 63, 99, 1000, 0x12345678])
def test_unknown_record_types(order, kind):
    capture = simple(order)
    capture.records.insert(9, capture.framed(kind, bytes(20)))
    result = as_json(capture.save())
    expect_simple(result["samples"])
    assert result["summary"]["unknown_records"] == 1


def test_a_vendors_private_use_of_later_types():
    capture = simple(">")
    private = [capture.framed(kind, capture.string("private")) for kind in range(69, 81)]
    data = capture.pipe_bytes()
    expect_simple(samples("-", stdin=data[:16] + b"".join(private) + data[16:]))


@pytest.mark.parametrize("kind, config, name", [
    (0, 1, "instructions"), (1, 2, "page-faults"), (3, 0x10002, "LLC-load-misses"), (4, 0x1c2, "raw 0x1c2")])
def test_events_without_stored_names(kind, config, name):
    capture = simple("<", Event(type=kind, config=config))
    capture.features[12] = capture.pack("II", 0, 128)
    assert samples(capture.save())[0]["event"] == name


def test_every_kind_of_feature(order):
    capture = simple(order)
    text, pack = capture.string, capture.pack
    capture.features.update({
        7: pack("II", 2, 1), 10: capture.words(4096), 11: pack("I", 2) + text("perf") + text("record"),
        13: pack("I", 1) + text("0-1") + pack("I", 1) + text("0") + pack("4i", 0, 0, 1, 0),
        14: pack("IIQQ", 1, 0, 100, 50) + text("0-1"), 16: pack("II", 1, 4) + text("cpu"),
        20: pack("6I", 1, 1, 2, 64, 512, 8) + text("Data") + text("256K") + text("0"),
        22: capture.words(1, 1 << 27, 1, 0, 2, 2, 3), 29: pack("IIQQ", 1, 1, 86400 * 10**9, 5),
        31: pack("II", 1, 1) + text("branches") + text("32") + text("cpu"), 33: pack("II", 62, 0)})
    capture.build_id("/bin/x", "aabbccdd")
    expected = {
        "nrcpus-avail": 2, "nrcpus-online": 1, "total-memory-kb": 4096, "cmdline": ["perf", "record"],
        "cpu-topology": [{"core": 0, "socket": 0}, {"core": 1, "socket": 0}],
        "numa-nodes": [{"node": 0, "total_kb": 100, "free_kb": 50, "cpus": "0-1"}],
        "pmu-mappings": [{"type": 4, "name": "cpu"}],
        "caches": [{"level": 2, "line_size": 64, "sets": 512, "ways": 8, "type": "Data", "size": "256K",
                    "cpus": "0"}],
        "memory-nodes": [{"node": 0, "size": 2, "bits": 2, "blocks": ["0x3"]}],
        "clockid": 1, "clock-time": 5, "captured-on": "1970-01-02T00:00:00Z", "elf-machine": 62,
        "pmu-caps": [{"caps": [{"name": "branches", "value": "32"}], "pmu": "cpu"}],
        "build-ids": [{"path": "/bin/x", "build_id": "aabbccdd", "cpumode": "user"}]}
    for as_pipe in (False, True):
        headers = as_json("info", capture.save(as_pipe=as_pipe))["headers"]
        assert {key: headers[key] for key in expected} == expected

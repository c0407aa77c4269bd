"""perf reads what we write. S390X_ROOT, which 'make test-s390x' sets, makes it a big-endian perf."""
import csv
import gzip
import json
import os
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from support.capture import BASIC, CALLCHAIN, CONTEXT_USER, IDENTIFIER, Capture, Event
from support.commands import PDCONV, TESTDATA, as_json, need_perf, pdconv, samples, symbol_options
from support.perf_file import PerfFile, real_captures, short_name

ROOT = os.environ.get("S390X_ROOT")
PERF = ["qemu-s390x-static", "-L", ROOT, f"{ROOT}/usr/bin/perf"] if ROOT else ["perf"]
NATIVE = ["--endian", "big" if ROOT else "little"]
pytestmark = pytest.mark.skipif(not shutil.which(PERF[0]), reason=f"{PERF[0]} is not installed")


def table_of(capture):
    return capture.with_name(capture.name.replace(".data", ".expected.tsv.gz"))


def perf(*arguments, stdin=b""):
    result = subprocess.run([*PERF, *map(str, arguments)], input=stdin, capture_output=True)
    assert result.returncode == 0, result.stderr.decode(errors="replace")
    return result.stdout.decode(errors="replace") + result.stderr.decode(errors="replace") * (arguments[0] == "stat")


def write(capture, *options):
    result = subprocess.run([PDCONV, capture, "--compat", *NATIVE, *options], capture_output=True)
    assert result.returncode in (0, 3), result.stderr
    return result.stdout


def expected_lines(capture, fields):
    with gzip.open(table_of(capture), "rt", errors="replace") as text:
        return sorted([f"{row['pid']}/{row['tid']}"]
                      + ["[%03d]" % int(row["cpu"])] * ("cpu" in fields)
                      + ["%d.%09d:" % divmod(int(row["timestamp"]), 10**9)] * ("time" in fields)
                      + [row["period"]] * ("period" in fields)
                      + [row.get("ip", "")[2:]] * ("ip" in fields)
                      for row in csv.DictReader(text, delimiter="\t", quoting=csv.QUOTE_NONE))


def script(path, fields, stdin=b""):
    output = perf("script", "--force", "--no-itrace", "--ns", "-G", "-i", path,
                  "-F", ",".join(["pid", "tid", *fields]), stdin=stdin)
    return sorted(line.split() for line in output.splitlines())


def shared_fields(capture):
    """Those that the table and every event have."""
    with gzip.open(table_of(capture)) as text:
        fields = {"cpu", "time", "period"} | {"ip"} & set(text.readline().decode().split())
    info = json.loads(subprocess.run([PDCONV, "info", capture, "-f", "json", "--no-symbols"],
                                     capture_output=True).stdout)
    return fields.intersection(*(event["sample_fields"] for event in info["events"]))


@pytest.mark.parametrize("capture", [c for c in real_captures() if table_of(c).exists()], ids=short_name)
def test_perf_finds_the_samples_that_the_recording_machine_did(capture):
    write(capture, "-o", "out.data")
    fields = shared_fields(capture)
    assert script("out.data", fields) == expected_lines(capture, fields)


@pytest.mark.parametrize("name", ["s390x/group", "ppc32/tracepoints", "s390x/dwarf"])
@pytest.mark.parametrize("options", [["-z"], ["-f", "perf"], ["-f", "perf", "-z"]], ids=" ".join)
def test_perf_reads_pipes_and_compressed_records(name, options):
    capture = TESTDATA / f"{name}.data"
    is_pipe = "-f" in options
    piped = write(capture, *options, *([] if is_pipe else ["-o", "out.data"]))
    fields = shared_fields(capture)
    assert script("-" if is_pipe else "out.data", fields, piped) == expected_lines(capture, fields)


def test_perf_does_not_take_the_ids_in_a_pipe_for_the_end_of_the_attr():
    """As branch_sample_type, the second id would promise a call stack that is not there."""
    capture = Capture("<", Event(sample_type=BASIC | CALLCHAIN | IDENTIFIER, ids=[2048, 2049]))
    capture.sample(1, 0x1010, rest=capture.callchain(CONTEXT_USER, 0x1010, 0x2020))
    frames = perf("script", "-i", "-", "-F", "ip,sym", stdin=write(capture.save(), "-f", "perf"))
    assert frames.split() == ["1010", "[unknown]", "2020", "[unknown]"]


def test_perf_works_out_the_same_periods_from_rebased_counters():
    capture = TESTDATA / "s390x/group.data"
    fields = shared_fields(capture)
    every = expected_lines(capture, fields)
    times = sorted(line[1] for line in every)
    first, last = times[len(times) // 3], times[len(times) // 2]
    write(capture, "--time", f"{first[:-1]},{last[:-1]}", "-o", "cut.data")
    assert script("cut.data", fields) == [line for line in every if first <= line[1] <= last]


def test_perf_reads_the_features():
    write(TESTDATA / "ppc32/callgraph.data", "-o", "out.data")
    header = perf("report", "--force", "--header-only", "-i", "out.data")
    for fact in ("hostname : demo", "arch : ppc", "nrcpus online : 4", "name = cpu-clock"):
        assert fact in header
    build_id = as_json("info", TESTDATA / "ppc32/callgraph.data")["headers"]["build-ids"][1]
    assert f"{build_id['build_id']} {build_id['path']}" in perf("buildid-list", "--force", "-i", "out.data")


def run_every_command(path):
    """Returns the time of each sample, on which all agree."""
    def times(name):
        return perf("script", "--force", "--no-itrace", "--ns", "-F", "time", "-i", name).split()

    assert "Samples" in perf("report", "--force", "--stdio", "-i", path)
    perf("buildid-list", "--force", "-i", path)
    for options in ["-b"], []:
        perf("inject", "--force", *options, "-i", path, "-o", "injected.data")
        assert times("injected.data") == times(path)
    return times(path)


@pytest.mark.parametrize("options", [[], ["-z"], ["--embed-symbols"]], ids=" ".join)
def test_perf_commands_take_our_files_and_inject_keeps_our_features(options):
    capture = TESTDATA / "ppc64/callgraph.data"
    pdconv(capture, *NATIVE, *symbol_options("ppc64"), *options, "-o", "out.data")
    assert sorted(run_every_command("out.data")) == sorted(line[1] for line in expected_lines(capture, ["time"]))
    assert as_json("info", "injected.data")["headers"]["origin"]["byte_order"] == "big"
    if "--embed-symbols" in options:
        assert "hot_checksum" in {sample.get("symbol") for sample in samples("injected.data")}


@pytest.mark.parametrize("name", ["s390x/callgraph.data", "ppc32/tracepoints.data", "made/from-the-future.data"])
def test_each_record_of_a_pipe_is_aligned_as_the_newest_perf_demands(name):
    piped, at = write(TESTDATA / name, "-f", "perf"), 16
    while at < len(piped):
        kind, _, size, payload = struct.unpack_from("<>"[bool(ROOT)] + "IHHI", piped + bytes(4), at)
        assert size % 8 == 0
        at += size + payload * (kind == 66)
    assert at == len(piped)


def test_an_old_perfs_list_of_cpus_is_aligned_too():
    capture = Capture()
    capture.record(74, capture.pack("6H", 0, 4, 0, 1, 2, 3))
    capture.sample(10**9)
    write(capture.save(), "-o", "out.data")
    assert [len(record.body) for record in PerfFile("out.data").of_kind(74)] == [16]
    assert run_every_command("out.data") == ["1.000000000:"]


@pytest.mark.parametrize("numbers, options", [(range(32, 128), []), (range(32, 240), ["--compat"])])
def test_perf_commands_take_a_file_with_features_that_they_do_not_know(numbers, options):
    capture = Capture(">" if ROOT else "<")
    capture.sample(10**9)
    capture.features.update({number: bytes(8) for number in numbers if number != 134})
    pdconv(capture.save(as_pipe=True), *NATIVE, *options, "-o", "out.data")
    assert run_every_command("out.data") == ["1.000000000:"]


def test_perf_commands_take_what_we_record():
    need_perf()
    pdconv("record", "-e", "page-faults", "-c", "1", "-g", "-o", "out.data", "--", "true")
    assert len(run_every_command("out.data")) == len(samples("out.data")) > 10


@pytest.mark.parametrize("name, last_cpu", [("ppc32/stat-interval", 0), ("s390x/stat-sparse", 2)])
def test_perf_reads_counts(name, last_cpu):
    if last_cpu >= (os.cpu_count() or 1) and perf("version").startswith("perf version 7"):
        pytest.skip("this perf refuses the counts of a CPU that its host lacks")
    write(TESTDATA / f"{name}.data", "-o", "out.data")
    assert "task-clock" in perf("stat", "report", "-i", "out.data")


def test_perf_takes_a_file_from_the_future_only_with_compat():
    capture = TESTDATA / "made/from-the-future.data"
    assert "--compat" in pdconv(capture, "-o", "whole.data").stderr.decode()
    write(capture, "-o", "out.data")
    assert len(script("out.data", [])) == 3


@pytest.mark.parametrize("name, right", [("old-all-be", "1810"), ("old-cycacc-le", "10"),
                                         ("fixed-retstack-le", "1000"), ("v1-be", "810")])
def test_perf_shows_the_repaired_register(name, right):
    write(TESTDATA / f"made/etm4-{name}.data", "-o", "out.data")
    dump = perf("report", "--force", "-D", "-i", Path("out.data"))
    if "TRCCONFIGR" not in dump:
        pytest.skip("this perf was built without CoreSight support")
    assert [line.split()[1] for line in dump.splitlines() if "TRCCONFIGR" in line] == [right] * 4

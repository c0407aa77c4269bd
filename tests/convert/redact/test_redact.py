"""--redact: a marker that is planted in a capture is in no output."""
import base64
import gzip
import io
import json
import os
import re
import shutil
import struct
import subprocess
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from support import capture as c
from support.capture import BASIC, Capture, Event
from support.commands import (PDCONV, ROOT, TESTDATA, as_json, compile_program, message, need_perf, pdconv, samples,
                              tool)
from support.exports import bundled
from support.hardware_traces import known
from support.page import Program
from support.parquet import Parquet

MARKER = "s3cr3t"
PROGRAM = """
#include <string.h>
static __attribute__((noinline)) void NAME(volatile char *text)
{
    for (long i = 0; i < 15000000; i++)
        text[i % 64] += 0;
}
int main(int argc, char **argv)
{
    char text[64];

    strcpy(text, "s3cr3t-on-the-stack");
    NAME(text);
    return 0;
}
"""


def formats_of(command):
    listing = pdconv(command, "--help").stdout.decode().partition("Formats:")[2].split("\n\n")[0]
    return re.findall(r"^  (\w+)", listing, re.M)


def unpacked(data):
    if data.startswith(b"PAR1"):
        table = Parquet(data)
        return data + repr((table.columns, table.metadata)).encode()
    if data.startswith(b"PK"):
        book = zipfile.ZipFile(io.BytesIO(data))
        return b"".join(map(book.read, book.namelist()))
    if data.startswith(b"\x1f\x8b"):
        return gzip.decompress(data)
    return data + b"".join(gzip.decompress(base64.b64decode(text)) for text in re.findall(rb"H4sI[\w+/]{20,}=*", data))


def markers_in(data):
    text = unpacked(data)
    return set(re.findall(rb"s3cr3t[\w-]*", text) + re.findall(MARKER.encode().hex().encode(), text))


def records(*arguments):
    return [json.loads(line) for line in pdconv(*arguments, "-f", "records").stdout.splitlines()]


def profile(*arguments):
    """Each stack of each event and thread name, with its cost."""
    costs = Counter()
    for sample in samples(*arguments):
        stack = tuple((frame["ip"], frame.get("symbol"), frame.get("dso")) for frame in sample["callchain"])
        costs[sample["event"], sample["comm"], stack] += sample["period"]
    assert costs
    return costs, as_json("report", *arguments)["rows"]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    need_perf()
    folder = tmp_path_factory.mktemp("recording") / "s3cr3t-folder"
    folder.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("HOME", str(folder))
        app = compile_program("app", PROGRAM, "-g", "-O1", "-DNAME=work")
        other = compile_program("s3cr3t-process", PROGRAM, "-g", "-O1", "-DNAME=s3cr3t_function")
        result = subprocess.run(["perf", "record", "-q", "-e", "cpu-clock/freq=1000/", "-e", "sched:sched_process_exec",
                                 "-e", "sched:sched_switch", "--call-graph", "dwarf,2048", "--switch-events",
                                 "-k", "monotonic", "-o", "perf.data", "sh", "-c",
                                 f"{other} & {app} --token=s3cr3t-argument; wait"],
                                capture_output=True)
    if result.returncode:
        pytest.skip("perf cannot record tracepoints here")
    data, host = (folder / "perf.data").read_bytes(), c.padded(os.uname().nodename, 64)
    length = struct.pack("I", len(host))
    (folder / "perf.data").write_bytes(data.replace(length + host, length + b"s3cr3t-host".ljust(len(host), b"\0"), 1))
    return [folder / "perf.data", "--buildid-dir", folder / ".debug", "--comm", "app"]


def test_the_markers_are_there_without_it(recording):
    found = markers_in(pdconv(*recording, "--embed-symbols", "-f", "perf").stdout)
    assert {b"s3cr3t-host", b"s3cr3t-folder", b"s3cr3t-process"} <= found
    # perf 7.2 does not record its arguments.
    assert (b"s3cr3t-argument" in found) == ("--token" in tool("perf", "report", "--header-only", "-i", recording[0]))
    assert b"s3cr3t-on-the-stack" in markers_in(pdconv(*recording, "-f", "perf").stdout)
    assert any(MARKER in sample.get("fields", {}).get("filename", "") for sample in samples(*recording))


@pytest.mark.parametrize("command", ["convert", "report", "info", "diff"])
def test_no_output_has_a_marker(recording, command):
    inputs = recording[:1] * (command == "diff") + recording
    written = []
    for name in formats_of(command):
        result = subprocess.run([PDCONV, command, *inputs, "--redact", "--srcline", "--inline", "-f", name],
                                capture_output=True)
        if result.returncode == 0:
            written.append(name)
            assert result.stdout and not markers_in(result.stdout), name
        else:
            assert re.search(rb"holds one table|needs a pdconv built with", result.stderr), result.stderr
    assert "json" in written and len(written) > 3


def test_no_field_has_a_marker(recording):
    fields = message(recording[0], "--fields", "?").partition("there are ")[2].split()
    assert {"dso_path", "file", "user_stack", "trace"} <= set(fields)
    output = pdconv(*recording, "--redact", "--srcline", "--fields", ",".join(fields)).stdout
    assert b'"file":"app.c"' in output and b'"dso_path":"/app"' in output and b"regs_user" not in output
    assert not markers_in(output)


def test_the_profile_is_unchanged_and_perf_reads_it(recording):
    assert message(*recording, "--redact", "-o", "shared.data", status=0).count("redacted: removed the host name") == 1
    expected = profile(*recording)
    assert any([frame[1] for frame in stack[:2]] == ["work", "main"] for _, _, stack in expected[0])
    assert profile("shared.data") == profile(*recording, "--redact") == expected
    shutil.copytree(recording[2], ".debug", symlinks=True)
    lines = tool("perf", "script", "-i", "shared.data", "-G", "-F", "comm,event,ip,sym").splitlines()
    assert len(lines) == len(samples(*recording)) and any(line.endswith(" work") for line in lines)
    assert "sched_process_exec: filename= pid=" in tool("perf", "script", "-i", "shared.data")


@pytest.mark.parametrize("name, options", [
    ("s390x/dwarf", []), ("s390x/group", []), ("ppc64/callgraph", []), ("ppc32/tracepoints", []),
    ("s390x/threads", ["--time", "+0.05,"]), ("ppc32/callgraph", ["--dso", "[kernel.kallsyms]"])])
def test_foreign_profiles_are_unchanged(name, options):
    pdconv(*bundled(name), *options, "--redact", "-o", "shared.data")
    assert profile("shared.data") == profile(*bundled(name), *options)


def test_a_tracepoint_keeps_its_numbers():
    before, after = (samples(*bundled("ppc32/tracepoints"), *options) for options in ([], ["--redact"]))
    texts = {"prev_comm", "next_comm", "parent_comm", "child_comm", "filename"}
    assert any(sample["fields"].get("prev_comm") for sample in before)
    assert [sample["fields"] for sample in after] == [
        {key: "" if key in texts and not value.startswith("0x") else value
         for key, value in sample["fields"].items()}
        for sample in before]


def test_what_is_not_understood_is_removed(order):
    everything = BASIC | c.RAW | c.REGS_USER | c.STACK_USER | c.REGS_INTR | c.AUX | c.CGROUP | 1 << 40
    capture, secret = Capture(order, Event(sample_type=everything, regs_user=1, regs_intr=1)), b"s3cr3t!!"
    capture.features.update({200: secret, 26: secret, 4: capture.string("1.0") + secret})
    capture.record(200, secret)
    capture.kernel_record(19, capture.words(7) + c.padded("/s3cr3t.slice"))
    capture.kernel_record(20, capture.words(1) + capture.pack("HH", 8, 4) + secret + bytes(4))
    capture.kernel_record(3, capture.pack("ii", 1, 1) + b"app\0s3cr" + secret)
    register = capture.words(2) + secret
    capture.sample(1, rest=capture.pack("I", 12) + secret + bytes(4) + register + capture.words(8) + secret +
                   capture.words(8) + register + capture.words(7, 8) + secret + secret)
    assert pdconv(capture.save(), "--endian", "keep", "-f", "perf").stdout.count(b"s3cr3t") >= 12
    for options in ([], ["--no-symbols"]):
        pdconv(capture.save(), "--redact", "--endian", "keep", *options, "-o", "shared.data")
        assert b"s3cr" not in Path("shared.data").read_bytes()
        assert samples("shared.data", "--fields", "comm,ip,cgroup,cgroup_id,raw") == [
            {"comm": "app", "ip": "0x1000", "cgroup_id": 7}]


def test_paths_keep_their_kind_and_stay_apart():
    paths = {"/s3cr3t/a/lib.so": "/lib.so", "/s3cr3t/b/lib.so": "/2/lib.so", "s3cr3t/app": "/app", "//anon": "//anon",
             "[vdso]": "[vdso]", "[anon:dalvik-/s3cr3t/boot.art]": "[anon:dalvik-/boot.art]",
             "/tmp/perf-s3cr3t/x": "/x", "/dev/zero (deleted)": "/dev/zero (deleted)"}
    capture = Capture()
    for number, path in enumerate(paths, 1):
        capture.mmap(path, number << 20, 4096)
        capture.sample(number, ip=number << 20)
    capture.build_id("/s3cr3t/a/lib.so", "aa" * 20)
    capture.build_id("/s3cr3t/b/lib.so", "bb" * 20)
    assert [line["filename"] for line in records(capture.save(), "--redact") if line["type"] == "mmap"] == [
        *paths.values()]
    report = as_json("report", capture.save(), "--redact", "--dso", "/s3cr3t/b/lib.so")
    assert [(entry["path"], entry["build_id"], entry["samples"]) for entry in report["summary"]["objects"]
            if entry["samples"]] == [("/2/lib.so", "bb" * 20, 1)]
    assert MARKER not in repr(report)


def two_libraries():
    """Of one name. The second has one sample, and the first two."""
    capture = Capture()
    for number, folder in enumerate(["other", "s3cr3t"], 1):
        capture.mmap(f"/{folder}/lib/a.so", 0x1000 * number, 0x1000)
    for time, ip in enumerate([0x1000, 0x1000, 0x2000], 1):
        capture.sample(time, ip)
    return capture.save()


@pytest.mark.parametrize("command", ["report", "diff"])
@pytest.mark.parametrize("form", ["json", "html"])
def test_a_filter_is_repeated_without_its_directories(command, form):
    path = two_libraries()
    output = pdconv(command, path, path, "--dso", "/s3cr3t/lib/a.so", "--redact", "-f", form).stdout
    assert not markers_in(output) and re.search(rb'"dso": ?"\\?/a.so"', output)


@pytest.mark.parametrize("is_embedded", [False, True])
def test_the_names_of_jit_code_lose_their_directories(is_embedded):
    names = {"JS:*work /s3cr3t/a/index.js:1:14": "JS:*work /index.js:1:14",
             "JS:*work /s3cr3t/b/index.js:1:14": "JS:*work /2/index.js:1:14",
             "JS:~main file:///s3cr3t dir/app.mjs:1:1": "JS:~main file:/app.mjs:1:1",
             "py::run:/s3cr3t/app.py": "py::run:/app.py",
             **{name: name for name in ["Ljava/lang/String;::hashCode", "JS:~load node:internal/modules/cjs:1:1"]}}
    program = Program()
    for name in names:
        program.run([name])
    arguments = program.save()
    if is_embedded:
        pdconv(*arguments, "--embed-symbols", "-o", "embedded.data")
        arguments = ["embedded.data"]
    assert [sample["symbol"] for sample in samples(*arguments, "--redact")] == [*names.values()]
    assert not markers_in(pdconv(*arguments, "--redact", "-f", "perf").stdout)
    assert not markers_in(pdconv("report", *arguments, "--redact", "--symbol", "*main*,py::run:/s3cr3t/app.py",
                                 "-f", "json").stdout)
    assert len(samples(*arguments, "--redact", "--symbol", "py::run:/s3cr3t/app.py")) == 1


@pytest.mark.parametrize("pattern, count", [("*s3cr*", 1), ("/oth*", 2), ("/*/lib/a.so", 3)])
def test_a_pattern_may_match_directories(pattern, count):
    assert len(samples(two_libraries(), "--dso", pattern, "--redact")) == count


def test_a_child_keeps_what_it_inherited_and_no_more():
    capture = Capture()
    for pid, name in ((10, "s3cr3t-parent"), (30, "s3cr3t-other")):
        capture.comm(name, pid, time=1, is_exec=True)
        capture.mmap(f"/bin/{name}", 0x1000, 4096, pid=pid, time=2)
        capture.mmap("/lib/libc.so", 0x8000, 4096, pid=pid, time=2)
        capture.build_id(f"/bin/{name}", f"{pid}" * 20)
        capture.sample(3, pid=pid)
    capture.fork(20, 10, time=4)
    capture.comm("worker", 20, time=5)
    capture.record(15, capture.pack("iiiiQQ", 30, 30, 20, 20, 6, 0))
    capture.sample(7, ip=0x8000, pid=20)
    pdconv(capture.save(), "--redact", "--pid", 20, "-o", "shared.data")
    assert samples("shared.data", "--fields", "pid,comm,dso") == [{"pid": 20, "comm": "worker", "dso": "libc.so"}]
    assert b"s3cr3t" not in Path("shared.data").read_bytes()
    lines = records("shared.data")
    assert {value for line in lines for key, value in line.items() if key.endswith(("pid", "tid"))} == {10, 20, -1}


def test_warnings_with_paths_are_for_the_user_alone():
    capture = Capture()
    capture.mmap("/s3cr3t/app", 0x1000, 4096)
    capture.sample(1)
    result = pdconv(capture.save(), "--redact", "--symfs", ".", "-f", "json")
    assert b"copy /s3cr3t/app from" in result.stderr and not markers_in(result.stdout)


def test_damage_is_still_reported():
    assert samples(*bundled("s390x/killed"), "--redact", "--fields", "timestamp,symbol", status=3) == samples(
        *bundled("s390x/killed"), "--fields", "timestamp,symbol", status=3)


def test_counts():
    counts = TESTDATA / "ppc32/stat-interval.data"
    assert samples(counts, "--redact", "--time", "0.1,") == samples(counts, "--time", "0.1,") != []


def test_refusals():
    assert "--srcline" in message("report", *bundled("s390x/group"), "--redact", "--sort", "srcline")
    assert "report on that" in message("report", *bundled("ppc64/callgraph"), "--redact", "--children", "-S", "hot*")
    assert "passed the filters" in message(*bundled("ppc64/callgraph"), "--redact", "--comm", "nobody")
    for option in "--redact", "--off-cpu":
        assert f"no option {option}" in message("check", TESTDATA / "s390x/group.data", option)


@pytest.mark.parametrize("name", ["spe", "etm-thread"])
def test_a_hardware_trace_gives_way_to_its_samples(name):
    pdconv(*known(name), "--redact", "-o", "shared.data")
    assert profile("shared.data") == profile(*known(name))
    assert not [line for line in records("shared.data") if line["type"].startswith("aux")]


@pytest.mark.parametrize("kind", ["--ipc", "--branches"])
@pytest.mark.parametrize("others", [[], ["etm-cpus-old"]])
def test_reports_of_traces_are_unchanged(kind, others):
    command = ["report", *(known(name)[0] for name in others), *known("pt-cpus"), kind]
    plain, redacted = as_json(*command), as_json(*command, "--redact")
    assert redacted["rows"] == plain["rows"] != [] and redacted["summary"]["trace"]["gaps"] == {"overflow": 1}


def test_a_redacted_baseline_of_a_trace_is_exact():
    pdconv("report", *known("pt-thread"), "--redact", "-o", "base.json")
    rows = as_json("diff", "base.json", *known("pt-thread"))["rows"]
    assert {(row["change_low"], row["change_high"]) for row in rows if row.get("change_low") is not None} == {(0, 0)}


@pytest.mark.parametrize("others", [[], ["pt-cpus"]])
def test_a_redacted_report_says_why_a_trace_gave_nothing(others):
    inputs = [known(name)[0] for name in ("pt-thread", *others)]
    assert "leave out --no-itrace" in message("report", *inputs, "--no-itrace", "--redact")


def test_the_recipe_for_a_secret_name():
    manual = (ROOT / "man/pdconv-records.5.scd").read_text()
    recipe = re.search(r"```\n(pdconv perf.data --redact .*?)```", manual, re.S)
    capture = Capture()
    capture.features[11] = capture.pack("I", 1) + capture.string("./secret")
    capture.comm("secret")
    capture.mmap("/bin/secret", 0x1000, 4096)
    capture.build_id("/bin/secret", "aa" * 20)
    capture.sample(1)
    capture.save("perf.data")
    tool("jq", "--version")
    tool("bash", "-eo", "pipefail", "-c", f'pdconv() {{ "{PDCONV}" "$@"; }}; {recipe[1]}')
    assert b"secret" not in Path("shared.data").read_bytes()
    assert samples("shared.data", "--fields", "comm,dso") == [{"comm": "app", "dso": "app"}]


@pytest.mark.parametrize("options", [["--sched"], ["--off-cpu", "--event", "offcpu-time"],
                                     ["--sched", "--pid", "291"], ["--off-cpu", "--dso", "workload"]])
def test_waits_are_unchanged(options):
    command = ["report", *bundled("ppc64/switch"), *options]
    assert as_json(*command, "--redact")["rows"] == as_json(*command)["rows"] != []

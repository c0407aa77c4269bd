"""Any number of threads gives the same bytes. 'make test-threads' runs these under TSan."""
import os
import random
import re
import resource
import select
import subprocess
import time as clock
from pathlib import Path

import pytest
from support import capture as c
from support.capture import Capture
from support.commands import PDCONV, SANITIZED, TESTDATA, as_json, pdconv, samples, symbol_options
from support.hardware_traces import known

EXTENDED = PDCONV + "-extended"  # see extension.mk
COUNT = 6000
SWITCH, FINISHED_ROUND, EVENT_UPDATE, FEATURE = 14, 68, 78, 80
CMDLINE = 11


def formats_of(command):
    listing = pdconv(command, "--help").stdout.decode().partition("Formats:")[2].split("\n\n")[0]
    return re.findall(r"^  (\w+)", listing, re.M)


def save_rich_capture(count=COUNT, changes_header=True):
    """Several batches of every sort of sample, between switches and changes to the header."""
    common = c.BASIC | c.IDENTIFIER
    capture = Capture("<", c.Event("cycles", common | c.CALLCHAIN, ids=[1]),
                      c.Event("loads", common | c.ADDR | c.WEIGHT | c.DATA_SRC, type=4, ids=[2]),
                      c.Event("instructions", common | c.RAW | c.BRANCH_STACK | c.REGS_USER, config=1, regs_user=3,
                              ids=[3]))
    capture.mmap("/bin/app", 0, 1 << 20)
    for time in range(1, count + 1):
        rest = (capture.callchain(*range(time, time + time % 5)), capture.words(time % 97, 0x68100142),
                capture.pack("II", 4, time) + capture.words(1, time, time + 1, 1) + capture.words(2, time, 7))
        capture.sample(time, ip=time, pid=1 + time % 2, addr=64 * time, event=time % 3, rest=rest[time % 3])
        if time % 50 == 0:
            capture.record(SWITCH, capture.pack("iiQQQ", 1, 1, time, 0, 1), misc=(time % 100 == 0) << 13)
            capture.comm(f"name{time % 7}", time=time)
            capture.round()
        if time % 2500 == 0 and changes_header:
            capture.record(EVENT_UPDATE, capture.words(2, 2) + c.padded(f"loads{time}"))
            capture.record(FEATURE, capture.words(3) + capture.string(f"host{time}"))
    return capture.save(as_pipe=True)


def assert_same_for_any_jobs(*arguments, program=PDCONV):
    one, two = (subprocess.run([program, *map(str, arguments), "--jobs", jobs], capture_output=True) for jobs in "12")
    assert (one.returncode, two.returncode) == (0, 0), (one.stderr, two.stderr)
    assert one.stdout == two.stdout != b"" and one.stderr == two.stderr
    return two.stdout.decode(errors="replace")


@pytest.mark.parametrize("output", formats_of("convert"))
def test_every_writer(output):
    assert_same_for_any_jobs(save_rich_capture(), "-f", output)
    assert_same_for_any_jobs(TESTDATA / "ppc32/tracepoints.data", *symbol_options("ppc32"), "-f", output)


@pytest.mark.parametrize("extension", ["gz", "zst"])
def test_compression(extension):
    """More chunks than the ring of two threads holds."""
    command = [save_rich_capture(changes_header=False), "--label", "pad=" + "abcdefg" * 150]
    for jobs in 1, 2, 5, 16:
        pdconv(*command, "-j", jobs, "-o", f"{jobs}.json.{extension}")
    assert len({path.read_bytes() for path in Path().glob("*." + extension)}) == 1


@pytest.mark.parametrize("output", ["json", "csv"])
def test_a_large_file_is_written_on_a_third_thread(output):
    capture = Capture()
    for time in range(1, 1001):
        capture.sample(time, ip=time)
    capture.records *= 120
    command = [capture.save(), "-f", output, "-q", "--memory-limit", "64M"]
    pdconv(*command, "-j", 3, "-o", "out")
    whole = pdconv(*command, "-j", 1).stdout
    assert len(whole) > 6e6 and Path("out").read_bytes() == whole

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5_500_000, 5_500_000))

    cut = subprocess.run([PDCONV, *command, "-j", "3", "-o", "cut"], preexec_fn=fill_the_disk, capture_output=True)
    assert cut.returncode == 2 and b"cannot write cut" in cut.stderr and not Path("cut").exists()


def thread_states(process):
    try:
        return [(task / "stat").read_text().rpartition(") ")[2][0]
                for task in Path(f"/proc/{process.pid}/task").iterdir()]
    except OSError:  # one has ended meanwhile
        return []


def run_behind_a_full_pipe(*arguments):
    """The output waits until every thread sleeps, by when drafts have been made for all batches that may wait."""
    with subprocess.Popen([PDCONV, *map(str, arguments), "-q"], stdout=subprocess.PIPE) as process:
        deadline = clock.monotonic() + 120
        select.select([process.stdout], [], [])
        while set(states := thread_states(process)) != {"S"}:
            assert clock.monotonic() < deadline and process.poll() is None
            clock.sleep(0.01)
        assert len(states) > 2
        output = process.stdout.read()
    assert process.returncode == 0
    return output


@pytest.mark.parametrize("options", ["-f json", "-f jsonl --label host=a", "-f csv --bom --separator ;", "-f tsv",
                                     "-f script -F comm,tid,time,event,ip,sym,dso,brstack,uregs,weight"])
def test_text_is_formatted_on_several_threads(options):
    command = [save_rich_capture(16000, changes_header=False), *options.split()]
    alone = pdconv(*command, "-j", 1).stdout
    assert [run_behind_a_full_pipe(*command, "-j", jobs) for jobs in (3, 16)] == [alone] * 2
    assert pdconv(*command, "-j", 2).stdout == alone


@pytest.mark.skipif(SANITIZED, reason="TSan has a thread of its own")
@pytest.mark.parametrize("name", ["out.json", "out.json.gz", "out.json.zst", "out.parquet", "out.xlsx"])
def test_no_more_threads_than_jobs(name):
    capture = Capture("<", c.Event(sample_type=c.BASIC | c.RAW))
    for time in range(1, 12001):
        capture.sample(time, rest=capture.pack("I", 1020) + random.Random(time).randbytes(1020))
    for jobs in 3, 9:
        most = 0
        with subprocess.Popen([PDCONV, capture.save(), "-q", "-j", str(jobs), "-o", name]) as process:
            while process.poll() is None:
                most = max(most, len(thread_states(process)))
                clock.sleep(0.001)
        assert process.returncode == 0 and most <= jobs


def test_a_batch_whose_text_is_very_long():
    capture = Capture()
    for time in range(1, 12001):
        capture.sample(time)
    text = run_behind_a_full_pipe(capture.save(), "-f", "csv", "-F", "timestamp", "--label", "pad=" + "x" * 2000,
                                  "-j", 4)
    assert text.split()[1:] == [b'%d,"%s"' % (time, b"x" * 2000) for time in range(1, 12001)]


def test_an_event_that_a_later_piece_adds():
    common = c.BASIC | c.IDENTIFIER
    late = Capture("<", c.Event("longer", common, config=1, ids=[2]))
    late.sample(30000)
    for name, times in ("first.data", range(1, 20001)), ("second.data", range(20001, 70001)):
        piece = Capture("<", c.Event("a", common, ids=[1]))
        piece.features[CMDLINE] = piece.pack("I", 1) + piece.string("perf")
        for time in times:
            piece.sample(time)
            if time == 30000:
                piece.records += [piece.framed(FINISHED_ROUND)] * 2 + [late.pipe_bytes()[16:]]
            if time % 1000 == 0:
                piece.round()
        piece.save(name)
    command = ["first.data", "second.data", "-f", "script", "-F", "event,time"]
    alone = pdconv(*command, "-j", 1).stdout
    assert len({len(line) for line in alone.splitlines()[-40000:]}) == 1
    assert run_behind_a_full_pipe(*command, "-j", 4) == alone


def test_script_keeps_its_widths_for_any_jobs():
    """data_src is padded to the longest so far, and an event to the longest that is known."""
    common = c.BASIC | c.IDENTIFIER | c.DATA_SRC
    capture, late = Capture("<", c.Event("a", common, ids=[1])), Capture("<", c.Event("longer", common, ids=[2]))
    for time in range(1, 40001):
        capture.sample(time, rest=capture.words(0x68100142 if time == 9000 else 0))
        if time == 20000:
            late.sample(time, rest=late.words(0))
            capture.records += [capture.framed(FINISHED_ROUND)] * 2 + [late.pipe_bytes()[16:]]
    for fields in "event,time", "time,data_src":
        command = [capture.save(as_pipe=True), "-f", "script", "-F", fields]
        with subprocess.Popen([PDCONV, *command, "-j", "8"], stdout=subprocess.PIPE, bufsize=0) as process:
            slowly_read = b"".join(iter(lambda: process.stdout.read(64), b""))
        lines = slowly_read.splitlines()
        assert len(lines[0]) < len(lines[-1]) and slowly_read == pdconv(*command, "-j", 1).stdout


def test_parquet_columns_on_several_threads():
    """Stacks that turn deep, and then shallow again, change how often the threads meet."""
    capture = Capture("<", c.Event("cycles", c.BASIC | c.CALLCHAIN))
    for time in range(1, 40001):
        capture.sample(time, ip=time, rest=capture.callchain(*range(1, 120 if 17000 < time < 22000 else 2)))
    path = capture.save()
    one, three, many = (pdconv(path, "-f", "parquet", "-j", jobs).stdout for jobs in (1, 3, 16))
    assert one == three == many


@pytest.mark.parametrize("options", [["-f", "csv", "-F", "callchain,user_stack,srcline", "--inline"],
                                     ["-f", "perf", "--embed-symbols", "--comm", "workload"]])
def test_stack_dumps(options):
    assert_same_for_any_jobs(TESTDATA / "s390x/dwarf.data", *symbol_options("s390x"), *options)


@pytest.mark.parametrize("options", [[], ["--children"], ["--mem-mode"], ["--branches"], ["--ipc"],
                                     ["--sort", "ip,stack,regs_user.ax"]])
def test_every_report(options):
    assert_same_for_any_jobs("report", save_rich_capture(), *options, "-f", "json")


def test_comparisons():
    assert_same_for_any_jobs("diff", save_rich_capture(), "capture.data", "-f", "html")
    assert_same_for_any_jobs("diff", "--exact", "capture.data", "capture.data")


def test_a_field_and_a_writer_that_were_added_by_the_documented_steps():
    path = save_rich_capture()
    times = range(1, COUNT + 1)
    depths = [max(time % 5, 1) if time % 3 == 0 else 1 for time in times]
    expected = [f"{1 + time % 2 + time},{depth + (time % 97 if time % 3 == 1 else 0)}"
                for time, depth in zip(times, depths)]
    fields = ["-F", "tid_plus_time,depth_plus_weight"]
    assert assert_same_for_any_jobs(path, "-f", "csv", *fields, program=EXTENDED).split()[1:] == expected
    assert assert_same_for_any_jobs(path, "-f", "columns", *fields, program=EXTENDED).splitlines() == [
        " ".join(row.split(",")[column] for row in expected) for column in (0, 1)]
    report = assert_same_for_any_jobs("report", path, "--sort", "depth_plus_weight", "--event", "cycles", "-f", "csv",
                                      program=EXTENDED)
    assert sorted(row.split(",")[-1] for row in report.split()[1:]) == ["1", "2", "3", "4"]


def test_an_event_is_renamed_between_the_same_samples():
    plain = c.Event("plain", c.BASIC | c.IDENTIFIER | c.CALLCHAIN, ids=[1])
    capture = Capture("<", plain, c.Event("rich", c.BASIC | c.IDENTIFIER | c.WEIGHT, ids=[2]))
    for time in range(1, 30000):
        is_rich = time % 7001 == 0
        capture.sample(time, ip=time, event=is_rich, rest=capture.callchain(*range(0 if is_rich else time % 5)))
        if time == 15000:
            capture.records += [capture.framed(FINISHED_ROUND)] * 2
            capture.records.append(capture.framed(EVENT_UPDATE, capture.words(2, 1) + c.padded("new")))
    alone = samples(capture.save(as_pipe=True), "--jobs", "1")
    assert [sample["timestamp"] for sample in alone] == list(range(1, 30000))
    assert (alone[14999]["event"], alone[15000]["event"]) == ("plain", "new")
    assert samples("capture.data", "--jobs", "2") == alone


def test_a_profile_is_the_same_for_any_jobs():
    capture = Capture()
    for time in range(1, 30001):
        capture.sample(time, ip=time % 5000, period=time)
    periods = {hex(ip): sum(range(ip or 5000, 30001, 5000)) for ip in range(5000)}
    for jobs in (1, 2):
        rows = as_json("report", capture.save(), "--jobs", jobs)["rows"]
        assert [(row["symbol"], row["period"]) for row in rows] == sorted(periods.items(), key=lambda row: -row[1])


@pytest.mark.parametrize("name", ["etm-cpus-same-address", "pt-cpus", "spe"])
def test_traces_that_decode_side_by_side(name):
    one, many = (pdconv(*known(name), "-f", "csv", "--jobs", jobs) for jobs in (1, 4))
    assert (one.stdout, one.stderr) == (many.stdout, many.stderr)


def assert_same_side_by_side(*arguments, status=0):
    """With --jobs 2 inputs are still read in turn; with more, several are at once."""
    one, *others = (pdconv(*arguments, "--jobs", jobs, status=status) for jobs in (1, 3, 9))
    assert [(other.stdout, other.stderr) for other in others] == [(one.stdout, one.stderr)] * 2
    return one


def save_long_capture(name, count):
    capture = Capture("<", c.Event("cycles", c.BASIC | c.CALLCHAIN))
    capture.mmap(f"/bin/{name}", 0, 1 << 20)
    for time in range(1, count + 1):
        capture.sample(time, ip=time, rest=capture.callchain(*range(time, time + 20)))
    return capture.save(f"{name}.data")


@pytest.mark.parametrize("options", ["-f jsonl --srcline", "-f script", "-f parquet", "-f pprof", "-f html",
                                     "-f csv --redact", "info", "report --children -f json"])
def test_inputs_that_share_symbols_and_tracepoints(options):
    names = "s390x/callgraph s390x/dwarf ppc32/tracepoints s390x/pipe-tracepoints s390x/group s390x/zstd".split()
    paths = [TESTDATA / f"{name}.data" for name in names for _ in range(3)]
    result = assert_same_side_by_side(*options.split(), *paths, "missing.data",
                                      *symbol_options("s390x"), status=3)
    assert result.stdout and b"missing.data" in result.stderr


def test_long_inputs_wait_for_their_turn():
    """Together they have more batches than may wait."""
    counts = {"a": 20000, "b": 3, "c": 9000}
    paths = [save_long_capture(name, count) for name, count in counts.items()] * 2
    rows = assert_same_side_by_side(*paths, "-f", "csv", "-F", "dso,timestamp,caller").stdout.decode().split()[1:]
    assert [row.split(",")[:2] for row in rows] == [
        [f'"{name}"', str(time)] for name, count in counts.items() for time in range(1, count + 1)] * 2


def test_the_failure_is_that_of_the_first_input_to_have_one():
    def with_late_event(name, count):
        capture = Capture("<", c.Event("cycles", c.BASIC | c.IDENTIFIER, ids=[1]))
        late = Capture("<", c.Event(name, c.BASIC | c.IDENTIFIER, config=count, ids=[2]))
        for time in range(1, count + 1):
            capture.sample(time)
        capture.records += [capture.framed(FINISHED_ROUND)] * 2
        late.sample(count + 1)
        Path(name).write_bytes(capture.pipe_bytes() + late.pipe_bytes()[16:])
        return name

    result = assert_same_side_by_side("report", with_late_event("slow", 20000), with_late_event("quick", 1), status=2)
    assert result.stderr.startswith(b"pdconv: slow: its event")


def open_files(process):
    try:
        return {os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir()}
    except FileNotFoundError:  # one was closed meanwhile
        return set()


def test_inputs_are_read_at_once():
    """Nobody takes the output, so the readers come to rest in their inputs, and stay there."""
    paths = [save_long_capture(name, 30000).resolve() for name in "ab"]
    with subprocess.Popen([PDCONV, *paths, "-q", "--jobs", "3"], stdout=subprocess.PIPE) as process:
        assert process.stdout.read(1) == b"{"
        deadline = clock.monotonic() + 120
        while not set(map(str, paths)) <= open_files(process):
            assert clock.monotonic() < deadline
            clock.sleep(0.01)
        process.stdout.close()
    assert process.returncode == 0

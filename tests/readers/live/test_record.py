"""pdconv record, on the running kernel."""
import functools
import os
import platform
import shutil
import signal
import struct
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from support.commands import PDCONV, SANITIZED, as_json, compile_program, message, need_perf, pdconv, samples, tool
from support.dumps import dump, of_type
from support.perf_file import PerfFile

PAGES = 300
PARANOID = Path("/proc/sys/kernel/perf_event_paranoid")
# With an argument it says when it is ready, and waits for a line before its work and after it.
WORKLOAD = r"""
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static int waits;

void touch(char *pages, long size) { for (long i = 0; i < PAGES; i++) pages[i * size] = 1; }
void hot(void) { for (volatile long i = 0; i < 1000000; i++) continue; }

void *work(void *unused)
{
    long size = sysconf(_SC_PAGESIZE);
    char *pages = mmap(0, PAGES * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(pages, PAGES * size, MADV_NOHUGEPAGE);
    if (waits) { puts("ready"); fflush(stdout); getchar(); }
    touch(pages, size);
    while (clock() < CLOCKS_PER_SEC / 10) hot();
    if (waits) { puts("done"); fflush(stdout); getchar(); }
    return 0;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    waits = argc > 1;
    return pthread_create(&thread, 0, work, 0) || pthread_join(thread, 0);
}
"""
FAULTS = ["record", "-e", "page-faults:u", "-c", "1", "-o", "out.data"]


@functools.cache
def refusal(*options):
    probe = subprocess.run([PDCONV, "record", "-e", "cpu-clock:u", *options, "-o", "/dev/null", "true"],
                           capture_output=True, text=True)
    return probe.stderr if "forbid" in probe.stderr or "CONFIG_PERF_EVENTS" in probe.stderr else None


def need_events(*options):
    if refusal(*options):
        pytest.skip("the kernel does not allow it: " + refusal(*options))


@pytest.fixture
def workload():
    need_events()
    return compile_program("workload", WORKLOAD, f"-DPAGES={PAGES}", "-O0", "-pthread", "-Wl,--build-id")


def in_touch(path="out.data"):
    return [sample for sample in samples(path) if sample.get("symbol") == "touch"]


def start(*command):
    return subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                            start_new_session=True)


def step(process, expected):
    process.stdin.write(b"\n")
    assert process.stdout.readline() == expected


def test_every_fault_with_its_stack_and_address(workload):
    pdconv(*FAULTS, "-g", "-d", "-W", "--", workload)
    faults = in_touch()
    first, size = int(faults[0]["addr"], 16), os.sysconf("SC_PAGESIZE")
    assert [int(fault["addr"], 16) for fault in faults] == list(range(first, first + PAGES * size, size))
    assert {(f["comm"], f["period"], f["weight"], f["callchain"][1]["symbol"]) for f in faults} == {
        ("workload", 1, 0, "work")}
    assert as_json("check", "out.data")["rows"] == []


def test_the_kernel_has_its_map_and_symbols():
    need_events("-e", "cpu-clock:k")
    if not int(Path("/proc/kallsyms").open().readlines(1 << 20)[-1].split()[0], 16):
        pytest.skip("the kernel hides its addresses")
    pdconv("record", "-e", "cpu-clock:k", "-o", "out.data", "dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=9")
    places = Counter((sample.get("dso"), "symbol" in sample) for sample in samples("out.data"))
    assert places.most_common(1)[0][0] == ("[kernel.kallsyms]", True)


def test_a_period_is_kept(workload):
    pdconv("record", "-e", "faults:u", "-c", "10", "-o", "out.data", workload)
    faults = in_touch()
    assert {(fault["event"], fault["period"]) for fault in faults} == {("page-faults:u", 10)}
    assert abs(len(faults) - PAGES // 10) <= os.cpu_count()


def test_perf_finds_the_hot_function(workload):
    need_perf()
    pdconv("record", "-o", "out.data", workload)
    report = tool("perf", "report", "-i", "out.data", "--stdio", "-q", "--sort", "comm,dso,sym")
    assert report.split("\n")[0].split()[1:5] == ["workload", "workload", "[.]", "hot"]
    build_id = tool("readelf", "-n", workload).split("Build ID: ")[1].split()[0]
    assert f"{build_id} {workload}" in tool("perf", "buildid-list", "-i", "out.data")


@pytest.mark.parametrize("options, expected", [([], PAGES), (["--no-embed-symbols"], 0)])
def test_symbols_outlive_the_binary(workload, options, expected):
    pdconv(*FAULTS, *options, workload)
    workload.unlink()
    assert len(in_touch()) == expected


def test_cycles_fall_back_with_a_note(workload):
    notes = message("record", "-F", "1000", "-o", "out.data", workload, status=0)
    [event] = as_json("info", "out.data")["events"]
    assert event["name"].split(":")[0] == ("cpu-clock" if "cannot sample cycles" in notes else "cycles")
    assert Counter(sample.get("symbol") for sample in samples("out.data")).most_common(1)[0][0] == "hot"


def test_a_group_is_read_by_its_leader(workload):
    notes = message("record", "-e", "{page-faults,minor-faults}:Su", "-c", "1", "-o", "out.data", workload, status=0)
    assert as_json("info", "out.data")["headers"]["groups"][0]["members"] == 2
    assert {line["event"] for line in of_type(dump("out.data"), "sample")} == {0}
    if "Linux 6.12" not in notes:
        counts = Counter(fault["event"] for fault in in_touch())
        assert counts["page-faults:u"] == PAGES and counts["minor-faults:u"] >= PAGES - os.cpu_count()


def test_perf_reads_a_group_that_several_threads_share(workload):
    need_perf()
    pdconv("record", "-e", "{page-faults,minor-faults}:Su", "-c", "1", "-o", "out.data",
           "sh", "-c", f"{workload}; {workload}")
    periods = tool("perf", "script", "-i", "out.data", "-F", "event,period").split()
    leader = [period for period, event in zip(periods[::2], periods[1::2]) if event.startswith("page-faults")]
    assert leader == ["1"] * len(of_type(dump("out.data"), "sample"))


def test_a_pipe_is_kept_free_of_the_commands_output(workload):
    result = pdconv(*FAULTS, "-o", "-", "sh", "-c", f"echo hello; {workload}")
    Path("out.data").write_bytes(result.stdout)
    assert b"hello" in result.stderr and len(in_touch()) == PAGES


def record_running(workload, options):
    """Returns the samples of a process that was there first."""
    with start(workload, "wait") as process:
        assert process.stdout.readline() == b"ready\n"
        with start(PDCONV, *options(process.pid), "sh", "-c", "echo on; read line") as recorder:
            assert recorder.stdout.readline() == b"on\n"
            step(process, b"done\n")
    assert recorder.returncode == 0
    return Counter((sample["comm"], sample.get("symbol")) for sample in samples("out.data", "--pid", process.pid))


def test_the_threads_of_a_running_process(workload):
    assert record_running(workload, lambda pid: [*FAULTS, "-p", pid])["workload", "touch"] == PAGES


def test_all_cpus(workload):
    need_events("-a")
    counts = record_running(workload, lambda pid: ["record", "-e", "cpu-clock:u", "-a", "-o", "out.data"])
    assert counts.most_common(1)[0][0] == ("workload", "hot")


def test_it_ends_with_the_process_it_follows(workload):
    with start(workload, "wait") as process:
        assert process.stdout.readline() == b"ready\n"
        with start(PDCONV, *FAULTS, "-p", process.pid, "sh", "-c", "echo on; read line") as recorder:
            assert recorder.stdout.readline() == b"on\n"
            process.stdin.close()
            assert recorder.wait(60) == 0
    assert len(in_touch()) == PAGES


def test_only_the_chosen_cpu(workload):
    cpu = max(os.sched_getaffinity(0))
    need_events("-a")
    pdconv("record", "-e", "cpu-clock:u", "-C", cpu, "-o", "out.data", "taskset", "-c", cpu, workload)
    assert {sample["cpu"] for sample in samples("out.data")} == {cpu}


@pytest.mark.parametrize("send, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_a_signal_finishes_the_file_and_ends_the_command(workload, send, number):
    with start(PDCONV, *FAULTS, workload, "wait") as recorder:
        assert recorder.stdout.readline() == b"ready\n"
        step(recorder, b"done\n")
        send(recorder.pid, number)
        assert recorder.wait(60) == 0
        assert recorder.stdout.read() == b""
    assert len(in_touch()) == PAGES


def test_the_command_keeps_its_options_and_default_signals():
    need_events()
    status = pdconv("record", "-o", "out.data", "grep", "-e", "SigBlk", "-e", "SigIgn", "/proc/self/status").stdout
    assert [int(line.split()[1], 16) & 0x7ffffffe for line in status.splitlines()] == [0, 0]


def test_a_command_that_fails_or_is_missing():
    need_events()
    assert "sh exited with status 7" in message("record", "sh", "-c", "exit 7", status=0)
    first = Path("perf.data").read_bytes()
    assert "cannot run ./missing: No such file" in message("record", "./missing")
    assert os.listdir() == ["perf.data"]
    pdconv("record", "true")
    assert Path("perf.data.old").read_bytes() == first


@pytest.mark.parametrize("options, complaint", [
    (["-e", "cylces"], "'cylces' is not a generic event"),
    (["-e", "{cycles,instructions"], "expected events and groups"),
    (["-e", "cycles:x"], "modifiers"),
    (["-F", "1", "-c", "1"], "-F and -c"),
    (["-c", "0"], "above 0"),
    (["-C", "2000000"], "CPU 2000000 is not online"),
    (["-C", "1-"], "expected CPUs"),
    (["-p", "2000000000"], "no such process"),
    (["-p", "1", "-a"], "pass one of them"),
    (["-m", "3"], "power of two"),
    (["-e", "cpu-clock", "-b"], "-b needs a hardware event"),
])
def test_bad_options_run_nothing(options, complaint):
    need_events()
    assert complaint in message("record", *options, "-o", "out.data", "touch", "ran")
    assert os.listdir() == []


def test_an_ordinary_user_is_told_what_paranoid_allows():
    need_events()
    if PARANOID.read_text() != "2\n":
        pytest.skip("kernel.perf_event_paranoid is not 2")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        program = shutil.copy(PDCONV, folder)

        def run(*options):
            return subprocess.run([program, "record", *options, "true"], capture_output=True, text=True, cwd=folder,
                                  user=65534 if os.getuid() == 0 else None)

        assert "perf_event_paranoid is 2, which forbids recording whole CPUs" in run("-a").stderr
        assert "perf_event_paranoid=1" in run("-e", "cpu-clock:k").stderr
        assert "only user space was recorded" in run("-e", "page-faults", "-c", "1").stderr
        assert {(s["event"], s["cpumode"]) for s in samples(Path(folder, "perf.data"))} == {("page-faults:u", "user")}


# It stops the recorder, and ends before that goes on: no later record can bring the news.
OVERFLOW = r"""
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
    long size = sysconf(_SC_PAGESIZE);
    char *pages = mmap(0, 2000 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(pages, 2000 * size, MADV_NOHUGEPAGE);
    kill(getppid(), SIGSTOP);
    for (long i = 0; i < 2000; i++) pages[i * size] = 1;
    printf("%d\n", getpid());
    return 0;
}
"""


@pytest.mark.parametrize("events", ["page-faults", "{page-faults,minor-faults}:S"])
def test_an_overflow_at_the_very_end_is_counted(events):
    need_perf()
    if int(os.uname().release.split(".")[0]) < 6:
        pytest.skip("this kernel does not count it")
    command = [PDCONV, "record", "-e", events, "-c", "1", "-m", "1", "--", compile_program("overflow", OVERFLOW)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        status = Path(f"/proc/{int(process.stdout.readline())}/status")
        while "zombie" not in status.read_text():
            continue
        process.send_signal(signal.SIGCONT)
        assert b"were lost" in process.communicate()[1]
    kept, lost = len(of_type(dump("perf.data"), "sample")), as_json("perf.data")["summary"]["lost_samples"]
    assert kept < 1500 and 2000 <= kept + lost < 2500


FAKE_MODULES = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

void *fopen64(const char *path, const char *mode)
{
    void *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen64");

    return real(strcmp(path, "/proc/modules") ? path : "modules", mode);
}
"""


@pytest.mark.skipif(SANITIZED, reason="the sanitizers must be loaded first")
def test_a_module_stops_where_the_next_begins(monkeypatch):
    need_perf()
    if os.geteuid() or platform.libc_ver()[0] != "glibc":
        pytest.skip("it takes root to record the kernel, and glibc to fake its modules")
    Path("modules").write_text("second 16384 0 - Live 0xc0002000\nfirst 20480 1 second, Live 0xc0000000 (OE)\n"
                               "third 4096 0 - Live 0xc0008000\n")
    monkeypatch.setenv("LD_PRELOAD", str(compile_program("fake", FAKE_MODULES, "-shared", "-fPIC")))
    pdconv("record", "-e", "page-faults", "--", "true")
    maps = [struct.unpack_from("2Q", record.body, 8) + (record.body[32:].split(b"\0")[0],)
            for record in PerfFile("perf.data").of_kind(1)]
    assert maps[1:] == [(0xc0000000, 0x2000, b"[first]"), (0xc0002000, 16384, b"[second]"),
                        (0xc0008000, 4096, b"[third]")]

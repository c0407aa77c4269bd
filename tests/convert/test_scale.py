"""Costs that must follow the job. CPU time is given ten times what it needs, so load cannot fail these."""
import resource
import subprocess
from pathlib import Path

import pytest
from support import capture as c
from support.capture import Capture, Event
from support.commands import PDCONV, SANITIZED, message, pdconv, tool

unsanitized = pytest.mark.skipif(SANITIZED, reason="the sanitizers change time and memory")


def last_sample_within(seconds, capture):
    result = subprocess.run([PDCONV, capture.save(), "-f", "csv", "-F", "cpu,dso"], capture_output=True, check=True,
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds)))
    return result.stdout.split()[-1].decode()


def peak_kilobytes(*arguments, output=("-f", "json", "-o", "/dev/null")):
    tool("time", "-f", "%M", "-o", "peak", PDCONV, *arguments, *output)
    return int(Path("peak").read_text())


@unsanitized
def test_many_mappings_processes_and_cpus():
    capture = Capture()
    for number in range(65000):
        capture.mmap(f"/lib/{number}.so", (70000 - number) << 12, 4096)
    for pid in range(2, 10002):
        capture.fork(pid, parent=1, time=pid)
        capture.mmap("/own", 4096, 4096, pid=pid, time=pid)
        capture.sample(pid, ip=(70000 - pid) << 12, pid=pid, cpu=pid % 8192)
    assert last_sample_within(5, capture) == f'{10001 % 8192},"10001.so"'


@unsanitized
@pytest.mark.parametrize("has_rounds", [True, False])
def test_memory_does_not_follow_the_length(has_rounds):
    peaks, with_drafts, with_most_drafts = [], [], []
    for rounds in (200, 2000):
        capture = Capture("<", c.Event(sample_type=c.TIME))
        head = capture.framed(9, bytes(8), c.USER)[:8]
        for start in range(1, rounds * 1000, 1000):
            capture.records += [head + time.to_bytes(8, "little") for cpu in (0, 1)
                                for time in range(start + cpu, start + 1000, 2)]
            capture.records += [capture.framed(68)] * has_rounds
        peaks.append(peak_kilobytes(capture.save(), "--memory-limit", "1M", "--jobs", "1"))
        with_drafts.append(peak_kilobytes("capture.data", "--memory-limit", "1M", "--jobs", "2"))
        with_most_drafts.append(peak_kilobytes("capture.data", "--memory-limit", "1M", "--jobs", "16"))
    # The merge may take up the limit, and musl's malloc() rounds its buffers up further.
    room = 2048 if b"ld-musl" in Path(PDCONV).read_bytes() else 1024
    assert peaks[1] < peaks[0] + room < 16000
    # Timing decides how many of four drafts exist. Each has 2,048 lines of under 150 bytes, and half as much to spare.
    assert with_drafts[1] < with_drafts[0] + room + 4 * 450 < 16000
    assert with_most_drafts[1] < with_most_drafts[0] + room + 12 * 450 < 32000


@unsanitized
def test_drafts_do_not_follow_the_length_of_names():
    capture = Capture("<", c.Event(sample_type=c.BASIC | c.CALLCHAIN))
    capture.mmap("/" + "n" * 4000, 0, 1 << 20)
    for time in range(1, 701):
        capture.sample(time, ip=1, rest=capture.callchain(*range(1, 128)))
    alone, shared = (peak_kilobytes(capture.save(), "--jobs", jobs) for jobs in ("1", "16"))
    assert shared < alone + 12 * 3300  # twelve batches, each with a draft of up to 2 MiB and half as much to spare


@unsanitized
def test_parquet_keeps_its_memory_when_stacks_turn_deep():
    peaks = []
    for shallow in (0, 16384):
        capture = Capture("<", c.Event(sample_type=c.BASIC | c.CALLCHAIN))
        chains = capture.callchain(1), capture.callchain(*range(1, 128))
        for time in range(shallow + 8192):
            capture.sample(1 + time, rest=chains[time >= shallow])
        peaks.append(peak_kilobytes(capture.save(), "--jobs", "1", output=("-o", "out.parquet")))
    assert max(peaks) < 20000 and peaks[1] < peaks[0] + 3000


@unsanitized
def test_parquet_keeps_its_memory_with_long_stacks_as_text():
    capture = Capture("<", c.Event(sample_type=c.BASIC | c.CALLCHAIN))
    capture.mmap("/" + "n" * 4000, 0, 1 << 20)
    for time in range(1, 8193):
        capture.sample(time, rest=capture.callchain(*range(time, time + 4)))
    # Each stack is 16 KB of text, and the longest stride would hold 65 MB.
    assert peak_kilobytes(capture.save(), "--jobs", "1", "-F", "stack", output=("-o", "out.parquet")) < 32000


@unsanitized
def test_static_data_is_small():
    sizes = dict(line.split()[:2] for line in tool("size", "-A", PDCONV).splitlines() if line.startswith("."))
    assert sum(int(size) for name, size in sizes.items() if name.startswith((".data", ".bss"))) < 65536


@unsanitized
@pytest.mark.parametrize("output", ["json", "csv", "perf"])
def test_a_small_board_needs_no_options(output):
    """Long enough to start the second thread. 'make test-minimal' runs this on the minimal build."""
    capture = Capture()
    for time in range(1, 100001):
        capture.sample(time, ip=time, pid=time % 5000)
    limited = subprocess.run([PDCONV, capture.save(), "-f", output], capture_output=True,
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (32 << 20, 32 << 20)))
    assert (limited.returncode, limited.stdout) == (0, pdconv("capture.data", "-f", output, "-j", "1").stdout)


@pytest.mark.parametrize("mode", ["file_bytes", "pipe_bytes"])
def test_a_decompression_bomb_does_not_fill_the_disk(mode):
    """A file is copied to find its features, and a pipe's samples wait for a round marker."""
    capture = Capture("<", Event(sample_type=c.BASIC | c.RAW))
    capture.sample(1, rest=capture.pack("I", 65004) + bytes(65004))
    capture.records *= 1500
    Path("bomb").write_bytes(getattr(capture, mode)())
    tool("zstd", "-q", "--rm", "bomb")
    assert "temporary files; pass a larger --memory-budget" in message("bomb.zst", "--memory-budget", "20M")
    assert pdconv("bomb.zst", "--memory-budget", "100M", "-F", "pid").stdout == b'{"pid":1}\n' * 1500

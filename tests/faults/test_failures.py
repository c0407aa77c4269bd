"""Each allocation and each write fails in turn. pdconv must say so, or else be right all the same."""
import gzip
import os
import re
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from support.commands import PDCONV, ROOT, SANITIZED, TESTDATA, THOROUGH, compile_program, pdconv, symbol_options, tool
from support.jitdump import CODE, PID, Jitdump, jit_capture

pytestmark = pytest.mark.skipif(SANITIZED, reason="the sanitizers have their own allocator")

MEMORY = TESTDATA / "made/power8-mem-be.data"
NAMED = [TESTDATA / "s390x/zstd.data", *symbol_options("s390x")]
PIECES = sorted((TESTDATA / "x86_64/pieces").iterdir())
COMMANDS = {
    "json": [*NAMED, "-f", "json"],
    "csv": [TESTDATA / "s390x/threads.data", "--memory-limit", "4K", "--comm", "workload", "-f", "csv"],
    "gzip": ["in.gz", "-f", "jsonl"],
    "tracepoints": [TESTDATA / "ppc32/tracepoints.data", "--event", "sched:sched_process_exec", "-f", "jsonl"],
    "unwind": [TESTDATA / "s390x/dwarf.data", *symbol_options("s390x"), "--inline", "--srcline", "-f", "csv"],
    "perf": [*NAMED, "--embed-symbols", "-z", "-f", "perf"],
    "jit": ["jit.data", "--symfs", "root", "--srcline", "--embed-symbols", "-f", "perf"],
    "several": [MEMORY, *PIECES[:2], TESTDATA / "s390x/zstd.data", *NAMED, "-f", "csv"],
    "records": [MEMORY, "-f", "records"],
    "redact": [TESTDATA / "ppc32/tracepoints.data", "--redact", "--time", "+0,", "-f", "jsonl"],
    "undump": ["in.records.jsonl", "-f", "perf"],
    **{name: [MEMORY, "-f", name] for name in ("parquet", "folded", "pprof", "trace", "html", "xlsx")},
    "info": ["info", TESTDATA / "made/etm4-old-all-be.data", "-f", "text"],
    "check": ["check", MEMORY, "-f", "text"],
    "report": ["report", *NAMED, "--children", "-f", "json"],
    "mem": ["report", MEMORY, "--mem-mode", "-f", "text"],
    "stat": ["report", TESTDATA / "s390x/stat-sparse.data", "--stat", "-f", "csv"],
    "diff": ["diff", "base.json", MEMORY, "-f", "text"],
    "exact": ["diff", "--exact", MEMORY, MEMORY, "-f", "text"],
}

# The known gaps, as docs/testing.md lists them: these use some of their allocations unchecked.
CRASHING_LIBRARIES = ("libdw", "libjson-c", "libtraceevent")


def run(arguments, **fault):
    """Returns the process, its output file, and the injector's report."""
    Path("out/result").write_bytes(b"earlier")
    Path("report").write_text("0 0 0")  # in case it ends without its destructors
    settings = {"LD_PRELOAD": os.path.abspath("inject.so"), "FAULT_REPORT": "report", "TMPDIR": "out", **fault}
    result = subprocess.run([PDCONV, *map(str, arguments), "-q", "-j", "1", "-o", "out/result"],
                            env={**os.environ, **settings}, capture_output=True, timeout=60)
    assert os.listdir("out") == ["result"], fault
    return result, Path("out/result").read_bytes(), Path("report").read_text().split()


def make_jit_capture():
    """It has a jitdump with lines and a move, and a perf map with overlap."""
    dump, capture = Jitdump(), jit_capture()
    dump.lines(CODE, [(CODE, 3, b"a.js")])
    dump.load(1, "first", CODE, 16)
    dump.move(2, CODE, CODE + 16, 16, 0)
    dump.save().with_name(f"perf-{PID}.map").write_text(f"{CODE:x} 40 old\n{CODE:x} 8 new\n")
    for offset in 0, 16:
        capture.sample(3, CODE + offset, pid=PID)
    capture.save("jit.data")


def spread(count):
    return range(1, count + 1, 1 if THOROUGH else count // 25 + 1)


@pytest.mark.parametrize("name", COMMANDS)
def test_failures(name):
    tool("gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64",
         ROOT / "tests/faults/inject.c", "-o", "inject.so")
    Path("out").mkdir()
    Path("in.gz").write_bytes(gzip.compress(MEMORY.read_bytes()))
    make_jit_capture()
    pdconv(MEMORY, "-o", "in.records.jsonl")
    pdconv("report", MEMORY, "-o", "base.json")
    clean, whole, report = run(COMMANDS[name], LIST_SITES="1")
    allocations, writes, kept_by_libraries, *our_sites = map(int, report)
    assert clean.returncode == 0 and allocations and writes and len(our_sites) > 20

    for variable, turns, causes in (("FAIL_ALLOCATION", {*our_sites, *spread(allocations)}, (b"memory",)),
                                    ("FAIL_WRITE", spread(writes), (b"No space left", b"cannot write"))):
        for nth in sorted(turns):
            result, output, report = run(COMMANDS[name], **{variable: str(nth)})
            assert output == (b"earlier" if result.returncode else whole), (variable, nth, result)
            if result.returncode < 0:
                assert nth not in our_sites and report[0].startswith(CRASHING_LIBRARIES), (nth, report, result)
                continue
            assert result.returncode in (0, 2) and int(report[2]) <= kept_by_libraries, (variable, nth, result)
            assert not result.returncode or any(cause in result.stderr for cause in causes), (nth, result)


# Without /proc, as on a file system without O_TMPFILE, the unfinished file must have a name.
NO_PROC = """#include <fcntl.h>
#include <string.h>
#include <unistd.h>
int access(const char *path, int mode) { return strncmp(path, "/proc/", 6) ? faccessat(AT_FDCWD, path, mode, 0) : -1; }
"""


@pytest.mark.parametrize("ending, status", [(signal.SIGSEGV, -signal.SIGSEGV), (signal.SIGABRT, -signal.SIGABRT),
                                            (signal.SIGBUS, -signal.SIGBUS), (signal.SIGTERM, 2), (None, 0)])
def test_an_unfinished_file_with_a_name_is_removed_or_renamed(ending, status):
    def no_core():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    settings = {**os.environ, "LD_PRELOAD": str(compile_program("no_proc", NO_PROC, "-shared", "-fPIC"))}
    Path("out").mkdir()
    with subprocess.Popen([PDCONV, "-", "-q", "-o", "out/out.json"], stdin=subprocess.PIPE, stderr=subprocess.PIPE,
                          preexec_fn=no_core, env=settings) as process:
        # More than a pipe holds, so it is reading by the time that this returns.
        process.stdin.write(pdconv(MEMORY, "-f", "perf").stdout + bytes.fromhex("4400000000000800") * 20000)
        process.stdin.flush()
        assert re.fullmatch(r"\.pdconv-.*\.tmp", *os.listdir("out"))
        if ending:
            process.send_signal(ending)
            process.wait()
        said = process.communicate()[1]
    assert (process.returncode, bool(said), os.listdir("out")) == (status, status == 2, [] if ending else ["out.json"])


@pytest.mark.parametrize("name", ["json", "tracepoints", "unwind", "undump", "xlsx", "diff"])
def test_conversions_where_brk_fails(name):
    """malloc() then succeeds by mmap(), but leaves ENOMEM in errno."""
    tool("gcc", "-shared", "-fPIC", ROOT / "tests/faults/block_brk.c", "-o", "block.so")
    pdconv(MEMORY, "-o", "in.records.jsonl")
    pdconv("report", MEMORY, "-o", "base.json")
    whole = pdconv(*COMMANDS[name], "-q").stdout
    blocked = subprocess.run([PDCONV, *COMMANDS[name], "-q"], capture_output=True,
                             env={**os.environ, "LD_PRELOAD": os.path.abspath("block.so")})
    assert (blocked.returncode, blocked.stderr) == (0, b"")
    assert blocked.stdout == whole


def test_a_workbook_under_each_limit_on_memory():
    whole = pdconv(*COMMANDS["xlsx"], "-q").stdout
    statuses = set()
    for limit in range(1 << 20, 7 << 20, 4096 if THOROUGH else 131072):
        Path("result").write_bytes(b"earlier")
        result = subprocess.run([PDCONV, *COMMANDS["xlsx"], "-q", "-j", "1", "-o", "result"], capture_output=True,
                                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)))
        assert (result.returncode, Path("result").read_bytes()) in ((0, whole), (2, b"earlier")), (limit, result)
        assert os.listdir() == ["result"] and bool(result.stderr) == bool(result.returncode), (limit, result)
        statuses.add(result.returncode)
    assert statuses == {0, 2}

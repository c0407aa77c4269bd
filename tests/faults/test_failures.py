"""Each allocation and each write fails in turn. pdconv must say so, or else be right all the same."""
import gzip
import os
import resource
import subprocess
from pathlib import Path

import pytest
from support.commands import PDCONV, ROOT, SANITIZED, TESTDATA, THOROUGH, pdconv, symbol_options, tool

pytestmark = pytest.mark.skipif(SANITIZED, reason="the sanitizers have their own allocator")

MEMORY = TESTDATA / "made/power8-mem-be.data"
NAMED = [TESTDATA / "s390x/zstd.data", *symbol_options("s390x")]
COMMANDS = {
    "json": [*NAMED, "-f", "json"],
    "csv": [TESTDATA / "s390x/threads.data", "--memory-limit", "4K", "--comm", "workload", "-f", "csv"],
    "gzip": ["in.gz", "-f", "jsonl"],
    "tracepoints": [TESTDATA / "ppc32/tracepoints.data", "--event", "sched:sched_process_exec", "-f", "jsonl"],
    "unwind": [TESTDATA / "s390x/dwarf.data", *symbol_options("s390x"), "--inline", "--srcline", "-f", "csv"],
    "perf": [*NAMED, "--embed-symbols", "-z", "-f", "perf"],
    "records": [MEMORY, "-f", "records"],
    "undump": ["in.records.jsonl", "-f", "perf"],
    **{name: [MEMORY, "-f", name] for name in ("folded", "pprof", "trace", "html", "xlsx")},
    "info": ["info", TESTDATA / "made/etm4-old-all-be.data", "-f", "text"],
    "check": ["check", MEMORY, "-f", "text"],
    "report": ["report", *NAMED, "--children", "-f", "json"],
    "mem": ["report", MEMORY, "--mem-mode", "-f", "text"],
    "stat": ["report", TESTDATA / "s390x/stat-sparse.data", "--stat", "-f", "csv"],
    "diff": ["diff", "base.json", MEMORY, "-f", "text"],
    "exact": ["diff", "--exact", MEMORY, MEMORY, "-f", "text"],
}


def run(arguments, **fault):
    Path("out/result").write_bytes(b"earlier")
    Path("report").write_text("0 0 0")  # in case it ends without its destructors
    settings = {"LD_PRELOAD": os.path.abspath("inject.so"), "FAULT_REPORT": "report", "TMPDIR": "out", **fault}
    result = subprocess.run([PDCONV, *map(str, arguments), "-q", "-j", "1", "-o", "out/result"],
                            env={**os.environ, **settings}, capture_output=True, timeout=60)
    assert result.returncode in (0, 2), (fault, result)
    assert os.listdir("out") == ["result"], fault
    return result, Path("out/result").read_bytes(), [int(count) for count in Path("report").read_text().split()]


@pytest.mark.parametrize("name", COMMANDS)
def test_failures(name, monkeypatch):
    if name == "xlsx":  # libxlsxwriter crashes on, or hides, some failures of its own allocations
        monkeypatch.setenv("SPARE_LIBRARIES", "1")
    tool("gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64",
         ROOT / "tests/faults/inject.c", "-o", "inject.so")
    Path("out").mkdir()
    Path("in.gz").write_bytes(gzip.compress(MEMORY.read_bytes()))
    pdconv(MEMORY, "-o", "in.records.jsonl")
    pdconv("report", MEMORY, "-o", "base.json")
    clean, whole, (allocations, writes, kept_by_libraries) = run(COMMANDS[name])
    assert clean.returncode == 0 and allocations and writes

    for variable, count, causes in (("FAIL_ALLOCATION", allocations, (b"memory",)),
                                    ("FAIL_WRITE", writes, (b"No space left", b"cannot write"))):
        for nth in range(1, count + 1, 1 if THOROUGH else count // 25 + 1):
            result, output, (_, _, unfreed) = run(COMMANDS[name], **{variable: str(nth)})
            if result.returncode:
                assert output == b"earlier" and any(cause in result.stderr for cause in causes), (nth, result)
            else:
                assert output == whole, (variable, nth)
            assert unfreed <= kept_by_libraries, (variable, nth)


def test_a_workbook_under_each_limit_on_memory():
    """When memory really runs out, it stays out, and libxlsxwriter cannot hide that."""
    whole = pdconv(*COMMANDS["xlsx"], "-q").stdout
    statuses = set()
    for limit in range(1 << 20, 5 << 20, 4096 if THOROUGH else 65536):
        Path("result").write_bytes(b"earlier")
        result = subprocess.run([PDCONV, *COMMANDS["xlsx"], "-q", "-j", "1", "-o", "result"], capture_output=True,
                                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)))
        assert (result.returncode, Path("result").read_bytes()) in ((0, whole), (2, b"earlier")), (limit, result)
        assert os.listdir() == ["result"] and bool(result.stderr) == bool(result.returncode), (limit, result)
        statuses.add(result.returncode)
    assert statuses == {0, 2}

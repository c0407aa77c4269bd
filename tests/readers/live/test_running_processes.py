"""Files that only a running process leads to: those in a container, and deleted ones."""
import contextlib
import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support.commands import compile_program, message, need_perf, pdconv, samples, tool
from support.namespaces import contained
from support.programs import library

# It runs a function of its own, one of a library, and a copy of the first in anonymous memory.
# With an argument it goes on until it is killed; without, it writes its perf map only as it exits.
PROGRAM = r"""
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

void in_library(void);
void in_program(void) { for (volatile long i = 0; i < 300000; i++) continue; }

static void write_map(void *code)
{
    char path[32];
    FILE *map = fopen((sprintf(path, "/tmp/perf-%d.map", getpid()), path), "w");

    fprintf(map, "%lx 100 in_jit\n", (long)code);
    fclose(map);
}

int main(int argc, char **argv)
{
    char *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    __builtin___clear_cache(code, (char *)memcpy(code, in_program, 256) + 256);
    if (argc > 1) { write_map(code); puts("ready"); fflush(stdout); }
    while (argc > 1 || clock() < CLOCKS_PER_SEC / 10) { in_program(); in_library(); ((void (*)(void))code)(); }
    usleep(400000); /* the recorder must have seen it alive */
    write_map(code);
}
"""
PERF_RECORD = "perf record -q -e cpu-clock --no-buildid-cache --no-bpf-event".split()
ALL = {"in_program", "in_library", "in_jit"}


@pytest.fixture(params=["sha1", "none"], ids=["with build ids", "without"])
def program(request):
    need_perf()
    flags = ["-fno-stack-protector", f"-Wl,--build-id={request.param}"]
    library("libwork.so", "void in_library(void) { for (volatile long i = 0; i < 300000; i++) continue; }", *flags)
    return compile_program("app", PROGRAM, "-L.", "-lwork", "-Wl,-rpath,$ORIGIN", *flags)


def hottest(*arguments):
    found = Counter(each.get("symbol") for each in samples(*arguments) if each["comm"] == "app")
    return {name for name, _ in found.most_common(3)}


@contextlib.contextmanager
def running(command):
    """Gives the pid that the program has outside any container."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"ready\n"
            yield int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text() or process.pid)
        finally:
            process.kill()
            Path(f"/tmp/perf-{process.pid}.map").unlink(missing_ok=True)


def test_a_recording_keeps_the_names_of_a_container_that_is_gone(program):
    pdconv("record", "-o", "run.data", "--", *contained("exec ./app"))
    assert hottest("run.data") == ALL


@pytest.mark.parametrize("program", ["none"], indirect=True)
def test_a_capture_is_named_through_a_container_while_it_runs(program):
    with running(contained("exec ./app forever")) as pid:
        tool(*PERF_RECORD, "-p", pid, "-o", "run.data", "--", "sleep", 0.2)
        assert hottest("run.data") == ALL
        os.utime("run.data", (0, 1))  # so the process is a later one with that pid
        assert not hottest("run.data") & ALL


@pytest.mark.parametrize("program", ["sha1"], indirect=True)
def test_deleted_and_replaced_files_are_read_through_proc(program):
    with running([program, "forever"]) as pid:
        os.rename(compile_program("newer", "int main(void) {}"), program)
        Path("libwork.so").unlink()
        pdconv("record", "-p", pid, "-o", "run.data", "--", "sleep", 0.2)
        tool(*PERF_RECORD, "-p", pid, "-o", "perf.data", "--", "sleep", 0.2)
        # Only root may follow a link to a library.
        expected = ALL if os.geteuid() == 0 else {"in_program", None, "in_jit"}
        assert hottest("perf.data") == expected
    assert hottest("run.data") == expected


@pytest.mark.parametrize("program", ["sha1"], indirect=True)
def test_a_stream_does_not_wait_for_jit_code_and_says_so(program):
    command = contained("exec ./app")
    assert "a stream cannot wait" in message("record", "-f", "jsonl", "-o", "-", "--", *command, status=0)
    assert b";in_jit " in pdconv("record", "-f", "folded", "-o", "-", "--", *command).stdout

"""Where files are looked for, and that only the recorded one is ever used."""
import contextlib
import http.server
import os
import shutil
import subprocess
import threading
from pathlib import Path
from time import CLOCK_MONOTONIC_RAW, clock_gettime, monotonic, sleep

import pytest
from support.capture import USER, Capture, padded
from support.commands import as_json, compile_program, message, need_perf, samples, tool
from support.programs import (BASE, SOURCE, build_id, capture_of, host_capture, library, names, place, statuses,
                              symbol_addresses)

BOTH = ["exported", "hidden"]
INSTALLED = "root/opt/app/libdemo.so"


def other_build(*flags):
    return library("other.so", SOURCE.replace("hidden", "impostor").replace("exported", "pretender"), *flags)


def split(built, debug_path):
    """Installs a stripped copy that links to its debug file."""
    Path(debug_path).parent.mkdir(parents=True, exist_ok=True)
    tool("objcopy", "--only-keep-debug", "--compress-debug-sections", built, debug_path)
    tool("strip", place(built, INSTALLED))
    tool("objcopy", f"--add-gnu-debuglink={debug_path}", INSTALLED)


@pytest.mark.parametrize("where, options", [
    (".debug/.build-id/{id}/elf", []),
    (".debug/.build-id/{id}", []),
    ("cache/.build-id/{id}/elf", ["--buildid-dir", "cache"]),
    (INSTALLED, ["--symfs", "root"]),
    ("root/.debug/.build-id/{id}/elf", ["--symfs", "root"]),
    ("root/usr/lib/debug/.build-id/{id}.debug", ["--symfs", "root"]),
    ("root/build/output/renamed", ["--symfs", "root/"]),
])
def test_a_file_is_used_only_if_its_build_id_matches(where, options):
    built = library()
    capture, digits = capture_of(built).save(), build_id(built)
    path = where.format(id=f"{digits[:2]}/{digits[2:]}")
    place(built, path)
    assert names(capture, *options) == BOTH
    place(other_build(), path)
    assert names(capture, *options) == [None, None]
    assert statuses(capture, *options) == ["not_found" if "renamed" in where else "wrong_build"]


def test_a_missing_file_is_sought_deep_in_a_large_tree():
    built = library()
    place(built, "root/z/last")
    for number in range(5100):
        os.link("libdemo.so.c", f"root/{number}")
    capture = capture_of(built)
    capture.mmap("[vdso]", 0x7fff00000000, 0x2000)
    capture.sample(0, 0x7fff00000000)
    capture.build_id("[vdso]", "ab" * 20)
    assert names(capture.save(), "--symfs", "root") == [None, *BOTH]


def test_a_debug_file_alone_is_enough():
    built = library()
    Path("root").mkdir()
    tool("objcopy", "--only-keep-debug", built, "root/anywhere.debug")
    assert names(capture_of(built).save(), "--symfs", "root") == BOTH


@pytest.mark.parametrize("folder", ["root/opt/app", "root/opt/app/.debug", "root/usr/lib/debug/opt/app"])
def test_a_debug_link_is_checked_by_its_checksum_without_a_build_id(folder):
    built = library("libdemo.so", SOURCE, "-Wl,--build-id=none")
    capture = capture_of(built, with_build_id=False).save()
    split(built, f"{folder}/demo.dbg")
    assert names(capture, "--symfs", "root") == BOTH
    tool("objcopy", "--only-keep-debug", other_build("-Wl,--build-id=none"), f"{folder}/demo.dbg")
    assert names(capture, "--symfs", "root") == ["exported", None]


def test_lines_come_from_a_compressed_debug_file_when_the_program_has_only_symbols():
    built = library()
    split(built, "root/opt/app/demo.dbg")
    tool("objcopy", "--strip-debug", "--add-gnu-debuglink=root/opt/app/demo.dbg", built, INSTALLED)
    rows = samples(capture_of(built).save(), "--symfs", "root", "--srcline")
    assert [row["callchain"][0]["line"] for row in rows] == [4, 3]


def test_this_hosts_file_is_not_used_for_another_hosts_capture():
    built = library()
    assert names(capture_of(built, recorded_path=str(built), with_build_id=False).save()) == [None, None]
    assert names(capture_of(built, recorded_path=str(built)).save()) == BOTH


def test_a_path_with_two_build_ids_gets_no_names():
    built = library()
    capture = capture_of(built)
    capture.build_id("/opt/app/libdemo.so", build_id(place(other_build(), INSTALLED)))
    assert names(capture.save(), "--symfs", "root") == [None, None]


@pytest.mark.parametrize("with_build_id", [False, True])
def test_a_fifo_is_never_opened(with_build_id):
    built, fifo = library(), Path("fifo").resolve()
    os.mkfifo(fifo)
    Path(f"root{fifo.parent}").mkdir(parents=True)
    os.mkfifo(f"root{fifo}")
    capture = capture_of(built, recorded_path=str(fifo), with_build_id=with_build_id).save()
    assert names(capture, "--symfs", "root") == [None, None]


@pytest.mark.parametrize("path", ["/../libdemo.so", "/link", "/folder/libdemo.so"])
def test_a_path_cannot_leave_symfs(path):
    built = library()
    Path("root").mkdir()
    Path("root/link").symlink_to(built)
    Path("root/folder").symlink_to(built.parent)
    assert names(capture_of(built, recorded_path=path, with_build_id=False).save(), "--symfs", "root") == [None, None]


def test_missing_symbols_get_one_warning_that_says_what_to_pass():
    text = message(capture_of(library()).save(), status=0)
    assert text.count("\n") == 1 and "libdemo.so" in text and "--symfs DIR" in text
    assert "--symfs absent" in message("capture.data", "--symfs", "absent")


def test_jit_maps():
    capture = Capture()
    capture.mmap("//anon", 0x5000, 0x1000, 0x5000, pid=77)
    for time, ip in enumerate([0x5008, 0x5018, 0x5028, 0x5100], 1):
        capture.sample(time, ip, pid=77)
    Path("root/tmp").mkdir(parents=True)
    Path("root/tmp/perf-77.map").write_bytes(
        b"5020 10 old\r\n0x5000 0x10 void Demo.run(int, long)\r\nnonsense\r\n5020 10 recompiled\r\n")
    assert names(capture.save(), "--symfs", "root") == ["void Demo.run(int, long)", None, "recompiled", None]


@contextlib.contextmanager
def debuginfod_server(files, monkeypatch):
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            body = files.get(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(Path("downloads").resolve()))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield asked
        server.shutdown()


@pytest.mark.parametrize("is_honest", [True, False])
def test_debuginfod_is_asked_only_on_request_and_not_believed(monkeypatch, is_honest):
    built = library()
    capture = capture_of(built).save()
    tool("objcopy", "--only-keep-debug", built if is_honest else other_build(), "served")
    with debuginfod_server({f"/buildid/{build_id(built)}/debuginfo": Path("served").read_bytes()},
                           monkeypatch) as asked:
        assert names(capture, "--srcline", "--inline") == [None, None] and not asked
        assert names(capture, "--debuginfod") == (BOTH if is_honest else [None, None]) and asked


def test_debuginfod_needs_servers(monkeypatch):
    monkeypatch.setenv("DEBUGINFOD_URLS", "")
    assert "set DEBUGINFOD_URLS" in message(Capture().save(), "--debuginfod")


SPINNER = """
#include <time.h>
__attribute__((noinline)) void NAME(void) { for (volatile int i = 0; i < 20000; i++); }
int main(void)
{
    struct timespec now;
    while (clock() < CLOCKS_PER_SEC / 8) {
        NAME();
        for (int i = 0; i < 500; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
    }
}
"""


def record_spinner(*options, name="old_name", build="sha1"):
    need_perf()
    program = compile_program("spinner", SPINNER, f"-DNAME={name}", f"-Wl,--build-id={build}")
    command = ["perf", "record", "-q", "--no-bpf-event", "-e", "cpu-clock:u", *options, "--", program]
    stream = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    if stream:
        Path("perf.data").write_bytes(stream)
    return program


@pytest.mark.parametrize("options, in_place", [
    ("-o perf.data", True), ("-z -o perf.data", False), ("-B -o perf.data", True), ("-o -", False)])
def test_a_rebuilt_program_never_lends_its_names(options, in_place):
    program = record_spinner(*options.split())
    assert "old_name" in names("perf.data")
    # A stream is dated by perf's clock, which can be some tenths of a second ahead of the system's.
    lead = samples("perf.data")[-1]["timestamp"] / 1e9 - clock_gettime(CLOCK_MONOTONIC_RAW)
    sleep(min(max(lead + 0.02, 0), 5))
    rebuilt = compile_program("rebuilt" if in_place else "spinner", SPINNER, "-DNAME=new_name", "-g", "-Wl,--build-id")
    if in_place:
        program.write_bytes(rebuilt.read_bytes())
    assert "new_name" not in names("perf.data")
    assert all(row.get("symbol") != "new_name" for row in samples("-", stdin=Path("perf.data").read_bytes()))


def test_nor_does_one_that_is_copied_over_it_with_an_old_date():
    other = compile_program("other", SPINNER, "-DNAME=new_name")
    program = record_spinner("-B", "-o", "perf.data")
    assert "old_name" in names("perf.data")
    sleep(0.02)  # past the tick in which the capture was written
    shutil.copy2(other, program)
    assert "new_name" not in names("perf.data")


def test_nor_does_a_later_copy_of_the_capture_make_it_old_enough():
    program = record_spinner("-B", "-o", "perf.data")
    tomorrow = Path("perf.data").stat().st_mtime + 86400 + monotonic()
    os.utime("perf.data", (tomorrow + 1, tomorrow + 1))
    assert "old_name" in names("perf.data")
    program.write_bytes(compile_program("other", SPINNER, "-DNAME=new_name").read_bytes())
    os.utime(program, (tomorrow, tomorrow))
    assert "new_name" not in names("perf.data")


def test_two_builds_that_share_a_build_id_keep_their_own_names():
    """Only their inodes differ, and newer perf records build ids in their place unless told not to."""
    record_spinner("--no-buildid-mmap", "-o", "old.data", build="0x" + "5a" * 20)
    record_spinner("--no-buildid-mmap", "-o", "new.data", build="0x" + "5a" * 20, name="new_name")
    assert {"old_name", "new_name"} & set(names("old.data")) == {"old_name"}
    assert {"old_name", "new_name"} & set(names("new.data")) == {"new_name"}


@pytest.mark.parametrize("option", ["-N", "-B"])
def test_the_vdso_of_the_same_kernel_needs_no_cache(option):
    record_spinner(option, "-o", "perf.data")
    objects = {entry["dso"]: entry for entry in as_json("info", "perf.data")["summary"]["objects"]}
    if "[vdso]" not in objects:
        pytest.skip("this machine's clock does not go through the vdso")
    assert objects["[vdso]"]["symbols"] == "loaded"


def test_another_kernels_vdso_is_not_ours():
    capture = Capture(arch=tool("uname", "-m").strip())
    capture.mmap("[vdso]", 0x7fff00000000, 0x2000)
    capture.sample(1, 0x7fff00000900)
    assert statuses(capture.save()) == ["not_found"]


@pytest.mark.parametrize("option", ["--symfs", "--buildid-dir"])
def test_an_unpacked_perf_archive(option):
    program = record_spinner("-o", "perf.data")
    program.unlink()
    Path(".debug").rename("unpacked")  # the archive is a part of the cache, with its relative links
    assert "old_name" not in names("perf.data")
    assert "old_name" in names("perf.data", option, "unpacked")


@pytest.mark.parametrize("is_injected, is_newer", [(True, False), (True, True), (False, False)])
def test_a_file_that_perf_inject_made_after_the_samples(is_injected, is_newer):
    """perf 7.2 gives it no build id, the generation 1, and its mode as the protection."""
    built, host, capture = library("jitted-1-1.so"), os.uname(), host_capture()
    file = built.stat()
    capture.features.update({3: capture.string(host.nodename), 4: capture.string(host.release),
                             5: capture.string("7.2")})
    capture.kernel_record(10, capture.pack("iiQQQIIQQII", 1, 1, BASE, 0x4000, 0, os.major(file.st_dev),
                                           os.minor(file.st_dev), file.st_ino, 1, file.st_mode if is_injected else 5, 1)
                          + padded(str(built)), USER)
    capture.sample(1, BASE + symbol_addresses(built)["exported"])
    path = capture.save()
    if is_newer:
        os.utime(path, (file.st_mtime - 10,) * 2)
    assert names(path) == ["exported" if is_injected and not is_newer else None]

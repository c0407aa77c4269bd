"""Who may read an output, what it may replace, and what a killed run leaves."""
import os
import shutil
import signal
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.capture import Capture
from support.commands import PDCONV, TESTDATA, message, need_perf, pdconv, strict_json

CAPTURE = TESTDATA / "s390x/callgraph.data"
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def access(path):
    status = os.stat(path)
    return status.st_uid, status.st_gid, status.st_mode & 0o777


@pytest.mark.parametrize("name, mode", [("out.data", 0o600), ("out.data.zst", 0o600), ("out.records.jsonl", 0o600),
                                        ("out.json", 0o644), ("out.csv", 0o644)])
def test_a_new_capture_is_for_its_owner_alone(name, mode):
    pdconv(CAPTURE, "-o", name)
    assert access(name)[2] == mode


@pytest.mark.parametrize("name", ["out.data", "out.json"])
def test_so_is_a_recording(name):
    need_perf()
    pdconv("record", "-e", "page-faults", "-o", name, "--", "true")
    assert access(name)[2] == 0o600


def test_a_recording_that_moves_the_last_one_aside_is_a_new_file():
    need_perf()
    Path("earlier").write_text("earlier")
    Path("perf.data").symlink_to("earlier")
    pdconv("record", "-e", "page-faults", "--", "true")
    assert access("perf.data")[2] == 0o600 and Path("perf.data.old").read_text() == "earlier"


@as_root
def test_a_replaced_file_keeps_its_owner_and_mode():
    Path("out.data").touch(0o640)
    os.chown("out.data", 1234, 5678)
    pdconv(CAPTURE, "-o", "out.data")
    assert access("out.data") == (1234, 5678, 0o640) and Path("out.data").read_bytes()[:8] == b"PERFILE2"


@as_root
def test_it_does_so_when_another_user_replaces_it():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o1777)
        output = Path(folder, "out.json")
        output.write_bytes(b"earlier and longer" * 10**5)
        os.chown(output, 1234, 5678)
        output.chmod(0o660)
        subprocess.run([shutil.copy(PDCONV, folder), "-", "-q", "-o", output], input=CAPTURE.read_bytes(), check=True,
                       user=4321, group=4321, extra_groups=[5678], cwd=folder)
        assert access(output) == (1234, 5678, 0o660) and strict_json(output.read_bytes())["samples"]
        assert sorted(os.listdir(folder)) == ["out.json", "pdconv"]


def test_a_replaced_file_keeps_its_acl():
    entries = [(1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1)]  # one more user may read, not the group
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    Path("out.data").touch()
    try:
        os.setxattr("out.data", "system.posix_acl_access", acl)
    except OSError:
        pytest.skip("this file system has no ACLs")
    pdconv(CAPTURE, "-o", "out.data")
    assert os.getxattr("out.data", "system.posix_acl_access") == acl


@pytest.mark.parametrize("command", [[CAPTURE], ["report", CAPTURE], ["diff", CAPTURE, CAPTURE]], ids=len)
@pytest.mark.parametrize("option, source", [("--kallsyms", "kallsyms"), ("--vmlinux", "symfs/opt/demo/helper")])
def test_a_file_that_an_option_names_is_not_overwritten(command, option, source):
    shutil.copyfile(TESTDATA / "s390x" / source, "given")
    os.link("given", "other-name")
    assert "would overwrite" in message(*command, option, "given", "-f", "csv", "-o", "other-name")
    assert Path("other-name").read_bytes() == (TESTDATA / "s390x" / source).read_bytes()


@pytest.mark.parametrize("name", ["symfs/opt/demo/workload", "symfs/tmp/perf-1.map"])
def test_nor_is_a_file_that_was_found(name):
    shutil.copytree(TESTDATA / "s390x/symfs", "symfs")
    Path("symfs/tmp").mkdir()
    Path("symfs/tmp/perf-1.map").write_text("1000 10 jitted\n")
    capture = Capture()
    capture.mmap("//anon", 0x1000, 0x1000)
    capture.sample(1)
    command = [capture.save() if "map" in name else CAPTURE, "--symfs", "symfs", "-f", "csv", "-o"]
    before = Path(name).read_bytes()
    assert "would overwrite" in message(*command, name) and Path(name).read_bytes() == before
    for _ in range(2):  # an earlier output that merely lies there is replaced
        pdconv(*command, "symfs/out.csv")


def test_a_killed_run_leaves_nothing():
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_RDWR))
    except OSError:
        pytest.skip("this file system has no nameless files")
    with subprocess.Popen([PDCONV, "-", "-o", "out.json"], stdin=subprocess.PIPE) as process:
        # More than a pipe holds, so it is reading by the time that this returns.
        process.stdin.write(pdconv(CAPTURE, "-f", "perf").stdout + bytes.fromhex("4400000000000800") * 20000)
        process.stdin.flush()
        process.send_signal(signal.SIGKILL)
    assert os.listdir() == []


def test_zstd_output_has_a_checksum():
    pdconv(CAPTURE, "-o", "out.data.zst")
    packed = Path("out.data.zst").read_bytes()
    assert packed[4] & 4  # Content_Checksum_flag, in the frame's header
    Path("out.data.zst").write_bytes(packed[:-1] + bytes([packed[-1] ^ 1]))
    assert "checksum" in message("out.data.zst", "-o", "out.json")

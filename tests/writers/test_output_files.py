"""Who may read an output, what it may replace, and what a killed run leaves."""
import os
import random
import resource
import shutil
import signal
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

import pytest
from support.capture import BASIC, RAW, Capture, Event
from support.commands import PDCONV, SANITIZED, TESTDATA, message, need_perf, pdconv, strict_json, tool
from support.programs import SOURCE, capture_of, library, place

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


@pytest.mark.parametrize("pattern", ["*.c", "*.dwo"])
def test_nor_is_a_source_or_its_split_debug_information(pattern):
    built = library("libdemo.so", SOURCE, "-gsplit-dwarf")
    place(built, "root/opt/app/libdemo.so")
    [read] = Path().glob(pattern)
    before = read.read_bytes()
    assert "would overwrite" in message("report", capture_of(built).save(), "--symfs", "root", "--inline", "--symbol",
                                        "exported", "--sort", "srcline", "-f", "text", "-o", read)
    assert read.read_bytes() == before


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


def unpacked(path):
    if path.endswith(".zst"):
        assert "Frames: 1\n" in tool("zstd", "-lv", path)  # some readers stop after one, and say nothing
        return subprocess.run(["zstd", "-dc", path], capture_output=True, check=True).stdout
    member = zlib.decompressobj(31)  # a browser reads only one
    plain = member.decompress(Path(path).read_bytes())
    assert member.eof and not member.unused_data
    return plain


def lines_of_16_bytes(count):
    capture = Capture()
    capture.sample(1, period=10**14)
    capture.records *= count
    return [capture.save(), "--fields", "period", "-f", "tsv"]


@pytest.mark.parametrize("name", ["out.gz", "out.zst"])
@pytest.mark.parametrize("chunks", [0, 1, 6])
def test_compressed_output_is_the_plain_one(name, chunks):
    command = lines_of_16_bytes(chunks * 2**16 + 1)
    pdconv(*command, "-o", name)
    assert unpacked(name) == b"period\n" + b"100000000000000\n" * (chunks * 2**16 + 1)


@pytest.mark.parametrize("name", ["out.gz", "out.zst"])
@pytest.mark.parametrize("size", [2**20 - 1, 2**20, 2**20 + 1])
def test_also_where_it_ends_at_the_edge_of_a_chunk(name, size):
    capture = Capture()
    capture.sample(1)
    capture.records *= 1023
    key = "k" * (size - 1023 * 1024 - 1)
    pdconv(capture.save(), "--label", f"{key}={'v' * 1023}", "--fields", key, "-f", "tsv", "-o", name)
    assert len(unpacked(name)) == size
    pdconv("capture.data", "--label", f"{key}={'v' * 1023}", "--fields", key, "-f", "tsv", "-j", 1, "-o", "one." + name)
    assert Path(name).read_bytes() == Path("one." + name).read_bytes()


@pytest.mark.parametrize("name", ["out.data.gz", "out.data.zst"])
def test_and_where_it_does_not_compress(name):
    capture = Capture("<", Event(sample_type=BASIC | RAW))
    for time in range(40):
        capture.sample(time, rest=capture.pack("I", 60004) + random.Random(time).randbytes(60004))
    pdconv(capture.save(), "-o", name)
    pdconv("capture.data", "-o", "out.data")
    assert unpacked(name) == Path("out.data").read_bytes()


@pytest.mark.skipif(SANITIZED, reason="the sanitizers reserve address space")
@pytest.mark.parametrize("name", ["out.gz", "out.zst"])
def test_a_small_board_with_many_cores_compresses(name):
    command = lines_of_16_bytes(20 * 2**16)
    subprocess.run([PDCONV, *command, "-q", "-j", "16", "-o", name], check=True,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (32 << 20, 32 << 20)))
    assert len(unpacked(name)) == 7 + 20 * 2**20


@pytest.mark.parametrize("earlier", [None, b"earlier"])
def test_a_large_file_keeps_no_blocks_past_its_end(earlier):
    if earlier:
        Path("out").write_bytes(earlier)
    pdconv(*lines_of_16_bytes(3 * 2**16), "-o", "out")
    assert Path("out").read_bytes() == b"period\n" + b"100000000000000\n" * 3 * 2**16
    assert os.stat("out").st_blocks * 512 < 3.5 * 2**20


def test_zstd_output_has_a_checksum():
    pdconv(CAPTURE, "-o", "out.data.zst")
    packed = Path("out.data.zst").read_bytes()
    assert packed[4] & 4  # Content_Checksum_flag, in the frame's header
    Path("out.data.zst").write_bytes(packed[:-1] + bytes([packed[-1] ^ 1]))
    assert "checksum" in message("out.data.zst", "-o", "out.json")

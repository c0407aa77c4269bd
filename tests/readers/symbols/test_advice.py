"""What is said of samples without names must be able to help."""
import os
import shutil
from pathlib import Path

import pytest
from support.capture import KERNEL, USER, Capture
from support.commands import TESTDATA, message, tool
from support.programs import SOURCE, capture_of, library, names, place

PIECES = sorted((TESTDATA / "x86_64/pieces").iterdir())


def advice(*arguments):
    return message(*arguments, status=0)


def test_a_file_that_symfs_lacks_is_named():
    built = library()
    Path("root").mkdir()
    capture = capture_of(built).save()
    assert "pass --symfs DIR" in advice(capture)
    text = advice(capture, "--symfs", "root")
    assert "copy /opt/app/libdemo.so from the recording machine into root" in text and "pass --symfs" not in text
    place(built, "root/opt/app/libdemo.so")
    assert advice(capture, "--symfs", "root") == ""


def test_for_a_library_in_an_apk_the_apk_is_named():
    capture = capture_of(library(), recorded_path="/data/app/base.apk!/lib/libdemo.so").save()
    Path("root").mkdir()
    assert "copy /data/app/base.apk from the recording machine" in advice(capture, "--symfs", "root")


def test_another_build_under_symfs():
    capture = capture_of(library()).save()
    place(library("other.so", SOURCE + "int more;"), "root/opt/app/libdemo.so")
    assert "root/opt/app/libdemo.so is from another build" in advice(capture, "--symfs", "root")


def test_a_stripped_file_that_was_found():
    built = library("app", "void _start(void) {}", "-nostdlib", "-fvisibility=hidden")
    capture = capture_of(built, ["_start"], "/opt/app").save()
    tool("strip", place(built, "root/opt/app"))
    assert "root/opt/app is stripped, so install its debug symbols" in advice(capture, "--symfs", "root")
    advice(capture, "--symfs", "root", "--embed-symbols", "-o", "embedded.data")
    assert "; /opt/app is stripped" in advice("embedded.data")
    shutil.copy(built, "root/unstripped")
    assert names(capture, "--symfs", "root") == ["_start"]


@pytest.mark.parametrize("is_rebuilt, word", [(False, "gone"), (True, "changed")])
def test_on_the_recording_machine(is_rebuilt, word):
    built, host = library(), os.uname()
    capture = capture_of(built, recorded_path=str(built))
    capture.features.update({3: capture.string(host.nodename), 4: capture.string(host.release)})
    built.unlink()
    if is_rebuilt:
        library(source=SOURCE + "int more;")
    text = advice(capture.save())
    assert f"has {word} since it was recorded" in text and "from the recording machine" not in text


def test_a_later_piece_of_a_recording_has_no_maps():
    assert "no map" not in advice(PIECES[0], "--symfs", TESTDATA / "x86_64/symfs")
    text = advice(PIECES[1], "--symfs", TESTDATA / "x86_64/symfs")
    assert "100% of the samples are at addresses that it has no map for" in text and "--switch-output" in text


@pytest.mark.parametrize("is_under_symfs", [False, True])
def test_code_in_a_file_that_is_not_elf(is_under_symfs):
    built, host = library(), os.uname()
    capture = capture_of(built, recorded_path="/opt/game.dll" if is_under_symfs else str(built))
    capture.features.update({3: capture.string(host.nodename), 4: capture.string(host.release)})
    built.write_bytes(b"MZ" + bytes(4094))
    place(built, "root/opt/game.dll")
    found = "root/opt/game.dll" if is_under_symfs else built
    assert f"{found} is not an ELF file" in advice(capture.save(), *["--symfs", "root"] * is_under_symfs)


def partly_mapped(mapped, unmapped, mode=USER):
    capture = Capture()
    capture.mmap("[heap]", 0x1000, 0x1000, misc=USER | 1 << 13)
    for time in range(mapped):
        capture.sample(1 + time, 0x1000)
    for time in range(unmapped):
        capture.sample(1000 + time, 0xffffffffc0000000 if mode == KERNEL else 0x9000, mode=mode)
    return capture


@pytest.mark.parametrize("mapped, is_told", [(99, True), (100, False)])
def test_less_than_one_percent_gets_no_warning(mapped, is_told):
    assert ("no map" in advice(partly_mapped(mapped, 1).save())) == is_told


@pytest.mark.parametrize("option, cause", [
    ("--switch-output=1s", "a later piece"), ("--synth=no", "without --synth"), ("-a", "as it attaches")])
def test_the_cause_of_missing_maps_goes_by_the_command(option, cause):
    capture = partly_mapped(10, 10)
    capture.features[11] = capture.pack("I", 3) + b"".join(map(capture.string, ["perf", "record", option]))
    assert cause in advice(capture.save())


def test_a_ring_that_overwrites_itself_is_the_cause_of_missing_maps():
    capture, write_backward = partly_mapped(10, 10), (27, 1)
    capture.events[0].flags[write_backward] = 1
    assert "--overwrite" in advice(capture.save())


@pytest.mark.parametrize("saw_the_kernel", [False, True])
def test_root_is_not_told_to_record_as_root(saw_the_kernel):
    capture, text = partly_mapped(10, 10, KERNEL), 0xffffffff81000000
    if saw_the_kernel:
        capture.mmap("[kernel.kallsyms]_text", text, 0x1000, text, pid=-1, misc=KERNEL)
    assert ("--no-bpf-event" if saw_the_kernel else "record as root") in advice(capture.save())

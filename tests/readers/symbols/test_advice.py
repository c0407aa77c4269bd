"""What is said of samples without names must be able to help."""
import os
import shutil
from pathlib import Path

import pytest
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


def test_another_build_under_symfs():
    capture = capture_of(library()).save()
    place(library("other.so", SOURCE + "int more;"), "root/opt/app/libdemo.so")
    assert "root/opt/app/libdemo.so is from another build" in advice(capture, "--symfs", "root")


def test_a_stripped_file_that_was_found():
    built = library("app", "void _start(void) {}", "-nostdlib", "-fvisibility=hidden")
    capture = capture_of(built, ["_start"], "/opt/app").save()
    tool("strip", place(built, "root/opt/app"))
    assert "root/opt/app is stripped, so install its debug symbols" in advice(capture, "--symfs", "root")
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

import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.capture import Capture
from support.commands import PDCONV, TESTDATA, message, pdconv, strict_json

CAPTURE = TESTDATA / "s390x/callgraph.data"


def files():
    return sorted(os.listdir())


def test_perfs_spelling_of_a_conversion():
    pdconv("convert", "--to-json", "out", "-i", CAPTURE, "--force")
    assert strict_json(Path("out").read_bytes())["linux-perf-json-version"] == 1


@pytest.mark.parametrize("command", [[], ["info"], ["report"], ["diff"], ["check"], ["record"]])
def test_help_has_examples(command):
    text = pdconv(*command, "--help").stdout.decode()
    assert text.startswith("Usage: pdconv") and "Examples:\n  " in text


@pytest.mark.parametrize("arguments, cause", [
    ([], "Usage"), (["missing.data"], "missing.data: No such file"), ([CAPTURE, "out.json"], "needs -o"),
    ([CAPTURE, "--colour"], "no option --colour"), ([CAPTURE, "--kall", "x"], "did you mean --kallsyms"),
    ([CAPTURE, "-o"], "needs a value"), ([CAPTURE, "-o", "out.doc"], "names no format"),
    ([CAPTURE, "-f", "yaml"], "no format 'yaml'"), ([CAPTURE, "-o", "no/out.json"], "cannot write no/out.json"),
    ([CAPTURE, "--symfs", "no"], "--symfs no: No such file"), ([CAPTURE, "--jobs", "two"], "whole number"),
    (["-q", "info", CAPTURE], "after the command, as in 'pdconv info"), (["-q", "check"], "'pdconv check"),
    (["-q", "report", CAPTURE, "--top", "3"], "'pdconv report")])
def test_bad_usage(arguments, cause):
    assert cause in message(*arguments)
    assert files() == []


def test_the_name_of_a_command_can_be_a_file_or_a_value():
    capture = Capture()
    capture.comm("diff")
    capture.sample(1)
    assert pdconv("-F", "comm", "--comm", "diff", capture.save("info")).stdout == b'{"comm":"diff"}\n'
    assert "no option --colour" in message("-q", "info", "--colour")


def test_the_input_is_never_overwritten():
    Path("in.json").write_bytes(CAPTURE.read_bytes())
    Path("link.json").symlink_to("in.json")
    for output in ("in.json", "./in.json", "link.json"):
        assert "overwrite the input" in message("in.json", "-o", output)
    assert Path("in.json").read_bytes() == CAPTURE.read_bytes()


def test_a_full_disk():
    assert "No space left" in message(CAPTURE, "-f", "json", "-o", "/dev/full")


def test_a_failed_write_leaves_the_earlier_file():
    Path("out.json").write_text("earlier")
    result = subprocess.run([PDCONV, CAPTURE, "-o", "out.json"], capture_output=True,
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)))
    assert result.returncode == 2 and b"cannot write out.json" in result.stderr
    assert files() == ["out.json"] and Path("out.json").read_text() == "earlier"


def test_a_replaced_file_keeps_its_mode_and_its_links():
    Path("real.json").touch(0o640)
    Path("link.json").symlink_to("real.json")
    pdconv(CAPTURE, "-o", "link.json")
    assert Path("link.json").is_symlink() and Path("real.json").stat().st_mode & 0o777 == 0o640
    assert strict_json(Path("real.json").read_bytes())["samples"]


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([PDCONV, CAPTURE], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_the_earlier_file(ending):
    Path("out.json").write_text("earlier")
    with subprocess.Popen([PDCONV, "-", "-o", "out.json"], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # More than a pipe holds, so it is reading by the time that this returns.
        process.stdin.write(pdconv(CAPTURE, "-f", "perf").stdout + bytes.fromhex("4400000000000800") * 20000)
        process.stdin.flush()
        process.send_signal(ending)
        assert process.wait() == 2 and b"interrupted" in process.stderr.read()
    assert files() == ["out.json"] and Path("out.json").read_text() == "earlier"


def test_control_characters_never_reach_the_terminal():
    capture = Capture()
    capture.features[3] = capture.string("evil\x1b[2J\x9b")
    capture.mmap("/\x1b]0;x\x07", 0x1000, 0x1000)
    capture.sample(1)
    result = pdconv("info", capture.save())
    assert b"evil?[2J?" in result.stdout and b"?]0;x?" in result.stderr
    assert b"\x1b" not in result.stdout + result.stderr


@pytest.mark.parametrize("form", ["csv", "tsv", "jsonl", "folded", "records"])
def test_samples_written_to_a_terminal_cannot_steer_it(form):
    capture = Capture()
    capture.comm("evil\x1b[2J")
    capture.sample(1)
    screen, terminal = pty.openpty()
    with subprocess.Popen([PDCONV, capture.save(), "-f", form], stdout=terminal):
        shown = b""
        while b"[2J" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"evil" in shown and b"\x1b" not in shown


def test_a_progress_bar_appears_on_a_terminal_after_a_second():
    capture = Capture()
    for moment in range(1, 99):
        capture.sample(moment)
    data = capture.pipe_bytes()
    screen, terminal = pty.openpty()
    with subprocess.Popen([PDCONV, "-", "-o", "out.json"], stdin=subprocess.PIPE, stderr=terminal) as process:
        # More than a pipe holds, so it is reading by the time that this returns.
        process.stdin.write(data + bytes.fromhex("4400000000000800") * 20000)
        process.stdin.flush()
        time.sleep(1.1)
        process.communicate(bytes.fromhex("4400000000000800") * 20000)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"MB read" in shown and process.returncode == 0

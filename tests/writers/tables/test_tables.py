import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata

import pytest
from support.capture import Capture
from support.commands import PDCONV, TESTDATA, as_csv, as_json, message, pdconv, samples

AWKWARD = TESTDATA / "made/awkward-names.data"


def width(line):
    return sum(2 if unicodedata.east_asian_width(character) == "W" else 1 for character in line)


def on_terminal(columns, *arguments, **environment):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    process = subprocess.Popen([PDCONV, "report", "-q", *map(str, arguments)], stdout=theirs,
                               env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment})
    os.close(theirs)
    output = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while True:
            output += terminal.read(4096)
    assert process.wait() == 0
    return output.decode().replace("\r\n", "\n")


def named(*names):
    capture = Capture()
    for pid, name in enumerate(names, 1):
        capture.comm(name, pid)
        capture.mmap("/lib/" + name * 9, 0x1000, 0x1000, pid=pid)
    for pid in range(1, len(names) + 1):
        capture.sample(pid, 0x1234, pid, period=1000 ** (len(names) - pid))
    return capture.save()


def test_text_is_aligned_by_what_shows():
    assert pdconv("report", named("日本語", "ab"), "--sort", "comm,symbol").stdout.decode() == (
        "cycles: 2 samples, total period 1,001\n"
        "Overhead  Samples  Period  Command  Symbol\n"
        "  99.90%        1   1,000  日本語   0x234\n"
        "   0.10%        1       1  ab       0x234\n")


@pytest.mark.parametrize("columns", [30, 60, 80])
def test_text_fits_the_terminal(columns):
    text = on_terminal(columns, named("日本語の名", "abcdefghijklmno"), NO_COLOR="1")
    assert max(map(width, text.splitlines())) <= columns
    assert "99.90%" in text and ("…" in text or "No room" in text)
    wide = on_terminal(columns, TESTDATA / "made/power8-mem-be.data", "--mem-mode", NO_COLOR="1")
    assert max(map(width, wide.splitlines())) <= columns and not re.search("0x[0-9a-f]*…", wide)


def test_colour_is_only_for_a_terminal_that_wants_it():
    path = named("a")
    assert "\033[31m100.00%\033[0m" in on_terminal(80, path)
    assert "\033" not in on_terminal(80, path, NO_COLOR="1") + on_terminal(80, path, TERM="dumb")
    assert b"\033" not in pdconv("report", path).stdout


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_control_characters_never_get_through(form):
    path = named("\033]0;x\a", "a\nb\r\t", "\u009b31m")
    text = pdconv("report", path, "-f", form).stdout.decode()
    assert not re.search("[\0-\t\v-\x1f\x7f-\x9f]", text) and "a?b??" in text


def test_names_stay_text_in_markdown():
    lines = pdconv("report", named("a|b", "`@x`<b>"), "--sort", "comm", "-f", "markdown").stdout.decode().splitlines()
    assert lines[2:] == ["| Overhead | Samples | Period | Command |", "|--:|--:|--:|:--|",
                         "| 99.90% | 1 | 1,000 | `a\\|b` |", "| 0.10% | 1 | 1 | `` `@x`<b> `` |"]


def test_csv_json_and_jsonl_have_the_same_rows():
    rows = as_json("report", AWKWARD, "--sort", "comm,cpu")["rows"]
    assert len(rows) == 8 and rows == samples("report", AWKWARD, "--sort", "comm,cpu")
    assert sorted(row["period"] for row in rows) == sorted(sample["period"] for sample in samples(AWKWARD))
    verbatim = as_csv("report", AWKWARD, "--sort", "comm,cpu", "--csv-verbatim")
    assert [(row["comm"], int(row["period"])) for row in verbatim] == [(row["comm"], row["period"]) for row in rows]
    assert not any(row["comm"].startswith(tuple("=+-@")) for row in as_csv("report", AWKWARD))


def test_semicolons_bring_decimal_commas():
    rows = as_csv("report", named("a", "b"), "--separator", ";", delimiter=";")
    assert [row["overhead"] for row in rows] == ["99,9001", "0,0999"]


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_info_has_no_one_table(form):
    assert "-f json" in message("info", AWKWARD, "-f", form)

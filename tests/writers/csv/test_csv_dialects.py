"""CSV that opens right: the byte order mark, tabs, and the spreadsheet's row limit."""
import csv
import io
from pathlib import Path

import pytest
from support.capture import IP, Capture, Event
from support.commands import TESTDATA, as_csv, message, pdconv

AWKWARD = TESTDATA / "made/awkward-names.data"


@pytest.mark.parametrize("form", ["csv", "tsv"])
def test_the_mark_comes_first_and_changes_nothing_else(form):
    plain = pdconv(AWKWARD, "-f", form).stdout
    assert plain.startswith(b"elapsed")
    assert pdconv(AWKWARD, "-f", form, "--bom").stdout == "\ufeff".encode() + plain


def test_tsv_has_the_cells_of_csv():
    pdconv(AWKWARD, "-o", "out.tsv")
    text = io.StringIO(Path("out.tsv").read_bytes().decode(), newline="")
    assert list(csv.DictReader(text, delimiter="\t", strict=True)) == as_csv(AWKWARD)


def test_tsv_quotes_only_what_it_must():
    capture = Capture()
    for pid, name in enumerate(["a, b", "a\tb", 'a"b', "=1"], 1):
        capture.comm(name, pid)
        capture.sample(pid, pid=pid)
    assert pdconv(capture.save(), "-f", "tsv", "--fields", "pid,comm").stdout == (
        b'pid\tcomm\n1\ta, b\n2\t"a\tb"\n3\t"a""b"\n4\t\'=1\n')


def test_tsv_takes_no_other_separator():
    assert "tsv always has tabs" in message(AWKWARD, "-o", "out.tsv", "--separator", ";")
    assert not Path("out.tsv").exists()


@pytest.mark.parametrize("count, warns", [(2**20 - 1, False), (2**20, True)])
def test_more_rows_than_a_sheet_holds(count, warns):
    capture = Capture("<", Event(sample_type=IP))
    capture.sample(0)
    capture.records *= count
    result = pdconv(capture.save(), "-f", "csv", "--fields", "period")
    assert result.stdout.count(b"\n") == count + 1
    assert (b"only the first 1048575 of these 1048576 rows" in result.stderr) == warns

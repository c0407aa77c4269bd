"""Workbooks."""
import os
import re
import resource
import subprocess
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from support.capture import BASIC, CALLCHAIN, IDENTIFIER, IP, PERIOD, Capture, Event
from support.commands import PDCONV, TESTDATA, as_json, message, pdconv
from support.exports import (AWKWARD, AWKWARD_NAMES, AWKWARD_PERIOD, bundled, perf_periods, perf_rows, shared_strings,
                             sheet_names, sheet_records, sheet_rows, sheet_xml)
from support.page import before_and_after

BOOK = "out.xlsx"


def convert(*arguments):
    pdconv(*arguments, "-o", BOOK)
    return sheet_records(BOOK, "Samples")


def test_samples_and_top_symbols_are_perfs():
    rows = convert(*bundled("s390x/group"), "--label", "host=web1")
    assert sheet_names(BOOK) == ["Summary", "Top symbols", "Samples"]
    keys = ("timestamp", "event", "period", "comm", "host")
    assert Counter(tuple(row[key] for key in keys) for row in rows) == Counter(
        (int(row["timestamp"]), row["event"], int(row["period"]), row["comm"], "web1")
        for row in perf_rows("s390x/group"))
    totals, expected = Counter(), perf_periods("s390x/group", "event")
    for row in sheet_records(BOOK, "Top symbols"):
        totals[row["event"], ] += row["period"]
    assert totals == expected
    summary = sheet_rows(BOOK, "Summary")
    assert ["Architecture", "s390x"] in summary
    assert {(row[0], ): row[2] for row in summary if row[0] in ("cpu-clock", "page-faults")} == expected


def test_each_event_has_a_chart_of_its_own_rows():
    convert(*bundled("s390x/group"))
    head, *rows = sheet_rows(BOOK, "Top symbols")
    for number, event in enumerate(["cpu-clock", "page-faults"], 1):
        chart = zipfile.ZipFile(BOOK).read(f"xl/charts/chart{number}.xml").decode()
        ranges = re.findall(r"'Top symbols'!\$(\w)\$(\d+):\$\w\$(\d+)", chart)
        assert [head[ord(column) - ord("A")] for column, _, _ in ranges] == ["symbol", "overhead"]
        assert {row[head.index("event")] for row in rows[int(ranges[0][1]) - 2:int(ranges[0][2]) - 1]} == {event}


def test_the_header_is_frozen_and_has_filters_and_room():
    convert(AWKWARD)
    xml = sheet_xml(BOOK, "Samples").decode()
    assert re.search('<pane ySplit="1"[^>]*state="frozen"', xml) and '<autoFilter ref="A1:L9"/>' in xml
    assert float(re.search('<col min="2" max="2" width="([^"]*)"', xml)[1]) > len(str(AWKWARD_PERIOD))
    workbook = zipfile.ZipFile(BOOK).read("xl/workbook.xml").decode()
    assert re.search(r'localSheetId="(\d)"[^>]*>\'Samples\'!', workbook)[1] == str(sheet_names(BOOK).index("Samples"))


def test_names_addresses_and_long_integers_are_text():
    rows = convert(AWKWARD)
    assert [row["comm"] for row in rows] == AWKWARD_NAMES
    assert [rows[1][key] for key in ("elapsed", "period", "pid", "ip")] == [1e-9, str(AWKWARD_PERIOD), 101, "0x401000"]


def test_where_integers_become_text():
    capture = Capture()
    capture.sample(1, period=10**15 - 1)
    capture.sample(2, period=10**15)
    assert [row["period"] for row in convert(capture.save())] == [10**15 - 1, str(10**15)]


def test_what_xml_cannot_hold_is_escaped():
    names = ["a\x01\r\x1b", "_x0041_", "\uffff", " 1 ", "<r>&</r>", "_x0041\x01", "<& _x0041_x0042_ "]
    capture = Capture()
    for pid, name in enumerate(names, 1):
        capture.comm(name, pid)
        capture.sample(pid, pid=pid)
    assert [row["comm"] for row in convert(capture.save())] == names


def test_names_that_look_like_escapes_need_no_unescaping():
    """pandas does none."""
    names = ["__x64_sys_read", "a_x0041_b", "_x9_", "_x0041_" * 400]
    capture = Capture()
    for pid, name in enumerate(names, 1):
        capture.comm(name, pid)
        capture.sample(pid, pid=pid)
    assert [row["comm"] for row in convert(capture.save())] == names
    with zipfile.ZipFile(BOOK) as book:
        text = re.sub("<[^>]*>", "", "".join(book.read(part).decode() for part in book.namelist()))
    assert all(name in text for name in names)


def test_a_text_is_stored_once():
    capture = Capture("<", Event(sample_type=BASIC | CALLCHAIN))
    for time in range(100):
        capture.sample(time, rest=capture.callchain(1 + time % 2, 3))
    assert [row["stack"] for row in convert(capture.save())] == ["0x3;0x1", "0x3;0x2"] * 50
    strings = shared_strings(BOOK)
    assert len(strings) == len(set(strings)) and "0x3;0x1" in strings


def test_but_not_one_that_pandas_would_then_change():
    capture = Capture()
    capture.comm("a<x005F_b")
    capture.sample(1)
    assert convert(capture.save())[0]["comm"] == "a<x005F_b" and "a<x005F_b" not in shared_strings(BOOK)


def test_texts_stay_right_when_the_earlier_ones_are_forgotten():
    """1,800 different stacks of 30 KB, and then the first again."""
    capture = Capture("<", Event(sample_type=BASIC | CALLCHAIN))
    leaves = [*range(1, 1801), 1]
    for time, leaf in enumerate(leaves):
        capture.sample(time, rest=capture.callchain(leaf, *[2**63 - 1] * 1600))
    stacks = [row["stack"] for row in convert(capture.save())]
    assert stacks == ["0x7fffffffffffffff;" * 1600 + hex(leaf) for leaf in leaves]
    assert shared_strings(BOOK).count(stacks[0]) == 2


def test_columns_past_z():
    labels = {f"k{number}": f"v{number}" for number in range(1400)}
    rows = convert(AWKWARD, *(f"--label={key}={value}" for key, value in labels.items()))
    assert labels.items() <= rows[0].items()
    assert b'<autoFilter ref="A1:BBH9"/>' in sheet_xml(BOOK, "Samples")  # 1,412 = 2 * 676 + 2 * 26 + 8


def test_text_too_long_for_a_cell_is_cut_with_a_warning():
    capture = Capture("<", Event(sample_type=BASIC | CALLCHAIN))
    capture.sample(1, rest=capture.callchain(*[0x123456789] * 4000))
    assert "was cut" in message(capture.save(), "-o", BOOK, status=0)
    assert sheet_records(BOOK, "Samples")[0]["stack"] == ("0x123456789;" * 4000)[:32766] + "…"


def test_a_memory_capture_has_its_reports():
    convert(TESTDATA / "made/power8-mem-be.data")
    assert sheet_names(BOOK) == ["Summary", "Top symbols", "Memory levels", "Memory", "Samples"]
    assert sum(row["samples"] for row in sheet_records(BOOK, "Memory")) == 8


def test_cycles_and_instructions_give_ipc():
    capture = Capture("<", Event("cycles", BASIC | IDENTIFIER, ids=[1]),
                      Event("instructions", BASIC | IDENTIFIER, config=1, ids=[2]))
    for time in range(200):
        capture.sample(time, event=time % 2, period=[1000, 1500][time % 2])
    convert(capture.save())
    assert [row["ipc"] for row in sheet_records(BOOK, "IPC")] == [1.5]


def test_a_report_is_its_table():
    pdconv("report", *bundled("s390x/group"), "-o", BOOK)
    assert sheet_names(BOOK) == ["Profile", "Summary"]
    assert sheet_records(BOOK, "Profile") == as_json("report", *bundled("s390x/group"))["rows"]


def test_rows_continue_on_another_sheet():
    capture = Capture("<", Event(sample_type=IP | PERIOD))
    capture.sample(0, period=1)
    capture.records *= 2**20 - 1
    capture.sample(0, period=2)
    pdconv(capture.save(), "--fields", "period", "-o", BOOK)
    assert sheet_names(BOOK)[-2:] == ["Samples", "Samples 2"]
    assert sheet_xml(BOOK, "Samples").count(b"<v>1</v>") == 2**20 - 1
    assert sheet_rows(BOOK, "Samples 2") == [["period"], [2]]


def test_same_bytes_on_standard_output_and_with_no_clock_in_them():
    convert(AWKWARD)
    assert pdconv(AWKWARD, "-f", "xlsx").stdout == Path(BOOK).read_bytes()
    assert b">1980-01-01T00:00:00Z<" in zipfile.ZipFile(BOOK).read("docProps/core.xml")


def test_no_temporary_file_is_left(monkeypatch):
    os.mkdir("scratch")
    monkeypatch.setenv("TMPDIR", "scratch")
    convert(AWKWARD)
    assert "no field" in message(AWKWARD, "--fields", "nothing", "-o", "other.xlsx")
    assert sorted(map(str, Path().rglob("*"))) == [BOOK, "scratch"]


@pytest.mark.parametrize("limit", [0, 3000, 20_000, 40_000])
def test_a_full_disk_gives_one_message_and_keeps_the_old_file(limit):
    Path(BOOK).write_text("old")
    result = subprocess.run([PDCONV, *bundled("s390x/group"), "-o", BOOK], capture_output=True, text=True,
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert re.fullmatch("pdconv: .*(TMPDIR|file in memory).*File too large\n", result.stderr), result.stderr
    assert result.returncode == 2
    assert os.listdir() == [BOOK] and Path(BOOK).read_text() == "old"


def test_a_diff_has_its_table_and_its_totals():
    pdconv(*before_and_after(), "-o", BOOK, status=1)
    assert sheet_names(BOOK) == ["Diff", "Summary"]
    assert {row["symbol"]: (row["base"], row["new"], row["change"]) for row in sheet_records(BOOK, "Diff")} == {
        "same": (3000, 3000, 0), "slower": (2000, 6000, 200), "faster": (2000, 1000, -50), "gone": (1000, 0, -100)}
    summary = sheet_rows(BOOK, "Summary")
    assert summary[1][2:5] == [8000, 10000, 25] and ["Event", "Samples", "Period"] not in summary

import gzip
from pathlib import Path

import pytest
from support import capture as c
from support.capture import Capture, Event
from support.commands import TESTDATA, as_csv, as_json, message, pdconv, samples, tool

AWKWARD = TESTDATA / "made/awkward-names.data"
NAMES = ["=1+1", "@SUM(A1)", 'a,b "c"', "line\nbreak", "café", "cut\ufffd", "</script><b>", "back\\slash"]
LEADING = "elapsed,timestamp,event,period,cpu,pid,tid,comm,cpumode,ip,symbol,dso".split(",")


def test_awkward_names_and_large_numbers_in_json():
    found = as_json(AWKWARD)["samples"]
    assert [sample["comm"] for sample in found] == NAMES
    assert (found[0]["timestamp"], found[0]["period"], found[0]["cpu"]) == (2**53 + 1, 2**53 + 1, 8191)


def test_awkward_names_in_csv():
    assert [row["comm"] for row in as_csv(AWKWARD, "--csv-verbatim")] == NAMES
    assert [row["comm"] for row in as_csv(AWKWARD)] == ["'=1+1", "'@SUM(A1)"] + NAMES[2:]


@pytest.mark.parametrize("name", ["+1", "-1", "\t=1", "\r=1", " =1"])
def test_every_start_of_a_formula_is_guarded(name):
    capture = Capture()
    capture.comm(name)
    capture.sample(1)
    assert as_csv(capture.save())[0]["comm"] == "'" + name


def test_any_bytes_become_valid_text():
    raw = bytes(range(1, 128)) + b"\xff \xc3 \xe2\x82 \xf0\x9f\x98\x80" + b"x" * 9000
    capture = Capture()
    capture.comm(raw)
    capture.sample(1)
    capture.features[3] = capture.string(raw)
    result = as_json(capture.save())
    assert result["samples"][0]["comm"] == result["headers"]["hostname"] == raw.decode(errors="replace")
    assert as_csv("capture.data")[0]["comm"] == raw.decode(errors="replace")


def test_jsonl_is_the_samples_and_info_is_the_rest():
    capture = TESTDATA / "ppc32/faults.data"
    whole = as_json(capture)
    assert whole.pop("samples") == samples(capture)
    assert whole == as_json("info", capture)


def test_a_capture_without_samples_is_valid_output():
    capture = Capture()
    capture.comm("idle")
    assert as_json(capture.save())["samples"] == []
    assert pdconv("capture.data", "-f", "csv").stdout.decode() == ",".join(LEADING) + "\r\n"


def test_columns_follow_what_the_capture_holds():
    capture = Capture("<", Event(sample_type=c.BASIC | c.CALLCHAIN | c.WEIGHT | c.REGS_USER, regs_user=1))
    capture.mmap("/lib/x.so", 0x1000, 0x1000)
    capture.sample(1, rest=capture.callchain(0x1008, 0x9000) + capture.words(2, 0xaa, 31))
    [row] = as_csv(capture.save())
    assert list(row)[:12] == LEADING
    assert {key: row[key] for key in list(row)[12:]} == {
        "weight": "31", "stack": "0x9000;x.so+0x8", "regs_user.ax": "0xaa"}


def test_fields_pick_and_order():
    assert list(samples(AWKWARD, "--fields", "cpu, comm,addr")[0].items()) == [("cpu", 8191), ("comm", "=1+1")]
    assert list(as_csv(AWKWARD, "--fields", "tid,addr")[0].items()) == [("tid", "100"), ("addr", "")]
    assert as_csv(AWKWARD, "--fields", "addr") == [{"addr": ""}] * 8
    assert "no field 'colour'" in message(AWKWARD, "--fields", "pid,colour")


def test_semicolons_bring_decimal_commas():
    assert as_csv(AWKWARD, "--separator", ";", delimiter=";")[1]["elapsed"] == "0,000000001"


def test_the_extension_picks_format_and_compression():
    capture = TESTDATA / "s390x/group.data"
    for name in ("a.ndjson", "b.JSONL.gz", "c.csv.zst"):
        pdconv(capture, "-o", name)
    assert Path("a.ndjson").read_bytes() == gzip.decompress(Path("b.JSONL.gz").read_bytes())
    assert Path("a.ndjson").read_bytes() == pdconv(capture).stdout
    assert tool("zstd", "-dc", "c.csv.zst").encode() == pdconv(capture, "-f", "csv").stdout


def test_the_time_zone_and_locale_change_nothing(monkeypatch):
    before = pdconv(AWKWARD, "-f", "json").stdout
    monkeypatch.setenv("TZ", "NZST-12")
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    assert pdconv(AWKWARD, "-f", "json").stdout == before


def test_standard_input_has_no_date():
    assert "captured-on" not in as_json("-", stdin=AWKWARD.read_bytes())["headers"]

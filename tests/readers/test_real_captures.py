"""Captures from real machines, against what each machine's own perf read in them."""
import csv
import gzip

import pytest
from support.commands import TESTDATA, as_json, samples, symbol_options

TABLES = sorted(TESTDATA.glob("*/*.expected.tsv.gz"))


@pytest.mark.parametrize("table", TABLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_samples_are_those_that_the_native_perf_read(table):
    capture = table.with_name(table.name.replace(".expected.tsv.gz", ".data"))
    with gzip.open(table, "rt") as text:
        expected = list(csv.DictReader(text, delimiter="\t"))
    found = samples(capture, *symbol_options(table.parent.name), status=3 if "killed" in capture.name else 0)

    assert [s["timestamp"] for s in found] == [int(row["timestamp"]) for row in expected]
    for sample, row in zip(found, expected):
        for key in ("pid", "tid", "cpu", "period", "comm"):
            assert str(sample.get(key, -1)) == row[key]
        assert sample["event"] == row["event"]
        if row["dso"].startswith("/opt/demo/"):
            assert sample["dso"] == row["dso"].split("/")[-1]
        if row["symbol"] and row["dso"].startswith(("/opt/demo/", "[kernel")):
            assert sample["symbol"].lstrip(".") in [alias.lstrip(".") for alias in row["symbol"].split("|")]


def test_features_of_a_32_bit_big_endian_writer():
    headers = as_json("info", TESTDATA / "ppc32/callgraph.data")["headers"]
    assert (headers["hostname"], headers["arch"], headers["byte-order"]) == ("demo", "ppc", "big")
    assert headers["cmdline"][1:4] == ["record", "-e", "cpu-clock"]
    assert headers["nrcpus-online"] == 4


def test_a_foreign_capture_takes_no_names_from_this_machine():
    for capture in ("s390x/callgraph.data", "ppc64/callgraph.data", "made/power8-mem-le.data"):
        found = samples(TESTDATA / capture)
        assert found and not any("symbol" in frame for sample in found for frame in sample["callchain"])


@pytest.mark.parametrize("first, second", [("branches-le", "branches-be"),
                                           ("power8-mem-be", "power8-mem-be-mirrored")])
def test_twins_give_the_same_samples(first, second):
    assert samples(TESTDATA / f"made/{first}.data") == samples(TESTDATA / f"made/{second}.data") != []


def test_what_is_unknown_is_counted_and_passed_over():
    result = as_json(TESTDATA / "made/from-the-future.data")
    assert len(result["samples"]) == 3
    assert result["summary"]["unknown_records"] == 3 and result["summary"]["complete"]
    assert result["headers"]["unknown-features"] == [50]

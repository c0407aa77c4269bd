"""What a release stored must open whole for ever. The files in testdata/stored are never remade."""
import csv
import gzip
from collections import Counter

import pytest
from support.commands import TESTDATA, as_json, pdconv, samples, symbol_options
from support.perf_file import PerfFile
from support.stacks import chain_of

STORED = TESTDATA / "stored"


def read_by_the_native_perf():
    with gzip.open(TESTDATA / "ppc64/callgraph.expected.tsv.gz", "rt") as text:
        return list(csv.DictReader(text, delimiter="\t"))


@pytest.mark.parametrize("name", ["embedded-1.data.gz", "embedded-2.data.gz", "embedded-2.pipe.gz",
                                  "dump-1.records.jsonl.gz", "dump-1-features-2.records.jsonl.gz"])
def test_captures_keep_their_samples_symbols_and_origin(name):
    found, expected = samples(STORED / name), read_by_the_native_perf()
    assert [(s["timestamp"], s["comm"]) for s in found] == [(int(r["timestamp"]), r["comm"]) for r in expected]
    hot = [(s["symbol"], r["symbol"]) for s, r in zip(found, expected) if r["symbol"].startswith("hot_")]
    assert len(hot) > 100 and all(ours == theirs for ours, theirs in hot)
    assert as_json("info", STORED / name)["headers"]["origin"]["byte_order"] == "big"


@pytest.mark.parametrize("machine", ["arm64", "ppc64"])
@pytest.mark.parametrize("with_files", [False, True])
def test_unwound_stacks_stay_as_they_were_stored(machine, with_files):
    stored = STORED / f"embedded-1-unwound-{machine}.data.gz"
    options = symbol_options(machine) if with_files else []
    expected = [chain_of(sample) for sample in samples(stored, "--no-symbols")]
    pdconv(stored, *options, "--embed-symbols", "-o", "again.data")
    for source in stored, "again.data":
        assert [chain_of(sample) for sample in samples(source, *options)] == expected


@pytest.mark.parametrize("name", ["embedded-1.data.gz", "dump-1.records.jsonl.gz"])
def test_normalizing_upgrades_version_1(name):
    pdconv(STORED / name, "-o", "out.data")
    upgraded = PerfFile("out.data")
    assert max(upgraded.bitmap) < 32
    assert upgraded.features[240][0] == 2 and upgraded.features[241][0] >= 2
    assert samples("out.data") == samples(STORED / name)


def test_a_baseline_keeps_its_costs():
    costs = Counter()
    for row in read_by_the_native_perf():
        costs[row["symbol"]] += int(row["period"])
    rows = as_json("diff", STORED / "baseline-1.json.gz", STORED / "embedded-1.data.gz")["rows"]
    assert [row["base"] for row in rows if row.get("symbol") == "hot_checksum"] == [costs["hot_checksum"]]

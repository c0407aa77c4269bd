"""DuckDB, with its default options."""
import json

import pytest
from support.commands import pdconv, tool
from support.exports import AWKWARD, AWKWARD_NAMES, AWKWARD_PERIOD, bundled
from support.reported import reported

FILES = ["out.csv", "out.tsv", "out.jsonl", "out.jsonl.gz"]


def query(sql):
    return [tuple(row.values()) for row in json.loads(tool("duckdb", "-json", "-c", sql))]


@pytest.mark.parametrize("name", FILES)
def test_types_and_totals(name):
    capture = bundled("ppc64/switch")
    pdconv(*capture, "-o", name)
    types = {column: kind for column, kind, *_ in query(f"FROM (DESCRIBE FROM '{name}')")}
    expected = {**dict.fromkeys(["timestamp", "period", "cpu", "pid", "tid"], "BIGINT"),
                **dict.fromkeys(["event", "comm", "cpumode", "ip", "symbol", "dso"], "VARCHAR")}
    assert {column: types[column] for column in expected} == expected
    assert types.get("elapsed") == (None if "jsonl" in name else "DOUBLE")
    rows = query(f"SELECT event, comm, sum(period)::BIGINT FROM '{name}' GROUP BY ALL")
    assert {(event, comm): period for event, comm, period in rows} == reported(capture, "comm")


@pytest.mark.parametrize("name", FILES)
def test_awkward_names(name):
    pdconv(AWKWARD, "-o", name, "--csv-verbatim")
    assert query(f"SELECT comm, period FROM '{name}'") == [(comm, AWKWARD_PERIOD) for comm in AWKWARD_NAMES]


def test_hosts_that_recorded_different_things():
    captures = {"a": bundled("s390x/group"), "b": bundled("ppc32/faults"), "c": bundled("ppc32/tracepoints")}
    for host, capture in captures.items():
        pdconv(*capture, "-o", f"{host}.jsonl.gz", "--label", f"host={host}")
    rows = query("SELECT host, event, sum(period)::BIGINT FROM read_json('*.jsonl.gz', union_by_name = true) "
                 "GROUP BY ALL")
    assert set(rows) == {(host, event, period) for host, capture in captures.items()
                         for (event, ), period in reported(capture).items()}

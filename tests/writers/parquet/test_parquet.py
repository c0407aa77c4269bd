"""Parquet, through a reader that shares no code with pdconv. tests/interop/engines has the real ones."""
import random
from collections import Counter

import pytest
from support.capture import (ADDR, BASIC, BRANCH_STACK, CALLCHAIN, CYCLES, IP, MISPREDICTED, PREDICTED, RAW, TIME,
                             Capture, Event)
from support.commands import TESTDATA, as_csv, as_json, message, pdconv, samples
from support.exports import AWKWARD, AWKWARD_NAMES, AWKWARD_PERIOD, bundled, perf_periods
from support.parquet import DELTA, DICTIONARY, PLAIN, Parquet, as_parquet, row_of

CAPTURES = ["s390x/group", "s390x/dwarf", "ppc32/tracepoints", "ppc32/faults", "ppc64/callgraph"]


def without_elapsed(rows):
    return [{key: value for key, value in row.items() if key != "elapsed"} for row in rows]


@pytest.mark.parametrize("name", CAPTURES)
def test_samples_are_those_of_perf_and_of_json(name):
    table, periods = as_parquet(*bundled(name)), Counter()
    for row in table.rows:
        periods[row["event"], row["comm"]] += row["period"]
    assert periods == perf_periods(name, "event", "comm")
    assert without_elapsed(table.rows) == [row_of(sample) for sample in samples(*bundled(name))]
    assert table.columns["elapsed"] == [float(row["elapsed"]) for row in as_csv(*bundled(name))]


def test_the_schema_does_not_depend_on_the_capture():
    bare = Capture("<", Event(sample_type=IP))
    bare.sample(0)
    table = as_parquet(bare.save())
    assert table.rows == [{"event": "cycles", "period": 1000, "cpumode": "user", "ip": 0x1000,
                           "callchain": [{"ip": 0x1000}]}]
    for name in CAPTURES:
        assert list(as_parquet(*bundled(name), "--time", "0,0.000001").schema.items()) == list(table.schema.items())
    assert list(table.schema.items())[:12] == [
        ("elapsed", "double"), ("timestamp", "uint64"), ("event", "string"), ("period", "uint64"), ("cpu", "int64"),
        ("pid", "int64"), ("tid", "int64"), ("comm", "string"), ("cpumode", "string"), ("ip", "uint64"),
        ("symbol", "string"), ("dso", "string")]
    assert table.schema["callchain"] == [{"ip": "uint64", "symbol": "string", "dso": "string", "offset": "uint64",
                                          "inlined": "bool", "file": "string", "line": "uint64"}]
    assert (table.schema["fields"], table.schema["regs_user"]) == (("string", "string"), ("string", "uint64"))


def test_the_footer_has_the_headers_and_the_summary():
    assert as_parquet(*bundled("s390x/group")).metadata == {
        key: value for key, value in as_json(*bundled("s390x/group")).items() if key != "samples"}


def test_no_samples():
    table = as_parquet(Capture().save(as_pipe=True))
    assert table.rows == [] and table.group_sizes == [] and "symbol" in table.schema


def test_awkward_names():
    table = as_parquet(AWKWARD)
    assert table.columns["comm"] == AWKWARD_NAMES and set(table.columns["period"]) == {AWKWARD_PERIOD}


def test_names_that_differ_only_in_invalid_bytes_share_an_entry():
    capture = Capture()
    for pid, name in enumerate([b"a\xfe", b"a\xff", b"x" * 2000], 1):
        capture.comm(name, pid)
        capture.sample(pid, pid=pid)
    assert as_parquet(capture.save()).columns["comm"] == ["a\ufffd", "a\ufffd", "x" * 2000]


def test_branches_and_bytes(order):
    capture = Capture(order, Event(sample_type=BASIC | RAW | BRANCH_STACK))
    flags = [{MISPREDICTED: 1, CYCLES: 4660}, {PREDICTED: 1}, {}]
    stack = capture.words(3, *[word for bits in flags for word in (2**64 - 16, 32, capture.bitfields(bits))])
    capture.sample(1, rest=capture.pack("I4s", 4, b"\0\xff\1\2") + stack)
    capture.sample(2, rest=capture.pack("I4s", 4, b"abcd") + capture.words(0))
    ends = {"from": 2**64 - 16, "to": 32}
    assert [(row["raw"], row["branches"]) for row in as_parquet(capture.save()).rows] == [
        (b"\0\xff\1\2", [{**ends, "mispredicted": True, "cycles": 4660}, {**ends, "mispredicted": False}, ends]),
        (b"abcd", [])]


def test_events_that_recorded_different_things():
    capture = Capture("<", Event("a", BASIC | 1 << 16, ids=[1]),
                      Event("b", BASIC | 1 << 16 | ADDR | CALLCHAIN, ids=[2]))
    depths = [random.Random(time).choice([0, 0, 2, 70, 600]) for time in range(300)]
    for time, depth in enumerate(depths):
        capture.sample(time + 1, ip=1, event=int(depth > 0), addr=time,
                       rest=capture.callchain(*range(1, depth + 1)) if depth else b"")
    table = as_parquet(capture.save(), "--fields", "addr,callchain")
    assert table.columns["addr"] == [time if depth else None for time, depth in enumerate(depths)]
    assert [[frame["ip"] for frame in chain] for chain in table.columns["callchain"]] == [
        list(range(1, max(depth, 1) + 1)) for depth in depths]


@pytest.mark.parametrize("times, encoding", [([5], DELTA), ([1, 2, 2**54], DELTA), ([1, 2, 2**63 + 9], PLAIN),
                                             ([2**63 + i * i for i in range(258)], DELTA)])
def test_times_far_apart(times, encoding):
    capture = Capture()
    for time in times:
        capture.sample(time, pid=-1 if time % 2 else 7)
    table = as_parquet(capture.save(), "--fields", "timestamp,pid")
    assert table.columns == {"timestamp": times, "pid": [-1 if time % 2 else 7 for time in times]}
    assert table.encodings["timestamp"] == {encoding}


def test_many_pages_and_row_groups():
    """Addresses repeat at first, and then outgrow their dictionary."""
    capture = Capture("<", Event(sample_type=IP | TIME))
    ips = [i % 300 if i < 20000 else i * 0x9e3779b97f4a7c15 % 2**64 for i in range(270000)]
    capture.records = [capture.pack("IHHQQ", 9, 2, 24, ip, 7 * i + 1) for i, ip in enumerate(ips)]
    options = [capture.save(), "--fields", "ip", "-f", "parquet"]
    data = pdconv(*options).stdout
    table = Parquet(data)
    assert table.columns["ip"] == ips and table.encodings["ip"] == {DICTIONARY, PLAIN}
    assert table.group_sizes == [262144, 270000 - 262144]
    assert pdconv(*options, "--jobs", "1").stdout == data


def test_chosen_fields_and_labels():
    capture = bundled("ppc32/tracepoints")
    options = ["--fields", "host,stack,fields.next_pid,symoff", "--label", "host=web1", "--label", "release=41"]
    table = as_parquet(*capture, *options)
    assert table.schema == {"host": "string", "stack": "string", "fields.next_pid": "string", "symoff": "uint64",
                            "release": "string"}
    assert table.rows == [{key: int(text, 16) if key == "symoff" else text for key, text in row.items() if text}
                          for row in as_csv(*capture, *options, "--csv-verbatim")]


@pytest.mark.parametrize("command", [
    ["report", *bundled("ppc64/callgraph"), "--children"],
    ["report", TESTDATA / "ppc32/stat-interval.data", "--stat"],
    ["report", *bundled("s390x/group"), "--sort", "pid,ip,symbol", "--interval", "100ms"],
    ["report", TESTDATA / "made/power8-mem-be.data", "--mem-mode", "--sort", "cacheline"],
    ["report", TESTDATA / "made/branches-be.data", "--branches"],
    ["diff", TESTDATA / "s390x/group.data", *bundled("s390x/group"), "--sort", "ip,cpumode"],
    [TESTDATA / "s390x/stat-sparse.data", "--label", "host=a"],
], ids=["children", "stat", "keys", "mem", "branches", "diff", "counts"])
def test_tables(command):
    table, expected = as_parquet(*command), as_json(*command)
    rows = [{key: int(cell, 16) if key in ("ip", "cacheline") else cell for key, cell in row.items()}
            for row in expected.pop("rows")]
    # JSON has reals to 15 digits.
    assert rows == [{key: float(f"{cell:.15g}") if isinstance(cell, float) else cell for key, cell in row.items()}
                    for row in table.rows]
    assert rows and table.metadata == expected


def test_a_table_has_its_types_whatever_its_cells():
    report = ["report", *bundled("s390x/group"), "--sort", "pid,ip,symbol"]
    schema = {"event": "string", "overhead": "double", "samples": "uint64", "period": "uint64",
              "effective_samples": "double", "pid": "int64", "ip": "uint64", "symbol": "string"}
    for options in ([], ["--no-symbols"], ["--time", "0,0.000001"]):
        assert as_parquet(*report, *options).schema == schema


def test_several_tables_are_refused():
    assert "try -f json" in message("info", AWKWARD, "-o", "info.parquet")

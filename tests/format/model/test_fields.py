"""Columns, JSON keys and sort keys come from one table, so each name is all three."""
import re
from collections import Counter

import pytest
from support import capture as c
from support.capture import Capture
from support.commands import TESTDATA, as_csv, as_json, message, samples, symbol_options

ANY = TESTDATA / "made/awkward-names.data"
FIELDS = message(ANY, "-F", "?").partition("there are")[2].split()
KEYS = re.findall(r"\w+", message("report", ANY, "--sort", "?").partition("there are")[2])
OF_BRANCHES = ("_from", "_to", "mispredict", "in_tx", "abort", "cycles")
TRACEPOINTS = [TESTDATA / "ppc32/tracepoints.data", *symbol_options("ppc32")]


def save_capture_with_every_field():
    every = (1 << 25) - 1 - c.WEIGHT
    capture = Capture("<", c.Event(sample_type=every, regs_user=1, regs_intr=1, branch_sample_type=8, ids=[1]))
    capture.features[29] = capture.pack("IIQQ", 1, 1, 10**18, 0)  # clock data
    for time in (1, 2):
        capture.sample(time, addr=64, rest=b"".join([
            capture.words(time), capture.callchain(0x1000), capture.pack("II", 4, 9),
            capture.words(2, 1, 2, 17, 3, 4, 17), capture.words(2, 5), capture.words(8, 6, 8),
            capture.words(7, 0x68100142, 8), capture.words(2, 9), capture.words(10, 11, 4096, 4096, 8, 12)]))
    return capture.save()


@pytest.mark.parametrize("name", sorted({*FIELDS, *KEYS}))
def test_each_name_is_a_field_and_a_key(name):
    path = save_capture_with_every_field()
    assert len(samples(path, "-F", f"tid,{name}")) == len(as_csv(path, "-F", f"tid,{name}")) == 2
    if name == "block":  # needs code, which test_ipc_report.py has
        assert "--ipc=branches" in message("report", path, "--sort", name)
    elif name.endswith(OF_BRANCHES):
        assert sum(row["branches"] for row in as_json("report", path, "--branches", "--sort", name)["rows"]) == 4
    else:
        assert sum(row["samples"] for row in as_json("report", path, "--sort", name)["rows"]) == 2


@pytest.mark.parametrize("name", ["dso_path", "fields.prev_comm", "fields.prev_pid", "trace", "callchain", "offset"])
def test_a_key_counts_the_values_of_its_field(name):
    only = ["--event", "sched:sched_switch"]
    cells = Counter(row[name] for row in as_csv(*TRACEPOINTS, *only, "-F", f"tid,{name}"))
    rows = as_csv("report", *TRACEPOINTS, *only, "--sort", name)
    assert {row[name]: int(row["samples"]) for row in rows} == cells and "" not in cells


def test_a_member_that_no_event_has_is_refused_as_a_key():
    assert "none of its events has fields.nope" in message("report", *TRACEPOINTS, "--sort", "fields.nope")


def test_spellings_that_differ_as_field_and_as_key():
    named = [TESTDATA / "s390x/callgraph.data", *symbol_options("s390x")]
    first = samples(*named, "-F", "time,symbol,symoff")[0]
    rows = as_json("report", *named, "--sort", "time,symoff")["rows"]
    assert first["timestamp"] > 10**9 and first["symoff"].startswith("0x")
    assert (0, f"{first['symbol']}+{first['symoff']}") in [(row["elapsed"], row["symoff"]) for row in rows]


def test_a_label_may_have_the_name_of_a_field_that_was_only_a_key():
    assert samples(ANY, "-F", "socket", "--label", "socket=left")[0] == {"socket": "left"}


def test_without_a_callchain_the_stack_is_the_sampled_address():
    assert {row["stack"] for row in as_csv(ANY, "-F", "stack")} == {"0x401000"}

"""What 'perf record --off-cpu' writes: app waits at 0x402000, called from 0x403000, while next runs."""
import json

import pytest
from support.commands import TESTDATA, as_csv, as_json, pdconv, samples

OLD, NEW = TESTDATA / "faults/off-cpu-at-end.data", TESTDATA / "faults/off-cpu-in-payload.data"


@pytest.mark.parametrize("path, expected", [(OLD, [(None, 300)]), (NEW, [(2 * 10**9, 700), (None, 300)])])
@pytest.mark.parametrize("through", [None, "little", "big"])
def test_waits_belong_to_the_thread_that_waited(path, expected, through):
    if through:
        pdconv(path, "--endian", through, "-o", "normal.data")
    waits = samples("normal.data" if through else path, "--event", "offcpu-time")
    assert [(wait.get("timestamp"), wait["period"] // 10**6) for wait in waits] == expected
    for wait in waits:
        assert (wait["comm"], wait["tid"], wait["dso"], wait["cpumode"]) == ("app", 100, "app", "user")
        assert [frame["ip"] for frame in wait["callchain"]] == ["0x402000", "0x403000"]


def test_a_placeholder_is_no_time():
    assert "from 1.000000000 to 1.000500000" in pdconv("info", OLD).stdout.decode()
    assert [row["elapsed"] for row in as_csv(OLD)] == ["0.000000000", "0.000250000", "0.000500000", ""]
    events = json.loads(pdconv(OLD, "-f", "trace").stdout)["traceEvents"]
    assert max(event.get("ts", 0) for event in events) < 2 * 10**6


def test_reports_and_stacks_have_the_waits():
    rows = as_json("report", NEW, "--event", "offcpu-time", "--children", "--sort", "comm,symbol")["rows"]
    assert [(row["comm"], row["children_period"]) for row in rows] == [("app", 10**9)] * 2
    assert pdconv(NEW, "-f", "folded", "--event", "offcpu-time").stdout.split()[-1] == b"1000000000"

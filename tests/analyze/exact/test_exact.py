"""pdconv diff --exact."""
import os
import subprocess

import pytest
from support.capture import BASIC, BRANCH_STACK, CALLCHAIN, CYCLES, RAW, Capture, Event
from support.commands import PDCONV, as_json, message, pdconv
from support.dumps import BUNDLED, dump, of_type, save_dump, short_name, status_of


def differences(*arguments, status=1):
    rows = as_json("diff", "--exact", *arguments, status=status)["rows"]
    return [(row["record"], row["type"], row["field"], row["base"], row["new"]) for row in rows]


def workload(order="<", pid=1, start=100, count=3):
    capture = Capture(order, Event(sample_type=BASIC | CALLCHAIN | RAW | BRANCH_STACK))
    capture.fork(pid, pid + 1, time=start)
    capture.comm("app", pid=pid, time=start + 1)
    rest = (capture.callchain(0xa, 0xb) + capture.pack("I12s", 12, bytes(range(12))) +
            capture.words(1, 0x10, 0x20, capture.bitfields({CYCLES: 7})))
    for i in range(count):
        capture.sample(start + 2 + i, pid=pid, rest=rest)
    return capture


@pytest.mark.parametrize("endian", ["little", "big"])
@pytest.mark.parametrize("capture", BUNDLED, ids=short_name)
def test_a_capture_equals_its_normalized_copy(capture, endian):
    pdconv(capture, "--endian", endian, "-o", "copy.data", status=status_of(capture))
    assert differences(capture, "copy.data", status=status_of(capture)) == []


def test_a_closed_pipe_keeps_the_status():
    paths = workload().save("base.data"), workload(count=4).save("new.data")
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([PDCONV, "diff", "--exact", *paths], stdout=writing)
    os.close(writing)
    assert result.returncode == 1


def test_order_container_and_compression_do_not_count():
    base = workload("<").save("base.data")
    pdconv(workload(">").save("pipe.data", as_pipe=True), "-z", "--endian", "big", "-o", "new.data.gz")
    for new in ["pipe.data", "new.data.gz"]:
        assert pdconv("diff", "--exact", base, new).stdout == b"No differences in the events and 5 records.\n"


@pytest.mark.parametrize("change, expected", [
    ({"period": str(2**63)}, ("period", "1", str(2**63))),
    ({"misc": 1}, ("misc", "2", "1")),
    ({"callchain": ["0xa", "0xc"]}, ("callchain[1]", "0xb", "0xc")),
    ({"callchain": ["0xa"]}, ("callchain[1]", "0xb", "(none)")),
    ({"raw": "000102030405060708ff0a0b"}, ("raw[9]", "090a0b", "ff0a0b")),
    ({"branches": [{"from": 16, "to": 32, "flags": {"cycles": 8}}]}, ("branches[0].flags.cycles", "7", "8")),
])
def test_one_changed_field_in_one_record(order, change, expected):
    base = workload(order).save()
    lines = dump(base)
    of_type(lines, "sample")[1].update(change)
    assert differences(base, save_dump(lines)) == [(4, "sample", *expected)]


def test_a_changed_event():
    new = workload()
    new.events[0].name, new.events[0].period = "other", 5
    assert differences(workload().save("base.data"), new.save()) == [
        (1, "attr", "name", "cycles", "other"), (1, "attr", "attr.sample_period", "1000", "5")]


def test_unknown_records_are_compared(order):
    for name in "ab":
        capture = workload(order, count=0)
        capture.records[:] = [capture.framed(200, name.encode() * 8)]
        capture.save(name)
    assert differences("a", "b") == [(1, "200", "body[0]", "61" * 8, "62" * 8)]
    other = workload("<" if order == ">" else ">", count=0)
    other.records[:] = [other.framed(68)]
    assert "of unknown" in message("diff", "--exact", "a", other.save(), status=0)


def test_records_that_one_side_lacks():
    short, long = workload(count=2).save("short.data"), workload(count=3).save("long.data")
    assert differences(short, long) == [(5, "sample", "type", "(none)", "sample")]
    assert differences(long, short) == [(5, "sample", "type", "sample", "(none)")]


def test_only_the_first_are_listed_but_all_are_counted():
    report = as_json("diff", "--exact", workload(count=5000).save("a"), workload(count=5000, start=9).save("b"),
                     status=1)
    assert len(report["rows"]) == 20 and report["summary"]["differing_records"] == 5002


def test_ignore():
    base, new = workload().save("base.data"), workload(pid=50, start=900).save("new.data")
    assert differences(base, new, "--ignore", "time,pid,tid", status=0) == []
    assert {row[2] for row in differences(base, new, "--ignore", "pid,tid")} == {"time", "sample_id.time"}
    assert {row[1] for row in differences(base, new, "--ignore", "pid,tid,sample.time")} == {"fork", "comm"}
    warnings = message("diff", "--exact", base, base, "--ignore", "period,tiem", status=0)
    assert "tiem: nothing has such a field" in warnings and "period" not in warnings


def test_features_get_a_warning():
    new = workload()
    new.features[3] = new.string("another host")
    assert "hostname" in message("diff", "--exact", workload().save("base.data"), new.save(), status=0)

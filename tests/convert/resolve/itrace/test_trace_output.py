"""With --itrace, perf output holds a trace's samples instead of the trace."""
import pytest
from support import capture as c
from support.capture import Capture, Event
from support.commands import message, pdconv, samples, tool
from support.hardware_traces import PMU, SPE, TRACES, known, truth
from support.perf_file import AUXTRACE, AUXTRACE_INFO, PerfFile


def without_ids(found):
    return [{key: value for key, value in sample.items() if key != "id"} for sample in found]


@pytest.mark.parametrize("name, spec, endian", [
    ("spe", "", "big"), ("pt-cpus", "i100ig8l4", "big"), ("etm-cpus-old", "b", "little"), ("pt-thread", "", "little")])
def test_the_samples_are_read_back(name, spec, endian):
    pdconv(*known(name), f"--itrace={spec}", "--endian", endian, "-o", "out.data")
    assert without_ids(samples("out.data", *known(name)[1:])) == samples(*known(name), f"--itrace={spec}")
    assert not PerfFile("out.data").of_kind(AUXTRACE) + PerfFile("out.data").of_kind(AUXTRACE_INFO)
    pdconv("check", "out.data")


@pytest.mark.parametrize("name", ["etm-cpus-same-address", "etm-thread"])
def test_perf_finds_the_exact_counts_in_it(name):
    pdconv(*known(name), "--itrace", "--event", "instructions", "-o", "out.data")
    text = tool("perf", "report", "-i", "out.data", "--symfs", TRACES / "symfs", "--stdio", "-q", "--no-children",
                "-g", "none", "-F", "period,sym")
    counts = dict.fromkeys(truth(name)["functions"], 0)
    for period, _, symbol in map(str.split, filter(None, text.splitlines())):
        counts[symbol] += int(period)
    assert counts == {function: own["instructions"] for function, own in truth(name)["functions"].items()}


def test_records_that_had_no_identifier_get_one(order):
    fields = c.BASIC | c.ID
    capture = Capture(order, Event("arm_spe", fields, PMU, ids=[1]), Event("cycles", fields, ids=[2]), arch="aarch64")
    load = b"\xb0" + (0x1000).to_bytes(8, "little") + b"\x49\x00\xb2" + (0x77).to_bytes(8, "little") + b"\x01\0\0\0"
    capture.record(AUXTRACE_INFO, capture.pack("IIQQ", SPE, 0, PMU, 0))
    capture.comm("named", time=1)
    capture.sample(2, event=1)
    capture.records.append(capture.framed(AUXTRACE, capture.pack("QQQIiiI", len(load), 0, 0, 0, 1, -1, 0)) + load)
    pdconv(capture.save(), "--itrace", "-o", "out.data")
    assert [(s["event"], s["comm"], s.get("addr")) for s in samples("out.data")] == [
        ("cycles", "named", None), ("memory", "named", "0x77")]
    assert tool("perf", "script", "-i", "out.data", "-F", "comm,event").split() == [
        "named", "cycles:", "named", "memory:"]


def test_commands_that_take_a_capture_as_it_is_do_not_decode():
    capture = known("pt-cpus")[0]
    assert not message("check", capture, status=0) + message("diff", "--exact", capture, capture, status=0)


def test_without_the_option_the_trace_is_kept_and_that_is_said():
    assert "kept as it is; --itrace" in message(*known("spe"), "-o", "out.data", status=0)
    assert PerfFile("out.data").of_kind(AUXTRACE)
    assert "kept whole, as filters" in message(*known("spe"), "--pid", 4100, "-o", "out.data", status=0)
    plain = Capture()
    plain.sample(1)
    assert "no hardware trace" in message(plain.save(), "--itrace", "-f", "csv", status=0)

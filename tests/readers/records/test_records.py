"""The lossless dump, written and read back."""
import gzip
import json
import re
import struct
from pathlib import Path

import pytest
from support.capture import (BASIC, BRANCH_STACK, CALLCHAIN, CYCLES, IDENTIFIER, MISPREDICTED, PRECISE_IP, RAW,
                             SAMPLE_ID_ALL, Capture, Event)
from support.commands import ROOT, TESTDATA, message, pdconv, samples, tool
from support.dumps import BUNDLED, dump, of_type, save_dump, short_name, status_of

BIG = 2**63 + 1


def normalized(*arguments, status=0):
    pdconv(*arguments, "-o", "normal.data", status=status)
    return Path("normal.data").read_bytes()


def small_capture(order="<"):
    flags = {SAMPLE_ID_ALL: 1, PRECISE_IP: 2, (63, 1): 1}
    capture = Capture(order, Event(sample_type=BASIC | CALLCHAIN | RAW | BRANCH_STACK, flags=flags, ids=[5]))
    capture.comm(b"cut\xe2\x82", time=1)
    capture.comm('é"\n😀', tid=2, time=2)
    branch = capture.words(1, 0x10, 0x20, capture.bitfields({MISPREDICTED: 1, CYCLES: 4660, (40, 1): 1}))
    capture.sample(BIG, ip=BIG, pid=-1, period=BIG,
                   rest=capture.callchain(0xa, 0xb) + capture.pack("I4s", 4, b"\1\2\3\4") + branch)
    return capture


@pytest.mark.parametrize("endian", ["little", "big"])
@pytest.mark.parametrize("capture", BUNDLED, ids=short_name)
def test_round_trip_gives_the_normalized_file(capture, endian):
    status = status_of(capture)
    pdconv(capture, "--endian", endian, "-o", "a.records.jsonl", status=status)
    assert normalized("a.records.jsonl", "--endian", "keep") == normalized(capture, "--endian", endian, status=status)


def test_fields_have_their_values(order):
    lines = dump(small_capture(order).save())
    assert lines[0] == {"type": "header", "pdconv-records": 1, "byte_order": "little"}
    assert lines[1]["attr"]["flags"] == {"precise_ip": 2, "sample_id_all": True, "other_bits": hex(1 << 63)}
    assert lines[1]["ids"] == ["5"]
    assert {"type": "feature", "feature": "hostname", "hostname": "elsewhere"} in lines
    assert [line["comm"] for line in of_type(lines, "comm")] == [{"hex": "637574e282"}, 'é"\n😀']
    assert of_type(lines, "sample") == [{
        "type": "sample", "misc": 2, "event": 0, "ip": hex(BIG), "pid": -1, "tid": -1, "time": str(BIG), "cpu": 0,
        "period": str(BIG), "callchain": ["0xa", "0xb"], "raw": "01020304",
        "branches": [{"from": "0x10", "to": "0x20",
                      "flags": {"mispred": True, "cycles": 4660, "other_bits": hex(1 << 40)}}]}]


@pytest.mark.parametrize("scale", [2.3283064365386962890625e-10, 0.1, -0.0, 5e-324, 1e300, float("inf"), float("nan")])
def test_a_scale_keeps_its_bits(scale):
    capture = small_capture()
    capture.record(78, capture.words(1, 5) + struct.pack("<d", scale))
    assert capture.records[-1] in normalized(save_dump(dump(capture.save())))


def test_unknown_content_and_traces_stay_bytes(order):
    capture = Capture(order)
    capture.record(200, b"whatever", misc=7)
    capture.records.append(capture.framed(71, capture.pack("QQQIiiI", 8, 0, 0, 0, -1, 3, 0)) + b"a trace.")
    capture.features[99] = b"new"
    lines = dump(capture.save(), "--endian", "keep")
    assert of_type(lines, 200) == [{"type": 200, "misc": 7, "body": b"whatever".hex()}]
    assert of_type(lines, "auxtrace")[0]["payload"] == b"a trace.".hex()
    assert {"type": "feature", "feature": 99, "body": b"new".hex()} in lines
    assert b"".join(capture.records) in normalized(save_dump(lines), "--endian", "keep")
    of_type(lines, "auxtrace")[0]["payload"] = "00"
    assert "'size' is not the number of bytes in the payload" in message(save_dump(lines))


@pytest.mark.parametrize("flags", ["-c", "-S", "-ac", "--tab"])
def test_jq_changes_nothing(flags):
    capture = small_capture().save()
    pdconv(capture, "-o", "a.records.jsonl")
    Path("b.json").write_text(tool("jq", flags, ".", "a.records.jsonl"))
    assert normalized("b.json") == normalized(capture)


def test_an_edit_with_jq_arrives():
    pdconv(TESTDATA / "s390x/callgraph.data", "-o", "a.records.jsonl")
    edit = 'if .type == "comm" then .comm = "a much longer name" elif .type == "sample" then .period = 7 else . end'
    edited = samples("-", stdin=tool("jq", "-c", edit, "a.records.jsonl").encode())
    assert len(edited) == len(samples(TESTDATA / "s390x/callgraph.data"))
    assert {(sample["comm"], sample["period"]) for sample in edited} == {("a much longer name", 7)}


@pytest.mark.parametrize("resave", [
    lambda text: b"\xef\xbb\xbf" + text,
    lambda text: text.replace(b"\n", b"\r\n"),
    lambda text: text.replace(b"\n", b"\r"),
    lambda text: b"\n \n" + text.replace(b"\n", b"  \n\n"),
    lambda text: text.rstrip(),
    gzip.compress,
], ids=["bom", "crlf", "cr", "blank-lines", "no-final-newline", "gzip"])
def test_as_editors_save_it(resave):
    capture = small_capture().save()
    Path("saved").write_bytes(resave(pdconv(capture, "-f", "records").stdout))
    assert normalized("saved") == normalized(capture)


def test_the_manuals_fixture():
    manual = (ROOT / "man/pdconv-records.5.scd").read_text()
    fixture = re.search(r'```\n(\{"type":"header".*?)```', manual, re.S)[1]
    [sample] = samples("-", stdin=fixture.encode())
    assert (sample["event"], sample["comm"], sample["timestamp"], sample["period"], sample["ip"]) == (
        "cpu-clock", "demo", 100, 1000, "0x1000")


@pytest.mark.parametrize("kind, change, complaint", [
    ("sample", {"period": None}, "'period' is missing"),
    ("sample", {"peroid": "1"}, "'peroid' is not a field"),
    ("sample", {"time": 2**53}, "'time' is so large that it may have been rounded"),
    ("sample", {"time": str(2**64)}, "'time' is not a whole number"),
    ("sample", {"time": "-1"}, "'time' is out of its range"),
    ("sample", {"pid": 2**31}, "'pid' is out of its range"),
    ("sample", {"pid": 1.5}, "'pid' is not a whole number"),
    ("sample", {"misc": 65536}, "'misc' is out of its range"),
    ("sample", {"callchain": ["0x1", "main"]}, "'callchain[1]' is not a whole number"),
    ("sample", {"callchain": "0x1"}, "'callchain' is not an array"),
    ("sample", {"callchain": [1] * 9000}, "its fields take 72088 bytes"),
    ("sample", {"raw": "0g"}, "'raw' is not a string of hexadecimal digits"),
    ("sample", {"branches": [{"from": 1, "to": 2, "flags": {"cycles": 65536}}]},
     "'branches[0].flags.cycles' is out of its range"),
    ("sample", {"branches": [{"from": 1, "to": 2, "flags": {"taken": True}}]},
     "'branches[0].flags.taken' is not a field"),
    ("sample", {"event": 1}, "'event' has no \"attr\" line"),
    ("sample", {"type": "smaple"}, "'type' names no record"),
    ("sample", {"type": "compressed"}, "'type' names no record"),
    ("sample", {"type": "header"}, "'type' starts a second dump"),
    ("comm", {"comm": "a\0b"}, "'comm' holds a NUL"),
    ("comm", {"comm": 5}, "'comm' is neither a string nor"),
    ("comm", {"sample_id": {"pid": 1, "tid": 1}}, "'sample_id.time' is missing"),
    ("feature", {"feature": "hostnaem"}, "'feature' names no header feature"),
    ("header", {"byte_order": "middle"}, "'byte_order' is neither"),
])
def test_a_bad_line_is_named_with_its_field(kind, change, complaint):
    lines = dump(small_capture().save())
    number = lines.index(of_type(lines, kind)[0]) + 1
    lines[number - 1].update(change)
    assert f"line {number}: {complaint}" in message(save_dump(lines), "-o", "out.data")
    assert not Path("out.data").exists()


@pytest.mark.parametrize("change", [{"event": 1}, {"identifier": "2"}, {"identifier": "3"}])
def test_event_and_id_must_agree(change):
    capture = Capture("<", *(Event(sample_type=BASIC | IDENTIFIER, ids=[id]) for id in (1, 2)))
    capture.sample(1)
    lines = dump(capture.save())
    of_type(lines, "sample")[0].update(change)
    assert "'event' is not the event that the record's id belongs to" in message(save_dump(lines))


def test_text_that_is_no_dump():
    lines = dump(small_capture().save())
    text = save_dump(lines).read_bytes()
    last = len(lines)
    assert f"line {last + 2}: it is not valid JSON" in message("-", stdin=text + b'\n{"type" 1}\n')
    assert f"line {last + 1}: expected a JSON object" in message("-", stdin=text + b"null\n")
    assert "'hostname' is not UTF-8" in message("-", stdin=text.replace(b"elsewhere", b"caf\xe9"))
    assert "not an array" in message("-", stdin=json.dumps(lines).encode())
    assert 'whose type is "header"' in message(save_dump(of_type(lines, "sample")))
    lines[0]["pdconv-records"] = 2
    assert "version 2" in message(save_dump(lines))


def test_a_cut_dump_keeps_its_whole_lines():
    text = pdconv(small_capture().save(), "-f", "records").stdout
    result = pdconv("-", stdin=text + b'{"type":"sam', status=3)
    assert len(result.stdout.splitlines()) == 1
    assert b"cut short inside line %d" % (text.count(b"\n") + 1) in result.stderr

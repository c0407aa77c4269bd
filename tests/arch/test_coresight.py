"""CoreSight metadata, its repair, and saving traces."""
import os
import struct
from pathlib import Path

import pytest
from support import capture as c
from support.capture import Capture, Event
from support.commands import TESTDATA, as_json, message, pdconv
from support.perf_file import AUXTRACE, AUXTRACE_INFO, PerfFile

ETMV3, ETMV4, ETE = (0x1010101010101010 * n for n in (3, 4, 5))
PMU = 8


def traced(order, version, units, config=0, event_type=PMU):
    """Each unit is its magic, CPU and registers."""
    capture = Capture(order, Event("cs_etm//", type=event_type, config=config))
    blocks = [word for magic, cpu, registers in units
              for word in (magic, cpu, *[len(registers)] * (version > 0), *registers)]
    capture.record(AUXTRACE_INFO, capture.pack("II", 3, 0) + capture.words(version, PMU << 32 | len(units), 0, *blocks))
    return capture


def etmv4(trcconfigr, cpu=0):
    return ETMV4, cpu, [trcconfigr, 0x10 + 2 * cpu, 2, 3, 4, 5, 6]


def units_of(path):
    return as_json("info", path)["coresight"]["cpus"]


def stored_words(path):
    parsed = PerfFile(path)
    body = parsed.of_kind(AUXTRACE_INFO)[0].body[8:]
    return list(struct.unpack(f"{parsed.order}{len(body) // 8}Q", body))


@pytest.mark.parametrize("endian", ["le", "be"])
@pytest.mark.parametrize("name, recorded, right, options", [
    ("old-all", 0x30001000, 0x1810, ["cycacc", "timestamp", "retstack"]),
    ("old-cycacc", 0x1000, 0x10, ["cycacc"]),
    ("fixed-retstack", 0x1000, 0x1000, ["retstack"]),
    ("v1", 0x810, 0x810, ["cycacc", "timestamp"]),
])
def test_both_values_are_shown_before_and_after_the_repair(name, endian, recorded, right, options):
    capture = TESTDATA / f"made/etm4-{name}-{endian}.data"
    warnings = message(capture, "-o", "out.data", status=0)
    assert ("TRCCONFIGR" in warnings) == (recorded != right)
    for path in (capture, "out.data"):
        assert [(u["cpu"], u["kind"], u["trace_id"], u["trcconfigr"], u["trcconfigr_recorded"], u["options"])
                for u in units_of(path)] == [(cpu, "etmv4", 0x10 + 2 * cpu, hex(right), hex(recorded), options)
                                             for cpu in (0, 2, 4, 6)]
        text = pdconv("info", path).stdout.decode()
        assert f"trcconfigr={right:#x}" in text and (f"recorded as {recorded:#x}" in text) == (recorded != right)
    changes = [(old, new) for old, new in zip(stored_words(capture), stored_words("out.data")) if old != new]
    assert changes == [(recorded, right)] * 4 * (recorded != right)


@pytest.mark.parametrize("config, stored, right, status", [
    (0, 0, 0, "correct"),
    (0x10001000, 0x10001000, 0x810, "faulty"),
    (0xc100, 0xc100, 0x80c8, "faulty"),
    (0x10001000, 0x10, 0x10, "undecidable"),
    (None, 0x20000000, 0x1000, "faulty"),
    (None, 0x1010, 0x1010, "correct"),
    (None, 0x1000, 0x1000, "undecidable"),
])
def test_the_rule(order, config, stored, right, status):
    path = traced(order, 0, [etmv4(stored)], config or 0, event_type=PMU if config is not None else 1).save()
    assert units_of(path)[0]["trcconfigr_status"] == status
    assert ("cannot tell" in message(path, "-o", "out.data", status=0)) == (status == "undecidable")
    assert stored_words("out.data")[5] == right
    assert units_of("out.data")[0]["trcconfigr_status"] == status.replace("faulty", "repaired")


@pytest.mark.parametrize("version, unit", [(0, (ETMV3, 0, [0x10001000, 0x10, 0, 0])), (1, etmv4(0x10001000))])
def test_etmv3_and_later_versions_stay_untouched(order, version, unit):
    path = traced(order, version, [unit], 0x10001000).save()
    assert message(path, "-o", "out.data", status=0) == ""
    assert stored_words("out.data") == stored_words(path)


def test_mixed_kinds_on_sparse_cpus_with_ids_from_the_hardware(order):
    capture = traced(order, 2, [(ETMV3, 1, [0x20001000, 0x12, 7, 0]), (ETMV3, 3, [0, 0x16, 7, 0x300]),
                                (ETMV4, 64, [0x48, 0x80000020, 2, 3, 4, 5, 6, 1]),
                                (ETE, 4095, [0x8080, 0x22, 2, 3, 4, 5, 6, 0xde, 1, 99])])
    capture.record(21, capture.words(1 << 56 | 0xabcd << 8 | 0x33, 0, 5) + capture.pack("iI", 4095, 0))
    old, ptm, v4, ete = units_of(capture.save())
    assert old == {"cpu": 1, "kind": "etmv3", "trace_id": 0x12, "trace_id_source": "metadata", "etmcr": "0x20001000",
                   "etmtraceidr": "0x12", "etmccer": "0x7", "etmidr": "0x0", "options": ["cycacc", "retstack"]}
    assert (ptm["cpu"], ptm["kind"]) == (3, "ptm")
    assert (v4["trace_id"], v4["trcauthstatus"], v4["ts_source"], v4["options"]) == (
        0x20, "0x6", "0x1", ["branch_broadcast", "contextid"])
    assert (ete["kind"], ete["trace_id"], ete["trace_id_source"], ete["sink_id"], ete["trcdevarch"]) == (
        "ete", 0x33, "hardware", "0xabcd", "0xde")
    assert as_json("capture.data")["coresight"] == as_json("info", "capture.data")["coresight"]


@pytest.mark.parametrize("version, units, warning", [(3, [etmv4(0)], "version 3"),
                                                     (1, [etmv4(0), (ETMV4, 1, [1])], "past 1 of its 2"),
                                                     (0, [(0x99, 0, [0] * 8)], "past 0 of its 1")])
def test_metadata_that_cannot_be_read_is_left_alone(version, units, warning):
    path = traced("<", version, units).save()
    assert warning in message(path, "-o", "out.data", status=0)
    assert stored_words("out.data") == stored_words(path)


def test_each_trace_buffer_is_saved(order):
    capture = Capture(order, Event(sample_type=c.BASIC | c.AUX))
    capture.record(AUXTRACE_INFO, capture.pack("II", 4, 0))
    for cpu, tid, trace in [(6, -1, b"first of six...."), (-1, 77, b"thread's"), (6, -1, b"second..")]:
        capture.record(AUXTRACE, capture.pack("QQQIiiI", len(trace), 0, 0, 0, tid, cpu, 0))
        capture.records.append(trace)
    capture.sample(1, pid=5, rest=capture.words(8) + b"sampled.")
    pdconv(capture.save(), "-o", "out.data")
    for path in ("capture.data", "out.data"):
        assert f"{path}.aux/arm_spe-cpu6-*.bin" in pdconv("info", path, "--extract-aux", f"{path}.aux").stdout.decode()
        assert {file.name: file.read_bytes() for file in Path(f"{path}.aux").iterdir()} == {
            "arm_spe-cpu6-000000.bin": b"first of six....", "arm_spe-cpu6-000001.bin": b"second..",
            "arm_spe-tid77-000000.bin": b"thread's", "arm_spe-sample-tid5-000000.bin": b"sampled."}


def test_extraction_says_why_it_saved_nothing():
    path = Capture().save(as_pipe=True)
    assert "no trace buffers" in message("info", path, "--extract-aux", "aux", status=0)
    assert os.listdir("aux") == []
    assert "must be a folder" in message("info", path, "--extract-aux", path)
    assert "cannot make the folder no/such" in message("info", path, "--extract-aux", "no/such")

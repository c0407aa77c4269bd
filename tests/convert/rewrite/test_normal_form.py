"""What the perf.data writer makes of particular content, judged from the bytes."""
import gzip
import os
import random
import struct
import subprocess
from pathlib import Path

import pytest
from support import capture as c
from support.capture import Capture, Event
from support.commands import (PDCONV, TESTDATA, as_json, compile_program, message, pdconv, samples, symbol_options,
                              tool)
from support.perf_file import AUXTRACE, AUXTRACE_INFO, FINISHED_ROUND, SAMPLE, PerfFile

ORIGIN = 240
ENDIAN = {"<": "little", ">": "big"}


def normalize(path, *options, status=0):
    pdconv(path, "-o", "out.data", *options, status=status)
    return PerfFile("out.data")


def contents(parsed):
    return [(record.kind, record.body) for record in parsed.records if record.kind != FINISHED_ROUND]


def rich_capture(order, fields):
    capture = Capture(order, Event(sample_type=c.BASIC | c.IDENTIFIER | c.ADDR | c.CALLCHAIN | fields,
                                   flags={c.SAMPLE_ID_ALL: 1, c.PRECISE_IP: 2}, ids=[7]))
    capture.comm("name", pid=3, tid=4)
    capture.mmap("/bin/x", 0x1000, 0x2000, pid=3)
    rest = capture.callchain(c.CONTEXT_USER, 0x1234)
    if fields:
        flags = capture.bitfields({c.MISPREDICTED: 1, c.CYCLES: 4660})
        rest += capture.pack("I", 4) + b"raw!" + capture.words(1, 0x10, 0x20, flags, 8) + b"a stack!" + capture.words(8)
    capture.sample(5, pid=3, tid=4, cpu=2, period=9, addr=0x55, rest=rest)
    return capture


@pytest.mark.parametrize("fields", [0, c.RAW | c.BRANCH_STACK | c.STACK_USER])
@pytest.mark.parametrize("target", "<>")
def test_each_field_is_as_a_machine_of_that_order_would_write_it(order, target, fields):
    written = normalize(rich_capture(order, fields).save(), "--endian", ENDIAN[target])
    twin = PerfFile(rich_capture(target, fields).save("twin.data"))
    assert contents(written) == contents(twin)
    assert written.attrs[0][8:] == twin.attrs[0][8:64]


@pytest.mark.parametrize("event, size", [(Event(), 64), (Event(branch_sample_type=8), 80),
                                         (Event(regs_user=1), 96), (Event(regs_intr=1), 104)])
def test_the_attr_is_the_smallest_that_holds_the_content(order, event, size):
    written = normalize(Capture(order, Event(), event, attr_size=160).save(as_pipe=True))
    assert [(len(attr), struct.unpack_from("<I", attr, 4)[0]) for attr in written.attrs] == [(size, size)] * 2


def test_records_come_in_time_order_in_rounds_that_a_reader_can_hold(order):
    capture = Capture(order)
    times = random.Random(1).sample(range(1, 10**6), 20000)
    for time in times:
        capture.sample(time)
    written = normalize(capture.save())
    assert [struct.unpack_from("<Q", r.body, 16)[0] for r in written.of_kind(SAMPLE)] == sorted(times)
    marks = [0] + [record.offset for record in written.of_kind(FINISHED_ROUND)]
    assert max(b - a for a, b in zip(marks, marks[1:])) < 140000 and written.records[-1].kind == FINISHED_ROUND
    assert written.features[21] == struct.pack("<QQ", min(times), max(times))


def test_untimed_and_late_records_keep_their_place(order):
    capture = Capture(order)
    for name, time in [("first", 50), ("second", 60), ("third", 10)]:
        capture.comm(name)
        capture.sample(time)
        capture.round()
        capture.round()
    capture.sample(5)
    once = normalize(capture.save()).data
    found = [(s["timestamp"], s["comm"]) for s in samples("out.data")]
    assert found == [(50, "first"), (60, "second"), (10, "third"), (5, "third")]
    os.rename("out.data", "once.data")
    assert normalize("once.data").data == once


def test_the_container_and_the_padding_leave_no_trace(order):
    clean, dirty = Capture(order), Capture(order)
    clean.comm("ab")
    clean.sample(1)
    dirty.comm(b"ab\0junk")
    dirty.sample(1)
    dirty.records[1] = dirty.records[1][:36] + b"junk" + dirty.records[1][40:]
    for path in (clean.save("file.data"), dirty.save("pipe.data", as_pipe=True)):
        os.utime(path, (1000, 1000))
    assert normalize("file.data").data == normalize("pipe.data").data


def test_events_that_turn_up_late_in_a_long_pipe_get_their_place(order):
    first, late = (Event(name, c.BASIC | c.IDENTIFIER, config=n, ids=[n + 1])
                   for n, name in enumerate(["cycles", "instructions"]))
    capture = Capture(order, first)
    for time in range(1, 9000):
        capture.sample(time)
        capture.round()
    capture.record(64, capture.attr(late) + capture.words(2))
    pipe = capture.pipe_bytes()
    capture.events.append(late)
    capture.sample(9000, event=1)
    Path("pipe.data").write_bytes(pipe + capture.records[-1])
    assert len(normalize("pipe.data").attrs) == 2
    assert [(s["timestamp"], s["event"]) for s in samples("out.data")] == [
        (time, "cycles") for time in range(1, 9000)] + [(9000, "instructions")]


def test_a_killed_recording_comes_out_whole_and_remembers():
    written = normalize(TESTDATA / "s390x/killed.data", status=3)
    result = as_json("info", "out.data")
    assert result["summary"]["complete"] and result["summary"]["repaired"]
    assert "stops unfinished" in result["headers"]["origin"]["damage"]
    assert "stops unfinished" in pdconv("info", "out.data").stdout.decode()
    assert written.features[3] == struct.pack("<I", 64) + bytes(64) and "hostname" not in result["headers"]


def test_the_origin_is_stored_as_the_manual_says(order):
    capture = Capture(order)
    capture.sample(10**9)
    capture.sample(2 * 10**9)
    os.utime(capture.save(), (86400, 86400))
    little = Capture()
    assert normalize("capture.data", "--time", "1.5,").features[ORIGIN] == (
        little.pack("I", 2) + little.string(ENDIAN[order]) + little.words(86400 * 10**9, 10**9)
        + little.string("") + little.pack("I", 0))
    assert as_json("info", "-", stdin=Path("out.data").read_bytes())["headers"]["captured-on"] == "1970-01-02T00:00:00Z"


def test_a_capture_without_a_date_gains_none():
    pdconv("-", "-o", "out.data", stdin=Capture().pipe_bytes())
    assert "captured-on" not in as_json("info", "out.data")["headers"]


def test_fields_appended_to_the_origin_are_kept_and_a_new_version_is_refused():
    capture = Capture()
    capture.round()
    capture.features[ORIGIN] = origin = normalize(capture.save()).features[ORIGIN] + b"more"
    assert normalize(capture.save()).features[ORIGIN] == origin
    capture.features[ORIGIN] = capture.pack("I", 3)
    assert "version 3" in message(capture.save())


def test_the_bitmap_has_only_what_every_perf_knows_or_another_tool_needs(order):
    capture = Capture(order)
    capture.round()
    newer = {32: bytes(8), 34: capture.pack("I", 64), 77: b"new!", 129: b"key\0value\0"}
    capture.features.update(newer)
    for options, listed in ([], {129}), (["--compat"], set()):
        written = normalize(capture.save(), "--endian", "keep", *options)
        assert {number for number in written.bitmap if number >= 32} == listed
        assert {number: written.features[number] for number in newer} == newer
    assert "perf inject can crash; --compat" in message("capture.data", "-o", "out.data", status=0)
    capture.record(85, bytes(64))  # perf sched stats needs the domains of its CPUs
    assert 32 in normalize(capture.save(), "--endian", "keep").bitmap


@pytest.mark.parametrize("annex", [(77, 9, 0, 24), (256, 8, 0, 24), (77, 8, 0, 2**40)], ids=str)
def test_a_damaged_annex_is_reported(annex):
    capture = Capture()
    capture.sample(1)
    capture.features[3] += capture.words(*annex) + b"PDCONVF2"
    assert "that pdconv stored" in message(capture.save(), status=3)


def bpf_features(order, newest_field=0):
    """One program with every array, as struct bpf_prog_info and perf lay it out, and its BTF."""
    pack = Capture(order).pack
    instruction = pack("BBhi", 0x7b, 0x1a if order == "<" else 0xa1, -8, 0x1234)
    arrays = [b"machine code", instruction, pack("I", 77), pack("2Q", 0xffffc000, 0xffffc100), pack("2I", 5, 7),
              pack("2I", 0, 3), pack("4I", 1, 2, 3, 4), pack("Q", 0xffffc004), b"prog_tag"]
    at = [sum(map(len, arrays[:i])) for i in range(len(arrays))]
    info = pack("II8sIIQQQIIQ16sIIQQIIQQIIQIIQQIIIIQQQQIIII", 2, 41, b"the tag!", 12, 8, at[0], at[1], 10**12, 1000,
                1, at[2], b"count_packets", 3, 1 if order == "<" else 1 << 31, 4, 4026531840, 2, 2, at[3], at[4], 9, 8,
                at[5], 1, 1, at[6], at[7], 1, 16, 8, 1, at[8], 501, 502, 503, 504, 505, 506, newest_field)
    data = b"".join(arrays)
    return {25: pack("IIIQ", 1, len(info), len(data), 511) + info + data, 26: pack("III", 1, 9, 5) + b"\xeb\x9fBTF"}


def test_bpf_features_change_their_byte_order(order):
    capture, other = Capture(order), "<>"[order == "<"]
    capture.round()
    capture.features.update(bpf_features(order))
    assert message(capture.save(), "--endian", ENDIAN[other], "-o", "out.data", status=0) == ""
    assert {number: PerfFile("out.data").features[number] for number in (25, 26)} == bpf_features(other)

    capture.features.update(bpf_features(order, newest_field=1))
    assert normalize(capture.save(), "--endian", "keep").features[25] == capture.features[25]
    assert "left out 1 header feature" in message("capture.data", "--endian", ENDIAN[other], "-o", "out.data", status=0)


def test_what_is_unknown_is_carried_or_counted(order):
    capture = Capture(order)
    capture.record(200, b"12345678")
    capture.features[77] = b"new!"
    kept = normalize(capture.save(), "--endian", "keep")
    assert contents(kept) == [(200, b"12345678")] and kept.features[77] == b"new!"

    warnings = message("capture.data", "--endian", ENDIAN["<>"[order == "<"]], "-o", "out.data", status=0)
    assert "left out 1 record of" in warnings and "left out 1 header feature of" in warnings
    assert not contents(PerfFile("out.data")) and 77 not in PerfFile("out.data").features
    assert "left out 1 record that perf" in message("capture.data", "--compat", "-o", "out.data", status=0)


def test_compat_takes_the_branch_counters_out_of_samples(order):
    capture = Capture(order, Event(sample_type=c.BASIC | c.BRANCH_STACK | c.WEIGHT, branch_sample_type=8 | 1 << 19))
    capture.sample(1, rest=capture.words(1, 0x10, 0x20, 0, 0xcc, 77))
    written = normalize(capture.save(), "--compat")
    assert written.of_kind(SAMPLE)[0].body[40:] == struct.pack("<5Q", 1, 0x10, 0x20, 0, 77)
    assert struct.unpack_from("<Q", written.attrs[0], 72) == (8,)


def test_compat_puts_a_deferred_callchain_into_its_sample(order):
    deferred, defer_callchain = 2**64 - 640, (38, 1)
    capture = Capture(order, Event(sample_type=c.BASIC | c.CALLCHAIN, flags={c.SAMPLE_ID_ALL: 1, defer_callchain: 1}))
    capture.sample(1, ip=0xff10, mode=c.KERNEL, rest=capture.callchain(c.CONTEXT_KERNEL, 0xff10, deferred, 42))
    capture.record(22, capture.words(42) + capture.callchain(c.CONTEXT_USER, 0x20, 0x30)
                   + capture.pack("iiQiI", 1, 1, 2, 0, 0))
    written = normalize(capture.save(), "--compat")
    assert [(kind, body[40:]) for kind, body in contents(written)] == [
        (SAMPLE, Capture().callchain(c.CONTEXT_KERNEL, 0xff10, c.CONTEXT_USER, 0x20, 0x30))]


def test_embedding_turns_stack_dumps_into_callchains():
    capture, options = TESTDATA / "s390x/dwarf.data", symbol_options("s390x")
    written = normalize(capture, "--embed-symbols", *options)
    sample_type = struct.unpack_from("<Q", written.attrs[0], 24)[0]
    assert sample_type & (c.CALLCHAIN | c.STACK_USER) == c.CALLCHAIN
    assert max(len(record.body) for record in written.of_kind(SAMPLE)) < 1024
    assert samples("out.data") == samples(capture, *options)


def test_a_mirrored_data_src_is_written_canonical():
    mirrored = normalize(TESTDATA / "made/power8-mem-be-mirrored.data", "--endian", "big")
    assert [r.body for r in mirrored.of_kind(SAMPLE)] == [
        r.body for r in PerfFile(TESTDATA / "made/power8-mem-be.data").of_kind(SAMPLE)]


def test_group_reads_are_rebased_per_thread(order):
    group = dict(sample_type=c.BASIC | c.ID | c.READ, read_format=12, flags={c.SAMPLE_ID_ALL: 1, c.INHERIT: 1})
    capture = Capture(order, Event(ids=[1], **group), Event("instructions", config=1, ids=[2], **group))
    for time, tid, cpu, first, second in [(1, 8, 0, 10, 100), (2, 9, 1, 5, 50), (3, 8, 1, 30, 130),
                                          (4, 8, 0, 35, 200), (5, 8, 1, 36, 200)]:
        capture.sample(time, tid=tid, cpu=cpu, rest=capture.words(2, first, 1, second, 2))
    written = normalize(capture.save(), "--cpu", 1)
    assert [struct.unpack("<4Q", r.body[-32:])[::2] for r in written.of_kind(SAMPLE)] == [(5, 50), (20, 30), (21, 30)]


@pytest.mark.parametrize("options", [[], ["-z"]])
def test_the_index_points_at_each_trace(order, options):
    capture = Capture(order)
    capture.record(AUXTRACE_INFO, capture.pack("II", 4, 0))
    traces = [random.Random(size).randbytes(size) for size in (8, 300000, 64)]
    for time, trace in enumerate(traces, 1):
        capture.sample(time)
        capture.records.append(capture.framed(AUXTRACE, capture.pack("QQQIiiI", len(trace), 0, 0, 0, -1, 0, 0)) + trace)
    written = normalize(capture.save(as_pipe=True), *options)
    found = written.of_kind(AUXTRACE)
    assert [record.payload for record in found] == traces
    assert written.features[18] == struct.pack("<7Q", 3, *(n for record in found for n in (record.offset, 48)))


def test_compressed_records_survive_long_runs_of_plain_ones():
    capture = Capture()
    for time in range(1, 5000):
        capture.sample(time)
        for _ in range(40 * (time % 1000 == 0)):
            capture.round()
            capture.record(82)
    written = normalize(capture.save(), "-z")
    assert not written.of_kind(SAMPLE) and len(written.data) < Path("capture.data").stat().st_size / 4
    assert [s["timestamp"] for s in samples("out.data")] == list(range(1, 5000))


def test_a_pipe_carries_features_of_any_size(order):
    capture = Capture(order)
    capture.round()
    capture.features[99] = blob = random.Random(2).randbytes(200001)
    piped = pdconv(capture.save(), "-f", "perf", "--endian", "keep").stdout
    assert piped[8:16] == capture.words(16)
    Path("pipe.data").write_bytes(piped)
    assert normalize("pipe.data", "--endian", "keep").features[99] == blob


def test_every_kind_of_file_gets_file_mode():
    capture = TESTDATA / "s390x/dwarf.data"
    expected = normalize(capture).data
    pdconv(capture, "-o", "out.data.gz")
    with open("redirected", "wb") as output:
        subprocess.run([PDCONV, capture, "-f", "perf"], stdout=output, check=True)
    assert gzip.decompress(Path("out.data.gz").read_bytes()) == Path("redirected").read_bytes() == expected


def capture_on_this_host(program, inode):
    """Of one sample at the start of the program's only function."""
    host, status = os.uname(), program.stat()
    capture = Capture(arch=host.machine)
    capture.features.update({3: capture.string(host.nodename), 4: capture.string(host.release)})
    capture.kernel_record(10, capture.pack("iiQQQIIQQII", 1, 1, 0x100000, 0x10000, 0, os.major(status.st_dev),
                                           os.minor(status.st_dev), inode, 0, 5, 2) + c.padded(str(program)), c.USER)
    capture.sample(1, ip=0x100000 + int(tool("nm", program).split(" T main")[0].split()[-1], 16))
    return capture


@pytest.fixture
def program():
    return compile_program("program", "int main(void) { return 0; }", "-pie", "-fPIE", "-Wl,--build-id=0x" + "ab" * 20)


def test_a_build_id_that_this_host_can_vouch_for_is_added(program):
    normalize(capture_on_this_host(program, program.stat().st_ino).save())
    assert as_json("info", "out.data")["headers"]["build-ids"] == [
        {"path": str(program), "build_id": "ab" * 20, "cpumode": "user"}]
    assert samples("out.data")[0]["symbol"] == "main"
    assert 2 not in normalize(capture_on_this_host(program, program.stat().st_ino + 1).save()).features


def test_normalizing_does_not_make_a_rebuilt_program_look_old_enough(program):
    os.utime(capture_on_this_host(program, program.stat().st_ino).save(), (1000, 1000))
    assert 2 not in normalize("capture.data").features
    assert "symbol" not in samples("out.data")[0]

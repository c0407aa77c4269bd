"""Every field of a sample, built by hand in both byte orders."""
import pytest
from support import capture as c
from support.capture import Capture, Event
from support.commands import TESTDATA, as_json, pdconv, samples


def only_sample(capture, *options):
    [sample] = samples(capture.save(), *options)
    return sample


def test_all_fields_at_once(order):
    everything = (1 << 25) - 1 & ~c.READ & ~c.WEIGHT
    capture = Capture(order, Event("all", everything, ids=[42], regs_user=0b11 << 7, regs_intr=1,
                                   branch_sample_type=1 << 17 | 1 << 19))
    words = capture.words
    capture.kernel_record(19, words(6) + c.padded("/my.slice"))
    flags = capture.bitfields({c.MISPREDICTED: 1, c.CYCLES: 0x1234, c.BRANCH_TYPE: 6})
    capture.sample(5, ip=0xa, pid=1, tid=2, cpu=3, period=4, addr=0xb, rest=b"".join([
        capture.callchain(c.CONTEXT_KERNEL, 0xa, c.CONTEXT_USER, 0xc), capture.pack("I", 4) + b"\1\2\3\4",
        words(1, 9, 0xd, 0xe, flags, 0x21), words(2, 0x7f, 0x8f), words(8) + b"abcdefgh" + words(3),
        words(3 << 48 | 2 << 32 | 31, 0x10268100142, 0x11), words(2, 0xaa), words(0x5000, 6, 4096, 8192),
        words(8) + b"\xff" * 8]))
    assert only_sample(capture) == {
        "timestamp": 5, "pid": 1, "tid": 2, "cpu": 3, "comm": ":2", "event": "all", "period": 4,
        "cpumode": "user", "ip": "0xa", "callchain": [{"ip": "0xa"}, {"ip": "0xc"}], "addr": "0xb",
        "weight": 31, "ins_lat": 2, "weight3": 3,
        "data_src": {"raw": "0x10268100142", "op": "load", "mem": "L1 hit", "snoop": "None",
                     "tlb": "L1 or L2 hit", "locked": "No", "blocked": "N/A"},
        "transaction": "0x11", "phys_addr": "0x5000", "data_page_size": 4096, "code_page_size": 8192,
        "cgroup": "/my.slice", "cgroup_id": 6, "hw_idx": 9,
        "branches": [{"from": "0xd", "to": "0xe", "mispredicted": True, "cycles": 0x1234, "type": "ret",
                      "counters": "0x21"}],
        "regs_user": {"sp": "0x7f", "ip": "0x8f"}, "regs_intr": {"ax": "0xaa"}, "raw": "01020304"}
    assert only_sample(capture, "--fields", "id,stream_id,user_stack,aux") == {
        "id": 42, "stream_id": 42, "user_stack": "616263", "aux": "ff" * 8}


def test_what_was_not_recorded_is_left_out():
    capture = Capture("<", Event(sample_type=c.IP, flags={c.FREQ: 1}))
    capture.sample(0)
    assert only_sample(capture) == {"event": "cycles", "cpumode": "user", "ip": "0x1000",
                                    "callchain": [{"ip": "0x1000"}]}


def test_a_fixed_period_comes_from_the_attr():
    capture = Capture("<", Event(sample_type=c.IP, period=777))
    capture.sample(0)
    assert only_sample(capture)["period"] == 777


def test_empty_parts_are_shorter(order):
    kinds = c.BASIC | c.CALLCHAIN | c.BRANCH_STACK | c.REGS_USER | c.STACK_USER | c.WEIGHT
    capture = Capture(order, Event(sample_type=kinds, regs_user=0xff, branch_sample_type=1 << 17))
    capture.sample(1, rest=capture.words(0, 0, 0, 0, 55))
    sample = only_sample(capture)
    assert (sample["callchain"], sample["branches"], sample["weight"]) == ([{"ip": "0x1000"}], [], 55)
    assert "regs_user" not in sample and "hw_idx" not in sample


def access(order, value, *options):
    capture = Capture(order, Event(sample_type=c.BASIC | c.DATA_SRC))
    capture.sample(1, rest=capture.words(value))
    return as_json(capture.save(), *options)


@pytest.mark.parametrize("value, key, label", [
    (0x400000442, "mem", "L2 hit"), (0x1e00000022, "mem", "N/A"), (0x3a00002042, "mem", "Remote RAM hit"),
    (2 << 43 | 1 << 37 | 11 << 33 | 1 << 7, "mem", "Remote node, same socket Any cache miss"),
    (7 << 33 | 1 << 6, "mem", "L0 hit"), (3 << 8 | 1 << 6, "mem", "L1 or LFB/MAB hit"), (1 << 22, "snoop", "Miss"),
    (1 << 23 | 1 << 38, "snoop", "HitM or Fwd"), (1 << 31 | 1 << 28, "tlb", "Walker miss"),
    (1 << 25, "locked", "Yes"), (0, "locked", "No"), (0x05080021, "locked", "N/A"), (3 << 41, "blocked", "Data Addr")])
def test_data_src_in_perfs_words(order, value, key, label):
    assert access(order, value)["samples"][0]["data_src"][key] == label


def test_mirrored_data_src():
    load_hits_l2 = 2 << 59 | 0x22 << 45
    result = access(">", load_hits_l2)
    assert result["samples"][0]["data_src"]["raw"] == "0x442"
    assert ["mirrored" in warning for warning in result["summary"]["warnings"]] == [True]
    kept = access(">", load_hits_l2, "--data-src-layout", "canonical")["samples"][0]
    assert kept["data_src"]["raw"] == hex(load_hits_l2)


def group(order, flags):
    kinds, read_format = c.BASIC | c.ID | c.READ, 1 | 4 | 8 | 16
    return Capture(order, *(Event(name, kinds, read_format=read_format, ids=[number], flags=flags)
                            for number, name in ((1, "cycles"), (2, "instructions"))))


def test_a_group_read_gives_each_members_rise(order):
    capture = group(order, {c.SAMPLE_ID_ALL: 1})
    for time, cycles, instructions in ((3, 260, 90), (1, 100, 40), (2, 250, 40)):
        capture.sample(time, rest=capture.words(2, 999, cycles, 1, 0, instructions, 2, 0))
    assert [(s["timestamp"], s["event"], s["period"], s["time_enabled"]) for s in samples(capture.save())] == [
        (1, "cycles", 100, 999), (1, "instructions", 40, 999), (2, "cycles", 150, 999),
        (3, "cycles", 10, 999), (3, "instructions", 50, 999)]
    assert [s["period"] for s in samples("capture.data", "--time", "0.000000003,")] == [10, 50]


def test_inherited_counters_rise_per_thread():
    capture = group("<", {c.SAMPLE_ID_ALL: 1, c.INHERIT: 1})
    for time, tid, cycles in ((1, 5, 100), (2, 6, 130), (3, 5, 110)):
        capture.sample(time, tid=tid, rest=capture.words(1, 0, cycles, 1, 0))
    assert [sample["period"] for sample in samples(capture.save())] == [100, 130, 10]


def test_simd_registers_are_stepped_over_and_kept(order):
    capture = Capture(order, Event(sample_type=c.BASIC | c.REGS_USER | c.WEIGHT, regs_user=1 << 8))
    capture.sample(1, rest=capture.words(2 | 4, 0x1234, 2, 4, 1, 1, *range(9), 77))
    pdconv(capture.save(), "--endian", "big" if order == "<" else "little", "-o", "other.data")
    pdconv("other.data", "-o", "dump.records.jsonl")
    for path in ("capture.data", "other.data", "dump.records.jsonl"):
        assert [(row["regs_user"], row["weight"]) for row in samples(path)] == [({"ip": "0x1234"}, 77)]
    assert len(samples(TESTDATA / "faults/simd-registers.data")) == 1

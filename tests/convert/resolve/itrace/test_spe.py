"""Arm SPE. Packets are written out as the Arm architecture manual lays them down."""
import struct

import pytest
from support.capture import Event
from support import capture as c
from support.commands import as_csv, as_json, message, samples
from support.hardware_traces import BTS, COLLISION, OVERWRITE, PMU, SPE, TRUNCATED, Traced, known, truth

NEOVERSE_N1, CORTEX_X4, AMPERE_ONE, UNKNOWN = 0x413fd0c1, 0x410fd820, 0xc00fac40, 0x460f0010
TIMESTAMPS, PHYSICAL = 1, 2
L1_ACCESS, L1_MISS, TLB_ACCESS, TLB_WALK, LLC_ACCESS, LLC_MISS, REMOTE = (1 << n for n in (2, 3, 4, 5, 8, 9, 10))


def load(time, ip=0x1000, source=0, events=0, subclass=0, more=b""):
    return (struct.pack("<BQBHBHBBBB", 0xb0, ip | 1 << 63, 0x98, 40, 0x52, events, 0x49, subclass, 0x43, source)
            + more + struct.pack("<BQ", 0x71, time))


def spe(*midrs, config=TIMESTAMPS):
    """With the metadata of perf 6.13, which describes each CPU."""
    cpus = [word for cpu, midr in enumerate(midrs or [NEOVERSE_N1])
            for word in (0x1010101010101010, cpu, 3, midr, PMU, 0)]
    return Traced(SPE, [2, 4, PMU, len(cpus) // 6, *cpus], config)


def times(capture, *arguments):
    return [sample["timestamp"] for sample in samples(capture.save(), *arguments)]


def test_accesses_and_latency_by_level_process_and_function():
    names = {("L1 hit", "None"): "l1", ("L2 hit", "None"): "l2", ("L2 hit", "Peer"): "peer_core",
             ("L3 hit", "Hit"): "system_cache", ("RAM hit", "None"): "dram", ("Remote RAM hit", "Peer"): "remote",
             ("N/A", "N/A"): "stores"}
    rows = as_csv("report", *known("spe"), "--mem-mode", "--sort", "pid,symbol,mem,snoop")
    assert {(r["pid"], r["symbol"], names[r["mem"], r["snoop"]]): (int(r["samples"]), int(r["weight"]))
            for r in rows} == {
        (pid, function, level): (sums["records"], sums["latency"])
        for pid, process in truth("spe")["pids"].items() for function, own in process["functions"].items()
        for level, sums in {**own.get("levels", {}), "stores": own.get("stores")}.items() if sums}


def test_each_record_is_one_sample_with_all_its_latencies():
    found, right = samples(*known("spe")), truth("spe")
    accesses = [sample for sample in found if sample["event"] == "memory"]
    assert len(found) == right["records"] and {sample["period"] for sample in found} == {16}
    assert [sample["timestamp"] for sample in found] == sorted(sample["timestamp"] for sample in found)
    assert sum(sample["ins_lat"] for sample in found) == right["issue_latency"]
    assert sum(s["weight3"] for s in accesses) == sum(right[k]["translation_latency"] for k in ("loads", "stores"))
    assert all(int(s["phys_addr"], 16) == s["pid"] << 28 | int(s["addr"], 16) % 2**28 for s in accesses)
    assert len(samples(*known("spe"), "--itrace=t", "--event", "tlb-miss")) == sum(
        right[kind]["tlb_walks"] for kind in ("loads", "stores"))


def test_branches_and_cache_lines():
    rows = as_csv("report", *known("spe"), "--branches")
    assert sum(int(row["branches"]) for row in rows) == truth("spe")["branches"]["taken"]
    lines = as_csv("report", *known("spe"), "--mem-mode", "--sort", "cacheline")
    assert "cells" in {row["variable"] for row in lines}


def test_a_data_source_means_what_its_own_cpu_says():
    capture = spe(CORTEX_X4, AMPERE_ONE, UNKNOWN)
    for cpu in range(3):
        capture.run(load(1 + cpu, source=8, events=L1_ACCESS | L1_MISS), cpu=cpu)
    capture.run(load(5, events=LLC_ACCESS) + load(6, events=LLC_MISS | REMOTE) + load(7), cpu=2)
    capture.run(load(8, source=5), cpu=1)
    assert [row["mem"] for row in as_csv(capture.save())] == [
        "L2 hit", "L1 hit", "L1 miss", "L3 hit", "Remote RAM hit", "N/A", "Remote Any cache hit"]


@pytest.mark.parametrize("midr", [0x410fd830, 0x4e0f0100], ids=["Neoverse V3AE", "Olympus"])
def test_more_cpus_have_the_data_sources_of_neoverse(midr):
    capture = spe(midr)
    capture.run(load(1, source=0xe))
    assert [row["mem"] for row in as_csv(capture.save())] == ["RAM hit"]


def test_addresses_modes_contexts_and_atomics():
    capture = spe()
    tagged = struct.pack("<BQBI", 0xb2, 0x5a00000012345678, 0x64, 77)
    in_kernel = struct.pack("<BQBI", 0xb2, 0xf3ff800000001000, 0x65, 78)
    capture.run(load(1, subclass=0x07, more=tagged) + load(2, 1 << 61 | 0xff800008000000, more=in_kernel))
    assert [[row[key] for key in ("ip", "cpumode", "addr", "tid", "op", "locked")]
            for row in as_csv(capture.save())] == [
        ["0x1000", "user", "0x12345678", "77", "store", "Yes"],
        ["0xffff800008000000", "kernel", "0xffff800000001000", "78", "load", "No"]]


def test_unknown_packets_are_skipped_by_their_length():
    capture = spe()
    ends = b"\x71\x01" * 4  # payloads that would end the record if they were taken for headers
    unknown = b"\xb7" + ends + b"\x21\xb0" + ends + b"\x22\x98" + ends[:2] + b"\xe5" + ends[:4] + bytes(3)
    capture.run(load(5, more=unknown) + load(6))
    assert [(s["timestamp"], s["ip"], s["weight"]) for s in samples(capture.save())] == [
        (5, "0x1000", 40), (6, "0x1000", 40)]


def test_records_without_timestamps_have_the_time_and_thread_of_their_run():
    capture = spe(config=0)
    capture.run(load(0)[:-9] + b"\x01", time=70, tid=7)
    capture.run(load(0)[:-9] + b"\x01", time=80, tid=8)
    assert [(s["timestamp"], s["tid"]) for s in samples(capture.save())] == [(70, 7), (80, 8)]


def test_switches_name_the_thread_on_a_whole_cpu():
    capture = spe()
    capture.task_record(15, capture.pack("ii", 5, 5), 10, tid=4, misc=1 << 13)
    capture.task_record(15, capture.pack("ii", 6, 6), 20, tid=5, misc=1 << 13)
    capture.buffer(load(15) + load(25), 0, tid=-1)
    assert [sample["tid"] for sample in samples(capture.save())] == [5, 6]


def test_a_trace_that_is_saved_rounds_late_still_meets_the_maps_of_its_time():
    capture = spe()
    for time, name in ((10, "/first"), (30, "/second")):
        capture.mmap(name, 0x1000, 0x1000, time=time)
        for _ in range(3):
            capture.round()
    capture.run(load(20) + load(40))
    assert [sample["dso"] for sample in samples(capture.save())] == ["first", "second"]


@pytest.mark.parametrize("cut", [1, 5, 13, 26, 30])
def test_a_record_may_lie_across_two_padded_buffers(cut):
    capture, trace = spe(), load(1) + load(2) + load(3)
    capture.buffer(trace[:cut], 0)
    capture.buffer(trace[cut:], cut)
    assert times(capture) == [1, 2, 3]


def test_overlapping_snapshots_give_each_record_once():
    capture, records = spe(), [load(time).rjust(32, b"\0") for time in range(1, 9)]
    for first, end in ((0, 3), (1, 4), (6, 8)):
        capture.task_record(11, capture.words(32 * end, 32 * end, OVERWRITE), 100 + end)
        capture.buffer(b"".join(records[first:end]), 32 * first)
    assert times(capture) == [1, 2, 3, 4, 7, 8]
    assert "gap" not in message(capture.save(), "-f", "csv", status=0)


def test_losses_are_counted_by_cause_and_not_bridged():
    capture = spe()
    capture.run(load(1) + load(2, ip=0x2000)[:12], time=10, flags=TRUNCATED | COLLISION)
    capture.run(load(13)[9:] + load(14), time=20)
    capture.task_record(11, capture.words(4096, 64, 0), 30)
    assert times(capture) == [1, 14]
    warnings = message(capture.save(), "-f", "csv", status=0)
    for cause in ("the kernel's buffer was full", "operations were dropped", "the kernel announced", "it is damaged"):
        assert f"Arm SPE trace has 1 gap where {cause}" in warnings
    assert {cause: count for cause, count in as_json("info", capture.save())["summary"]["trace"]["gaps"].items()
            if count} == {"truncated": 1, "collision": 1, "unsaved": 1, "undecodable": 1}


@pytest.mark.parametrize("flags, words", [(0, "1 gap where the kernel announced"), (OVERWRITE, "send perf SIGUSR2")])
def test_a_trace_that_was_never_saved_is_not_blamed_on_a_short_recording(flags, words):
    capture = spe()
    capture.task_record(11, capture.words(4096, 64, flags), 30)
    assert words in message("report", capture.save())
    assert words in message(capture.save(), "-f", "csv", status=0)


def test_beside_other_samples_it_takes_the_option():
    capture = Traced(SPE, [PMU, 0], TIMESTAMPS, "aarch64", Event("memory", c.IDENTIFIER | c.BASIC, ids=[2]))
    for time in (1, 3):
        capture.sample(time, event=1)
    capture.run(load(2) + load(4))
    assert times(capture) == [1, 3] and "pass --itrace" in message(capture.save(), "-f", "csv", status=0)
    assert [s["event"] for s in samples(capture.save(), "--itrace")] == ["memory", "memory:trace"] * 2
    assert "itrace" not in message(capture.save(), "-f", "csv", "--no-itrace", status=0)


def test_traces_inside_samples_are_told_of():
    capture = Traced(SPE, [PMU, 0], 0, "aarch64", Event("cycles", c.IDENTIFIER | c.BASIC | 1 << 20, ids=[2]))
    capture.record(9, capture.words(2, 0x1000) + capture.pack("ii", 1, 1) + capture.words(5, 0, 1, 8, 0), c.USER)
    assert "inside samples (--aux-sample)" in message(capture.save(), "--itrace", "-f", "csv", status=0)


def test_other_kinds_of_trace_are_told_of():
    capture = Traced(BTS, [PMU])
    capture.run(bytes(24))
    assert "its intel_bts trace is not decoded" in message(capture.save(), "-f", "json", status=0)
    assert "its intel_bts trace is not decoded" in message("report", capture.save())


@pytest.mark.parametrize("options, words", [
    (["--itrace=x"], "expected the letters"), (["--itrace=i10t"], "expected a period"),
    (["--itrace=g2000"], "from 1 to 1024"), (["--itrace", "--no-itrace"], "choose one"),
    (["--itrace=y"], "counts no cycles"), (["--no-itrace"], "leave out --no-itrace")])
def test_what_cannot_be_done_is_refused(options, words):
    assert words in message("report", *known("spe"), *options)

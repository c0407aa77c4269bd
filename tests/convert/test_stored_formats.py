"""What a release stored must open whole for ever. The files in testdata/stored are never remade."""
import csv
import gzip
import struct
from collections import Counter
from pathlib import Path

import pytest
from support.commands import TESTDATA, as_csv, as_json, message, pdconv, samples, symbol_options
from support.hardware_traces import truth
from support.perf_file import PerfFile
from support.stacks import chain_of

STORED = TESTDATA / "stored"


def read_by_the_native_perf(name="ppc64/callgraph"):
    with gzip.open(TESTDATA / f"{name}.expected.tsv.gz", "rt") as text:
        return list(csv.DictReader(text, delimiter="\t"))


def columns(rows, *names):
    return [tuple(row.get(name) for name in names) for row in rows]


def chains_in(name, dso):
    """The distinct chains, by their functions in one object."""
    return {tuple(frame.get("symbol") for frame in sample["callchain"] if frame.get("dso") == dso)
            for sample in samples(STORED / name)}


def base_costs(name, *new):
    """What diff takes from a baseline, by event and symbol."""
    rows = as_json("diff", STORED / name, *new)["rows"]
    return {(row["event"], row.get("symbol")): row.get("base") for row in rows}


@pytest.mark.parametrize("name", ["embedded-1.data.gz", "embedded-2.data.gz", "embedded-2.pipe.gz",
                                  "dump-1.records.jsonl.gz", "dump-1-features-2.records.jsonl.gz"])
def test_captures_keep_their_samples_symbols_and_origin(name):
    found, expected = samples(STORED / name), read_by_the_native_perf()
    assert [(s["timestamp"], s["comm"]) for s in found] == [(int(r["timestamp"]), r["comm"]) for r in expected]
    hot = [(s["symbol"], r["symbol"]) for s, r in zip(found, expected) if r["symbol"].startswith("hot_")]
    assert len(hot) > 100 and all(ours == theirs for ours, theirs in hot)
    assert as_json("info", STORED / name)["headers"]["origin"]["byte_order"] == "big"


@pytest.mark.parametrize("machine", ["arm64", "ppc64"])
@pytest.mark.parametrize("with_files", [False, True])
def test_unwound_stacks_stay_as_they_were_stored(machine, with_files):
    stored = STORED / f"embedded-1-unwound-{machine}.data.gz"
    options = symbol_options(machine) if with_files else []
    expected = [chain_of(sample) for sample in samples(stored, "--no-symbols")]
    pdconv(stored, *options, "--embed-symbols", "-o", "again.data")
    for source in stored, "again.data":
        assert [chain_of(sample) for sample in samples(source, *options)] == expected


@pytest.mark.parametrize("name", ["embedded-1.data.gz", "dump-1.records.jsonl.gz"])
def test_normalizing_upgrades_version_1(name):
    pdconv(STORED / name, "-o", "out.data")
    upgraded = PerfFile("out.data")
    assert max(upgraded.bitmap) < 32
    assert upgraded.features[240][0] == 2 and upgraded.features[241][0] >= 2
    assert samples("out.data") == samples(STORED / name)


def test_a_baseline_keeps_its_costs():
    costs = Counter()
    for row in read_by_the_native_perf():
        costs[row["symbol"]] += int(row["period"])
    rows = as_json("diff", STORED / "baseline-1.json.gz", STORED / "embedded-1.data.gz")["rows"]
    assert [row["base"] for row in rows if row.get("symbol") == "hot_checksum"] == [costs["hot_checksum"]]


def test_jit_code_keeps_its_placements_lines_and_doubt():
    """At 100, "first" took 0x40 bytes. At 200, "second" covered half of it, and at 300 moved up by 0x100."""
    stored = STORED / "embedded-2-jit.pipe.gz"
    assert columns(as_csv(stored, "--pid", 77, "--srcline"), "timestamp", "ip", "symbol", "srcline") == [
        (str(time), hex(0x7f0000100000 + offset), symbol, line) for time, offset, symbol, line in [
            (50, 8, "", ""), (100, 8, "first", "a.js:3"), (199, 0x18, "first", "b.js:9"), (200, 8, "second", ""),
            (201, 0x30, "first", "b.js:9"), (299, 0x108, "", ""), (300, 0x108, "second", ""), (301, 8, "", "")]]
    assert columns(samples(stored, "--pid", 78), "dso", "symbol") == [
        ("[JIT] tid 78", "new"), ("[JIT] tid 78", "old"), ("[heap]", "in_heap"), ("[stack]", "in_stack"),
        *(("[JIT] tid 78", digit * 15000) for digit in "01234")]
    assert "perf-78.map has lines that overlap" in message(stored, status=0)


def test_a_jitdump_on_another_clock_stays_in_doubt():
    stored = STORED / "embedded-2-jit-clock.data.gz"
    assert columns(samples(stored), "timestamp", "symbol") == [(5500, "first"), (6500, "second")]
    assert "has another clock" in message(stored, status=0)


def test_each_kind_of_object_is_found_again():
    stored = STORED / "embedded-2-objects.data.gz"
    assert columns(samples(stored), "dso", "symbol") == [
        ("id.so", "by_build_id"), ("inode.so", "by_inode"), ("exports.so", "exported"), ("stripped.so", None),
        ("libapp.so", "in_apk"), ("[vdso]", "in_vdso"), ("[kernel.kallsyms]", "in_kernel"), ("[driver]", "in_module"),
        ("[guest]", "in_guest")]
    objects = columns(as_json("info", stored)["summary"]["objects"], "dso", "symbols", "only_exports")
    assert {entry for entry in objects if entry[1:] != ("loaded", None)} == {
        ("exports.so", "loaded", True), ("stripped.so", "stripped", None)}


def test_inlined_functions_keep_their_lines():
    """As llvm-addr2line gives them for arm64's workload."""
    call = [("atol", "/usr/aarch64-linux-gnu/include/stdlib.h", 369, True), ("main", "/opt/demo/workload.c", 151, None)]
    found = samples(STORED / "embedded-2-inlines.data.gz", "--inline", "--srcline")
    assert [columns(sample["callchain"], "symbol", "file", "line", "inlined") for sample in found] == [
        call, [("keep", "/opt/demo/workload.c", 40, None), *call]]


def test_instructions_keep_their_lengths():
    """They have 1, 3, 10, 2 and 2 bytes. All five ran in 4 cycles, and the last three in 2."""
    rows = as_json("report", STORED / "embedded-2-instructions.data.gz", "--ipc", "--sort", "block")["rows"]
    assert columns(rows, "block", "instructions", "cycles") == [("work+0x0..0x10", 5, 4), ("work+0x4..0x10", 3, 2)]


def test_stacks_unwound_through_a_signal_are_those_that_the_source_states():
    assert {chain for chain in chains_in("embedded-2-unwound.data.gz", "signals") if chain[:1] == ("spin",)} == {
        ("spin", f"on_{kind}", "system_call", f"send_{kind}", "start") for kind in ("plain", "info")}


def test_stacks_mended_by_the_link_register_are_those_that_the_source_states():
    chains = chains_in("embedded-2-link-register.data.gz", "frames-pac")
    assert {chain for chain in chains if chain and chain[0].startswith("leaf_")} == {
        (*chain.split(), "main", "_start") for chain in ["leaf_plain inner outer via_plain", "leaf_alloca via_alloca",
                                                         "leaf_libc compare via_libc",
                                                         "leaf_signal on_signal via_signal"]}


def true_instructions(name):
    return {function: own["instructions"] for function, own in truth(name)["functions"].items()}


def instructions_in(*arguments):
    return dict(columns(as_json("report", *arguments, "--event", "instructions", "--sort", "symbol")["rows"],
                        "symbol", "period"))


def test_a_repaired_trace_still_decodes():
    stored = STORED / "normalized-2-trace.data.gz"
    cpus = as_json("info", stored)["coresight"]["cpus"]
    # Config bits 12, 14, 28 and 29 belong in bits 4, 6, 11 and 12.
    assert columns(cpus, "cpu", "trcconfigr_recorded", "trcconfigr", "trcconfigr_status") == [
        (cpu, "0x30005000", "0x1850", "repaired") for cpu in (0, 2)]
    assert instructions_in(stored, "--symfs", TESTDATA / "traces/symfs") == true_instructions("etm-cpus-old")


def test_a_decoded_trace_needs_no_decoder_and_no_files():
    right = true_instructions("pt-thread")
    assert instructions_in(STORED / "normalized-2-decoded.data.gz") == {
        function: right[function] for function in ("dispatch", "tail_callee", "system_call")}


def test_a_filtered_capture_remembers_its_damage_and_its_start():
    stored, expected = STORED / "normalized-2-repaired.data.gz", read_by_the_native_perf("s390x/killed")
    start, times = int(expected[0]["timestamp"]), [int(row["timestamp"]) for row in expected if row["comm"] == "helper"]
    assert times and columns(as_csv(stored), "timestamp", "elapsed") == [
        (str(time), f"{(time - start) / 1e9:.9f}") for time in times]
    info = as_json("info", stored)
    assert info["summary"]["repaired"] and "stops unfinished" in info["headers"]["origin"]["damage"]


def test_an_unknown_feature_comes_out_of_the_annex():
    pdconv(STORED / "normalized-2-annex.data.gz", "-o", "out.data")
    original, again = PerfFile(TESTDATA / "made/from-the-future.data"), PerfFile("out.data")
    assert again.features[50] == original.features[50]
    assert len(samples("out.data")) == 3


def test_joined_pieces_keep_every_sample_and_its_name():
    recorded = [record for piece in (TESTDATA / "x86_64/pieces").iterdir() for record in PerfFile(piece).of_kind(9)]
    found = samples(STORED / "normalized-2-pieces.data.gz")
    # A sample starts with its address, its task and its time.
    assert [(sample["timestamp"], int(sample["ip"], 16)) for sample in found] == sorted(
        struct.unpack_from("<Q8xQ", record.body)[::-1] for record in recorded)
    assert {sample["symbol"] for sample in found if sample.get("dso") == "spin"} == {"hot"}
    assert sum(sample.get("dso") == "spin" for sample in found) > 700


def test_a_redacted_capture_keeps_its_process_and_no_more():
    stored = STORED / "redacted-2.data.gz"
    found, expected = samples(stored), [row for row in read_by_the_native_perf() if row["comm"] == "helper"]
    assert columns(found, "timestamp", "dso") == [(int(row["timestamp"]), Path(row["dso"]).name) for row in expected]
    hot = [(s["symbol"], r["symbol"]) for s, r in zip(found, expected) if r["symbol"].startswith("hot_")]
    assert len(hot) > 20 and all(ours == theirs for ours, theirs in hot)
    info = as_json("info", stored)
    assert not {"hostname", "cmdline"} & set(info["headers"])
    assert "/helper" in [entry["path"] for entry in info["summary"]["objects"]]


def test_a_redacted_baseline_with_trees_keeps_its_inclusive_costs():
    """Only stage_parse() calls hot_checksum(), and it does little else."""
    own = sum(int(row["period"]) for row in read_by_the_native_perf() if row["symbol"] == "hot_checksum")
    new = STORED / "embedded-2.data.gz"
    assert base_costs("baseline-1-children.json.gz", new)["cpu-clock", "hot_checksum"] == own
    assert own <= base_costs("baseline-1-children.json.gz", new, "--children")["cpu-clock", "stage_parse"] < 1.5 * own


def test_a_baseline_of_a_trace_stays_exact():
    name = "baseline-1-trace.json.gz"
    rows = [row for row in as_json("diff", STORED / name, STORED / name)["rows"] if row["event"] == "instructions"]
    assert dict(columns(rows, "symbol", "base")) == true_instructions("pt-cpus")
    assert {row[bound] for row in rows for bound in ("change_low", "change_high") if bound in row} == {0}


def test_a_baseline_of_counts_keeps_them():
    """The sums of what s390x's perf printed for its two CPUs."""
    assert base_costs("baseline-1-stat.json.gz", TESTDATA / "s390x/stat-sparse.data") == {
        ("task-clock", None): 372308784 + 372175401, ("page-faults", None): 289 + 49,
        ("context-switches", None): 46 + 79, ("cpu-migrations", None): 3 + 2}

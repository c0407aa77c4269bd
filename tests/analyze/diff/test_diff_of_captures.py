"""Whatever holds for a capture must hold for its saved report."""
import gzip
import math
from pathlib import Path

import pytest
from support.capture import BASIC, CALLCHAIN, DATA_SRC, ID, IDENTIFIER, WEIGHT, Capture, Event
from support.commands import TESTDATA, as_json, compile_program, message, need_perf, pdconv, symbol_options, tool
from support.programs import BASE, host_capture, library, map_code, place, symbol_addresses

SYMBOLS = {"main": 0x1000, "f": 0x1100, "g": 0x1200, "h": 0x1300, "caf\udce9": 0x1400}
STEADY = {"f": 400, "g": 300, "h": 200}
KNOWN = ("--symfs", "symfs")


@pytest.fixture(autouse=True)
def symbol_map(scratch_home):
    Path("symfs/tmp").mkdir(parents=True)
    lines = "".join(f"{start:x} 100 {name}\n" for name, start in SYMBOLS.items())
    Path("symfs/tmp/perf-1.map").write_text(lines, errors="surrogateescape")


def started(*events, order="<"):
    capture = Capture(order, *events)
    capture.comm("app")
    capture.mmap("//anon", 0x1000, 0x1000)
    return capture


def add(capture, counts, **fields):
    for name, count in counts.items():
        for _ in range(count):
            capture.sample(len(capture.records), SYMBOLS[name], **fields)
    return capture


def profile(name, counts=STEADY, event="cycles"):
    return add(started(Event(event)), counts).save(name)


def saved(capture, *options, status=0):
    pdconv("report", capture, *KNOWN, *options, "-o", f"{capture}.json", status=status)
    return f"{capture}.json"


def compared(base, new, *options, status):
    """The rows, which are the same whichever side was saved."""
    reporting = [option for option in options if option in ("--children", "--mem-mode", "--ipc")]
    results = [as_json("diff", *pair, *KNOWN, *options, status=status) for pair in (
        (base, new), (saved(base, *reporting), new), (base, saved(new, *reporting)))]
    for result in results[1:]:
        assert result["rows"] == results[0]["rows"] and result["summary"]["totals"] == results[0]["summary"]["totals"]
    return results[0]["rows"]


def blamed(rows, key="symbol"):
    return {row[key] for row in rows if row["verdict"] == "regressed"}


def test_byte_order_and_invalid_names_play_no_part(order):
    base = add(started(order=order), {**STEADY, "caf\udce9": 100}).save("base")
    rows = compared(base, profile("new", {**STEADY, "g": 600, "caf\udce9": 100}), status=1)
    assert blamed(rows) == {"g"} and len(rows) == 4
    assert blamed(compared(base, "new", "--sort", "comm", status=1), "comm") == {"app"}


def test_a_side_may_be_piped_and_compressed():
    base, new = profile("base"), profile("new", {**STEADY, "g": 600})
    for side in (base, Path(saved(base))):
        assert blamed(as_json("diff", "-", new, *KNOWN, stdin=gzip.compress(side.read_bytes()), status=1)["rows"]) == {
            "g"}


def test_unequal_periods_widen_the_interval():
    base = profile("base")
    new = add(add(started(), STEADY), {"f": 1}, period=400).save("new")
    assert [(row["change"], row["verdict"]) for row in compared(base, new, status=0)][0] == (100, "noise")


def test_children():
    def calls(name, count):
        capture = started(Event(sample_type=BASIC | CALLCHAIN))
        for leaf, caller, times in (("h", "f", count), ("h", "g", 1000 - count)):
            chain = capture.callchain(*(SYMBOLS[frame] + 4 for frame in (leaf, caller, "main")))
            add(capture, {leaf: times // 2}, rest=chain)
            add(capture, {leaf: times // 2}, rest=chain, period=3)
        return capture.save(name)

    base, new = calls("base", 200), calls("new", 600)
    assert blamed(compared(base, new, "--children", status=1)) == {"f"}
    assert as_json("diff", saved(base, "--children"), new, *KNOWN)["rows"][0] == compared(base, new, status=0)[0]
    assert "saved without --children" in message("diff", saved(base), new, "--children")
    assert "over the key symbol" in message("diff", saved(base, "--children"), new, "--children", "--sort", "dso")
    callers = ("--children", "--symbol", "f")
    for side in (base, saved(base, *callers)):
        rows = as_json("diff", side, new, *KNOWN, *callers, status=1)["rows"]
        assert [(row["symbol"], row["base"], row["new"]) for row in rows] == [("f", 400, 1200)]
    assert "pass both" in message("diff", "base.json", new, *KNOWN, "--symbol", "f")


def test_mem_mode_compares_latency():
    def loads(name, latency):
        capture = started(Event("loads", BASIC | WEIGHT | DATA_SRC))
        add(capture, {"f": 300}, rest=capture.words(latency, 0x142))
        return add(capture, {"g": 300}, rest=capture.words(10, 0x142)).save(name)

    rows = compared(loads("base", 10), loads("new", 30), "--mem-mode", status=1)
    assert [(row["symbol"], row["base"], row["new"], row["verdict"]) for row in rows] == [
        ("f", 3000, 9000, "regressed"), ("g", 3000, 3000, "same")]
    assert "saved 'mem' report" in message("diff", "base.json", "new")


def two_events(name, first, second, names=("cycles", "instructions")):
    capture = started(*(Event(event, BASIC | ID, config=i, ids=[i + 1]) for i, event in enumerate(names)))
    return add(add(capture, first), second, event=1).save(name)


def test_lower_ipc_is_worse():
    base = two_events("base", {"f": 500, "g": 1000}, {"f": 1000, "g": 500})
    new = two_events("new", {"f": 1000, "g": 500, "h": 50}, {"f": 1000, "g": 500, "h": 50})
    assert [(row["symbol"], row.get("base"), row["new"], row["verdict"]) for row in
            compared(base, new, "--ipc", status=1)] == [
        ("f", 2, 1, "regressed"), ("g", 0.5, 1, "improved"), ("h", None, 1, "noise")]


def test_counts_have_only_the_threshold():
    def counted(name, cycles):
        capture = Capture("<", Event("cycles", IDENTIFIER, ids=[1]),
                          Event("instructions", IDENTIFIER, config=1, ids=[2]))
        for counter, value in ((1, cycles), (2, 200)):
            capture.record(76, capture.pack("QiIQQQ", counter, -1, 0, value, 1, 1))
        capture.record(77, capture.words(1, 1))
        return capture.save(name)

    assert [(row["base"], row["new"], row["verdict"]) for row in
            compared(counted("base", 100), counted("new", 125), "--ipc", status=1)] == [(2, 1.6, "regressed")]
    compared("base", counted("new", 104), "--ipc", status=0)


def test_an_event_that_never_happened_costs_nothing():
    base, new = two_events("base", STEADY, {}), two_events("new", STEADY, {"f": 50})
    assert blamed(compared(base, new, status=1), "event") == {"instructions"}
    assert {row["event"] for row in compared(new, base, "--event", "cycles", status=0)} == {"cycles"}
    assert "instructions is not compared" in message("diff", saved(base, "--event", "cycles"), new, *KNOWN, status=0)


def test_events_pair_whatever_their_precision():
    new = profile("new", {**STEADY, "f": 900}, "cycles:Pu")
    assert blamed(compared(profile("base", event="cycles:uppp"), new, status=1))
    assert "no event in common" in message("diff", "base", profile("new", event="cycles:k"), *KNOWN)


def test_no_samples_never_pass():
    assert "no samples" in message("diff", profile("base"), profile("new", {}), *KNOWN)
    assert "no samples" in message("diff", "base", "base", "--comm", "nobody")


def test_symbols_on_one_side_never_pass():
    base = saved(profile("base"))
    assert "no symbols on the new side" in message("diff", base, "base")
    assert "no symbols on the base side" in message("diff", "base", base)
    pdconv("diff", base, "base", "--sort", "dso")


def test_a_baseline_must_be_made_the_same_way():
    base = profile("base")
    assert "no key cpu" in message("diff", saved(base), base, "--sort", "cpu")
    for option, name in ("--comm", "app"), ("--symbol", "f"):
        assert f"its {option} is not set" in message("diff", saved(base), base, option, name)
        assert f"its {option} is not set" in message("diff", saved(base, option, name), base)
        pdconv("diff", "base.json", base, option, name, *KNOWN)


def test_damage_never_passes():
    whole = add(started(), STEADY).save("whole", as_pipe=True)
    Path("cut").write_bytes(whole.read_bytes()[:-5])
    pdconv("convert", "cut", "-o", "repaired.data", status=3)
    for side in ("cut", "repaired.data", saved("cut", status=3), saved("repaired.data")):
        assert as_json("diff", whole, side, *KNOWN, status=3)["summary"]["complete"] is False
        assert str(side) in message("diff", side, whole, "--quiet", *KNOWN, status=3)


@pytest.mark.parametrize("sort", [(), ("--sort", "symbol")])
def test_a_cut_baseline_makes_no_row_look_new(sort):
    base = saved(profile("base", {"f": 400, "g": 300, "h": 290}), "--top", 1, *sort)
    report = as_json("diff", base, "base", *KNOWN)
    assert [(row["symbol"], row["verdict"]) for row in report["rows"] if "base" not in row] == [
        ("g", "noise"), ("h", "noise")]
    assert "were cut" in report["summary"]["warnings"][0]
    assert not {row["verdict"] for row in as_json("diff", "base", base, *KNOWN)["rows"]} & {"improved"}
    assert blamed(as_json("diff", base, profile("new", {"f": 400, "h": 1500}), *KNOWN, status=1)["rows"]) == {"h"}


def test_a_cut_baseline_may_lack_part_of_a_function():
    capture = started()
    for tid in range(2, 8):
        capture.comm(f"worker{tid}", tid=tid)
        add(capture, {"f": 200}, tid=tid)
    assert not blamed(as_json("diff", saved(capture.save("base"), "--top", 2), "base", *KNOWN)["rows"])


def test_losses_and_other_cpus_get_warnings():
    base, new = add(started(), STEADY), add(started(), STEADY)
    base.features[8], new.features[8] = base.string("Fast"), new.string("Slow")
    base.kernel_record(2, base.words(0, 100))
    for side in (base.save("base"), saved("base")):
        said = message("diff", side, new.save("new"), *KNOWN, status=0)
        assert "about 10% of its samples were lost" in said and "different CPU (Slow)" in said


def test_a_real_capture_equals_its_report():
    capture, symbols = TESTDATA / "s390x/callgraph.data", symbol_options("s390x")
    for options in ((), ("--children",)):
        pdconv("report", capture, *symbols, *options, "-o", "base.json")
        rows = as_json("diff", "base.json", capture, *symbols, *options)["rows"]
        assert {(row["verdict"], row["change"]) for row in rows} == {("same", 0)}


FAULTS = """
#include <sys/mman.h>
#define TOUCH(name, pages) __attribute__((noinline)) static void name(void) { \\
    volatile char *memory = mmap(0, pages * 65536L, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); \\
    madvise((void *)memory, pages * 65536L, MADV_NOHUGEPAGE); \\
    for (long i = 0; i < pages; i++) memory[i * 65536] = 1; }
TOUCH(parse, PARSE) TOUCH(solve, REST) TOUCH(print, REST)
int main(void) { parse(); solve(); print(); }
"""


def test_page_faults_of_a_rebuilt_program():
    def record(name, parse, rest, *flags):
        program = compile_program(name, FAULTS, f"-DPARSE={parse}", f"-DREST={rest}", "-O1", *flags)
        tool("perf", "record", "-N", "-e", "page-faults:u", "-c", 1, "-o", f"{name}.data", program)
        return f"{name}.data"

    need_perf()
    base = record("old", 500, 500)
    sides = [record("again", 500, 500, "-no-pie"), record("one", 1000, 500), record("all", 1000, 1000)]
    pdconv("report", base, "-o", "base.json")
    for side in (base, "base.json"):
        assert not blamed(as_json("diff", side, sides[0])["rows"])
        assert blamed(as_json("diff", side, sides[1], status=1)["rows"]) == {"parse"}
        assert blamed(as_json("diff", side, sides[2], status=1)["rows"]) == {"parse", "solve", "print"}
        Path("old").unlink(missing_ok=True)
    assert "old has no symbols on the base side" in message("diff", base, sides[1])
    assert "bare has no symbols on the new side" in message("diff", "base.json", record("bare", 500, 500, "-s"))


LIBRARY = "__attribute__((noinline)) static int inner(int x) { return x; } int outer(int x) { return inner(x); }"


def calling(name, recorded_as, fate=None, leaf="inner"):
    """Half of the samples are in @leaf, and all are called by the library's inner."""
    built = library("built.so", LIBRARY)
    inner = BASE + symbol_addresses(built)["inner"] + 2
    capture = host_capture()
    capture.events = [Event(sample_type=BASIC | CALLCHAIN)]
    capture.mmap("//anon", 0x1000, 0x1000)
    map_code(capture, built, f"/{recorded_as}")
    for time, ip in enumerate([inner if leaf == "inner" else SYMBOLS[leaf], SYMBOLS["g"]] * 200):
        capture.sample(time, ip, rest=capture.callchain(ip, inner))
    placed = place(built, f"symfs/{recorded_as}")
    if fate == "remove":
        placed.unlink()
    elif fate == "strip":
        tool("strip", placed)
    return capture.save(name)


@pytest.mark.parametrize("name", ["old.so", "renamed.so"])
def test_a_library_stripped_on_one_side_never_passes(name):
    base = saved(calling("base", "old.so"))
    Path("symfs/old.so").unlink()
    new = calling("new", name, "strip")
    pdconv("convert", new, *KNOWN, "--embed-symbols", "-o", "embedded.data")
    for side in (new, saved(new), "embedded.data"):
        assert f"{name} has no symbols but its exports on the new side" in message("diff", base, side, *KNOWN)
        assert "its exports on the base side" in message("diff", side, base, *KNOWN)
        assert not blamed(as_json("diff", "new.json", side, *KNOWN)["rows"])


@pytest.mark.parametrize("name", ["old.so", "renamed.so"])
def test_children_need_the_symbols_of_callers(name):
    base = saved(calling("base", "old.so", leaf="f"), "--children")
    new = calling("new", name, "remove", leaf="f")
    for side in (new, saved(new, "--children")):
        assert f"{name} has no symbols on the new side" in message("diff", base, side, *KNOWN, "--children")
        pdconv("diff", base, side, *KNOWN)


def test_sampling_loads_less_often_gets_a_warning():
    def loads(name, period):
        capture = started(Event("loads", BASIC | WEIGHT | DATA_SRC))
        return add(capture, {"f": 3000 // period}, period=period, rest=capture.words(10, 0x142)).save(name)

    base, new = loads("base", 10), loads("new", 30)
    for side in (base, saved(base, "--mem-mode")):
        assert "stands for 10 accesses" in message("diff", side, new, "--mem-mode", *KNOWN, status=0)
    assert not pdconv("diff", base, base, "--mem-mode", *KNOWN).stderr


def test_one_huge_sample_bounds_nothing():
    base = add(started(), {"f": 2, "g": 4000}).save("base")
    new = add(add(started(), {"g": 50}, period=80), {"f": 1}, period=80).save("new")
    row, = (row for row in compared(base, new, status=0) if row["symbol"] == "f")
    assert row["change"] == 3900 and row.get("change_high", math.inf) > row["change"]


def test_events_of_one_name_are_kept_apart():
    """Added up, the rise in one and the fall in the other would cancel out."""
    def run(name, *counts):
        capture = started(*(Event(sample_type=BASIC | IDENTIFIER, ids=[number]) for number in (1, 2, 3)))
        add(capture, counts[0], event=0)
        return add(capture, counts[1], event=2).save(name)

    base = run("base", {"f": 400, "g": 300}, {"f": 900, "g": 300, "h": 200})
    rows = compared(base, run("new", {"f": 900, "g": 300}, {"f": 400, "g": 300, "h": 200}), status=1)
    assert {(row["event"], row["base"], row["new"], row["verdict"]) for row in rows if row["symbol"] == "f"} == {
        ("cycles", 400, 900, "regressed"), ("cycles #3", 900, 400, "improved")}
    assert "cannot be told apart" in message("diff", saved(base, "--top", "1"), "new", *KNOWN)

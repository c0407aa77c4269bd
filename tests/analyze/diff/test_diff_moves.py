"""Edits that only move cost between functions pass the gate, and more work still fails it."""
from pathlib import Path

import pytest
from regressions.simulation import EDITS, simulate_edit
from support.baseline import save, saved_profile
from support.capture import BASIC, CALLCHAIN, KERNEL, Capture, Event
from support.commands import TESTDATA, as_csv, as_json, compile_program, message, need_perf, pdconv, tool

BASE = {"parse": 4000, "main": 1000, "solve": 4000, "print": 3000}


def sides(changes, base=BASE, event="cycles"):
    return save("base.json", saved_profile(base, event)), save("new.json", saved_profile({**base, **changes}, event))


def changed(*arguments, status):
    rows = as_json("diff", *arguments, status=status)["rows"]
    return {row["symbol"]: row["verdict"] for row in rows if row["verdict"] != "same"}


@pytest.mark.parametrize("changes", [
    {"parse": 0, "parse_fast": 4000}, {"parse": 0, "parse_fast": 2000}, {"parse": 0, "main": 5000},
    {"parse": 1500, "lex": 2500}, {"parse": 3600, "lex": 400}, {"parse": 0, "lex": 3000, "build": 1000},
    {"parse": 0, "print": 0, "main": 8000}, {"parse": 0, "main": 3000, "solve": 6000}], ids=str)
def test_moved_cost_passes(changes):
    assert changed(*sides(changes), status=0) == dict.fromkeys(changes, "moved")


@pytest.mark.parametrize("changes, blamed", [
    ({"parse": 0, "parse_slow": 5000}, "parse_slow"), ({"parse": 0, "main": 6000}, "main"),
    ({"parse": 2500, "lex": 2500}, "lex"), ({"parse": 5000}, "parse"),
    ({"parse": 0, "a": 4000, "solve": 5000}, "solve"),
    ({"parse": 0, "parse_fast": 2000, "solve": 5000}, "solve")], ids=str)
@pytest.mark.parametrize("printing", [3000, 1000])
def test_more_work_fails_even_if_something_else_got_faster(changes, blamed, printing):
    verdicts = changed(*sides({**changes, "print": printing}), status=1)
    assert [symbol for symbol in verdicts if verdicts[symbol] == "regressed"] == [blamed]


def test_a_large_function_that_was_removed_does_not_excuse_a_small_rise():
    assert changed(*sides({"parse": 0, "main": 1250}), status=1) == {"parse": "improved", "main": "regressed"}


def test_rows_say_why():
    files = sides({"parse": 0, "parse_fast": 2000, "main": 1100, "tiny": 30}, {**BASE, "tiny": 10}, "cpu-clock:u")
    rows = as_csv("diff", *files)
    assert {row["symbol"]: row["reason"] for row in rows if row["reason"]} == {
        "parse": "to parse_fast (-50%)", "parse_fast": "from parse (-50%)", "main": "interval includes 0",
        "tiny": "below --min-share"}
    assert {(row["unit"], row["excludes_kernel"]) for row in rows} == {("ns", "true")}
    text = " ".join(pdconv("diff", *files, "--threshold", "7").stdout.decode().split())
    assert all(part in text for part in ("nanoseconds", "passes 7% (--threshold)", "Kernel time is excluded"))
    assert b"Kernel" not in pdconv("diff", *sides({}, event="cpu-clock")).stdout


def with_callchains(name, stacks):
    """@stacks says how many samples each "leaf caller" has."""
    addresses = {symbol: 0xffffffff81000000 + 0x100 * i for i, symbol in enumerate("_text leaf mid other main".split())}
    Path("kallsyms").write_text("".join(f"{address:x} T {symbol}\n" for symbol, address in addresses.items()))
    capture = Capture("<", Event(sample_type=BASIC | CALLCHAIN))
    capture.mmap("[kernel.kallsyms]_text", addresses["_text"], 0x1000, addresses["_text"], pid=-1, misc=KERNEL)
    for stack, count in stacks.items():
        chain = [addresses[symbol] + 8 for symbol in stack.split()]
        for _ in range(count):
            capture.sample(1, chain[0], mode=KERNEL, rest=capture.callchain(2**64 - 128, *chain))
    return capture.save(name)


@pytest.mark.parametrize("leaf, mid, other, status", [(500, 1000, 500, 0), (500, 500, 1000, 1), (0, 1500, 500, 0),
                                                      (0, 500, 1500, 1), (500, 1300, 500, 1)])
def test_callchains_tell_a_caller_from_another_function(leaf, mid, other, status):
    base = with_callchains("base", {"leaf mid": 1000, "mid main": 500, "other main": 500})
    new = with_callchains("new", {"leaf mid": leaf, "mid main": mid, "other main": other})
    assert changed(base, new, "--kallsyms", "kallsyms", status=status)["leaf"] != "regressed"


@pytest.mark.parametrize("edit", EDITS)
def test_a_short_simulation(edit):
    alone, slower = simulate_edit(edit, 10)
    assert alone == 0 and slower == 10


PROGRAM = """
static volatile char pages[8000 << 12];
static int next;
#define TOUCH(count) for (int i = 0; i < (count) * WORK / 100; i++) pages[next++ << 12] = 1
#define FUNCTION(name, count) __attribute__((noinline)) static void name(void) { TOUCH(count); }
FUNCTION(parse, 4000) FUNCTION(renamed, 4000) FUNCTION(first_half, 2000) FUNCTION(second_half, 2000)
int main(void) { BODY; }
"""


def test_real_edits():
    need_perf()

    def recorded(name, body, work):
        program = compile_program(name, PROGRAM, "-O1", "-fno-ipa-icf", f"-DBODY={body}", f"-DWORK={work}")
        tool("perf", "record", "-B", "--no-bpf-event", "-e", "page-faults:u", "-c", "1", "-o", f"{name}.data", program)
        return f"{name}.data"

    base = recorded("base", "parse()", 100)
    for body in ("renamed()", "TOUCH(4000)", "first_half(); second_half()"):
        assert changed(base, recorded("same", body, 100), status=0)["parse"] == "moved"
        assert "regressed" in changed(base, recorded("more", body, 125), status=1).values()


def test_counts_are_compared():
    stat = TESTDATA / "s390x/stat-sparse.data"
    saved = as_json("report", "--stat", stat)
    counts = {total["event"]: total["count"] for total in saved["summary"]["totals"] if total.get("count")}
    assert {row["event"]: (row["base"], row["change"]) for row in as_json("diff", stat, stat)["rows"]} == {
        event: (count, 0) for event, count in counts.items()}
    event = max(counts, key=counts.get)
    for total in saved["summary"]["totals"]:
        if total["event"] == event:
            total["count"] = counts[event] * 4 // 5
    assert f"the total of {event} regressed" in message("diff", save("stat.json", saved), stat, status=1)
    assert "improved" in pdconv("diff", "-", "stat.json", stdin=stat.read_bytes()).stdout.decode()
    assert "has counts, but" in message("diff", sides({})[0], stat)
    assert "compared in total" in message("diff", stat, stat, "--sort", "cpu")

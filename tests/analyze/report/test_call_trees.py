"""report -g, the keys caller and parent, --symbol and source text."""
import os
import pty
import re
import shutil
import subprocess
import termios
from collections import Counter
from pathlib import Path

import pytest
from support.capture import BASIC, CALLCHAIN, CONTEXT_USER, Capture, Event
from support.commands import (PDCONV, TESTDATA, as_csv, as_json, compile_program, message, need_perf, pdconv, samples,
                              symbol_options, tool)
from support.programs import capture_of, library, place

LONG = "ns::Table<std::map<std::string, std::vector<int, std::allocator<int> > >, ns::Hasher<char> >::lookup"
# Outermost first, with their periods.
STACKS = {"main;a;leaf": 50, "main;b;leaf": 20, "main;b": 10, "main;a;a;operator*": 15, f"main;{LONG}": 4,
          "main;operator+": 1}


def made():
    """The arguments for a capture of STACKS, named by a perf map."""
    names = sorted({name for stack in STACKS for name in stack.split(";")})
    Path("root/tmp").mkdir(parents=True, exist_ok=True)
    Path("root/tmp/perf-1.map").write_text("".join(f"{4096 + 16 * i:x} 10 {n}\n" for i, n in enumerate(names)))
    capture = Capture("<", Event(sample_type=BASIC | CALLCHAIN))
    capture.mmap("//anon", 4096, 4096)
    for time, (stack, period) in enumerate(STACKS.items(), 1):
        chain = [4100 + 16 * names.index(name) for name in reversed(stack.split(";"))]
        capture.sample(time, chain[0], period=period, rest=capture.callchain(CONTEXT_USER, *chain))
    return [capture.save(), "--symfs", "root"]


def trees(*arguments):
    return {row["symbol"]: [(call["depth"], call["symbol"], call["period"]) for call in row["calls"]]
            for row in as_json("report", *arguments)["rows"]}


@pytest.mark.parametrize("options, symbol, expected", [
    ("-g", "leaf", [(0, "leaf", 70), (1, "a", 50), (2, "main", 50), (1, "b", 20), (2, "main", 20)]),
    ("-g caller", "leaf", [(0, "main", 70), (1, "a", 50), (2, "leaf", 50), (1, "b", 20), (2, "leaf", 20)]),
    ("-g=callee,30", "leaf", [(0, "leaf", 70), (1, "a", 50), (2, "main", 50)]),
    ("--children -g", "a", [(0, "a", 65), (1, "leaf", 50), (1, "a", 15), (2, "operator*", 15)]),
    ("--children --call-graph=callee", "a", [(0, "a", 65), (1, "main", 50), (1, "a", 15), (2, "main", 15)]),
    ("--children -g --symbol b", "b", [(0, "b", 30), (1, "leaf", 20)])])
def test_trees(options, symbol, expected):
    assert trees(*made(), *options.split())[symbol] == expected


def test_trees_as_text():
    text = pdconv("report", *made(), "-g", "--symbol", "leaf").stdout.decode()
    assert text.split("\n")[3:8] == ["     100.00%  leaf", "      71.43%  ├─ a", "      71.43%  │  main",
                                     "      28.57%  └─ b", "      28.57%     main"]


def test_a_terminal_keeps_a_functions_own_name():
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 60))
    subprocess.run([PDCONV, "report", *made(), "-g", "--symbol", "ns::*"], stdout=terminal, check=True,
                   env={**os.environ, "NO_COLOR": "1"})
    lines = os.read(screen, 9999).decode().splitlines()
    assert max(map(len, lines)) <= 60
    assert len([line for line in lines if re.search(r"ns::Tab.*…::lookup$", line)]) == 2


def test_what_cannot_show_trees_says_so():
    assert "--sort symbol,caller" in message("report", *made(), "-g", "-f", "csv")
    assert "perf record -g" in message("report", TESTDATA / "made/awkward-names.data", "-g")
    assert "expected caller or callee" in message("report", *made(), "-gsideways")


def test_a_report_with_trees_is_a_baseline():
    pdconv("report", *made(), "-g", "-o", "base.json")
    assert as_json("diff", "base.json", *made())["summary"]["totals"][0]["base"] == 100


def periods(*arguments, key="period"):
    return {tuple(row[name] for name in arguments[-1].split(",")): row[key]
            for row in as_json("report", *made(), *arguments)["rows"]}


def test_caller_and_parent():
    assert periods("--symbol", "leaf", "--sort", "caller") == {("a",): 50, ("b",): 20}
    assert periods("--children", "--symbol", "a", "--sort", "symbol,caller", key="children_period") == {
        ("a", "main"): 65, ("a", "a"): 15}
    assert periods("--parent", "^[ab]$", "--sort", "parent") == {("a",): 65, ("b",): 30, ("[other]",): 5}
    assert [row.get("caller") for row in samples(*made(), "-F", "caller")] == ["a", "b", "main", "a", "main", "main"]
    assert "--parent (" in message("report", *made(), "--parent", "(")


@pytest.mark.parametrize("wanted, expected", [
    ("leaf,b", ["leaf", "b"]), ("operator*", ["operator*"]), ("oper*", ["operator*", "operator+"]), (LONG, [LONG]),
    ("*::lookup", [LONG]), ("l*a*f", ["leaf"]), ("lea", [])])
def test_symbols_by_name_or_pattern(wanted, expected):
    assert list(dict.fromkeys(row["symbol"] for row in samples(*made(), "--symbols", wanted))) == expected


def test_a_star_that_is_in_a_name_is_no_pattern():
    capture = Capture()
    for pid, name in enumerate(["ab", "a*", "b[1]"], 1):
        capture.comm(name, pid)
    for pid in (1, 2, 3):
        capture.sample(pid, pid=pid)
    for wanted, expected in ("a*", ["a*"]), ("a**", ["ab", "a*"]), ("*[1]", ["b[1]"]):
        assert [row["comm"] for row in samples(capture.save(), "--comm", wanted)] == expected


@pytest.mark.parametrize("wanted", ["sched_switch", "*_switch", "sched:sched_sw*"])
def test_a_tracepoint_needs_no_system(wanted):
    assert {row["event"] for row in samples(TESTDATA / "ppc32/tracepoints.data", "--event", wanted)} == {
        "sched:sched_switch"}


def test_without_an_input_it_is_perf_data():
    assert "no input" in message("report")
    shutil.copy(TESTDATA / "made/awkward-names.data", "perf.data")
    assert pdconv("report").stdout == pdconv("report", "perf.data").stdout


def test_source_text_unless_it_is_newer_than_the_program():
    built = library(source="int exported(int x)\r\n\t{ return x + 1; } /* here */\r\n")
    place(built, "root/opt/app/libdemo.so")
    arguments = ["report", capture_of(built, ["exported"]).save(), "--symfs", "root", "--symbol", "exported",
                 "--sort", "srcline"]
    assert [row["source"] for row in as_csv(*arguments)] == ["{ return x + 1; } /* here */"]
    os.utime("libdemo.so.c", (2**32, 2**32))
    assert [row["source"] for row in as_csv(*arguments)] == [""]
    assert "libdemo.so.c is newer than libdemo.so" in message(*arguments, status=0)


def stacks_of(calls):
    """The period of the stacks that end at each node."""
    found, path = Counter(), []
    for call in calls:
        path[call["depth"]:] = [call["symbol"]]
        found[tuple(path)] += call["period"]
        found[tuple(path[:-1])] -= call["period"]
    return +found


@pytest.mark.parametrize("machine", ["ppc32", "ppc64"])
def test_the_known_chains_of_another_machine(machine):
    known = {tuple(reversed(chain)) for chain in
             re.findall(r"(\w+) +> (\w+) +> (\w+) +> (\w+)", (TESTDATA / "workload.c").read_text())}
    rows = as_json("report", TESTDATA / machine / "callgraph.data", *symbol_options(machine), "-g", "--symbol", "hot_*",
                   "--sort", "symbol,caller")["rows"]
    assert {stack[:4] for row in rows for stack in stacks_of(row["calls"])} == known
    assert {(row["symbol"], row["caller"]) for row in rows} == {chain[:2] for chain in known}


PROGRAM = """
#define FN __attribute__((noipa))
volatile long sink;
FN void leaf(long n) { volatile long frame = n; while (frame--) sink++; }
FN void often(void) { leaf(30000000); sink++; }
FN void seldom(void) { leaf(10000000); sink++; }
int main(void) { often(); seldom(); return 0; }
"""


def test_trees_and_callers_equal_perfs():
    need_perf()
    program = compile_program("program", PROGRAM, "-O0")
    tool("perf", "record", "-q", "-g", "-e", "cpu-clock:u", "-o", "perf.data", program)
    text = tool(*"perf report -i perf.data --stdio --no-children --sort sym -S leaf -g folded,0,callee,period".split())
    expected, callers = Counter(), Counter()
    for period, stack in re.findall(r"^(\d+) (leaf;\S+)$", text, re.MULTILINE):
        expected[tuple(stack.split(";")[:3])] += int(period)
        callers[stack.split(";")[1]] += int(period)
    found = Counter()
    for stack, period in stacks_of(as_json("report", "-g", "0", "--symbol", "leaf")["rows"][0]["calls"]).items():
        found[stack[:3]] += period
    for stack in ("leaf", "often", "main"), ("leaf", "seldom", "main"):
        assert found[stack] == expected[stack] > 0
    rows = as_json("report", "--symbol", "leaf", "--sort", "caller")["rows"]
    assert {row["caller"]: row["period"] for row in rows} == callers

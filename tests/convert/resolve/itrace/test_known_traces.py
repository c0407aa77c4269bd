"""CoreSight and Intel PT traces of real runs, against what was counted from those runs."""
import re
import shutil
from collections import Counter

import pytest
from support.commands import as_csv, as_json, message, pdconv, samples, strict_json, tool
from support.hardware_traces import TRACES, known, truth

TIMED = ["etm-cpus-old", "etm-cpus-same-address", "pt-cpus"]
ALL = TIMED + ["etm-thread", "pt-thread"]
# From the programs' source. A tail call leaves no frame of its caller.
STACKS = re.compile(r"_start(;(tight_loop|jump_table|system_call|tail_caller|tail_callee|dispatch(;op_(add|xor|mul))?"
                    r"|recurse(;recurse)*))?")


def true_counts(name, key):
    return {(pid, function): own[key] for pid, process in truth(name)["pids"].items()
            for function, own in process["functions"].items() if own.get(key)}


def sums(rows, column, event="instructions", function="symbol"):
    return {(row["pid"], row[function]): int(row[column]) for row in rows if row["event"] == event}


@pytest.mark.parametrize("name", ALL)
def test_instructions_are_exact_in_either_byte_order(name):
    capture, *symbols = known(name)
    pdconv(capture, "--endian", "big", "-o", "big.data")
    for path in (capture, "big.data"):
        assert sums(as_csv("report", path, *symbols, "--sort", "pid,symbol"), "period") == true_counts(
            name, "instructions")


@pytest.mark.parametrize("name", ALL)
def test_taken_branches_are_exact(name):
    rows = as_csv("report", *known(name), "--branches", "--sort", "pid,symbol_from")
    assert sums(rows, "branches", "branches", "symbol_from") == true_counts(name, "taken_branches")


@pytest.mark.parametrize("name", TIMED)
def test_ipc_of_the_long_functions(name):
    report, right = as_json("report", *known(name), "--ipc", "--sort", "symbol"), truth(name)
    ipc = {row["symbol"]: row["ipc"] for row in report["rows"]}
    assert report["summary"]["ipc_method"] == "trace" and not any(row["few_samples"] for row in report["rows"])
    assert sum(row["cycles"] for row in report["rows"]) == right["packet_cycles"]
    for function in ("tight_loop", "recurse", "dispatch", "jump_table"):
        assert ipc[function] == pytest.approx(1 / right["cycles_per_instruction"][function], rel=0.02)


@pytest.mark.parametrize("name", ["etm-cpus-old", "etm-cpus-same-address", "etm-thread", "pt-thread"])
def test_stacks_follow_threads_across_cpus_and_system_calls(name):
    lines = pdconv(*known(name), "-f", "folded", "--event", "instructions").stdout.decode().splitlines()
    leaves = Counter()
    for stack, count in (line.split(";", 1)[1].rsplit(" ", 1) for line in lines):
        assert STACKS.fullmatch(stack)
        leaves[stack.split(";")[-1]] += int(count)
    assert leaves == {function: own["instructions"] for function, own in truth(name)["functions"].items()}


def test_an_overflow_is_told_and_no_callers_are_guessed_after_it():
    assert "1 gap where the trace unit overflowed" in message("report", *known("pt-cpus"), status=0)
    overflow = truth("pt-cpus")["overflow"]
    found = samples(*known("pt-cpus"), "--event", "instructions", "--pid", overflow["pid"])
    first = next(sample for sample in found if sample["callchain"][-1]["symbol"] != "_start")
    assert [int(frame["ip"], 16) for frame in first["callchain"]] == [overflow["resumes_at"]]


def test_the_timeline_has_every_call():
    events = strict_json(pdconv(*known("etm-cpus-same-address"), "-f", "trace").stdout)["traceEvents"]
    begun, right = Counter(e["name"] for e in events if e["ph"] == "B"), truth("etm-cpus-same-address")
    # A function's slices also end whenever its thread leaves the CPU.
    for function, own in right["functions"].items():
        assert begun[function] >= own["entries"]
        assert function == "recurse" or begun[function] <= own["entries"] + right["interrupts"]
    for tid in (4100, 4300):
        edges = [e["ts"] for e in events if e["ph"] in "BE" and e["tid"] == tid]
        assert edges == sorted(edges)


@pytest.mark.parametrize("name", ["etm-cpus-same-address", "pt-cpus"])
def test_samples_are_in_time_order_however_many_threads_decode(name):
    fields = ["-f", "csv", "-F", "timestamp,cpu,tid,event,ip,period"]
    one, many = (pdconv(*known(name), *fields, "--jobs", jobs).stdout for jobs in (1, 4))
    times = [int(line.split(b",")[0]) for line in one.splitlines()[1:]]
    assert one == many and times == sorted(times) and len(set(times)) > len(times) / 4


@pytest.mark.parametrize("name, spec, fields", [
    ("pt-thread", "b", "tid,ip,addr"), ("pt-cpus", "b", "tid,ip,addr"), ("pt-thread", "c", "tid,ip,addr"),
    ("pt-thread", "r", "tid,ip,addr"), ("pt-thread", "i1000i", "tid,ip"), ("pt-cpus", "i1000i", "tid,ip"),
    ("etm-thread", "i1000i", "tid,ip")])
def test_specs_agree_with_perf(name, spec, fields):
    shutil.copy(known(name)[0], ".")
    tool("gunzip", f"{name}.data.gz")
    ours = [[int(cell, 0) for cell in row.values()] for row in as_csv(*known(name), f"--itrace={spec}", "-F", fields)]
    if name.startswith("etm") and "libopencsd" not in tool("sh", "-c", "ldd $(command -v perf) || true"):
        pytest.skip("there is no perf with OpenCSD")
    text = tool("perf", "script", "-i", f"{name}.data", "--symfs", TRACES / "symfs", f"--itrace={spec}", "-F", fields)
    theirs = [[int(tid), *(int(word, 16) for word in rest if word != "=>")]
              for tid, *rest in map(str.split, text.splitlines())]
    assert sorted(ours, key=lambda row: row[0]) == sorted(theirs, key=lambda row: row[0]) != []


def test_periods_in_time_add_up_and_take_callchains_and_last_branches():
    found = samples(*known("pt-cpus"), "--itrace=i1usg3l4")
    total, duration = truth("pt-cpus")["instructions"], truth("pt-cpus")["cycles"] / 2000
    assert 0.98 * total < sum(sample["period"] for sample in found) <= total
    assert len(found) == pytest.approx(duration, rel=0.15)
    assert max(len(s["callchain"]) for s in found) == 3 and max(len(s["branches"]) for s in found) == 4
    assert all(int(newer["from"], 16) >= int(older["to"], 16)
               for sample in found for newer, older in zip(sample["branches"], sample["branches"][1:]))


@pytest.mark.parametrize("name", ["etm-thread", "pt-thread"])
def test_code_comes_only_from_the_build_that_ran(name):
    arch = "aarch64" if name.startswith("etm") else "x86_64"
    shutil.copytree(TRACES / "symfs", "symfs", ignore=shutil.ignore_patterns("alpha*"))
    assert re.search(rf"code is missing: that of /opt/trace/alpha-{arch}; pass --symfs",
                     message("report", known(name)[0]))
    shutil.copy(f"symfs/opt/trace/gamma-{arch}", f"symfs/opt/trace/alpha-{arch}")
    assert samples(known(name)[0], "--symfs", "symfs") == []
    assert "another build" in message(known(name)[0], "--symfs", "symfs", "-f", "csv", status=0)


def test_the_gaps_of_several_inputs_add_up():
    pt, etm, symbols = known("pt-cpus")[0], known("etm-thread")[0], known("pt-cpus")[1:]
    shutil.copy(pt, "again.data.gz")
    trace = as_json("report", pt, etm, "again.data.gz", *symbols)["summary"]["trace"]
    assert (trace["kind"], trace["gaps"]) == ("mixed", {"overflow": 2})
    assert "pass --symfs" in message("report", pt, etm, "-q")
    assert "leave out --no-itrace" in message("report", pt, etm, "-q", "--no-itrace")
    assert "leave out --no-itrace" in message(pt, "--event", "instructions", "--no-itrace")
    shutil.copytree(TRACES / "symfs", "symfs", ignore=shutil.ignore_patterns("*x86_64"))
    assert "pass --symfs" in message("report", pt, etm, "--symfs", "symfs", status=0)


def test_a_filter_does_not_hide_why_there_are_no_samples():
    capture = known("pt-cpus")[0]
    for command in (["report", capture], ["diff", capture, capture]):
        assert "pass --symfs" in message(*command, "--pid", 4100)


@pytest.mark.parametrize("options, words", [
    (["--itrace=M"], "are for Arm SPE"), (["--itrace=i10us"], "as in --itrace=i1000i"), (["--ipc"], "intel_pt/cyc/")])
def test_what_the_trace_lacks_is_named(options, words):
    assert words in message("report", *known("pt-thread"), *options)


@pytest.mark.parametrize("keys", ["comm,dso,symbol", "cpu,tid,symbol", "pid", "ip"])
def test_a_profile_of_a_trace_adds_up_its_samples(keys):
    fields, expected = ["event", *keys.split(",")], Counter()
    for sample in samples(*known("pt-cpus"), "-F", ",".join([*fields, "period", "callchain"])):
        expected[tuple(sample[field] for field in fields)] += sample["period"]
    rows = as_json("report", *known("pt-cpus"), "--sort", keys)["rows"]
    assert {tuple(row[field] for field in fields): row["period"] for row in rows} == expected

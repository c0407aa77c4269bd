"""What the HTML page holds. tests/interop has it drawn by a browser."""
import base64
import csv
import gzip
import hashlib
from collections import Counter
from pathlib import Path

import pytest
from support.capture import IP, PERIOD, TID, Capture, Event
from support.commands import TESTDATA, as_json, pdconv, symbol_options
from support.page import Page, Program, before_and_after

S390X = [TESTDATA / "s390x/callgraph.data", *symbol_options("s390x")]
MARKUP = ["</script><script>alert(1)</script>", "<!--<script>", '"><img src=x onerror=alert(1)>', "\u2028&amp;\\"]


def summed(rows, key, value):
    sums = Counter()
    for row in rows:
        sums[key(row)] += row[value]
    return sums


def test_stacks_merge_by_name_and_events_stay_apart(order):
    program = Program("cycles", "faults", order=order)
    program.run(["main", "parse"], period=2**60 + 1, event=1)
    program.run(["main", "parse"], period=10, count=3)
    program.run(["main", "parse"], period=5, offset=8)
    program.run(["main", "parse", "parse"], period=7)
    program.run(["main"], period=1)
    page = Page(*program.save())
    assert [event["name"] for event in page.data["graph"]["events"]] == ["cycles", "faults"]
    assert page.stacks() == {("cycles", "app", "main", "parse"): 35, ("cycles", "app", "main", "parse", "parse"): 7,
                             ("cycles", "app", "main"): 1, ("faults", "app", "main", "parse"): 2**60 + 1}
    assert page.stacks("samples")["cycles", "app", "main", "parse"] == 4


def test_periods_do_not_wrap():
    program = Program()
    program.run(["main"], period=2**63, count=2, step=0)
    page = Page(*program.save())
    assert page.stacks().total() == page.rows("activity")[0]["period"] == 2**64 - 1


def test_filters_apply_and_are_named():
    program = Program("cycles", "faults")
    program.run(["main"])
    program.run(["touch"], event=1)
    page = Page(*program.save(), "--event", "faults")
    assert page.stacks() == {("faults", "app", "touch"): 1}
    assert page.data["filters"] == {"event": "faults"}
    counts = Page(TESTDATA / "ppc32/stat-interval.data", "--event", "page-faults").rows("stat")
    assert {row["event"] for row in counts} == {"page-faults"}


def test_addresses_without_a_symbol_merge_by_object():
    capture = Capture()
    capture.comm("app")
    capture.mmap("/lib/libgone.so", 0x1000, 0x1000)
    for time, ip in enumerate([0x1010, 0x1020, 0x9000]):
        capture.sample(time + 1, ip)
    assert Page(capture.save()).stacks() == {("cycles", "app", "[libgone.so]"): 2, ("cycles", "app", "[unknown]"): 1}


def test_a_real_capture_has_the_totals_that_perf_read():
    with gzip.open(TESTDATA / "s390x/callgraph.expected.tsv.gz", "rt") as table:
        expected = [{**row, "period": int(row["period"])} for row in csv.DictReader(table, delimiter="\t")]
    by_thread = summed(expected, lambda row: row["comm"], "period")
    page = Page(*S390X)
    stacks = [{"comm": stack[1], "period": period} for stack, period in page.stacks().items()]
    assert summed(stacks, lambda row: row["comm"], "period") == by_thread
    assert summed(page.rows("activity"), lambda row: row["comm"], "period") == by_thread
    shown = summed(page.rows("profile"), lambda row: row["symbol"], "period")
    for symbol, period in summed(expected, lambda row: row["symbol"], "period").items():
        assert not symbol.startswith("hot_") or shown[symbol] == period
    assert shown.total() == by_thread.total()
    assert page.data["capture"]["samples"] == len(expected)


def test_the_policy_allows_only_its_own_style_and_script():
    page = Page(*S390X)
    policy, = [attributes["content"] for _, attributes in page.tags if "http-equiv" in attributes]
    rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
    assert rules["default-src"] == "'none'"
    for kind in "style", "script":
        digest = base64.b64encode(hashlib.sha256(page.code[kind].encode()).digest()).decode()
        assert rules[kind + "-src"] == f"'sha256-{digest}'"
    assert not any({"src", "href"} & set(attributes) for _, attributes in page.tags)


@pytest.mark.parametrize("name", MARKUP)
def test_names_cannot_become_markup(name):
    program = Program(name, comm=name[:12])
    program.run(["main", name])
    program.capture.features[3] = program.capture.string(name)
    page = Page(*program.save("<b>.data"))
    assert page.tags == Page(*S390X).tags
    assert "<" not in page.code["data"]
    assert page.stacks() == {(name, name[:12], "main", name): 1}
    assert (page.data["capture"]["host"], page.data["capture"]["name"]) == (name, "<b>.data")


def test_its_size_does_not_follow_the_samples():
    sizes = []
    for count in 2_000, 40_000:
        program = Program()
        program.run(["main", "work"], count=count)
        sizes.append(len(Page(*program.save()).text))
    assert sizes[1] < sizes[0] + 10_000 < 100_000


def test_rare_calls_are_cut_but_every_function_keeps_its_cost():
    program = Program()
    program.run(["main", "hot"], period=10**9)
    for path in range(4096):
        turns = ["left" if path >> bit & 1 else "right" for bit in range(12)]
        program.run(["main", *turns, *["deeper"] * 30, f"leaf{path % 2}"])
    page = Page(*program.save())
    stacks = page.stacks()
    assert page.data["graph"]["foldedBelow"] > 0
    assert len(page.text) < 100_000
    assert stacks.pop(("cycles", "app", "main", "hot")) == 10**9
    assert {stack[-2] for stack in stacks} == {"[rare calls]"}
    leaves = [{"name": stack[-1], "period": period} for stack, period in stacks.items()]
    assert summed(leaves, lambda row: row["name"], "period") == {"leaf0": 2048, "leaf1": 2048}


def test_the_deepest_stack_that_a_record_holds():
    program = Program()
    program.run(["again"] * 8000)
    assert Page(*program.save()).stacks() == {("cycles", "app", *["again"] * 8000): 1}


@pytest.mark.parametrize("step", [1, 333, 10**6, 10**15])
def test_activity_puts_each_sample_in_its_slice(step):
    program = Program()
    for i in range(3000):
        program.run(["main"], period=i, step=step)
    rows = Page(*program.save()).rows("activity")
    width = rows[0]["slice_ns"]
    assert 50 <= len(rows) <= 200
    samples = [{"time": i * step, "period": i} for i in range(3000)]
    assert {row["slice"]: row["period"] for row in rows} == summed(samples, lambda s: s["time"] // width, "period")


def test_activity_names_the_six_busiest_threads():
    capture = Capture()
    for pid in range(1, 10):
        capture.comm(f"job{pid}", pid)
        capture.sample(pid, pid=pid, period=pid)
    rows = Page(capture.save()).rows("activity")
    assert summed(rows, lambda row: row["comm"], "period") == {"": 1 + 2 + 3, **{f"job{n}": n for n in range(4, 10)}}


def test_what_was_not_recorded_is_left_out():
    capture = Capture("<", Event(sample_type=IP | TID | PERIOD))
    capture.comm("idle")
    assert "graph" not in Page(capture.save()).data
    capture.sample(0, period=3)
    page = Page(capture.save())
    assert page.stacks().total() == 3
    assert "activity" not in page.data and "duration" not in page.data["capture"]
    assert not {"mem", "levels", "ipc", "stat"} & {table["head"].get("name") for table in page.data["tables"]}


def test_damage_and_warnings_are_on_the_page():
    assert any(note["damage"] for note in Page(TESTDATA / "s390x/killed.data", status=3).data["capture"]["notes"])
    lossy = Page(TESTDATA / "ppc32/lost.data").data["capture"]
    assert any(f"{lossy['lost']} " in note["text"] and "lost" in note["text"] for note in lossy["notes"])


def test_memory_levels_appear_where_they_were_recorded():
    rows = Page(TESTDATA / "made/power8-mem-be.data").rows("levels")
    assert {row["mem"]: row["overhead"] for row in rows} == {
        "L2 hit": 50, "L3 hit": 25, "Local RAM hit": 12.5, "Remote Cache (1 hop) hit": 12.5}
    all_unknown = Page(TESTDATA / "ppc32/faults.data").data["tables"]
    assert [table["head"].get("name") for table in all_unknown] == [None, "profile"]


def test_a_report_has_the_rows_of_its_json():
    arguments = ["report", *S390X, "--sort", "comm,symbol", "--children"]
    expected = as_json(*arguments)["rows"]
    assert [{key: row[key] for key in expected[0]} for row in Page(*arguments).rows("profile")] == expected


def test_a_diff_has_both_sides_stacks():
    page = Page(*before_and_after(), status=1)
    new, base = ({stack[1:]: period for stack, period in page.stacks(side=side).items()} for side in (0, 1))
    assert base == {("main", "same"): 3000, ("main", "slower"): 2000, ("main", "faster"): 2000, ("main", "gone"): 1000}
    assert new == {("main", "same"): 3000, ("main", "slower"): 6000, ("main", "faster"): 1000}
    assert [row["symbol"] for row in page.rows("diff") if row["verdict"] == "regressed"] == ["slower"]


def test_a_saved_baseline_gives_the_table_alone():
    _, base, *new = before_and_after()
    pdconv("report", base, "--symfs", "symfs", "-o", "base.json")
    page = Page("diff", "base.json", *new, status=1)
    assert "graph" not in page.data
    assert {row["symbol"]: row["base"] for row in page.rows("diff")}["slower"] == 2000


def test_the_extension_chooses_it():
    pdconv(*S390X, "-o", "out.html")
    assert Path("out.html").read_text("utf-8") == Page(*S390X).text

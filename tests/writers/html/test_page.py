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
from support.page import Page, Program, before_and_after, with_rare_calls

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
    assert page.stacks().total() == 2**64 - 1


def test_filters_apply_and_are_named():
    program = Program("cycles", "faults")
    program.run(["main"])
    program.run(["touch"], event=1)
    page = Page(*program.save(), "--event", "faults")
    assert page.stacks() == {("faults", "app", "touch"): 1}
    assert page.data["filters"] == {"event": "faults"}
    counts = Page(TESTDATA / "ppc32/stat-interval.data", "--event", "page-faults").rows("stat")
    assert {row["event"] for row in counts} == {"page-faults"}


def test_a_comparison_has_its_filters():
    arguments = *before_and_after(), "--comm", "app"
    assert Page(*arguments, status=1).data["filters"] == {"comm": "app"}
    assert as_json(*arguments, status=1)["summary"]["filters"] == {"comm": "app"}


def test_addresses_without_a_symbol_lie_below_their_object():
    capture = Capture()
    capture.comm("app")
    capture.mmap("/lib/libgone.so", 0x1000, 0x1000)
    for time, ip in enumerate([0x1000, 0x1020, 0x9000]):
        capture.sample(time + 1, ip)
    assert Page(capture.save()).stacks() == {("cycles", "app", "[libgone.so]", "0x0"): 1,
                                             ("cycles", "app", "[libgone.so]", "0x20"): 1,
                                             ("cycles", "app", "[unknown]", "0x9000"): 1}


def test_a_callchain_that_begins_elsewhere_ends_in_the_sampled_function():
    program = Program()
    program.run(["main", "skidded", "sampled"])
    main, skidded, sampled = program.functions.values()
    program.capture.sample(program.time, sampled, period=5, rest=program.capture.callchain(skidded, main + 1))
    assert Page(*program.save()).stacks() == {("cycles", "app", "main", "skidded", "sampled"): 6}


def test_a_real_capture_has_the_totals_that_perf_read():
    with gzip.open(TESTDATA / "s390x/callgraph.expected.tsv.gz", "rt") as table:
        expected = [{**row, "period": int(row["period"])} for row in csv.DictReader(table, delimiter="\t")]
    by_thread = summed(expected, lambda row: row["comm"], "period")
    page = Page(*S390X)
    stacks = [{"comm": stack[1], "period": period} for stack, period in page.stacks().items()]
    assert summed(stacks, lambda row: row["comm"], "period") == by_thread
    by_tid = summed(expected, lambda row: int(row["tid"]), "period")
    assert summed(page.cells(), lambda cell: cell["tid"], "period") == by_tid
    shown = summed(page.cells(), lambda cell: cell["stack"][-1], "period")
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
    assert sizes[1] < sizes[0] + 10_000 < 130_000


def test_rare_calls_are_cut_but_every_function_keeps_its_costs():
    page = Page(*with_rare_calls().save())
    graph, stacks = page.data["graph"], page.stacks()
    assert graph["mergedBelow"] == {"calls": 2**-12, "functions": 0, "threads": 0}
    assert stacks.pop(("cycles", "app", "main", "hot")) == 4096
    assert {stack[-2] for stack in stacks} == {"[rare calls]"}
    leaves = [{"name": stack[-1], "period": period} for stack, period in stacks.items()]
    assert summed(leaves, lambda row: row["name"], "period") == {"leaf0": 2048, "leaf1": 2048}
    # One stack of each direction turns the other way only at its twelfth turn, the first that is cut.
    assert {graph["labels"][label][0]: period for label, period in zip(graph["cutCosts"][1::4], graph["cutCosts"][3::4])
            } == {"shared": 4096, "deeper": 4096, "left": 1, "right": 1}


def test_rare_functions_are_merged_if_names_take_too_much_room():
    program = Program()
    program.run(["main", "hot"], period=10**6)
    for i in range(3000):
        program.run(["main", f"f{i}" + "x" * 1000])
    page = Page(*program.save())
    assert page.stacks() == {("cycles", "app", "main", "hot"): 10**6,
                             ("cycles", "app", "main", "[rare functions]"): 3000}
    assert page.data["graph"]["mergedBelow"]["functions"] == 2**-18


def test_rare_threads_are_merged_but_their_process_stays_whole():
    capture = Capture()
    capture.comm("app")
    capture.sample(1, period=10**6)
    for tid in range(2, 100_002):
        capture.sample(tid, tid=tid)
    page = Page(capture.save())
    by_thread = summed(page.cells(), lambda cell: (cell["pid"], cell.get("tid")), "period")
    assert by_thread == {(1, 1): 10**6, (1, None): 10**5}
    assert page.data["graph"]["mergedBelow"]["threads"] == 2**-14


def test_a_pid_is_rare_or_not_in_each_input():
    busy, quiet = Capture(), Capture()
    busy.sample(1, period=10**6)
    for tid in range(2, 100_002):
        busy.sample(tid, tid=tid)
    quiet.sample(1, period=1)
    page = Page(busy.save("busy.data"), quiet.save("quiet.data"))
    by_process = summed(page.cells(), lambda cell: (cell.get("input"), cell.get("pid")), "period")
    assert by_process == {("busy.data", 1): 10**6 + 10**5, (None, None): 1}


def test_the_deepest_stack_that_a_record_holds():
    program = Program()
    program.run(["again"] * 8000)
    assert Page(*program.save()).stacks() == {("cycles", "app", *["again"] * 8000): 1}


@pytest.mark.parametrize("step", [1, 333, 10**6, 10**15])
def test_activity_puts_each_sample_in_its_slice(step):
    program = Program()
    for i in range(3000):
        program.run(["main"], period=i, step=step)
    page = Page(*program.save())
    width = page.data["graph"]["times"]["step"]
    shown = summed(page.cells(), lambda cell: cell["slice"], "period")
    assert 50 <= len(shown) <= 200
    samples = [{"time": i * step, "period": i} for i in range(3000)]
    assert shown == summed(samples, lambda s: s["time"] // width, "period")


def test_a_time_filter_gets_slices_to_suit():
    program = Program()
    program.run(["main"], count=3000, step=10**6)
    times = Page(*program.save(), "--time", "+2,+2.1").data["graph"]["times"]
    assert times == {"first": 2 * 10**9, "last": 21 * 10**8, "step": 4 * 10**6}


def test_a_files_date_is_not_called_that_of_the_recording():
    capture = Capture()
    capture.sample(1)
    page = Page(capture.save())
    assert "fileDate" in page.data["capture"] and "date" not in page.data["capture"]
    assert "File date" in page.text and "Captured on" not in page.text


def test_what_was_not_recorded_is_left_out():
    capture = Capture("<", Event(sample_type=IP | TID | PERIOD))
    capture.comm("idle")
    assert "graph" not in Page(capture.save()).data
    capture.sample(0, period=3)
    page = Page(capture.save())
    assert page.stacks().total() == 3
    assert [cell["slice"] for cell in page.cells()] == [-1]
    assert "times" not in page.data["graph"] and "duration" not in page.data["capture"]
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
    base, new = ({stack[1:]: period for stack, period in page.stacks(side=side).items()} for side in (0, 1))
    assert base == {("main", "same"): 3000, ("main", "slower"): 2000, ("main", "faster"): 2000, ("main", "gone"): 1000}
    assert new == {("main", "same"): 3000, ("main", "slower"): 6000, ("main", "faster"): 1000}
    assert [row["symbol"] for row in page.rows("diff") if row["verdict"] == "regressed"] == ["slower"]


def test_a_renamed_program_pairs_by_function_and_only_in_shared_events():
    base, new = Program("faults", "cycles", comm="old"), Program("cycles", comm="new")
    new.start("new", 2)
    new.functions = base.functions
    base.run(["main", "kept"], period=10, event=1)
    base.run(["main", "kept"], period=1000)
    new.run(["main", "kept"], period=10, pid=2)
    page = Page("diff", base.save("base.data")[0], *new.save("new.data"))
    assert page.stacks(side=0) == page.stacks(side=1) == {("cycles", "main", "kept"): 10}
    assert len(page.data["graph"]["nodes"]) == 2 * 3


def test_a_saved_baseline_gives_the_table_alone():
    _, base, *new = before_and_after()
    pdconv("report", base, "--symfs", "symfs", "-o", "base.json")
    page = Page("diff", "base.json", *new, status=1)
    assert "graph" not in page.data
    assert {row["symbol"]: row["base"] for row in page.rows("diff")}["slower"] == 2000


def test_the_extension_chooses_it():
    pdconv(*S390X, "-o", "out.html")
    assert Path("out.html").read_text("utf-8") == Page(*S390X).text

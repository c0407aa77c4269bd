"""The HTML page, as someone with Chromium or Firefox uses it, from file://."""
import random
import re
import shlex
from pathlib import Path

import pytest
from support.browser import DOWN, ENTER, ESCAPE, LEFT, RIGHT, SHIFT, UP, Tab, start_chromium, start_firefox
from support.capture import BASIC, DATA_SRC, WEIGHT, Capture, Event
from support.commands import TESTDATA, as_json, symbol_options, tool
from support.page import Program, before_and_after, with_rare_calls
from support.programs import BASE, capture_of, library, place, symbol_addresses

MARKUP = "</script><img src=x onerror=alert(1)>"
SCOPE = "std::__detail::_Executor<__gnu_cxx::__normal_iterator<char const*, std::__cxx11::basic_string<char> >, " \
        "std::allocator<std::__cxx11::sub_match<char const*> >, std::__cxx11::regex_traits<char>, true>"
MS = 10**6
HOSTNAME = 3


@pytest.fixture(scope="module", params=[start_chromium, start_firefox], ids=["chromium", "firefox"])
def driver(request, tmp_path_factory):
    started = request.param(tmp_path_factory.mktemp("browser"))
    yield started
    started.quit()


@pytest.fixture
def tab(driver):
    yield Tab(driver)
    assert Tab(driver).errors() == []
    assert driver.execute_script("return performance.getEntriesByType('resource').length") == 0


@pytest.fixture
def program():
    program = Program("cycles", "faults")
    program.run(["main", "parse", "copy"], period=10, count=3)
    program.run(["main", "parse", "parse"], period=1, count=10)
    program.run(["main", "render", "copy"], period=15)
    program.run(["main", "render"], period=45)
    program.run(["main", "touch"], event=1)
    return program


def test_widths_follow_the_period_and_zoom(tab, program):
    tab.open(*program.save())
    whole = [("all cycles", 100), ("app", 100), ("main", 100), ("parse", 40), ("render", 60), ("copy", 30),
             ("parse", 10), ("copy", 15)]
    assert tab.frames() == whole
    tab.click(".frame", "parse")
    assert tab.frames()[3:] == [("parse", 100), ("copy", 75), ("parse", 25)]
    assert tab.each("#flame-status .figures") == ["Total 40.00% · 40 cycles · 13 samples",
                                                  "Self 0.00% · 0 cycles · 0 samples"]
    tab.click("#reset")
    assert tab.frames() == whole


def test_inverting_puts_callers_below(tab, program):
    tab.open(*program.save())
    tab.click("#invert")
    assert tab.frames()[:4] == [("all cycles", 100), ("copy", 45), ("parse", 10), ("render", 45)]
    tab.click(".frame", "copy")
    assert tab.frames()[1:4] == [("copy", 100), ("parse", 67), ("render", 33)]


def test_search_counts_each_stack_once(tab, program):
    tab.open(*program.save())
    assert tab.search("PARS") == "40.00% matched"
    assert tab.each(".match") == ["parse", "parse"]
    assert tab.search("/^(copy|parse)$/") == "55.00% matched"
    assert tab.search("c.py") == "No match"
    assert tab.search("/(/") == "Not a valid pattern"
    tab.click("#table-profile .link", "copy")
    assert tab.one("#found").text == "45.00% matched"


def test_the_keyboard_alone_will_do(tab, program):
    tab.open(*program.save())
    flame = tab.one("#flame")
    flame.send_keys(DOWN * 3)
    assert tab.each(".selected") == ["render"]
    flame.send_keys(LEFT, DOWN, RIGHT, UP, ENTER)
    assert tab.frames()[3] == ("parse", 100)
    flame.send_keys(ESCAPE, "/")
    assert tab.frames()[3] == ("parse", 40)
    assert tab.driver.switch_to.active_element == tab.one("#search")


def test_tables_sort_by_number_and_by_name(tab, program):
    tab.open(*program.save())
    tab.one("#table-profile th[data-column=samples] button").send_keys(ENTER)
    assert tab.column("profile", "samples") == ["10", "4", "1", "0"]
    tab.click("#table-profile th[data-column=samples]")
    assert tab.column("profile", "symbol") == ["main", "render", "copy", "parse"]
    tab.click("#table-profile th[data-column=symbol]")
    assert tab.column("profile", "symbol") == ["copy", "main", "parse", "render"]


def test_long_tables_grow_and_filter(tab):
    program = Program()
    for i in range(100):
        program.run([f"f{i}"], period=i + 1)
    tab.open("report", *program.save())
    assert tab.column("profile", "symbol") == [f"f{i}" for i in range(99, 84, -1)]
    tab.click(".more")
    assert len(tab.column("profile", "symbol")) == 100
    tab.one("#table-profile input").send_keys("F1")
    assert tab.column("profile", "symbol") == [f"f{i}" for i in [*range(19, 9, -1), 1]]


def test_choosing_an_event_changes_every_part(tab, program):
    tab.open(*program.save())
    tab.choose("#event", "faults")
    assert tab.frames() == [("all faults", 100), ("app", 100), ("main", 100), ("touch", 100)]
    assert tab.column("profile", "symbol") == ["touch", "main"]
    assert len(tab.each("#activity .columns i")) == 1


def test_markup_in_names_stays_text(tab):
    program = Program(MARKUP, comm="</script>")
    program.run([MARKUP], count=2)
    tab.open(*program.save("<img>.data"))
    assert tab.each(".frame") == ["all " + MARKUP, "</script>", MARKUP]
    tab.click(".frame", MARKUP)
    assert tab.column("profile", "symbol") == [MARKUP]
    assert tab.one("h1").text == "<img>.data"
    assert tab.each("img") == [] and len(tab.each("script")) == 2


def test_periods_past_the_precision_of_javascript_stay_exact(tab):
    arguments = ["report", TESTDATA / "made/awkward-names.data", "--sort", "comm"]
    tab.open(*arguments)
    rows = as_json(*arguments)["rows"]
    assert tab.column("profile", "comm") == [row["comm"] for row in rows]
    assert tab.column("profile", "period") == [f"{row['period']:,}" for row in rows]


def test_a_very_deep_stack_is_reached_by_zooming(tab):
    program = Program()
    program.run([f"f{i}" for i in range(8000)])
    tab.open(*program.save())
    last = tab.each(".frame")[-1]
    tab.click(".frame", last)
    assert int(tab.each(".frame")[-1][1:]) > int(last[1:]) + 200
    tab.click("#invert")
    assert tab.each(".frame")[1:3] == ["f7999", "f7998"]


def test_memory_levels_are_charted(tab):
    tab.open(TESTDATA / "made/power8-mem-be.data")
    assert tab.each("#table-levels .bar-name")[:2] == ["L2 hit", "L3 hit"]
    assert tab.each("#table-levels .bar i", "e.style.width") == ["100%", "50%", "25%", "25%"]


def test_ipc_is_charted_and_doubtful_bars_are_marked(tab):
    program = Program("cycles", "instructions")
    for name, cycles, instructions, count in ("slow", 40, 20, 300), ("fast", 10, 20, 300), ("rare", 10, 10, 1):
        program.run([name], period=cycles, count=count)
        program.run([name], period=instructions, count=count, event=1)
    tab.open(*program.save())
    assert tab.each("#table-ipc .bar-name") == ["slow", "fast", "rare"]
    assert tab.each("#table-ipc .bar i", "e.style.width") == ["25%", "100%", "50%"]
    assert tab.each("#table-ipc .bar", "e.matches('.unsure')") == [False, False, True]


@pytest.mark.parametrize("capture", sorted(TESTDATA.glob("*/*.data")), ids=lambda path: "/".join(path.parts[-2:]))
def test_every_bundled_capture_draws_with_the_figures_of_its_report(tab, capture):
    machine = capture.parent.name
    arguments = [capture, *([] if machine == "made" else symbol_options(machine))]
    status = 3 if capture.name == "killed.data" else 0
    tab.open(*arguments, status=status)
    assert tab.one("h1").text == capture.name and tab.each(".facts dt")
    if tab.each(".frame"):
        event = tab.tiles()["Event"]
        report = as_json("report", *arguments, "--sort", "symbol,dso", status=status)
        rows = [row for row in report["rows"] if row["event"] == event]
        assert tab.tiles()["Samples"] == f"{sum(row['samples'] for row in rows):,}"
        assert_same_shares(tab, rows, "overhead")


# Selecting

@pytest.fixture
def fleet():
    """Three processes of one name and a fourth with two threads, which run for 3 s at random."""
    program, chance = Program("cycles", "instructions"), random.Random(1)
    for pid in 2, 3:
        program.start("app", pid)
    program.start("db", 4)
    program.start("db writer", 4, 5)
    for _ in range(3000):
        pid, tid = chance.choice([(1, 1), (2, 2), (3, 3), (4, 4), (4, 5)])
        program.run(["main", *chance.choices("abcdefg", k=chance.randint(1, 4))], period=chance.randint(1, 999),
                    event=int(chance.random() < 0.3), pid=pid, tid=tid, step=MS)
    return program.save()


def show_all_rows(tab):
    tab.driver.execute_script(
        "for (const more of document.querySelectorAll('.more')) while (!more.hidden) more.click()")


def assert_same_shares(tab, reported, *columns, table="profile", keys=("symbol", "dso")):
    """Rows whose figures are all 0 are left out on both sides."""
    show_all_rows(tab)
    shown = [row for row in tab.rows(table, *keys, *columns) if set(row[len(keys):]) != {"0.00%"}]
    expected = [(*(row[key] for key in keys), *(f"{row[name]:.2f}%" for name in columns)) for row in reported]
    assert sorted(shown) == sorted(row for row in expected if set(row[len(keys):]) != {"0.00%"})


def assert_like_report(tab, arguments, *filters):
    """The page names these filters, and has the figures of a report with them."""
    assert shlex.split(tab.one("#selection code").text) == list(filters)
    rows = as_json("report", *arguments, *filters, "--children", "--sort", "symbol,dso")["rows"]
    assert_same_shares(tab, rows, "overhead", "children")
    assert tab.tiles()["Samples"] == f"{sum(row['samples'] for row in rows):,}"
    assert tab.search("/^a$/") == f"{sum(row['children'] for row in rows if row['symbol'] == 'a'):.2f}% matched"


def test_dragging_selects_a_time(tab, fleet):
    tab.open(*fleet)
    tab.point(tab.one(".columns"), 0.503, 0.4, 0.203)
    assert_like_report(tab, fleet, "--event", "cycles", "--time", "+0.6,+1.519999999")
    assert tab.tiles()["Duration"] == "920 ms"
    tab.one(".columns").send_keys(RIGHT, SHIFT, LEFT)
    assert_like_report(tab, fleet, "--event", "cycles", "--time", "+0.62,+1.519999999")
    tab.click("#select-all")
    assert tab.tiles()["Duration"] == "3 s" and tab.each("#selection > *") == []


def test_the_legend_and_the_list_pick_names_processes_and_threads(tab, fleet):
    tab.open(*fleet, fragment="#time=1,2")
    common = "--event", "cycles", "--time", "+1,+1.999999999"
    tab.click("#activity .chip", "app")
    assert_like_report(tab, fleet, *common, "--comm", "app")
    tab.choose("#group", "By process")
    assert tab.each(".frame")[1:4] == ["app (pid 1)", "app (pid 2)", "app (pid 3)"]
    tab.click("#table-threads summary")
    for pid in 3, 1:
        tab.click("#table-threads .picker", f"app (pid {pid})")
    assert_like_report(tab, fleet, *common, "--comm", "app", "--pid", "3,1")
    tab.click("#select-all")
    tab.choose("#group", "By thread")
    tab.click("#activity .chip", "db writer (tid 5)")
    tab.choose("#event", "instructions")
    assert_like_report(tab, fleet, "--event", "instructions", "--tid", "5")


@pytest.fixture
def hosts():
    """Three inputs from two hosts. Each has the pids 1 and 2."""
    functions, paths = {}, []
    for count, (name, host) in enumerate([("one.data", "web"), ("<b>two.data", "web"), ("three.data", MARKUP)], 1):
        program = Program()
        program.functions = functions
        program.capture.features[HOSTNAME] = program.capture.string(host)
        program.start("app", 2)
        program.run(["main", "a"], count=10 * count, step=MS)
        program.run(["main", "b"], count=count, step=MS, pid=2)
        path, *options = program.save(name)
        paths.append(path)
    return paths, options


def test_the_processes_of_several_inputs_stay_apart(tab, hosts):
    paths, options = hosts
    tab.open(*paths, *options, fragment="#group=pid")
    rows = as_json("report", *paths, *options, "--sort", "pid")["rows"]
    assert len(rows) == 6 and sorted(tab.rows("threads", "name", "overhead")) == sorted(
        (f"app (pid {row['pid']} in {row['input']})", f"{row['overhead']:.2f}%") for row in rows)
    tab.click("#activity .chip", "app (pid 1 in <b>two.data)")
    assert_like_report(tab, options, "<b>two.data", "--pid", "1")
    tab.click("#activity .chip", "app (pid 2 in one.data)")
    tab.driver.refresh()
    assert tab.tiles()["Samples"] == "21" and tab.each("#selection code") == []
    tab.open(*paths, *options, fragment="#pid=1")
    assert_like_report(tab, [*paths, *options], "--pid", "1")


def test_a_host_or_an_input_is_picked(tab, hosts):
    paths, options = hosts
    tab.open(*paths, *options)
    tab.choose("#group", "By host")
    assert tab.frames()[1:3] == [(MARKUP, 50), ("web", 50)] and tab.each("img, b") == []
    tab.click("#activity .chip", "web")
    tab.choose("#group", "By input")
    assert tab.each("#activity .chip") == ["<b>two.data", "one.data"]
    tab.click("#activity .chip", "one.data")
    assert tab.tiles()["Samples"] == "11"
    tab.go(-1)
    assert_like_report(tab, options, "one.data", "<b>two.data")


@pytest.mark.parametrize("fragment", ["#pid=-1", "#comm=app&comm=a,b"])
def test_no_report_is_named_for_what_its_filters_cannot_say(tab, fragment):
    capture = Capture()
    capture.comm("app")
    capture.comm("a,b", 2)
    for time, pid in enumerate([1, 2, -1, -1], 1):
        capture.sample(time, pid=pid)
    tab.open(capture.save(), fragment=fragment)
    assert tab.tiles()["Samples"] == "2" and tab.each("#selection code") == []


def test_waits_without_a_time_are_in_no_slice(tab):
    capture = Capture("<", Event("offcpu-time", type=1, config=10))
    for time, period in (1000 * MS, 100 * MS), (2000 * MS, 200 * MS), (2**64 - 2**32, 400 * MS):
        capture.sample(time, period=period)
    tab.open(capture.save())
    assert tab.tiles()["Waiting"] == "700 ms" and len(tab.each(".columns i")) == 2
    assert "1 sample, 400 ms" in tab.one("#activity .footnote").text
    tab.point(tab.one(".columns"), 0.01, 0.5)
    assert tab.tiles()["Waiting"] == "100 ms"


def test_ipc_follows_the_selection(tab, fleet):
    tab.open(*fleet, fragment="#time=1,2&pid=4")
    rows = as_json("report", *fleet, "--ipc", "--time", "+1,+1.999999999", "--pid", "4")["rows"]
    assert tab.rows("ipc", "symbol", "overhead", "ipc") == [
        (row["symbol"], f"{row['overhead']:.2f}%", f"{row['ipc']:.2f}") for row in rows]


@pytest.mark.parametrize("trace", ["pt-cpus", "etm-cpus-old"])
def test_a_trace_has_exact_counts_in_a_selection(tab, trace):
    arguments = [TESTDATA / f"traces/{trace}.data.gz", *symbol_options("traces")]
    filters = "--time", "+0.00002,+0.000089999", "--pid", "4100"
    tab.open(*arguments, fragment="#time=0.00002,0.00009&pid=4100")
    rows = as_json("report", *arguments, *filters, "--event", "instructions", "--children", "--sort", "symbol,dso")
    assert_same_shares(tab, rows["rows"], "overhead", "children")
    assert dict(tab.rows("profile", "symbol", "period")) == {r["symbol"]: f"{r['period']:,}" for r in rows["rows"]}
    ipc = as_json("report", *arguments, *filters, "--ipc")["rows"]
    assert sorted(tab.rows("ipc", "symbol", "instructions", "cycles", "few_samples")) == sorted(
        (row["symbol"], f"{row['instructions']:,}", f"{row['cycles']:,}", "") for row in ipc)


def test_a_short_trace_has_a_legible_time_axis(tab):
    tab.open_narrow(TESTDATA / "traces/pt-cpus.data.gz", *symbol_options("traces"))
    assert tab.each(".axis span") == ["0", *(f"{tick} µs" for tick in range(20, 141, 20))]
    overhangs = tab.each(".axis span", "e.getBoundingClientRect().right - e.parentNode.getBoundingClientRect().right")
    assert max(overhangs) <= 0


def test_memory_tables_follow_the_selection(tab):
    capture, chance = Capture("<", Event("loads", BASIC | WEIGHT | DATA_SRC)), random.Random(1)
    for time in range(600):
        capture.sample((1000 + time) * MS, ip=chance.randint(1, 3), pid=chance.randint(1, 2),
                       rest=capture.words(chance.randint(5, 500), chance.choice([0x68100142, 0x68101042])))
    tab.open(capture.save(), fragment="#time=0.2,0.4&pid=2")
    report = "report", "capture.data", "--mem-mode", "--time", "+0.2,+0.399999999", "--pid", "2", "--sort"
    assert_same_shares(tab, as_json(*report, "mem")["rows"], "overhead", table="levels", keys=["mem"])
    assert_same_shares(tab, as_json(*report, "mem,symbol")["rows"], "overhead", table="mem", keys=["mem", "symbol"])


def test_a_function_has_callers_and_callees(tab, program):
    tab.open(*program.save())
    tab.click("#table-profile .link", "parse")
    assert tab.rows("callers", "symbol", "share") == [("main", "40.00%"), ("parse", "10.00%")]
    assert tab.rows("callees", "symbol", "share") == [("copy", "30.00%"), ("parse", "10.00%")]
    tab.click("#table-callees .link", "copy")
    assert tab.rows("callers", "symbol", "share") == [("parse", "30.00%"), ("render", "15.00%")]
    tab.click("#close")
    assert not tab.one("#function").is_displayed()


def test_a_function_inside_rare_calls_is_found_and_the_merging_is_explained(tab):
    tab.open(*with_rare_calls().save())
    assert tab.search("shared") == "50.00% matched, some inside [rare calls]"
    assert tab.each(".mark") and ("shared", "50.00%") in tab.rows("profile", "symbol", "children")
    assert "hides the callers" in tab.one("#flame-panel").text
    tab.open(*with_rare_calls().save(), fragment="#pid=1")
    assert ("shared", "≥ 0.00%") in tab.rows("profile", "symbol", "children")


# One state

def view(tab):
    return (tab.tiles(), tab.frames(), tab.each(".match"), tab.rows("profile", "symbol", "overhead"),
            tab.each("#table-profile h3"), tab.each("#search, #group", "e.value"), tab.each(".inside", "1"),
            tab.each("[aria-pressed=true]"), tab.each("#function", "e.hidden || e.textContent"))


def test_back_forward_a_reload_and_a_link_give_the_same_views(tab, fleet):
    tab.open(*fleet)
    views = [view(tab)]
    for step in (lambda: tab.choose("#event", "instructions"), lambda: tab.point(tab.one(".columns"), 0.2, 0.7),
                 lambda: tab.click("#activity .chip", "app"), lambda: tab.choose("#group", "By process"),
                 lambda: tab.click("#table-profile .link", "b"), lambda: tab.click(".frame", "main"),
                 lambda: tab.one("#search").send_keys("/^[cd]$/"), lambda: tab.click("#invert"),
                 lambda: tab.click(".frame", "a")):
        step()
        assert view(tab) not in views
        views.append(view(tab))
    for expected in views[-2::-1]:
        tab.go(-1)
        assert view(tab) == expected
    for expected in views[1:]:
        tab.go(1)
        assert view(tab) == expected
    tab.driver.refresh()
    assert view(tab) == views[-1]
    tab.visit(tab.driver.current_url)
    assert view(tab) == views[-1]


def test_leaving_and_coming_back_keeps_the_event_with_its_rows(tab, program):
    tab.open(*program.save())
    tab.choose("#event", "faults")
    before = view(tab)
    Path("elsewhere.html").write_text("<p>Elsewhere")
    tab.driver.get(Path("elsewhere.html").resolve().as_uri())
    tab.driver.back()
    assert view(tab) == before and tab.tiles()["Event"] == "faults"
    assert len(tab.each("select:not(#group)")) == 1


def test_inverting_keeps_the_zoom(tab, program):
    tab.open(*program.save())
    tab.click(".frame", "parse")
    zoomed = tab.frames()
    tab.click("#invert")
    assert tab.frames()[:3] == [("all cycles under parse", 100), ("copy", 75), ("parse", 25)]
    tab.click("#invert")
    assert tab.frames() == zoomed


@pytest.mark.parametrize("fragment", ["#event=gone&time=x,&zoom=9.9&function=gone&group=gone", "#%&time=2,1"])
def test_a_link_that_means_nothing_shows_the_whole(tab, program, fragment):
    tab.open(*program.save(), fragment=fragment)
    assert tab.frames()[:3] == [("all cycles", 100), ("app", 100), ("main", 100)]


def test_an_empty_selection_says_so(tab, program):
    tab.open(*program.save(), fragment="#pid=77")
    assert "No samples are selected" in tab.one("#selection").text and tab.tiles()["Samples"] == "0"


# Comparisons

def tint(target, part="background-color"):
    red, _, blue = re.findall(r"[\d.]+", target.value_of_css_property(part))[:3]
    return "red" if float(red) > 1.2 * float(blue) else "blue" if float(blue) > 1.2 * float(red) else "grey"


def tints(tab, *names):
    return [tint(tab.named(".frame", name)) for name in names]


def test_a_diff_is_red_where_it_grew_and_blue_where_it_shrank(tab):
    tab.open(*before_and_after(), status=1)
    summary = as_json(*before_and_after(), status=1)["summary"]
    assert tab.tiles() == {"Event": "cycles", "Verdict": "Regression", **{
        f"Rows {word}": str(summary[f"rows_{word}"]) for word in ("regressed", "improved", "moved")}}
    assert tab.frames()[2:] == [("faster", 10), ("same", 30), ("slower", 60)]
    assert tints(tab, "faster", "same", "slower") == ["blue", "grey", "red"]
    assert [tint(tab.one(f"#table-diff .{word}"), "color") for word in ("improved", "regressed")] == ["blue", "red"]
    assert tab.each("#flame-panel .footnote") == [] and tab.each("#flame-panel .notice") == [""]
    tab.click("#base")
    assert tints(tab, "gone") == ["blue"]
    tab.click(".frame", "slower")
    assert tab.each("#flame-status .figures") == ["Base 25.00% · 2k cycles · 200 samples",
                                                  "New 60.00% · 6k cycles · 600 samples", "Change +200.00%"]
    tab.click("#shares")
    assert tab.each("#flame-status .figures")[-1] == "Change of share +140.00%"


def test_a_diff_has_units_worded_intervals_and_its_thresholds(tab):
    arguments = [*before_and_after(), "--threshold", "7", "--min-share", "2"]
    rows = {row["symbol"]: row for row in as_json(*arguments, status=1)["rows"]}
    low, high = ({name: f"{abs(row[end]):.2f}%" for name, row in rows.items()} for end in ("change_low", "change_high"))
    tab.open(*arguments, status=1)
    shown = {name: rest for name, *rest in tab.rows("diff", "symbol", "base", "change_low")}
    assert shown["slower"] == ["2,000 cycles", f"{low['slower']} to {high['slower']} higher"]
    assert shown["faster"] == ["2,000 cycles", f"{high['faster']} to {low['faster']} lower"]
    assert shown["same"] == ["3,000 cycles", f"{low['same']} lower to {high['same']} higher"]
    assert "2% of the cost" in tab.one("header").text and "more than 7%" in tab.one("header").text


def test_an_interval_without_an_upper_end_does_not_read_as_a_fall(tab):
    base, new = Program(), Program()
    new.functions = base.functions
    base.run(["main"], count=100)
    new.run(["main"], count=100)
    new.run(["main", "added"], count=2)
    arguments = ["diff", base.save("base.data")[0], *new.save("new.data")]
    low, = [row["change_low"] for row in as_json(*arguments)["rows"] if row["symbol"] == "added"]
    tab.open(*arguments)
    assert ("added", f"{-low:.2f}% lower to any amount higher") in tab.rows("diff", "symbol", "change_low")


def test_a_diff_names_its_filters(tab):
    tab.open(*before_and_after(), "--comm", "app", "--time", "+0,+1", status=1)
    assert tab.one("#filters").text == "Only --comm app --time +0,+1"


def test_a_diff_of_one_functions_total_says_that_its_graph_has_all(tab):
    tab.open(*before_and_after(), "--children", "--symbol", "slower", status=1)
    assert tab.column("diff", "symbol") == ["slower"] and ("same", 30) in tab.frames()
    assert "The graph has all functions" in tab.one("#flame-panel .footnote").text


def test_cost_that_moved_is_counted_and_explained(tab):
    base, new = Program(), Program()
    new.functions = base.functions
    for program, name in (base, "parse"), (new, "parse_fast"):
        program.run(["main", "solve"], count=2000)
        program.run(["main", name], count=2000)
    tab.open("diff", base.save("base.data")[0], *new.save("new.data"))
    assert tab.tiles() == {"Event": "cycles", "Verdict": "No regression", "Rows regressed": "0",
                           "Rows improved": "0", "Rows moved": "2"}
    assert dict(tab.rows("diff", "symbol", "verdict")) == {"parse": "moved", "parse_fast": "moved", "solve": "same"}
    colours = {tab.one(f"#table-diff .{word}").value_of_css_property("color") for word in ("moved", "same")}
    assert len(colours) == 2 and "only moved between functions passes" in tab.one("header").text


def test_stacks_with_different_roots_pair_by_function(tab):
    base, new = Program(), Program()
    new.functions = base.functions
    for name, before, after in ("same", 600, 600), ("faster", 600, 300):
        base.run(["main", name], count=before)
        new.run(["_start", "main", name], count=after)
    tab.open("diff", base.save("base.data")[0], *new.save("new.data"))
    assert tab.tiles()["Verdict"] == "No regression"
    assert tints(tab, "_start", "main", "same", "faster") == ["grey", "grey", "grey", "blue"]
    assert "do not pair" in tab.one("#flame-panel .notice").text
    tab.click("#by-function")
    assert tints(tab, "same") == ["red"] and "not a change in cost" in tab.one("#flame-panel .notice").text


# Readable everywhere

@pytest.fixture
def cxx():
    program = Program()
    for name, count in ("_M_dfs", 600), ("_M_rep_once_more", 400):
        program.run(["main", f"{SCOPE}::{name}"], count=count)
    return program


def legible(tab, selector):
    """The texts that are drawn whole, and within the window."""
    return [text for text in tab.each(selector, "e.offsetWidth > 0 && e.scrollWidth <= e.clientWidth + 1 && "
                                      "e.getBoundingClientRect().right <= innerWidth && e.textContent") if text]


@pytest.mark.parametrize("opener", [Tab.open, Tab.open_narrow], ids=["wide", "narrow"])
def test_long_names_are_cut_around_the_functions_own(tab, cxx, opener):
    opener(tab, *cxx.save())
    assert legible(tab, "#table-profile .own") == ["::_M_dfs", "::_M_rep_once_more", "main"]
    assert [name.split("::")[-1] for name in legible(tab, ".frame")[-2:]] == ["_M_dfs", "_M_rep_once_more"]


@pytest.mark.parametrize("kind", ["capture", "memory", "report", "counts", "comparison"])
def test_nothing_overflows_a_phone(tab, cxx, kind):
    arguments = {"capture": cxx.save, "memory": lambda: [TESTDATA / "made/power8-mem-be.data"],
                 "report": lambda: ["report", *cxx.save(), "--children"], "comparison": before_and_after,
                 "counts": lambda: [TESTDATA / "ppc32/stat-interval.data"]}[kind]()
    tab.open_narrow(*arguments, status=int(kind == "comparison"))
    assert tab.each("html", "innerWidth") == [390]
    assert set(tab.each("html, .panel, .scroller", "e.scrollWidth <= e.clientWidth")) == {True}
    assert legible(tab, ".own") == tab.each(".own") and (tab.each(".own") or kind == "counts")


def test_a_long_event_name_fits_a_phone(tab):
    program = Program("MEM_TRANS_RETIRED.LOAD_LATENCY:ldlat=64:precise=2:mh:mg:pinned")
    program.run(["main"], count=10)
    tab.open_narrow(*program.save())
    assert set(tab.each("html, .panel", "e.scrollWidth <= e.clientWidth")) == {True}


def test_long_paths_of_inputs_fit_a_phone_and_frames_keep_their_pids(tab, program):
    paths = [program.save(f"{'long' * 20}{number}.data")[0] for number in (1, 2)]
    tab.open_narrow(*paths, "--symfs", "symfs")
    tab.choose("#group", "By process")
    assert tab.each(".frame")[1:3] == [f"app (pid 1 in {path})" for path in paths]
    tab.click("#activity .chip")
    assert set(tab.each("html, .panel, .chip", "e.scrollWidth <= e.clientWidth")) == {True}


def test_the_reason_for_a_verdict_is_in_sight_on_a_small_laptop(tab):
    tab.open_narrow(*before_and_after(), status=1, width=1000)
    assert legible(tab, "#table-diff [data-label=Why]") == ["from gone (+100%)", "to slower (+100%)"]
    assert set(tab.each(".scroller", "e.scrollWidth <= e.clientWidth")) == {True}


def test_a_tap_opens_details(tab, cxx):
    tab.open_narrow(*cxx.save())
    tab.point(tab.each(".frame", "e")[-1], 0.5, kind="touch")
    assert tab.each("#flame-status bdi") == [f"{SCOPE}::_M_rep_once_more"]
    assert tab.one("#flame-status .figures").text == "Total 40.00% · 400 cycles · 400 samples"
    tab.point(tab.one("#calls"), 0.5, kind="touch")
    assert tab.column("callers", "symbol") == ["main"]
    tab.point(tab.one(".columns"), 0.51, kind="touch")
    assert "app" in tab.one("#tooltip").text and len(tab.each(".inside")) == 1


def test_a_hairline_does_not_make_the_graph_tall_but_is_marked_when_sought(tab):
    program = Program()
    program.run(["main", "work"], period=100_000)
    program.run(["main", *(f"f{i}" for i in range(120))], period=300)
    program.run(["main", "tiny"])
    tab.open(*program.save())
    assert tab.one("#flame").rect["height"] < 200 and tab.each(".mark") == []
    tab.click("#table-profile .link", "tiny")
    assert tab.each(".match") == [] and len(tab.each(".mark")) == 1
    tab.driver.execute_script("document.querySelector('.mark').click()")
    assert tab.each(".match") == ["tiny"]
    tab.click("#reset")
    assert tab.search("f119") == "0.30% matched" and len(tab.each(".mark")) == 1


# Smaller things

def test_a_short_table_has_a_filter_which_outlasts_a_selection(tab, program):
    tab.open(*program.save())
    tab.one("#table-profile input").send_keys("ren ")
    tab.click("#activity .chip", "app")
    assert tab.column("profile", "symbol") == ["render"]


def test_what_matched_is_given_for_the_zoom_too(tab, program):
    tab.open(*program.save())
    tab.click(".frame", "parse")
    assert tab.search("copy") == "75.00% of the zoom matched, 45.00% of all"


def test_search_takes_what_people_type(tab, cxx):
    tab.open(*cxx.save())
    for query in "_M_dfs ", "/_m_DFS/i", tab.each(".frame")[3], "_Executor<...>::_M_dfs", "_Executor::_M_dfs":
        assert tab.search(query) == "60.00% matched", query
    assert tab.search("/_m_DFS/") == "No match"


INLINED = """
static inline __attribute__((always_inline)) void inner(void) { __asm__ volatile("spot: nop"); }
void outer(void) { inner(); }
"""


def test_inlined_code_is_in_its_holders_self_and_the_page_says_so(tab):
    built = library("libdemo.so", INLINED, "-O0")
    capture = capture_of(built, ["outer"])
    for time in range(2, 5):
        capture.sample(time, BASE + symbol_addresses(built)["spot"])
    tool("objcopy", "--strip-symbol=spot", place(built, "symfs/opt/app/libdemo.so"))
    tab.open(capture.save(), "--symfs", "symfs", "--inline")
    assert tab.rows("profile", "symbol", "overhead", "children") == [("outer", "100.00%", "100.00%"),
                                                                     ("inner", "0.00%", "75.00%")]
    tab.click(".frame", "outer")
    assert [text.split(" · ")[0] for text in tab.each("#flame-status .figures")] == [
        "Total 100.00%", "Self 100.00%", "Self, less inlined code 25.00%"]
    assert all("the function that holds it" in tab.one(part).text for part in ("#flame-panel", "#table-profile"))


@pytest.mark.parametrize("name, kind, config, title, amount", [
    ("cpu-clock", 1, 0, "CPU time", "1.5 ms"), ("instructions", 0, 1, "Instructions", "1,500,002")])
def test_a_cost_is_in_its_events_unit(tab, name, kind, config, title, amount):
    capture = Capture("<", Event(name, type=kind, config=config))
    for time in 1, 2:
        capture.sample(time, period=750_001)
    for command in "convert", "report":
        tab.open(command, capture.save())
        assert tab.column("profile", "period") == [amount]
        assert command == "report" or title in tab.tiles()


def test_a_filtered_page_has_its_own_duration(tab, fleet):
    tab.open(*fleet, "--time", "+1,+1.5")
    assert tab.tiles()["Duration"] == "500 ms" and "file dated" in tab.one("header").text


@pytest.mark.parametrize("options, title", [
    ([], "Top functions"), (["--interval", "100ms"], "Cost over time"), (["--sort", "comm"], "Cost by command")])
def test_a_report_is_titled_by_its_keys(tab, fleet, options, title):
    tab.open("report", *fleet, *options)
    assert tab.each("#table-profile h2") == [title]

"""The HTML page, as someone with a browser uses it."""
import re
from pathlib import Path

import pytest
from support.browser import start_chromium
from support.commands import TESTDATA, as_json, pdconv, symbol_options
from support.page import Program, before_and_after

LEFT, UP, RIGHT, DOWN, ENTER, ESCAPE = "\ue012", "\ue013", "\ue014", "\ue015", "\ue007", "\ue00c"
MARKUP = "</script><img src=x onerror=alert(1)>"


class Tab:
    def __init__(self, driver):
        self.driver = driver

    def open(self, *arguments, status=0):
        pdconv(*arguments, "-o", "page.html", status=status)
        self.driver.get(Path("page.html").resolve().as_uri())

    def one(self, selector):
        return self.driver.find_element("css selector", selector)

    def each(self, selector, expression="e.textContent"):
        return self.driver.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector)

    def frames(self):
        """From the top, each with its width as drawn, in percent."""
        return [tuple(frame) for frame in self.each(
            ".frame", "[e.textContent, Math.round(100 * e.offsetWidth / e.parentNode.offsetWidth)]")]

    def frame(self, name):
        return self.each(".frame", "e")[self.each(".frame").index(name)]

    def column(self, table, name):
        place = self.each(f"#table-{table} th", "e.dataset.column").index(name)
        return self.each(f"#table-{table} td:nth-child({place + 1})")

    def search(self, text):
        self.one("#search").clear()
        self.one("#search").send_keys(text)
        return self.one("#found").text


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    started = start_chromium(tmp_path_factory.mktemp("chromium"))
    yield started
    started.quit()


@pytest.fixture
def tab(driver):
    yield Tab(driver)
    assert driver.get_log("browser") == []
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
    tab.frame("parse").click()
    assert tab.frames()[3:] == [("parse", 100), ("copy", 75), ("parse", 25)]
    assert tab.each("#flame-status > *") == ["parse", "40.00% · 13 samples"]
    tab.one("#reset").click()
    assert tab.frames() == whole


def test_inverting_puts_callers_below(tab, program):
    tab.open(*program.save())
    tab.one("#invert").click()
    assert tab.frames()[:4] == [("all cycles", 100), ("copy", 45), ("parse", 10), ("render", 45)]
    tab.frame("copy").click()
    assert tab.frames()[1:4] == [("copy", 100), ("parse", 67), ("render", 33)]


def test_search_counts_each_stack_once(tab, program):
    tab.open(*program.save())
    assert tab.search("PARS") == "40.00% matched"
    assert tab.each(".match") == ["parse", "parse"]
    assert tab.search("/^(copy|parse)$/") == "55.00% matched"
    assert tab.search("c.py") == "No match"
    assert tab.search("/(/") == "Not a valid pattern"
    tab.one("#table-profile .link").click()
    assert tab.one("#found").text in ("45.00% matched", "60.00% matched")  # copy and render tie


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
    assert tab.column("profile", "samples") == ["10", "4", "1"]
    tab.one("#table-profile th[data-column=samples]").click()
    assert tab.column("profile", "symbol") == ["render", "copy", "parse"]
    tab.one("#table-profile th[data-column=symbol]").click()
    assert tab.column("profile", "symbol") == ["copy", "parse", "render"]


def test_long_tables_grow_and_filter(tab):
    program = Program()
    for i in range(100):
        program.run([f"f{i}"], period=i + 1)
    tab.open("report", *program.save())
    assert tab.column("profile", "symbol") == [f"f{i}" for i in range(99, 84, -1)]
    tab.one(".more").click()
    assert len(tab.column("profile", "symbol")) == 100
    tab.one("#table-profile input").send_keys("F1")
    assert tab.column("profile", "symbol") == [f"f{i}" for i in [*range(19, 9, -1), 1]]


def test_choosing_an_event_changes_every_part(tab, program):
    tab.open(*program.save())
    tab.one("#event").send_keys("faults")
    assert tab.frames() == [("all faults", 100), ("app", 100), ("main", 100), ("touch", 100)]
    assert tab.column("profile", "symbol") == ["touch"]
    assert len(tab.each("#activity .columns i")) == 1


def test_markup_in_names_stays_text(tab):
    program = Program(MARKUP, comm="</script>")
    program.run([MARKUP], count=2)
    tab.open(*program.save("<img>.data"))
    assert tab.each(".frame") == ["all " + MARKUP, "</script>", MARKUP]
    tab.frame(MARKUP).click()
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
    tab.frame(last).click()
    assert int(tab.each(".frame")[-1][1:]) > int(last[1:]) + 200
    tab.one("#invert").click()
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


def test_a_diff_is_red_where_it_grew_and_blue_where_it_shrank(tab):
    def tint(name):
        red, _, blue = re.findall(r"[\d.]+", tab.frame(name).value_of_css_property("background-color"))[:3]
        return "red" if float(red) > 1.2 * float(blue) else "blue" if float(blue) > 1.2 * float(red) else "grey"

    tab.open(*before_and_after(), status=1)
    assert tab.each(".tile dd") == ["cycles", "Regression", "1", "2"]
    assert (tab.column("diff", "verdict")[0], tab.column("diff", "symbol")[0]) == ("regressed", "slower")
    assert tab.frames()[2:] == [("faster", 10), ("same", 30), ("slower", 60)]
    assert [tint(name) for name in ("faster", "same", "slower")] == ["blue", "grey", "red"]
    assert tab.each("#flame-panel .footnote") == []
    tab.one("#base").click()
    assert "gone" in tab.each(".frame") and tint("gone") == "blue"
    tab.frame("slower").click()
    assert tab.each("#flame-status span") == ["25.00% · 200 samples · change +200.00%"]
    tab.one("#shares").click()
    assert tab.each("#flame-status span") == ["25.00% · 200 samples · change +140.00%"]


@pytest.mark.parametrize("capture", sorted(TESTDATA.glob("*/*.data")), ids=lambda path: "/".join(path.parts[-2:]))
def test_every_bundled_capture_draws_with_the_total_of_its_report(tab, capture):
    machine = capture.parent.name
    arguments = [capture, *([] if machine == "made" else symbol_options(machine))]
    status = 3 if capture.name == "killed.data" else 0
    tab.open(*arguments, status=status)
    assert tab.one("h1").text == capture.name and tab.each(".facts dt")
    if tab.each(".frame"):
        rows = as_json("report", *arguments, status=status)["rows"]
        count = sum(row["samples"] for row in rows if "all " + row["event"] == tab.each(".frame")[0])
        assert tab.each("#flame-status span")[0].startswith(f"100.00% · {count:,} sample")

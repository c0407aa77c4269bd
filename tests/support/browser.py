"""Headless browsers, for the pages that pdconv writes."""
import os
import shutil
from pathlib import Path
from typing import Any, Optional

import pytest

from support.commands import Argument, pdconv

OFFLINE = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
           "--disable-background-networking", "--disable-component-update"]
LEFT, UP, RIGHT, DOWN, ENTER, ESCAPE, SHIFT = "\ue012", "\ue013", "\ue014", "\ue015", "\ue007", "\ue00c", "\ue008"


def installed(*programs: str) -> list[Any]:
    """Selenium and the paths of the programs. It skips the test if one is missing."""
    webdriver = pytest.importorskip("selenium.webdriver", reason="python3-selenium is not installed")
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    return [webdriver, *map(shutil.which, programs)]


def start_chromium(profile: Path) -> Any:
    webdriver, browser, driver = installed("chromium", "chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in [*OFFLINE, f"--user-data-dir={profile}", "--window-size=1400,1000"]:
        options.add_argument(flag)
    if os.geteuid() == 0:  # it will not start as root otherwise
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=webdriver.chrome.service.Service(driver), options=options)


def start_firefox(profile: Path) -> Any:
    webdriver, browser, driver = installed("firefox-esr", "geckodriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = browser
    for flag in "--headless", "--width=1400", "--height=1000":
        options.add_argument(flag)
    service = webdriver.firefox.service.Service(driver, log_path=str(profile / "log"),
                                                env={**os.environ, "HOME": str(profile)})
    return webdriver.Firefox(service=service, options=options)


class Tab:
    """A page, as someone uses it."""

    def __init__(self, driver: Any):
        self.driver = driver

    def open(self, *arguments: Argument, status: int = 0, fragment: str = "") -> None:
        pdconv(*arguments, "-o", "page.html", status=status)
        self.visit(Path("page.html").resolve().as_uri() + fragment)

    def open_narrow(self, *arguments: Argument, status: int = 0, width: int = 390) -> None:
        """In a frame, by default as large as a phone, since no window can be that small."""
        pdconv(*arguments, "-o", "page.html", status=status)
        Path("phone.html").write_text(f'<iframe src="page.html" width="{width}" height="800" frameborder=0></iframe>')
        self.visit(Path("phone.html").resolve().as_uri())
        self.driver.switch_to.frame(0)
        self.watch()

    def visit(self, url: str) -> None:
        """Loads it afresh, also if only the fragment differs."""
        self.driver.get("about:blank")
        self.driver.get(url)
        self.watch()

    def watch(self) -> None:
        """Firefox has no log to ask."""
        self.driver.execute_script("addEventListener('error', e => { document.body.dataset.error = e.message })")

    def errors(self) -> list[Any]:
        logged = self.driver.get_log("browser") if self.driver.name == "chrome" else []
        return [*logged, *filter(None, self.each("body", "e.dataset.error"))]

    def go(self, steps: int) -> None:
        """Back or Forward within the page, which has been redrawn when this returns."""
        self.driver.execute_async_script(
            "addEventListener('hashchange', () => arguments[1](), {once: true}); history.go(arguments[0])", steps)

    def one(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def each(self, selector: str, expression: str = "e.textContent") -> list[Any]:
        found: list[Any] = self.driver.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector)
        return found

    def named(self, selector: str, text: str) -> Any:
        return self.each(selector, "e")[self.each(selector).index(text)]

    def click(self, selector: str, text: Optional[str] = None) -> None:
        target = self.one(selector) if text is None else self.named(selector, text)
        self.centre(target)
        target.click()

    def centre(self, target: Any) -> None:
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", target)

    def choose(self, selector: str, text: str) -> None:
        self.named(f"{selector} option", text).click()

    def point(self, target: Any, *offsets: float, kind: str = "mouse") -> None:
        """Presses, moves and lets go, at these fractions of the width of @target."""
        self.centre(target)
        width = target.rect["width"]
        origin = {"element-6066-11e4-a52e-4f735466cecf": target.id}
        first, *rest = [{"type": "pointerMove", "origin": origin, "x": round((offset - 0.5) * width), "y": 0}
                        for offset in offsets]
        steps = [first, {"type": "pointerDown", "button": 0}, *rest, {"type": "pointerUp", "button": 0},
                 {"type": "pause", "duration": 100}]
        self.driver.execute("actions", {"actions": [
            {"type": "pointer", "id": kind, "parameters": {"pointerType": kind}, "actions": steps}]})

    def frames(self) -> list[tuple[str, int]]:
        """From the top, each with its width as drawn, in percent."""
        return [(name, width) for name, width in self.each(
            ".frame", "[e.textContent, Math.round(100 * e.offsetWidth / e.parentNode.offsetWidth)]")]

    def rows(self, table: str, *names: str) -> list[tuple[str, ...]]:
        places = [self.each(f"#table-{table} th", "e.dataset.column").index(name) for name in names]
        rows = self.each(f"#table-{table} tbody tr", "[...e.children].map(cell => cell.textContent)")
        return [tuple(row[place] for place in places) for row in rows]

    def column(self, table: str, name: str) -> list[str]:
        return [cell for cell, in self.rows(table, name)]

    def tiles(self) -> dict[str, str]:
        return dict(self.each(".tile", "[e.firstChild.textContent.split(',')[0], "
                                       "(e.querySelector('select') || {}).value || e.lastChild.textContent]"))

    def search(self, text: str) -> str:
        self.one("#search").clear()
        self.one("#search").send_keys(text)
        return str(self.one("#found").text)

"""Headless Chromium, for the pages that pdconv writes."""
import os
import shutil
from pathlib import Path
from typing import Any

import pytest

OFFLINE = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
           "--disable-background-networking", "--disable-component-update"]


def start_chromium(profile: Path) -> Any:
    """Returns a Selenium driver, or skips the test if something is not installed."""
    webdriver = pytest.importorskip("selenium.webdriver", reason="python3-selenium is not installed")
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not browser or not driver:
        pytest.skip("chromium and chromium-driver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in [*OFFLINE, f"--user-data-dir={profile}", "--window-size=1400,1000"]:
        options.add_argument(flag)
    if os.geteuid() == 0:  # it will not start as root otherwise
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=webdriver.chrome.service.Service(driver), options=options)

import math
import os
import sys
from itertools import groupby
from pathlib import Path

import pytest

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent))

from support import commands  # noqa: E402


def pytest_collection_modifyitems(items):
    """PDCONV_CASES=N keeps N cases of each test, evenly spread."""
    most = int(os.environ.get("PDCONV_CASES", 0))
    if most:
        tests = [list(cases) for _, cases in groupby(items, lambda item: (item.path, item.originalname))]
        items[:] = [case for cases in tests for case in cases[::math.ceil(len(cases) / most)]]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    """A test that fails after pdconv has named an optional library that it lacks is skipped."""
    report = (yield).get_result()
    if report.failed:
        commands.note_what_is_lacking(str(call.excinfo and call.excinfo.value).encode(errors="replace"))
    if report.failed and commands.lacking:
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1], f"built without {', '.join(sorted(commands.lacking))}")
    if call.when == "teardown":
        commands.lacking.clear()


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, which also holds perf's build-id cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture(params=["<", ">"], ids=["little", "big"])
def order(request):
    return request.param


def pytest_make_parametrize_id(val, argname):
    """Bytes make unreadable names, and gzipped ones would differ between parallel workers."""
    return argname if isinstance(val, bytes) else None

import sys
from pathlib import Path

import pytest

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent))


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

"""A capture cut at any offset: never a crash, and never a claim that nothing is missing."""
import subprocess
from pathlib import Path

import pytest
from support.commands import PDCONV, TESTDATA, THOROUGH, samples, strict_json


@pytest.mark.parametrize("name", ["made/power8-mem-be", "made/etm4-v1-le", "made/from-the-future", "s390x/zstd"])
def test_every_cut_of_a_file(name):
    data = (TESTDATA / f"{name}.data").read_bytes()
    whole = {sample["timestamp"] for sample in samples(TESTDATA / f"{name}.data")}
    saved_before = 0
    for size in range(0, len(data), 1 if THOROUGH else len(data) // 60):
        Path("cut.data").write_bytes(data[:size])
        result = subprocess.run([PDCONV, "cut.data", "-f", "json"], capture_output=True, timeout=60)
        assert result.returncode in (2, 3) and b"cut.data" in result.stderr, size
        saved = strict_json(result.stdout)["samples"] if result.returncode == 3 else []
        assert len(saved) >= saved_before and {sample["timestamp"] for sample in saved} <= whole, size
        saved_before = len(saved)

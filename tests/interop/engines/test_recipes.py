"""Runs docs/recipes.md as it is written."""
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import PDCONV, TESTDATA, as_json, tool
from support.exports import bundled
from support.hardware_traces import TRACES, known
from support.recipes import recipes

# test_fleet.py runs those that start from a folder of captures.
RECIPES = [recipe for recipe in recipes() if "fleet.sql" not in recipe]


@pytest.mark.parametrize("recipe", RECIPES, ids=range(1, len(RECIPES) + 1))
def test_recipe(recipe, monkeypatch):
    for program in ("duckdb", "jq", "go", "flamegraph.pl"):
        if f"{program} " in recipe and not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    if "pandas" in recipe:
        pytest.importorskip("pandas")
        pytest.importorskip("pyarrow")
    pdconv, python = Path(PDCONV).parent, Path(sys.executable).parent
    monkeypatch.setenv("PATH", f"{pdconv}:{python}:{os.environ['PATH']}")
    # With its symbols inside, the capture needs no options.
    tool(PDCONV, *bundled("ppc64/callgraph" if "callchain" in recipe or "caller" in recipe else "s390x/group"),
         "--embed-symbols", "-o", "perf.data")
    tool(PDCONV, TESTDATA / "x86_64/switches.data.gz", "-o", "waits.data")
    Path("rootfs").symlink_to(TRACES / "symfs")
    for kind, name in ("spe", "spe"), ("etm", "etm-cpus-same-address"), ("pt", "pt-thread"):
        Path(f"{kind}.data").symlink_to(known(name)[0])
    result = subprocess.run(["bash", "-eo", "pipefail", "-c", recipe], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert all(Path(name).stat().st_size for name in re.findall(r"(?:-o|>) (\S+)", recipe))
    if "period" in recipe:
        column, *options = ["children_period", "--children"] if "callchain" in recipe else ["period"]
        rows = as_json("report", "perf.data", "--sort", "symbol", *options)["rows"]
        named = {(row["event"], row["symbol"]): row[column] for row in rows if not row["symbol"].startswith("0x")}
        (_, symbol), cost = max(named.items(), key=lambda item: item[1])
        assert re.search(rf"{symbol}\W+{cost}\b", result.stdout), result.stdout

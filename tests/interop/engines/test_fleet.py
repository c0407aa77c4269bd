"""The fleet recipe, on a Spark cluster of two executors on the loopback interface, and in DuckDB."""
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support.commands import PDCONV, ROOT, as_json, pdconv
from support.exports import bundled
from support.recipes import recipes

SOURCES = ["s390x/callgraph", "ppc64/callgraph", "ppc32/callgraph", "s390x/group", "ppc32/faults"]
HOSTS = 200


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """A folder of captures, and pdconv's own costs by release, event, object and symbol."""
    folder, costs = tmp_path_factory.mktemp("fleet"), Counter()
    for host in range(HOSTS):
        release, source = ("41", SOURCES[host % 5]) if host < 120 else ("42", SOURCES[host % 4])
        path = folder / f"captures/{release}/web{host}.data"
        path.parent.mkdir(parents=True, exist_ok=True)
        pdconv(*bundled(source), "--embed-symbols", "--endian", ["little", "big"][host // 3 % 2],
               "--time", f"+{host / 4000},", "-o", path)
        for row in as_json("report", path, "--sort", "dso,symbol")["rows"]:
            names = [None if name == "[unknown]" or name.startswith("0x") else name
                     for name in (row["dso"], row["symbol"])]
            costs[(release, row["event"], *names)] += row["period"]
    return folder / "captures", costs


def run_recipe(program, captures):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    shutil.copytree(captures, "captures", dirs_exist_ok=True)
    for name in ("fleet.py", "fleet.sql"):
        shutil.copy(ROOT / "docs" / name, name)
    # A pdconv that notes where it ran. Each executor has a working directory of its own.
    Path("bin").mkdir()
    Path("bin/pdconv").write_text(f'#!/bin/sh\npwd >> "{Path.cwd()}/places"\nexec "{PDCONV}" "$@"\n')
    Path("bin/pdconv").chmod(0o755)
    recipe, = (recipe for recipe in recipes() if program in recipe and "fleet.sql" in recipe)
    return subprocess.run(["bash", "-e", "-c", recipe], capture_output=True, text=True, timeout=1500,
                          env={**os.environ, "PATH": f"{Path.cwd()}/bin:{os.environ['PATH']}"})


def check_answers(output, costs):
    """The first table has five columns, and the second seven."""
    rows = [[None if cell.strip() == "NULL" else cell.strip() for cell in line.split("|")[1:-1]]
            for line in output.splitlines() if line.startswith("|")]
    top = {tuple(row[:3]): int(row[3]) for row in rows if len(row) == 5 and row[3].isdigit()}
    changes = {tuple(row[:3]): row[3:] for row in rows if len(row) == 7 and row[3].isdigit()}
    totals, wholes = Counter(), Counter()
    for (release, *key), cost in costs.items():
        totals[tuple(key)] += cost
        wholes[release, key[0]] += cost

    def leaders(scores):
        return {key for key, score in scores.items()
                if sum(other[0] == key[0] and more > score for other, more in scores.items()) < 10}

    assert top == {key: totals[key] for key in leaders(totals)}
    shares = {key: [100 * costs[(release, *key)] / wholes[release, key[0]] for release in ("41", "42")]
              for key in totals if wholes["41", key[0]] and wholes["42", key[0]]}
    shifts = {key: abs(new - old) for key, (old, new) in shares.items() if new != old}
    assert changes and set(changes) == leaders(shifts)
    for key, cells in changes.items():
        assert [int(cell) for cell in cells[:2]] == [costs[(release, *key)] for release in ("41", "42")]
        assert [float(cell) for cell in cells[2:]] == pytest.approx(shares[key], abs=0.0051)


def test_duckdb(fleet):
    captures, costs = fleet
    Path(".duckdbrc").write_text(".mode markdown\n")
    result = run_recipe("duckdb", captures)
    assert result.returncode == 0, result.stderr
    check_answers(result.stdout, costs)


def test_spark(fleet, spark_settings):
    captures, costs = fleet
    spark_settings("local-cluster[2,1,1024]")
    Path("captures/42").mkdir(parents=True)
    Path("captures/42/broken.data").write_text("not a capture")
    result = run_recipe("spark-submit", captures)
    messages = result.stderr + result.stdout  # spark-submit sends a script's errors to its output
    Path("spark.log").write_text(messages)
    assert result.returncode == 3 and messages.count("left out: ") == 1, messages[-5000:]
    assert "captures/42/broken.data: not a perf.data file" in messages
    check_answers(result.stdout, costs)
    places = Counter(Path("places").read_text().splitlines())
    assert sum(places.values()) == HOSTS + 1 and len(places) == 2 and str(Path.cwd()) not in places
    rows = pytest.importorskip("duckdb").sql(
        "SELECT release, event, dso, symbol, sum(period) FROM 'fleet/*/*.parquet' GROUP BY ALL").fetchall()
    assert {row[:4]: row[4] for row in rows} == costs

"""Draws runs from a known profile, and counts what pdconv diff says of them."""
import random
import subprocess
from collections import Counter
from itertools import accumulate
from typing import Callable, Sequence

from support.baseline import save, saved_profile
from support.commands import PDCONV, strict_json

SAMPLES, SYMBOLS = 20_000, 200
WATCHED, CALLER = "f0", "f5"

# The watched function holds 10%, and the others share the rest by Zipf's law.
ZIPF = [1 / rank for rank in range(1, SYMBOLS)]
SHARES = [0.1] + [0.9 * weight / sum(ZIPF) for weight in ZIPF]
NAMES = [f"f{number}" for number in range(SYMBOLS)]

Run = dict[str, int]


def draw(source: random.Random, rise: float = 0) -> Run:
    """Sample by sample. A @rise of the watched function makes the run that much longer."""
    weights = [SHARES[0] * (1 + rise), *SHARES[1:]]
    mean = SAMPLES * sum(weights)
    count = round(source.gauss(mean, mean ** 0.5))
    return Counter(source.choices(NAMES, cum_weights=list(accumulate(weights)), k=count))


def draw_unsteady(source: random.Random, spread: float, rise: float = 0) -> Run:
    """On a machine whose speed differs by @spread from run to run, and again for each function."""
    speed = source.lognormvariate(0, spread)
    means = [SAMPLES * share * speed * source.lognormvariate(0, spread) for share in SHARES]
    means[0] *= 1 + rise
    return {name: max(round(source.gauss(mean, mean ** 0.5)), 0) for name, mean in zip(NAMES, means)}


def draw_side(source: random.Random, runs: int, spread: float, rise: float = 0) -> list[Run]:
    return [draw_unsteady(source, spread, rise) if spread else draw(source, rise) for _ in range(runs)]


def judge(base: Sequence[object], new: Sequence[object], *options: str) -> tuple[bool, set[str]]:
    """Whether the gate fails for these files, and the symbols that it blames."""
    arguments = ["diff", "-f", "json", *options, "--base", *base, "--new", *new]
    result = subprocess.run([PDCONV, *map(str, arguments)], capture_output=True)
    assert result.returncode in (0, 1), result.stderr
    rows = strict_json(result.stdout)["rows"]
    return result.returncode == 1, {row["symbol"] for row in rows if row["verdict"] == "regressed"}


def judge_runs(base: Sequence[Run], new: Sequence[Run]) -> tuple[bool, set[str]]:
    files = [save(f"{number}.json", saved_profile(run)) for number, run in enumerate([*base, *new])]
    return judge(files[:len(base)], files[len(base):])


def simulate(pairs: int, runs: int = 1, spread: float = 0, rise: float = 0.25) -> tuple[int, int]:
    """In how many comparisons an unchanged program fails, and in how many the @rise is named."""
    source = random.Random(1)
    alarms = catches = 0
    for _ in range(pairs):
        base = draw_side(source, runs, spread)
        alarms += judge_runs(base, draw_side(source, runs, spread))[0]
        catches += WATCHED in judge_runs(base, draw_side(source, runs, spread, rise))[1]
    return alarms, catches


def take_part(source: random.Random, count: int, part: float) -> int:
    return sum(source.random() < part for _ in range(count))


def rename(source: random.Random, run: Run) -> None:
    run["renamed"] = run.pop(WATCHED)


def inline(source: random.Random, run: Run) -> None:
    run[CALLER] += run.pop(WATCHED)


def split(source: random.Random, run: Run) -> None:
    run["split_off"] = take_part(source, run[WATCHED], 0.5)
    run[WATCHED] -= run["split_off"]


def speed_up_another(source: random.Random, run: Run) -> None:
    run["f1"] = take_part(source, run["f1"], 0.5)


EDITS = [rename, inline, split, speed_up_another]


def simulate_edit(edit: Callable[[random.Random, Run], None], pairs: int, runs: int = 1,
                  spread: float = 0) -> tuple[int, int]:
    """In how many comparisons the @edit fails alone, and with 25% more work in the watched function."""
    source = random.Random(1)

    def fails(base: list[Run], rise: float) -> bool:
        new = draw_side(source, runs, spread, rise)
        for run in new:
            edit(source, run)
        return judge_runs(base, new)[0]

    bases = [draw_side(source, runs, spread) for _ in range(pairs)]
    return sum(fails(base, 0) for base in bases), sum(fails(base, 0.25) for base in bases)

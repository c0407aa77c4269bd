"""Draws runs from a known profile, and counts what pdconv diff says of them."""
import random
import subprocess
from collections import Counter
from itertools import accumulate
from typing import Sequence

from support.baseline import save, saved_profile
from support.commands import PDCONV, strict_json

SAMPLES, SYMBOLS = 20_000, 200
WATCHED = "f0"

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

    def side(change: float) -> list[Run]:
        return [draw_unsteady(source, spread, change) if spread else draw(source, change) for _ in range(runs)]

    alarms = catches = 0
    for _ in range(pairs):
        base = side(0)
        alarms += judge_runs(base, side(0))[0]
        catches += WATCHED in judge_runs(base, side(rise))[1]
    return alarms, catches

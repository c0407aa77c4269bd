"""Prints the figures of docs/regressions.md. Run it in a scratch folder, with tests/ on PYTHONPATH."""
import statistics
import sys
from pathlib import Path

from regressions.simulation import EDITS, judge, simulate, simulate_edit
from support.commands import as_json, pdconv, tool

RUNS, SIDE = 200, 5


def simulated() -> None:
    print("| Runs a side | Spread | Comparisons | False alarms | 25% rise caught |\n|---|---|---|---|---|")
    for runs, spread, pairs in ((1, 0.0, 1000), (1, 0.03, 300), (3, 0.03, 300), (5, 0.03, 300)):
        alarms, catches = simulate(pairs, runs, spread)
        print(f"| {runs} | {spread:.0%} | {pairs} | {alarms} | {catches} |", flush=True)


def edited() -> None:
    print("| Edit | Runs a side | Spread | Comparisons | Failed | With 25% more work |\n|---|---|---|---|---|---|")
    for runs, spread in ((1, 0.0), (5, 0.03)):
        for edit in EDITS:
            alone, slower = simulate_edit(edit, 200, runs, spread)
            print(f"| {edit.__name__} | {runs} | {spread:.0%} | 200 | {alone} | {slower} |", flush=True)


def record(name: str, *arguments: str) -> Path:
    tool("perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-F", "10000", "-o", "run.data", "./work", *arguments)
    pdconv("report", "run.data", "--sort", "symbol", "-o", name)
    return Path(name)


def count_alarms(label: str, pairs: list[tuple[list[Path], list[Path]]]) -> None:
    counts = [sum(judge(base, new, *options.split())[0] for base, new in pairs)
              for options in ("", "--threshold 20", "--normalize")]
    print(f"| {label} | {len(pairs)} | " + " | ".join(map(str, counts)) + " |")


def real() -> None:
    tool("gcc", "-O1", Path(__file__).with_name("work.c"), "-o", "work")
    runs, slower = [], []
    for number in range(RUNS):
        runs.append(record(f"run-{number}.json"))
        if number < RUNS // 4:
            slower.append(record(f"slower-{number}.json", "slower"))
    totals = [as_json("diff", run, run)["summary"]["samples"] / 2 for run in runs]
    print(f"{RUNS} runs of {statistics.mean(totals):.0f} samples, with a standard deviation of "
          f"{statistics.stdev(totals) / statistics.mean(totals):.1%}\n")
    print("| Sides | Comparisons | Failed | With `--threshold 20` | With `--normalize` |\n|---|---|---|---|---|")
    groups = [runs[at:at + 2 * SIDE] for at in range(0, RUNS, 2 * SIDE)]
    count_alarms("Unchanged, one run each", [([a], [b]) for a, b in zip(runs[::2], runs[1::2])])
    count_alarms("Unchanged, five each, in turns", [(group[::2], group[1::2]) for group in groups])
    count_alarms("Unchanged, five and then five", [(group[:SIDE], group[SIDE:]) for group in groups])
    count_alarms("One function 50% slower, one run each", [([a], [b]) for a, b in zip(runs, slower)])
    count_alarms("One function 50% slower, five each, in turns",
                 [(runs[at:at + SIDE], slower[at:at + SIDE]) for at in range(0, len(slower), SIDE)])


if __name__ == "__main__":
    {"simulated": simulated, "edited": edited, "real": real}[sys.argv[1]]()

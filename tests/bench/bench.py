"""bench.py PDCONV MINIMAL_PDCONV FOLDER RUNS: runs pdconv and perf in turn, and prints Markdown."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

from bench.measure import measure, medians, repeat_ten_times, shown

PERF_JSON = "perf data convert --force --to-json OUT -i"
# The work, pdconv's arguments, and the command that it is held against.
RACES = [
    ("Flat samples to JSON", "flat.data -f json -o OUT", f"{PERF_JSON} flat.data"),
    ("Callchains to JSON", "stacks.data -f json -o OUT", f"{PERF_JSON} stacks.data"),
    ("Flat samples to CSV", "flat.data -f csv -o OUT", "perf script -i flat.data > OUT"),
    ("Profile", "report flat.data -f text -o OUT", "perf report --stdio -i flat.data > OUT"),
    ("Normalizing", "flat.data -f perf -o OUT", "perf inject -i flat.data -o OUT"),
    ("DWARF stacks to folded", "dwarf.data --inline -f folded -o OUT", "perf script --inline -i dwarf.data > OUT"),
    ("Big-endian to JSON", "big.data -f json -o OUT", "PDCONV flat.data -f json -o OUT"),
]


def race(pdconv: str, runs: int) -> None:
    print("| Work | pdconv: wall, CPU, peak | Theirs | Ratio | With `--jobs 1` | To a file |")
    print("|---|---|---|---|---|---|")
    for work, arguments, rival in RACES:
        ours, theirs = f"{pdconv} {arguments}", rival.replace("PDCONV", pdconv)
        discarding = [command.replace("OUT", "/dev/null") for command in (ours, ours + " --jobs 1", theirs)]
        both, one, other = medians(runs, *discarding)
        ours_kept, theirs_kept = medians((runs + 1) // 2, ours.replace("OUT", "out"), theirs.replace("OUT", "out"))
        print(f"| {work} | {shown(both)} | {shown(other)} | {other.seconds / both.seconds:.1f} "
              f"| {other.seconds / one.seconds:.1f} | {theirs_kept.seconds / ours_kept.seconds:.1f} |", flush=True)


def race_samply(pdconv: str, runs: int) -> None:
    if not shutil.which("samply"):
        print("\nsamply is not installed, so it was left out.")
        return
    print("\n| Capture | pdconv to JSON | `samply import` | Ratio |\n|---|---|---|---|")
    for capture in ("flat.data", "stacks.data", "dwarf.data"):
        ours, theirs = medians(runs, f"{pdconv} {capture} -f json -o /dev/null",
                               f"samply import {capture} --save-only -o /dev/null")
        print(f"| {capture} | {shown(ours)} | {shown(theirs)} | {theirs.seconds / ours.seconds:.1f} |", flush=True)


def tenth_of_flat(pdconv: str) -> None:
    times = subprocess.run([pdconv, "flat.data", "-q", "-F", "timestamp", "-f", "csv"], check=True,
                           capture_output=True).stdout.split()
    until = int(times[len(times) // 10])
    measure(f"{pdconv} flat.data --time ,{until // 10**9}.{until % 10**9:09} -f perf | cat > tenth.data")


def scale(pdconv: str, minimal: str, runs: int) -> None:
    tenth_of_flat(pdconv)
    repeat_ten_times(Path("tenth.data"), Path("tenfold.data"))
    cases = {
        "Flat samples": f"{pdconv} flat.data",
        "Flat samples, `--no-symbols`": f"{pdconv} flat.data --no-symbols",
        "The first tenth of them": f"{pdconv} tenth.data",
        "That tenth, ten times over": f"{pdconv} tenfold.data",
        "Flat samples, minimal build, `ulimit -v 32768`": f"ulimit -v 32768; {minimal} flat.data",
    }
    print("\n| To JSON | Wall, CPU, peak |\n|---|---|")
    for case, cost in zip(cases, medians(runs, *(f"{command} -f json" for command in cases.values()))):
        print(f"| {case} | {shown(cost)} |")
    small = Path(__file__).resolve().parents[2] / "testdata/s390x/callgraph.data"
    [hundred] = medians(runs, f"for i in $(seq 100); do {pdconv} {small} --no-symbols -f json; done")
    print(f"| A capture of 468 samples, `--no-symbols` | {hundred.seconds * 10:.1f} ms |")


def main(pdconv: str, minimal: str, folder: str, runs: str) -> None:
    pdconv, minimal = os.path.abspath(pdconv), os.path.abspath(minimal)
    os.chdir(folder)
    measure(f"{pdconv} flat.data --endian big -o big.data")
    race(pdconv, int(runs))
    race_samply(pdconv, int(runs))
    scale(pdconv, minimal, int(runs))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""bench.py PDCONV MINIMAL_PDCONV FOLDER RUNS [EARLIER_PDCONV]: runs pdconv and perf in turn, and prints Markdown."""
import os
import shutil
import statistics
import struct
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

SAMPLE, FINISHED_ROUND = 9, 68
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


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: str) -> Cost:
    """GNU time reads the peak memory, which a child of Python would inherit from it."""
    Path("out").unlink(missing_ok=True)
    start = time.perf_counter()
    subprocess.run(["time", "-o", "cost", "-f", "%U %S %M", "sh", "-c", command], check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    user, system, kibibytes = map(float, Path("cost").read_text().split())
    return Cost(seconds, user + system, kibibytes * 1024 / 1e6)


def medians(runs: int, *commands: str) -> list[Cost]:
    """Takes turns, so that a change in the machine's load falls on all of them."""
    rounds = [[measure(command) for command in commands] for _ in range(runs)]
    return [Cost._make(statistics.median(part) for part in zip(*costs)) for costs in zip(*rounds)]


def shown(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.cpu_seconds:.2f} s, {cost.megabytes:.1f} MB"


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


def race_earlier(pdconv: str, earlier: str, runs: int) -> None:
    print("\n| Work | This build | The earlier one | Ratio |\n|---|---|---|---|")
    for work, arguments, _ in RACES:
        discarding = arguments.replace("OUT", "/dev/null")
        ours, theirs = medians(2 * runs + 1, f"{pdconv} {discarding}", f"{earlier} {discarding}")
        print(f"| {work} | {shown(ours)} | {shown(theirs)} | {theirs.seconds / ours.seconds:.2f} |", flush=True)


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


def tenth_ten_times() -> None:
    """The same programs and symbols, for ten times as long. A sample's time is at byte 24."""
    data, records, at = Path("tenth.data").read_bytes(), [], 16
    while at < len(data):
        kind, _, size = struct.unpack_from("<IHH", data, at)
        if kind in (SAMPLE, FINISHED_ROUND):
            records.append(data[at:at + size])
        at += size
    with open("tenfold.data", "wb") as tenfold:
        tenfold.write(data)
        for shift in range(10**11, 10**12, 10**11):
            tenfold.writelines(r[:24] + struct.pack("<Q", int.from_bytes(r[24:32], "little") + shift) + r[32:]
                               if r[0] == SAMPLE else r for r in records)


def scale(pdconv: str, minimal: str, runs: int) -> None:
    tenth_of_flat(pdconv)
    tenth_ten_times()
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


def main(pdconv: str, minimal: str, folder: str, runs: str, earlier: str = "") -> None:
    pdconv, minimal = os.path.abspath(pdconv), os.path.abspath(minimal)
    earlier = earlier and os.path.abspath(earlier)
    os.chdir(folder)
    measure(f"{pdconv} flat.data --endian big -o big.data")
    race(pdconv, int(runs))
    if earlier:
        race_earlier(pdconv, earlier, int(runs))
    race_samply(pdconv, int(runs))
    scale(pdconv, minimal, int(runs))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""paths.py PDCONV FIRST_RELEASE FOLDER RUNS: the costliest work that users bring, as Markdown.

With 'growth' for FIRST_RELEASE, it compares each input with one ten times its size instead.
"""
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from bench import big_captures
from bench.measure import measure, medians, repeat_ten_times, shown

SLOW_SECONDS = 2


class Work(NamedTuple):
    title: str
    arguments: str
    rival: str = ""  # if that is not the same work by the first release
    rival_title: str = ""


def made(name: str) -> str:
    return f"{name}.data --symfs symfs"


DD = "dd if=/dev/zero bs=1M iflag=count_bytes count=$(stat -c %s kept.json)"
WORK = [
    Work("Flat samples to JSON, discarded", "flat.data -f json"),
    Work("Flat profile", "report flat.data"),
    Work("Flat samples to a new JSON file", "flat.data -o out.json", f"{DD} of=out", "`dd`"),
    Work("The same, replacing one", "flat.data -o kept.json", f"{DD} of=kept.zeros", "`dd`"),
    Work("The same to `.json.gz`", "flat.data -o out.json.gz"),
    Work("The same to `.json.zst`", "flat.data -o out.json.zst"),
    Work("The same to Parquet", "flat.data -o out.parquet", "FIRST flat.data -o out.json", "0.1.0 to a JSON file"),
    Work("The same to `script`, discarded", "flat.data -f script", "perf script -i flat.data", "`perf script`"),
    Work("Callchains to xlsx", "stacks.data -o out.xlsx"),
    Work("`mem.data` to JSON, discarded", f"{made('mem')} -f json"),
    Work("`mem.data`, `report --mem-mode`", f"report {made('mem')} --mem-mode"),
    Work("`deep.data` to HTML", f"{made('deep')} -o out.html"),
    Work("`deep.data` to folded, discarded", f"{made('deep')} -f folded"),
    Work("`deep.data` to pprof", f"{made('deep')} -o out.pb.gz"),
    Work("`jitted.data` to JSON, discarded", f"{made('jitted')} -f json"),
]


def size_of_output(command: str) -> tuple[float, str]:
    """And how long it took, which also warms the page cache."""
    seconds = measure(command).seconds
    return seconds, "".join(f"{path.stat().st_size / 1e6:.1f} MB" for path in Path().glob("out*"))


def race(pdconv: str, first: str, runs: int) -> None:
    big_captures.make(Path(), 1)
    measure(f"{pdconv} flat.data -o kept.json")
    print("\n| Work | pdconv: wall, CPU, peak | File | Held against | Theirs | Their file | Ratio |")
    print("|---|---|--:|---|---|--:|--:|")
    for work in WORK:
        commands = f"{pdconv} {work.arguments}", work.rival.replace("FIRST", first) or f"{first} {work.arguments}"
        (_, our_size), (seconds, their_size) = map(size_of_output, commands)
        ours, theirs = medians(runs if seconds < SLOW_SECONDS else min(runs, 3), *commands)
        print(f"| {work.title} | {shown(ours)} | {our_size} | {work.rival_title or '0.1.0'} | {shown(theirs)} "
              f"| {their_size} | {theirs.seconds / ours.seconds:.2f} |", flush=True)
    for kept in Path().glob("kept.*"):
        kept.unlink()


def make_both_sizes(pdconv: str) -> None:
    folder = Path("tenfold")
    big_captures.make(Path(), 1)
    big_captures.make(folder, 10)
    for name in ("flat.data", "stacks.data"):
        if not (folder / name).exists():
            subprocess.run(f"{pdconv} {name} -q -f perf | cat > out", shell=True, check=True)
            repeat_ten_times(Path("out"), Path("out.pipe"))
            # A file again, like the usual one: a pipe's samples take a fifth more instructions.
            subprocess.run([pdconv, "out.pipe", "-q", "-o", folder / name], check=True)


def print_growth(title: str, command: str, runs: int) -> None:
    """Ten runs last as long as the large one, and so meet as much of the machine's noise."""
    ten_small, large = medians(runs, f"for i in $(seq 10); do {command}; done", f"cd tenfold && {command}")
    # dd spends too little time there to measure.
    outside = f"{10 * large.user_seconds / ten_small.user_seconds:.1f}" if ten_small.user_seconds > 0.5 else ""
    print(f"| {title} | {shown(large)} | {10 * large.cpu_seconds / ten_small.cpu_seconds:.1f} | {outside} "
          f"| {large.megabytes / ten_small.megabytes:.1f} |", flush=True)


def growth(pdconv: str, runs: int) -> None:
    make_both_sizes(pdconv)
    print("\n| Work | Ten times the input: wall, CPU, peak | Times the CPU | Outside the kernel | Times the peak |")
    print("|---|---|--:|--:|--:|")
    for work in WORK:
        if "kept" not in work.arguments:
            print_growth(work.title, f"{pdconv} {work.arguments} && rm -f out*", runs)
    # A file of 5 GB meets the limits of the disk and the page cache, and so does dd.
    for title, command in (("Flat samples to JSON, replacing a file", f"{pdconv} flat.data -o kept.json"),
                           ("`dd`, to a new file", f"{DD} of=out && rm out")):
        print_growth(title, command, runs)
    for kept in Path().glob("**/kept.json"):
        kept.unlink()


def main(pdconv: str, first: str, folder: str, runs: str) -> None:
    pdconv, wants_growth, first = os.path.abspath(pdconv), first == "growth", os.path.abspath(first)
    os.chdir(folder)
    if wants_growth:
        growth(pdconv, int(runs))
    else:
        race(pdconv, first, int(runs))


if __name__ == "__main__":
    main(*sys.argv[1:])

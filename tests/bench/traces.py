"""traces.py PDCONV FOLDER RUNS: decodes constructed hardware traces beside perf, and prints Markdown."""
import os
import subprocess
import sys
from pathlib import Path

from bench.measure import medians, shown

EXACT = "--itrace=i1i"
# The work, the capture, the options of pdconv's report, and those of perf's.
RACES = [
    ("Exact profile, PT per thread", "pt-thread", "", EXACT),
    ("Exact profile, PT per CPU with cycles", "pt-cpus", "", EXACT),
    ("Exact profile, ETMv4 per thread", "etm-thread", "", EXACT),
    ("Exact profile, ETMv4 per CPU with cycles", "etm-cpus-repaired", "", EXACT),
    ("SPE `--mem-mode`", "spe", "--mem-mode", "--mem-mode"),
    ("The same, perf with `--itrace=M`", "spe", "--mem-mode", "--mem-mode --itrace=M"),
]


def make(folder: str, repeat: int, *names: str) -> None:
    if not all(Path(folder, f"{name}.data").exists() for name in names):
        subprocess.run([sys.executable, "-B", "-m", "traces.make_captures", folder, f"--repeat={repeat}",
                        *(f"--only={name}" for name in names)], check=True)


def report(program: str, folder: str, name: str, options: str) -> str:
    return f"{program} report --stdio -i {folder}/{name}.data --symfs {folder}/symfs {options}"


def main(pdconv: str, folder: str, runs: str) -> None:
    pdconv = os.path.abspath(pdconv)
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    make("traces", 100, *{name for _, name, _, _ in RACES})
    make("long-traces", 1000, "pt-cpus", "spe")
    print("\n| Work | pdconv: wall, CPU, peak | `perf report` | Ratio | In CPU time |\n|---|---|---|--:|--:|")
    for work, name, options, perf_options in RACES:
        ours, theirs = medians(int(runs), report(pdconv, "traces", name, options),
                               report("perf", "traces", name, perf_options))
        print(f"| {work} | {shown(ours)} | {shown(theirs)} | {theirs.seconds / ours.seconds:.1f} "
              f"| {theirs.cpu_seconds / ours.cpu_seconds:.1f} |", flush=True)
    for work, name, options, _ in RACES[1], RACES[4]:
        [ours] = medians(1, report(pdconv, "long-traces", name, options))
        print(f"| {work}, ten times as long | {shown(ours)} | | | |")


if __name__ == "__main__":
    main(*sys.argv[1:])

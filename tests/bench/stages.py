"""stages.py PDCONV FOLDER: the CPU time of each stage under --jobs 16, and what 16 cores would take."""
import os
import subprocess
import sys
from collections import Counter
from typing import NamedTuple

from bench.measure import medians

STAGES = ["Reading", "Formatting", "Passing on", "Compressing", "Writing"]
# A sample counts for the first of these that has a function on its stack.
MARKS = [
    ("Compressing", {"deflate", "pd_close_page", "pd_close_chunk"}),
    ("Writing", {"pd_write_all"}),
    ("Formatting", {"make_draft", "add_field"}),
    ("Passing on", {"pd_deflater_write", "pd_compress", "pd_parquet_add_samples", "pd_drafters_write"}),
    ("Formatting", {"consume"}),
    ("Reading", {"main"}),
]


class Work(NamedTuple):
    title: str
    arguments: str
    formatters: int  # the threads that --jobs 16 gives each stage
    compressors: int = 1


WORK = [
    Work("JSON, discarded", "flat.data -f json", 9),
    Work("A JSON file", "flat.data -o out.json", 9),
    Work("`.json.gz`", "flat.data -o out.json.gz", 3, 12),
    Work("`.json.zst`", "flat.data -o out.json.zst", 3, 8),
    Work("Parquet", "flat.data -o out.parquet", 8, 8),
    Work("JSON of callchains, discarded", "stacks.data -f json", 9),
    Work("JSON of `mem.data`, discarded", "mem.data --symfs symfs -f json", 9),
]


def stage_of(stack: list[str]) -> str:
    of_libzstd = any("libzstd" in frame or frame.startswith("ZSTD") for frame in stack)
    return next((stage for stage, marks in MARKS if not marks.isdisjoint(stack)),
                "Compressing" if of_libzstd else "Passing on")


def shares(pdconv: str, command: str) -> dict[str, float]:
    subprocess.run(f"perf record -q -F 4000 --call-graph dwarf,32768 -m 64M -o stages.data -- {command}",
                   shell=True, check=True, stdout=subprocess.DEVNULL)
    costs: Counter[str] = Counter()
    for line in subprocess.check_output([pdconv, "stages.data", "-q", "-f", "folded"], text=True).splitlines():
        stack, _, cost = line.rpartition(" ")
        costs[stage_of(stack.split(";"))] += int(cost)
    os.unlink("stages.data")
    return {stage: costs[stage] / costs.total() for stage in STAGES}


def main(pdconv: str, folder: str) -> None:
    pdconv = os.path.abspath(pdconv)
    os.chdir(folder)
    print(f"| To | {' | '.join(STAGES)} | 16 cores would take |\n|---|{'--:|' * (len(STAGES) + 1)}")
    for work in WORK:
        command = f"{pdconv} {work.arguments} -q --jobs 16"
        cpu = medians(5, command)[0].cpu_seconds  # without perf, which slows it
        seconds = {stage: share * cpu for stage, share in shares(pdconv, command).items()}
        threads = {"Formatting": work.formatters, "Compressing": work.compressors}
        slowest = max(seconds[stage] / threads.get(stage, 1) for stage in STAGES)
        print(f"| {work.title} | {' | '.join(f'{time:.2f} s' for time in [*seconds.values(), slowest])} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

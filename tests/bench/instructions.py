"""instructions.py PDCONV FOLDER: each costly path's instructions at two sizes, as Markdown.

Unlike CPU time, the count does not follow the machine's load or its caches.
"""
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from bench.paths import WORK, Work, make_both_sizes

COUNTER = "valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=/dev/null"


def count(pdconv: str, work: Work, folder: str) -> int:
    """On one thread, so that timing decides nothing."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        arguments = work.arguments.replace("-o ", f"-o {os.path.abspath(scratch)}/")
        log = subprocess.run(f"{COUNTER} {pdconv} {arguments} --jobs 1", shell=True, check=True, cwd=folder,
                             text=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE).stderr
    return int(re.findall(r"I +refs: +([\d,]+)", log)[-1].replace(",", ""))


def row(pdconv: str, work: Work) -> str:
    small, large = (count(pdconv, work, folder) for folder in (".", "tenfold"))
    return f"| {work.title} | {small / 1e9:.2f} | {large / 1e9:.2f} | {large / small:.2f} |"


def main(pdconv: str, folder: str) -> None:
    pdconv = os.path.abspath(pdconv)
    os.chdir(folder)
    make_both_sizes(pdconv)
    # Plain JSON takes the same instructions wherever it goes.
    works = [work for work in WORK if not work.arguments.endswith(".json")]
    print("\n| Work | Billions of instructions | For ten times the input | Times as many |\n|---|--:|--:|--:|")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for line in pool.map(lambda work: row(pdconv, work), works):
            print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

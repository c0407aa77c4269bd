"""What the benchmarks share."""
import statistics
import struct
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

SAMPLE, FINISHED_ROUND = 9, 68


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    user_seconds: float  # the CPU time outside the kernel


def measure(command: str) -> Cost:
    """GNU time reads the peak memory, which a child of Python would inherit from it."""
    for old in Path().glob("out*"):
        old.unlink()
    start = time.perf_counter()
    subprocess.run(["time", "-o", "cost", "-f", "%U %S %M", "sh", "-c", command], check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    user, system, kibibytes = map(float, Path("cost").read_text().split())
    return Cost(seconds, user + system, kibibytes * 1024 / 1e6, user)


def medians(runs: int, *commands: str) -> list[Cost]:
    """Takes turns, so that a change in the machine's load falls on all of them."""
    rounds = [[measure(command) for command in commands] for _ in range(runs)]
    return [Cost._make(statistics.median(part) for part in zip(*costs)) for costs in zip(*rounds)]


def shown(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.cpu_seconds:.2f} s, {cost.megabytes:.1f} MB"


def repeat_ten_times(pipe: Path, longer: Path) -> None:
    """The same programs and symbols, for ten times as long. A sample's time is at byte 24."""
    data, records, at = pipe.read_bytes(), [], 16
    while at < len(data):
        kind, _, size = struct.unpack_from("<IHH", data, at)
        if kind in (SAMPLE, FINISHED_ROUND):
            records.append(data[at:at + size])
        at += size
    with open(longer, "wb") as file:
        file.write(data)
        for shift in range(10**11, 10**12, 10**11):
            file.writelines(r[:24] + struct.pack("<Q", int.from_bytes(r[24:32], "little") + shift) + r[32:]
                            if r[0] == SAMPLE else r for r in records)

"""Invented time and scheduling for a run, and the truth that is counted from it."""
import json
import random
from collections import Counter
from dataclasses import dataclass
from typing import Any, Callable

from traces.workload import CALLS, FUNCTIONS, Kind, Process, Step

# All times are cycles of a 2 GHz core, which is also the TSC. The crystal and Arm's counter run at 25 MHz.
TICK = 80
REPLAY = TICK << 16  # repeats lie this far apart, so that MTC and TMA packets are the same in each
START = REPLAY * 150_000
TIME_ZERO = -5_000_000_000  # perf's clock starts after the counters, as on real machines
SYSCALL_CYCLES, SWITCH_CYCLES, WAKE_CYCLES = 900, 400, 3000


@dataclass(eq=False)
class Slice:
    """One uninterrupted stay of a process on a CPU."""
    process: Process
    cpu: int
    steps: list[Step]
    start: int
    end: int
    previous: int = 0  # the pid that hands the CPU over; 0 is the idle task
    following: int = 0


def schedule(rng: random.Random, routes: dict[Process, tuple[int, ...]]) -> list[Slice]:
    """Cuts each run at arbitrary instructions into one slice for each CPU on its route."""
    slices: list[Slice] = []
    cuts = {p: [0] + [int(len(p.steps) * (n + rng.uniform(-0.3, 0.3)) / len(route)) for n in range(1, len(route))]
            + [len(p.steps)] for p, route in routes.items()}
    for turn, cpus in enumerate(zip(*routes.values())):
        for process, cpu in zip(routes, cpus):
            steps = process.steps[cuts[process][turn]:cuts[process][turn + 1]]
            ready = max((s.end for s in slices if s.process is process), default=START)
            holder = next((s for s in reversed(slices) if s.cpu == cpu), None)
            start, previous = ready + WAKE_CYCLES, 0
            if holder and holder.end > ready:
                start, previous, holder.following = holder.end + SWITCH_CYCLES, holder.process.pid, process.pid
            length = sum(step.cycles + SYSCALL_CYCLES * (step.kind is Kind.SYSCALL) for step in steps)
            slices.append(Slice(process, cpu, steps, start, start + length, previous))
    return slices


class Truth:
    def __init__(self, timed: bool) -> None:
        self.timed = timed
        self.counts: Counter[tuple[int, str, tuple[str, ...]]] = Counter()
        self.notes: dict[str, Any] = {}

    def add(self, piece: Slice, step: Step, *path: str, **amounts: int) -> None:
        for key, amount in amounts.items():
            self.counts[piece.process.pid, step.function, (*path, key)] += amount

    def ran(self, piece: Slice, steps: list[Step]) -> None:
        for step, n in Counter(steps).items():
            self.add(piece, step, instructions=n, taken_branches=n * step.taken, entries=n * (step.arrival is not None),
                     calls=n * (step.arrival in CALLS), system_calls=n * (step.kind is Kind.SYSCALL), interrupts=0)
            if self.timed:
                self.add(piece, step, cycles=n * step.cycles, packet_cycles=0)
        self.add(piece, steps[-1], interrupts=steps[-1].kind is not Kind.SYSCALL)

    def json(self, repeat: int) -> str:
        tree: dict[str, Any] = {"repeat": repeat, **self.notes}
        if self.timed:
            tree["cycles_per_instruction"] = {name: cycles for name, (cycles, _) in FUNCTIONS.items()}
        for (pid, function, path), amount in self.counts.items():
            for scope in ((), ("functions", function), ("pids", str(pid)), ("pids", str(pid), "functions", function)):
                node = tree
                for key in scope + path[:-1]:
                    node = node.setdefault(key, {})
                node[path[-1]] = node.get(path[-1], 0) + amount * repeat
        return json.dumps(tree, indent=1, sort_keys=True) + "\n"


class Stream:
    """The trace of one slice. It is encoded once; a repeat only rewrites its timestamps."""

    def __init__(self, piece: Slice, truth: Truth) -> None:
        self.piece, self.truth, self.now, self.data = piece, truth, piece.start, bytearray()
        self.stamps: list[tuple[int, int, Callable[[int], bytes]]] = []

    def put(self, *values: int) -> None:
        self.data += bytes(values)

    def stamp(self, encode: Callable[[int], bytes]) -> None:
        self.stamps.append((len(self.data), self.now, encode))
        self.data += encode(self.now)

    def delayed(self, delay: int) -> bytes:
        for at, time, encode in self.stamps:
            raw = encode(time + delay)
            self.data[at:at + len(raw)] = raw
        return bytes(self.data)


def little(value: int, size: int) -> bytes:
    return (value & (1 << 8 * size) - 1).to_bytes(size, "little")


def septets(value: int, count: int = 0) -> bytes:
    """Seven bits a byte, lowest first; the top bit says that more follow."""
    count = count or max(1, (value.bit_length() + 6) // 7)
    return bytes(value >> 7 * n & 0x7F | 0x80 * (n < count - 1) for n in range(count))

"""Samples a run as Arm SPE would."""
import random
import struct
from typing import NamedTuple

from traces.schedule import SYSCALL_CYCLES, Slice, Stream, TICK, Truth
from traces.workload import BRANCHES, FUNCTIONS, INDIRECT, Kind, Step


class Level(NamedTuple):
    source: int  # Neoverse encoding
    events: int
    latency: int
    label: str  # as perf 6.12 prints it
    snoop: str


RETIRED, L1_ACCESS, L1_REFILL, TLB_ACCESS, TLB_WALK, NOT_TAKEN, MISPREDICTED, LLC_ACCESS, LLC_MISS, REMOTE = (
    1 << n for n in range(1, 11))
LEVELS = {
    "l1": Level(0x0, 0, 4, "L1 hit", "None"),
    "l2": Level(0x8, L1_REFILL, 11, "L2 hit", "None"),
    "peer_core": Level(0x9, L1_REFILL, 60, "L2 hit", "Peer"),
    "system_cache": Level(0xB, L1_REFILL | LLC_ACCESS, 90, "L3 hit", "Hit"),
    "dram": Level(0xE, L1_REFILL | LLC_ACCESS | LLC_MISS, 250, "RAM hit", "None"),
    "remote": Level(0xD, L1_REFILL | LLC_ACCESS | LLC_MISS | REMOTE, 600, "N/A", "Peer"),
}


class Spe(Stream):
    INTERVAL = 16  # far denser than hardware allows, to get thousands of records from a short run
    NON_SECURE = 1 << 63

    def __init__(self, piece: Slice, truth: Truth, rng: random.Random) -> None:
        super().__init__(piece, truth)
        self.rng = rng
        for step in piece.steps:
            self.now += step.cycles + SYSCALL_CYCLES * (step.kind is Kind.SYSCALL)
            if step.kind not in (Kind.PLAIN, Kind.SYSCALL) and rng.randrange(self.INTERVAL) == 0:
                body = self.branch(step) if step.kind in BRANCHES else self.access(step)
                record = struct.pack("<BQBI", 0xB0, step.address | self.NON_SECURE, 0x65, piece.process.pid) + body
                self.data += record.ljust(55, b"\0")  # records are 64 bytes, and the timestamp ends them
                self.stamp(lambda time: struct.pack("<BQ", 0x71, time // TICK))
        self.data += bytes(64 * rng.randrange(4))  # the driver pads what it skips

    def measured(self, step: Step, groups: list[tuple[str, ...]], execution: int, events: int) -> bytes:
        issue = self.rng.randrange(1, 12)
        for group in [(), *groups]:
            self.truth.add(self.piece, step, *group, records=1, latency=issue + execution, issue_latency=issue)
        return struct.pack("<BHBHBH", 0x99, issue, 0x98, issue + execution, 0x52, RETIRED | events)

    def branch(self, step: Step) -> bytes:
        missed = self.rng.random() < 0.1
        self.truth.add(self.piece, step, "branches", taken=step.taken, mispredicted=missed)
        head = self.measured(step, [("branches",)], 1, MISPREDICTED * missed | NOT_TAKEN * (not step.taken))
        head += bytes([0x4A, (step.kind is Kind.CONDITIONAL) | (step.kind in INDIRECT) << 1])
        return head + struct.pack("<BQ", 0xB1, step.target | self.NON_SECURE) * step.taken

    def access(self, step: Step) -> bytes:
        store, walk = step.kind is Kind.STORE, self.rng.random() < 0.05
        favourite = list(FUNCTIONS).index(step.function) % len(LEVELS)  # so that functions differ visibly
        name = "l1" if store else self.rng.choices(list(LEVELS),
                                                   [1 + 4 * (n == 0) + 6 * (n == favourite) for n in range(6)])[0]
        level, translation = LEVELS[name], self.rng.randrange(20, 60) if walk else 1
        groups: list[tuple[str, ...]] = [("stores",)] if store else [("loads",), ("levels", name)]
        self.truth.add(self.piece, step, *groups[0], tlb_walks=walk, translation_latency=translation)
        head = self.measured(step, groups, translation + level.latency + self.rng.randrange(level.latency // 2),
                             L1_ACCESS | TLB_ACCESS | TLB_WALK * walk | level.events)
        physical = self.piece.process.pid << 28 | step.data & (1 << 28) - 1
        head += struct.pack("<BBBQBHBQ", 0x49, store, 0xB2, step.data, 0x9A, translation, 0xB3,
                            physical | self.NON_SECURE)
        return head if store else head + bytes([0x43, level.source])  # only loads have a data source

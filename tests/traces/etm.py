"""Encodes a run as CoreSight ETMv4 would."""
import functools
import re
from collections import deque

from traces.schedule import SYSCALL_CYCLES, Slice, Stream, TICK, Truth, little, septets
from traces.workload import BRANCHES, CALLS, INDIRECT, Kind, Step


class Etm(Stream):
    """With a timed truth: timestamps, context ids, cycle counts and the return stack as well."""
    SYNC_BYTES, THRESHOLD, STAMP_CYCLES, STACK_DEPTH = 4096, 4, 2000, 8
    ATOMS = {"NEEEE": 0xF5, "NNNNN": 0xD5, "NENEN": 0xD6, "ENENE": 0xD7, "NEEE": 0xDC, "NNNN": 0xDD, "NENE": 0xDE,
             "ENEN": 0xDF}
    ATOM_PACKET = re.compile("|".join(["E{3,23}.", *ATOMS, ".{1,3}"]))

    def __init__(self, piece: Slice, truth: Truth) -> None:
        super().__init__(piece, truth)
        self.atoms, self.uncounted, self.stamped = "", 0, 0
        self.recent: deque[int] = deque(maxlen=3)
        self.returns: deque[int] = deque(maxlen=self.STACK_DEPTH if truth.timed else 0)
        self.synchronize()
        self.resume(piece.steps[0].address, trace_on=True)
        truth.ran(piece, piece.steps)
        for step in piece.steps:
            self.now += step.cycles
            self.uncounted += step.cycles
            if step.kind in BRANCHES:
                self.branch(step)
            if step.kind is Kind.SYSCALL or step is piece.steps[-1]:
                self.exception(step)
            elif step.kind in BRANCHES and len(self.data) - self.synced >= self.SYNC_BYTES:
                self.synchronize()
                self.resume(step.target, trace_on=False)

    def packet(self, *values: int) -> None:
        for run in self.ATOM_PACKET.findall(self.atoms):
            if len(run) <= 3:
                self.put((0xF6, 0xD8, 0xF8)[len(run) - 1] | sum((atom == "E") << n for n, atom in enumerate(run)))
            else:
                self.put(self.ATOMS.get(run) or 0xC0 | (run[-1] == "N") << 5 | len(run) - 4)
        self.atoms = ""
        self.put(*values)

    def synchronize(self) -> None:
        self.packet(*bytes(11), 0x80, 0x01, *((0x09, 1, self.THRESHOLD) if self.truth.timed else (0x01, 0)))
        self.recent.clear()
        self.synced, self.stamped = len(self.data), 0

    def resume(self, address: int, trace_on: bool) -> None:
        # AArch64, EL0, non-secure
        context = (0xB0, *little(self.piece.process.pid, 4)) if self.truth.timed else (0x30,)
        self.packet(*[0x04] * trace_on, 0x85, address >> 2 & 0x7F, address >> 9 & 0x7F, *little(address >> 16, 6),
                    *context)
        self.recent.appendleft(address)
        self.returns.clear()
        self.timestamp()

    def address(self, address: int) -> None:
        changed, low = address ^ self.recent[0], address >> 2 & 0x7F
        if address in self.recent:
            self.packet(0x90 | self.recent.index(address))
        elif changed < 1 << 9:
            self.packet(0x95, low)
        else:
            assert changed < 1 << 17, "the workload has outgrown short addresses"
            self.packet(0x95, 0x80 | low, address >> 9 & 0xFF)
        self.recent.appendleft(address)

    def branch(self, step: Step) -> None:
        self.atoms += "E" if step.taken else "N"
        if step.kind in CALLS:
            self.returns.append(step.after)
        if step.kind in INDIRECT:
            if self.returns and self.returns[-1] == step.target:
                self.returns.pop()
            else:
                self.address(step.target)
        self.count_cycles(step)
        if self.now - self.stamped >= self.STAMP_CYCLES:
            self.timestamp()

    def exception(self, step: Step) -> None:
        """Only the return address shows how far execution got: an SVC has no atom."""
        self.packet(0x06, (2 if step.kind is Kind.SYSCALL else 14) << 1 | 1)  # call or IRQ
        self.address(step.target)
        self.count_cycles(step)
        self.timestamp()
        if step is not self.piece.steps[-1]:
            self.now += SYSCALL_CYCLES
            self.resume(step.target, trace_on=True)

    def count_cycles(self, step: Step) -> None:
        if self.truth.timed and (excess := self.uncounted - self.THRESHOLD) >= 0:
            self.packet(*((0x10 | excess,) if excess < 4 else (0x0D, 0xF0 | excess) if excess < 16
                          else (0x0E, *septets(excess))))
            self.truth.add(self.piece, step, packet_cycles=self.uncounted)
            self.uncounted = 0

    def timestamp(self) -> None:
        if self.truth.timed:
            # Whole after a synchronization, then only the low bits that changed.
            count = len(septets(self.now // TICK ^ self.stamped // TICK)) if self.stamped else 9
            self.packet(0x03)
            self.stamp(lambda time: septets(time // TICK, count))
            self.put(*septets(self.uncounted))  # a preview: the next cycle count includes these again
            self.stamped = self.now


@functools.lru_cache(maxsize=16)
def frames(runs: tuple[tuple[int, bytes], ...]) -> bytes:
    """The CoreSight formatter: (trace id, bytes) runs become 16-byte frames, padded with id 0."""
    ids = b"".join(bytes([source]) * len(raw) for source, raw in runs) + bytes(48)
    data = b"".join(raw for _, raw in runs) + bytes(48)
    out, at, current = bytearray(), 0, None
    while current != 0:
        flags = 0
        for slot in range(8):
            paired = slot < 7  # the last even byte is followed by the flags, not by data
            if ids[at] != current or paired and ids[at + 1] != current:
                late = ids[at] == current  # the next byte still belongs to the old id
                current = ids[at + late]
                out.append(current << 1 | 1)
                flags |= late << slot
            else:
                out.append(data[at] & 0xFE)
                flags |= (data[at] & 1) << slot
                at += 1
            out += data[at:at + paired]
            at += paired
        out.append(flags)
    return bytes(out + bytes(16))  # a sink's flush leaves padding; without any, perf can drop the last frame


def shared_sink(streams: list[Etm], trace_ids: dict[int, int], delay: int) -> dict[Slice, bytes]:
    """CPUs that trace at once fill one buffer, which goes to whichever of them stops last."""
    fragments, runs = {}, []
    for stream in sorted(streams, key=lambda s: s.piece.end):
        piece, raw = stream.piece, stream.delayed(delay)
        runs += [(piece.start + (piece.end - piece.start) * at // len(raw), trace_ids[piece.cpu], raw[at:at + 37])
                 for at in range(0, len(raw), 37)]
        if not any(other.piece.start < piece.end < other.piece.end for other in streams):
            fragments[piece], runs = frames(tuple(run[1:] for run in sorted(runs, key=lambda run: run[0]))), []
    return fragments

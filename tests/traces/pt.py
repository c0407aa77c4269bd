"""Encodes a run as Intel PT would."""
from collections import deque

from traces.schedule import SYSCALL_CYCLES, Slice, Stream, TICK, Truth, little, septets
from traces.workload import CALLS, INDIRECT, Kind, Step


class Pt(Stream):
    """With a timed truth: TSC, MTC and CYC packets as well."""
    TIP, ENABLE, DISABLE, FUP = 0x0D, 0x11, 0x01, 0x1D
    SYNC_BYTES, MTC_SHIFT, STACK_DEPTH, RATIO, OVERFLOW_STEPS = 2048, 3, 64, 20, 500

    def __init__(self, piece: Slice, truth: Truth, overflow: bool = False) -> None:
        super().__init__(piece, truth)
        self.now -= 120  # tracing is switched on while the kernel still runs
        self.bits, self.counted, self.uncharged = 1, self.now, 0
        self.returns: deque[int] = deque(maxlen=self.STACK_DEPTH)
        self.last_ip: int | None = 0
        self.synchronize(None)
        self.wait(120)
        self.packet(0x99, 0x01)  # 64-bit mode
        self.ip(self.ENABLE, piece.steps[0].address)
        lost = range(0)
        if overflow:  # after a packet with an address, so that the last known instruction is beyond doubt
            first = 1 + next(n for n, s in enumerate(piece.steps)
                             if n > len(piece.steps) // 2 and s.kind is Kind.INDIRECT_CALL)
            lost = range(first, first + self.OVERFLOW_STEPS)
            truth.notes["overflow"] = {"pid": piece.process.pid, "cpu": piece.cpu,
                                       "first_lost": piece.steps[first].address,
                                       "resumes_at": piece.steps[lost.stop].address}
        truth.ran(piece, piece.steps[:lost.start] + piece.steps[lost.stop:])
        for n, step in enumerate(piece.steps):
            if n in lost:
                self.lose(step, last=n == lost[-1])
                continue
            if len(self.data) - self.synced >= self.SYNC_BYTES:
                self.synchronize(step.address)
            self.execute(step)
        if step.kind is not Kind.SYSCALL:
            self.charge(step)
            self.ip(self.FUP, step.target)
            self.packet(self.DISABLE)
        self.data += bytes(-len(self.data) % 16)

    def execute(self, step: Step) -> None:
        self.wait(step.cycles)
        self.uncharged += step.cycles
        compressed = step.kind is Kind.RETURN and bool(self.returns) and self.returns.pop() == step.target
        if step.kind in CALLS:
            self.returns.append(step.after)
        if compressed or step.kind is Kind.CONDITIONAL:
            if self.bits == 1:  # a TNT packet has the time of its first branch
                self.charge(step)
                self.packet()
            self.bits = self.bits << 1 | step.taken
            if self.bits >= 1 << 6:
                self.flush()
        elif step.kind in INDIRECT:
            self.charge(step)
            self.ip(self.TIP, step.target)
        elif step.kind is Kind.SYSCALL:
            self.charge(step)
            self.packet(self.DISABLE)
            if step is not self.piece.steps[-1]:
                self.wait(SYSCALL_CYCLES)
                self.ip(self.ENABLE, step.target)

    def lose(self, step: Step, last: bool) -> None:
        self.truth.add(self.piece, step, lost_instructions=1)
        self.now += step.cycles + SYSCALL_CYCLES * (step.kind is Kind.SYSCALL)
        if last:
            self.counted, self.last_ip = self.now, None  # the gap's cycles are lost too; the next MTC restores time
            self.returns.clear()
            self.packet(0x02, 0xF3)
            self.ip(self.FUP, step.target)

    def charge(self, step: Step) -> None:
        if self.truth.timed:
            self.truth.add(self.piece, step, packet_cycles=self.uncharged)
        self.uncharged = 0

    def flush(self) -> None:
        if self.bits > 1:
            self.put(self.bits << 1)
        self.bits = 1

    def packet(self, *values: int) -> None:
        self.flush()
        if self.truth.timed and (cycles := self.now - self.counted):
            self.put((cycles & 31) << 3 | (cycles > 31) << 2 | 3)
            if cycles > 31:  # here the lowest bit says that more follow
                self.put(*(byte << 1 & 0xFF | byte >> 7 for byte in septets(cycles >> 5)))
            self.counted = self.now
        self.put(*values)

    def ip(self, header: int, address: int) -> None:
        size = 6 if self.last_ip is None else 2 if address ^ self.last_ip < 1 << 16 else 4
        self.packet(header | size << 4, *little(address, size))
        self.last_ip = address

    def wait(self, cycles: int) -> None:
        period, end = TICK << self.MTC_SHIFT, self.now + cycles
        if self.truth.timed:
            for self.now in range(self.now - self.now % period + period, end + 1, period):
                self.packet(0x59, self.now // period & 0xFF)
        self.now = end

    def synchronize(self, address: int | None) -> None:
        self.packet(*b"\x02\x82" * 8)
        self.synced, self.last_ip = len(self.data), 0
        self.returns.clear()
        if address is not None:
            self.put(0x99, 0x20, 0x99, 0x01)  # no transaction, 64-bit mode
            self.ip(self.FUP, address)
        if self.truth.timed:
            self.stamp(lambda time: b"\x19" + little(time, 7))
            self.put(0x02, 0x73, *little(self.now // TICK, 2), 0, *little(self.now % TICK, 2))
        self.put(0x02, 0x03, self.RATIO, 0, 0x02, 0x23)

"""Wraps traces as the kernel and `perf record` would."""
import struct
from pathlib import Path
from typing import Callable, NamedTuple

from traces.schedule import REPLAY, START, SWITCH_CYCLES, Slice, TICK, TIME_ZERO, little
from traces.workload import HOME, Process

IP, TID, TIME, ADDR, CPU, PERIOD, WEIGHT, DATA_SRC, IDENTIFIER, PHYS_ADDR = (1 << n for n in (0, 1, 2, 3, 7, 8, 14,
                                                                                              15, 16, 19))
COMM, EXIT, FORK, MMAP2, AUX, ITRACE_START, SWITCH, SWITCH_CPU_WIDE, AUX_OUTPUT_HW_ID = 3, 4, 7, 10, 11, 12, 14, 15, 21
FINISHED_ROUND, ID_INDEX, AUXTRACE_INFO, AUXTRACE, THREAD_MAP, CPU_MAP, TIME_CONV = 68, 69, 70, 71, 73, 74, 79
FINISHED_INIT = 82
ATTR_BITS = {"disabled": 0, "inherit": 1, "exclude_kernel": 5, "exclude_hv": 6, "mmap": 8, "comm": 9,
             "enable_on_exec": 12,
             "task": 13, "mmap_data": 17, "sample_id_all": 18, "mmap2": 23, "comm_exec": 24, "context_switch": 26}
ON_EXEC = "disabled enable_on_exec"
TRACKING = ON_EXEC + " mmap comm task mmap2 comm_exec"
MISC_USER, MISC_13 = 2, 1 << 13  # bit 13 means exec, data mapping or switching out, by record type
PMU_TYPE, CPU_COUNT, PARENT_PID = 8, 4, 4000


class Event(NamedTuple):
    name: str
    flags: str
    type: int = 1  # by default the software event that counts nothing
    config: int = 9
    sample_type: int = 0
    period: int = 1
    config3: int = 0


def words(*values: int) -> bytes:
    return b"".join(little(value, 8) for value in values)


def padded(text: str, unit: int = 8) -> bytes:
    return text.encode() + bytes(unit - len(text) % unit)


def string(text: str) -> bytes:
    return little(len(padded(text, 64)), 4) + padded(text, 64)


def record(kind: int, body: bytes = b"", misc: int = 0) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


class Capture:
    """Plays the kernel, which fills a ring per CPU (or one per thread), and perf, which drains them.

    events[0] is the trace, events[1] tracks processes, and the last event may report context switches.
    CPUs without a trace are offline, so ring n is not CPU n. With `every_cpu` they are online but left
    out by -C, for which perf 6.12 still opens a ring; its CoreSight decoder relies on that.
    """

    def __init__(self, arch: str, version: str, events: list[Event], info: bytes, slices: list[Slice],
                 per_cpu: bool, every_cpu: bool = False, hardware_ids: dict[int, int] | None = None) -> None:
        self.arch, self.version, self.events, self.slices, self.per_cpu = arch, version, events, slices, per_cpu
        self.hardware_ids, self.processes = hardware_ids, list(dict.fromkeys(s.process for s in slices))
        self.traced = sorted({s.cpu for s in slices}) if per_cpu else [-1]
        self.rings, self.cpu_wide = list(range(CPU_COUNT)) if every_cpu else self.traced, every_cpu or len(events) > 2
        self.ids = [{ring: 100 + 10 * n + ring for ring, cpu in enumerate(self.rings) if n or cpu in self.traced}
                    for n in range(len(events))]
        self.sample_type = IP | TID | IDENTIFIER | (TIME | CPU) * per_cpu
        self.pending, self.trace = [bytearray() for _ in self.rings], [bytearray() for _ in self.rings]
        self.drained, self.data = [0] * len(self.rings), bytearray()
        self.index: list[int] = []
        self.modern, pid = not version.startswith("4."), self.processes[0].pid

        clock = (31, 1 << 30, TIME_ZERO) if arch == "x86_64" else (21, 40 << 21, TIME_ZERO)
        wrap = (0, 0, 1) if arch == "x86_64" else (START // TICK - 1000, (1 << 56) - 1, 0x101)
        if self.modern:
            entries = [(number, ring, self.rings[ring], pid) for ids in self.ids for ring, number in ids.items()]
            self.data += record(TIME_CONV, words(*clock, *wrap)) + record(ID_INDEX,
                                                                          words(len(entries), *sum(entries, ())))
        self.data += record(AUXTRACE_INFO, info)
        if self.modern:
            cpus = struct.pack(f"<HH{len(self.rings)}h", 0, len(self.rings), *self.rings)
            self.data += record(THREAD_MAP, words(1, pid, 0, 0)) + record(CPU_MAP, cpus + bytes(-len(cpus) % 8))
        self.data += record(COMM, struct.pack("<II", pid, pid) + padded("perf-exec") + bytes(32 if per_cpu else 16))
        self.data += record(FINISHED_INIT) * self.modern

    def ring(self, piece: Slice) -> int:
        return self.rings.index(piece.cpu) if self.per_cpu else 0

    def emit(self, event: int, piece: Slice, time: int, kind: int, body: bytes = b"", misc: int = 0,
             pid: int | None = None) -> None:
        pid, ring = piece.process.pid if pid is None else pid, self.ring(piece)
        trailer = struct.pack("<II", pid, pid) + words(time // 2 + TIME_ZERO, piece.cpu) * self.per_cpu
        self.pending[ring] += record(kind, body + trailer + words(self.ids[event][ring]), misc)

    def task(self, kind: int, piece: Slice, time: int, process: Process) -> None:
        parent = PARENT_PID if process is self.processes[0] else self.processes[0].pid
        body = struct.pack("<4IQ", process.pid, parent, process.pid, parent, time // 2 + TIME_ZERO)
        self.emit(1, piece, time, kind, body)

    def launch(self, piece: Slice) -> None:
        """The first process forks the other; then each executes its program."""
        process, time = piece.process, piece.start - 90
        who = struct.pack("<II", process.pid, process.pid)
        for child in self.processes[1:] if process is self.processes[0] else []:
            self.task(FORK, piece, START, child)
        self.emit(1, piece, time, COMM, who + padded(process.name), MISC_13)
        for start, size, offset, protection, path in process.maps:
            if protection & 4 or "mmap_data" in self.events[1].flags:
                device = struct.pack("<IIQQ", 8, 1, process.pid, 0) if path[0] == "/" else bytes(24)
                body = who + words(start, size, offset) + device + struct.pack("<II", protection, 2) + padded(path)
                self.emit(1, piece, time + 10, MMAP2, body, MISC_USER | MISC_13 * (not protection & 4))

    def switch(self, piece: Slice, time: int, old: int, new: int) -> None:
        for pid, other, misc, at in ((old, new, MISC_13, time), (new, old, 0, time + 100)):
            if self.cpu_wide:
                self.emit(-1, piece, at, SWITCH_CPU_WIDE, struct.pack("<II", other, other), misc, pid)
            elif pid and "context_switch" in self.events[1].flags:
                self.emit(1, piece, at, SWITCH, b"", misc, pid)

    def drain(self, time: int) -> None:
        for ring, cpu in enumerate(self.rings):
            self.data += self.pending[ring]
            if raw := self.trace[ring]:
                self.index.append(len(self.data))
                body = struct.pack("<QQQIiiI", len(raw), self.drained[ring], time + ring, ring, self.processes[0].pid,
                                   cpu, 0)
                self.data += record(AUXTRACE, body) + raw
                self.drained[ring] += len(raw)
            self.pending[ring], self.trace[ring] = bytearray(), bytearray()
        self.data += record(FINISHED_ROUND)

    def play(self, repeat: int, fragments: Callable[[int], dict[Slice, bytes]]) -> None:
        """A repeat replays the same processes from their first instruction, without a new exec."""
        edges = sorted([(s.start, False, s) for s in self.slices] + [(s.end, True, s) for s in self.slices],
                       key=lambda e: e[0])
        first, last = {s.process: s for s in reversed(self.slices)}, {s.process: s for s in self.slices}
        started, stops = set(), 0
        for turn in range(repeat):
            traces = fragments(turn * REPLAY)
            for time, ending, piece in edges:
                time, pid, ring = time + turn * REPLAY, piece.process.pid, self.ring(piece)
                if not ending:
                    if turn == 0 and piece is first[piece.process]:
                        self.launch(piece)
                    elif not piece.previous:
                        self.switch(piece, time - 200, 0, pid)
                    if (pid, ring) not in started:
                        started.add((pid, ring))
                        self.emit(0, piece, time - 60, ITRACE_START, struct.pack("<II", pid, pid))
                        if self.hardware_ids:  # version 0.1, with the id of the sink
                            self.emit(0, piece, time - 50, AUX_OUTPUT_HW_ID,
                                      words(1 << 56 | 0x5EED << 8 | self.hardware_ids[piece.cpu]))
                    continue
                if raw := traces.get(piece):
                    self.emit(0, piece, time + 100, AUX, words(self.drained[ring] + len(self.trace[ring]), len(raw), 0))
                    self.trace[ring] += raw
                if turn == repeat - 1 and piece is last[piece.process]:
                    self.task(EXIT, piece, time + 150, piece.process)
                self.switch(piece, time + 200, pid, piece.following)
                stops += 1
                if stops % 2 == 0 or stops == repeat * len(self.slices):
                    self.drain(time + SWITCH_CYCLES)

    def attr(self, event: Event) -> bytes:
        names = f"{event.flags} exclude_kernel exclude_hv sample_id_all {'inherit' * self.per_cpu}".split()
        size = 112 if not self.modern else 136 if self.events[0].config3 else 128  # perf refuses sizes beyond its own
        head = struct.pack("<II", event.type, size) + words(event.config, event.period,
                                                            self.sample_type | event.sample_type, 4,
                                                            sum(1 << ATTR_BITS[name] for name in names))
        return (head.ljust(128, b"\0") + words(event.config3))[:size]

    def save(self, path: Path) -> None:
        attrs, id_lists = [self.attr(event) for event in self.events], [words(*ids.values()) for ids in self.ids]
        table, attrs_at = b"", 104
        for attr, ids in zip(attrs, id_lists):
            table, attrs_at = table + attr + words(attrs_at, len(ids)), attrs_at + len(ids)
        data_at, trace = attrs_at + len(table), self.events[0].name
        scope = ["-C", ",".join(map(str, self.traced))] if self.rings != self.traced else []
        scope += ["--per-thread"] * (not self.per_cpu)
        command = ["perf", "record", "-e", trace, *scope, "--", f"{HOME}/{self.processes[0].name}"]
        features = {
            2: b"".join(record(0, struct.pack("<i20sI", -1, p.build_id, 20) + padded(f"{HOME}/{p.name}", 64),
                               MISC_USER | 1 << 15)
                        for p in self.processes),
            3: string("example"), 4: string(self.version), 5: string(self.version), 6: string(self.arch),
            7: struct.pack("<II", CPU_COUNT, len(self.rings) if self.per_cpu else CPU_COUNT),
            9: string("GenuineIntel-6-85-4" if self.arch == "x86_64" else "0x00000000413fd0c1"),  # Neoverse N1
            10: words(16 << 20),
            11: little(len(command), 4) + b"".join(map(string, command)),
            12: struct.pack("<II", len(attrs), len(attrs[0])) + b"".join(
                attr + little(len(ids) // 8, 4) + string(event.name) + ids
                for attr, ids, event in zip(attrs, id_lists, self.events)),
            16: struct.pack("<II", 2, 1) + string("software") + little(PMU_TYPE, 4) + string(trace.partition("/")[0]),
            18: words(len(self.index)) + b"".join(words(data_at + at, 48) for at in self.index),
        }
        head = b"PERFILE2" + words(104, len(table) // len(attrs), attrs_at, len(table), data_at, len(self.data), 0, 0)
        head += little(sum(1 << n for n in features), 32) + b"".join(id_lists) + table
        sections, at = b"", data_at + len(self.data) + 16 * len(features)
        for body in features.values():
            sections, at = sections + words(at, len(body)), at + len(body)
        with path.open("wb") as file:
            file.writelines([head, self.data, sections, *features.values()])

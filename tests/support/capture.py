"""Writes perf.data in either byte order. It shares no code with pdconv, so it can judge it."""
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional, Sequence, Union

(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER,
 STACK_USER, WEIGHT, DATA_SRC, IDENTIFIER, TRANSACTION, REGS_INTR, PHYS_ADDR, AUX, CGROUP,
 DATA_PAGE_SIZE, CODE_PAGE_SIZE, WEIGHT_STRUCT) = (1 << bit for bit in range(25))
BASIC = IP | TID | TIME | CPU | PERIOD
KERNEL, USER, HYPERVISOR, GUEST_KERNEL, GUEST_USER = range(1, 6)
CONTEXT_KERNEL, CONTEXT_USER = 2**64 - 128, 2**64 - 512

# Bitfields, as (position, width) from the least significant bit.
INHERIT, FREQ, PRECISE_IP, SAMPLE_ID_ALL = (1, 1), (10, 1), (15, 2), (18, 1)
MISPREDICTED, PREDICTED, CYCLES, BRANCH_TYPE = (0, 1), (1, 1), (4, 16), (20, 4)

Bitfields = dict[tuple[int, int], int]
Text = Union[str, bytes]


def padded(text: Text, unit: int = 8) -> bytes:
    data = text.encode() if isinstance(text, str) else text
    return data + bytes(unit - len(data) % unit)


@dataclass
class Event:
    name: str = "cycles"
    sample_type: int = BASIC
    type: int = 0
    config: int = 0
    period: int = 1000
    read_format: int = 0
    flags: Bitfields = field(default_factory=lambda: {SAMPLE_ID_ALL: 1})
    branch_sample_type: int = 0
    regs_user: int = 0
    regs_intr: int = 0
    ids: Sequence[int] = ()


class Capture:
    """Add records in file order, then save it as a file or a pipe."""

    def __init__(self, order: str = "<", *events: Event, arch: str = "x86_64", attr_size: int = 128):
        self.order = order
        self.events = list(events) or [Event()]
        self.attr_size = attr_size
        self.records: list[bytes] = []
        self.features = {3: self.string("elsewhere"), 4: self.string("1.0"), 6: self.string(arch)}

    def pack(self, layout: str, *values: Union[int, bytes, float]) -> bytes:
        return struct.pack(self.order + layout, *values)

    def words(self, *values: int) -> bytes:
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text: Text) -> bytes:
        return self.pack("I", len(padded(text, 64))) + padded(text, 64)

    def bitfields(self, fields: Bitfields) -> int:
        return sum(value << (at if self.order == "<" else 64 - at - width)
                   for (at, width), value in fields.items())

    def attr(self, event: Event) -> bytes:
        known = self.pack("IIQQQQQ24xQQ8xQ", event.type, self.attr_size, event.config, event.period,
                          event.sample_type, event.read_format, self.bitfields(event.flags),
                          event.branch_sample_type, event.regs_user, event.regs_intr)
        return known.ljust(self.attr_size, b"\0")[:self.attr_size]

    def framed(self, kind: int, body: bytes = b"", misc: int = 0) -> bytes:
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def record(self, kind: int, body: bytes = b"", misc: int = 0) -> None:
        self.records.append(self.framed(kind, body, misc))

    def kernel_record(self, kind: int, body: bytes, misc: int = 0, time: int = 0) -> None:
        event = self.events[0]
        parts = {TID: bytes(8), TIME: self.words(time), ID: bytes(8), STREAM_ID: bytes(8), CPU: bytes(8),
                 IDENTIFIER: bytes(8)} if event.flags.get(SAMPLE_ID_ALL) else {}
        self.record(kind, body + b"".join(v for bit, v in parts.items() if event.sample_type & bit), misc)

    def sample(self, time: int, ip: int = 0x1000, pid: int = 1, tid: Optional[int] = None, cpu: int = 0,
               period: int = 1, mode: int = USER, addr: int = 0, event: int = 0, rest: bytes = b"") -> None:
        """@rest is every field that follows the period."""
        chosen = self.events[event]
        event_id = self.words(chosen.ids[0] if chosen.ids else 0)
        task = self.pack("ii", pid, pid if tid is None else tid)
        parts = {IDENTIFIER: event_id, IP: self.words(ip), TID: task,
                 TIME: self.words(time), ADDR: self.words(addr), ID: event_id, STREAM_ID: event_id,
                 CPU: self.pack("iI", cpu, 0), PERIOD: self.words(period)}
        self.record(9, b"".join(v for bit, v in parts.items() if chosen.sample_type & bit) + rest, mode)

    def callchain(self, *addresses: int) -> bytes:
        return self.words(len(addresses), *addresses)

    def comm(self, name: Text, pid: int = 1, tid: Optional[int] = None, time: int = 0,
             is_exec: bool = False) -> None:
        body = self.pack("ii", pid, pid if tid is None else tid) + padded(name)
        self.kernel_record(3, body, is_exec << 13, time)

    def mmap(self, path: Text, start: int, length: int, offset: int = 0, pid: int = 1, time: int = 0,
             misc: int = USER) -> None:
        self.kernel_record(1, self.pack("iiQQQ", pid, pid, start, length, offset) + padded(path), misc, time)

    def fork(self, pid: int, parent: int, tid: Optional[int] = None, time: int = 0, misc: int = 0) -> None:
        self.kernel_record(7, self.pack("iiiiQ", pid, parent, tid or pid, parent, time), misc, time)

    def round(self) -> None:
        self.record(68)

    def build_id(self, path: Text, digits: str, mode: int = USER) -> None:
        build_id = bytes.fromhex(digits)
        body = self.pack("i20sB3x", -1, build_id, len(build_id)) + padded(path, 64)
        self.features[2] = self.features.get(2, b"") + self.framed(0, body, mode | 1 << 15)

    def all_features(self) -> list[tuple[int, bytes]]:
        described = self.pack("II", len(self.events), self.attr_size) + b"".join(
            self.attr(e) + self.pack("I", len(e.ids)) + self.string(e.name) + self.words(*e.ids)
            for e in self.events)
        return sorted({12: described, **self.features}.items())

    def magic(self) -> bytes:
        return self.words(int.from_bytes(b"PERFILE2", "little"))

    def file_bytes(self) -> bytes:
        ids, attrs = b"", b""
        for event in self.events:
            attrs += self.attr(event) + self.words(104 + len(ids), 8 * len(event.ids))
            ids += self.words(*event.ids)
        data, features = b"".join(self.records), self.all_features()
        data_at = 104 + len(ids) + len(attrs)
        table, contents = b"", b""
        for _, content in features:
            table += self.words(data_at + len(data) + 16 * len(features) + len(contents), len(content))
            contents += content
        bitmap = sum(1 << number for number, _ in features)
        header = self.words(104, self.attr_size + 16, 104 + len(ids), len(attrs), data_at, len(data), 0, 0,
                            *(bitmap >> 64 * word & 2**64 - 1 for word in range(4)))
        return self.magic() + header + ids + attrs + data + table + contents

    def pipe_bytes(self) -> bytes:
        attrs = [self.framed(64, self.attr(event) + self.words(*event.ids)) for event in self.events]
        features = [self.framed(80, self.words(number) + content) for number, content in self.all_features()]
        return b"".join([self.magic(), self.words(16), *attrs, *features, *self.records])

    def save(self, name: str = "capture.data", as_pipe: bool = False) -> Path:
        path, data = Path(name), self.pipe_bytes() if as_pipe else self.file_bytes()
        if not path.is_file() or path.read_bytes() != data:  # its date shows in outputs that tests compare
            path.write_bytes(data)
        return path

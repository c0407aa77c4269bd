"""Writes jitdump files in either byte order, and captures of processes that have one."""
import struct
from pathlib import Path
from typing import Sequence

from support.capture import BASIC, SAMPLE_ID_ALL, Capture, Event

CODE, PID = 0x7f0000100000, 77
USE_CLOCKID, CLOCK_MONOTONIC = (25, 1), 1


class Jitdump:
    def __init__(self, order: str = "<", padding: int = 0, flags: int = 0, version: int = 1):
        self.order = order
        self.data = self.pack("6I2Q", 0x4A695444, version, 40, 62, padding, PID, 0, flags)

    def pack(self, layout: str, *values: int) -> bytes:
        return struct.pack(self.order + layout, *values)

    def record(self, kind: int, time: int, body: bytes = b"") -> None:
        self.data += self.pack("IIQ", kind, 16 + len(body), time) + body

    def load(self, time: int, name: str, start: int, size: int, index: int = 0) -> int:
        """Returns where in the file the code is."""
        self.record(0, time, self.pack("II4Q", PID, PID, start, start, size, index) + name.encode() + bytes(1 + size))
        return len(self.data) - size

    def move(self, time: int, old: int, new: int, size: int, index: int) -> None:
        self.record(1, time, self.pack("II5Q", PID, PID, new, old, new, size, index))

    def lines(self, start: int, entries: Sequence[tuple[int, int, bytes]]) -> None:
        self.record(2, 0, self.pack("QQ", start, len(entries)) + b"".join(
            self.pack("QII", address, line, 0) + file + b"\0" for address, line, file in entries))

    def unwinding(self, size: int, instructions: bytes) -> None:
        """For x86-64 code of @size bytes that starts with its return address on top of the stack."""
        common = self.pack("II", 20, 0) + b"\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01\0\0"
        code = -((size + 7 & ~7) + len(common) + 8)
        body = self.pack("IiIB", len(common) + 4, code, size, 0) + instructions
        frame = common + self.pack("I", len(body)) + body + bytes(4)
        self.record(4, 0, self.pack("3Q", len(frame) + 20, 20, 0) + frame + bytes(20))

    def save(self, name: str = f"root/tmp/jit-{PID}.dump") -> Path:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(self.data)
        return Path(name)


class MonotonicCapture(Capture):
    """As from perf record -k mono."""

    def attr(self, event: Event) -> bytes:
        attr = super().attr(event)
        return attr[:92] + self.pack("i", CLOCK_MONOTONIC) + attr[96:]


def jit_capture(order: str = "<", shares_clock: bool = True, marker_time: int = 1, sample_type: int = BASIC,
                regs_user: int = 0) -> Capture:
    event = Event(sample_type=sample_type, regs_user=regs_user, flags={SAMPLE_ID_ALL: 1, USE_CLOCKID: shares_clock})
    capture = (MonotonicCapture if shares_clock else Capture)(order, event)
    capture.mmap(f"/tmp/jit-{PID}.dump", 0x1000, 0x1000, pid=PID, time=marker_time)
    capture.mmap("//anon", CODE, 0x100000, CODE, pid=PID, time=marker_time)
    return capture

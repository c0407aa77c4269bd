"""Captures around trace bytes that a test writes itself, tiny programs for them, and the known traces."""
import gzip
import json
import os
import struct
from pathlib import Path
from typing import Any, Sequence

from support import capture as c
from support.capture import Capture, Event
from support.commands import TESTDATA, Argument, samples

PT, BTS, CORESIGHT, SPE = 1, 2, 3, 4
PMU = 8
TRUNCATED, OVERWRITE, COLLISION, RAW = 1, 2, 8, 0x100
EM_ARM, EM_X86_64, EM_AARCH64 = 40, 62, 183
TEXT = 0x401000  # where a program's code starts
TRACES = Path(os.environ.get("PDCONV_TRACES", TESTDATA / "traces"))  # 'make test-traces' has others


def known(name: str) -> list[Argument]:
    return [TRACES / f"{name}.data.gz", "--symfs", TRACES / "symfs"]


def truth(name: str) -> Any:
    return json.loads(gzip.decompress((TRACES / f"{name}.truth.json.gz").read_bytes()))


def write_elf(path: str, machine: int, functions: dict[str, str], address: int = TEXT, thumb: bool = False) -> None:
    """@functions follow one another from @address, which is at offset 0x1000. Their code is in hexadecimal."""
    code, names, symbols = b"", b"\0", bytes(24)
    for name, digits in functions.items():
        body = bytes.fromhex(digits)
        symbols += struct.pack("<IBBHQQ", len(names), 0x12, 0, 1, address + len(code) + thumb, len(body))
        code, names = code + body, names + name.encode() + b"\0"
    symbols_at = 0x1000 + len(code) + -len(code) % 8
    names += bytes(-len(names) % 8)
    sections = [(0, 0, 0, 0, 0, 0, 0), (1, 6, address, 0x1000, len(code), 0, 0),
                (2, 0, 0, symbols_at, len(symbols), 3, 24), (3, 0, 0, symbols_at + len(symbols), len(names), 0, 0)]
    head = b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack(
        "<HHIQQQI6H", 2, machine, 1, address, 64, symbols_at + len(symbols) + len(names), 0, 64, 56, 1, 64, 4, 3)
    head += struct.pack("<II6Q", 1, 5, 0x1000, address, address, len(code), len(code), 0x1000)
    table = b"".join(struct.pack("<II4QIIQQ", 0, *section[:6], 0, 1, section[6]) for section in sections)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes((head.ljust(0x1000, b"\0") + code).ljust(symbols_at, b"\0") + symbols + names + table)


class Traced(Capture):
    """Its clock is the trace's own. Process 1 has symfs/program mapped."""

    def __init__(self, kind: int, info: Sequence[int], config: int = 0, arch: str = "aarch64", *others: Event):
        super().__init__("<", Event("trace", c.IDENTIFIER | c.BASIC, PMU, config, 1, ids=[1]), *others, arch=arch)
        self.heads: dict[int, int] = {}
        self.record(79, self.words(0, 1, 0))
        self.record(70, self.pack("II", kind, 0) + self.words(*info))
        self.mmap("/program", TEXT, 0x1000, 0x1000)

    def task_record(self, kind: int, body: bytes, time: int, tid: int = 1, cpu: int = 0, misc: int = 0) -> None:
        self.record(kind, body + self.pack("iiQQQ", tid, tid, time, cpu, 1), misc)

    def buffer(self, trace: bytes, offset: int, cpu: int = 0, tid: int = 1) -> None:
        trace += bytes(-len(trace) % 8)
        self.records.append(self.framed(71, self.pack("QQQIiiI", len(trace), offset, 0, 0, tid, cpu, 0)) + trace)

    def run(self, trace: bytes, time: int = 10**6, cpu: int = 0, tid: int = 1, flags: int = 0) -> None:
        """One AUX record and its buffer."""
        head = self.heads.get(cpu, 0)
        self.task_record(11, self.words(head, len(trace), flags), time, tid, cpu)
        self.buffer(trace, head, cpu)
        self.heads[cpu] = head + len(trace)

    def arguments(self) -> list[Argument]:
        Path("symfs").mkdir(exist_ok=True)
        return [self.save(), "--symfs", "symfs"]


def blocks(*arguments: Argument) -> list[tuple[str, int]]:
    """The stack of each, outermost first, and its instructions."""
    return [(";".join(frame.get("symbol", "?") for frame in reversed(sample["callchain"])), sample["period"])
            for sample in samples(*arguments, "--event", "instructions")]


def branches(*arguments: Argument) -> list[tuple[int, int]]:
    """As offsets from TEXT, or -1 for an end that was not traced."""
    return [(max(int(sample["ip"], 16) - TEXT, -1), max(int(sample["addr"], 16) - TEXT, -1))
            for sample in samples(*arguments, "--itrace=b")]

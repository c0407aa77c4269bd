"""Takes a perf.data file apart. It shares no code with pdconv, so it can judge it."""
import os
import struct
from pathlib import Path
from typing import NamedTuple, Union

from support.commands import TESTDATA

SAMPLE, FINISHED_ROUND, AUXTRACE_INFO, AUXTRACE = 9, 68, 70, 71
HOSTNAME = 3


class Record(NamedTuple):
    offset: int
    kind: int
    body: bytes
    payload: bytes


class PerfFile:
    def __init__(self, path: Union[str, Path]):
        self.data = Path(path).read_bytes()
        self.order = {b"PERFILE2": "<", b"PERFFILE": "<", b"2ELIFREP": ">"}[self.data[:8]]
        is_pipe = self.unpack("Q", 8) == (16,)
        size, stride, attrs_at, attrs_size, data_at, data_size, _, _, *bitmap = (
            (104, 1, 0, 0, 16, len(self.data) - 16, *[0] * 6) if is_pipe else self.unpack("12Q", 8))
        assert size == 104
        self.attrs = [self.data[at:at + stride - 16] for at in range(attrs_at, attrs_at + attrs_size, stride)]
        self.records = self.split(data_at, data_at + data_size)
        self.features: dict[int, bytes] = {}
        for number in range(256):
            if bitmap[number // 64] >> number % 64 & 1:
                start, length = self.unpack("2Q", data_at + data_size + 16 * len(self.features))
                assert start + length <= len(self.data)
                self.features[number] = self.data[start:start + length]
        self.bitmap = set(self.features)
        if self.features.get(HOSTNAME, b"").endswith(b"PDCONVF2"):
            self.split_annex(self.features[HOSTNAME][:-8])

    def split_annex(self, section: bytes) -> None:
        at = len(section) - 8 - struct.unpack(self.order + "Q", section[-8:])[0]
        self.features[HOSTNAME] = section[:at]
        while at < len(section) - 8:
            number, length = struct.unpack_from(self.order + "2Q", section, at)
            self.features[number] = section[at + 16:at + 16 + length]
            at += 16 + length + -length % 8
        assert at == len(section) - 8

    def unpack(self, layout: str, offset: int) -> tuple[int, ...]:
        return struct.unpack_from(self.order + layout, self.data, offset)

    def split(self, at: int, end: int) -> list[Record]:
        records = []
        while at < end:
            kind, misc, size = self.unpack("IHH", at)
            size += misc << 16 if kind > 32768 else 0
            payload = self.unpack("Q", at + 8)[0] if kind == AUXTRACE and size == 48 else 0
            payload += self.unpack("I", at + 8)[0] if kind == 66 and size <= 16 else 0
            records.append(Record(at, kind, self.data[at + 8:at + size], self.data[at + size:at + size + payload]))
            at += size + payload
        assert at == end
        return records

    def of_kind(self, kind: int) -> list[Record]:
        return [record for record in self.records if record.kind == kind]


def real_captures() -> list[Path]:
    """Those in testdata, or else in the folder that PDCONV_CAPTURES names."""
    return sorted(Path(os.environ.get("PDCONV_CAPTURES") or TESTDATA).resolve().rglob("*.data"))


def short_name(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"

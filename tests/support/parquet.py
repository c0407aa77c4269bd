"""Reads Parquet, checking its sizes and statistics on the way, and says what JSON's samples become there."""
import ctypes
import itertools
import json
import struct
from dataclasses import dataclass
from typing import Any, Iterator

from support.commands import Argument, pdconv

Struct = dict[int, Any]
Row = dict[str, Any]
BOOLEAN, INT64, DOUBLE, BYTE_ARRAY = 0, 2, 5, 6
PLAIN, DELTA, DICTIONARY = 0, 5, 8
UTF8, MAP, LIST, UINT_64 = 0, 1, 3, 14
ZSTD = ctypes.CDLL("libzstd.so.1")
ADDRESSES = {"ip", "offset", "addr", "phys_addr", "transaction", "from", "to", "counters"}


class Cursor:
    def __init__(self, data: bytes, at: int = 0):
        self.data, self.at = data, at

    def take(self, size: int) -> bytes:
        self.at += size
        assert self.at <= len(self.data)
        return self.data[self.at - size:self.at]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def varint(self) -> int:
        byte = self.number(1)
        return byte if byte < 128 else byte - 128 + (self.varint() << 7)

    def zigzag(self) -> int:
        number = self.varint()
        return number >> 1 ^ -(number & 1)

    def thrift(self, kind: int = 12) -> Any:
        if kind in (1, 2):
            return kind == 1
        if kind in (3, 5, 6):
            return self.number(1) if kind == 3 else self.zigzag()
        if kind == 8:
            return self.take(self.varint())
        if kind == 9:
            head = self.number(1)
            return [self.thrift(head & 15) for _ in range(self.varint() if head >> 4 == 15 else head >> 4)]
        assert kind == 12
        fields, last = {}, 0
        while head := self.number(1):
            assert head >> 4
            last += head >> 4
            fields[last] = self.thrift(head & 15)
        return fields

    def packed(self, count: int, width: int) -> list[int]:
        groups = [self.number(width) for _ in range((count + 7) // 8)]
        return [group >> i * width & (1 << width) - 1 for group in groups for i in range(8)]

    def hybrid(self, count: int, width: int) -> list[int]:
        values: list[int] = []
        while len(values) < count:
            head = self.varint()
            values += self.packed(head // 2 * 8, width) if head & 1 else [self.number((width + 7) // 8)] * (head // 2)
        assert len(values) < count + 8 and self.at == len(self.data)
        return values[:count]

    def levels(self, count: int, greatest: int) -> list[int]:
        return Cursor(self.take(self.number(4))).hybrid(count, greatest.bit_length()) if greatest else [0] * count

    def deltas(self) -> list[int]:
        block, miniblocks, count, values = self.varint(), self.varint(), self.varint(), [self.zigzag()]
        while len(values) < count:
            least = self.zigzag()
            for width in self.take(miniblocks):
                for excess in self.packed(block // miniblocks, width) if len(values) < count else []:
                    values.append(values[-1] + least + excess)
        return [value % 2**64 for value in values[:count]]


@dataclass
class Node:
    element: Struct
    children: list["Node"]

    @property
    def name(self) -> str:
        return str(self.element[4].decode())

    @property
    def type(self) -> Any:
        if self.element.get(6) == LIST:
            return [{member.name: member.type for member in self.children[0].children[0].children}]
        if self.element.get(6) == MAP:
            return tuple(leaf.type for leaf in self.children[0].children)
        return {(BOOLEAN, None): "bool", (INT64, None): "int64", (INT64, UINT_64): "uint64", (DOUBLE, None): "double",
                (BYTE_ARRAY, None): "binary", (BYTE_ARRAY, UTF8): "string"}[self.element[1], self.element.get(6)]

    def value_of(self, data: bytes) -> Any:
        if self.element[1] == BYTE_ARRAY:
            return data.decode() if self.element.get(6) == UTF8 else data
        layout = {BOOLEAN: "?", DOUBLE: "<d", INT64: "<Q" if self.element.get(6) == UINT_64 else "<q"}
        return struct.unpack(layout[self.element[1]], data)[0]

    def plain(self, page: Cursor, count: int) -> list[Any]:
        if self.element[1] == BOOLEAN:
            return [bool(bit) for bit in page.packed(count, 1)[:count]]
        return [self.value_of(page.take(page.number(4) if self.element[1] == BYTE_ARRAY else 8)) for _ in range(count)]


def tree(elements: Iterator[Struct]) -> Node:
    element = next(elements)
    return Node(element, [tree(elements) for _ in range(element.get(5, 0))])


def unpacked(data: bytes, size: int) -> bytes:
    page = ctypes.create_string_buffer(size)
    assert ZSTD.ZSTD_decompress(page, ctypes.c_size_t(size), data, ctypes.c_size_t(len(data))) == size
    return page.raw


class Parquet:
    def __init__(self, data: bytes):
        assert data[:4] == data[-4:] == b"PAR1"
        self.data, self.cursor = data, Cursor(data, 4)
        footer_at = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
        footer = Cursor(data, footer_at).thrift()
        columns = tree(iter(footer[2])).children
        self.schema = {column.name: column.type for column in columns}
        self.metadata = {pair[1].decode(): json.loads(pair[2]) for pair in footer[5]}["pdconv"]
        self.group_sizes = [group[3] for group in footer[4]]
        self.encodings: dict[str, set[int]] = {}
        self.columns: dict[str, list[Any]] = {name: [] for name in self.schema}
        for group in footer[4]:
            chunks = (chunk[3] for chunk in group[1])
            for column in columns:
                cells = self.cells(column, chunks)
                assert len(cells) == group[3]
                self.columns[column.name] += cells
        assert self.cursor.at == footer_at and sum(self.group_sizes) == footer[3]

    @property
    def rows(self) -> list[Row]:
        return [without_nulls(dict(zip(self.columns, cells))) for cells in zip(*self.columns.values())]

    def slots(self, path: list[Node], chunk: Struct) -> list[tuple[int, int, Any]]:
        """Each slot's repetition level, definition level and value."""
        leaf, start, slots, dictionary, present, size = path[-1], self.cursor.at, [], [], [], 0
        defined = sum(node.element[3] > 0 for node in path)
        assert chunk[3] == [node.element[4] for node in path] and chunk[1] == leaf.element[1]
        assert start == chunk.get(11, chunk[9]) and chunk[4] == 6
        while self.cursor.at < start + chunk[7]:
            header_at, header = self.cursor.at, self.cursor.thrift()
            size += self.cursor.at - header_at + header[2]
            page = Cursor(unpacked(self.cursor.take(header[3]), header[2]))
            if header[1] == 2:
                dictionary = leaf.plain(page, header[7][1])
                assert len(set(dictionary)) == len(dictionary) and self.cursor.at == chunk[9]
                continue
            count, encoding = header[5][1], header[5][2]
            repetitions, definitions = page.levels(count, int(len(path) > 1)), page.levels(count, defined)
            if encoding == DICTIONARY:
                values = [dictionary[i] for i in page.hybrid(definitions.count(defined), page.number(1))]
            else:
                values = page.deltas() if encoding == DELTA else leaf.plain(page, definitions.count(defined))
            assert page.at == len(page.data) and encoding in chunk[2] and repetitions[0] == 0
            self.encodings.setdefault(path[0].name, set()).add(encoding)
            present += values
            rest = iter(values)
            slots += [(r, d, next(rest) if d == defined else None) for r, d in zip(repetitions, definitions)]
        assert (len(slots), size, len(slots) - len(present)) == (chunk[5], chunk[6], chunk[12][3])
        bounds = [min(present), max(present)] if present and leaf.type != "binary" else []
        if all(len(str(bound).encode()) <= 1024 for bound in bounds):
            assert [leaf.value_of(chunk[12][field]) for field in (6, 5) if field in chunk[12]] == bounds
        return slots

    def cells(self, column: Node, chunks: Iterator[Struct]) -> list[Any]:
        if not column.children:
            return [value for _, _, value in self.slots([column], next(chunks))]
        is_map = column.element[6] == MAP
        path = [column, *column.children, *([] if is_map else column.children[0].children)]
        names = [leaf.name for leaf in path[-1].children]
        rows: list[Any] = []
        for members in itertools.zip_longest(*[self.slots([*path, leaf], next(chunks)) for leaf in path[-1].children]):
            (repetition, level), = {(r, min(d, 2)) for r, d, _ in members}
            values = [value for _, _, value in members]
            if not repetition:
                rows.append([] if level else None)
            if level == 2:
                rows[-1].append(tuple(values) if is_map else dict(zip(names, values)))
        return [dict(row) if is_map and row is not None else row for row in rows]


def as_parquet(*arguments: Argument, status: int = 0) -> Parquet:
    return Parquet(pdconv(*arguments, "-f", "parquet", status=status).stdout)


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_nulls(member) for key, member in value.items() if member is not None}
    return [without_nulls(element) for element in value] if isinstance(value, list) else value


def typed(members: Row) -> Row:
    return {key: int(value, 16) if key in ADDRESSES else value for key, value in members.items()}


def row_of(sample: Row) -> Row:
    """A sample of JSON, as pdconv-exports(5) says that Parquet holds it. It lacks "elapsed"."""
    row = typed(sample)
    for key, value in sample.items():
        if key in ("callchain", "branches"):
            row[key] = [typed(element) for element in value]
        elif key in ("regs_user", "regs_intr"):
            row[key] = {name: int(digits, 16) for name, digits in value.items()}
        elif key == "fields":
            row[key] = {name: " ".join(map(str, field)) if isinstance(field, list) else str(field)
                        for name, field in value.items()}
        elif key == "data_src":
            row.update({label: text for label, text in value.items() if label not in ("raw", "region")},
                       data_src=int(value["raw"], 16))
        elif key == "raw":
            row[key] = bytes.fromhex(value)
    return row

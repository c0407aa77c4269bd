"""Light readers of pprof and xlsx, and perf's own totals to hold exports against."""
import csv
import gzip
import re
import zipfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, Iterator, Union
from xml.etree import ElementTree

from support.commands import TESTDATA, Argument, symbol_options

AWKWARD = TESTDATA / "made/awkward-names.data"
AWKWARD_NAMES = ["=1+1", "@SUM(A1)", 'a,b "c"', "line\nbreak", "café", "cut\ufffd", "</script><b>", "back\\slash"]
AWKWARD_PERIOD = 2**53 + 1
SHEET = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"

Cell = Union[str, float, None]


def bundled(name: str) -> list[Argument]:
    """A capture such as "s390x/group", with its symbols."""
    return [TESTDATA / f"{name}.data", *symbol_options(name.split("/")[0])]


def perf_rows(name: str) -> list[dict[str, str]]:
    with gzip.open(TESTDATA / f"{name}.expected.tsv.gz", "rt") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def perf_periods(name: str, *keys: str) -> Counter[tuple[str, ...]]:
    totals: Counter[tuple[str, ...]] = Counter()
    for row in perf_rows(name):
        totals[tuple(row[key] for key in keys)] += int(row["period"])
    return totals


def varint(data: Iterator[int]) -> int:
    """Raises StopIteration at the end."""
    byte = next(data)
    return byte if byte < 128 else byte - 128 + (varint(data) << 7)


def packed(data: bytes) -> list[int]:
    rest = iter(data)
    return [varint(rest) for byte in data if byte < 128]


def proto(data: bytes) -> defaultdict[int, list[Any]]:
    """The values of a protocol buffer's fields, by number."""
    fields: defaultdict[int, list[Any]] = defaultdict(list)
    rest = iter(data)
    for tag in rest:
        assert tag < 128 and tag & 7 in (0, 2)
        number = varint(rest)
        fields[tag >> 3].append(bytes([next(rest) for _ in range(number)]) if tag & 7 else number)
    return fields


def string_value(item: ElementTree.Element) -> str:
    return "".join(re.sub("_x([0-9A-Fa-f]{4})_", lambda escape: chr(int(escape[1], 16)), run)
                   for run in item.itertext())


def shared_strings(path: Union[str, Path]) -> list[str]:
    with zipfile.ZipFile(path) as book:
        return [string_value(item) for item in ElementTree.fromstring(book.read("xl/sharedStrings.xml"))]


def cell_value(cell: ElementTree.Element, strings: list[str]) -> Cell:
    assert cell.find(SHEET + "f") is None, "a formula"
    if cell.get("t") == "inlineStr":
        return string_value(cell)
    text = "".join(cell.itertext())
    return strings[int(text)] if cell.get("t") == "s" else float(text)


def row_values(row: ElementTree.Element, strings: list[str]) -> list[Cell]:
    values: list[Cell] = []
    for cell in row:
        column = 0
        for letter in cell.attrib["r"].rstrip("0123456789"):
            column = column * 26 + ord(letter) - ord("A") + 1
        values += [None] * (column - 1 - len(values))
        values.append(cell_value(cell, strings))
    return values


def sheet_names(path: Union[str, Path]) -> list[str]:
    with zipfile.ZipFile(path) as book:
        root = ElementTree.fromstring(book.read("xl/workbook.xml"))
    return [sheet.attrib["name"] for sheet in root.iter(SHEET + "sheet")]


def sheet_xml(path: Union[str, Path], name: str) -> bytes:
    with zipfile.ZipFile(path) as book:
        return book.read(f"xl/worksheets/sheet{sheet_names(path).index(name) + 1}.xml")


def sheet_rows(path: Union[str, Path], name: str) -> list[list[Cell]]:
    strings = shared_strings(path)
    return [row_values(row, strings) for row in ElementTree.fromstring(sheet_xml(path, name)).iter(SHEET + "row")]


def sheet_records(path: Union[str, Path], name: str) -> list[dict[Cell, Cell]]:
    """Rows by their header, without the empty cells."""
    head, *rows = sheet_rows(path, name)
    return [{key: value for key, value in zip(head, row) if value is not None} for row in rows]

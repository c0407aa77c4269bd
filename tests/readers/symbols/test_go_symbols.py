"""Stripped Go programs. make test-runtimes has some that Go itself built."""
import struct
from pathlib import Path

import pytest
from support.commands import as_csv, pdconv, tool
from support.go_table import MAGICS, go_table
from support.programs import BASE, capture_of, library, names, place, symbol_addresses

SOURCE = '__asm__(".text\\n code: .skip 512");'
FUNCTIONS = [("main.main", 0, 20), ("main.(*T).hot", 32, 100)]


def stripped_program(table, *more_sections):
    """Returns a capture with samples in both functions, and in the padding between them."""
    built = library(source=SOURCE)
    text, capture = symbol_addresses(built)["code"], capture_of(built, [])
    for time, offset in enumerate([0, 20, 131], 1):
        capture.sample(time, BASE + text + offset)
    options = []
    for number, (name, contents) in enumerate([table, *more_sections]):
        Path(f"section{number}").write_bytes(contents(text, capture.order))
        options += ["--add-section", f"{name}=section{number}"]
    tool("objcopy", "--strip-all", *options, built, place(built, "root/opt/app/libdemo.so"))
    return capture.save()


@pytest.mark.parametrize("word", "IQ")
@pytest.mark.parametrize("version", MAGICS)
def test_each_layout_of_the_table(version, word):
    capture = stripped_program((".gopclntab", lambda text, order: go_table(version, text, FUNCTIONS, order, word)))
    pdconv(capture, "--symfs", "root", "--embed-symbols", "-o", "embedded.data")
    assert [tuple(row.values()) for row in as_csv("embedded.data", "--fields", "symbol,symoff")] == [
        ("main.main", "0x0"), ("", ""), ("main.(*T).hot", "0x63")]


def test_the_start_of_the_code_may_be_only_in_the_module_data():
    table = (".gopclntab", lambda text, order: go_table("1.20", 0, FUNCTIONS, order))
    module = (".go.module", lambda text, order: struct.pack(order + "176xQ", text))
    assert names(stripped_program(table, module), "--symfs", "root") == ["main.main", None, "main.(*T).hot"]
    assert names(stripped_program(table), "--symfs", "root") == [None] * 3


def test_a_table_that_is_cut_short_keeps_its_first_functions():
    capture = stripped_program((".gopclntab", lambda text, order: go_table("1.20", text, FUNCTIONS, order)[:-9]))
    assert names(capture, "--symfs", "root") == ["main.main", None, None]

"""ELF files that hold nothing but call frame information, for machines that we have no compiler for."""
import struct
from dataclasses import dataclass
from typing import Sequence

CODE_START, FUNCTION_SIZE = 0x1000, 0x100


def uleb(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + uleb(number >> 7)


def sleb(number: int) -> bytes:
    return bytes([number & 127]) if -64 <= number < 64 else bytes([number & 127 | 128]) + sleb(number >> 7)


def cfa_is(register: int, offset: int) -> bytes:
    return b"\x0c" + uleb(register) + uleb(offset)


def cfa_is_expression(operations: bytes) -> bytes:
    return b"\x0f" + uleb(len(operations)) + operations


def saved_at(register: int, from_cfa: int) -> bytes:
    return b"\x11" + uleb(register) + sleb(from_cfa)


def saved_in(register: int, other: int) -> bytes:
    return b"\x09" + uleb(register) + uleb(other)


def undefined(register: int) -> bytes:
    return b"\x07" + uleb(register)


@dataclass
class Target:
    elf_machine: int
    order: str
    word_size: int
    return_column: int

    def words(self, *values: int) -> bytes:
        return struct.pack(f"{self.order}{len(values)}{'Q' if self.word_size == 8 else 'I'}", *values)

    def pack(self, layout: str, *values: int) -> bytes:
        """"W" is a word of the machine."""
        return struct.pack(self.order + layout.replace("W", "Q" if self.word_size == 8 else "I"), *values)

    def entry(self, link: int, body: bytes) -> bytes:
        body += bytes(-len(body) % 8)
        return self.pack("II", 4 + len(body), link) + body

    def eh_frame(self, functions: Sequence[bytes]) -> bytes:
        table = self.entry(0, b"\x01\x00\x01\x01" + bytes([self.return_column]))
        for index, rules in enumerate(functions):
            table += self.entry(len(table) + 4, self.words(CODE_START + index * FUNCTION_SIZE, FUNCTION_SIZE) + rules)
        return table + bytes(4)

    def elf(self, functions: Sequence[bytes]) -> bytes:
        """Function N lies at CODE_START + N * FUNCTION_SIZE, and has those rules throughout."""
        is_wide, table_at = self.word_size == 8, 2 * CODE_START
        table, names = self.eh_frame(functions), b"\0.text\0.eh_frame\0.shstrtab\0".ljust(36, b"\0")
        names_at = table_at + len(table)
        sections = [self.pack("IIWWWWIIWW", name, kind, flags, at if flags else 0, at, size, 0, 0, 1, 0)
                    for name, kind, flags, at, size in [(0, 0, 0, 0, 0), (1, 1, 6, CODE_START, CODE_START),
                                                        (7, 1, 2, table_at, len(table)),
                                                        (17, 3, 0, names_at, len(names))]]
        segment = (self.pack("II6Q", 1, 5, 0, 0, 0, names_at, names_at, 0x1000) if is_wide else
                   self.pack("8I", 1, 0, 0, 0, names_at, names_at, 5, 0x1000))
        header_size = 64 if is_wide else 52
        header = b"\x7fELF" + bytes([1 + is_wide, 1 + (self.order == ">"), 1]) + bytes(9) + self.pack(
            "HHIWWWI6H", 3, self.elf_machine, 1, 0, header_size, names_at + len(names), 0, header_size,
            len(segment), 1, len(sections[0]), len(sections), 3)
        return (header + segment).ljust(table_at, b"\0") + table + names + b"".join(sections)

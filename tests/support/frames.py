"""ELF files with call frame information and a little code, for machines that we have no compiler for."""
import struct
from dataclasses import dataclass
from typing import Mapping, Optional, Sequence

CODE_START, FUNCTION_SIZE, EXIDX_START = 0x1000, 0x100, 0x1c00


def start_of(function: int) -> int:
    return CODE_START + function * FUNCTION_SIZE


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

    def eh_frame(self, functions: Sequence[Optional[bytes]]) -> bytes:
        table = self.entry(0, b"\x01\x00\x01\x01" + bytes([self.return_column]))
        for index, rules in enumerate(functions):
            if rules is not None:
                table += self.entry(len(table) + 4, self.words(start_of(index), FUNCTION_SIZE) + rules)
        return table + bytes(4)

    def symbols(self, count: int, thumb_bit: int) -> bytes:
        """Function N is called "fN"; its name is at 1 + 3 * N."""
        global_function, text = 0x12, 1
        return bytes(8 + 2 * self.word_size) + b"".join(
            self.pack("IBBHQQ", 1 + 3 * n, global_function, 0, text, start_of(n), FUNCTION_SIZE) if self.word_size == 8
            else self.pack("IIIBBH", 1 + 3 * n, start_of(n) + thumb_bit, FUNCTION_SIZE, global_function, 0, text)
            for n in range(count))

    def exidx(self, entries: Sequence[Sequence[int]]) -> bytes:
        """The table, and behind it the words of each entry that has several."""
        table, extab = b"", b""
        for function, words in enumerate(entries):
            table += self.words((start_of(function) - EXIDX_START - len(table)) % 2**31)
            table += self.words(words[0] if len(words) == 1 else 8 * len(entries) + len(extab) - len(table))
            extab += self.words(*words) if len(words) > 1 else b""
        return table + extab

    def segment(self, kind: int, start: int, size: int) -> bytes:
        return (self.pack("II6Q", kind, 5, start, start, 0, size, size, 4) if self.word_size == 8 else
                self.pack("8I", kind, start, start, 0, size, size, 5, 4))

    def elf(self, functions: Sequence[Optional[bytes]], code: Mapping[int, bytes] = {}, named: bool = False,
            thumb_bit: int = 0, exidx: Sequence[Sequence[int]] = (), plt: Optional[int] = None,
            entry: int = 0) -> bytes:
        """Function N lies at start_of(N), and has those rules throughout. @code goes by address."""
        content = bytearray(EXIDX_START) + self.exidx(exidx).ljust(0x400, b"\0")
        for address, instructions in code.items():
            content[address:address + len(instructions)] = instructions
        names, sections = b"\0", [self.pack("IIWWWWIIWW", *[0] * 10)]

        def add(name: str, kind: int, flags: int, at: int, size: int, link: int = 0, entry_size: int = 0) -> None:
            nonlocal names
            sections.append(self.pack("IIWWWWIIWW", len(names), kind, flags, at if flags else 0, at, size, link,
                                      bool(link), 1, entry_size))
            names += name.encode() + b"\0"

        def append(name: str, kind: int, flags: int, data: bytes, link: int = 0, entry_size: int = 0) -> None:
            add(name, kind, flags, len(content), len(data), link, entry_size)
            content.extend(data + bytes(-len(data) % 8))

        add(".text", 1, 6, CODE_START, EXIDX_START - CODE_START)
        if plt is not None:
            add(".plt", 1, 6, start_of(plt), FUNCTION_SIZE)
        append(".eh_frame", 1, 2, self.eh_frame(functions))
        if named:
            append(".symtab", 2, 0, self.symbols(len(functions), thumb_bit), len(sections) + 1, 8 + 2 * self.word_size)
            append(".strtab", 3, 0, b"\0" + b"".join(b"f%d\0" % n for n in range(len(functions))))
        append(".shstrtab", 3, 0, names + b".shstrtab\0")
        segments = [self.segment(1, 0, len(content))]
        segments += [self.segment(0x70000001, EXIDX_START, 8 * len(exidx))] if exidx else []
        header_size = 64 if self.word_size == 8 else 52
        header = b"\x7fELF" + bytes([self.word_size // 4, 1 + (self.order == ">"), 1]) + bytes(9) + self.pack(
            "HHIWWWI6H", 3, self.elf_machine, 1, entry, header_size, len(content), 0, header_size, len(segments[0]),
            len(segments), len(sections[0]), len(sections), len(sections) - 1) + b"".join(segments)
        return header + content[len(header):] + b"".join(sections)

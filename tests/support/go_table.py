"""Writes the table of functions that Go's linker leaves in a program, in each of its layouts."""
import struct
from typing import Sequence

MAGICS = {"1.2": 0xfffffffb, "1.16": 0xfffffffa, "1.18": 0xfffffff0, "1.20": 0xfffffff1}


def go_table(version: str, text: int, functions: Sequence[tuple[str, int, int]], order: str = "<",
             word: str = "Q") -> bytes:
    """Each function has a name, a start that counts from @text, and a size of less than 128."""
    def pack(layout: str, *values: int) -> bytes:
        return struct.pack(order + layout.replace("W", word), *values)

    is_first, has_offsets = version == "1.2", version in ("1.18", "1.20")
    entry, base = ("I", 0) if has_offsets else ("W", text)
    start = pack("IxxBB", MAGICS[version], 1, len(pack("W", 0)))
    header_size = len(start) + len(pack("W", 0)) * (1 if is_first else 8 if has_offsets else 7)
    index_size = len(pack(entry, 0)) * (2 * len(functions) + 1)
    # The first layout counts all offsets from the table's start, and the others from each part's.
    texts_at = header_size + index_size if is_first else 0
    texts, details, index = b"\0", b"", b""
    details_at = texts_at + 1 + sum(len(name) + 4 for name, _, _ in functions) if is_first else index_size
    for name, offset, size in functions:
        index += pack(2 * entry, base + offset, details_at + len(details))
        name_at = texts_at + len(texts)
        details += pack(entry + "I8xI", base + offset, name_at, name_at + len(name) + 1)
        texts += name.encode() + bytes([0, 2, size, 0])
    index += pack(entry, base + functions[-1][1] + 128)
    if is_first:
        return start + pack("W", len(functions)) + index + texts + details
    words = [len(functions), 0, *[text] * has_offsets, header_size, 0, 0, header_size, header_size + len(texts)]
    return start + pack("W" * len(words), *words) + texts + index + details

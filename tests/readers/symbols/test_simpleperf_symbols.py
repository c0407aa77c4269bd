import struct

import pytest
from support.capture import KERNEL, USER, Capture, padded
from support.commands import message, pdconv
from support.programs import names

FILE, FILE2 = 128, 132
KERNEL_FILE, MODULE_FILE, ELF_FILE, DEX_FILE = range(4)
TEXT, MODULE = 0xffffff8000000000, 0xffffff9000000000


def plain_entry(path, kind, address, offset, symbols):
    body = path.encode() + struct.pack("<xIQI", kind, address, len(symbols))
    body += b"".join(struct.pack("<QI", start, size) + name.encode() + b"\0" for start, size, name in symbols)
    return body + (bytes(4) if kind == DEX_FILE else b"" if offset is None else struct.pack("<Q", offset))


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(tag, value):
    if isinstance(value, int):
        return varint(tag << 3) + varint(value) if value else b""
    return varint(tag << 3 | 2) + varint(len(value)) + value


def message_entry(path, kind, address, offset, symbols):
    body = field(1, path.encode()) + field(2, kind) + field(3, address)
    body += b"".join(field(4, field(1, start) + field(2, size) + field(3, name.encode()))
                     for start, size, name in symbols)
    return body + (b"" if offset is None else field(6 if kind == ELF_FILE else 7, field(1, offset)))


def android():
    capture = Capture(arch="aarch64")
    capture.mmap("[kernel.kallsyms]", 0, 2**64 - 1, pid=-1, misc=KERNEL)
    capture.mmap("/vendor/wlan.ko", MODULE, 0x1000, pid=-1, misc=KERNEL)
    capture.sample(1, TEXT + 4, mode=KERNEL)
    capture.sample(2, MODULE + 4, mode=KERNEL)
    return capture


@pytest.mark.parametrize("feature, encode", [(FILE, plain_entry), (FILE2, message_entry)])
def test_each_kind_of_file_counts_addresses_its_own_way(feature, encode):
    capture = android()
    capture.mmap("/vendor/touch.ko", MODULE + 0x8000, 0x1000, pid=-1, misc=KERNEL)
    capture.mmap("/lib/new.so", 0x10000, 0x1000, 0x3000)
    capture.mmap("/lib/old.so", 0x20000, 0x2000, 0)
    capture.mmap("/lib/old.so", 0x30000, 0x1000, 0x2000)
    capture.mmap("/core.jar", 0x40000, 0x1000, 0x500)
    capture.kernel_record(10, capture.pack("iiQQQ24xII", 1, 1, 0x50000, 0x100, 0x7808, 0x4000, 0) + padded("jit:1-2"),
                          USER)
    capture.sample(3, MODULE + 0x8104, mode=KERNEL)
    for time, ip in enumerate([0x10014, 0x10030, 0x20014, 0x40014, 0x50014], 4):
        capture.sample(time, ip)
    entries = [encode(*entry) for entry in [
        ("[kernel.kallsyms]", KERNEL_FILE, 0, None, [(TEXT, 16, "schedule"), (MODULE, 16, "send [wlan]")]),
        ("/vendor/touch.ko", MODULE_FILE, 0x20, 0x100, [(0x20, 16, "tap")]),
        ("/lib/new.so", ELF_FILE, 0x4000, 0x3000, [(0x4010, 16, "_Z3newv")]),
        ("/lib/old.so", ELF_FILE, 0x7000, None, [(0x7010, 16, "old")]),
        ("/core.jar", DEX_FILE, 0, None, [(0x510, 16, "java.lang.Integer.intValue")]),
        ("jit:1-2", ELF_FILE, 0, 0, [(0x50010, 16, "Demo.run")])]]
    capture.features[feature] = b"".join(struct.pack("<I", len(entry)) + entry for entry in entries)
    expected = ["schedule", "send", "tap", "new", None, "old", "java.lang.Integer.intValue", "Demo.run"]
    assert names(capture.save()) == expected
    pdconv("capture.data", "--embed-symbols", "-o", "embedded.data")
    assert names("embedded.data") == expected

    capture.features[feature] = capture.features[feature][:-3]
    assert names(capture.save(), status=3) == expected[:-1] + [None]
    assert "simpleperf's symbols in it are damaged" in message("capture.data", status=3)


def test_the_kernel_symbol_record():
    capture = android()
    text = b"%x T schedule\n%x t send\t[wlan]\n" % (TEXT, MODULE)
    capture.records.insert(0, capture.framed(32769, struct.pack("<I", len(text)) + padded(text)))
    assert names(capture.save()) == ["schedule", "send"]

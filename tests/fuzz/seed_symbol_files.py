"""seed_symbol_files.py PARSER: writes seeds for a fuzzer of symbol files, and capture.data, which uses them."""
import sys
import zipfile
from pathlib import Path

from support.capture import BASIC, CALLCHAIN, REGS_USER, STACK_USER
from support.commands import tool
from support.go_table import MAGICS, go_table
from support.jitdump import CODE, PID, Jitdump, jit_capture
from support.programs import BASE, capture_of, library, symbol_addresses


def small_library() -> Path:
    return library("small.so", '__asm__(".text\\n code: .skip 256");', "-nostdlib", "-g0", "-Wl,-z,noseparate-code",
                   "-Wl,-z,norelro")


def jitdump() -> None:
    for order, name in ("<", "little"), (">", "big"):
        dump = Jitdump(order)
        dump.lines(CODE, [(CODE, 3, b"a.js"), (CODE + 8, 9, b"\xff")])
        dump.unwinding(0x20, bytes([0x44, 0x0e, 16]))
        dump.load(1, "first", CODE, 0x20, index=1)
        dump.move(3, CODE, CODE + 0x20, 0x20, index=1)
        dump.load(4, "second", CODE + 8, 0x10, index=2)
        dump.save(f"seeds/{name}")
    capture = jit_capture(sample_type=BASIC | CALLCHAIN | REGS_USER | STACK_USER, regs_user=0b111 << 6)
    for time in range(2, 8):
        ip = CODE + 6 * time
        capture.sample(time, ip, pid=PID, rest=capture.words(0, 2, 0, 0x7000, ip, 16, CODE + 4, CODE + 0x28, 16))
    capture.save()


def apk() -> None:
    built = small_library()
    for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
        with zipfile.ZipFile(f"seeds/{method}", "w", method) as archive:
            archive.write(built, "lib/a.so")
            archive.writestr("classes.dex", "dex")
    capture = capture_of(built, ["code"], "/tmp/a.apk!/lib/a.so", with_build_id=False)
    capture.mmap("/tmp/a.apk", 0x1000, 0x1000, 100)
    capture.sample(9, 0x1000 + symbol_addresses(built)["code"])
    capture.save()


def go() -> None:
    built = small_library()
    text, capture = symbol_addresses(built)["code"], capture_of(built, [], "/tmp/go", with_build_id=False)
    for version in MAGICS:
        Path("table").write_bytes(go_table(version, text, [("main.main", 0, 20), ("main.f", 32, 99)], capture.order))
        tool("objcopy", "--strip-all", "--add-section", ".gopclntab=table", "--add-section", ".go.module=table",
             built, f"seeds/{version}")
    for time in range(4):
        capture.sample(time, BASE + text + 16 * time)
    capture.save()


if __name__ == "__main__":
    {"jitdump": jitdump, "apk": apk, "go": go}[sys.argv[1]]()

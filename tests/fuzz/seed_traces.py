"""seed_traces.py PARSER PDCONV: writes short captures for the fuzzer of one kind of hardware trace."""
import shutil
import struct
import subprocess
import sys
from pathlib import Path

from support.hardware_traces import CORESIGHT, EM_ARM, PMU, RAW, TEXT, TRACES, Traced, write_elf
from traces.etm import frames

AUXTRACE, BUFFERS, BUFFER_SIZE = 71, 2, 768


def shorten(pipe: bytes) -> bytes:
    """The records up to the first few buffers, and the start of each of those."""
    kept, at, buffers = pipe[:16], 16, 0
    while at < len(pipe) and len(kept) < 7000:
        kind, _, size = struct.unpack_from("<IHH", pipe, at)
        record, at = pipe[at:at + size], at + size
        if kind == AUXTRACE:
            length = int.from_bytes(record[8:16], "little")
            trace, at, buffers = pipe[at:at + min(length, BUFFER_SIZE)], at + length, buffers + 1
            record = (record[:8] + struct.pack("<Q", len(trace)) + record[16:] + trace) * (buffers <= BUFFERS)
        kept += record
    return kept


def other_trace_units() -> None:
    write_elf("symfs/program", EM_ARM, {"main": "00f020e3000000ebfcffffea", "work": "0100001a00f020e31eff2fe1"})
    sync, address = bytes(5) + b"\x80", struct.pack("<I", TEXT)
    start = bytes(11) + b"\x80\x01\x00\x04\x82\x00\x08\x40\x00\x20"
    units = {
        "etmv3": (3, [0, 1, 0x344008f2, 0x410cf250], sync + b"\x08\x21" + address + b"\x90\x05\x84" * 9),
        "ptm": (3, [0, 1, 0x34c01ac2, 0x411cf312], sync + b"\x08" + address + b"\x21" + b"\x80\x82\x05" * 9),
        "ete": (5, [0, 1, 0x280006a1, 0x4100fff0, 0xc0001088, 0, 0xcc, 0x47705a13],
                start + b"\xf7\xf6\xf7\x95\x02" * 9),
        # It commits and cancels atoms, so OpenCSD's full decoder follows it.
        "speculating": (4, [0, 1, 0x28000ea1, 0x4100f442, 0x20001088, 8, 0xcc],
                        start + b"\xf7\xf6\xf7\x95\x02\x2d\x03\xf6\x2e\x01" * 9),
    }
    for name, (magic, registers, trace) in units.items():
        capture = Traced(CORESIGHT, [1, PMU << 32 | 1, 0, 0x1010101010101010 * magic, 0, len(registers), *registers],
                         0, "armv7l")
        capture.run(trace if name == "ete" else frames(((1, trace),)), flags=RAW * (name == "ete"))
        capture.save(f"seeds/{name}", as_pipe=True)


def main(parser: str, pdconv: str) -> None:
    shutil.copytree(TRACES / "symfs", "symfs", dirs_exist_ok=True)
    for path in TRACES.glob(f"{parser}*.data.gz"):
        pipe = subprocess.run([pdconv, path, "-q", "-f", "perf"], check=True, capture_output=True).stdout
        Path("seeds", path.stem).write_bytes(shorten(pipe))
    if parser == "etm":
        other_trace_units()


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Real ELF files, and constructed captures that hit chosen places in them."""
import re
import shutil
from pathlib import Path
from typing import Optional, Sequence

from support.capture import Capture
from support.commands import Argument, as_json, compile_program, samples, tool

BASE = 0x7f0000000000
SOURCE = """
int puts(const char *);
static __attribute__((noinline, used)) int hidden(int x) { return puts("a") + x; }
int exported(int x) { return hidden(x) + 1; }
"""


def library(name: str = "libdemo.so", source: str = SOURCE, *flags: str, compiler: str = "gcc") -> Path:
    return compile_program(name, source, "-shared", "-fPIC", "-g", "-Wl,--build-id", *flags, compiler=compiler)


def build_id(path: Path) -> str:
    return str(re.findall(r"Build ID: (\w+)", tool("readelf", "-n", path))[0])


def symbol_addresses(path: Path) -> dict[str, int]:
    rows = [line.split() for line in tool("readelf", "-sW", path).splitlines()]
    return {row[-1]: int(row[1], 16) for row in rows if len(row) > 7 and row[0][:-1].isdigit() and row[-2] != "UND"}


def segments(path: Path) -> list[tuple[int, int, int, int, bool]]:
    """Each has its offset, address, size in the file, size in memory, and whether it is code."""
    rows = [line.split() for line in tool("readelf", "-lW", path).splitlines() if " LOAD " in line]
    return [(int(r[1], 16), int(r[2], 16), int(r[4], 16), int(r[5], 16), "E" in "".join(r[6:-1])) for r in rows]


def map_code(capture: Capture, path: Path, recorded_path: str) -> None:
    for offset, address, size, _, is_code in segments(path):
        if is_code:
            lead = address % 4096
            capture.mmap(recorded_path, BASE + address - lead, (lead + size + 4095) & ~4095, offset - lead)


def host_capture() -> Capture:
    """For this host's architecture, but from another host."""
    return Capture("<" if tool("readelf", "-h", "/bin/sh").count("little endian") else ">",
                   arch=tool("uname", "-m").strip())


def capture_of(path: Path, names: Sequence[str] = ("exported", "hidden"), recorded_path: str = "/opt/app/libdemo.so",
               with_build_id: bool = True) -> Capture:
    """One sample in each of the named functions."""
    capture, addresses = host_capture(), symbol_addresses(path)
    map_code(capture, path, recorded_path)
    for time, name in enumerate(names, 1):
        capture.sample(time, BASE + addresses[name] + 2)
    if with_build_id:
        capture.build_id(recorded_path, build_id(path))
    return capture


def place(source: Path, destination: Argument) -> Path:
    path = Path(str(destination))
    path.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(source, path))


def names(*arguments: Argument, status: int = 0) -> list[Optional[str]]:
    return [sample.get("symbol") for sample in samples(*arguments, status=status)]


def statuses(*arguments: Argument) -> list[str]:
    return [entry["symbols"] for entry in as_json("info", *arguments)["summary"]["objects"]]

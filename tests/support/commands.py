"""Running pdconv, perf and the compiler."""
import csv
import io
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any, NoReturn, Union

import pytest

ROOT = Path(__file__).resolve().parents[2]
TESTDATA = ROOT / "testdata"
PDCONV = os.environ.get("PDCONV", str(ROOT / "build/pdconv"))
SANITIZED = bool(os.environ.get("PDCONV_SANITIZED"))
THOROUGH = bool(os.environ.get("PDCONV_THOROUGH"))

Argument = Union[str, int, Path]
Result = subprocess.CompletedProcess[bytes]


# The packages that pdconv has said, during this test, that it was built without.
lacking: set[str] = set()


def note_what_is_lacking(output: bytes) -> None:
    lacking.update(name.decode() for name in re.findall(rb"needs? a pdconv built with ([\w+.-]+)", output))


def pdconv(*arguments: Argument, status: int = 0, stdin: bytes = b"") -> Result:
    """Runs pdconv, and checks its exit status."""
    result = subprocess.run([PDCONV, *map(str, arguments)], input=stdin, capture_output=True, timeout=300)
    note_what_is_lacking(result.stderr)
    assert result.returncode == status, result.stderr.decode(errors="replace")
    return result


def message(*arguments: Argument, status: int = 2, stdin: bytes = b"") -> str:
    return pdconv(*arguments, status=status, stdin=stdin).stderr.decode()


def strict_json(text: bytes) -> Any:
    """Refuses invalid UTF-8, NaN and repeated keys, which Python would let through."""

    def refuse(constant: str) -> NoReturn:
        raise ValueError(constant)

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        assert len(dict(pairs)) == len(pairs)
        return dict(pairs)

    return json.loads(text.decode(), parse_constant=refuse, object_pairs_hook=unique)


def as_json(*arguments: Argument, status: int = 0, stdin: bytes = b"") -> Any:
    return strict_json(pdconv(*arguments, "-f", "json", status=status, stdin=stdin).stdout)


def samples(*arguments: Argument, status: int = 0, stdin: bytes = b"") -> list[Any]:
    output = pdconv(*arguments, "-f", "jsonl", status=status, stdin=stdin).stdout
    return [strict_json(line) for line in output.split(b"\n")[:-1]]


def as_csv(*arguments: Argument, status: int = 0, delimiter: str = ",") -> list[dict[str, str]]:
    text = pdconv(*arguments, "-f", "csv", status=status).stdout.decode()
    head, *rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    assert all(len(row) == len(head) for row in rows)
    return [dict(zip(head, row)) for row in rows]


def symbol_options(machine: str) -> list[Argument]:
    """For the captures in one folder of testdata."""
    options: list[Argument] = []
    for name in ("symfs", "kallsyms"):
        if (TESTDATA / machine / name).exists():
            options += [f"--{name}", TESTDATA / machine / name]
    return options


def tool(*arguments: Argument) -> str:
    """Runs another program, and skips the test if it is not installed."""
    if not shutil.which(str(arguments[0])):
        pytest.skip(f"{arguments[0]} is not installed")
    result = subprocess.run(list(map(str, arguments)), stdin=subprocess.DEVNULL, capture_output=True)
    assert result.returncode == 0, result.stderr.decode(errors="replace")
    return result.stdout.decode(errors="replace")


def need_perf() -> None:
    """Skips the test where perf is missing, or the kernel forbids it to record."""
    if not shutil.which("perf"):
        pytest.skip("perf is not installed")
    probe = subprocess.run("perf record -q -e cpu-clock -o - true".split(), capture_output=True)
    if probe.returncode:
        pytest.skip("perf cannot record here: " + probe.stderr.decode(errors="replace")[:200])


def compile_program(name: str, source: str, *flags: str, compiler: str = "gcc") -> Path:
    """Builds @source in the current folder. Skips the test if the linker that it asks for is not installed."""
    for linker in (flag.partition("=")[2] for flag in flags if flag.startswith("-fuse-ld=")):
        tool(f"ld.{linker}", "--version")
    path = Path(name + (".cc" if compiler.endswith("++") else ".c"))
    path.write_text(source)
    tool(compiler, path, "-o", name, *flags)
    return Path(name).resolve()

"""Seeded damage to real captures. Every command must end in time, with valid output or a message."""
import csv
import gzip
import io
import os
import random
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.commands import PDCONV, TESTDATA, THOROUGH, strict_json
from support.parquet import Parquet

CORPUS = Path(os.environ.get("PDCONV_CORPUS", TESTDATA))
LARGEST = 1_000_000 if THOROUGH else 100_000
CAPTURES = sorted(path for path in CORPUS.rglob("*.data") if path.is_file() and path.stat().st_size < LARGEST)
EXTREMES = [bytes(8), b"\xff" * 8, b"\x7f\xff\xff\xff", b"\xff\xff\xff\x7f", b"\x00\x08", b"\x08\x00", b"\x80"]


def damage(data, generator):
    data = bytearray(data)
    for _ in range(generator.choice([1, 1, 2, 5, 20])):
        # Headers, at either end, hold most of the counts and sizes.
        at = generator.choice([generator.randrange(len(data)), generator.randrange(500),
                               len(data) - generator.randrange(3000)]) % len(data)
        kind = generator.randrange(10)
        if kind < 4:
            data[at] ^= 1 << generator.randrange(8)
        elif kind < 8:
            extreme = generator.choice(EXTREMES)
            data[at & ~1:(at & ~1) + len(extreme)] = extreme
        elif kind == 8:
            data[at:at] = generator.randbytes(generator.randrange(1, 40))
        else:
            del data[at + 1:at + generator.choice([9, 999, len(data)])]
    return bytes(data)


def check_lines(output):
    for line in output.split(b"\n")[:-1]:
        strict_json(line)


def check_csv(output):
    csv.field_size_limit(1 << 30)
    assert len({len(row) for row in csv.reader(io.StringIO(output.decode(), newline=""), strict=True)}) == 1


def check_text(output):
    assert not any(ord(character) < 32 and character != "\n" for character in output.decode())


def check_workbook(output):
    with zipfile.ZipFile(io.BytesIO(output)) as workbook:
        for name in workbook.namelist():
            ElementTree.fromstring(workbook.read(name))


def check_capture(output):
    result = subprocess.run([PDCONV, "-", "-o", "/dev/null"], input=output, capture_output=True, timeout=60)
    assert result.returncode in (0, 3), result.stderr


COMMANDS = [
    ("convert @ -f json", strict_json), ("convert @ -f csv", check_csv), ("convert @ -f records", check_lines),
    ("convert @ -f perf --endian big --embed-symbols", check_capture), ("convert @ -f folded", check_text),
    ("convert @ -f pprof", gzip.decompress), ("convert @ -f trace", strict_json), ("convert @ -f html", bytes.decode),
    ("convert @ -f parquet", Parquet), ("convert @ -f perf --redact --pid 1-999", check_capture),
    ("convert @ -f xlsx", check_workbook), ("info @ -f text", check_text), ("check @ -f json", strict_json),
    ("report @ --children -f text", check_text), ("report @ --mem-mode -f json", strict_json),
    ("report @ --ipc -f csv", check_csv), ("report @ --stat -f json", strict_json),
    ("diff @ @ -f json", strict_json), ("diff --exact @ @ -f text", check_text)]


@pytest.mark.parametrize("seed", range(3000 if THOROUGH else 40))
def test_damaged_copy(seed):
    generator = random.Random(seed)
    capture = generator.choice(CAPTURES)
    Path("damaged.data").write_bytes(damage(capture.read_bytes(), generator))
    symbols = ["--symfs", capture.parent / "symfs"] if (capture.parent / "symfs").is_dir() else []
    for command, check in COMMANDS:
        arguments = command.replace("@", "damaged.data").split() + ([] if "check" in command else symbols)
        result = subprocess.run([PDCONV, *arguments, "-o", "out"], capture_output=True, timeout=60)
        assert result.returncode in (0, 2, 3), (capture, command, result.stderr[-2000:])
        check_text(result.stderr)
        if result.returncode == 2 and "check" not in command:  # whose findings include that
            assert result.stderr and not Path("out").exists(), (capture, command)
        else:
            check(Path("out").read_bytes())
            Path("out").unlink()

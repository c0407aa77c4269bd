"""Captures as lists of the dump's objects, for tests that edit them."""
import json
from pathlib import Path
from typing import Any

from support.commands import TESTDATA, Argument, pdconv, strict_json

BUNDLED = sorted(TESTDATA.glob("*/*.data"))


def status_of(capture: Path) -> int:
    return 3 if capture.name == "killed.data" else 0


def short_name(capture: Path) -> str:
    return f"{capture.parent.name}/{capture.stem}"


def dump(*arguments: Argument, status: int = 0) -> list[Any]:
    text = pdconv(*arguments, "-f", "records", status=status).stdout
    return [strict_json(line) for line in text.split(b"\n")[:-1]]


def of_type(lines: list[Any], kind: Any) -> list[Any]:
    return [line for line in lines if line["type"] == kind]


def save_dump(lines: list[Any], name: str = "edited.records.jsonl") -> Path:
    Path(name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return Path(name)

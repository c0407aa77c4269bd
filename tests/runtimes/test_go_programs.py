"""Programs that Go built, stripped, against their own symbol tables."""
import os
import re
from pathlib import Path

import pytest
from support.commands import as_csv, tool
from support.programs import BASE, host_capture, map_code

TOOLS = Path(os.environ.get("RUNTIME_TOOLS", "/absent"))
SOURCE = 'package main\nfunc main() { println("x") }\n'


@pytest.mark.parametrize("flags", ["", "-buildmode=pie", "-ldflags=-linkmode=external",
                                   "-buildmode=pie -ldflags=-linkmode=external"])
@pytest.mark.parametrize("go", ["go", TOOLS / "bin/go"], ids=["the system's", "recent"])
def test_every_function_keeps_its_name_and_size(go, flags, tmp_path_factory):
    Path("main.go").write_text(SOURCE)
    tool(go, "version")
    tool("env", f"GOCACHE={tmp_path_factory.getbasetemp()}/go", "CC=gcc", "CGO_ENABLED=1", "GOTOOLCHAIN=local",
         go, "build", *flags.split(), "-o", "program", "main.go")
    functions = re.findall(r"^(\w+) (\w+) [Tt] ((?:main|runtime)\.[\w.(*)]+?)(?:\.abi0)?$", tool("nm", "-S", "program"),
                           re.M)
    tool("strip", "program")
    capture = host_capture()
    map_code(capture, Path("program"), "/program")
    for time, (start, _, _) in enumerate(functions, 1):
        capture.sample(time, BASE + int(start, 16))
    rows = as_csv(capture.save(), "--symfs", ".", "--fields", "symbol,symoff,symbol_size")
    assert len(functions) > 500
    assert [tuple(row.values()) for row in rows] == [(name, "0x0", str(int(size, 16))) for _, size, name in functions]

"""go tool pprof and flamegraph.pl."""
import re
import shutil
from pathlib import Path

import pytest
from support.capture import KERNEL, Capture
from support.commands import compile_program, pdconv, tool
from support.exports import AWKWARD, bundled
from support.reported import reported


@pytest.mark.parametrize("name, event", [
    ("ppc32/callgraph", "cpu-clock"), ("s390x/group", "cpu-clock"), ("s390x/group", "page-faults")])
def test_pprof_top(name, event):
    pdconv(*bundled(name), "-o", "out.pb.gz")
    top = tool("go", "tool", "pprof", "-top", "-unit=ns", "-nodefraction=0", f"-sample_index={event}", "out.pb.gz")
    flat = {symbol: int(cost) for cost, symbol in re.findall(r"^ *(\d+)\w* +(?:\S+ +){4}(.+)$", top, re.MULTILINE)}
    expected = {symbol: period for (of, symbol), period in reported(bundled(name), "symbol").items() if of == event}
    assert sum(flat.values()) == sum(expected.values()) == int(re.search(r"of (\d+)\w* total", top)[1])
    assert {symbol: cost for symbol, cost in flat.items() if cost and symbol[0] != "["} == {
        symbol: period for symbol, period in expected.items() if not symbol.startswith("0x")}


VMLINUX = """__asm__(".globl _text, _stext\\n_text: _stext: .fill 0x2000\\n"
        ".type copy_page, @function\\ncopy_page: .fill 0x1000\\n.size copy_page, 0x1000\\n"
        ".type send_packet, @function\\nsend_packet: .fill 0x1000\\n.size send_packet, 0x1000");
"""


PPROF = """package main
import "github.com/google/pprof/driver"
func main() { if err := driver.PProf(&driver.Options{}); err != nil { panic(err) } }
"""


@pytest.fixture
def pprof(monkeypatch):
    """pprof itself, from Go's copy of its source: 'go tool pprof' has its own reader, which knows no kernels."""
    shutil.copytree(Path(tool("go", "env", "GOROOT").strip(), "src/cmd/vendor"), "go/src")
    Path("pprof.go").write_text(PPROF)
    monkeypatch.setenv("GO111MODULE", "off")
    monkeypatch.setenv("GOPATH", str(Path("go").resolve()))
    tool("go", "build", "pprof.go")
    return "./pprof"


def test_pprof_names_the_functions_of_a_relocated_kernel(pprof):
    text, build_id = 0xffffffff9a000000, "ab" * 20
    vmlinux = compile_program("vmlinux", VMLINUX, "-nostdlib", "-static", "-Wl,-e,_text,-Ttext=0xffffffff81000000",
                              f"-Wl,--build-id=0x{build_id}")
    capture = Capture()
    capture.build_id("[kernel.kallsyms]", build_id, KERNEL)
    capture.mmap("[kernel.kallsyms]_text", text, 0x100000, offset=text, pid=-1, misc=KERNEL)
    capture.sample(1, text + 0x2010, mode=KERNEL, period=7)
    capture.sample(2, text + 0x3010, mode=KERNEL, period=3)
    pdconv(capture.save(), "-o", "out.pb.gz")
    top = tool(pprof, "-top", vmlinux, "out.pb.gz")
    assert re.findall(r"^ *(\d+) +(?:\S+ +){4}(.+)$", top, re.MULTILINE) == [("7", "copy_page"), ("3", "send_packet")]


def test_pprof_tags():
    pdconv(AWKWARD, "-o", "out.pprof", "--label", "host=web1")
    tags = tool("go", "tool", "pprof", "-tags", "out.pprof")
    assert "(12.50%): café" in tags and "100%): web1" in tags


def test_flame_graph():
    capture = bundled("ppc32/callgraph")
    pdconv(*capture, "-o", "out.folded")
    svg = tool("flamegraph.pl", "out.folded")
    assert f"<title>all ({sum(reported(capture).values()):,} samples, 100%)" in svg
    for (_, comm), period in reported(capture, "comm").items():
        assert f"<title>{comm} ({period:,} samples" in svg

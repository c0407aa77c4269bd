"""go tool pprof and flamegraph.pl."""
import re

import pytest
from support.commands import pdconv, tool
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

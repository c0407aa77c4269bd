import pytest
from support.capture import ADDR, BASIC, DATA_SRC, WEIGHT, WEIGHT_STRUCT, Capture, Event
from support.commands import TESTDATA, as_csv, as_json, pdconv, symbol_options

LOAD, HIT, HITM = 2, 1 << 6, 1 << 23
L1, L3 = LOAD | HIT | 1 << 8, LOAD | HIT | 1 << 11


def columns(table, *names):
    return [tuple(row.get(name) for name in names) for row in table]


def loads(order="<", arch="x86_64", weight=WEIGHT):
    return Capture(order, Event("loads", BASIC | ADDR | weight | DATA_SRC), arch=arch)


@pytest.mark.parametrize("name", ["be", "be-mirrored"])
def test_the_power8_table_that_big_endian_perf_got_wrong(name):
    table = as_csv("report", TESTDATA / f"made/power8-mem-{name}.data", "--mem-mode")
    assert columns(table, "overhead", "mem", "cpumode", "symbol", "symbol_daddr", "snoop") == [
        ("25", "L2 hit", "hypervisor", "0xc00000000000c910", "0xc000000f170e5310", "N/A"),
        ("12.5", "L2 hit", "hypervisor", "0xc00000000000ca58", "0xc000000f170e5200", "N/A"),
        ("12.5", "L2 hit", "kernel", "0xc0000000000f4d0c", "0xc000000000f2dac8", "N/A"),
        ("12.5", "L3 hit", "kernel", "0xc00000000006b560", "0xc00000002f6fc600", "N/A"),
        ("12.5", "L3 hit", "kernel", "0xc00000000006b560", "0xc00000003f8b1980", "N/A"),
        ("12.5", "Local RAM hit", "kernel", "0xc00000000094ad14", "0xc000000033b5bdf4", "Miss"),
        ("12.5", "Remote Cache (1 hop) hit", "kernel", "0xc0000000001ce31c", "0xc000000000e88648", "HitM")]
    assert set(columns(table, "local_weight", "tlb", "locked")) == {("0", "N/A", "No")}


def test_the_little_endian_power8_table():
    table = as_json("report", TESTDATA / "made/power8-mem-le.data", "--mem-mode")["rows"]
    assert [round(row["overhead"], 2) for row in table] == [16.67] * 6
    assert sorted(row["mem"] for row in table) == ["L2 hit"] * 5 + ["L3 hit"]
    assert sorted(row["cpumode"] for row in table) == ["hypervisor"] * 4 + ["kernel", "user"]
    assert [(row["dso"], row["dso_daddr"]) for row in table if row["cpumode"] == "user"] == [("ls", "[heap]")]


@pytest.mark.parametrize("weight, other_parts", [(WEIGHT, 0), (WEIGHT_STRUCT, 77 << 32)])
def test_levels_have_exact_percentiles(order, weight, other_parts):
    capture = loads(order, weight=weight)
    for time, latency in enumerate(range(200, 0, -1)):
        capture.sample(time, period=time, rest=capture.words(latency | other_parts, L3))
    for latency in 0, 4, 4, 891:
        capture.sample(999, rest=capture.words(latency | other_parts, L1))
    path = capture.save()
    report = as_json("report", path, "--mem-mode", "--sort", "mem")
    assert columns(report["summary"]["levels"], "mem", "samples", "weight", "mean", "median", "p99") == [
        ("L3 hit", 200, 20100, 100.5, 100, 198), ("L1 hit", 4, 900, 224.75, 4, 891)]
    assert [row["overhead"] for row in report["rows"]] == pytest.approx([20100 / 210, 900 / 210])
    assert pdconv("report", path, "--mem-mode").stdout.split(b"\n")[1].split()[-3:] == [b"Mean", b"Median", b"p99"]


def share_a_line(capture):
    for time, (address, tid, cpu, source) in enumerate([
            (0x7000, 1, 0, L3 | HITM), (0x7038, 2, 4095, L3 | HITM), (0x7008, 3, 4095, L1), (0x7040, 1, 0, L1)]):
        capture.sample(time + 1, tid=tid, cpu=cpu, addr=address, rest=capture.words(10, source))
    return as_json("report", capture.save(), "--mem-mode", "--sort", "cacheline")["rows"]


def test_cache_lines_show_who_shares_them(order):
    assert columns(share_a_line(loads(order)), "cacheline", "samples", "hitm", "cpus", "threads", "processes") == [
        ("0x7000", 3, 2, 2, 3, 1), ("0x7040", 1, 0, 1, 1, 1)]


def test_the_line_size_is_the_recording_machines(order):
    assert columns(share_a_line(loads(order, "ppc64le")), "cacheline", "samples") == [("0x7000", 4)]
    capture = loads(order)
    capture.features[20] = capture.pack("6I", 1, 1, 1, 32, 64, 8) + b"".join(map(capture.string, ["Data", "16K", "0"]))
    assert [row["cacheline"] for row in share_a_line(capture)] == ["0x7000", "0x7020", "0x7040"]


def test_data_addresses_are_named():
    table = as_json("report", TESTDATA / "ppc32/faults.data", "--mem-mode", *symbol_options("ppc32"), "--sort",
                    "symbol_daddr,dso_daddr,daddr,data_page_size,phys_daddr,op,blocked")["rows"]
    assert {"[heap]", "[stack]"} <= {row["dso_daddr"] for row in table}
    starts = {}
    for row in table:
        if "+" in row["symbol_daddr"] and row["dso_daddr"] == "workload":
            variable, offset = row["symbol_daddr"].split("+")
            starts.setdefault(variable, []).append(int(row["daddr"], 16) - int(offset, 16))
    assert max(map(len, starts.values())) > 1 and all(len(set(start)) == 1 for start in starts.values())

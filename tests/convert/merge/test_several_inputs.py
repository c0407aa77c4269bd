"""Several inputs: captures of different machines, pieces of one recording, and files joined by cat."""
import gzip
import json
import random
import resource
import struct
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support.capture import BASIC, IDENTIFIER, REGS_USER, Capture, Event
from support.commands import PDCONV, SANITIZED, TESTDATA, as_csv, as_json, message, pdconv, samples, tool
from support.parquet import as_parquet

PIECES = sorted((TESTDATA / "x86_64/pieces").iterdir())
SYMFS = ["--symfs", TESTDATA / "x86_64/symfs"]
MIXED = [TESTDATA / f"{name}.data" for name in """s390x/group ppc32/tracepoints ppc32/pipe-zstd x86_64/callgraph
         x86_64/syscalls x86_64/dwarf x86_64/group made/power8-mem-be made/branches-be made/awkward-names
         faults/off-cpu-in-payload faults/simd-registers""".split()]


def of_host(name, event="cycles", count=1, order="<"):
    capture = Capture(order, Event(event))
    capture.features[3] = capture.string(name)
    capture.comm("app")
    for time in range(count):
        capture.sample(time + 1, period=10)
    return capture.save(f"{name}.data")


def without(sample, *keys):
    return {key: value for key, value in sample.items() if key not in keys}


@pytest.mark.parametrize("jobs", [1, 2, 5])
def test_the_samples_are_those_of_each_input_in_turn(jobs):
    expected = [{**without(sample, "event"), "input": str(path)}
                for path in MIXED * 2 for sample in samples(path, *SYMFS)]
    assert [without(sample, "event", "host") for sample in samples(*MIXED * 2, *SYMFS, "-j", jobs)] == expected


@pytest.mark.parametrize("options", ["--sort comm,dso,symbol", "--children --sort dso,symbol"])
def test_a_report_is_the_sum_of_the_single_ones(options):
    def periods(*paths):
        found = Counter()
        for row in as_json("report", *paths, *SYMFS, *options.split())["rows"]:
            found[row.get("comm"), row["dso"], row["symbol"]] += row.get("children_period", row["period"])
        return found

    paths = MIXED[3:4] + MIXED[5:6] + MIXED[10:11] if "children" in options else MIXED
    assert periods(*paths) == sum(map(periods, paths), Counter())


def test_unfinished_stacks_add_up():
    paths = [TESTDATA / f"{name}/dwarf.data" for name in ("x86_64", "s390x", "x86_64")]
    expected = sum((Counter(as_json(path)["summary"]["unfinished_stacks"]) for path in paths), Counter())
    assert expected and as_json(*paths)["summary"]["unfinished_stacks"] == expected


def test_events_pair_by_name_and_processes_stay_apart():
    paths = of_host("a", "cycles:ppp"), of_host("b", "cycles", 2, ">"), of_host("c", "page-faults")
    rows = as_json("report", *paths, "--sort", "comm")["rows"]
    assert [(row["event"], row["period"]) for row in rows] == [("cycles", 30), ("page-faults", 10)]
    rows = as_json("report", *paths, "--event", "cycles", "--sort", "pid")["rows"]
    assert [(row["pid"], row["input"], row["period"]) for row in rows] == [(1, "b.data", 20), (1, "a.data", 10)]
    assert [row["host"] for row in as_csv(*paths)] == ["a", "b", "b", "c"]
    assert {row["host"] for row in samples(*paths, "--label", "host=mine")} == {"mine"}
    assert "it has no event 'nope'" in message(*paths, "--event", "nope")
    assert as_json("info", *paths)["summary"]["samples"] == 4


@pytest.mark.parametrize("event, config", [("cycles", 0), ("instructions", 1)])
def test_an_input_that_skews_the_ipc_is_named(event, config):
    def saved(name, *events):
        capture = Capture("<", *(Event(name, BASIC | IDENTIFIER, 0, config, ids=[config + 1])
                                 for name, config in events))
        for time in range(80):
            capture.sample(time + 1, event=time % len(events))
        return capture.save(name)

    both, one = saved("both.data", ("cycles", 0), ("instructions", 1)), saved("one.data", (event, config))
    assert "skewed" not in pdconv("report", both, both, "--ipc").stderr.decode()
    for inputs in [both, one], [one, both]:
        assert "skewed by 1 input with only cycles or only instructions, such as one.data" in message(
            "report", *inputs, "--ipc", status=0)


def test_parquet_tells_inputs_apart():
    columns = as_parquet(of_host("a"), of_host("b")).columns
    assert (columns["input"], columns["host"]) == (["a.data", "b.data"], ["a", "b"])
    assert as_parquet("a.data", "b.data", "--label", "host=mine").columns["host"] == ["mine", "mine"]


def test_script_shows_no_register_that_only_another_input_has():
    for name, mask in ("ax", 1), ("bx", 2):
        capture = Capture("<", Event(sample_type=BASIC | REGS_USER, regs_user=mask))
        capture.sample(1, rest=capture.words(2, 7))
        capture.save(name)
    assert pdconv("ax", "bx", "-f", "script", "-F", "uregs").stdout.split() == b"ABI:2 AX:0x7 ABI:2 BX:0x7".split()


def test_one_input_has_both_fields_when_asked():
    assert samples(of_host("a"), "-F", "input,host") == [{"input": "a.data", "host": "a"}]


@pytest.mark.parametrize("output", ["json", "csv", "folded", "pprof", "html", "parquet", "script"])
def test_every_export_is_the_same_with_any_number_of_threads(output):
    one, two = (pdconv(*MIXED * 2, *SYMFS, "-f", output, "-j", jobs).stdout for jobs in (1, 5))
    assert one == two != b""


def test_an_unreadable_input_is_named_and_skipped():
    Path("notes.data").write_text("hello")
    paths = [of_host("a"), "missing.data", "notes.data", TESTDATA / "x86_64/stat.data", of_host("b")]
    assert len(samples(*paths, status=3)) == 2
    text = message(*paths, "--quiet", status=3)
    assert "missing.data" in text and "notes.data: not a perf.data" in text and "stat.data: it has counts" in text
    assert "no input can be used" in message("missing.data", "notes.data")


def test_what_needs_one_recording_says_what_can_be_had():
    paths = of_host("a"), of_host("b")
    assert "one report, parquet" in message(*paths, "-o", "both.data")
    assert "one recording" in message(*paths, "-f", "trace")
    assert "one recording" in message(*paths, "-f", "script", "--show-mmap-events")
    assert "would overwrite" in message(*paths, "-f", "json", "-o", "b.data")


def test_a_stream_among_the_inputs():
    assert [row["host"] for row in samples(of_host("a"), "-", stdin=of_host("b").read_bytes())] == ["a", "b"]


@pytest.mark.parametrize("text", [b"a.data\nb c.data\n", b"\xef\xbb\xbfa.data\r\n\r\nb c.data",
                                  b' a.data \n"b c.data"\n\n'])
def test_a_list_of_inputs(text):
    of_host("a"), of_host("b c")
    Path("list").write_bytes(text)
    assert [row["input"] for row in samples("--inputs-from", "list")] == ["a.data", "b c.data"]


def test_lists_add_up_and_no_command_ignores_them():
    for host in "ab":
        Path(host).write_text(f"{of_host(host)}\n")
    lists = "--inputs-from", "a", "--inputs-from", "b"
    assert [row["host"] for row in samples(*lists)] == ["a", "b"]
    checked = pdconv("check", of_host("c"), *lists).stdout.decode()
    assert [line.partition(".data: whole")[0] for line in checked.splitlines() if line] == ["c", "a", "b"]
    assert "expected BASE NEW" in message("diff", "a.data", "b.data", *lists)


def test_a_folder_of_captures():
    assert "FOLDER/*" in message("report", PIECES[0].parent)


def test_a_bad_option_is_not_blamed_on_the_inputs():
    assert message(of_host("a"), of_host("b"), "--symfs", "nope").startswith("pdconv: --symfs nope: ")


def test_several_inputs_have_no_byte_order():
    paths = of_host("a", order=">"), of_host("b", order=">")
    assert "byte-order" not in as_json("info", *paths)["headers"]
    assert pdconv("info", *paths).stdout.split()[:2] == [b"Inputs", b"2"]


def test_a_long_list_after_an_operand():
    Path("list").write_text("".join(f"{of_host(host)}\n" for host in "bcdefghijk"))
    assert [row["host"] for row in samples(of_host("a"), "--inputs-from", "list")] == list("abcdefghijk")


@pytest.mark.parametrize("text, cause", [("a.data\n".encode("utf-16"), "UTF-8"), (b"\n", "no input"),
                                         (b"a.data\0b.data\0", "-print0")])
def test_a_list_that_cannot_be_used(text, cause):
    assert cause in message("--inputs-from", "-", stdin=text)


def test_files_joined_by_cat():
    Path("both").write_bytes(gzip.decompress((TESTDATA / "faults/two-files.data.gz").read_bytes()) * 2)
    assert Counter(row["input"] for row in samples("both")) == {
        "both": 100, "both#2": 200, "both#3": 100, "both#4": 200}


@pytest.mark.parametrize("seed", range(3))
def test_pieces_in_any_order_keep_their_names(seed):
    pieces = random.Random(seed).sample(PIECES, len(PIECES))
    found = samples(*pieces, *SYMFS, "-F", "timestamp,symbol,input")
    assert len(found) == 725 and found == sorted(found, key=lambda sample: sample["timestamp"])
    assert Counter(sample.get("symbol") for sample in found).most_common(1)[0][1] > 700
    assert Counter(sample["input"] for sample in found) == {str(piece): len(samples(piece)) for piece in PIECES}
    assert as_json("report", *pieces, of_host("a"), *SYMFS)["rows"][0]["symbol"] == "hot"


def test_pieces_join_into_a_file_that_perf_reads_with_names():
    pdconv(*reversed(PIECES), "--compat", "-o", "whole.data")
    lines = tool("perf", "script", "-f", "-i", "whole.data", "-G", "-F", "ip,sym", *SYMFS).splitlines()
    assert len(lines) == 725 and sum(line.endswith(" hot") for line in lines) > 700
    assert len(samples(PIECES[0], PIECES[0])) == 2 * len(samples(PIECES[0]))


def test_a_piece_that_is_given_twice_takes_no_names_from_the_rest():
    def named(*pieces):
        return sum("dso" in sample for sample in samples(*pieces, "-F", "dso"))

    assert (named(*PIECES), named(*PIECES, PIECES[1]), named(*PIECES * 2)) == (725, 725, 1450)


def test_pieces_in_which_nothing_happened():
    piece = PIECES[1].read_bytes()
    start, size = struct.unpack_from("<QQ", piece, 40)
    rounds = struct.pack("<IHH", 68, 0, 8) * (size // 8)
    for name in "idle1", "idle2":
        Path(name).write_bytes(piece[:start] + rounds + piece[start + size:])
    pdconv(PIECES[0], "idle1", "idle2", *PIECES[2:], "-o", "whole.data")
    assert len(samples("whole.data")) == 725 - len(samples(PIECES[1]))


def test_pieces_joined_by_cat():
    Path("all").write_bytes(b"".join(piece.read_bytes() for piece in reversed(PIECES)))
    expected = samples(*PIECES, *SYMFS)
    assert samples("all", *SYMFS) == expected
    assert samples("all", "-F", "input")[0] == {"input": "all#5"}
    pdconv("all", "-o", "whole.data")
    assert samples("whole.data", *SYMFS) == expected


def test_redacted_inputs_of_one_name_stay_apart():
    for count, host in enumerate(["web", "db"], 1):
        Path(host).mkdir()
        of_host(host, count=count).rename(f"{host}/perf.data")
    rows = as_json("report", "web/perf.data", "db/perf.data", "--redact", "--sort", "pid")["rows"]
    assert [(row["input"], row["samples"]) for row in rows] == [("2/perf.data", 2), ("perf.data", 1)]


def test_redacting_with_a_filter_that_an_input_fails():
    other = TESTDATA / "x86_64/callgraph.data"
    output = pdconv(other, of_host("a"), "--redact", "--comm", "app", "-f", "json").stdout
    assert b"waits" not in output and [row["comm"] for row in json.loads(output)["samples"]] == ["app"]


def test_redacting_several_inputs():
    Path("secret").mkdir()
    path = of_host("secrethost").rename("secret/a.data")
    output = pdconv(path, "secret/missing.data", path, "--redact", "-f", "json", status=3).stdout
    assert b"secret" not in output and output.count(b'"a.data"') == 2


def test_a_skipped_input_is_named_even_when_redacting_quietly():
    assert "secret/missing.data" in message(of_host("a"), "secret/missing.data", "--redact", "--quiet", status=3)


def test_what_was_redacted_is_said_once():
    assert message(*[of_host("a")] * 12, "--redact", status=0).count("redacted: removed") == 1


@pytest.mark.skipif(SANITIZED, reason="the sanitizers change time and memory")
@pytest.mark.parametrize("memory", [(resource.RLIMIT_DATA, 40 << 20), (resource.RLIMIT_AS, 32 << 20), None])
def test_a_thousand_inputs_need_few_descriptors_and_little_memory(memory):
    def limit():
        for kind, most in filter(None, [(resource.RLIMIT_NOFILE, 64), memory, (resource.RLIMIT_CPU, 20)]):
            resource.setrlimit(kind, (most, most))

    path = TESTDATA / "x86_64/callgraph.data"
    result = subprocess.run([PDCONV, "report", *[path] * 1000, "--no-symbols", "--sort", "event", "-f", "csv",
                             "--jobs", "16"],
                            capture_output=True, preexec_fn=limit, check=True)
    assert f",{1000 * len(samples(path))},".encode() in result.stdout


def test_symbols_are_loaded_once_so_kallsyms_may_be_a_pipe():
    path, kallsyms = TESTDATA / "s390x/callgraph.data", (TESTDATA / "s390x/kallsyms").read_bytes()
    options = ["--symfs", TESTDATA / "s390x/symfs", "--kallsyms", "/dev/stdin", "-F", "symbol,dso,callchain"]
    alone = samples(path, *options, stdin=kallsyms)
    assert {"[kernel.kallsyms]", "workload"} <= {row["dso"] for row in alone if "symbol" in row}
    assert samples(path, path, path, *options, stdin=kallsyms) == alone * 3

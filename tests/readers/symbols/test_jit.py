"""Jitdumps and perf maps."""
import gzip
import random
import shutil
from pathlib import Path

import pytest
from support.capture import BASIC, CALLCHAIN, REGS_USER, STACK_USER, Capture
from support.commands import as_csv, message, pdconv, samples
from support.jitdump import CODE, PID, Jitdump, jit_capture
from support.programs import names, statuses

SYMFS = ["--symfs", "root"]


def with_samples(capture, *places, pid=PID):
    for time, offset in places:
        capture.sample(time, CODE + offset, pid=pid)
    return capture.save()


def write_map(text, pid=PID):
    Path("root/tmp").mkdir(parents=True, exist_ok=True)
    Path(f"root/tmp/perf-{pid}.map").write_text(text)


def travels(*options):
    """The samples, which must be the same once embedded, embedded again, and without the files."""
    expected = samples("capture.data", *SYMFS, *options)
    pdconv("capture.data", *SYMFS, *options, "--embed-symbols", "-o", "embedded.data")
    pdconv("embedded.data", *options, "--embed-symbols", "--endian", "big", "-o", "again.data")
    assert samples("embedded.data", *options) == samples("again.data", *options) == expected
    # With a filter, --redact keeps only the maps that the names need.
    redacted = samples("capture.data", *SYMFS, *options, "--redact", "--pid", "0-99999999")
    assert [sample.get("symbol") for sample in redacted] == [sample.get("symbol") for sample in expected]
    return expected


def travelling_names():
    return [sample.get("symbol") for sample in travels()]


def test_names_follow_time(order):
    dump = Jitdump(order)
    dump.load(100, "first", CODE, 0x40)
    dump.load(200, "second", CODE, 0x20, index=7)
    dump.record(99, 250, b"from the future")
    dump.move(300, CODE, CODE + 0x100, 0x20, index=7)
    dump.record(3, 400)
    dump.save()
    with_samples(jit_capture(order), (50, 8), (100, 8), (199, 8), (200, 8), (201, 0x30), (299, 0x108), (300, 0x108),
                 (301, 8), (302, 0x120))
    assert travelling_names() == [None, "first", "first", "second", "first", None, "second", None, None]


def test_offsets_are_those_of_the_code_in_the_file():
    dump = Jitdump()
    offset = dump.load(1, "JS:*hot app.js:1:13", CODE, 0x40)
    dump.save()
    [row] = as_csv(with_samples(jit_capture(), (5, 9)), *SYMFS, "--fields", "dso,offset,symoff,symbol_size")
    assert row == {"dso": f"[JIT] tid {PID}", "offset": hex(offset + 9), "symoff": "0x9", "symbol_size": "64"}


def test_random_loads_and_moves_agree_with_a_simulation():
    rng, dump, capture = random.Random(5), Jitdump(), jit_capture()
    memory, functions, expected = [None] * 1200, [], []
    for time in range(10, 6000, 3):
        start = rng.randrange(1000)
        if functions and rng.random() < 0.2:
            index = rng.randrange(len(functions))
            old, size = functions[index]
            dump.move(time, CODE + old, CODE + start, size, index)
            memory[old:old + size] = [None] * size
        else:
            index, size = len(functions), rng.randrange(1, 100)
            dump.load(time, f"f{index}", CODE + start, size, index)
            functions.append(None)
        functions[index] = start, size
        memory[start:start + size] = [f"f{index}"] * size
        offset = rng.randrange(40) * 29
        capture.sample(time + 1, CODE + offset, pid=PID)
        expected.append(memory[offset])
    dump.save()
    capture.save()
    assert travelling_names() == expected


@pytest.mark.parametrize("padding, bias", [(0, 0), (0xDEADBEEF, 0x40)], ids=["as specified", "as V8 writes them"])
def test_source_lines_follow_the_code(order, padding, bias):
    dump = Jitdump(order, padding)
    dump.lines(CODE, [(CODE + bias, 3, b"a.js"), (CODE + bias + 8, 9, b"\xff"), (CODE + bias + 16, 2, b"b.js")])
    dump.load(10, "lined", CODE, 0x20, index=1)
    dump.move(20, CODE, CODE + 0x100, 0x20, index=1)
    dump.load(30, "bare", CODE, 0x20)
    dump.save()
    with_samples(jit_capture(order), (11, 7), (12, 8), (31, 8), (32, 0x11f))
    travels("--srcline")
    rows = as_csv("embedded.data", "--srcline", "--fields", "symbol,srcline")
    assert [tuple(row.values()) for row in rows] == [
        ("lined", "a.js:3"), ("lined", "a.js:9"), ("bare", ""), ("lined", "b.js:2")]


def test_unwind_data_leads_through_code_without_frame_pointers(order):
    dump = Jitdump(order)
    dump.unwinding(0x21, bytes([0x44, 0x0e, 24]))  # after four bytes, the frame is of 24
    dump.load(1, "leaf", CODE, 0x21)
    dump.unwinding(0x20, bytes([0x44, 0x0e, 16]))
    dump.load(1, "middle", CODE + 0x100, 0x20)
    dump.unwinding(0x20, bytes([0x07, 16]))  # it has no return address
    dump.load(1, "top", CODE + 0x200, 0x20)
    dump.save()
    capture = jit_capture(order, sample_type=BASIC | CALLCHAIN | REGS_USER | STACK_USER, regs_user=0b111 << 6)
    for ip, stack in (CODE + 2, []), (CODE + 8, [CODE + 0x208, 0]):
        words = capture.words(*stack, CODE + 0x110, 0, CODE + 0x210)
        capture.sample(5, ip, pid=PID, rest=capture.callchain() + capture.words(2, 0, 0x7000, ip, len(words)) + words +
                       capture.words(len(words)))
    capture.save()
    assert [[frame["symbol"] for frame in each["callchain"]] for each in travels()] == [["leaf", "middle", "top"]] * 2


def test_on_another_clock_code_is_timed_from_the_marker_and_reuse_gets_a_warning():
    dump, hour = Jitdump(), 3600 * 10**9
    dump.load(hour, "first", CODE, 0x20)
    dump.load(hour + 1000, "second", CODE, 0x20)
    dump.load(hour + 9000, "alone", CODE + 0x100, 0x20)
    dump.save()
    assert not message(with_samples(jit_capture(shares_clock=False), (5, 0x100)), *SYMFS, status=0)
    with_samples(jit_capture(shares_clock=False, marker_time=5000), (5500, 0), (6500, 0), (7000, 0x100))
    assert travelling_names() == ["first", "second", "alone"]
    assert "perf record -k mono" in message("embedded.data", status=0)


def test_times_in_cycles_are_converted():
    dump, capture = Jitdump(flags=1), jit_capture(shares_clock=False)
    capture.records.insert(0, capture.framed(79, capture.words(2, 6, 1000)))  # 1000 + 1.5 ns a cycle
    dump.load(100, "first", CODE, 0x20)
    dump.load(201, "second", CODE, 0x20)
    dump.save()
    with_samples(capture, (1149, 0), (1150, 0), (1300, 0), (1301, 0))
    assert travelling_names() == [None, "first", "first", "second"]
    assert "clock" not in message("capture.data", *SYMFS, status=0)


def test_a_fork_keeps_the_code_and_an_exec_does_not():
    dump, capture = Jitdump(), jit_capture()
    dump.load(2, "inherited", CODE, 0x20)
    dump.save(f"root/jit-{PID}.dump")
    write_map(f"{CODE + 0x100:x} 20 of_the_parent\n")
    write_map(f"{CODE + 0x100:x} 20 of_the_child\n", pid=78)
    capture.fork(78, PID, time=3)
    capture.sample(4, CODE + 0x100, pid=PID)
    with_samples(capture, (5, 0), (6, 0x100), pid=78)
    capture.comm("other", pid=78, time=7, is_exec=True)
    capture.mmap("//anon", CODE, 0x1000, CODE, pid=78, time=8)
    with_samples(capture, (9, 0), pid=78)
    assert travelling_names() == ["of_the_parent", "inherited", "of_the_child", None]


@pytest.mark.parametrize("spoil, expected, warning", [
    (lambda data: data[:-5], ["first", None], "is cut short at byte 134"),
    (lambda data: data[:138] + bytes([4, 0, 0, 0]) + data[142:], ["first", None], "is damaged at byte 134"),
    (lambda data: data + bytes(4096), ["first", "second"], ""),
    (lambda data: b"", [None, None], "is empty"),
    (lambda data: b"ELF" + data, [None, None], "is not a jitdump"),
    (lambda data: data[:4] + b"\x09" + data[5:], [None, None], "takes a newer pdconv")])
def test_a_spoilt_jitdump_gives_what_it_can_and_a_warning(spoil, expected, warning):
    dump = Jitdump()
    dump.load(1, "first", CODE, 0x20)
    dump.load(2, "second", CODE + 0x100, 0x20)
    dump.data = spoil(dump.data)
    dump.save()
    assert names(with_samples(jit_capture(), (5, 0), (6, 0x100)), *SYMFS) == expected
    text = message("capture.data", *SYMFS, status=0)
    assert warning in text and bool(warning) == bool(text)


def test_a_missing_jitdump_is_listed():
    assert statuses(with_samples(jit_capture(), (5, 0))) == ["not_found"] * 2


def test_advice_is_about_the_jitdump_where_there_is_one():
    Path("root").mkdir()
    with_samples(jit_capture(), (5, 0))
    assert f"jit-{PID}.dump in root" in message("capture.data", *SYMFS, status=0)
    Jitdump().save()
    assert f"jit-{PID}.dump lacks that code" in message("capture.data", *SYMFS, status=0)


def map_capture(path="//anon"):
    capture = Capture()
    capture.mmap(path, CODE, 0x10000, pid=PID)
    return capture


def test_in_a_perf_map_the_last_line_that_covers_an_address_wins():
    rng, memory, lines = random.Random(3), [None] * 1200, []
    for number in range(60):
        start, size = rng.randrange(1000), rng.choice([1, 5, 20, 150])
        lines.append(f"{CODE + start:x} {size:x} f{number}\n")
        memory[start:start + size] = [f"f{number}"] * size
    write_map("".join(lines))
    with_samples(map_capture(), *enumerate(range(len(memory))))
    assert travelling_names() == memory


@pytest.mark.parametrize("lines, is_doubtful", [
    ([(0x20, 0x10, "b"), (0, 0x20, "a")], False), ([(0, 0x30, "a"), (0, 0x30, "a"), (0x10, 4, "a")], False),
    ([(0, 0x30, "a"), (0, 0x30, "b")], True), ([(0, 0x30, "a"), (0x10, 4, "b")], True),
    ([(0x10, 4, "a"), (0, 0x30, "b")], True), ([(0, 0x20, "a"), (0x1f, 0x20, "b")], True)])
def test_overlap_gets_a_warning_that_points_to_jitdump(lines, is_doubtful):
    write_map("".join(f"{CODE + start:x} {size:x} {name}\n" for start, size, name in lines))
    with_samples(map_capture(), (1, 1))
    travels()
    for arguments in ["capture.data", *SYMFS], ["again.data"]:
        text = message(*arguments, status=0)
        assert ("reused" in text and "jitdump" in text) if is_doubtful else not text


@pytest.mark.parametrize("spoil, expected, is_cut", [
    (lambda text: text.replace(b"\n", b"\r\n"), ["first", "second one"], False),
    (lambda text: text[:-4], ["first", "second"], True),
    (lambda text: text[:-14], ["first", None], True),
    (lambda text: gzip.compress(text, 0)[:-8 - len(text) // 2 - 2], ["first", None], True)],
    ids=["CRLF", "cut in a name", "cut in a size", "gzipped and cut"])
def test_a_perf_map_that_is_cut_short_gets_a_warning(spoil, expected, is_cut):
    write_map(f"{CODE:x} 10 first\n{CODE + 0x10:x} 10 second one\n")
    path = Path(f"root/tmp/perf-{PID}.map")
    path.write_bytes(spoil(path.read_bytes()))
    assert names(with_samples(map_capture(), (1, 0), (2, 0x10)), *SYMFS) == expected
    assert ("ends in the middle of a line" in message("capture.data", *SYMFS, status=0)) == is_cut


def test_a_perf_map_that_names_few_samples_gets_a_warning():
    write_map(f"{CODE:x} 10 early\n")
    text = message(with_samples(map_capture(), (1, 0), (2, 0x10), (3, 0x10), (4, 0x10)), *SYMFS, status=0)
    assert "75% of the samples" in text and f"perf-{PID}.map lacks that code" in text
    assert not message(with_samples(map_capture(), (1, 0), (2, 0x10)), *SYMFS, status=0)


def test_code_in_a_memfd_is_named_by_either():
    write_map(f"{CODE + 8:x} 8 from_the_map\n")
    capture = map_capture("/memfd:doublemapper (deleted)")
    with_samples(capture, (1, 0), (2, 8))
    assert [(each.get("symbol"), each["dso"]) for each in travels()] == [
        (None, "memfd:doublemapper (deleted)"), ("from_the_map", f"[JIT] tid {PID}")]
    shutil.rmtree("root")
    dump = Jitdump()
    dump.load(1, "from_the_dump", CODE + 8, 8)
    dump.save()
    capture.mmap(f"/tmp/jit-{PID}.dump", 0x1000, 0x1000, pid=PID)
    capture.save()
    assert travelling_names() == [None, "from_the_dump"]


def enter_namespace(capture, pid, inode, time, tid=None):
    inodes = [1, 2, 3, inode, 5, 6, 7]
    capture.kernel_record(16, capture.pack("iiQ", pid, tid or pid, 7) + b"".join(capture.words(4, n) for n in inodes),
                          time=time)


def test_inner_pids_are_counted_from_namespace_records(order):
    capture = Capture(order)
    enter_namespace(capture, 500, 0xEFFFFFFC, 0)
    for time, (pid, tid) in enumerate([(501, 501), (501, 501), (501, 502), (503, 503)], 1):
        enter_namespace(capture, pid, 0xF0000100, time, tid)
    for pid in 500, 501, 503:
        capture.mmap("//anon", CODE, 0x1000, pid=pid, time=9)
    for pid in 500, 501, 503:
        with_samples(capture, (10, 0), pid=pid)
    for inner in 1, 2, 3:
        write_map(f"{CODE:x} 10 in_{inner}\n", inner)
    assert travelling_names() == [None, "in_1", "in_3"]


def test_an_older_container_gets_the_only_map_that_fits():
    capture = Capture()
    enter_namespace(capture, 500, 0xF0000100, 0)
    capture.mmap("//anon", CODE, 0x1000, pid=500)
    write_map("5000 10 elsewhere\n", 1)
    write_map(f"{CODE:x} 10 hot\n", 7)
    assert names(with_samples(capture, (1, 0), pid=500), *SYMFS) == ["hot"]
    write_map(f"{CODE:x} 10 as_likely\n", 8)
    assert statuses("capture.data", *SYMFS) == ["unverified"]


def test_one_map_is_not_given_to_two_containers():
    capture = Capture()
    for pid in 500, 600:
        enter_namespace(capture, pid, 0xF0000000 + pid, 1)
        capture.mmap("//anon", CODE, 0x1000, pid=pid, time=1)
    write_map(f"{CODE:x} 10 of_one_of_them\n", 1)
    assert names(with_samples(capture, (2, 0), pid=600), *SYMFS) == [None]

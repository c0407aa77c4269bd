import gzip
import random
import re
import subprocess

import pytest
from support.capture import BASIC, RAW, Capture, Event
from support.commands import TESTDATA, as_csv, as_json, need_perf, pdconv, samples, tool

# What each event's own "print fmt" makes of its fields. A "*" is text that is not a field's value.
PRINTED = {
    "kmem:kmalloc": "call_site=* ptr={ptr} bytes_req={bytes_req} bytes_alloc={bytes_alloc} gfp_flags=* node={node} *",
    "sched:sched_process_exec": "filename={filename} pid={pid} old_pid={old_pid}",
    "sched:sched_process_fork": "comm={parent_comm} pid={parent_pid} child_comm={child_comm} child_pid={child_pid}",
    "sched:sched_switch": "prev_comm={prev_comm} prev_pid={prev_pid} prev_prio={prev_prio} prev_state=* ==> "
                          "next_comm={next_comm} next_pid={next_pid} next_prio={next_prio}",
    "raw_syscalls:sys_exit": "NR {id} = {ret}",
    "syscalls:sys_enter_openat": "dfd: {dfd:#x}, filename: {filename}, flags: {flags:#x}, mode: {mode:#x}",
}


def assert_same_as_text(rows, script):
    printed = re.findall(r" (\w+:\w+): (.*?)(?: {2,}[0-9a-f]+ .*)?$", script, re.M)  # less the sampled address
    assert len(rows) == len(printed) > 0
    for row, (event, text) in zip(rows, printed):
        expected = re.escape(PRINTED[event].format(**row["fields"])).replace(r"\*", ".*")
        assert row["event"] == event
        assert re.fullmatch(expected, re.sub("0x0+(?=[0-9a-f])", "0x", text).replace("(nil)", "0x0").strip())


@pytest.mark.parametrize("name", ["ppc32/tracepoints", "s390x/pipe-tracepoints"])
def test_values_are_those_that_the_recording_machine_printed(name):
    rows = samples(TESTDATA / f"{name}.data")
    assert_same_as_text(rows, gzip.decompress((TESTDATA / f"{name}.script.txt.gz").read_bytes()).decode())
    assert any(row["fields"].get("ret") == -2 for row in rows)


def test_values_survive_a_change_of_byte_order():
    pdconv(TESTDATA / "ppc32/tracepoints.data", "-o", "normal.data")
    assert samples("normal.data") == samples(TESTDATA / "ppc32/tracepoints.data")


def test_values_are_those_of_perf_script():
    need_perf()
    events = "sched:sched_process_exec,sched:sched_process_fork,raw_syscalls:sys_exit,kmem:kmalloc"
    if subprocess.run(["perf", "record", "-B", "--no-bpf-event", "-o", "perf.data", "-e", events,
                       "sh", "-c", "cat /absent; true"], capture_output=True).returncode:
        pytest.skip("perf cannot record tracepoints here")
    assert_same_as_text(samples("perf.data"), tool("perf", "script", "-i", "perf.data", "-F", "comm,event,trace"))


def traced(order, declarations, *payloads, long_size=8, text=None):
    """One tracepoint. Each declaration has a field's C text, offset, size and signedness."""
    capture = Capture(order, Event("demo:event", BASIC | RAW, type=2, config=7))
    lines = "".join("\tfield:%s;\toffset:%d;\tsize:%d;\tsigned:%d;\n" % field for field in declarations)
    text = text or ("name: event\nID: 7\nformat:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
                    f'\n{lines}\nprint fmt: "%d", an_unknown_function(REC->x\n').encode()
    capture.features[1] = b"".join([
        b"\x17\x08\x44tracing0.6\0", capture.pack("BBI", order == ">", long_size, 4096),
        b"header_page\0", bytes(8), b"header_event\0", bytes(8), capture.pack("II", 0, 1),
        b"demo\0", capture.pack("IQ", 1, len(text)), text, bytes(16)])
    for time, payload in enumerate(payloads, 1):
        raw = capture.pack("HH", 7, 0) + payload
        raw += bytes(-(len(raw) + 4) % 8)
        capture.sample(time, rest=capture.pack("I", len(raw)) + raw)
    return capture.save()


def fields_of(path):
    (row,) = samples(path)
    assert row["fields"].pop("common_type") == 7 and "raw" not in row
    return row["fields"]


def test_numbers_keep_their_sign_and_width(order):
    declarations = [("s8 a", 4, 1, 1), ("u8 b", 5, 1, 0), ("short c", 6, 2, 1), ("long d", 8, 4, 1),
                    ("void * e", 12, 4, 0), ("u64 f", 16, 8, 0), ("s64 g", 24, 8, 1)]
    payload = Capture(order).pack("bBhiIQq", -1, 255, -300, -70000, 0xc0001000, 2**64 - 1, -2**63)
    assert fields_of(traced(order, declarations, payload, long_size=4)) == {
        "a": -1, "b": 255, "c": -300, "d": -70000, "e": "0xc0001000", "f": 2**64 - 1, "g": -2**63}


@pytest.mark.parametrize("long_size, code", [(4, "i"), (8, "q")])
def test_arrays_of_longs_follow_the_recording_machine(order, long_size, code):
    declarations = [("__data_loc long[] located", 4, 4, 1), ("long fixed[2]", 8, 2 * long_size, 1)]
    payload = Capture(order).pack(f"I5{code}", 3 * long_size << 16 | 8 + 2 * long_size, 1, -2, 3, -4, 5)
    assert fields_of(traced(order, declarations, payload, long_size=long_size)) == {
        "fixed": [1, -2], "located": [3, -4, 5]}


def test_strings_arrays_and_structures(order):
    declarations = [("char full[4]", 4, 4, 1), ("__u8 address[2 * 2]", 8, 4, 0), ("__rel_loc char[] near", 12, 4, 1),
                    ("__data_loc char[] far", 16, 4, 1), ("struct odd thing", 20, 3, 0), ("u8 far", 23, 1, 0),
                    ("char tail[]", 32, 0, 1)]
    payload = Capture(order).pack("4s4BII3sB4s4s5s", b"abcd", 127, 0, 0, 1, 4 << 16 | 8, 4 << 16 | 28, b"\1\2\3", 9,
                                  b"one", b"t\xffo", b"rest")
    assert fields_of(traced(order, declarations, payload)) == {
        "full": "abcd", "address": [127, 0, 0, 1], "near": "one", "far": "t\ufffdo", "thing": "010203", "far#2": 9,
        "tail": "rest"}


def test_an_event_header_is_followed_by_its_payload():
    fields = fields_of(traced("<", [("u8 eventheader_flags", 4, 1, 0)], b"\7payload"))
    assert fields == {"eventheader_flags": 7, "payload": b"payload".hex()}


def test_fields_are_csv_columns_and_never_formulas():
    path = traced("<", [("char name[4]", 4, 4, 1), ("s8 pair[2]", 8, 2, 1), ("s8 pid", 10, 1, 1)], b"=1+1\1\2\xff")
    (row,) = as_csv(path)
    assert (row["fields.name"], row["fields.pair"], row["fields.pid"], row["pid"]) == ("'=1+1", "1 2", "-1", "1")


def test_a_sample_that_does_not_fit_stays_raw(order):
    pack = Capture(order).pack
    document = as_json(traced(order, [("__data_loc char[] name", 4, 4, 1)],
                              pack("I4s", 4 << 16 | 9, b"bad"), pack("I4s", 4 << 16 | 8, b"ok")))
    bad, good = document["samples"]
    assert "fields" not in bad and bytes.fromhex(bad["raw"]).endswith(b"bad\0")
    assert good["fields"]["name"] == "ok"
    assert "do not fit their format" in document["summary"]["warnings"][0]


def test_a_damaged_format_is_harmless_and_silent():
    sound = (b"name: event\nID: 7\nformat:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
             b"\tfield:__data_loc char[] a;\toffset:4;\tsize:4;\tsigned:1;\n"
             b"\tfield:const u8 * b[sizeof(x) + 1];\toffset:8;\tsize:8;\tsigned:0;\n\nprint fmt: \"\"\n")
    generator = random.Random(1)
    for _ in range(60):
        text = bytearray(sound)
        at = generator.randrange(26, len(text))
        text[at:at + generator.randrange(4)] = generator.choices(b"[]()*;: \t\n9a\"", k=generator.randrange(3))
        result = pdconv(traced("<", [], bytes(20), text=bytes(text)), "-q")
        assert result.stdout.count(b"\n") == 1 and not result.stderr

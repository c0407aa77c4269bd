"""Expected texts are what C's printf, or the kernel's, makes of the format."""
import gzip
import re

import pytest
from support.capture import BASIC, RAW, Capture, Event
from support.commands import TESTDATA, as_csv, samples, symbol_options

FIELDS = [("int minus", 4, 4, 1), ("u32 flags", 8, 4, 0), ("char name[4]", 12, 4, 1), ("u64 wide", 16, 8, 0),
          ("u8 ip[16]", 24, 16, 0), ("__data_loc u16[] list", 40, 4, 0), ("const char * string", 44, 4, 0)]


def text_of(print_format, order="<", long_size=8):
    capture = Capture(order, Event("demo:event", BASIC | RAW, type=2, config=7))
    lines = "".join("\tfield:%s;\toffset:%d;\tsize:%d;\tsigned:%d;\n" % field for field in FIELDS)
    text = f"name: event\nID: 7\nformat:\n{lines}\nprint fmt: {print_format}\n".encode()
    strings = b'0xc0001000 : "Start tick"\n'
    capture.features[1] = b"".join([
        b"\x17\x08\x44tracing0.6\0", capture.pack("BBI", order == ">", long_size, 4096), b"header_page\0", bytes(8),
        b"header_event\0", bytes(8), capture.pack("II", 0, 1), b"demo\0", capture.pack("IQ", 1, len(text)), text,
        capture.pack("II", 0, len(strings)), strings, bytes(8)])
    raw = capture.pack("4xiI4sQ16sIIHH", -2, 0x105, b"abcd", 2**40 + 1, bytes([10, 0, 0, 1, *[0] * 11, 255]),
                       4 << 16 | 48, 0xc0001000, 1, 0x203)
    capture.sample(1, rest=capture.pack("I", len(raw)) + raw)
    (row,) = samples(capture.save())
    return row["trace_text"]


@pytest.mark.parametrize("print_format, text", [
    ('"%d %u %hhx %lld%%", REC->minus, REC->minus, REC->minus, REC->wide', "-2 4294967294 fe 1099511627777%"),
    ('"[%5d|%-5d|%05d|%#06x|%#o|%X|%+.3d]", -2, -2, -2, 10, 8, 171, 7', "[   -2|-2   |-0002|0x000a|010|AB|+007]"),
    ('"%s|%6s|%.*s|%c" "\\"", REC->name, REC->name, 2, REC->name, REC->name[3]', 'abcd|  abcd|ab|d"'),
    ('"%d %d %d %d", 1 + 2 * 3 << 1, REC->minus < 0, REC->minus < 0U, REC->minus / 2 % 2', "14 1 0 -1"),
    ('"%d %llx %d", (u8)REC->flags, (gfp_t)(1ULL << 33) & ~1, !REC->flags || (s8)255 == -1', "5 200000000 1"),
    ('"%s%s", REC->flags & 0xff ? __print_flags(REC->flags & 0xff, "|", { 1, "S" }, { 2, "D" }) : "R", '
     'REC->flags & (1 << 8) ? "+" : ""', "S|0x4+"),
    ('"%s %s", __print_symbolic(REC->minus, { UNKNOWN, "?" }, { -2, "ENOENT" }), __print_symbolic(3, { 0, "a" })',
     "ENOENT 0x3"),
    ('"%pI4 %pI6c %pM %*phC", REC->ip, REC->ip, REC->ip, 2, REC->ip', "10.0.0.1 a00:1::ff 0a:00:00:01:00:00 0a:00"),
    ('"%pU %p %p", REC->ip, REC->flags, (void *)0', "0a000001-0000-0000-0000-0000000000ff 0x105 (nil)"),
    ('"%s %s", __print_array(__get_dynamic_array(list), __get_dynamic_array_len(list) / sizeof(u16), sizeof(u16)), '
     '__print_hex(REC->name, 99)', "{0x1,0x203} 61 62 63 64"),
    ('"%c%c %x", "-RW"[1], (REC->minus ? "ab" : "cd")[1], __get_dynamic_array(list)[1]', "Rb 203"),
    ('"%x %d %d", ((u16 *)__get_dynamic_array(list))[1], ((u8 *)REC->ip)[3], ((s8 *)REC->ip)[15]', "203 1 -1"),
    ('"%s", REC->string', "Start tick")])
def test_formats(print_format, text, order):
    assert text_of(print_format, order) == text


def test_a_long_is_the_recording_machines():
    assert [text_of('"%lx", -1L', long_size=size) for size in (4, 8)] == ["f" * 8, "f" * 16]


@pytest.mark.parametrize("print_format", [
    '"%d", jiffies', '"%d", to_ms(REC->flags)', '"%d", 1 / (REC->minus + 2)', '"%d", REC->ip[16]', '"%d %d", 1',
    '"%n", 1', '"%d", REC->absent', '"%d", ({ 1; })', '"unended', '"%s", __print_flags(1)', '"%99999d%9d", 1, 2',
    '"%c", REC->string[0]', '"%d", ((pid_t *)REC->ip)[1]',
    '"%d", ' + "(" * 9000, '"%d", REC->flags' + "+1" * 9000], ids=range(15))
def test_a_format_that_cannot_be_followed_gives_the_fields(print_format):
    assert text_of(print_format).startswith("[FAILED TO PARSE] minus=-2 flags=261 name=abcd ")


@pytest.mark.parametrize("machine, name", [("ppc32", "tracepoints"), ("s390x", "pipe-tracepoints")])
def test_texts_are_those_that_the_recording_machine_printed(machine, name):
    def comparable(text):  # the test data has few of the kernel's symbols
        return re.sub(r"call_site=\S+", "", text).strip()

    script = gzip.decompress((TESTDATA / machine / f"{name}.script.txt.gz").read_bytes()).decode()
    printed = re.findall(r" \w+:\w+: (.*?)(?: {2,}[0-9a-f]+ .*)?$", script, re.M)
    rows = as_csv(TESTDATA / machine / f"{name}.data", *symbol_options(machine))
    assert printed and [comparable(row["trace_text"]) for row in rows] == list(map(comparable, printed))

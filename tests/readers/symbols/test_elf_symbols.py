"""What is read out of an ELF file, once it is known to be the right one."""
import lzma
import re
import struct
from pathlib import Path

import pytest
from support.capture import ADDR, BASIC, USER, Capture, Event
from support.commands import TESTDATA, as_csv, compile_program, pdconv, samples, tool
from support.programs import (BASE, build_id, capture_of, host_capture, library, map_code, names, place, segments,
                              statuses, symbol_addresses)

INSTALLED = "root/opt/app/libdemo.so"


def test_the_symbol_table_names_everything_and_the_dynamic_one_what_is_exported():
    built = library()
    capture = capture_of(built).save()
    place(built, INSTALLED)
    assert names(capture, "--symfs", "root") == ["exported", "hidden"]
    tool("strip", INSTALLED)
    assert names(capture, "--symfs", "root") == ["exported", None]


def test_mini_debug_info_supplies_what_strip_removed():
    built = library()
    tool("objcopy", "--only-keep-debug", built, "mini")
    tool("objcopy", "-S", "--keep-symbol=hidden", "mini")
    Path("mini.xz").write_bytes(lzma.compress(Path("mini").read_bytes()))
    tool("strip", place(built, INSTALLED))
    tool("objcopy", "--add-section", ".gnu_debugdata=mini.xz", INSTALLED)
    assert names(capture_of(built).save(), "--symfs", "root") == ["exported", "hidden"]


@pytest.mark.parametrize("flags", [[], ["-Wl,-z,now"], ["-fcf-protection", "-Wl,-z,ibtplt"]], ids=str)
def test_plt_stubs_have_the_names_that_objdump_gives_them(flags):
    if tool("uname", "-m").strip() != "x86_64":
        pytest.skip("the linker's options are x86's")
    built = library("libdemo.so", "void a(void), b(void), c(void); void f(void) { c(); a(); b(); }", *flags)
    listing = tool("objdump", "-d", "-j", ".plt", "-j", ".plt.sec", built)
    stubs = re.findall(r"^([0-9a-f]+) <(\w+@plt)>:", listing, re.M)
    capture = capture_of(built, [])
    for time, (address, _) in enumerate(stubs, 1):
        capture.sample(time, BASE + int(address, 16) + 4)
    place(built, INSTALLED)
    assert len(stubs) == 3 and names(capture.save(), "--symfs", "root") == [name for _, name in stubs]


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_stubs_of_a_static_program_are_named_after_their_indirect_functions(linker):
    """GNU ld makes them half as long as others, and lld gives them a section of their own."""
    if tool("uname", "-m").strip() != "x86_64":
        pytest.skip("the calls are read as x86's")
    indirect = "".join(f'static void *choose_{name}(void) {{ return 0; }}'
                       f'void {name}(void) __attribute__((ifunc("choose_{name}")));' for name in "abc")
    built = compile_program("program", indirect + "void _start(void) { c(); a(); b(); }", "-O0", "-static", "-nostdlib",
                            f"-fuse-ld={linker}")
    capture = capture_of(built, [], with_build_id=False)
    for time, stub in enumerate(re.findall(r"\tcall\w* +(\w+) ", tool("objdump", "-d", built)), 1):
        capture.sample(time, BASE + int(stub, 16) + 4)
    place(built, INSTALLED)
    assert names(capture.save(), "--symfs", "root") == ["c@plt", "a@plt", "b@plt"]


def test_plt_stubs_of_an_unknown_layout_get_no_names():
    """As from mold, whose header is as long as two stubs."""
    built = library("libdemo.so", """
        void a(void), b(void); void f(void) { a(); b(); }
        __asm__(".pushsection .plt, \\"ax\\"; .zero 16; .popsection");""")
    start, size = (int(field, 16) for field in re.findall(r" \.plt +\w+ +(\w+) \w+ (\w+)",
                                                          tool("readelf", "-SW", built))[0])
    capture = capture_of(built, [])
    for offset in range(0, size, 16):
        capture.sample(1 + offset, BASE + start + offset)
    place(built, INSTALLED)
    assert set(names(capture.save(), "--symfs", "root")) == {None}


def test_the_best_alias_is_global_and_plain():
    built = library("libdemo.so", """
        void __inner(void) {}
        void plain(void) __attribute__((alias("__inner")));
        void much_longer_but_weak(void) __attribute__((weak, alias("__inner")));""")
    place(built, INSTALLED)
    assert names(capture_of(built, ["__inner"]).save(), "--symfs", "root") == ["plain"]


@pytest.mark.parametrize("mangled, shown", [
    ("_ZN5outer5Inner4workEid", "outer::Inner::work"),
    ("_Z3maxIiET_S0_S0_", "max<int>"),
    ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
    ("_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"),
    ("_Znonsense", "_Znonsense"),
    ("__dl__ZN6soinfo17call_constructorsEv", "__dl_soinfo::call_constructors"),
    ("__dl___errno", "__dl___errno"),
])
def test_demangling(mangled, shown):
    built = library("libdemo.so", f"void {mangled}(void) {{}}")
    place(built, INSTALLED)
    capture = capture_of(built, [mangled]).save()
    assert names(capture, "--symfs", "root") == [shown]
    assert names(capture, "--symfs", "root", "--no-demangle") == [mangled]


def test_signatures_keep_overloads_apart():
    overloads = ["_ZN5outer4workEi", "_ZN5outer4workERKd"]
    built = place(library("libdemo.so", "".join(f"void {name}(void) {{}}" for name in overloads)), INSTALLED)
    pdconv(capture_of(built, overloads).save(), "--symfs", "root", "--embed-symbols", "-o", "embedded.data")
    assert [row["symbol"] for row in as_csv("report", "embedded.data")] == ["outer::work"]
    rows = as_csv("report", "embedded.data", "--signatures")
    assert sorted(row["symbol"] for row in rows) == sorted(tool("c++filt", *overloads).splitlines())


def test_ppc64_symbols_are_followed_through_their_descriptors():
    program = TESTDATA / "ppc64/symfs/opt/demo/workload"
    _, start, offset = re.search(r"(\.opd) +PROGBITS +(\w+) (\w+)", tool("readelf", "-SW", program)).groups()
    descriptor = symbol_addresses(program)["main"] - int(start, 16) + int(offset, 16)
    (code,) = struct.unpack_from(">Q", program.read_bytes(), descriptor)
    capture = Capture(">", arch="ppc64")
    map_code(capture, program, "/opt/demo/workload")
    capture.sample(1, BASE + code + 8)
    assert names(capture.save(), "--symfs", TESTDATA / "ppc64/symfs") == ["main"]


def write_arm_file(path, symbols):
    """Each symbol has a name, a value, a size and a type. The code is from 0x1000 to 0x1100."""
    strings, table = b"\0.text\0", bytes(16)
    for name, value, size, kind in symbols:
        table += struct.pack("<IIIBBH", len(strings), value, size, kind, 0, 1)
        strings += name.encode() + b"\0"
    sections = [(0,) * 10, (1, 1, 6, 0x1000, 0x1000, 0x100, 0, 0, 4, 0),
                (0, 2, 0, 0, 0x1100, len(table), 3, 1, 4, 16),
                (0, 3, 0, 0, 0x1100 + len(table), len(strings), 0, 0, 1, 0)]
    header = struct.pack("<16sHHIIIIIHHHHHH", b"\x7fELF\1\1\1", 3, 40, 1, 0, 52, 84, 0, 52, 32, 1, 40, 4, 3)
    header += struct.pack("<8I", 1, 0, 0, 0, 0x1100, 0x1100, 5, 4096)
    header += b"".join(struct.pack("<10I", *section) for section in sections)
    path.parent.mkdir()
    path.write_bytes(header.ljust(0x1100, b"\0") + table + strings)


def test_arm_mapping_symbols_and_the_thumb_bit():
    write_arm_file(Path("root/app"), [("$t", 0x1000, 0, 0), ("thumb", 0x1001, 0x20, 2), ("$d.pool", 0x1018, 0, 0),
                                      ("$a", 0x1020, 0, 0), ("label", 0x1020, 0, 0), ("$d", 0x1030, 0, 0)])
    capture = Capture(arch="armv7l")
    capture.mmap("/app", 0x8000, 0x2000)
    for time, ip in enumerate([0x9000, 0x901c, 0x9020, 0x9034, 0x9100], 1):
        capture.sample(time, ip)
    assert names(capture.save(), "--symfs", "root") == ["thumb", "thumb", "label", "label", None]
    capture.features[6] = capture.string("x86_64")
    assert statuses(capture.save(), "--symfs", "root") == ["wrong_arch"]


def test_a_variable_past_the_end_of_the_file_is_named():
    built = library("libdemo.so", "int first = 1; char table[100000]; void f(void) {}")
    place(built, INSTALLED)
    capture = host_capture()
    capture.events = [Event(sample_type=BASIC | ADDR)]
    map_code(capture, built, "/opt/app/libdemo.so")
    offset, address, size, _, _ = segments(built)[-1]
    start, end = address & ~4095, (address + size + 4095) & ~4095
    capture.mmap("/opt/app/libdemo.so", BASE + start, end - start, offset & ~4095, misc=USER | 1 << 13)
    capture.mmap("//anon", BASE + end, 1 << 20, BASE + end, misc=USER | 1 << 13)
    capture.build_id("/opt/app/libdemo.so", build_id(built))
    at = symbol_addresses(built)
    for time, place_in_file in enumerate([at["first"], at["table"] + 99999, at["table"] + 200000], 1):
        capture.sample(time, BASE + at["f"], addr=BASE + place_in_file)
    rows = samples(capture.save(), "--symfs", "root")
    assert [(row.get("symbol_daddr"), row["dso_daddr"]) for row in rows] == [
        ("first", "libdemo.so"), ("table", "libdemo.so"), (None, "//anon")]


def test_a_damaged_file_gives_right_names_or_none():
    built = library()
    capture, whole = capture_of(built).save(), built.read_bytes()
    installed = place(built, INSTALLED)
    for size in range(0, len(whole), len(whole) // 12):
        installed.write_bytes(whole[:size])
        assert names(capture, "--symfs", "root") in ([None, None], ["exported", None])

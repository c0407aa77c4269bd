import gzip
import lzma
import subprocess
from pathlib import Path

import pytest
from support.capture import KERNEL, Capture, padded
from support.commands import TESTDATA, compile_program, message, need_perf, samples, tool
from support.programs import SOURCE, build_id, host_capture, names, place, statuses, symbol_addresses

TEXT, MODULE = 0xffffffff9a000000, 0xffffffffc0100000
KALLSYMS = """\
0000000000000000 A fixed_percpu_data
ffffffff81000000 T _text
ffffffff81000100 t first
ffffffff81000200 T second
ffffffff81000300 T _etext
ffffffff81400000 D jiffies
ffffffff81400008 B _end
ffffffffc0100000 t probe\t[my_module]
ffffffffc0100040 t remove\t[my_module]
"""
MODULE_PATH = "/lib/modules/1.0/my-module.ko"


def kernel_capture(*addresses, module_at=MODULE, module_path=MODULE_PATH):
    capture = host_capture()
    capture.mmap("[kernel.kallsyms]_text", TEXT, 0x100000, TEXT, pid=-1, misc=KERNEL)
    capture.mmap(module_path, module_at, 0x1000, pid=-1, misc=KERNEL)
    for time, ip in enumerate(addresses, 1):
        capture.sample(time, ip, mode=KERNEL)
    return capture


@pytest.mark.parametrize("saved", [
    KALLSYMS.encode(),
    gzip.compress(KALLSYMS.encode()),
    KALLSYMS.replace("\n", "\r\n").encode("utf-8-sig"),
    ("\n" + KALLSYMS.replace("\t", "    ").rstrip()).encode(),
    "".join(reversed(KALLSYMS.splitlines(True))).encode(),
], ids=["plain", "gzip", "windows", "pasted", "unsorted"])
def test_kallsyms_from_another_boot_is_shifted(saved):
    Path("kallsyms").write_bytes(saved)
    capture = kernel_capture(TEXT + 0x1ff, TEXT + 0x200, TEXT + 0x400004, MODULE + 0x44).save()
    assert [(row["symbol"], row["dso"]) for row in samples(capture, "--kallsyms", "kallsyms")] == [
        ("first", "[kernel.kallsyms]"), ("second", "[kernel.kallsyms]"), ("jiffies", "[kernel.kallsyms]"),
        ("remove", "[my_module]")]


def test_kallsyms_may_come_through_a_pipe():
    capture = kernel_capture(MODULE, TEXT + 0x100).save()
    rows = samples(capture, "--kallsyms", "/dev/stdin", stdin=KALLSYMS.encode())
    assert [row["symbol"] for row in rows] == ["probe", "first"]


@pytest.mark.parametrize("saved, cause", [
    (b"0000000000000000 T _text\n", "as root"),
    (b"", "no addresses"),
    (b"ffffffff81000000 T _text\n<html>\n", "line 2"),
    (KALLSYMS.replace("\n", "\r").encode(), "line 1"),
    (KALLSYMS.encode("utf-16"), "line 1"),
    (gzip.compress(KALLSYMS.encode())[:-8], "cut short"),
])
def test_a_useless_kallsyms_is_refused(saved, cause):
    Path("kallsyms").write_bytes(saved)
    assert cause in message(kernel_capture(TEXT).save(), "--kallsyms", "kallsyms")


def test_a_module_that_was_elsewhere_gets_no_names_from_the_list():
    Path("kallsyms").write_text(KALLSYMS)
    assert names(kernel_capture(MODULE + 0x1044, module_at=MODULE + 0x1000).save(), "--kallsyms", "kallsyms") == [None]


def test_the_cached_list_names_the_kernel_but_not_modules():
    capture = kernel_capture(TEXT + 0x100, MODULE)
    capture.build_id("[kernel.kallsyms]", "ab" * 20, KERNEL)
    Path("kallsyms").write_text(KALLSYMS)
    place(Path("kallsyms"), f".debug/.build-id/ab/{'ab' * 19}/kallsyms")
    assert names(capture.save()) == ["first", None]


def test_every_symbol_of_a_long_cached_list_is_found():
    """Lines of all lengths, and aliases of which the last counts, fall across the pages that it is read in."""
    listed = [(0x81000000 + 0x40 * (i * 2 // 3), f"f{i}_" + "x" * (i * 7 % 500 if i % 9 == 0 else i % 20))
              for i in range(3000)]
    lines = ["00000000 A per_cpu\n"] * 500 + ["81000000 T _text\n"] + [f"{at:x} t {name}\n" for at, name in listed]
    Path("kallsyms").write_text("".join(lines + ["1000 t low\t[module]\n"] * 500))
    place(Path("kallsyms"), f".debug/.build-id/ab/{'ab' * 19}/kallsyms")
    expected = {at - 0x81000000 + TEXT + within: name for at, name in listed for within in (0, 0x3f)}
    capture = kernel_capture(*expected)
    capture.build_id("[kernel.kallsyms]", "ab" * 20, KERNEL)
    assert names(capture.save()) == list(expected.values())


def test_another_hosts_kernel_gets_no_names_from_ours():
    assert statuses(kernel_capture(TEXT + 0x100).save()) == ["not_found"]


def test_vmlinux_is_shifted_and_checked():
    vmlinux = compile_program("vmlinux", "void _text(void) {} void schedule(void) {}", "-nostdlib", "-static",
                              "-Wl,--build-id,-e,_text")
    at = symbol_addresses(vmlinux)
    capture = kernel_capture(TEXT + at["schedule"] - at["_text"])
    (row,) = samples(capture.save(), "--vmlinux", vmlinux)
    assert (row["symbol"], row["dso"]) == ("schedule", "[kernel.vmlinux]")
    place(vmlinux, "root/boot/vmlinux-1.0")
    assert names(capture.save(), "--symfs", "root") == ["schedule"]
    capture.build_id("[kernel.kallsyms]", "ab" * 20, KERNEL)
    assert names(capture.save(), "--vmlinux", vmlinux) == [None]
    assert "was not used: from another build" in message(capture.save(), "--vmlinux", vmlinux, status=0)


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize("recorded, stored, pack", [
    (".ko", "lib/modules/1.0/my-module.ko", bytes),
    (".ko.xz", "lib/modules/1.0/my-module.ko.xz", lzma.compress),
    (".ko.gz", "lib/modules/1.0/my-module.ko.gz", gzip.compress),
    (".ko", "lib/modules/1.0/my-module.ko.zst", zstd),
    (".ko.xz", "usr/lib/debug/lib/modules/1.0/my-module.ko", bytes),
    (".ko", "elsewhere/my_module.ko.xz", lzma.compress),
])
def test_module_files(recorded, stored, pack):
    module = compile_program("module", SOURCE, "-r", "-nostdlib", "-Wl,--build-id")
    path, at = MODULE_PATH.replace(".ko", recorded), symbol_addresses(module)
    capture = kernel_capture(MODULE + at["hidden"], MODULE + at["exported"], module_path=path)
    capture.build_id(path, build_id(module), KERNEL)
    installed = place(module, "root/" + stored)
    installed.write_bytes(pack(module.read_bytes()))
    assert names(capture.save(), "--symfs", "root") == ["hidden", "exported"]
    installed.write_bytes(installed.read_bytes()[:200])
    assert names(capture.save(), "--symfs", "root") == [None, None]


def test_ksymbol_records_name_code_while_it_is_loaded(order):
    capture = Capture(order)
    for time, name, flags in [(2, "bpf_prog_a", 0), (4, "bpf_prog_a", 1), (6, "bpf_prog_b", 0)]:
        capture.kernel_record(17, capture.pack("QIHH", MODULE, 64, 1, flags) + padded(name), time=time)
    for time in (1, 3, 5, 7):
        capture.sample(time, MODULE + 8, mode=KERNEL)
    assert names(capture.save()) == [None, "bpf_prog_a", None, "bpf_prog_b"]


@pytest.mark.parametrize("option", ["-N", "-B", "-q"], ids=["build id", "same host", "cache"])
def test_the_running_kernel_gives_the_names_that_perf_does(option):
    need_perf()
    tool("perf", "record", option, "--no-bpf-event", "-o", "perf.data", "-e", "cpu-clock",
         "dd", "if=/dev/zero", "of=/dev/null", "count=100000")
    theirs = tool("perf", "script", "-i", "perf.data", "-F", "ip,sym").splitlines()
    pairs = [(row.get("symbol"), line.split()[1]) for row, line in zip(samples("perf.data"), theirs)
             if row.get("dso") == "[kernel.kallsyms]" and line.split()[1] != "[unknown]"]
    if not pairs:
        pytest.skip("the kernel's samples or symbols are hidden from this user")
    assert all(ours == perfs for ours, perfs in pairs)


def test_a_kcore_directory_brings_its_kallsyms():
    assert names(TESTDATA / "faults/kcore") == ["memcpy", "tcp_sendmsg"]


@pytest.mark.parametrize("form", ["perf", "records"])
def test_a_copy_of_a_kcore_directory_says_how_to_keep_the_names(form):
    folder = TESTDATA / "faults/kcore"
    listed = folder / "kcore_dir/kallsyms"
    assert f"--kallsyms {listed}" in message(folder, "-f", form, "-o", "copy", status=0)
    assert names("copy", "--kallsyms", listed) == ["memcpy", "tcp_sendmsg"]
    assert "left out" not in message(folder, "-f", form, "-o", "copy", "--embed-symbols", status=0)
    assert names("copy") == ["memcpy", "tcp_sendmsg"]


def test_a_module_with_a_hidden_address_takes_no_samples():
    assert [row["dso"] for row in samples(TESTDATA / "faults/module-at-zero.data")] == ["[kernel.kallsyms]"]


@pytest.mark.parametrize("start, length, is_another", [
    (TEXT, 0x300, False), (TEXT, 0x340, True), (TEXT + 0x10, 0x300, True), (TEXT, 2**64 - 1 - TEXT, False),
    (MODULE - 0x200000, 0x200000, False)], ids=["same", "longer", "off the page", "to the top", "to a module"])
def test_kallsyms_of_another_kernel_gets_a_warning(start, length, is_another):
    Path("kallsyms").write_text(KALLSYMS)
    capture = host_capture()
    capture.mmap("[kernel.kallsyms]_text", start, length, start, pid=-1, misc=KERNEL)
    capture.mmap(MODULE_PATH, MODULE, 0x1000, pid=-1, misc=KERNEL)
    capture.sample(1, start + 0x200, mode=KERNEL)
    assert ("from another kernel" in message(capture.save(), "--kallsyms", "kallsyms", status=0)) == is_another


@pytest.mark.parametrize("start, is_another", [(0xffffffff81000000, False), (TEXT, True)])
def test_so_does_one_that_lacks_the_reference_symbol_and_lies_elsewhere(start, is_another):
    Path("kallsyms").write_text(KALLSYMS.replace("T _text", "T _stext"))
    capture = host_capture()
    capture.mmap("[kernel.kallsyms]_text", start, 0x300, start, pid=-1, misc=KERNEL)
    capture.sample(1, start + 0x200, mode=KERNEL)
    assert ("from another kernel" in message(capture.save(), "--kallsyms", "kallsyms", status=0)) == is_another

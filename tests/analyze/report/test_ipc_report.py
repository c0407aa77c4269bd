import re
from pathlib import Path

import pytest
from support.capture import BASIC, BRANCH_STACK, CYCLES, ID, READ, SAMPLE_ID_ALL, Capture, Event
from support.commands import TESTDATA, as_json, message, pdconv, tool

EXCLUDE_USER, EXCLUDE_KERNEL = (4, 1), (5, 1)
ANY_BRANCH, ANY_CALL = 1 << 3, 1 << 4


def columns(table, *names):
    return [tuple(row.get(name) for name in names) for row in table]


def sampled(*events):
    """Each event is (name, type, config, excluded, period), and has one sample."""
    capture = Capture("<", *(Event(name, BASIC | ID, kind, config, ids=[i + 1], flags={SAMPLE_ID_ALL: 1, **excluded})
                             for i, (name, kind, config, excluded, _) in enumerate(events)))
    for i, event in enumerate(events):
        capture.sample(i + 1, event=i, period=event[-1])
    return capture.save()


def test_a_group_is_read_at_its_leaders_samples(order):
    capture = Capture(order, Event("cycles", BASIC | ID | READ, read_format=12, ids=[1]),
                      Event("instructions", BASIC | ID | READ, config=1, read_format=12, ids=[2]))
    for i in range(1, 31):
        capture.sample(i, 0xa, rest=capture.words(2, 100 * i, 1, 250 * i, 2))
    capture.sample(99, 0xb, rest=capture.words(2, 3400, 1, 7600, 2))
    report = as_json("report", capture.save(), "--ipc")
    assert columns(report["rows"], "symbol", "instructions", "cycles", "ipc", "samples", "few_samples") == [
        ("0xa", 7500, 3000, 2.5, 30, False), ("0xb", 100, 400, 0.25, 1, True)]
    assert columns(report["summary"]["totals"], "instructions", "cycles") == [(7600, 3400)]
    assert b"counters, with instructions, read as a group" in pdconv("report", capture.save(), "--ipc").stdout


@pytest.mark.parametrize("events", [
    [("cpu_core/cycles/", 0, 4 << 32, {}, 10), ("cpu_atom/cycles/", 0, 8 << 32, {}, 100),
     ("cpu_atom/instructions/", 0, 8 << 32 | 1, {}, 50), ("cpu_core/instructions/", 0, 4 << 32 | 1, {}, 30)],
    [("cycles:u", 0, 0, {EXCLUDE_KERNEL: 1}, 10), ("cycles:k", 0, 0, {EXCLUDE_USER: 1}, 100),
     ("instructions:k", 0, 1, {EXCLUDE_USER: 1}, 50), ("instructions:u", 0, 1, {EXCLUDE_KERNEL: 1}, 30)],
    [("armv8_a72/cpu_cycles/", 8, 0x11, {}, 10), ("armv8_a53/cpu_cycles/", 9, 0x11, {}, 100),
     ("inst_retired [armv8_a53]", 9, 8, {}, 50), ("armv8_a72/inst_retired/", 8, 8, {}, 30)],
], ids=["hybrid", "modifiers", "named"])
def test_events_pair_by_pmu_and_modifiers(events):
    assert columns(as_json("report", sampled(*events), "--ipc")["rows"], "event", "ipc") == [
        (events[0][0], 3), (events[1][0], 0.5)]


def test_unlike_events_are_never_divided():
    path = sampled(("cycles", 0, 0, {}, 10), ("instructions:u", 0, 1, {EXCLUDE_KERNEL: 1}, 30))
    assert "same modifiers" in message("report", path, "--ipc")
    path = sampled(("cycles", 0, 0, {}, 10), ("instructions", 0, 1, {}, 30))
    assert "no samples of one" in message("report", path, "--ipc", "--event", "cycles")


# Ten instructions each, of as many lengths as the architecture has.
PROGRAMS = {
    "x86_64": ("x86_64-linux-gnu-", "<", "", [
        "endbr64", "push %rbp", "movabs $0x1122334455667788, %rax", "vpaddd 64(%rax,%rbx,4), %zmm1, %zmm2{%k1}",
        "lock addl $1000, 8(%rdi)", "nopw 0(%rax,%rax,1)", "rep stosb", "dec %ecx", "jne work", "ret"]),
    "s390x": ("s390x-linux-gnu-", ">", "", [
        "lr %r1,%r2", "lg %r1,8(%r15)", "ahi %r1,1", "larl %r2,work", "l %r3,0(%r2)", "ar %r1,%r3", "lgr %r4,%r1",
        "stg %r4,8(%r2)", "brct %r5,work", "br %r14"]),
    "armv7l": ("arm-linux-gnueabihf-", "<", ".syntax unified\n.arch armv7-a\n.thumb\n.thumb_func", [
        "push {r4}", "movw r0, #4660", "adds r0, #1", "ldr.w r1, [r0, #2048]", "mul r2, r1, r0", "nop", "subs r3, #1",
        "bl work", "bne work", "bx lr"]),
}


class Program:
    """A function, and where objdump says that its instructions are."""

    def __init__(self, arch, branch_types=ANY_BRANCH):
        prefix, order, directives, instructions = PROGRAMS[arch]
        Path("symfs").mkdir()
        Path("work.s").write_text("\n".join([".text", ".globl work", ".type work, %function", directives, "work:",
                                             *instructions, ".size work, .-work", ""]))
        tool(prefix + "as", "work.s", "-o", "work.o")
        tool(prefix + "ld", "-N", "-e", "work", "work.o", "-o", "symfs/work")
        listing = tool(prefix + "objdump", "-dwF", "symfs/work")
        self.addresses = [int(address, 16) for address in re.findall(r"^ +([0-9a-f]+):\t", listing, re.MULTILINE)][:10]
        offset = int(re.search(r"<work> \(File Offset: (0x\w+)\):", listing)[1], 16)
        event = Event(sample_type=BASIC | BRANCH_STACK, branch_sample_type=branch_types)
        self.capture = Capture(order, event, arch=arch)
        self.shift = 0x50000000 + offset - self.addresses[0]
        self.capture.mmap("/work", 0x50000000, 0x100000)

    def run(self, *blocks, misalignment=0):
        """Adds a sample in which each (first instruction, last instruction, cycles) ran, oldest first."""
        at = [address + self.shift for address in self.addresses]
        sources = [(at[0], 999)] + [(at[last] + misalignment, cycles) for _, last, cycles in blocks]
        targets = [at[first] for first, _, _ in blocks] + [at[0]]
        entries = [self.capture.words(source, target, self.capture.bitfields({CYCLES: cycles}))
                   for (source, cycles), target in zip(sources, targets)]
        self.capture.sample(len(self.capture.records), at[0], period=12345,
                            rest=self.capture.words(len(entries)) + b"".join(reversed(entries)))

    def report(self, *options):
        return as_json("report", self.capture.save(), "--ipc", "--symfs", "symfs", *options)


@pytest.mark.parametrize("arch", PROGRAMS)
def test_ipc_of_timed_blocks(arch):
    program = Program(arch)
    program.run((0, 5, 4), (2, 5, 1), (0, 5, 8), (6, 7, 0))
    program.run((0, 5, 9), (9, 9, 3), (6, 8, 0))
    report = program.report()
    assert report["summary"]["ipc_method"] == "branches"
    assert columns(report["rows"], "symbol", "instructions", "cycles", "ipc", "coverage") == [
        ("work", 3 * 6 + 4 + 1, 25, 0.92, 70)]
    at = list(map(hex, program.addresses))
    assert columns(program.report("--sort", "block")["rows"], "start", "end", "samples", "instructions", "min_cycles",
                   "mean_cycles", "max_cycles") == [
        (at[0], at[5], 3, 18, 4, 7, 9), (at[9], at[9], 1, 1, 3, 3, 3), (at[2], at[5], 1, 4, 1, 1, 1)]


def test_blocks_that_do_not_fit_the_code_are_left_out():
    program = Program("x86_64")
    program.run((0, 3, 2), (5, 1, 50))
    program.run((0, 2, 70), misalignment=1)
    report = program.report()
    assert columns(report["rows"], "instructions", "cycles") == [(4, 2)]
    assert any("leaves out 2 of 3" in warning for warning in report["summary"]["warnings"])


@pytest.mark.parametrize("branch_types, cycles, symfs, advice", [
    (ANY_BRANCH, 5, ".", "--symfs"), (ANY_BRANCH, 0, "symfs", "no cycle counts"), (ANY_CALL, 5, "symfs", "all taken")])
def test_what_branches_cannot_answer(branch_types, cycles, symfs, advice):
    program = Program("x86_64", branch_types)
    program.run((0, 3, cycles))
    assert advice in message("report", program.capture.save(), "--ipc=branches", "--symfs", symfs)


def test_an_input_with_only_calls_is_not_hidden_by_a_later_one():
    program = Program("x86_64")
    program.run((0, 3, 5))
    for name, branch_types in ("all", ANY_BRANCH), ("calls", ANY_CALL):
        program.capture.events[0].branch_sample_type = branch_types
        program.capture.save(name)
    assert "all taken" in message("report", "all", "calls", "all", "--ipc=branches", "--symfs", "symfs")


def test_a_doubled_newest_branch_makes_no_block():
    faults = TESTDATA / "faults"
    rows = as_json("report", faults / "doubled-branch.data", "--ipc", "--sort", "block", "--symfs", faults / "symfs")
    assert sorted(columns(rows["rows"], "start", "end")) == [("0x401000", "0x401001"), ("0x40103f", "0x401040")]


def test_a_loop_of_one_block_keeps_all_its_runs():
    program = Program("x86_64")
    program.run(*[(0, 8, 3)] * 4)
    assert columns(program.report()["rows"], "samples", "instructions") == [(4, 36)]

"""Constructed samples for every architecture. The register numbers are those of each ABI and of the kernel."""
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping, Optional, Sequence

from support.capture import BASIC, CALLCHAIN, PRECISE_IP, REGS_USER, SAMPLE_ID_ALL, STACK_USER, USER, Capture, Event
from support.commands import as_json
from support.frames import Target, cfa_is, saved_at, start_of, undefined

BASE, STACK, JIT, VDSO = 0x400000, 0x7000000, 0x500000, 0x600000


@dataclass
class Machine:
    uname: str
    target: Target
    dwarf_sp: int
    dwarf_fp: int
    pc: int
    sp: int
    fp: int
    link: int = 0
    cfa_above_sp: int = 0

    def outermost(self) -> bytes:
        return cfa_is(self.dwarf_sp, self.cfa_above_sp) + undefined(self.target.return_column)


MACHINES = {
    "x86_64": Machine("x86_64", Target(62, "<", 8, 16), 7, 6, 8, 7, 6),
    "x86_64 by rbx": Machine("x86_64", Target(62, "<", 8, 16), 7, 3, 8, 7, 1),
    "i386": Machine("i686", Target(3, "<", 4, 8), 4, 5, 8, 7, 6),
    "i386 on x86_64": Machine("x86_64", Target(3, "<", 4, 8), 4, 5, 8, 7, 6),
    "aarch64": Machine("aarch64", Target(183, "<", 8, 30), 31, 29, 32, 31, 29, 30),
    "aarch64_be": Machine("aarch64_be", Target(183, ">", 8, 30), 31, 29, 32, 31, 29, 30),
    "arm": Machine("armv7l", Target(40, "<", 4, 14), 13, 11, 15, 13, 11, 14),
    "arm on aarch64": Machine("aarch64", Target(40, "<", 4, 14), 13, 11, 32, 31, 11, 14),
    "ppc": Machine("ppc", Target(20, ">", 4, 65), 1, 31, 32, 1, 31, 36),
    "ppc on ppc64": Machine("ppc64", Target(20, ">", 4, 65), 1, 31, 32, 1, 31, 36),
    "ppc64": Machine("ppc64", Target(21, ">", 8, 65), 1, 31, 32, 1, 31, 36),
    "ppc64le": Machine("ppc64le", Target(21, "<", 8, 65), 1, 31, 32, 1, 31, 36),
    "s390x": Machine("s390x", Target(22, ">", 8, 14), 15, 11, 33, 15, 11, 14, 160),
    "riscv64": Machine("riscv64", Target(243, "<", 8, 1), 2, 8, 0, 2, 8, 1),
    "riscv32": Machine("riscv32", Target(243, "<", 4, 1), 2, 8, 0, 2, 8, 1),
}
X86, AARCH64, ARM = MACHINES["x86_64"], MACHINES["aarch64"], MACHINES["arm"]
PUSHED = cfa_is(7, 8) + saved_at(16, -8)
OUTERMOST = X86.outermost()


def inside(function: int, offset: int = 0x10) -> int:
    return BASE + start_of(function) + offset


def before(address: int, code: bytes) -> dict[int, bytes]:
    """Code for a file, which ends at that address of the process."""
    return {address - BASE - len(code): code}


def write_program(machine: Machine, functions: Sequence[Optional[bytes]], **content: Any) -> None:
    Path("program").write_bytes(machine.target.elf(functions, **content))


def capture_of(machine: Machine, event: Event) -> Capture:
    capture = Capture(machine.target.order, event, arch=machine.uname)
    capture.mmap("/program", BASE, 0x3000)
    capture.mmap("//anon", JIT, 0x1000)
    capture.mmap("[vdso]", VDSO, 0x1000)
    return capture


def dump_event(registers: Mapping[int, int], precise: int = 0) -> Event:
    return Event(sample_type=BASIC | CALLCHAIN | REGS_USER | STACK_USER, regs_user=sum(1 << n for n in registers),
                 flags={SAMPLE_ID_ALL: 1, PRECISE_IP: precise})


def add_dump(capture: Capture, machine: Machine, ip: int, registers: Mapping[int, int], stack: Sequence[int],
             recorded: Sequence[int] = (), mode: int = USER) -> None:
    dump = machine.target.words(*stack)
    room = dump + bytes(-len(dump) % 8 + 8)
    values = [registers[n] for n in sorted(registers)]
    capture.sample(1, ip, mode=mode, rest=capture.callchain(*recorded)
                   + capture.words(machine.target.word_size // 4, *values, len(room)) + room + capture.words(len(dump)))


def chain_of(sample: Any) -> list[int]:
    return [int(frame["ip"], 16) for frame in sample["callchain"]]


def dump_of(machine: Machine, registers: Mapping[int, int], stack: Sequence[int], recorded: Sequence[int] = (),
            mode: int = USER) -> Capture:
    registers = {machine.pc: inside(0), machine.sp: STACK, **registers}
    capture = capture_of(machine, dump_event(registers))
    add_dump(capture, machine, recorded[1] if recorded else registers[machine.pc], registers, stack, recorded, mode)
    return capture


def unwind(machine: Machine, functions: Sequence[Optional[bytes]], registers: Mapping[int, int], stack: Sequence[int],
           *options: str, recorded: Sequence[int] = (), mode: int = USER, **content: Any) -> tuple[list[int], Any]:
    """The callchain, and the causes that the summary counts."""
    if functions:
        write_program(machine, functions, **content)
    result = as_json(dump_of(machine, registers, stack, recorded, mode).save(), "--symfs", ".", *options)
    return chain_of(result["samples"][0]), result["summary"]["unfinished_stacks"]

"""Small programs that are generated, built, and run one instruction at a time."""
import ctypes
import enum
import os
import random
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, NamedTuple

# name: (cycles per instruction, body). $a and $b are constants drawn from the seed.
FUNCTIONS = {
    "tight_loop": (1, "word s = x; for (word i = 0; i < 60 + $a % 40; i++) s += cells[i] ^ s >> 3; return s;"),
    "recurse": (2, "if (!x) return $a; word s = recurse(x - 1); if (s & 4) cells[x] += s; return s * $b >> 1;"),
    "dispatch": (3, "for (int i = 0; i < 30 + $a % 20; i++) x = table[(x >> 9) % 3](x) * $b + i; return x;"),
    "op_add": (4, "return x + cells[x & 255] + $a;"),
    "op_xor": (5, "return cells[x >> 4 & 255] ^= x ^ $a;"),
    "op_mul": (6, "return x & 64 ? x * $a : x * cells[7] + $b;"),
    "jump_table": (7, "for (int i = 0; i < 30 + $a % 20; i++, x = x * $b + 1) switch (x >> 11 & 7) {"
                   + "".join(f" case {n}: cells[{n * 9}] {op}= x >> {n}; break;" for n, op in enumerate("+-^|+-^"))
                   + " } return x;"),
    "tail_caller": (8, "cells[x & 255] += $a; return tail_callee(x ^ cells[3]);"),
    "tail_callee": (9, "for (word i = x & 15; i < 256; i += 16) cells[i] = x += cells[255 - i] * $a; return x;"),
    "system_call": (10, "cells[1] += x; KERNEL(GETPID); return x + cells[2];"),
    # The recursion is deeper than any return stack, so some returns must carry an address.
    "_start": (11, "word s = $a; for (int i = 0; i < 18; i++) { s += tight_loop(s); s += recurse(66 + s % 20);"
               " s += dispatch(s); if (i % 6 == 3) s += system_call(s); s += jump_table(s); s += tail_caller(s); }"
               " KERNEL(EXIT); __builtin_unreachable();"),
}
PRELUDE = """typedef unsigned long word;
#ifdef __x86_64__
enum { GETPID = 39, EXIT = 60 };
#define KERNEL(n) asm volatile("mov %0, %%eax; xor %%edi, %%edi; syscall" :: "i"(n) : \
"rax", "rdi", "rcx", "r11", "memory")
#else
enum { GETPID = 172, EXIT = 93 };
#define KERNEL(n) asm volatile("mov x8, %0; mov x0, 0; svc 0" :: "i"(n) : "x0", "x8", "memory")
#endif
""" + "".join(f"word {name}(word);\n" for name in FUNCTIONS) + """word cells[256] = {1, 2, 3};
word (*table[])(word) = {op_add, op_xor, op_mul};
"""
CFLAGS = ("-O2 -g -static -nostdlib -ffreestanding -fno-pie -no-pie -fno-stack-protector -fcf-protection=none "
          "-mgeneral-regs-only -fno-toplevel-reorder -fno-reorder-blocks-and-partition --param=case-values-threshold=4 "
          "-Wl,--build-id=sha1,-z,max-page-size=4096").split()
HOME = "/opt/trace"
# name: (pid, load address). alpha and gamma have different code at one address, which exposes a mix-up of processes.
PROGRAMS = {"alpha": (4100, 0x400000), "beta": (4200, 0x6A12340000), "gamma": (4300, 0x400000)}

Kind = enum.IntEnum("Kind", "PLAIN LOAD STORE CONDITIONAL JUMP CALL INDIRECT_JUMP INDIRECT_CALL RETURN SYSCALL")
CALLS = {Kind.CALL, Kind.INDIRECT_CALL}
INDIRECT = {Kind.INDIRECT_JUMP, Kind.INDIRECT_CALL, Kind.RETURN}
BRANCHES = {Kind.CONDITIONAL, Kind.JUMP, Kind.CALL} | INDIRECT
# The first pattern that matches the disassembly decides.
MNEMONICS = {
    "x86_64": {r"call +\*": Kind.INDIRECT_CALL, r"jmp +\*": Kind.INDIRECT_JUMP, "call": Kind.CALL, "jmp": Kind.JUMP,
               "j": Kind.CONDITIONAL, "ret": Kind.RETURN, "syscall": Kind.SYSCALL, "": Kind.PLAIN},
    "aarch64": {r"blr\s": Kind.INDIRECT_CALL, r"br\s": Kind.INDIRECT_JUMP, r"bl\s": Kind.CALL, r"b\s": Kind.JUMP,
                r"b\.|[ct]bn?z": Kind.CONDITIONAL, "ret": Kind.RETURN, "svc": Kind.SYSCALL, "ld": Kind.LOAD,
                "st": Kind.STORE, "": Kind.PLAIN},
}


class Step(NamedTuple):
    """One executed instruction."""
    address: int
    after: int  # the address that follows it in memory
    target: int  # the address that ran next
    kind: Kind
    function: str
    cycles: int
    data: int  # the address it loads or stores (AArch64 only)
    arrival: Kind | None  # how it was reached, if it begins a function

    @property
    def taken(self) -> bool:
        return self.kind in BRANCHES and (self.kind is not Kind.CONDITIONAL or self.target != self.after)


@dataclass(eq=False)
class Process:
    pid: int
    name: str
    build_id: bytes
    maps: list[tuple[int, int, int, int, str]]  # start, size, file offset, protection, path
    steps: list[Step]


def output(*command: str, cwd: Path) -> str:
    return subprocess.run(command, cwd=cwd, check=True, text=True, stdout=subprocess.PIPE).stdout


def run_x86_64(binary: Path) -> Iterator[tuple[int, str]]:
    trace_me, peek_user, single_step, rip_offset = 0, 3, 9, 128
    ptrace = ctypes.CDLL(None).ptrace
    ptrace.argtypes, ptrace.restype = [ctypes.c_long] * 4, ctypes.c_long
    child = subprocess.Popen([binary], preexec_fn=lambda: ptrace(trace_me, 0, 0, 0))
    while os.WIFSTOPPED(os.waitpid(child.pid, 0)[1]):
        yield ptrace(peek_user, child.pid, rip_offset, 0), ""
        ptrace(single_step, child.pid, 0, 0)


def run_aarch64(binary: Path) -> Iterator[tuple[int, str]]:
    """Yields each address with a dump of the registers before it."""
    usage = output("qemu-aarch64", "-h", cwd=binary.parent)
    stepping = "-one-insn-per-tb" if "one-insn-per-tb" in usage else "-singlestep"
    # An empty environment and a relative path keep stack addresses the same everywhere.
    log = output("env", "-i", str(shutil.which("qemu-aarch64")), stepping, "-d", "cpu,nochain", "-D", "/dev/stdout",
                 binary.name, cwd=binary.parent)
    return ((int(registers[:16], 16), registers) for registers in log.split(" PC=")[1:])


def data_address(text: str, registers: str) -> int:
    def value(operand: str) -> int:
        if operand[0] == "#":
            return int(operand[1:], 0)
        at = registers.index("SP=" if operand == "sp" else f"X{int(operand[1:]):02}=")
        return int(registers[at:].partition("=")[2][8 if operand[0] == "w" else 0:16], 16)

    base, offset, extend = (text[text.index("[") + 1:text.index("]")].split(", ") + ["#0", ""])[:3]
    return value(base) + (value(offset) << int(extend.partition("#")[2] or 0))


def build_and_run(directory: Path, arch: str, name: str, seed: int) -> Process:
    pid, base = PROGRAMS[name]
    rng, name, tools = random.Random(f"{name} {seed}"), f"{name}-{arch}", "aarch64-linux-gnu-" * (arch == "aarch64")
    source = PRELUDE
    for function in rng.sample(list(FUNCTIONS), len(FUNCTIONS)):
        body = FUNCTIONS[function][1].replace("$a", str(rng.getrandbits(20)))
        body = body.replace("$b", str(rng.getrandbits(20) | 1))
        source += f"__attribute__((noipa)) word {function}(word x)\n{{\n\t{body}\n}}\n"
    (directory / f"{name}.c").write_text(source)
    output(f"{tools}gcc", *CFLAGS, f"-Wl,-Ttext-segment={base:#x}", f"-ffile-prefix-map={directory}={HOME}",
           "-o", name, f"{name}.c", cwd=directory)

    code, starts = {}, set()
    for line in output(f"{tools}objdump", "-d", "--insn-width=16", name, cwd=directory).splitlines():
        if label := re.fullmatch(r"(\w+) <(\w+)>:", line):
            function = label[2]
            starts.add(int(label[1], 16))
        elif row := re.fullmatch(r" *(\w+):\t([^\t]+)\t(.+)", line):
            kind = next(kind for pattern, kind in MNEMONICS[arch].items() if re.match(pattern, row[3]))
            code[int(row[1], 16)] = len(row[2].replace(" ", "")) // 2, kind, function, row[3]

    ran = list((run_aarch64 if tools else run_x86_64)(directory / name))
    steps: list[Step] = []
    for n, (address, registers) in enumerate(ran):
        size, kind, function, text = code[address]
        came_by = steps[-1].kind if steps else Kind.JUMP
        entered = address in starts and (came_by in CALLS or not steps or steps[-1].function != function)
        steps.append(Step(address, address + size, ran[n + 1][0] if n + 1 < len(ran) else address + size, kind,
                          function,
                          FUNCTIONS[function][0], data_address(text, registers) if kind in (Kind.LOAD, Kind.STORE)
                          else 0,
                          came_by if entered else None))
    assert steps[-1].kind is Kind.SYSCALL and all(s.taken or s.target == s.after for s in steps), "a step was missed"

    headers, maps = output(f"{tools}readelf", "-lnW", name, cwd=directory), []
    for offset, start, length, flags in re.findall(r"LOAD +(\w+) (\w+) \w+ \w+ (\w+) (...)", headers):
        first, end = int(start, 16) & -4096, int(start, 16) + int(length, 16) + 4095 & -4096
        maps.append((first, end - first, int(offset, 16) & -4096, 1 | 2 * ("W" in flags) | 4 * ("E" in flags),
                     f"{HOME}/{name}"))
    if tools:
        stack = (max(step.data for step in steps) | 4095) + 1 - 0x21000
        maps.append((stack, 0x21000, stack, 3, "[stack]"))
    return Process(pid, name, bytes.fromhex(headers.partition("Build ID: ")[2][:40]), maps, steps)

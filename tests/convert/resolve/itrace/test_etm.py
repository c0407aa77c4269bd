"""The kinds of CoreSight trace that the known traces lack. Packets follow Arm's specifications."""
import random
import struct

import pytest
from support.commands import as_csv, message, samples
from support.hardware_traces import (COLLISION, CORESIGHT, EM_AARCH64, EM_ARM, OVERWRITE, PMU, RAW, TEXT, Traced,
                                     blocks, branches, write_elf)
from traces.etm import frames

ETMV3, ETMV4, ETE = (0x1010101010101010 * n for n in (3, 4, 5))
TIMESTAMP, CONTEXTID, CONTEXTID2, RETSTACK, BROADCAST = 1 << 11, 1 << 6, 1 << 7 | 1 << 15, 1 << 12, 1 << 3
SYNC = bytes(11) + b"\x80\x01\x00"
TRACE_ON, TAKEN, NOT_TAKEN, OVERFLOW, MISPREDICT, COMMIT = b"\x04", b"\xf7", b"\xf6", b"\x00\x05", b"\x30", b"\x2d\x01"
NOP, RET, SVC, BL_8, BLR = "1f2003d5", "c0035fd6", "010000d4", "02000094", "00003fd6"
PROGRAM = {"main": BL_8 + SVC, "work": NOP + RET}
WHOLE_RUN = [("main", 1), ("main;work", 2), ("main", 1)]


def place(offset):
    address = TEXT + offset
    return bytes([address >> 2 & 0x7f, address >> 9 & 0x7f]) + (address >> 16).to_bytes(6, "little")


def start(offset=0, context=b"\x30"):
    return TRACE_ON + b"\x85" + place(offset) + context


def address(offset):
    return b"\x9d" + place(offset)


def system_call(offset):
    return b"\x06\x05" + address(offset)


def stamp(time):
    return b"\x02" + bytes([time | 0x80]) + b"\x80" * 7 + b"\0"


def run_of_program(context=b"\x30"):
    return SYNC + start(0, context) + TAKEN + TAKEN + address(4) + system_call(8)


def etm(*units, functions=PROGRAM, arch="aarch64", thumb=False):
    write_elf("symfs/program", EM_AARCH64 if arch == "aarch64" else EM_ARM, functions, thumb=thumb)
    words = [word for cpu, (magic, *registers) in enumerate(units) for word in (magic, cpu, len(registers), *registers)]
    return Traced(CORESIGHT, [2, PMU << 32 | len(units), 0, *words], 0, arch)


def etmv4(trcconfigr=0, trace_id=0x10, speculation=0, traces_waits=False):
    """OpenCSD follows the code itself if the unit has a depth of @speculation."""
    return ETMV4, trcconfigr, trace_id, 0x28000ea1, 0x4100f442, 0x20001088 | traces_waits << 31, speculation, 0xcc, 1


def ete(trcconfigr=0):
    return ETE, trcconfigr, 0x10, 0x280006a1, 0x4100fff0, 0xc0001088, 0, 0xcc, 0x47715a13


def framed(trace, trace_id=0x10):
    return frames(((trace_id, trace),))


def test_raw_ete_with_the_thread_in_its_vmid():
    capture = etm(ete(CONTEXTID2))
    capture.fork(1, 1, tid=9)
    marker = b"\x88"  # of a timestamp: ETE 1.1 has it, and ETMv4.2 does not
    capture.run(run_of_program(b"\x70" + struct.pack("<I", 9) + marker), flags=RAW)
    assert blocks(*capture.arguments()) == WHOLE_RUN
    assert {(sample["pid"], sample["tid"]) for sample in samples(*capture.arguments())} == {(1, 9)}


def test_trace_is_lost_where_trbe_stopped_at_the_end_of_its_buffer():
    capture = etm(ete())
    capture.run(SYNC + start() + TAKEN, time=10, flags=RAW | COLLISION)
    capture.run(SYNC + start(8) + TAKEN, time=20, flags=RAW)
    assert blocks(*capture.arguments()) == [("main", 1), ("work", 2)]
    warnings = message("report", *capture.arguments(), status=0)
    assert "1 gap where the kernel's buffer was full" in warnings and "period" not in warnings


def test_ptm_and_thumb():
    # nop; bl work; nop | nop.w; nop; bx lr
    functions = {"main": "00bf" + "00f001f8" + "00bf", "work": "aff30080" + "00bf" + "7047"}
    capture = etm((ETMV3, 0, 0x10, 0x34c01ac2, 0x411cf312), functions=functions, arch="armv7l", thumb=True)
    i_sync = b"\x08" + struct.pack("<I", TEXT | 1) + b"\x21"
    capture.run(framed(bytes(5) + b"\x80" + i_sync + b"\x80" + b"\x07"))
    assert blocks(*capture.arguments()) == [("main", 2), ("main;work", 3)]
    assert [int(s["ip"], 16) - TEXT for s in samples(*capture.arguments(), "--itrace=i1i")] == [0, 2, 8, 12, 14]


def test_etmv3_has_an_atom_for_every_instruction():
    nop, bl, bx_lr = "00f020e3", "000000eb", "1eff2fe1"
    capture = etm((ETMV3, 0, 0x10, 0x344008f2, 0x410cf250), functions={"main": nop + bl + nop, "work": nop + bx_lr},
                  arch="armv7l")
    i_sync = b"\x08\x21" + struct.pack("<I", TEXT)
    capture.run(framed(bytes(5) + b"\x80" + i_sync + bytes([0x80 | 4 << 2]) + b"\x05" + bytes([0x80 | 1 << 2])))
    found = blocks(*capture.arguments())
    assert [sum(count for stack, count in found if stack == name) for name in ("main", "main;work")] == [3, 2]


def test_trace_ids_are_unique_only_within_a_sink():
    capture = etm(etmv4(), etmv4())
    for cpu in (0, 1):
        capture.task_record(21, capture.words(1 << 56 | (70 + cpu) << 8 | 5), 1, cpu=cpu)
        capture.run(framed(run_of_program(), 5), time=10 + cpu, cpu=cpu)
    assert [sample["cpu"] for sample in samples(*capture.arguments())] == [0, 0, 0, 1, 1, 1]


def test_a_snapshot_starts_anywhere_and_ends_at_its_offset():
    capture, trace = etm(etmv4()), framed(TAKEN * 40 + run_of_program())
    barrier = b"\xff\xff\xff\x7f" * 4
    capture.task_record(11, capture.words(8192, 4096, OVERWRITE), 10)
    capture.buffer(barrier + trace, 8192 - len(barrier + trace))
    assert blocks(*capture.arguments()) == WHOLE_RUN


def test_the_first_atom_after_an_exec_is_of_the_new_program():
    write_elf("symfs/second", EM_AARCH64, {"new": NOP * 3 + BLR})
    capture = etm(etmv4(TIMESTAMP))
    capture.comm("second", time=20, is_exec=True)
    capture.mmap("/second", TEXT, 0x1000, 0x1000, time=21)
    capture.run(framed(SYNC + start(4) + stamp(10) + system_call(8) + start() + stamp(30) + TAKEN))
    assert blocks(*capture.arguments()) == [("main", 1), ("new", 4)]


def test_processes_that_began_since_the_last_timestamp_each_run_their_own_code():
    capture, trace = etm(etmv4(TIMESTAMP | CONTEXTID)), SYNC
    for pid in (2, 3, 4):
        if pid < 4:
            write_elf(f"symfs/{pid}", EM_AARCH64, {f"of_{pid}": NOP * pid + BLR})
        capture.mmap(f"/{pid}", TEXT, 0x1000, 0x1000, pid=pid, time=10 * pid)
        trace += start(0, b"\xb0" + struct.pack("<I", pid)) + TAKEN + stamp(10 * pid + 5)
    capture.run(framed(trace))
    assert [(s["symbol"], s["period"]) for s in samples(*capture.arguments())] == [("of_2", 3), ("of_3", 4)]
    assert "the code is missing: that of /4;" in message("report", *capture.arguments(), status=0)


def test_an_interrupt_is_a_branch_from_where_it_will_resume():
    capture = etm(etmv4())
    capture.run(framed(SYNC + start() + TAKEN + b"\x06\x1d" + address(12) + start(12) + TAKEN + address(4)
                       + system_call(8)))
    assert branches(*capture.arguments()) == [(-1, 0), (0, 8), (12, -1), (-1, 12), (12, 4), (4, -1)]
    assert blocks(*capture.arguments()) == [("main", 1), ("main;work", 1), ("main;work", 1), ("main", 1)]


@pytest.mark.parametrize("speculation, after_the_gap", [(0, [("main;work", 1)]), (1, [])])
def test_a_return_stack_is_not_trusted_after_missing_code(speculation, after_the_gap):
    capture = etm(etmv4(RETSTACK, speculation=speculation), functions={"main": BL_8 + SVC, "work": BLR + RET})
    # The hardware matches the return from the missing code, so the next one goes to main.
    capture.run(framed(SYNC + start() + TAKEN + TAKEN + address(0x5000) + TAKEN + TAKEN + address(12) + TAKEN + TAKEN
                       + SYNC + start(4) + system_call(8) + COMMIT))
    assert blocks(*capture.arguments()) == [("main", 1), ("main;work", 1), *after_the_gap, ("main", 1)]


def test_a_source_address_stands_for_the_atoms_up_to_it():
    cbz_0 = "000000b4"
    capture = etm(ete(), functions={"main": NOP + cbz_0 + cbz_0 + BL_8 + SVC, "work": RET})
    capture.run(SYNC + start() + b"\xb8" + place(12) + TAKEN + address(16) + system_call(20), flags=RAW)
    assert blocks(*capture.arguments()) == [("main", 2), ("main", 1), ("main", 1), ("main;work", 1), ("main", 1)]


def test_an_exception_right_at_a_target_has_no_instructions_before_it():
    capture = etm(etmv4())
    capture.run(framed(SYNC + start(8) + TAKEN + b"\x06\x5c" + address(4) + start(4) + system_call(8)))
    assert branches(*capture.arguments()) == [(-1, 8), (12, 4), (4, -1), (-1, 4), (4, -1)]


@pytest.mark.parametrize("caller", [b"", TAKEN], ids=["empty return stack", "one call"])
def test_opencsd_is_not_trusted_with_a_return_stack_after_such_an_exception(caller):
    capture = etm(etmv4(RETSTACK, speculation=1), functions={"main": BL_8 + SVC, "work": BLR + RET})
    capture.run(framed(SYNC + start(0 if caller else 12) + caller + TAKEN + b"\x06\x5c" + address(12) + address(12)
                       + TAKEN + TAKEN + SYNC + start(4) + system_call(8) + COMMIT))
    before = [("main", 1), ("main;work", 1)] if caller else [("work", 1)]
    assert blocks(*capture.arguments()) == [*before, ("main", 1)]
    assert "1 gap where it is damaged" in message("report", *capture.arguments(), status=0)


def test_a_branch_without_an_atom_before_an_exception_is_a_gap():
    capture = etm(etmv4())
    capture.run(framed(SYNC + start() + system_call(8) + start(8) + TAKEN + address(4) + system_call(8)))
    assert blocks(*capture.arguments()) == [("work", 2), ("main", 1)]
    assert "1 gap where it is damaged" in message("report", *capture.arguments(), status=0)


@pytest.mark.parametrize("speculation", [0, 1])
def test_a_context_may_come_after_its_address(speculation):
    capture, high = etm(etmv4(speculation=speculation)), 0x7f << 32
    capture.mmap("/program", TEXT + high, 0x1000, 0x1000)
    capture.run(framed(SYNC + address(high + 8) + b"\x81\x30" + TAKEN + COMMIT))
    assert [(int(s["ip"], 16), s["period"]) for s in samples(*capture.arguments())] == [(TEXT + high + 8, 2)]


def test_calls_between_a32_and_thumb():
    # blx thumb; svc | nop; blx arm; bx lr | bx lr
    functions = {"main": "000000fa" + "000000ef", "thumb": "00bf" + "00f002e8" + "7047", "arm": "1eff2fe1"}
    capture = etm(etmv4(RETSTACK), functions=functions, arch="armv7l")
    capture.run(framed(SYNC + start(0, b"\x20") + TAKEN * 4 + system_call(8)))
    assert blocks(*capture.arguments()) == [
        ("main", 1), ("main;thumb", 2), ("main;thumb;arm", 1), ("main;thumb", 1), ("main", 1)]


# Each is an instruction, and the bits to fill at random. Most of them are near the edges of a branch's encoding.
A64 = [(0xd503201f, 0), (0x91000000, 0xfffff), (0x14000000, 0x1f), (0x97ffffe0, 0x1f), (0x54000000, 0x3ef),
       (0x34ffffe0, 0x8100001f), (0x36000000, 0x81f803ff), (0xd61f0000, 0x3e0), (0xd63f0000, 0x3e0), (0xd65f03c0, 0),
       (0xd65f0bff, 0x400), (0xd71f0800, 0x2007ff), (0xd69f03e0, 0), (0xd5033fdf, 0), (0xd5033b9f, 0),
       (0xd503205f, 0x20), (0xd5031000, 0x3f), (0xd4000001, 0)]
A32 = [(0xe1a00000, 0x7007), (0x0a000000, 0x7000001f), (0xeaffffe0, 0x100001f),
       (0xe12fff10, 0x27), (0xe12fff1e, 0), (0xe1a0f00e, 0), (0xe8bd0000, 0x80ff), (0xe8908001, 0xfe),
       (0xe49df004, 0), (0xe590f000, 0xfc), (0xe5d0f000, 0), (0xe08ff100, 7), (0xe121f000, 7), (0xe3500000, 0xff),
       (0xe710f010, 0x707), (0xf57ff06f, 0), (0xf57ff05b, 0), (0xe320f000, 3), (0xf8bd0a00, 0)]
THUMB = [(0xbf00, 0x30), (0x4600, 0x7f), (0x4687, 0x78), (0x4487, 0x38), (0xd000, 0x71e), (0xe7e0, 0x1e),
         (0xb100, 0xaf7), (0x4700, 0xb8), (0x4770, 0), (0xbc01, 0x1fe), (0xdf00, 0), (0xf000b800, 0x401e),
         (0xf43fafe0, 0x1c0001e), (0xe8bd0003, 0x80fc), (0xf85dfb04, 0), (0xf8d0f000, 0xfc),
         (0xf890f000, 0), (0xe8dff000, 0x17), (0xf3bf8f6f, 0), (0xf3bf8f5b, 0), (0xf3af8000, 3), (0xf3de8f00, 4)]


@pytest.mark.parametrize("kinds, context, traces_waits", [
    (A64, b"\x30", False), (A64, b"\x30", True), (A32, b"\x20", True), (THUMB, b"\x20", True)],
    ids=["a64", "a64 with waits", "a32", "thumb"])
def test_random_code_is_followed_as_opencsd_follows_it(kinds, context, traces_waits):
    rng, code = random.Random(1), b""
    for fixed, free in rng.choices(kinds, k=1000):
        word = fixed | rng.getrandbits(32) & free
        halves = (word >> 16, word & 0xffff) if word >> 16 else (word, 0xbf00)  # so that no branch lands inside one
        code += struct.pack("<2H", *halves) if kinds is THUMB else struct.pack("<I", word)
    trace = SYNC + start(0, context)
    for offset in rng.choices(range(400, 3600, 4), k=600):
        target = TEXT + offset
        trace += address(offset) if kinds is not THUMB else (
            b"\x9e" + bytes([target >> 1 & 0x7f]) + (target >> 8).to_bytes(7, "little"))
        trace += bytes([0xd8 | rng.getrandbits(2)])  # two atoms
    found = []
    for speculation in (0, 1):
        capture = etm(etmv4(speculation=speculation, traces_waits=traces_waits), functions={"all": code.hex()})
        capture.run(framed(trace + COMMIT))
        found.append([(s["ip"], s["period"]) for s in samples(*capture.arguments())])
    ours, opencsds = found
    assert len(ours) > 600 and ours == opencsds


class Core:
    """Runs random code and traces it with its exceptions, as when the kernel is traced too."""
    SIZE = 1000
    WORDS = {"nop": 0xd503201f, "b": 0x14000000, "bl": 0x94000000, "b.eq": 0x54000000, "ret": 0xd65f03c0,
             "blr": 0xd63f0000, "eret": 0xd69f03e0, "isb": 0xd5033fdf, "svc": 0xd4000001}

    def __init__(self, trcconfigr):
        self.rng, self.trcconfigr = random.Random(trcconfigr), trcconfigr
        names = self.rng.choices([*self.WORDS, *["nop"] * 5], k=self.SIZE - 1) + ["b"]
        self.program = [(name, self.anywhere()) for name in names]
        self.trace, self.at, self.ran, self.returns = SYNC + start(), 0, [], []

    def anywhere(self):
        return self.rng.randrange(self.SIZE)

    def code(self):
        def word(at, name, target):
            fields = {"b": (target - at) % 2**26, "bl": (target - at) % 2**26, "b.eq": (target - at) % 2**19 << 5}
            return struct.pack("<I", self.WORDS[name] | fields.get(name, 0))
        return b"".join(word(at, *instruction) for at, instruction in enumerate(self.program)).hex()

    def take_exception(self, header):
        self.trace += header + address(4 * self.at)
        self.at = self.anywhere()
        self.trace += address(4 * self.at) + b"\x81\x30"

    def branch(self, name, target):
        after, self.at = self.at, target if name in ("b", "bl", "b.eq") else self.anywhere()
        self.trace += TAKEN
        if name == "ret" and self.returns:
            self.at = self.returns.pop()
        elif name in ("ret", "blr", "eret") and self.rng.random() < 0.1:
            self.take_exception(b"\x06\x5c")
        elif name in ("ret", "blr", "eret") or self.trcconfigr & BROADCAST:
            self.trace += address(4 * self.at)
        if name in ("bl", "blr") and self.trcconfigr & RETSTACK:
            self.returns = self.returns[-7:] + [after]

    def step(self):
        name, target = self.program[self.at]
        self.ran.append(TEXT + 4 * self.at)
        self.at += 1
        if name == "svc":
            self.take_exception(b"\x06\x05")
        elif name == "isb" or name == "b.eq" and self.rng.random() < 0.5:
            self.trace += TAKEN if name == "isb" else NOT_TAKEN
        elif name != "nop":
            self.branch(name, target)
        if name != "nop" and self.rng.random() < 0.02:
            self.trace += SYNC + b"\x85" + place(4 * self.at) + b"\x30"
            self.returns = []
        if self.rng.random() < 0.03:
            self.take_exception(b"\x06\x1d")


@pytest.mark.parametrize("trcconfigr, speculation", [(0, 0), (RETSTACK, 0), (BROADCAST, 0), (0, 1)])
def test_every_instruction_is_found_around_exceptions_and_synchronizations(trcconfigr, speculation):
    core = Core(trcconfigr)
    for _ in range(3000):
        core.step()
    core.take_exception(b"\x06\x1d")
    capture = etm(etmv4(trcconfigr, speculation=speculation), functions={"all": core.code()})
    capture.run(framed(core.trace + COMMIT))
    assert [int(row["ip"], 16) for row in as_csv(*capture.arguments(), "--itrace=i1i", "-F", "ip")] == core.ran


@pytest.mark.parametrize("trace, words", [
    (framed(SYNC + start() + TAKEN + OVERFLOW + run_of_program()), "1 gap where the trace unit overflowed"),
    (framed(SYNC + start() + TAKEN + b"\x84" + run_of_program()), "1 gap where it is damaged"),
    (framed(SYNC + start() + TAKEN + address(8) * 3 + MISPREDICT + run_of_program()), "1 gap where it is damaged"),
    (framed(TAKEN * 9, 0x33) + framed(run_of_program()), "1 gap where it is damaged")])
@pytest.mark.parametrize("speculation", [0, 1])
def test_gaps_are_told_and_decoding_goes_on(trace, words, speculation):
    capture = etm(etmv4(speculation=speculation))
    capture.run(trace + framed(COMMIT))
    assert blocks(*capture.arguments())[-3:] == WHOLE_RUN
    assert words in message("report", *capture.arguments(), status=0)

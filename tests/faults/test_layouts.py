"""Random sample layouts: what goes in comes out, and survives every change of byte order and form."""
import random
from pathlib import Path

import pytest
from support import capture as c
from support.capture import Capture, Event
from support.commands import pdconv, samples

WORDS = {c.TRANSACTION: ("transaction", hex), c.PHYS_ADDR: ("phys_addr", hex), c.CGROUP: ("cgroup_id", int),
         c.DATA_PAGE_SIZE: ("data_page_size", int), c.CODE_PAGE_SIZE: ("code_page_size", int),
         c.WEIGHT: ("weight", int)}
LATER_FIELDS = [c.CALLCHAIN, c.RAW, c.BRANCH_STACK, c.REGS_USER, c.STACK_USER, c.WEIGHT, c.TRANSACTION,
                c.REGS_INTR, c.PHYS_ADDR, c.CGROUP, c.DATA_PAGE_SIZE, c.CODE_PAGE_SIZE, c.AUX]
FIELDS = ("timestamp,event,addr,callchain,raw,branches,regs_user,regs_intr,user_stack,aux,"
          + ",".join(name for name, _ in WORDS.values()))


def random_field(capture, event, field, generator):
    """The field's bytes, and what they should read as."""
    words = [generator.getrandbits(62) for _ in range(generator.randrange(1, 4))]
    blob = generator.randbytes(8 * len(words))
    if field == c.CALLCHAIN:
        return capture.callchain(*words), {"callchain": [{"ip": hex(word)} for word in words]}
    if field == c.RAW:
        return capture.pack("I", len(blob) - 4) + blob[4:], {"raw": blob[4:].hex()}
    if field == c.BRANCH_STACK:
        cycles = generator.randrange(1, 65536)
        flags = capture.bitfields({c.PREDICTED: 1, c.CYCLES: cycles})
        index = capture.words(0) if event.branch_sample_type else b""
        return (capture.words(len(words)) + index + b"".join(capture.words(word, 1, flags) for word in words),
                {"branches": [{"from": hex(w), "to": "0x1", "mispredicted": False, "cycles": cycles} for w in words]})
    if field in (c.REGS_USER, c.REGS_INTR):
        name = "regs_user" if field == c.REGS_USER else "regs_intr"
        return capture.words(2, words[0], 7), {name: {"ax": hex(words[0]), "cx": "0x7"}}
    if field == c.STACK_USER:
        return capture.words(len(blob)) + blob + capture.words(len(blob)), {"user_stack": blob.hex()}
    if field == c.AUX:
        return capture.words(len(blob)) + blob, {"aux": blob.hex()}
    return capture.words(words[0]), {WORDS[field][0]: WORDS[field][1](words[0])}


def random_capture(order, generator):
    optional = [c.ADDR, c.ID, c.STREAM_ID, c.CPU, c.PERIOD, *LATER_FIELDS]
    events = [Event(f"event{number}", sum(bit for bit in optional if generator.random() < 0.4)
                    | c.IDENTIFIER | c.IP | c.TID | c.TIME, ids=[number + 1], regs_user=5, regs_intr=5,
                    branch_sample_type=generator.randrange(2) << 17) for number in range(3)]
    capture, expected = Capture(order, *events), []
    for time in range(1, 20):
        number = generator.randrange(len(events))
        event, rest = events[number], b""
        expected.append({"timestamp": time, "event": event.name, "callchain": [{"ip": "0x1000"}]})
        if event.sample_type & c.ADDR:
            expected[-1]["addr"] = hex(time)
        for field in (field for field in LATER_FIELDS if event.sample_type & field):
            content, reading = random_field(capture, event, field, generator)
            rest += content
            expected[-1].update(reading)
        capture.sample(time, addr=time, event=number, rest=rest)
    return capture, expected


@pytest.mark.parametrize("seed", range(15))
def test_round_trips(order, seed):
    capture, expected = random_capture(order, random.Random(seed))
    capture.save("in.data", as_pipe=seed % 2)
    pdconv("in.data", "-o", "little.data")
    pdconv("little.data", "--endian", "big", "-o", "big.data")
    pdconv("big.data", "-o", "dump.records.jsonl")
    pdconv("dump.records.jsonl", "-o", "again.data")
    for name in ("in.data", "little.data", "big.data", "dump.records.jsonl"):
        assert samples(name, "--fields", FIELDS) == expected, name
    assert Path("again.data").read_bytes() == Path("little.data").read_bytes()

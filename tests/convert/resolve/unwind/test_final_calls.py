"""A call that never returns may be the last instruction of its function."""
import pytest

from support.capture import BASIC, CALLCHAIN, CONTEXT_USER, Event
from support.commands import pdconv, samples
from support.stacks import AARCH64, X86, before, capture_of, chain_of, inside, write_program

CALL = b"\xe8" + bytes(4)
BLR, RET = (bytes.fromhex(word)[::-1] for word in ["d63f0060", "d65f03c0"])


@pytest.mark.parametrize("options", [[], ["--inline"]])
@pytest.mark.parametrize("machine, end_of, code, expected", [
    (X86, 1, CALL, "f1"), (X86, 2, CALL, "f2"), (AARCH64, 1, BLR, "f1"), (AARCH64, 1, RET, "f2")],
    ids=["before a function", "before no function", "AArch64", "a trampoline"])
def test_a_recorded_caller_is_named_by_its_call(machine, end_of, code, expected, options):
    chain = [inside(1, 0), inside(end_of + 1, 0)]
    write_program(machine, [None] * 3, code=before(chain[1], code), named=True)
    capture = capture_of(machine, Event(sample_type=BASIC | CALLCHAIN))
    capture.sample(1, chain[0], rest=capture.callchain(CONTEXT_USER, *chain))
    pdconv(capture.save(), "--symfs", ".", "--embed-symbols", "-o", "embedded.data")
    for source in ["capture.data", "--symfs", "."], ["embedded.data"]:
        [sample] = samples(*source, *options)
        assert [frame.get("symbol") for frame in sample["callchain"]] == ["f1", expected]
        assert chain_of(sample) == chain

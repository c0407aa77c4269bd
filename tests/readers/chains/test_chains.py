"""User callchains that come from elsewhere than the sample's own list of addresses."""
import pytest

from support.capture import BASIC, BRANCH_STACK, CALLCHAIN, CONTEXT_KERNEL, CONTEXT_USER, KERNEL, SAMPLE_ID_ALL
from support.capture import Capture, Event
from support.commands import as_json, pdconv, samples

CONTEXT_DEFERRED, DEFER_CALLCHAIN = 2**64 - 640, (38, 1)
CALL_STACK, SIMPLEPERF_META_INFO = 1 << 11, 129


def chains(found):
    return [[int(frame["ip"], 16) for frame in sample["callchain"]] for sample in found]


class Deferring(Capture):
    def __init__(self, order="<"):
        super().__init__(order, Event(sample_type=BASIC | CALLCHAIN, flags={SAMPLE_ID_ALL: 1, DEFER_CALLCHAIN: 1}))

    def in_kernel(self, time, tid, cookie):
        self.sample(time, 0x50, tid, mode=KERNEL, rest=self.callchain(CONTEXT_KERNEL, 0x50, CONTEXT_DEFERRED, cookie))

    def in_user(self, time, tid):
        self.sample(time, 0x70, tid, rest=self.callchain(CONTEXT_USER, 0x70))

    def deferred(self, time, tid, cookie, *addresses):
        trailer = self.pack("iiQQ", tid, tid, time, 0)
        self.record(22, self.words(cookie) + self.callchain(*addresses) + trailer)


@pytest.mark.parametrize("as_pipe", [False, True])
def test_deferred_chains_join_their_samples_in_order(order, as_pipe):
    capture = Deferring(order)
    capture.in_kernel(1, tid=1, cookie=11)
    capture.in_kernel(2, tid=2, cookie=22)
    capture.in_user(3, tid=3)
    capture.in_kernel(4, tid=1, cookie=11)
    capture.deferred(5, 2, 22, 0x200, 0x210)
    capture.deferred(6, 1, 11, 0x100)
    capture.in_kernel(7, tid=1, cookie=12)
    capture.deferred(8, 1, 12, 0x120)
    expected = [[0x50, 0x100], [0x50, 0x200, 0x210], [0x70], [0x50, 0x100], [0x50, 0x120]]
    assert chains(samples(capture.save(as_pipe=as_pipe))) == expected
    pdconv("capture.data", "-o", "copy.data")
    copy = as_json("copy.data")
    assert chains(copy["samples"]) == expected
    assert pdconv("capture.data", "-f", "records").stdout.count(b'"callchain_deferred"') == 3
    assert copy["summary"]["records"]["callchain_deferred"] == 3


def test_sample_keeps_the_names_of_its_own_time():
    capture = Deferring()
    capture.comm("before")
    capture.in_kernel(1, tid=1, cookie=11)
    capture.comm("after", time=2)
    capture.deferred(3, 1, 11, 0x100)
    capture.in_user(4, tid=1)
    assert [sample["comm"] for sample in samples(capture.save())] == ["before", "after"]


def test_lost_chains_are_counted():
    capture = Deferring()
    capture.in_kernel(1, tid=1, cookie=11)
    capture.in_kernel(2, tid=1, cookie=12)
    capture.deferred(3, 1, 12, 0x120)
    capture.in_kernel(4, tid=2, cookie=22)
    capture.deferred(5, 2, 23, 0x230)
    result = as_json(capture.save())
    assert chains(result["samples"]) == [[0x50], [0x50, 0x120], [0x50]]
    assert result["summary"]["unfinished_stacks"] == {"no_deferred": 2}


def test_thread_that_sleeps_through_megabytes_of_records():
    capture, count = Deferring(), 10000
    capture.in_kernel(1, tid=1, cookie=1)
    for turn in range(1, count + 1):
        capture.in_kernel(2 * turn, tid=2, cookie=turn + 1)
        capture.deferred(2 * turn + 1, 2, turn + 1, *[turn] * 16)
    capture.deferred(3 * count, 1, 1, 0x100)
    expected = [[0x50, 0x100]] + [[0x50] + [turn] * 16 for turn in range(1, count + 1)]
    assert chains(samples(capture.save())) == expected


def test_simpleperfs_joined_chain_lengthens_its_sample():
    capture = Capture("<", Event(sample_type=BASIC | CALLCHAIN))
    capture.features[SIMPLEPERF_META_INFO] = b"simpleperf_version\0one\0"
    for time, kind, addresses in [(1, 0, [0x10, 0x22]), (1, 2, [0x10, 0x22, 0x32]), (2, 0, [0x10, 0x22, 0x42])]:
        body = capture.pack("iiQQ", 1, 1, kind, time) + capture.callchain(*addresses) + bytes(8 * len(addresses))
        capture.record(32775, body)
    for time in 1, 2:
        capture.sample(time, 0x10, rest=capture.callchain(CONTEXT_USER, 0x10, 0x20))
    assert chains(samples(capture.save())) == [[0x10, 0x20, 0x32], [0x10, 0x20]]


@pytest.mark.parametrize("branch_type, expected", [
    (CALL_STACK, [[0x50, 0x115, 0x210, 0x310], [0x115, 0x210, 0x310], [0x50, 0x100, 0x210, 0x310], [0x115, 0xbad]]),
    (0, [[0x50, 0x115, 0xbad], [0x115], [0x50], [0x115, 0xbad]]),
])
def test_lbr_call_stack_replaces_the_walked_callers(order, branch_type, expected):
    capture = Capture(order, Event(sample_type=BASIC | CALLCHAIN | BRANCH_STACK, branch_sample_type=branch_type))
    calls = capture.words(2, 0x210, 0x100, 0, 0x310, 0x200, 0)
    capture.sample(1, 0x50, mode=KERNEL,
                   rest=capture.callchain(CONTEXT_KERNEL, 0x50, CONTEXT_USER, 0x115, 0xbad) + calls)
    capture.sample(2, 0x115, rest=capture.callchain() + calls)
    capture.sample(3, 0x50, mode=KERNEL, rest=capture.callchain(CONTEXT_KERNEL, 0x50) + calls)
    capture.sample(4, 0x115, rest=capture.callchain(CONTEXT_USER, 0x115, 0xbad) + capture.words(0))
    assert chains(samples(capture.save())) == expected


@pytest.mark.parametrize("at_interrupt", [[CONTEXT_USER, 0x905], [CONTEXT_KERNEL, 0x50, CONTEXT_USER, 0x905]])
def test_lbr_call_stack_starts_at_the_sampled_address_despite_skid(at_interrupt):
    capture = Capture("<", Event(sample_type=BASIC | CALLCHAIN | BRANCH_STACK, branch_sample_type=CALL_STACK))
    capture.sample(1, 0x115, rest=capture.callchain(*at_interrupt) + capture.words(2, 0x210, 0x100, 0, 0x310, 0x200, 0))
    assert chains(samples(capture.save())) == [[0x115, 0x210, 0x310]]

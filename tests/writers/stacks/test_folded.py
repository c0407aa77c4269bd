"""Folded stacks."""
import re
from collections import Counter

import pytest
from support.capture import BASIC, CALLCHAIN, KERNEL, USER, Capture, Event
from support.commands import TESTDATA, pdconv
from support.exports import bundled, perf_periods

SYMBOLS = re.compile(r"\.?(hot_.*|kmem_cache_alloc|__do_syscall)")


def folded(*arguments):
    lines = [line.rsplit(" ", 1) for line in pdconv(*arguments, "-f", "folded").stdout.decode().split("\n")[:-1]]
    assert len(dict(lines)) == len(lines)
    return {stack: int(period) for stack, period in lines}


@pytest.mark.parametrize("name", ["s390x/callgraph", "ppc32/callgraph", "ppc64/switch"])
def test_threads_and_leaves_add_up_to_perfs(name):
    threads, leaves = Counter(), Counter()
    for stack, period in folded(*bundled(name)).items():
        threads[stack.split(";")[0], ] += period
        leaves[stack.split(";")[-1], ] += period
    assert threads == perf_periods(name, "comm")
    named = {key: period for key, period in perf_periods(name, "symbol").items() if SYMBOLS.fullmatch(key[0])}
    assert named and named == {key: leaves[key] for key in named}


def test_callers_come_first_and_equal_names_merge(order):
    capture = Capture(order, Event(sample_type=BASIC | CALLCHAIN))
    capture.comm("app")
    capture.mmap("/bin/outer", 0x1000, 0x1000)
    capture.mmap("/lib/inner.so", 0x2000, 0x1000)
    for period, chain in [(1, [0x2010, 0x1010]), (20, [0x2020, 0x1020]), (300, [0x1010]), (4000, [0x9000, 0x1010])]:
        capture.sample(period, chain[0], period=period, rest=capture.callchain(*chain))
    assert folded(capture.save()) == {
        "app;[outer]": 300, "app;[outer];[inner.so]": 21, "app;[outer];[unknown]": 4000}


def test_lines_are_in_order_of_first_appearance_even_as_a_start():
    capture = Capture("<", Event(sample_type=BASIC | CALLCHAIN))
    capture.comm("app")
    for name in "abcd":
        capture.mmap(f"/{name}", ord(name) << 12, 0x1000)
    for time, stack in enumerate(["dcb", "ab", "da", "a", "d", "dcba", "dc", "b"], 1):
        chain = [(ord(name) << 12) + time for name in reversed(stack)]
        capture.sample(time, chain[0], rest=capture.callchain(*chain))
    stacks = ["".join(re.findall(r"\[(.)\]", line)) for line in folded(capture.save())]
    assert stacks == ["d", "dc", "dcb", "a", "ab", "da", "dcba", "b"]


@pytest.mark.parametrize("name, shown", [
    ("a;b", "a:b"), ("a\nb", "a?b"), ("Web Content", "Web Content"), ("worker 12", "worker_12"),
    ("# x", "#_x"), ("", "[unknown]"), (b"cut\xc3", "cut\ufffd")])
def test_a_name_is_never_syntax(name, shown):
    capture = Capture()
    capture.comm(name)
    capture.sample(1, period=7)
    assert folded(capture.save()) == {f"{shown};[unknown]": 7}


def test_one_event_and_how_to_get_another():
    expected = perf_periods("s390x/group", "event")
    warning = pdconv(*bundled("s390x/group"), "-f", "folded").stderr.decode()
    assert "these are of cpu-clock; --event chooses another: page-faults" in warning
    assert sum(folded(*bundled("s390x/group")).values()) == expected["cpu-clock", ]
    assert sum(folded(*bundled("s390x/group"), "--event", "page-faults").values()) == expected["page-faults", ]
    assert b"one event" not in pdconv(*bundled("s390x/group"), "-f", "folded", "--event", "page-faults").stderr


def test_a_sum_past_64_bits_does_not_wrap():
    capture = Capture()
    capture.comm("app")
    capture.sample(1, 0x1000, period=2**63, mode=USER)
    capture.sample(2, 0x2000, period=2**63, mode=KERNEL)
    assert folded(capture.save()) == {"app;[unknown]": 2**64 - 1}


def test_no_samples_no_lines():
    assert folded(TESTDATA / "ppc32/stat-interval.data") == {}

"""The quick ways to write times and addresses, held against Python's."""
import pytest
from support import capture as c
from support.capture import Capture
from support.commands import as_csv, samples

EDGES = [10**8, 2 * 10**8, 10**9, 10**16, 2**62, 2**63, 10**19]
TIMES = [5, 6] + [edge + step for edge in EDGES for step in (-1, 0, 1, 4, 5, 6, 10**8 - 1, -7)]


def capture_in_file_order(times):
    capture = Capture("<", c.Event(flags={}))
    for number, time in enumerate(times):
        capture.sample(time, ip=2**(number % 65) - 1)
    return capture.save()


def test_timestamps_and_addresses_of_every_length():
    times = TIMES + TIMES[::-1]
    expected = [(time, hex(2**(number % 65) - 1)) for number, time in enumerate(times)]
    capture = capture_in_file_order(times)
    assert [(sample["timestamp"], sample["ip"]) for sample in samples(capture)] == expected
    assert [(int(row["timestamp"]), row["ip"]) for row in as_csv(capture)] == expected


@pytest.mark.parametrize("first", [5, 10**9 + 5])
def test_elapsed_time_before_and_after_the_first_sample(first):
    times = [first] + [time for time in TIMES + TIMES[::-1] if time < 2**63]
    expected = ["-" * (time < first) + "{}.{:09}".format(*divmod(abs(time - first), 10**9)) for time in times]
    assert [row["elapsed"] for row in as_csv(capture_in_file_order(times))] == expected


def test_absent_last_field_where_the_output_buffer_fills():
    capture = Capture("<")
    for number in range(40000):
        capture.sample(1, ip=0x10000 + number)
    assert samples(capture.save(), "--fields", "ip,symbol") == [{"ip": hex(0x10000 + n)} for n in range(40000)]

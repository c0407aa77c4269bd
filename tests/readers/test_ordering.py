import random

import pytest
from support.capture import Capture, Event
from support.commands import as_json, message, samples


def times(*arguments):
    return [sample["timestamp"] for sample in samples(*arguments, "--fields", "timestamp")]


def test_a_record_may_be_older_than_the_round_before_it():
    capture = Capture()
    for round_times in ([1, 4, 7, 2, 3, 9], [8, 12, 10, 15], [13, 16, 17]):
        for time in round_times:
            capture.sample(time)
        capture.round()
    assert times(capture.save()) == [1, 2, 3, 4, 7, 8, 9, 10, 12, 13, 15, 16, 17]


def test_a_record_too_late_for_its_round_is_kept_and_owned_up_to():
    capture = Capture()
    for time in (10, 20, 30, 5):
        capture.sample(time)
        capture.round()
    result = as_json(capture.save())
    assert sorted(sample["timestamp"] for sample in result["samples"]) == [5, 10, 20, 30]
    assert "time order" in result["summary"]["warnings"][0]


@pytest.mark.parametrize("limit", ["1", "20K", "64M"])
def test_without_rounds_the_sort_is_stable_at_any_memory_limit(limit):
    generator = random.Random(1)
    pairs = [(generator.randrange(1, 300), position) for position in range(3000)]
    capture = Capture()
    for time, position in pairs:
        capture.sample(time, period=position)
    found = samples(capture.save(), "--memory-limit", limit, "--fields", "timestamp,period")
    assert [(sample["timestamp"], sample["period"]) for sample in found] == sorted(pairs)


def test_names_change_in_time_order_and_not_file_order():
    capture = Capture()
    capture.comm("second", time=20)
    capture.sample(30)
    capture.comm("first", time=5)
    capture.sample(10)
    assert [sample["comm"] for sample in samples(capture.save())] == ["first", "second"]


def test_file_order_stands_where_only_samples_have_times():
    capture = Capture("<", Event(flags={}))
    capture.comm("first")
    capture.sample(10)
    capture.comm("second")
    capture.sample(20)
    assert [sample["comm"] for sample in samples(capture.save())] == ["first", "second"]


def test_a_missing_scratch_folder_is_named(monkeypatch):
    capture = Capture()
    capture.sample(2)
    capture.sample(1)
    monkeypatch.setenv("TMPDIR", "/nowhere")
    assert "/nowhere" in message(capture.save(), "--memory-limit", "1")

"""Where the output of a recorded command goes."""
from support.commands import need_perf, pdconv, samples

RECORD = ["record", "-q", "-e", "page-faults:u", "-c", "1"]


def test_it_stays_on_standard_output_when_the_capture_goes_to_another_stream():
    need_perf()
    result = pdconv(*RECORD, "-o", "/dev/null", "echo", "hello")
    assert (result.stdout, result.stderr) == (b"hello\n", b"")


def test_it_makes_way_for_a_capture_on_standard_output_by_any_name():
    need_perf()
    result = pdconv(*RECORD, "-o", "/dev/stdout", "echo", "hello")
    assert result.stderr == b"hello\n" and samples("-", stdin=result.stdout)

"""What must hold for every capture, whichever byte order and container it goes through."""
import subprocess
from pathlib import Path

import pytest
from support.commands import PDCONV, as_csv, pdconv, samples
from support.perf_file import real_captures, short_name

every_capture = pytest.mark.parametrize("capture", real_captures(), ids=short_name)


def maybe_damaged(*arguments):
    result = subprocess.run([PDCONV, *map(str, arguments)], capture_output=True)
    assert result.returncode in (0, 3), result.stderr
    return result


def normalized(*arguments, stdin=b""):
    pdconv(*arguments, "-o", "again.data", stdin=stdin)
    return Path("again.data").read_bytes()


@every_capture
@pytest.mark.parametrize("endian, other", [("little", "big"), ("big", "little")])
def test_the_normal_form_is_a_fixed_point(capture, endian, other):
    maybe_damaged(capture, "--endian", endian, "-o", "normal.data")
    normal = Path("normal.data").read_bytes()

    assert normal[:8] == (b"PERFILE2" if endian == "little" else b"2ELIFREP")
    assert pdconv("normal.data").stdout == maybe_damaged(capture).stdout
    assert normalized("normal.data", "--endian", "keep") == normal
    piped = maybe_damaged(capture, "--endian", endian, "-f", "perf", "-z").stdout
    assert normalized("-", "--endian", endian, stdin=piped) == normal
    if b"left out" not in pdconv("normal.data", "--endian", other, "-o", "other.data").stderr:
        assert normalized("other.data", "--endian", endian) == normal


def filters_for(found):
    middle, late = found[len(found) // 3], found[2 * len(found) // 3]
    yield ["--event", late["event"]]
    for key in ("tid", "cpu"):
        if key in middle:
            yield [f"--{key}", middle[key]]
    if "count" in middle and "elapsed" in middle:
        yield ["--time", "%.9f,%.9f" % (middle["elapsed"], late["elapsed"])]
    if "dso" in late:
        yield ["--dso", late["dso"]]
    if "timestamp" in middle:
        yield ["--time", ",".join("%d.%09d" % divmod(s["timestamp"], 10**9) for s in (middle, late))]


@every_capture
def test_filtering_first_equals_converting_with_the_filter(capture):
    status = maybe_damaged(capture, "--no-symbols").returncode
    found = samples(capture, "--no-symbols", status=status)
    for options in filters_for(found) if found else ():
        if "-1" in map(str, options):
            continue
        pdconv(capture, *options, "-o", "cut.data", status=status)
        assert pdconv("cut.data").stdout == pdconv(capture, *options, status=status).stdout != b""
        assert as_csv("cut.data") == as_csv(capture, *options, status=status)
        assert normalized("cut.data") == Path("cut.data").read_bytes()

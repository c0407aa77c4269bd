"""--label KEY=VALUE."""
import pytest
from support.commands import TESTDATA, as_csv, as_json, message, samples

AWKWARD = TESTDATA / "made/awkward-names.data"
LABELS = ["--label", "host=web1", "--label", 'note=a=b, "c"', "--label", "empty="]
EXPECTED = {"host": "web1", "note": 'a=b, "c"', "empty": ""}


@pytest.mark.parametrize("read", [samples, as_csv, lambda *arguments: as_json(*arguments)["samples"]])
def test_labels_follow_the_fields_of_every_sample(read):
    labelled = [list(row.items()) for row in read(AWKWARD, *LABELS)]
    assert labelled == [list({**row, **EXPECTED}.items()) for row in read(AWKWARD)]
    assert len(labelled) == 8


def test_fields_can_place_a_label():
    assert list(as_csv(AWKWARD, *LABELS, "--fields", "note,pid")[0]) == ["note", "pid", "host", "empty"]


def test_blanks_around_either_part_are_dropped():
    assert samples(AWKWARD, "--label", " host = web 1 ")[0]["host"] == "web 1"


def test_a_label_is_never_a_formula():
    assert as_csv(AWKWARD, "--label", "+k==1+1")[0]["'+k"] == "'=1+1"


@pytest.mark.parametrize("label, cause", [
    ("web1", "expected KEY=VALUE"), ("=web1", "expected KEY=VALUE"), ("pid=1", "already a field 'pid'"),
    ("CPU=x", "already a field"), ("fields.x=1", "already a field"), ("Host=b", "already a label 'Host'")])
def test_bad_labels(label, cause):
    assert cause in message(AWKWARD, "--label", "host=a", "--label", label)

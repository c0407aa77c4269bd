import json
from pathlib import Path

import pytest
from support.baseline import save, saved_profile
from support.commands import as_json, message, pdconv

SAMPLES = {"f": 4000, "größe": 2000}


@pytest.fixture
def report():
    save("clean.json", saved_profile(SAMPLES))
    return saved_profile(SAMPLES)


@pytest.mark.parametrize("respell", [
    lambda report: "\ufeff" + json.dumps(report, indent="\t").replace("\n", "\r\n") + "\r\n",
    lambda report: "\n\n" + json.dumps(report, sort_keys=True, ensure_ascii=False, separators=",:"),
    lambda report: json.dumps(report).replace("4000000", "4e+06").replace("2000,", "2000.0,"),
    lambda report: json.dumps({"note": [{"a": None}], **report, "rows": report["rows"][::-1]}),
    lambda report: json.dumps(report).replace('"rows": [', '"rows": [{}], "x": {"rows": [1]}, "rows" : [ '),
    lambda report: json.dumps(report).replace('"rows": [', '"rows": [{}], "r\\u006fws": ['),
    lambda report: json.dumps(report).replace('"}]}', '", "weight": 1, "x": "]\\"}"}]}'),
], ids=["windows", "sorted", "numbers", "additions", "repeated", "escaped", "uneven"])
def test_the_spelling_plays_no_part(report, respell):
    Path("base.json").write_bytes(respell(report).encode())
    rows = as_json("diff", "base.json", "clean.json")["rows"]
    assert [(row["symbol"], row["base"], row["change"]) for row in rows] == [("f", 4e6, 0), ("größe", 2e6, 0)]


@pytest.mark.parametrize("old, new, cause", [
    ('"pdconv-schema": 1', '"pdconv-schema": 2', "newer than this pdconv"),
    ('"report"', '"samples"', "not a saved report"),
    ('"rows": [', '"rows": 1, "x": [', '"rows" is missing'),
    ('"complete": true', '"complete": "yes"', '"complete" is missing'),
    ('"objects": []', '"objects": [{"dso": "a", "samples": 1, "symbols": "Loaded"}]', '"symbols" is missing'),
    ('"pdconv-schema": 1', '"pdconv-schema": "1"', '"pdconv-schema" is missing'),
    ('"sort": ["symbol"]', '"sort": [1]', '"sort" is missing'),
    ('"period": 4000000', '"period": -1', '"period" is missing or impossible in its rows'),
    ('"period": 4000000', '"period": "4"', '"period" is missing or impossible in its rows'),
    ('"samples": 4000', '"samples": 0', '"samples" is missing or impossible'),
    ('"period": 4000000', '"period": 5000000', "do not add up"),
    ('"rows": 2', '"rows": 1', "do not add up"),
    ('"rows": [', '"rows": [7, ', '"event" is missing'),
    (', "rows": [', ',\n<<<<<<< HEAD\n"rows": [', "line 2: it is not valid JSON"),
    ('"f"}, ', '"f"}\n', "line 2: it is not valid JSON"),
    ('"f"}, ', '\n"f}, ', "line 2: it is not valid JSON"),
    ('"f"}, ', '"f"}},\n\n', "line 1: it is not valid JSON"),
    ('"f"}, ', '"é",}, ', "line 1: it is not valid JSON"),
    ('"f"}, ', '"f"é}, ', "line 1: it is not valid JSON"),
    ('"}]}', '"},]}', "not valid JSON"),
    ('"}]}', '"}]} {}', "not valid JSON"),
    ('"headers": {}', '"headers": ' + "[" * 100, "nesting too deep"),
    ('"headers": {}', '"headers": [' + "{}," * 250_000 + "{}]", "past the limits"),
], ids=lambda text: text[:20])
def test_faults_are_named(report, old, new, cause):
    assert old in json.dumps(report)
    Path("base.json").write_text(json.dumps(report).replace(old, new))
    assert cause in message("diff", "base.json", "clean.json")


def test_no_beginning_of_a_report_passes(report):
    text = json.dumps(report).encode()
    for size in range(1, len(text), 13):
        assert "cut short" in message("diff", "-", "clean.json", stdin=text[:size])


def test_utf16_is_named(report):
    Path("base.json").write_text(json.dumps(report), encoding="utf-16")
    assert "UTF-16" in message("diff", "base.json", "clean.json")


def test_a_comparison_is_no_baseline(report):
    pdconv("diff", "clean.json", "clean.json", "-o", "diff.json")
    assert "not a saved report" in message("diff", "diff.json", "clean.json")

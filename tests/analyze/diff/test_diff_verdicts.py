import os
import subprocess

import pytest
from regressions.simulation import simulate
from support.baseline import save, saved_profile
from support.commands import PDCONV, as_csv, as_json, message, pdconv

STEADY = {"f": 4000, "g": 4000, "h": 2000}


def sides(base, new):
    return save("base.json", saved_profile(base)), save("new.json", saved_profile(new))


def verdicts(*arguments, status):
    return {row["symbol"]: row["verdict"] for row in as_json("diff", *arguments, status=status)["rows"]}


def runs(side, *factors, **changes):
    profile = {**STEADY, **changes}
    return [f"--{side}", *(save(f"{side}{i}.json", saved_profile({name: round(count * factor)
                                                                  for name, count in profile.items()}))
                           for i, factor in enumerate(factors))]


def test_each_verdict():
    base = {"up": 2000, "down": 2000, "still": 5000, "unsure": 200, "gone": 800}
    new = {"up": 3000, "down": 1000, "still": 5100, "unsure": 230, "born": 670}
    report = as_json("diff", *sides(base, new), status=1)
    assert [(row["symbol"], row["verdict"], row.get("change")) for row in report["rows"]] == [
        ("up", "regressed", 50), ("down", "improved", -50), ("gone", "moved", -100), ("born", "moved", None),
        ("unsure", "noise", 15), ("still", "same", 2)]
    up = report["rows"][0]
    assert (up["base"], up["new"], up["base_share"], up["new_share"]) == (2_000_000, 3_000_000, 20, 30)
    # Seven tests at 99% make z 3.189; 1.5 * exp(z * sqrt(1/2000 + 1/3000)) is 1.645.
    assert (up["change_low"], up["change_high"]) == pytest.approx((36.8, 64.5), abs=0.1)
    assert [(total["verdict"], total["change"]) for total in report["summary"]["totals"]] == [("same", 0)]
    assert "1 row regressed: up (cycles)" in message("diff", "base.json", "new.json", status=1)


def test_the_threshold_must_be_passed():
    files = sides({"f": 10**6}, {"f": 1_050_000})
    assert verdicts(*files, status=0) == {"f": "same"}
    assert verdicts(*files, "--threshold", "4.9%", status=1) == {"f": "regressed"}


def test_small_rows_are_listed_for_programs_but_not_judged():
    files = sides({"f": 100_000, "small": 300}, {"f": 100_000, "small": 900})
    assert [(row["symbol"], row["verdict"], row["change_low"]) for row in as_csv("diff", *files)][1] == (
        "small", "noise", "")
    assert b"1 smaller row is left out" in pdconv("diff", *files, "-f", "markdown").stdout
    assert verdicts(*files, "--min-share", "0.5", status=1)["small"] == "regressed"


def test_rows_that_nearly_qualify_count_as_tests():
    profile = {"f": 9000, **{f"near{i}": 50 for i in range(18)}, **{f"far{i}": 10 for i in range(10)}}
    assert as_json("diff", *sides(profile, profile))["summary"]["tests"] == 1 + 1 + 18


def test_a_flat_profile_fails_by_its_total():
    files = sides({f"f{i}": 50 for i in range(200)}, {f"f{i}": 60 for i in range(200)})
    assert "the total of cycles regressed" in message("diff", *files, status=1)


def test_normalize_compares_shares():
    files = sides(STEADY, {name: 3 * count for name, count in STEADY.items()})
    assert set(verdicts(*files, status=1).values()) == {"regressed"}
    assert set(verdicts(*files, "--normalize", status=0).values()) == {"same"}
    files = sides(STEADY, {"f": 1000, "g": 2000, "h": 2000})
    assert verdicts(*files, "--normalize", status=1) == {"f": "improved", "g": "same", "h": "regressed"}


def test_parts_and_copies_of_a_function_are_one_row():
    files = sides({"f.isra.0": 3000, "f.cold": 1000, "0x10": 500}, {"f.llvm.77": 4000, "0x20": 200, "0x30": 300})
    assert verdicts(*files, status=0) == {"f": "same", "[unknown]": "same"}


def test_the_spread_of_runs_counts():
    assert verdicts(*runs("base", 1), *runs("new", 1.2), status=1)["f"] == "regressed"
    assert verdicts(*runs("base", 1, 1.2, 0.8), *runs("new", 1.2, 1.4, 1), status=0)["f"] == "noise"
    assert verdicts(*runs("base", 1, 1.2, 0.8), *runs("new", 1.2), status=0)["f"] == "noise"
    assert verdicts(*runs("base", 1, 1.01, 0.99), *runs("new", 1, 1.01, 0.99, h=2400), status=1) == {
        "f": "same", "g": "same", "h": "regressed"}
    assert verdicts(*runs("base", 1, 1.1, 0.9), *runs("new", 1, 1.1, 0.9, born=500), status=1)["born"] == "regressed"


def test_runs_too_noisy_to_tell_get_a_warning():
    assert "twice the cost could pass" in message("diff", *runs("base", 1, 2), *runs("new", 2, 4), status=0)


def test_a_closed_pipe_keeps_the_status():
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([PDCONV, "diff", "-q", *sides(STEADY, {"f": 20000})], stdout=writing)
    os.close(writing)
    assert result.returncode == 1


def test_a_short_simulation():
    alarms, catches = simulate(100)
    assert alarms <= 1 and catches >= 95


@pytest.mark.parametrize("arguments, cause", [
    ("a", "expected BASE NEW"), ("a b c", "expected BASE NEW"), ("--base a b", "expected BASE NEW"),
    ("- -", "only one run"), ("a b --ignore time", "needs --exact"), ("a b --exact --threshold 5", "no options"),
    ("a b --ipc --children", "choose one"), ("a b --ipc=fast", "expected counters"),
    ("a b --sort colour", "no sort key"), ("a b --sort time", "cannot pair by time"), ("a b", "cannot open a"),
    ("a b --min-share 101", "more than 100%"), ("a --new" + " b" * 101, "at most 100 runs")])
def test_bad_usage(arguments, cause):
    assert cause in message("diff", *arguments.split())


def test_no_side_is_overwritten():
    assert "overwrite the input" in message("diff", *sides(STEADY, STEADY), "-o", "base.json")


@pytest.mark.parametrize("symbols", [1, 200])
def test_shares_that_cannot_fail_get_a_warning(symbols):
    base, new = sides(*({f"f{i}": count for i in range(symbols)} for count in (100, 200)))
    assert "passes whatever it costs" in message("diff", base, new, "--normalize", status=0)
    assert not pdconv("diff", *sides(STEADY, STEADY), "--normalize").stderr

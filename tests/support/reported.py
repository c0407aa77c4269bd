"""The totals of pdconv report, which every export must agree with."""
from collections import Counter

from support.commands import Argument, as_json


def reported(arguments: list[Argument], *keys: str) -> Counter[tuple[str, ...]]:
    """Periods by event and @keys."""
    totals: Counter[tuple[str, ...]] = Counter()
    for row in as_json("report", *arguments, "--sort", ",".join(keys) or "comm")["rows"]:
        totals[tuple(row[key] for key in ("event", *keys))] += row["period"]
    return totals

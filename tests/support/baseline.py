"""Writes saved reports as pdconv-diff(1) describes them, without pdconv's help."""
import json
from pathlib import Path
from typing import Any, Mapping

PERIOD = 1000


def saved_profile(samples: Mapping[str, int], event: str = "cycles") -> dict[str, Any]:
    """A report by symbol, from how many samples each had."""
    def costs(count: int) -> dict[str, Any]:
        return {"event": event, "samples": count, "period": count * PERIOD}

    total = sum(samples.values())
    rows = [{**costs(count), "symbol": symbol} for symbol, count in samples.items() if count]
    summary = {"samples": total, "lost_samples": 0, "lost_records": 0, "complete": True, "objects": [],
               "events": [{"name": event}], "sort": ["symbol"], "totals": [{**costs(total), "rows": len(rows)}]}
    return {"pdconv-schema": 1, "report": "profile", "headers": {}, "summary": summary, "rows": rows}


def save(name: str, report: Mapping[str, Any]) -> Path:
    Path(name).write_text(json.dumps(report))
    return Path(name)

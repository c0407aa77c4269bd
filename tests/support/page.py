"""Captures with chosen stacks, and reading the data back out of an HTML page."""
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, Optional, Sequence

from support.capture import BASIC, CALLCHAIN, IDENTIFIER, Capture, Event
from support.commands import Argument, pdconv, strict_json

CODE, FUNCTION_SIZE = 0x100000, 0x100


class Program:
    """A capture of one process, whose functions get their names from a JIT map."""

    def __init__(self, *events: str, order: str = "<", comm: str = "app"):
        described = [Event(name, BASIC | IDENTIFIER | CALLCHAIN, config=i, ids=[i + 1])
                     for i, name in enumerate(events or ["cycles"])]
        self.capture = Capture(order, *described)
        self.capture.comm(comm)
        self.capture.mmap("//anon", CODE, 1 << 30)
        self.functions: dict[str, int] = {}
        self.time = 10**9

    def run(self, stack: Sequence[str], period: int = 1, count: int = 1, event: int = 0, offset: int = 0,
            step: int = 1000) -> None:
        """Adds samples, @step nanoseconds apart. The outermost function comes first."""
        chain = [self.functions.setdefault(name, CODE + FUNCTION_SIZE * len(self.functions)) + offset
                 for name in stack][::-1]
        for _ in range(count):
            self.capture.sample(self.time, chain[0], period=period, event=event, rest=self.capture.callchain(*chain))
            self.time += step

    def save(self, name: str = "capture.data") -> list[Argument]:
        """Returns the arguments that read it."""
        Path("symfs/tmp").mkdir(parents=True, exist_ok=True)
        Path("symfs/tmp/perf-1.map").write_text("".join(
            f"{start:x} {FUNCTION_SIZE:x} {function}\n" for function, start in self.functions.items()), "utf-8")
        return [self.capture.save(name), "--symfs", "symfs"]


def before_and_after() -> list[Argument]:
    """Arguments for a diff in which 'slower' triples, 'faster' halves and 'gone' goes."""
    programs = Program(), Program()
    programs[1].functions = programs[0].functions
    for name, *counts in ("same", 300, 300), ("slower", 200, 600), ("faster", 200, 100), ("gone", 100, 0):
        for program, count in zip(programs, counts):
            program.run(["main", name], period=10, count=count)
    return ["diff", programs[0].save("base.data")[0], *programs[1].save("new.data")]


class Page(HTMLParser):
    """What pdconv writes for some arguments."""

    def __init__(self, *arguments: Argument, status: int = 0):
        super().__init__()
        self.tags: list[tuple[str, dict[str, Optional[str]]]] = []
        self.code: dict[str, str] = {}
        self.text = pdconv(*arguments, "-f", "html", status=status).stdout.decode()
        self.feed(self.text)
        self.data = strict_json(self.code["data"].encode())

    def handle_starttag(self, tag: str, attrs: list[tuple[str, Optional[str]]]) -> None:
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        if self.cdata_elem:
            key = self.tags[-1][1].get("id") or self.cdata_elem
            self.code[key] = self.code.get(key, "") + data

    def stacks(self, measure: str = "period", side: int = 0) -> Counter[tuple[str, ...]]:
        """The cost of each stack, which starts with its event."""
        graph = self.data["graph"]
        stride, nodes = 2 + 2 * graph["sides"], graph["nodes"]
        paths: list[tuple[str, ...]] = []
        costs: Counter[tuple[str, ...]] = Counter()
        for at in range(0, len(nodes), stride):
            back, label = nodes[at:at + 2]
            paths.append((*paths[-back], graph["labels"][label][0]) if back else (graph["events"][len(paths)]["name"],))
            costs[paths[-1]] += nodes[at + 2 + 2 * side + (measure == "period")]
        return +costs

    def rows(self, name: str) -> list[dict[str, Any]]:
        """A table's rows, with numbers as numbers."""
        table, = [t for t in [*self.data["tables"], self.data.get("activity")] if t and t["head"].get("name") == name]
        return [{column["name"]: cell if isinstance(cell, str) else cell[1]
                 for column, cell in zip(table["head"]["columns"], row)} for row in table["rows"]]

"""Captures with chosen stacks, and reading the data back out of an HTML page."""
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, Iterator, Optional, Sequence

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
        self.pids = [1]
        self.time = 10**9

    def run(self, stack: Sequence[str], period: int = 1, count: int = 1, event: int = 0, offset: int = 0,
            step: int = 1000, pid: int = 1, tid: Optional[int] = None) -> None:
        """Adds samples, @step nanoseconds apart. The outermost function comes first."""
        chain = [self.functions.setdefault(name, CODE + FUNCTION_SIZE * len(self.functions)) + offset
                 for name in stack][::-1]
        chain[1:] = [address + 1 for address in chain[1:]]  # a return address follows a call
        for _ in range(count):
            self.capture.sample(self.time, chain[0], pid, tid, period=period, event=event,
                                rest=self.capture.callchain(*chain))
            self.time += step

    def start(self, comm: str, pid: int, tid: Optional[int] = None) -> None:
        """Another process, or another thread of one."""
        self.capture.fork(pid, 1 if tid is None else pid, tid)
        self.capture.comm(comm, pid, tid)
        if tid is None:
            self.capture.mmap("//anon", CODE, 1 << 30, pid=pid)
            self.pids.append(pid)

    def save(self, name: str = "capture.data") -> list[Argument]:
        """Returns the arguments that read it."""
        Path("symfs/tmp").mkdir(parents=True, exist_ok=True)
        symbols = "".join(f"{start:x} {FUNCTION_SIZE:x} {function}\n" for function, start in self.functions.items())
        for pid in self.pids:
            Path(f"symfs/tmp/perf-{pid}.map").write_text(symbols, "utf-8")
        return [self.capture.save(name), "--symfs", "symfs"]


def before_and_after() -> list[Argument]:
    """Arguments for a diff in which 'slower' triples, 'faster' halves and 'gone' goes."""
    programs = Program(), Program()
    programs[1].functions = programs[0].functions
    for name, *counts in ("same", 300, 300), ("slower", 200, 600), ("faster", 200, 100), ("gone", 100, 0):
        for program, count in zip(programs, counts):
            program.run(["main", name], period=10, count=count)
    return ["diff", programs[0].save("base.data")[0], *programs[1].save("new.data")]


def with_rare_calls() -> Program:
    """Too many calls for a page. Half of the cost passes through 'shared', each time by another way."""
    program = Program()
    program.run(["main", "hot"], period=4096)
    for path in range(4096):
        turns = ["left" if path >> bit & 1 else "right" for bit in range(12)]
        program.run(["main", *turns, *["deeper"] * 40, "shared", f"leaf{path % 2}"])
    return program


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

    def cells(self) -> Iterator[dict[str, Any]]:
        """Each has its track's keys, its slice, its costs and its stack, outermost first."""
        graph = self.data["graph"]
        paths: list[tuple[str, ...]] = [()]
        for back, label in zip(graph["nodes"][2::2], graph["nodes"][3::2]):
            paths.append((*paths[-back], graph["labels"][label][0]))
        for track in graph["tracks"]:
            for number, *numbers in track["slices"]:
                node, stride = 0, 2 if track["period"] else 3
                for at in range(0, len(numbers), stride):
                    node, samples = node + numbers[at], numbers[at + 1]
                    yield {**track, "event": graph["events"][track["event"]]["name"], "slice": number,
                           "stack": paths[node], "samples": samples,
                           "period": samples * track["period"] or numbers[at + 2]}

    def stacks(self, measure: str = "period", side: int = 1) -> Counter[tuple[str, ...]]:
        """The cost of each stack, which starts with its event and any thread name. Side 0 is a diff's base."""
        costs: Counter[tuple[str, ...]] = Counter()
        for cell in self.cells():
            if cell["side"] == side and "level" not in cell:
                costs[(cell["event"], *([cell["comm"]] if "comm" in cell else []), *cell["stack"])] += cell[measure]
        return +costs

    def rows(self, name: str) -> list[dict[str, Any]]:
        """A table's rows, with numbers as numbers."""
        table, = [t for t in self.data["tables"] if t["head"].get("name") == name]
        return [{column["name"]: cell if isinstance(cell, str) else cell[1]
                 for column, cell in zip(table["head"]["columns"], row)} for row in table["rows"]]

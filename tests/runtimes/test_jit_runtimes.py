"""Real runtimes, on the host and in a container. Each spends its time in hot, under middle, under outer."""
import bisect
import os
import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from support.commands import as_csv, need_perf, pdconv, samples, tool
from support.namespaces import contained
from support.programs import place

TOOLS = Path(os.environ.get("RUNTIME_TOOLS", "/absent"))
SOURCES = {"work.js": """
function hot(n) { let sum = 0; for (let i = 0; i < n; i++) sum = (sum * 31 + i) | 0; return sum; }
function middle() { return hot(300000) + 1; }
function outer() { let sum = 0; for (let i = 0; i < 4000; i++) sum += middle(); return sum; }
outer();
""", "work.py": """
def hot(n):
    total = 0
    for i in range(n):
        total += i
    return total
def middle(): return hot(20000)
def outer():
    for _ in range(1500):
        middle()
outer()
""", "Work.java": """
public class Work {
    static long hot(int n) { long sum = 0; for (int i = 0; i < n; i++) sum = sum * 31 + i; return sum; }
    static long middle() { return hot(2000) + 1; }
    static long outer() { long sum = 0; for (int i = 0; i < 500; i++) sum += middle(); return sum; }
    public static void main(String[] a) { long sum = 0; for (int i = 0; i < 2500; i++) sum += outer(); }
}
"""}
NODE = "node --no-turbo-inlining --interpreted-frames-native-stack"
COMMANDS = {
    "node-jitdump": f"{NODE} --perf-prof work.js",
    "node-map": f"{NODE} --perf-basic-prof work.js",
    "python-map": "python/bin/python -X perf work.py",
    "python-jitdump": "python/bin/python -X perf_jit work.py",
    "java": "java -XX:+PreserveFramePointer -XX:-Inline -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit Work",
}
# It makes functions whose code soon dies, and logs when each ran.
CHURN = """
const log = [];
for (let n = 0; n < 1500; n++) {
    const job = new Function(`return function job${n}() {
        let sum = ${n}; for (let i = 0; i < 100000; i++) sum = (sum * 31 + i) | 0; return sum; }`)();
    const start = process.hrtime.bigint();
    for (let i = 0; i < 4; i++) job();
    log.push(`${start} ${process.hrtime.bigint()} job${n}`);
    if (n % 10 == 0) gc();
}
require("fs").writeFileSync("log", log.join("\\n"));
"""


def prepare(runtime, is_contained=False, then=""):
    need_perf()
    for name, source in SOURCES.items():
        Path(name).write_text(source)
    setup = ":"
    if runtime == "java":
        tool("javac", "Work.java")
    elif runtime.startswith("node"):
        tool("node", "--version")
    elif tool(TOOLS / "bin/python", "--version") and is_contained:
        setup = f"mkdir python && mount --bind {TOOLS} python"
    else:
        Path("python").symlink_to(TOOLS)
    script = COMMANDS[runtime] + then if then else "exec " + COMMANDS[runtime]
    return contained(script, setup) if is_contained else ["sh", "-c", script]


def remove_files_of(capture):
    for pid in {row["pid"] for row in as_csv(capture, "--fields", "pid", "--no-symbols")}:
        for path in f"/tmp/perf-{pid}.map", f"/tmp/jit-{pid}.dump", f"jit-{pid}.dump":
            Path(path).unlink(missing_ok=True)


def stacks(*arguments):
    """The script's own functions in each sample, innermost first."""
    names = (" ".join(frame.get("symbol", "") for frame in each["callchain"] if "JIT" in frame.get("dso", ""))
             for each in samples(*arguments))
    return Counter(tuple(re.findall(r"\b(?:hot|middle|outer)\b", text)) for text in names)


def check(*arguments):
    found = stacks(*arguments)
    whole = found["hot", "middle", "outer"]
    print(f"{whole} of {found.total()} samples")
    assert whole > found.total() / 2, found


@pytest.mark.parametrize("is_contained", [False, True], ids=["host", "container"])
@pytest.mark.parametrize("runtime", ["node-jitdump", "node-map", "java"])
def test_pdconv_record_keeps_the_names(runtime, is_contained):
    pdconv("record", "-g", "-F", 999, "-o", "run.data", "--", *prepare(runtime, is_contained))
    remove_files_of("run.data")
    check("run.data")


@pytest.mark.parametrize("is_contained", [False, True], ids=["host", "container"])
@pytest.mark.parametrize("runtime", COMMANDS)
def test_perf_record_and_then_embedding(runtime, is_contained):
    """A container's files are copied out before it ends, and passed as --symfs."""
    graph = "dwarf,16384" if runtime.startswith("python") else "fp"
    record = f"perf record -q -k mono -F 499 --namespaces --call-graph {graph} -o ../run.data --".split()
    Path("work").mkdir()
    os.chdir("work")
    if is_contained:
        copy = "; mkdir /proc/self/fd/3/root; cp -r /tmp /mnt/*.dump /proc/self/fd/3/root 2>/dev/null; :"
        tool("sh", "-c", 'exec "$@" 3<..', "-", *record, *prepare(runtime, True, copy))
        if runtime.startswith("python"):
            program = (TOOLS / "bin/python").resolve()
            place(program, Path("../root/mnt/python/bin", program.name))
    else:
        tool(*record, *prepare(runtime))
    pdconv("../run.data", *["--symfs", "../root"] * is_contained, "--embed-symbols", "-o", "portable.data")
    remove_files_of("portable.data")
    check("portable.data")


def test_jitdump_names_agree_with_a_log_of_short_lived_functions():
    need_perf()
    Path("churn.js").write_text(CHURN)
    tool("node", "--version")
    pdconv("record", "-o", "run.data", "--", "node", "--perf-prof", "--expose-gc", "--always-sparkplug", "churn.js")
    remove_files_of("run.data")
    log = [(int(start), int(end), name) for start, end, name in map(str.split, Path("log").read_text().split("\n"))]
    verdicts, names_at = Counter(), defaultdict(set)
    for each in samples("run.data"):
        start, end, running = log[bisect.bisect(log, (each["timestamp"],)) - 1]
        job = re.search(r"job\d+", each.get("symbol", ""))
        if "JIT" in each.get("dso", "") and (job or start <= each["timestamp"] <= end):
            verdicts[bool(job) and job[0] == running and each["timestamp"] <= end] += 1
            names_at[each["ip"]].add(each.get("symbol"))
    shared = sum(len(names) > 1 for names in names_at.values())
    print(f"{verdicts[True]} of {verdicts.total()} agree; {shared} of {len(names_at)} addresses had several functions")
    assert verdicts[True] >= 0.99 * verdicts.total() > 1000 and shared > 100

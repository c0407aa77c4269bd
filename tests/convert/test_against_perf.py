"""A capture recorded here, against perf's own JSON for it."""
import json
from pathlib import Path

from support.commands import as_json, compile_program, need_perf, tool

PROGRAM = """
#include <stdio.h>
#include <time.h>
volatile unsigned long sink;
void leaf(void) { for (int i = 0; i < 100000; i++) sink += i; }
void middle(void) { leaf(); }
int main(void) { while (clock() < CLOCKS_PER_SEC / 4) { middle(); fclose(fopen("/dev/null", "r")); } }
"""


def test_our_json_is_a_superset_of_perfs():
    need_perf()
    program = compile_program("program", PROGRAM, "-O0")
    tool("perf", "record", "-q", "-g", "-e", "cpu-clock", "-o", "perf.data", program)
    tool("perf", "data", "convert", "--to-json", "perf.json")
    theirs, ours = json.loads(Path("perf.json").read_text()), as_json("perf.data")

    assert ours["linux-perf-json-version"] == theirs["linux-perf-json-version"]
    del theirs["headers"]["captured-on"]
    assert {key: ours["headers"][key] for key in theirs["headers"]} == theirs["headers"]
    assert len(ours["samples"]) == len(theirs["samples"])
    assert any(sample.get("symbol") == "leaf" for sample in ours["samples"])
    for our_sample, their_sample in zip(ours["samples"], theirs["samples"]):
        chain = their_sample.pop("callchain")
        assert {key: our_sample[key] for key in their_sample} == their_sample
        assert not chain or len(chain) == len(our_sample["callchain"])
        for our_frame, their_frame in zip(our_sample["callchain"], chain):
            assert our_frame["ip"] == their_frame["ip"]
            # Elsewhere one address may have several names.
            if their_frame.get("symbol") in ("leaf", "middle", "main"):
                assert our_frame == their_frame

"""pprof profiles, read by the field numbers of profile.proto."""
import gzip
import os
from collections import Counter
from pathlib import Path

import pytest
from support.capture import BASIC, CALLCHAIN, KERNEL, Capture, Event
from support.commands import compile_program, pdconv, tool
from support.exports import AWKWARD, AWKWARD_NAMES, AWKWARD_PERIOD, bundled, packed, perf_periods, proto


def first(message, field):
    return message[field][0] if message[field] else 0


class Profile:
    def __init__(self, *arguments):
        self.fields = proto(gzip.decompress(pdconv(*arguments, "-f", "pprof").stdout))
        self.strings = [text.decode() for text in self.fields[6]]
        assert self.strings[0] == ""
        self.types = [(self.text(kind, 1), self.text(kind, 2)) for kind in map(proto, self.fields[1])]
        self.mappings, self.locations, self.functions = (
            {first(item, 1): item for item in map(proto, self.fields[field])} for field in (3, 4, 5))
        self.samples = list(map(proto, self.fields[2]))

    def text(self, message, field):
        return self.strings[first(message, field)]

    def stack(self, sample):
        return [self.locations[number] for number in packed(sample[1][0])]

    def lines(self, location):
        return [(self.text(function, 2), Path(self.text(function, 4)).name, first(line, 2))
                for line in map(proto, location[4]) for function in [self.functions[first(line, 1)]]]

    def labels(self, sample):
        return {self.text(label, 1): self.text(label, 2) for label in map(proto, sample[3])}


@pytest.mark.parametrize("name", ["out.pb.gz", "out.pprof", "out.pprof.gz"])
def test_gzipped_exactly_once(name):
    pdconv(AWKWARD, "-o", name)
    assert b"cycles" in proto(gzip.decompress(Path(name).read_bytes()))[6]


def test_each_event_is_a_sample_type_with_perfs_totals():
    profile = Profile(*bundled("s390x/group"))
    assert profile.types == [("cpu-clock", "nanoseconds"), ("page-faults", "count")]
    assert profile.text(profile.fields, 14) == "cpu-clock"
    threads, leaves = Counter(), Counter()
    for sample in profile.samples:
        for (event, _), period in zip(profile.types, packed(sample[2][0])):
            threads[event, profile.labels(sample)["comm"]] += period
            for symbol, _, _ in profile.lines(profile.stack(sample)[0]):
                leaves[event, symbol] += period
    assert +threads == perf_periods("s390x/group", "event", "comm")
    hot = {key: period for key, period in perf_periods("s390x/group", "event", "symbol").items() if "hot_" in key[1]}
    assert hot and hot == {key: leaves[key] for key in hot}


def test_mappings_lead_back_to_file_offsets(order):
    capture = Capture(order, Event(sample_type=BASIC | CALLCHAIN))
    capture.build_id("/lib/libx.so", "ab" * 20)
    capture.mmap("/bin/app", 0x10000, 0x8000)
    capture.mmap("/lib/libx.so", 0x70000, 0x8000, offset=0x3000)
    capture.sample(1, 0x72010, rest=capture.callchain(0x72010, 0x71020, 0x10030, 0x71020))
    profile = Profile(capture.save())
    places = []
    for location in profile.stack(profile.samples[0]):
        mapping, address = profile.mappings[first(location, 2)], first(location, 3)
        assert first(mapping, 2) <= address < first(mapping, 3)
        places.append((profile.text(mapping, 5), address - first(mapping, 2) + first(mapping, 4)))
    assert places == [("/lib/libx.so", 0x5010), ("/lib/libx.so", 0x4020), ("/bin/app", 0x30), ("/lib/libx.so", 0x4020)]
    # The program comes first, and pprof may look for names only where it can check a build id.
    assert [(profile.text(mapping, 5), profile.text(mapping, 6), first(mapping, 7))
            for mapping in profile.mappings.values()] == [("/bin/app", "", 1), ("/lib/libx.so", "ab" * 20, 0)]


def test_a_program_is_not_taken_for_a_library_by_part_of_its_name():
    capture = Capture()
    capture.mmap("/lib/libc.so.6", 0x70000, 0x1000)
    capture.mmap("/bin/bubble.sort", 0x10000, 0x1000)
    for moment, address in enumerate([0x70010, 0x70010, 0x10010], 1):
        capture.sample(moment, address)
    profile = Profile(capture.save())
    assert [profile.text(mapping, 5) for mapping in profile.mappings.values()] == ["/bin/bubble.sort", "/lib/libc.so.6"]
    assert list(profile.mappings) == [1, 2]
    assert {first(location, 3): first(location, 2) for location in profile.locations.values()} == {
        0x10010: 1, 0x70010: 2}


def test_the_kernel_and_its_modules_start_where_they_were_loaded():
    text, module = 0xffffffff9a000000, 0xffffffffc0100000
    capture = Capture()
    capture.mmap("[kernel.kallsyms]_text", text, 0x100000, offset=text, pid=-1, misc=KERNEL)
    capture.mmap("/lib/modules/xfs.ko", module, 0x8000, pid=-1, misc=KERNEL)
    for moment, address in enumerate([text + 0x2010, text + 0x3010, module + 0x5010], 1):
        capture.sample(moment, address, mode=KERNEL)
    profile = Profile(capture.save())
    assert [(profile.text(mapping, 5), first(mapping, 2), first(mapping, 4)) for mapping in profile.mappings.values()
            ] == [("[kernel.kallsyms]_text", text, text), ("/lib/modules/xfs.ko", module, 0)]


def test_period_and_time():
    capture = Capture("<", Event("cpu-clock", type=1, period=250000))
    capture.sample(1, period=250000)
    os.utime(capture.save(), (86400, 86400))
    profile = Profile("capture.data")
    kind = proto(profile.fields[11][0])
    assert (profile.text(kind, 1), profile.text(kind, 2)) == ("cpu-clock", "nanoseconds")
    assert (profile.fields[12], profile.fields[9]) == ([250000], [86400 * 10**9])


def test_names_and_labels():
    profile = Profile(AWKWARD, "--label", "host=web1")
    assert [profile.labels(sample) for sample in profile.samples] == [
        {"comm": name, "host": "web1"} for name in AWKWARD_NAMES]
    assert [packed(sample[2][0]) for sample in profile.samples] == [[AWKWARD_PERIOD]] * 8


INLINED = """static inline __attribute__((always_inline)) void inner(void)
{ __asm__ volatile(".globl spot\\nspot: nop"); }
int main(void) { inner(); return 0; }
"""


def test_inlined_functions_are_lines_of_one_location():
    program = compile_program("app", INLINED, "-g", "-O0", "-pie", "-fPIE")
    spot = int(next(line for line in tool("nm", program).splitlines() if line.endswith(" spot")).split()[0], 16)
    tool("objcopy", "--strip-symbol=spot", program)
    capture = Capture(arch=tool("uname", "-m").strip())
    capture.mmap("/app", 0x400000, 0x100000)
    capture.sample(1, 0x400000 + spot)
    profile = Profile(capture.save(), "--symfs", ".", "--inline", "--srcline")
    assert [profile.lines(location) for location in profile.stack(profile.samples[0])] == [
        [("inner", "app.c", 2), ("main", "app.c", 3)]]

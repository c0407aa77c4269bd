from support import capture as c
from support.capture import Capture, Event
from support.commands import samples

KERNEL_START = 0xffffffff81000000


def places(capture):
    return [(s.get("dso"), s.get("offset")) for s in samples(capture.save(), "--fields", "dso,offset")]


def test_a_new_mapping_cuts_an_old_one(order):
    capture = Capture(order)
    capture.mmap("/lib/old.so", 0x1000, 0x5000, offset=0x100000)
    capture.mmap("/lib/new.so", 0x2000, 0x1000, time=1)
    for time, ip in enumerate((0x1fff, 0x2000, 0x3000, 0x6000), 2):
        capture.sample(time, ip)
    assert places(capture) == [("old.so", "0x100fff"), ("new.so", "0x0"), ("old.so", "0x102000"), (None, None)]


def test_threads_share_mappings_and_processes_copy_them():
    capture = Capture()
    capture.mmap("/a", 0x1000, 0x1000)
    capture.fork(1, parent=1, tid=2, time=1)
    capture.fork(3, parent=1, time=2)
    capture.mmap("/b", 0x1000, 0x1000, time=3)
    capture.sample(4, pid=1, tid=2)
    capture.sample(5, pid=3)
    assert [dso for dso, _ in places(capture)] == ["b", "a"]


def test_a_fork_that_perf_made_up_copies_nothing():
    capture = Capture()
    capture.mmap("/a", 0x1000, 0x1000)
    capture.fork(3, parent=1, misc=1 << 13)
    capture.sample(5, pid=3)
    assert places(capture) == [(None, None)]


def test_the_old_program_lasts_until_the_exec_is_over():
    capture = Capture("<", Event(sample_type=c.BASIC | c.CALLCHAIN))
    capture.mmap("/old", 0x1000, 0x1000)
    capture.comm("new", time=1, is_exec=True)
    capture.mmap("/new", 0x9000, 0x1000, time=2)
    capture.sample(3, KERNEL_START, mode=c.KERNEL, rest=capture.callchain(c.CONTEXT_USER, 0x1000))
    capture.sample(4, 0x9000, rest=capture.callchain(c.CONTEXT_USER, 0x9000, 0x1000))
    assert [[frame.get("dso") for frame in s["callchain"]] for s in samples(capture.save())] == [
        ["old"], ["new", None]]


def test_names_are_inherited_and_outlive_the_thread():
    capture = Capture()
    capture.comm("parent")
    capture.comm("earlier", pid=2)
    capture.fork(2, parent=1, time=1)
    capture.kernel_record(4, capture.pack("iiiiQ", 2, 1, 2, 1, 2), time=2)
    for time, pid in enumerate((2, 0, 99), 3):
        capture.sample(time, pid=pid)
    assert [sample["comm"] for sample in samples(capture.save())] == ["parent", "swapper", ":99"]


def test_each_mode_has_its_own_mappings():
    capture = Capture()
    capture.mmap("[kernel.kallsyms]_text", 0x1000, 0x1000, 0x1000, pid=-1, misc=c.KERNEL)
    capture.mmap("[guest.kernel.kallsyms]_text", 0x1000, 0x1000, 0x1000, pid=0, misc=c.GUEST_KERNEL)
    capture.mmap("/program", 0x1000, 0x1000)
    for mode in range(6):
        capture.sample(mode + 1, mode=mode)
    assert [(s["cpumode"], s.get("dso")) for s in samples(capture.save())] == [
        ("unknown", None), ("kernel", "[kernel.kallsyms]"), ("user", "program"), ("hypervisor", None),
        ("guest_kernel", "[guest.kernel.kallsyms]"), ("guest_user", None)]


def test_modules_inside_an_old_kernel_map_that_covers_everything():
    capture = Capture()
    capture.mmap("/lib/modules/snd-hda.ko.xz", KERNEL_START + 0x9000, 0x1000, pid=-1, misc=c.KERNEL)
    capture.mmap("[kernel.kallsyms]_text", 0, 0, KERNEL_START, pid=-1, misc=c.KERNEL)
    capture.sample(1, KERNEL_START + 0x9010, mode=c.KERNEL)
    capture.sample(2, KERNEL_START + 0x10, mode=c.KERNEL)
    assert [dso for dso, _ in places(capture)] == ["[snd_hda]", "[kernel.kallsyms]"]

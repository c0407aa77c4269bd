"""Writes hardware-trace captures (CoreSight ETMv4, Intel PT, Arm SPE) whose contents are known.

Small programs are generated, built and run one instruction at a time. What ran is encoded as
the hardware would and wrapped as `perf record` would; NAME.truth.json is counted from the run.
Time, scheduling and memory levels are invented. Needs x86-64 Linux, gcc, objdump, their
aarch64-linux-gnu- versions and qemu-aarch64.

Keys of a truth file, given in total, under "functions", and both again under "pids":
  instructions, taken_branches  system calls and interrupts are not branches here
  entries, calls                entries also has tail calls and the program's start
  system_calls, interrupts      each one stops the trace, which covers user space only
  cycles                        exact: instructions * cycles_per_instruction
  packet_cycles                 every cycle count charged whole to the instruction it comes with
  lost_instructions             ran during an overflow, and are in no other count
  records, latency              SPE; also per operation and per data source ("levels")
"""
import argparse
import functools
import random
from pathlib import Path
from typing import Any, Callable

from traces.container import (ADDR, CPU_COUNT, Capture, DATA_SRC, Event, ON_EXEC, PHYS_ADDR, PMU_TYPE, TRACKING,
                              WEIGHT, words)
from traces.etm import Etm, shared_sink
from traces.pt import Pt
from traces.schedule import Slice, TICK, TIME_ZERO, Truth, schedule
from traces.spe import LEVELS, Spe
from traces.workload import HOME, build_and_run

Made = tuple[Capture, Truth, Callable[[int], dict[Slice, bytes]]]
ETM_OPTIONS = 1 << 12 | 1 << 14 | 1 << 28 | 1 << 29  # cycacc, contextid, timestamp, retstack in attr.config
ETM_TRCCONFIGR = 1 << 4 | 1 << 6 | 1 << 11 | 1 << 12  # the same four in the register


def etm_info(version: int, trcconfigr: int, trace_ids: dict[int, int]) -> bytes:
    info = words(3, version, PMU_TYPE << 32 | len(trace_ids), 0)
    for cpu, trace_id in trace_ids.items():
        registers = [trcconfigr, trace_id, 0x28000EA1, 0x4100F422, 0x20001088, 0, 0xCC]
        registers += [1] * (version == 2)  # the timestamps are usable
        info += words(0x4040404040404040, cpu, *[len(registers)] * (version > 0), *registers)
    return info


def etm_thread(slices: list[Slice], _: random.Random) -> Made:
    truth, trace_ids = Truth(timed=False), {cpu: 0x10 + 2 * cpu for cpu in range(CPU_COUNT)}
    streams = [Etm(piece, truth) for piece in slices]
    events = [Event("cs_etm//u", ON_EXEC, PMU_TYPE, 0), Event("dummy:u", TRACKING + " context_switch")]
    fragments = shared_sink(streams, trace_ids, 0)
    capture = Capture("aarch64", "6.1.0", events, etm_info(1, 0, trace_ids), slices, per_cpu=False)
    return capture, truth, lambda _: fragments


def etm_cpus(version: int, trcconfigr: int, slices: list[Slice], _: random.Random) -> Made:
    # Not the ids that follow from the CPU number: a version 2 header has those, and they must be overridden.
    truth, trace_ids = Truth(timed=True), {0: 0x02, 2: 0x04}
    streams = [Etm(piece, truth) for piece in slices]
    name = "cs_etm/cycacc,contextid,timestamp,retstack" + f",cc_threshold={Etm.THRESHOLD}" * (version > 0) + "/u"
    events = [Event(name, ON_EXEC, PMU_TYPE, ETM_OPTIONS, config3=Etm.THRESHOLD),
              Event("dummy:u", TRACKING + " context_switch")]
    info = etm_info(version, trcconfigr, {cpu: 0x10 + 2 * cpu for cpu in trace_ids} if version else trace_ids)
    capture = Capture("aarch64", "6.12.0" if version else "4.12.0", events, info, slices, per_cpu=True,
                      every_cpu=version > 0, hardware_ids=trace_ids if version else None)
    return capture, truth, functools.partial(shared_sink, streams, trace_ids)


def pt(per_cpu: bool, slices: list[Slice], _: random.Random) -> Made:
    truth, cyc, mtc, tsc, no_compression, branches = Truth(timed=per_cpu), 1 << 1, 1 << 9, 1 << 10, 1 << 11, 1 << 13
    streams = [Pt(piece, truth, overflow=per_cpu and n == 3) for n, piece in enumerate(slices)]
    name, timing = ("cyc", cyc | mtc | tsc | Pt.MTC_SHIFT << 14) if per_cpu else ("tsc=0,mtc=0", 0)
    events = [Event(f"intel_pt/{name},psb_period=0/u", ON_EXEC, PMU_TYPE, 1 | branches | timing),
              Event("dummy:u", TRACKING)]
    events += [Event("dummy:u", "context_switch")] * per_cpu
    info = words(1, PMU_TYPE, 31, 1 << 30, TIME_ZERO, 1, tsc, no_compression, 3 * per_cpu, 0, per_cpu,
                 mtc, 15 << 14, 2 * TICK, 2, cyc, Pt.RATIO, 0, 0)
    capture = Capture("x86_64", "6.1.0", events, info, slices, per_cpu)
    return capture, truth, lambda delay: {s.piece: s.delayed(delay) for s in streams}


def spe(slices: list[Slice], rng: random.Random) -> Made:
    truth = Truth(timed=False)
    truth.notes["perf_labels"] = {name: {"level": level.label, "snoop": level.snoop} for name, level in LEVELS.items()}
    truth.notes["perf_labels"]["stores"] = {"level": "N/A", "snoop": "N/A"}
    streams = [Spe(piece, truth, rng) for piece in slices]
    name = "arm_spe_0/ts_enable=1,pa_enable=1,branch_filter=1,load_filter=1,store_filter=1/u"
    events = [Event(name, ON_EXEC, PMU_TYPE, 3 | 7 << 32, ADDR | WEIGHT | DATA_SRC | PHYS_ADDR, Spe.INTERVAL),
              Event("dummy:u", TRACKING + " mmap_data context_switch", sample_type=ADDR | DATA_SRC)]
    capture = Capture("aarch64", "6.1.0", events, words(4, PMU_TYPE, 0), slices, per_cpu=True)
    return capture, truth, lambda delay: {s.piece: s.delayed(delay) for s in streams}


# The CPUs that each process visits, in order.
ONE_THREAD = {"alpha": (1, 3, 0)}
APART = {"alpha": (0, 2, 0, 0, 2), "beta": (2, 0, 0, 2, 2)}
SAME_ADDRESS = {"alpha": APART["alpha"], "gamma": APART["beta"]}
CAPTURES: dict[str, tuple[str, dict[str, Any], Callable[[list[Slice], random.Random], Made]]] = {
    "etm-thread": ("aarch64", ONE_THREAD, etm_thread),
    "etm-cpus": ("aarch64", APART, functools.partial(etm_cpus, 2, ETM_TRCCONFIGR)),
    "etm-cpus-old": ("aarch64", APART, functools.partial(etm_cpus, 0, ETM_OPTIONS)),
    "etm-cpus-repaired": ("aarch64", APART, functools.partial(etm_cpus, 0, ETM_TRCCONFIGR)),
    # Valid, but OpenCSD 1.3.3 (and so perf) goes astray unless each trace id has a decode tree of its own.
    "etm-cpus-same-address": ("aarch64", SAME_ADDRESS, functools.partial(etm_cpus, 2, ETM_TRCCONFIGR)),
    "pt-thread": ("x86_64", ONE_THREAD, functools.partial(pt, False)),
    "pt-cpus": ("x86_64", SAME_ADDRESS, functools.partial(pt, True)),
    "spe": ("aarch64", SAME_ADDRESS, spe),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("outdir", type=Path)
    parser.add_argument("--seed", type=int, default=1, metavar="N")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="replay the run N times, for benchmarks")
    parser.add_argument("--only", action="append", choices=CAPTURES, help="write just this capture (may be repeated)")
    args = parser.parse_args()
    if args.repeat < 1:
        parser.error("--repeat must be at least 1")
    programs = args.outdir.resolve() / f"symfs{HOME}"
    programs.mkdir(parents=True, exist_ok=True)
    process = functools.cache(lambda arch, name: build_and_run(programs, arch, name, args.seed))
    for name in args.only or CAPTURES:
        arch, routes, make = CAPTURES[name]
        rng = random.Random(args.seed)
        capture, truth, fragments = make(schedule(rng, {process(arch, p): route for p, route in routes.items()}), rng)
        capture.play(args.repeat, fragments)
        capture.save(args.outdir / f"{name}.data")
        truth.notes["programs"] = {str(p.pid): {"path": f"{HOME}/{p.name}", "build_id": p.build_id.hex()}
                                   for p in capture.processes}
        (args.outdir / f"{name}.truth.json").write_text(truth.json(args.repeat))


if __name__ == "__main__":
    main()

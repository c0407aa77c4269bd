"""Captures from real Arm kernels, and signal frames from five architectures."""
import gzip

import pytest

from support.commands import TESTDATA, pdconv, samples, symbol_options

# From the head of testdata/frames.c. The C library is not bundled, and a dump cannot be followed through it.
FRAMES_CHAINS = {
    "leaf_plain": ["leaf_plain", "inner", "outer", "via_plain", "main"],
    "leaf_libc": ["leaf_libc", "compare", "via_libc", "main"],
    "leaf_signal": ["leaf_signal", "on_signal", "via_signal", "main"],
    "leaf_alloca": ["leaf_alloca", "via_alloca", "main"],
}
FRAMES_CAPTURES = ["arm64/callgraph", "arm64/callgraph-pac", "arm64/dwarf", "armhf/dwarf", "armhf/dwarf-exidx"]


def arguments(name):
    return TESTDATA / f"{name}.data.gz", *symbol_options(name.split("/")[0])


def own_functions(sample):
    return [frame.get("symbol") for frame in sample["callchain"] if frame.get("dso") == sample["dso"]]


@pytest.mark.parametrize("name", FRAMES_CAPTURES)
def test_each_leaf_has_its_one_chain(name):
    found = {tuple(own_functions(s)) for s in samples(*arguments(name)) if s.get("symbol") in FRAMES_CHAINS}
    if "callgraph" in name:
        assert found == {(*chain, "_start") for chain in FRAMES_CHAINS.values()}
    else:
        assert found == {tuple(chain[:2] if leaf in ("leaf_libc", "leaf_signal") else chain)
                         for leaf, chain in FRAMES_CHAINS.items()}


@pytest.mark.parametrize("name", FRAMES_CAPTURES + ["arm64/cycles"])
def test_embedded_copy_has_the_same_frames_without_any_file(name):
    pdconv(*arguments(name), "--embed-symbols", "-o", "copy.data")
    assert samples("copy.data", "--fields", "callchain") == samples(*arguments(name), "--fields", "callchain")


def native_script(name):
    return gzip.decompress((TESTDATA / f"{name}.script.txt.gz").read_bytes()).decode()


@pytest.mark.parametrize("name", ["arm64/callgraph", "arm64/dwarf", "arm64/cycles"])
def test_arm64_samples_are_those_that_its_own_perf_printed(name):
    blocks = [block.split("\n") for block in native_script(name).strip("\n").split("\n\n")]
    for sample, (head, *frames) in zip(samples(*arguments(name)), blocks, strict=True):
        assert head.split()[:3] == [sample["comm"], str(sample["tid"]), f"{sample['timestamp'] // 1000 / 1e6:.6f}:"]
        in_kernel = [line.split()[:2] for line in frames if line.endswith("([kernel.kallsyms])")]
        assert [[f["ip"][2:], f["symbol"]] for f in sample["callchain"][:len(in_kernel)]] == in_kernel


def test_armhf_samples_are_those_that_its_own_perf_printed():
    for sample, line in zip(samples(*arguments("armhf/plain")), native_script("armhf/plain").splitlines(), strict=True):
        comm, tid, _, _, ip, symbol, dso = line.split()
        assert (sample["comm"], str(sample["tid"]), sample["ip"]) == (comm, tid, "0x" + ip)
        if dso in ("(/opt/demo/workload)", "([kernel.kallsyms])"):
            assert sample.get("symbol", "[unknown]") == symbol


@pytest.mark.parametrize("machine", ["ppc32", "ppc64"])
def test_powerpc_chains_have_each_caller_once(machine):
    found = samples(TESTDATA / machine / "callgraph.data", *symbol_options(machine))
    assert {tuple(own_functions(s)[:2]) for s in found if s.get("symbol", "").startswith("hot_")} == {
        ("hot_checksum", "stage_parse"), ("hot_multiply", "stage_solve"), ("hot_shuffle", "stage_render")}
    for sample in found:
        if sample.get("dso") == "workload":
            assert len(set(own_functions(sample))) == len(own_functions(sample))


@pytest.mark.parametrize("machine", ["arm64", "armhf", "ppc64le", "riscv64", "s390x"])
def test_signal_frames_without_the_vdso(machine):
    folder = TESTDATA / "signals" / machine
    found = samples(folder / "signals.data.gz", "--symfs", folder)
    assert {tuple(own_functions(s)) for s in found if s.get("symbol") == "spin"} == {
        ("spin", "on_plain", "system_call", "send_plain", "start"),
        ("spin", "on_info", "system_call", "send_info", "start")}

# Benchmarks, and not timed tests. See docs/performance.md.

BENCH_DIR ?= $(BUILD)/bench
BENCH_RUNS ?= 9
FIRST_RELEASE := d9ec2d1
# The build that 'make bench-paths' races.
BENCH_EARLIER ?= $(BUILD)/first-release/build/pdconv
BENCH = PYTHONPATH=$(abspath tests) python3 -B -m

.PHONY: bench bench-perf bench-paths bench-growth bench-instructions bench-stages bench-workloads

bench:
	$(MAKE) bench-perf
	$(MAKE) bench-paths
	$(MAKE) bench-traces

bench-workloads: $(BUILD)/pdconv
	@.ci/install-packages linux-perf time
	tests/bench/record-workloads $(BENCH_DIR)

bench-perf: bench-workloads
	$(MAKE) BUILD=$(BUILD)/minimal MINIMAL=1 $(BUILD)/minimal/pdconv
	$(BENCH) bench.bench $(BUILD)/pdconv $(BUILD)/minimal/pdconv $(BENCH_DIR) $(BENCH_RUNS)

$(BUILD)/first-release/build/pdconv:
	mkdir -p $(BUILD)/first-release
	git archive $(FIRST_RELEASE) | tar -x -C $(BUILD)/first-release
	$(MAKE) -C $(BUILD)/first-release BUILD=build deps build/pdconv

bench-paths: $(BENCH_EARLIER) $(BUILD)/pdconv
	$(MAKE) bench-workloads
	$(BENCH) bench.paths $(BUILD)/pdconv $(BENCH_EARLIER) $(BENCH_DIR) $(BENCH_RUNS)

# After 'make bench-paths', which makes its inputs.
bench-stages: $(BUILD)/pdconv
	$(BENCH) bench.stages $(BUILD)/pdconv $(BENCH_DIR)

bench-growth: bench-workloads
	$(BENCH) bench.paths $(BUILD)/pdconv growth $(BENCH_DIR) 3

bench-instructions: bench-workloads
	@.ci/install-packages valgrind
	$(BENCH) bench.instructions $(BUILD)/pdconv $(BENCH_DIR)

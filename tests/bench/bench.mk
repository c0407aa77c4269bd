# A benchmark beside perf, not a timed test. See docs/performance.md.

BENCH_DIR ?= $(BUILD)/bench
BENCH_RUNS ?= 9
# BENCH_EARLIER=PATH also races another build of pdconv.

.PHONY: bench

bench: $(BUILD)/pdconv
	@.ci/install-packages linux-perf time
	tests/bench/record-workloads $(BENCH_DIR)
	$(MAKE) BUILD=$(BUILD)/minimal MINIMAL=1 $(BUILD)/minimal/pdconv
	python3 tests/bench/bench.py $< $(BUILD)/minimal/pdconv $(BENCH_DIR) $(BENCH_RUNS) $(BENCH_EARLIER)
	$(MAKE) bench-traces

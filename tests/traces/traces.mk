# These generate hardware traces, which takes an x86-64 host. See docs/testing.md.

TRACE_PACKAGES := gcc-aarch64-linux-gnu qemu-user
TRACE_SEEDS ?= 2 3 4

.PHONY: test-traces bench-traces

test-traces: $(BUILD)/pdconv
	@.ci/install-packages $(TRACE_PACKAGES)
	for seed in $(TRACE_SEEDS); do \
		PYTHONPATH=tests python3 -B -m traces.make_captures $(BUILD)/traces/$$seed --seed $$seed && \
		gzip -f $(BUILD)/traces/$$seed/*.data $(BUILD)/traces/$$seed/*.json && \
		PDCONV=$(abspath $<) PDCONV_TRACES=$(abspath $(BUILD))/traces/$$seed \
			$(PYTEST) -q -p no:cacheprovider tests/convert/resolve/itrace || exit 1; \
	done

bench-traces: $(BUILD)/pdconv
	@.ci/install-packages linux-perf time $(TRACE_PACKAGES)
	$(BENCH) bench.traces $< $(BENCH_DIR) $(BENCH_RUNS)

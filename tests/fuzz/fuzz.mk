# make -j2 fuzz [FUZZ_SECONDS=600], or one of them, such as make fuzz-pipe.
# What a fuzzer finds is left in $(BUILD)/fuzz/PARSER/, beside its log and corpus.

FUZZ_SECONDS ?= 600
FUZZED := file pipe compressed tracing coresight embedded records baseline kallsyms

.PHONY: fuzz fuzzer

fuzz: $(FUZZED:%=fuzz-%)

fuzzer: $(BUILD)/pdconv
	@.ci/install-packages clang libclang-rt-dev
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g -fsanitize=fuzzer-no-link $(SANITIZERS)' \
		$(BUILD)/fuzz/fuzzer

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/fuzz.o $(filter-out %/main.o,$(CLI_OBJECTS)) $(CORE_OBJECTS)
	@$(LINK) -fsanitize=fuzzer $^ $(LIBRARIES) $(LDLIBS) -o $@

fuzz-%: fuzzer
	tests/fuzz/run $(BUILD) $* $(FUZZ_SECONDS)

# make -j2 fuzz [FUZZ_SECONDS=600], or one of them, such as make fuzz-pipe.
# What a fuzzer finds is left in $(BUILD)/fuzz/PARSER/, beside its log and corpus.

FUZZ_SECONDS ?= 600
FUZZED := file pipe compressed tracing coresight exidx embedded records baseline kallsyms \
	jitdump apk go spe etm pt

.PHONY: fuzz fuzzer

fuzz: $(FUZZED:%=fuzz-%)

fuzzer: $(BUILD)/pdconv
	@.ci/install-packages clang libclang-rt-dev
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang FUZZING=1 \
		CFLAGS='-O2 -g -fsanitize=fuzzer-no-link $(SANITIZERS)' $(BUILD)/fuzz/fuzzer

# Tracing comparisons is slow, and pays only where the input must hit a certain number.
ifdef FUZZING
COMPARING := $(addprefix $(BUILD)/,arch/coresight.o readers/perf/intake.o readers/perf/features.o \
	readers/perf/file.o format/layout/user_records.o readers/symbols/stored/% \
	readers/symbols/jit/% readers/symbols/go_symbols.o)
$(filter-out $(COMPARING),$(CORE_OBJECTS) $(CLI_OBJECTS)): \
	private COMPILE += -fno-sanitize-coverage=trace-cmp
endif

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/fuzz.o $(BUILD)/tests/fuzz/arm_frames.o \
		$(filter-out %/main.o,$(CLI_OBJECTS)) $(CORE_OBJECTS)
	@$(LINK) -fsanitize=fuzzer $^ $(LIBRARIES) $(LDLIBS) -o $@

fuzz-%: fuzzer
	tests/fuzz/run $(BUILD) $* $(FUZZ_SECONDS)

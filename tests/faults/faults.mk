.PHONY: test-faults test-damage

# 'make test' tries a sample of these; here every allocation, write and offset is tried.
test-faults: $(BUILD)/pdconv
	PDCONV=$(abspath $<) PDCONV_THOROUGH=1 $(PYTEST) -q -n auto -p no:cacheprovider \
		tests/faults/test_failures.py tests/faults/test_cuts.py

# 3,000 seeded damaged copies of the captures in CORPUS, through every command.
CORPUS ?= testdata
test-damage: $(BUILD)/pdconv
	PDCONV=$(abspath $<) PDCONV_THOROUGH=1 PDCONV_CORPUS=$(abspath $(CORPUS)) \
		PDCONV_CAPTURES=$(abspath $(CORPUS)) $(PYTEST) -q -n auto -p no:cacheprovider \
		tests/faults/test_mutations.py tests/readers/test_hidden_damage.py

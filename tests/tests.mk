# Unit tests are tests/**/NAME_test.c (cmocka); end-to-end tests are tests/**/test_NAME.py (pytest).

PACKAGES += libcmocka-dev python3-pytest python3-pytest-xdist g++ zstd time
OPTIONAL_PACKAGES += $(if $(shell grep -is ubuntu /etc/os-release),linux-tools-$(shell uname -r),linux-perf)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(shell find tests -name '*_test.c')))
TESTS ?= tests
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: test test-unit test-commands test-minimal test-clang test-threads test-sanitized coverage

test: test-unit test-commands

$(BUILD)/tests/%_test: $(BUILD)/tests/%_test.o $(CORE_OBJECTS)
	@echo "  LINK $@"
	@$(LINK) $^ $(LIBRARIES) -lcmocka $(LDLIBS) -o $@

test-unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit 1; done

test-commands: $(BUILD)/pdconv | test-unit
	PDCONV=$(abspath $(BUILD)/pdconv) $(PYTEST) -q -n auto -p no:cacheprovider $(TESTS) $(PYTEST_FLAGS)

test-minimal:
	$(MAKE) BUILD=$(BUILD)/bare CFLAGS='-O0 -Werror' MINIMAL=1 $(BUILD)/bare/pdconv
	test "$$($(BUILD)/bare/pdconv testdata/made/awkward-names.data -q | wc -l)" = 8
	PDCONV=$(abspath $(BUILD)/bare/pdconv) $(PYTEST) -q -p no:cacheprovider tests/convert/test_scale.py -k small_board

test-clang:
	@.ci/install-packages clang
	$(MAKE) BUILD=$(BUILD)/clang CC=clang CFLAGS='-O2 -Werror' test

test-threads:
	PDCONV_SANITIZED=1 $(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g1 -fsanitize=thread -Wno-tsan' test-commands \
		UNIT_TESTS= TESTS=tests/convert/test_threads.py

coverage:
	@.ci/install-packages gcovr
	PDCONV_SANITIZED=1 $(MAKE) BUILD=$(BUILD)/coverage CFLAGS='-O0 --coverage' test \
		PYTEST_FLAGS='-k "not full_disk and not failed_write"' # their size limits hit gcov too
	gcovr $(BUILD)/coverage --exclude tests --gcov-ignore-parse-errors --print-summary \
		--output $(BUILD)/coverage/files.txt

test-sanitized: export LSAN_OPTIONS = suppressions=$(abspath tests/opencsd.supp):print_suppressions=0
test-sanitized:
	PDCONV_SANITIZED=1 $(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g1 -Werror $(SANITIZERS)' test

# Unit tests are tests/**/NAME_test.c (cmocka); end-to-end tests are tests/**/test_NAME.py (pytest).

PACKAGES += libcmocka-dev python3-pytest python3-pytest-xdist g++ zstd time
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(shell find tests -name '*_test.c')))
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: test test-unit test-commands test-strict test-sanitized

test: test-unit test-commands

$(BUILD)/tests/%_test: $(BUILD)/tests/%_test.o $(CORE_OBJECTS)
	@echo "  LINK $@"
	@$(LINK) $^ $(LIBRARIES) -lcmocka $(LDLIBS) -o $@

test-unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit 1; done

test-commands: $(BUILD)/pdconv | test-unit
	PDCONV=$(abspath $<) $(PYTEST) -q -n auto -p no:cacheprovider tests $(PYTEST_FLAGS)

test-strict:
	$(MAKE) BUILD=$(BUILD)/strict CFLAGS='-O2 -Werror' all
	$(MAKE) BUILD=$(BUILD)/strict-minimal CFLAGS='-O2 -Werror' MINIMAL=1 all

test-sanitized:
	PDCONV_SANITIZED=1 $(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g -Werror $(SANITIZERS)' test

-include $(UNIT_TESTS:=.d)

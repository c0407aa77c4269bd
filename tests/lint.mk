LINT_PACKAGES += clang-format clang-tidy flake8 mypy shellcheck
C_FILES := $(sort $(shell find $(LAYERS) tests docs -name '*.[ch]' -o -name '*.cc'))
SHELL_FILES = $(shell grep -rlE '^#(!/bin/(ba)?sh| shellcheck shell)' .ci $(LAYERS) tests)
TYPED_PYTHON = $(shell find $(LAYERS) tests -name '*.py' ! -name 'test_*' ! -name conftest.py)

.PHONY: lint lint-deps lint-quick tidy reformat

lint-deps:
	@.ci/install-packages $(LINT_PACKAGES)

lint: lint-quick tidy

lint-quick: | $(AFTER_DEPS)
	.ci/check-layers
	@echo clang-format; clang-format --dry-run -Werror $(C_FILES)
	@echo shellcheck; shellcheck $(SHELL_FILES)
	flake8 .
	@echo mypy; MYPYPATH=tests mypy --strict --cache-dir $(BUILD)/mypy --explicit-package-bases $(TYPED_PYTHON)

tidy: $(patsubst %.c,$(BUILD)/%.tidy,$(filter %.c,$(C_FILES)))

# The example includes the header as it is installed.
$(BUILD)/docs/example.o $(BUILD)/docs/example.tidy: private DEFINES += -Iconvert

# How far the analyzer follows each function. Its own default, 225000, takes four times as long.
TIDY_NODES ?= 50000

# After the object, so that it runs again when a header changes and finds generated ones.
$(BUILD)/%.tidy: %.c $(BUILD)/%.o .clang-tidy
	@echo "  TIDY $<"
	@clang-tidy --quiet $< -- $(PD_CPPFLAGS) $(WARNINGS) \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES) > $@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

reformat:
	@clang-format -i $(C_FILES) && clang-format -i $(C_FILES) # it can take two passes to settle

# make test-runtimes records Node, Python, Java and Go for real. They are large and slow, so make
# test leaves them. RUNTIME_TOOLS is where Python 3.13 and a recent Go are, or get installed.

RUNTIME_TOOLS ?= $(abspath $(BUILD))/runtimes
override PYTEST_FLAGS += --ignore=tests/runtimes

.PHONY: test-runtimes

test-runtimes: $(BUILD)/pdconv
	@.ci/install-packages nodejs default-jdk-headless golang-go
	@test -x $(RUNTIME_TOOLS)/bin/python || \
		micromamba create --quiet --yes -p $(RUNTIME_TOOLS) -c conda-forge python=3.13 go-nocgo || \
		echo "Cannot install conda-forge's Python and Go with micromamba; their tests will be skipped"
	PDCONV=$(abspath $<) RUNTIME_TOOLS=$(RUNTIME_TOOLS) $(PYTEST) -q -rs -p no:cacheprovider tests/runtimes

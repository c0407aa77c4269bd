# How often diff is wrong, measured rather than tested. See docs/regressions.md.

# The one that python3-pytest is for.
PYTHON ?= /usr/bin/python3

.PHONY: diff-simulated diff-edited diff-real

diff-simulated diff-edited diff-real: diff-%: $(BUILD)/pdconv
	@mkdir -p $(BUILD)/$@
	cd $(BUILD)/$@ && PDCONV=$(abspath $<) PYTHONPATH=$(abspath tests) \
		$(PYTHON) -B -m regressions.measure $*

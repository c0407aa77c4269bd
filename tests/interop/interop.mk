# make test-interop opens each output in its real consumer. They are large, so make test leaves them.

INTEROP_PACKAGES += libreoffice-calc golang-go python3-pandas python3-openpyxl jq \
	libdevel-nytprof-perl chromium chromium-driver firefox-esr python3-selenium
INTEROP_TOOLS := $(abspath $(BUILD))/interop
override PYTEST_FLAGS += --ignore=tests/interop

.PHONY: test-interop

# Debian has flamegraph.pl inside Devel::NYTProf, and neither DuckDB nor Firefox's driver.
test-interop: $(BUILD)/pdconv
	@for package in $(INTEROP_PACKAGES); do \
		.ci/install-packages $$package || echo "Cannot install $$package; its tests will be skipped"; \
	done
	@command -v duckdb >/dev/null || test -x $(INTEROP_TOOLS)/bin/duckdb || \
		micromamba create --quiet --yes -p $(INTEROP_TOOLS) -c conda-forge duckdb-cli || \
		echo "Cannot install conda-forge's duckdb-cli with micromamba; its tests will be skipped"
	@command -v geckodriver >/dev/null || test -x $(INTEROP_TOOLS)-gecko/bin/geckodriver || \
		micromamba create --quiet --yes -p $(INTEROP_TOOLS)-gecko -c conda-forge geckodriver || \
		echo "Cannot install conda-forge's geckodriver with micromamba; its tests will be skipped"
	PDCONV=$(abspath $<) \
		PATH="$$PATH:$(INTEROP_TOOLS)-gecko/bin:$(INTEROP_TOOLS)/bin:/usr/share/perl5/Devel/NYTProf" \
		$(PYTEST) -q -rs -p no:cacheprovider tests/interop --ignore=tests/interop/engines
	$(MAKE) test-engines

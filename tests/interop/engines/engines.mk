# make test-engines, a part of test-interop: Parquet and the recipes in pyarrow, DuckDB, pandas and
# Spark. Debian lacks most of them, so these tests run in a Python from conda-forge.

ENGINES ?= $(abspath $(BUILD))/interop-engines
ENGINE_PACKAGES := pytest pyarrow pandas python-duckdb duckdb-cli pyspark openjdk=17

.PHONY: test-engines

test-engines: $(BUILD)/pdconv
	@test -x $(ENGINES)/bin/pytest || \
		micromamba create --quiet --yes -p $(ENGINES) -c conda-forge $(ENGINE_PACKAGES) || \
		echo "Cannot install $(ENGINE_PACKAGES) with micromamba; their tests will be skipped"
	export PATH="$(ENGINES)/bin:$$PATH:/usr/share/perl5/Devel/NYTProf"; \
	PDCONV=$(abspath $<) PDCONV_CORPUS=$(abspath $(CORPUS)) \
		$$(test -x $(ENGINES)/bin/pytest && echo pytest || echo $(PYTEST)) \
		-q -rs -p no:cacheprovider tests/interop/engines $(ENGINE_FLAGS)

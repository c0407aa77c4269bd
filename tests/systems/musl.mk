# make test-musl: the minimal build and its tests with musl. Needs Debian, from whose source
# packages the libraries are built below $(MUSL), once.

MUSL := $(abspath $(BUILD))/musl
MUSL_LIBRARIES := zlib libzstd json-c libcsv libunistring elfutils cmocka
# These preload libraries that stand in for parts of glibc.
GLIBC_TESTS := tests/faults/test_failures.py::test_failures \
	tests/readers/live/test_record.py::test_a_module_stops_where_the_next_begins

.PHONY: test-musl

$(MUSL)/fetched:
	@.ci/install-packages musl-tools linux-libc-dev dpkg-dev cmake m4 pkg-config
	tests/systems/fetch-sources $(MUSL)/sources $(MUSL_LIBRARIES)
	@mkdir -p $(MUSL)/include
	ln -sf /usr/include/linux /usr/include/asm-generic /usr/include/$$(gcc -dumpmachine)/asm $(MUSL)/include
	@touch $@

# Without our flags, which would hand our variables down to the library's own Makefile.
$(MUSL)/%.built: $(MUSL)/fetched
	@echo "  MUSL $*"
	@MAKEFLAGS= tests/systems/build-with-musl $(MUSL)/sources/$* $(MUSL) > $(MUSL)/$*.log 2>&1 || \
		{ tail $(MUSL)/$*.log; exit 1; }
	@touch $@

$(MUSL)/elfutils.built: $(MUSL)/zlib.built

test-musl: $(MUSL_LIBRARIES:%=$(MUSL)/%.built)
	$(MAKE) BUILD=$(MUSL)/build MINIMAL=1 CC=musl-gcc CFLAGS='$(CFLAGS) -Werror' \
		CPPFLAGS='-isystem $(MUSL)/include' LDFLAGS='-L$(MUSL)/lib -Wl,-rpath,$(MUSL)/lib' \
		PYTEST_FLAGS='$(GLIBC_TESTS:%=--deselect %)' all test

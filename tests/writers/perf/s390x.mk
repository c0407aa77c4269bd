# make test-s390x: Debian's s390x perf, under qemu-user, reads our big-endian output.
# It downloads that perf. PDCONV_CAPTURES=DIR tries other captures.

S390X_ROOT ?= $(BUILD)/s390x-perf

$(S390X_ROOT)/usr/bin/perf:
	tests/writers/perf/fetch-s390x-perf $(S390X_ROOT)

.PHONY: test-s390x
test-s390x: $(BUILD)/pdconv $(S390X_ROOT)/usr/bin/perf
	@.ci/install-packages qemu-user-static
	S390X_ROOT=$(abspath $(S390X_ROOT)) PDCONV=$(abspath $<) \
		$(PYTEST) -q -p no:cacheprovider tests/writers/perf/test_read_by_perf.py

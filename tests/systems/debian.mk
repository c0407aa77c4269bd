# make test-debian, or one of them, such as make test-debian-sid: the README's first commands in a
# fresh chroot. Needs root. KEEP_ROOTS=1 uses the last run's chroots again, with what they built.

DEBIAN_SUITES := bookworm trixie sid
DEBIAN_ROOTS ?= $(BUILD)/debian

.PHONY: test-debian debian-tools

# One at a time, since each uses every core.
test-debian:
	for suite in $(DEBIAN_SUITES); do $(MAKE) test-debian-$$suite || exit 1; done

debian-tools:
	@.ci/install-packages debootstrap git rsync

test-debian-%: debian-tools
	$(if $(KEEP_ROOTS),,rm -rf --one-file-system $(DEBIAN_ROOTS)/$*)
	tests/systems/test-in-debian $* $(DEBIAN_ROOTS)/$* CFLAGS='$(CFLAGS) -Werror' COMPLETE=1 \
		TESTS='$(TESTS)'

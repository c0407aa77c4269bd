INSTALL_TEST_PACKAGES := pkg-config python3 zsh

.PHONY: test-install test-packages

# Installs into a scratch prefix, and uses the command, the library and the completion from there.
test-install: all
	@.ci/install-packages $(INSTALL_TEST_PACKAGES)
	tests/package/check-install '$(MAKE) BUILD=$(BUILD)' $(abspath $(BUILD))/installed

# The same from the tarball and a fresh clone, and the command from the .deb.
test-packages: dist deb
	@.ci/install-packages $(INSTALL_TEST_PACKAGES)
	tests/package/check-packages $(abspath $(BUILD)) $(VERSION)

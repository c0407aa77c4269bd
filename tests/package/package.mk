.PHONY: test-install test-packages

# Installs into a scratch prefix, and uses the command, the library and the completion from there.
test-install: all
	@.ci/install-packages pkg-config
	tests/package/check-install '$(MAKE) BUILD=$(BUILD)' $(abspath $(BUILD))/installed

# The same from the tarball and a fresh clone, and the command from the .deb.
test-packages: dist deb
	tests/package/check-packages $(abspath $(BUILD)) $(VERSION)

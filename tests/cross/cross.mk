# Other hosts, under qemu-user. Needs Debian, whose libraries are unpacked below $(BUILD)/cross.
# It has no Zydis or libipt for s390x, so these builds cannot count or trace x86 instructions.

CROSS_HOSTS := s390x armhf
TRIPLET_s390x := s390x-linux-gnu
TRIPLET_armhf := arm-linux-gnueabihf
QEMU_s390x := qemu-s390x-static
QEMU_armhf := qemu-arm-static
LOADER_s390x := ld64.so.1
LOADER_armhf := ld-linux-armhf.so.3
SYSROOT = $(abspath $(BUILD))/cross/$*/root
# Not with qemu's -L, which would also lend the captures those libraries' symbols.
EMULATED = $(QEMU_$*) $(SYSROOT)/lib/$(TRIPLET_$*)/$(LOADER_$*) \
	--library-path $(SYSROOT)/lib/$(TRIPLET_$*):$(SYSROOT)/usr/lib/$(TRIPLET_$*)
# What decodes records needs only libc, and Debian has nothing more for 32-bit PowerPC.
DECODER_SOURCES = tests/cross/decode.c $(wildcard format/layout/*.c) format/model/event.c \
	format/model/data_src.c $(addprefix format/base/,files.c job.c memory.c hash.c list.c names.c slots.c)

.PHONY: test-cross cross-tools test-cross-powerpc

test-cross: $(CROSS_HOSTS:%=test-cross-%) test-cross-powerpc

cross-tools:
	@.ci/install-packages qemu-user-static gcc-powerpc-linux-gnu libc6-dev-powerpc-cross \
		$(foreach host,$(CROSS_HOSTS),gcc-$(TRIPLET_$(host)) libc6-dev-$(host)-cross)

$(BUILD)/cross/%/root:
	tests/cross/unpack-packages $* $@ \
		$(filter-out libzydis-dev libipt-dev,$(filter lib%-dev zlib%-dev,$(PACKAGES) $(OPTIONAL_PACKAGES)))

test-cross-%: $(BUILD)/pdconv $(BUILD)/cross/%/root cross-tools
	$(MAKE) BUILD=$(BUILD)/cross/$* CC='$(TRIPLET_$*)-gcc --sysroot $(SYSROOT)' CFLAGS='-O2 -Werror' \
		NO_ZYDIS=1 NO_LIBIPT=1 $(BUILD)/cross/$*/pdconv
	tests/cross/compare $< $(EMULATED) $(BUILD)/cross/$*/pdconv

test-cross-powerpc: cross-tools
	@mkdir -p $(BUILD)/cross
	$(COMPILE) $(DECODER_SOURCES) -o $(BUILD)/cross/decode
	powerpc-linux-gnu-gcc $(PD_CPPFLAGS) $(WARNINGS) -Werror -O2 -static $(DECODER_SOURCES) \
		-o $(BUILD)/cross/decode-powerpc
	tests/cross/compare-decoders $(BUILD)
test-cross-powerpc: $(BUILD)/pdconv

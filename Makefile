# make               build/pdconv and the manual
# make deps          install the Debian or Ubuntu packages that are missing
# make demo          convert a bundled big-endian capture
# make test          run the tests
# make install       also uninstall, dist and deb; with PREFIX and DESTDIR
#
# docs/testing.md lists the other checks.
# MINIMAL=1 leaves out the optional libraries. BUILD=DIR builds elsewhere.

BUILD ?= build
CFLAGS ?= -O2 -g
PYTEST ?= pytest-3
MAKEFLAGS += --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

PACKAGES := gcc libc6-dev scdoc libelf-dev libdw-dev libjson-c-dev libcsv-dev zlib1g-dev \
	libzstd-dev libunistring-dev
LIBRARIES := -ldw -lelf -ljson-c -lcsv -lzstd -lz -lunistring -lm
ifdef MINIMAL
DEFINES := -DPD_MINIMAL
else
PACKAGES += libiberty-dev
LIBRARIES += -liberty
endif

PD_CPPFLAGS = -std=gnu11 -I. -I$(BUILD) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 $(DEFINES)
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-unused-parameter
COMPILE = $(CC) $(PD_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) -pthread -fPIC -fno-semantic-interposition \
	$(TUNING) $(CFLAGS)
# Without this, x86 fetches for reading what one thread is about to fill for another.
TUNING := $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),-mprfchw)
LINK = $(CC) -pthread $(CFLAGS) -Wl,--as-needed $(LDFLAGS)

LAYERS := format arch readers analyze writers convert
SOURCES := $(sort $(shell find $(LAYERS) -name '*.c'))
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter convert/cli/%,$(SOURCES)))
CORE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out convert/cli/%,$(SOURCES)))
MANUALS := $(patsubst man/%.scd,$(BUILD)/man/%,$(wildcard man/*.scd))

.PHONY: all deps demo clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/pdconv $(MANUALS)

# In 'make deps test', nothing is built before the packages are there.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

deps:
	@.ci/install-packages $(PACKAGES)

# Changes when the flags do, so that 'make MINIMAL=1' after 'make' rebuilds.
$(BUILD)/flags: FORCE | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(LDFLAGS)' | cmp -s - $@ || echo '$(COMPILE) $(LDFLAGS)' > $@
.PHONY: FORCE

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  CC   $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/pdconv: $(CLI_OBJECTS) $(CORE_OBJECTS)
	@echo "  LINK $@"
	@$(LINK) $^ $(LIBRARIES) $(LDLIBS) -o $@

$(BUILD)/man/%: man/%.scd | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@scdoc < $< > $@

DEMO := testdata/ppc64
demo: $(BUILD)/pdconv
	$< $(DEMO)/callgraph.data --symfs $(DEMO)/symfs --kallsyms $(DEMO)/kallsyms -o $(BUILD)/demo.json
	@$< info $(DEMO)/callgraph.data --symfs $(DEMO)/symfs --kallsyms $(DEMO)/kallsyms --quiet
	@printf '\nOne of the samples in $(BUILD)/demo.json:\n'
	@grep -m 1 '"symbol":"hot_' $(BUILD)/demo.json

clean:
	rm -rf $(BUILD)

# Each folder that needs rules of its own keeps them beside its files.
include $(sort $(shell find $(LAYERS) tests -name '*.mk'))
-include $(CLI_OBJECTS:.o=.d) $(CORE_OBJECTS:.o=.d)

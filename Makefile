# make               build/pdconv and the manual
# make deps          install the Debian or Ubuntu packages that are missing
# make demo          convert a bundled big-endian capture
# make test          run the tests
# make install       also uninstall, dist and deb; with PREFIX and DESTDIR
#
# docs/testing.md lists the other checks.
# An optional library is used if it is found. NO_ZYDIS=1 and the like leave one out, MINIMAL=1 all;
# COMPLETE=1 fails without one. BUILD=DIR builds elsewhere.

BUILD ?= build
CFLAGS ?= -O2 -g
PYTEST ?= pytest-3
MAKEFLAGS += --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

PACKAGES := gcc libc6-dev scdoc libelf-dev libdw-dev libjson-c-dev libcsv-dev zlib1g-dev \
	libzstd-dev libunistring-dev
LIBRARIES = -ldw -lelf -ljson-c -lcsv -lzstd -lz -lunistring -lm $(foreach name,$(FOUND),$($(name).link))
DEFINES = $(FOUND:%=-DPD_HAVE_%)

# $(call optional,NAME,FEATURE,PACKAGE,HEADER,SYMBOL,LINK FLAGS): where HEADER declares SYMBOL and
# the flags link, they are used, PD_HAVE_NAME is defined and --version lists FEATURE.
define declare_optional
OPTIONAL += $1
OPTIONAL_PACKAGES += $3
$1.feature := $2
$1.package := $3
$1.header := $4
$1.symbol := $5
$1.link := $6
endef
optional = $(if $(MINIMAL)$(NO_$1),,$(eval $(declare_optional)))
# Only recipes can use this: the search comes after 'deps'.
FOUND = $(file <$(BUILD)/found)

PD_CPPFLAGS = -std=gnu11 -I. -I$(BUILD) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 $(DEFINES)
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-unused-parameter
COMPILE = $(CC) $(PD_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) -pthread -fPIC -fno-semantic-interposition \
	$(TUNING) $(CFLAGS)
# Without this, x86 fetches for reading what one thread is about to fill for another.
TUNING = $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),-mprfchw)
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
AFTER_DEPS := $(filter deps lint-deps,$(MAKECMDGOALS))

deps:
	@.ci/install-packages $(PACKAGES) --if-available $(OPTIONAL_PACKAGES)

# A command that prints the names in $1 if a program can use all of those libraries.
try_libraries = { echo 'int main(void) { return 0; }'; \
	$(foreach name,$1,printf '$(PROBE)' $($(name).header) $(name) $($(name).symbol);) } | \
	$(LINK) $(CPPFLAGS) -w -x c - $(foreach name,$1,$($(name).link)) $(LDLIBS) \
	-o $@.tries/probe 2>> $@.log && echo $1
PROBE := \#include <%s>\nint has_%s = sizeof(&%s);\n
go_without = { echo "  NO   $($1.feature): $($1.package) is missing or too old ($@.log)" >&2; \
	$(if $(COMPLETE),exit 1;) }

# One try is enough where nothing is missing.
$(BUILD)/found: FORCE | $(AFTER_DEPS)
	@mkdir -p $@.tries
	@{ $(call try_libraries,$(OPTIONAL)) || { : > $@.log; \
		$(foreach one,$(OPTIONAL),$(call try_libraries,$(one)) || $(call go_without,$(one));) }; } > $@
	@rm -r $@.tries

$(BUILD)/convert/cli/main.o $(BUILD)/convert/cli/main.tidy: private DEFINES += \
	-DPD_FEATURES='"$(strip elf dwarf gzip zstd xlsx $(foreach name,$(FOUND),$($(name).feature)))"'

# Changes when the flags do, so that 'make MINIMAL=1' after 'make' rebuilds.
$(BUILD)/flags: $(BUILD)/found FORCE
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
-include $(patsubst %.c,$(BUILD)/%.d,$(shell find tests -name '*.c'))

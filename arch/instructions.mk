# NO_ZYDIS=1 is for the hosts that Debian has no Zydis for. They cannot count x86 instructions.
ifneq ($(MINIMAL)$(NO_ZYDIS),)
DEFINES += -DPD_NO_ZYDIS
else
PACKAGES += libzydis-dev
LIBRARIES += -lZydis
endif

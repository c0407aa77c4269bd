ifndef MINIMAL
PACKAGES += libzydis-dev
LIBRARIES += -lZydis
endif

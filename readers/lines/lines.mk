ifndef MINIMAL
PACKAGES += libdeflate-dev
LIBRARIES += -ldeflate
endif

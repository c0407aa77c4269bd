ifndef MINIMAL
PACKAGES += libxlsxwriter-dev
LIBRARIES += -ldl
endif

# libdebuginfod is loaded at run time, and only for --debuginfod.
ifndef MINIMAL
PACKAGES += liblzma-dev libdebuginfod-dev
LIBRARIES += -llzma -ldl
endif

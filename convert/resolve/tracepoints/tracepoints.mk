ifndef MINIMAL
PACKAGES += libtraceevent-dev
LIBRARIES += -ltraceevent
endif

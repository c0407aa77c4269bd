PACKAGES += dwz

# IPC from branches is tested on programs for three architectures.
PACKAGES += binutils-x86-64-linux-gnu binutils-s390x-linux-gnu binutils-arm-linux-gnueabihf

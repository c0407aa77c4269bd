PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
VERSION := $(shell sed -n 's/.*PD_VERSION "\(.*\)"/\1/p' convert/version.h)
TARBALL := $(BUILD)/pdconv-$(VERSION).tar.gz

# SOURCE:DESTINATION
INSTALLED_DATA = \
	$(BUILD)/$(SONAME):$(LIBDIR)/$(SONAME) \
	$(BUILD)/libpdconv.a:$(LIBDIR)/libpdconv.a \
	$(BUILD)/pdconv.pc:$(LIBDIR)/pkgconfig/pdconv.pc \
	convert/pdconv.h:$(INCLUDEDIR)/pdconv.h \
	convert/package/completion.bash:$(DATADIR)/bash-completion/completions/pdconv \
	convert/package/completion.zsh:$(DATADIR)/zsh/$(ZSH_FOLDER)/_pdconv \
	$(foreach page,$(MANUALS),$(page):$(DATADIR)/man/man$(subst .,,$(suffix $(page)))/$(notdir $(page)))
ZSH_FOLDER ?= site-functions

.PHONY: install uninstall dist deb

install: all
	@sed -e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
		-e 's|@LIBRARIES@|$(LIBRARIES)|' convert/library/pdconv.pc.in > $(BUILD)/pdconv.pc
	install -D -m 755 $(BUILD)/pdconv '$(DESTDIR)$(BINDIR)/pdconv'
	@for pair in $(INSTALLED_DATA); do \
		install -D -m 644 "$${pair%%:*}" "$(DESTDIR)$${pair#*:}" || exit 1; done
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libpdconv.so'

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/pdconv' '$(DESTDIR)$(LIBDIR)/libpdconv.so'
	@for pair in $(INSTALLED_DATA); do rm -f "$(DESTDIR)$${pair#*:}" || exit 1; done

dist:
	@mkdir -p $(BUILD)
	git archive --prefix pdconv-$(VERSION)/ -o $(TARBALL) HEAD

deb: all
	@.ci/install-packages dpkg-dev
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(abspath $(BUILD))/deb/debian/pdconv PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) ZSH_FOLDER=vendor-completions
	convert/package/make-deb $(BUILD) $(VERSION)

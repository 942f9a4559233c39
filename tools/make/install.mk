# install, uninstall and dist.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
INSTALL ?= install

staged = $(call quote,$(DESTDIR)$(1))
MAN_PAGE = $(call staged,$(DATADIR)/man/man1/tickfray.1)
COMPLETION = $(call staged,$(DATADIR)/bash-completion/completions/tickfray)
PC_FILE = $(call staged,$(LIBDIR)/pkgconfig/tickfray.pc)
SHARED_DATA = $(call staged,$(DATADIR)/tickfray)
EXAMPLES = $(shell find scenarios -type f)
# Only root can refresh the loader's list of libraries, and a staged install must not.
REFRESH_LIBRARIES = $(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || $(LDCONFIG) || true)
LDCONFIG ?= ldconfig

# It writes the man page and the completion from the program's own tables. `all` builds it, so that
# `sudo make install` leaves nothing of root's in the build folder.
DESCRIBE := $(BUILD)/obj/describe
all: $(DESCRIBE)
$(DESCRIBE): $(call objects,tools/install/describe.c $(filter-out %/main.c,$(CLI_SOURCES))) $(CORE)
	$(call brief,link)$(LINK) -o $@ $^ $(ALL_LIBS)

.PHONY: install uninstall dist
install: all
	$(INSTALL) -D -m 755 $(BUILD)/tickfray $(call staged,$(BINDIR)/tickfray)
	$(INSTALL) -D -m 644 include/tickfray.h $(call staged,$(INCLUDEDIR)/tickfray.h)
	$(INSTALL) -D -m 644 $(BUILD)/libtickfray.a $(call staged,$(LIBDIR)/libtickfray.a)
	$(INSTALL) -m 755 $(BUILD)/$(SONAME) $(call staged,$(LIBDIR)/$(SONAME))
	ln -sf $(SONAME) $(call staged,$(LIBDIR)/libtickfray.so)
	@for file in $(PC_FILE) $(MAN_PAGE) $(COMPLETION); do \
	    $(INSTALL) -D -m 644 /dev/null "$$file" || exit; done
	@sh tools/install/pkg-config.sh $(VERSION) $(call quote,$(PREFIX)) $(call quote,$(LIBDIR)) \
	    $(call quote,$(INCLUDEDIR)) $(call quote,$(strip $(LIBRARY_LIBS))) >$(PC_FILE)
	$(DESCRIBE) man >$(MAN_PAGE)
	$(DESCRIBE) bash >$(COMPLETION)
	@for file in $(EXAMPLES); do $(INSTALL) -D -m 644 $$file $(SHARED_DATA)/$$file || exit; done
	@$(REFRESH_LIBRARIES)

uninstall:
	rm -f $(call staged,$(BINDIR)/tickfray) $(call staged,$(INCLUDEDIR)/tickfray.h)
	rm -f $(foreach file,libtickfray.a libtickfray.so $(SONAME),$(call staged,$(LIBDIR)/$(file)))
	rm -f $(PC_FILE) $(MAN_PAGE) $(COMPLETION)
	@for file in $(EXAMPLES); do rm -f $(SHARED_DATA)/$$file; done
	@[ ! -d $(SHARED_DATA) ] || find $(SHARED_DATA) -type d -empty -delete
	@$(REFRESH_LIBRARIES)

# The files that git tracks; or, in a tree that came from a tarball, all that were not built.
TARBALL := $(BUILD)/tickfray-$(VERSION).tar.gz
DIST_FILES = $(if $(wildcard .git),git ls-files -z,find * .[!.]* \( -name build -o -name .venv -o -name \
             node_modules -o -name __pycache__ -o -name '*.egg-info' \) -prune -o -type f -print0)
dist:
	@mkdir -p $(BUILD)
	@$(DIST_FILES) >$(BUILD)/dist-files
	tar --create --gzip --file $(TARBALL) --owner=0 --group=0 --numeric-owner \
	    --transform 's,^,tickfray-$(VERSION)/,S' --null --files-from $(BUILD)/dist-files

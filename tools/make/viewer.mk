# The page that `view` writes is put together from tools/viewer by the shell alone. Only its lint
# needs Node.

VIEWER_SOURCES := tools/viewer/head.html $(call sources,tools/viewer/styles,*.css) \
                  $(call sources,tools/viewer/src,*.js)

$(CORE): $(BUILD)/obj/viewer.html.o

# Only the program serves the page, so the libraries do without this one.
$(call objects,src/web/site.c): private ALL_CPPFLAGS += $(shell $(PKG_CONFIG) --cflags libmicrohttpd)
$(BUILD)/tickfray $(DESCRIBE): private ALL_LIBS += $(shell $(PKG_CONFIG) --libs libmicrohttpd)

$(BUILD)/obj/viewer.html: tools/viewer/bundle.sh $(VIEWER_SOURCES)
	@mkdir -p $(@D)
	$(call brief,bundle)sh $< > $@

$(BUILD)/obj/viewer.html.o: $(BUILD)/obj/viewer.html tools/embed.sh $(FLAGS_FILE)
	$(call brief,embed)(cd $(@D) && sh -s viewer.html) < tools/embed.sh | $(COMPILE) -x c -c -o $@ -

tools/viewer/node_modules: tools/viewer/package-lock.json
	cd tools/viewer && npm ci --no-audit --no-fund
	@touch $@

.PHONY: lint-viewer
lint-viewer: tools/viewer/node_modules
	cd tools/viewer && npm run --silent lint

# The browser tests again, which `make test` runs in Chromium. Debian 12 has no geckodriver.
GECKODRIVER ?= $(TOOLS)/geckodriver/bin/geckodriver
BROWSER_TESTS = $(shell grep -rl --include='*.py' '^from support.browser import.* page' tests)

$(TOOLS)/geckodriver/bin/geckodriver:
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(TOOLS)/geckodriver" \
	    --channel conda-forge geckodriver=0.37.1

.PHONY: test-firefox
test-firefox: $(GECKODRIVER)
	@$(PACKAGES) install build test extras firefox
	@PATH=$(call quote,$(abspath $(<D))):"$$PATH" TICKFRAY_BROWSER=firefox \
	    $(MAKE) $(ALL_CORES) program-tests PYTEST_ARGS='-n auto --dist loadfile $(BROWSER_TESTS)'

# The page that `view` writes is put together from tools/viewer by the shell alone. Only its lint
# needs Node.

VIEWER_SOURCES := tools/viewer/head.html $(call sources,tools/viewer/styles,*.css) \
                  $(call sources,tools/viewer/src,*.js)

$(CORE): $(BUILD)/obj/viewer.html.o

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

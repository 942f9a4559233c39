# Getting a new machine going. This make asked pkg-config for its flags before anything was
# installed, so whatever builds after a set-up does so in a second make.

DEMO := $(BUILD)/demo
DEMO_QUERY := select tick, agent, key, new, writer from blackboard_changes \
              where key = 'Target' order by tick, seq limit 8

.PHONY: setup setup-all extras demo
setup:
	@$(PACKAGES) install build

# For every check at once, since each visit to apt costs seconds.
setup-all:
	@$(PACKAGES) install build test extras firefox lint golden install
	@$(MAKE) extras

extras: $(TOOLS)/python $(TOOLS)/node_modules/.package-lock.json
	@$(PACKAGES) install extras

demo: setup
	@$(MAKE) $(ALL_CORES) $(BUILD)/tickfray
	@mkdir -p $(DEMO)
	@echo
	$(BUILD)/tickfray run scenarios/guard.json -o $(DEMO)/guard.db --force
	@echo
	$(BUILD)/tickfray sql $(DEMO)/guard.db "$(DEMO_QUERY)"
	@echo
	@rm -f $(DEMO)/guard.html
	$(BUILD)/tickfray view $(DEMO)/guard.db -o $(DEMO)/guard.html

$(TOOLS)/conda/ready: tools/setup/environment.yml
	@command -v micromamba >/dev/null || \
	    { echo "micromamba is missing; it installs the tools in $<." >&2; exit 1; }
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --file $<
	@touch $@

# Gymnasium is pure Python, so the system's interpreter can borrow it and use its own NumPy.
$(TOOLS)/python: $(TOOLS)/conda/ready
	@rm -rf $@ && mkdir -p $@
	@cd $@ && for module in gymnasium farama_notifications; do \
	    ln -s ../conda/lib/python3.11/site-packages/$$module* .; done

$(TOOLS)/node_modules/.package-lock.json: tools/setup/package.json tools/setup/package-lock.json
	@$(PACKAGES) install extras
	@mkdir -p $(TOOLS) && cp $^ $(TOOLS)
	cd $(TOOLS) && npm ci --silent --ignore-scripts --no-audit --no-fund

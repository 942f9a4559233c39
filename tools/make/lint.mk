# Format, lint, and the checks that keep the architecture. ONLY=PATHS narrows those of C and Python
# style to some files or folders.

ONLY ?= src include tests tools
C_FILES = $(strip $(foreach kind,c h cpp,$(call sources,$(ONLY),*.$(kind))))
PYTHON_FILES = $(call sources,$(ONLY),*.py)
# Runs a tool on some files. Given none, it would read standard input or the whole tree.
over = $(if $(1),@$(2) $(1))
RUFF ?= $(TOOLS)/conda/bin/ruff
MYPY ?= $(TOOLS)/conda/bin/mypy
PYTHON_LINTERS := $(if $(filter $(TOOLS)/%,$(RUFF) $(MYPY)),$(TOOLS)/conda/ready)

# That benchmark needs a peer's headers, which lint does not install.
TIDY_SOURCES := $(filter-out tools/bench/paths.c,$(call sources,$(ONLY),*.c))
TIDY_RUNS := $(TIDY_SOURCES:%=tidy/%)
PORTABLE_SOURCES := $(filter $(addprefix src/,base/% nav/% expr/% brain/% world/%),$(CORE_SOURCES))
# What a game can carry: it links with neither libuv nor SQLite.
STANDALONE_SOURCES := $(PORTABLE_SOURCES) \
    $(filter $(addprefix src/,json/% maps/% scenario/% run/%),$(CORE_SOURCES) $(EMBEDDED))
LINTS := lint-format lint-c lint-python lint-types lint-shell lint-viewer lint-includes \
         lint-symbols lint-link

.PHONY: lint format $(LINTS) $(TIDY_RUNS)
lint:
	@$(PACKAGES) install build test lint
	@$(MAKE) $(ALL_CORES) --keep-going --output-sync $(LINTS)

format: $(PYTHON_LINTERS)
	$(call over,$(C_FILES),clang-format -i)
	$(call over,$(PYTHON_FILES),$(RUFF) check --quiet --select I --fix)
	$(call over,$(PYTHON_FILES),$(RUFF) format --quiet)

lint-format:
	$(call over,$(C_FILES),clang-format --dry-run --Werror)

lint-c: $(TIDY_RUNS)
$(TIDY_RUNS): tidy/%:
	@clang-tidy --quiet $* -- -std=c11 -fno-caret-diagnostics $(WARNINGS) $(ALL_CPPFLAGS) -Itests

lint-python: $(PYTHON_LINTERS)
	$(call over,$(PYTHON_FILES),$(RUFF) check --quiet)
	$(call over,$(PYTHON_FILES),$(RUFF) format --quiet --diff)

lint-types: $(PYTHON_LINTERS)
	@$(MYPY) --config-file .mypy.ini --no-error-summary

lint-shell:
	@shellcheck $(wildcard .ci/run) $(call sources,tools tests,*.sh)

lint-includes:
	@$(PYTHON) tools/lint/include_order.py src

lint-symbols: $(call objects,$(PORTABLE_SOURCES))
	@$(PYTHON) tools/lint/core_symbols.py $^

lint-link: $(call objects,$(STANDALONE_SOURCES))
	@$(LINK) -shared -Wl,--no-undefined -o $(BUILD)/obj/standalone.so $^ \
	    $(shell $(PKG_CONFIG) --libs $(filter-out libuv sqlite3,$(LIBRARIES))) -lm

# The checks that need builds of their own: sanitizers, other compilers and processors, installing.

# Runs make in a build folder of its own: $(call variant,NAME,VARIABLES AND TARGETS).
variant = $(MAKE) $(ALL_CORES) BUILD=$(BUILD)/$(1) $(2)
# The sanitizers of Debian 12 and Ubuntu 22.04 crash now and then under wide address randomisation.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)
# A report must not be taken for one of the program's own exit statuses.
SANITIZED = ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
            TSAN_OPTIONS=exitcode=99:halt_on_error=1 $(FIXED_ADDRESSES)
# These builds also check every invariant of the world after each step.
CHECKED := -O1 -g1 -DTICKFRAY_VALIDATE
ASAN := $(CHECKED) -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
TSAN := $(CHECKED) -fsanitize=thread

# Of the end-to-end tests, those of the readers, the world and the server. ASAN_TESTS=tests runs all.
ASAN_TESTS := $(addprefix tests/,server maps world scenario/test_errors.py scenario/test_files.py \
    record/test_format_1.py record/test_grouping.py)

.PHONY: test-asan test-tsan thread-tests
test-asan:
	@$(PACKAGES) install build test
	+@$(SANITIZED) $(call variant,asan,CFLAGS='$(ASAN)' PYTEST_ARGS='-n auto $(ASAN_TESTS)' all-tests)

test-tsan:
	@$(PACKAGES) install build test
	+@$(SANITIZED) $(call variant,tsan,CFLAGS='$(TSAN)' thread-tests)

# A test takes part by having "thread" in the name of its file.
THREAD_UNIT_RUNS = $(foreach run,$(UNIT_RUNS),$(if $(findstring thread,$(notdir $(run))),$(run)))
THREAD_PROGRAM_TESTS = tests/server tests/web/test_site.py $(call sources,tests,test_*thread*.py)
.SECONDEXPANSION:
thread-tests: all $$(THREAD_UNIT_RUNS)
	@$(MAKE) program-tests PYTEST_ARGS='-n auto $(THREAD_PROGRAM_TESTS)'

# Golden hashes.
GOLDEN := $(PYTHON) tools/golden.py
NATIVE_BUILDS := golden-gcc-O0 golden-gcc-O3 golden-clang-O0 golden-clang-O3
ARM64_ROOT := $(TOOLS)/arm64
ARM64_LIBRARIES := $(ARM64_ROOT)/usr/lib/aarch64-linux-gnu:$(ARM64_ROOT)/lib/aarch64-linux-gnu

# These folders have no part in a hash, and so are compiled as quickly as can be.
OUTER_FOLDERS := platform record explain export api batch hunt server web cli
$(call objects,$(call sources,$(OUTER_FOLDERS:%=src/%),*.c)): private COMPILE += $(OUTER_CFLAGS)

.PHONY: golden test-golden $(NATIVE_BUILDS) golden-arm64
golden: $(BUILD)/tickfray
	$(GOLDEN) write $<

test-golden:
	@$(PACKAGES) install build golden
	@$(MAKE) $(ALL_CORES) --keep-going $(NATIVE_BUILDS) golden-arm64

# These two have the plain twins of the vector code.
golden-%-O0: OPTIMISE := -O0 -DTICKFRAY_SCALAR
golden-%-O3: OPTIMISE := -O3 -march=native
$(NATIVE_BUILDS): golden-%:
	+@$(call variant,$*,-s CC=$(firstword $(subst -, ,$*)) CFLAGS='$(OPTIMISE)' OUTER_CFLAGS=-O0 \
	    $(BUILD)/$*/tickfray)
	$(GOLDEN) check $(BUILD)/$*/tickfray

$(TOOLS)/arm64/ready: tools/setup/arm64-root.sh
	@rm -rf $(@D)
	sh $< $(@D)
	@touch $@

golden-arm64: export PKG_CONFIG_SYSROOT_DIR := $(ARM64_ROOT)
golden-arm64: export PKG_CONFIG_LIBDIR := $(ARM64_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig
golden-arm64: $(TOOLS)/arm64/ready
	+@$(call variant,arm64,-s CC=aarch64-linux-gnu-gcc CFLAGS=-O2 OUTER_CFLAGS=-O0 \
	    LDFLAGS=-Xlinker\ -rpath-link=$(ARM64_LIBRARIES) $(BUILD)/arm64/tickfray)
	$(GOLDEN) check qemu-aarch64 -L /usr/aarch64-linux-gnu \
	    -E LD_LIBRARY_PATH=$(ARM64_LIBRARIES) $(BUILD)/arm64/tickfray

# The newest SQLite, whose planner differs, under the oldest pytest. The stock shell will run only
# with its own library.
VERSIONS := $(TOOLS)/versions
ON_VERSIONS = LD_LIBRARY_PATH=$(abspath $(VERSIONS)/sqlite) TICKFRAY=$(abspath $(BUILD)/tickfray) \
              $(VERSIONS)/bin/python
$(VERSIONS)/ready: tools/setup/versions.yml
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix $(call quote,$(abspath $(@D))) --file $<
	@mkdir $(@D)/sqlite && ln -s ../lib/libsqlite3.so.0 $(@D)/sqlite
	@touch $@

.PHONY: test-versions
test-versions: $(BUILD)/tickfray $(VERSIONS)/ready
	@$(ON_VERSIONS) -c 'import sqlite3; print("SQLite", sqlite3.sqlite_version)'
	@CI= $(ON_VERSIONS) -m pytest -q --collect-only tests >$(BUILD)/collected.log || \
	    { cat $(BUILD)/collected.log; exit 1; }
	@$(ON_VERSIONS) -m pytest -q -k 'not stock_shell' \
	    $(patsubst %,tests/record/test_%.py,views virtual_tables grouping large_worlds sql \
	        cookbook format_1 why)

.PHONY: test-install
test-install:
	@$(PACKAGES) install build test install
	@$(PYTHON) -m pytest -q tests/install/check_install.py

# Each tests/**/test_*.c is a cmocka program, linked with whatever it uses of the other C files in
# tests/support. Each tests/**/test_*.py drives the built program from outside, under pytest.

UNIT_SOURCES := $(call sources,tests,test_*.c)
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
UNIT_RUNS := $(UNIT_TESTS:%=%.run)
SUPPORT := $(BUILD)/obj/support.a
PYTEST_ARGS ?= -n auto tests

.PHONY: test all-tests unit-tests scenario-tests program-tests $(UNIT_RUNS)
test:
	@$(PACKAGES) install build test
	@$(MAKE) $(ALL_CORES) all-tests

all-tests: all $(UNIT_TESTS)
	@$(MAKE) --keep-going unit-tests scenario-tests
	@$(MAKE) program-tests

$(BUILD)/obj/tests/%: ALL_CPPFLAGS += -Itests $(shell $(PKG_CONFIG) --cflags cmocka)

$(SUPPORT): $(call objects,$(call sources,tests/support,*.c))
	@rm -f $@
	@$(AR) qcs $@ $^

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.c.o $(SUPPORT) $(CORE)
	@mkdir -p $(@D)
	$(call brief,link)$(LINK) -o $@ $^ $(ALL_LIBS) $(shell $(PKG_CONFIG) --libs cmocka)

# Programs run side by side, so each one's output is held back: all of it is shown after a failure,
# and otherwise only its totals.
unit-tests: $(UNIT_RUNS)
$(UNIT_RUNS): %.run: %
	@$< >$<.log 2>&1 || { cat $<.log; echo "FAILED: $<"; exit 1; }
	@sed -n 's,^\[  \(PASSED\|SKIPPED\) *\] \([0-9]* test\),$<: \1 \2,p' $<.log

scenario-tests: $(BUILD)/tickfray
	$< test scenarios

# The tests build programs against the libraries, and so need the flags that those were built with.
program-tests: all
	@TICKFRAY=$(call quote,$(abspath $(BUILD)/tickfray)) TICKFRAY_CFLAGS=$(call quote,$(CFLAGS)) \
	    $(PYTHON) -m pytest -q $(PYTEST_ARGS)

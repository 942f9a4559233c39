# Each tests/**/test_*.c is a cmocka program, linked with whatever it uses of the other C files in
# tests/support. Each tests/**/test_*.py drives the built program from outside, under pytest.

UNIT_SOURCES := $(call sources,tests,test_*.c)
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
SUPPORT := $(BUILD)/obj/support.a

.PHONY: test unit-tests program-tests
test: unit-tests program-tests

$(BUILD)/obj/tests/%: ALL_CPPFLAGS += -Itests

$(SUPPORT): $(call objects,$(call sources,tests/support,*.c))
	@rm -f $@
	@$(AR) qcs $@ $^

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.c.o $(SUPPORT) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ALL_LIBS) -lcmocka

unit-tests: $(UNIT_TESTS)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

program-tests: $(BUILD)/tickfray
	TICKFRAY=$(abspath $<) $(PYTHON) -m pytest -q tests

# Fuzzing with libFuzzer. ONLY=NAMES chooses among tests/fuzz/target_NAME.c. What a run learns stays
# in build/fuzz/runs, and the next one goes on from there.

FUZZ_SECONDS ?= 600
FUZZ_JOBS ?= 2
FUZZ_NAMES := $(if $(filter command environment,$(origin ONLY)),$(ONLY))
FUZZ_TARGETS := $(call objects,tests/fuzz/fuzz.c $(call sources,tests/fuzz,target_*.c))
# The campaign says for which targets a number that does not fit its cast is a fault.
FUZZ_FLAGS = $(ASAN) -fsanitize=fuzzer-no-link -fsanitize-recover=float-cast-overflow

.PHONY: fuzz
fuzz:
	@$(PACKAGES) install build fuzz
	@$(MAKE) $(ALL_CORES) $(BUILD)/tickfray
	+@$(call variant,fuzz,CC=clang CFLAGS='$(FUZZ_FLAGS)' $(BUILD)/fuzz/fuzzer)
	@TICKFRAY=$(call quote,$(abspath $(BUILD)/tickfray)) PYTHONPATH=tests $(SANITIZED) \
	    $(PYTHON) -B -m fuzz.campaign $(BUILD)/fuzz/fuzzer $(FUZZ_NAMES) \
	    --seconds $(FUZZ_SECONDS) --jobs $(FUZZ_JOBS)

$(BUILD)/fuzzer: $(call objects,tests/fuzz/entry.c) $(FUZZ_TARGETS) $(CORE)
	$(call brief,link)$(LINK) -fsanitize=fuzzer -o $@ $^ $(ALL_LIBS)

# The unit tests beside the targets use them too. Those objects come after the core on the linker's
# line, so it is named again.
FUZZ_TESTS := $(patsubst %.c,$(BUILD)/%,$(call sources,tests/fuzz,test_*.c))
$(FUZZ_TESTS): $(FUZZ_TARGETS)
$(FUZZ_TESTS): private ALL_LIBS := $(CORE) $(ALL_LIBS)
$(BUILD)/fuzzer $(FUZZ_TESTS): private ALL_LIBS += $(shell $(PKG_CONFIG) --libs libmicrohttpd)

ALLOCATORS := aligned_alloc malloc calloc realloc strdup free arena_take arena_copy arena_text
$(BUILD)/tests/fuzz/test_failing_allocations: private LINK += $(ALLOCATORS:%=-Wl,--wrap=%)

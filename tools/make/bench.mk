# The benchmarks. ONLY=NAMES chooses among tools/bench/bench_NAME.py, and PAGE=FILE also writes the
# table into a Markdown file. Each tools/bench/NAME.c is a program, built when a benchmark asks.

BENCH_NAMES := $(if $(filter command environment,$(origin ONLY)),$(ONLY))
BENCH_PROGRAMS := $(patsubst tools/%.c,$(BUILD)/%,$(call sources,tools/bench,*.c))

.PHONY: bench
bench:
	@$(PACKAGES) install build bench
	@$(MAKE) $(ALL_CORES) $(BUILD)/tickfray
	@BUILD=$(call quote,$(BUILD)) PYTHONPATH=tools/python/src $(PYTHON) -B tools/bench/table.py \
	    $(BENCH_NAMES) $(if $(PAGE),--page $(call quote,$(PAGE)))

$(BUILD)/obj/tools/bench/%: ALL_CPPFLAGS += -Itests

$(BENCH_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/tools/%.c.o $(CORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(CORE) $(ALL_LIBS) $(PEER_LIBS)

$(BUILD)/bench/paths: $(call objects,tests/support/plain_astar.c)
$(BUILD)/bench/paths: PEER_LIBS := -ltcod

$(BUILD)/bench/detour_crowd: tools/bench/detour_crowd.cpp tools/bench/stopwatch.h
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O2 -Wall -o $@ $< -lDetourCrowd -lDetour -lRecast

$(TOOLS)/mesa/ready: tools/bench/mesa.yml
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --file $<
	@touch $@

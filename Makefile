# Builds build/tickfray. The other jobs are in tools/make, a file each.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
# Debian's Python packages are seen by its own interpreter, which may not be first on the path.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)

LIBRARIES := libuv libcjson sqlite3 expat zlib libzstd
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
            -Wno-missing-field-initializers
# These come last, so that no flag of the user's can undo them.
DETERMINISM := -std=c11 -fno-fast-math -ffp-contract=off -fno-tree-vectorize -fno-math-errno

ALL_CPPFLAGS = -Isrc -Iinclude -D_GNU_SOURCE $(LIBRARY_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS = $(WARNINGS) -fPIC -fvisibility=hidden -pthread $(CFLAGS) $(DETERMINISM)
ALL_LIBS = $(LIBRARY_LIBS) -lm $(LDLIBS)
LIBRARY_CPPFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null))
LIBRARY_LIBS := $(shell $(PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null)
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS)

sources = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))

CLI_SOURCES := $(call sources,src/cli,*.c)
CORE_SOURCES := $(filter-out $(CLI_SOURCES),$(call sources,src,*.c))
# Files that the program carries inside it; see tools/embed.sh.
EMBEDDED := $(call sources,src,*.sql) $(call sources,src,*.json)
CORE := $(BUILD)/obj/core.a

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:
all: $(BUILD)/tickfray

include $(sort $(wildcard tools/make/*.mk))

$(BUILD)/tickfray: $(call objects,$(CLI_SOURCES)) $(CORE)
	$(LINK) -o $@ $^ $(ALL_LIBS)

$(CORE): $(call objects,$(CORE_SOURCES) $(EMBEDDED))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(call objects,$(EMBEDDED)): $(BUILD)/obj/%.o: % tools/embed.sh
	@mkdir -p $(@D)
	sh tools/embed.sh $< | $(CC) $(ALL_CFLAGS) -x c -c -o $@ -

clean:
	rm -rf $(BUILD)

-include $(call sources,$(BUILD)/obj,*.d)

# Builds the program and the libraries under build/. The other jobs are in tools/make, a file each;
# docs/development.md lists them.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
# Debian's Python packages are seen by its own interpreter, which may not be first on the path.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)

VERSION := $(shell sed -n 's/^.define TICKFRAY_VERSION "\(.*\)"/\1/p' src/base/version.h)
LIBRARIES := libuv libcjson sqlite3 expat zlib libzstd libpng
LIBRARY_CPPFLAGS := $(shell $(PKG_CONFIG) --cflags $(LIBRARIES) libxxhash 2>/dev/null)
LIBRARY_LIBS := $(shell $(PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null)

WARNINGS := -Wall -Wextra -Werror=switch -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
            -Wno-missing-field-initializers

# The same bits on every machine. DETERMINISM comes after the user's flags, and so overrules them.
# INEXACT holds those that no later flag undoes, in the compiler or in the start-up code it links.
DETERMINISM := -std=c11 -fno-fast-math -fno-math-errno -ffp-contract=off -fno-tree-vectorize \
               -fno-tree-slp-vectorize
MACROS := $(shell $(CC) $(CFLAGS) -dM -E -x c /dev/null 2>/dev/null)
ifneq ($(filter __i386__ __x86_64__,$(MACROS)),)
DETERMINISM += -msse2 -mfpmath=sse # the x87 unit rounds twice
endif
INEXACT := -ffast-math -funsafe-math-optimizations -ffp-model=% -fdenormal-fp-math=% -mdaz-ftz \
           -ffp-eval-method=% -fsingle-precision-constant -ftree-loop-vectorize
exact = $(patsubst -Ofast,-O3,$(filter-out $(INEXACT),$(1)))

ALL_CPPFLAGS := -Isrc -Iinclude -D_GNU_SOURCE $(patsubst -I%,-isystem %,$(LIBRARY_CPPFLAGS)) \
                $(call exact,$(CPPFLAGS))
ALL_CFLAGS := $(WARNINGS) -fPIC -fvisibility=hidden -pthread $(call exact,$(CFLAGS)) $(DETERMINISM)
ALL_LIBS := $(LIBRARY_LIBS) -lm $(call exact,$(LDLIBS))
COMPILE := $(call exact,$(CC)) $(ALL_CFLAGS)
LINK := $(call exact,$(CC) $(LDFLAGS)) $(ALL_CFLAGS)

sources = $(sort $(shell find $(1) -name node_modules -prune -o -name '$(2)' -print 2>/dev/null))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))
quote = '$(subst ','\'',$(1))'
# Starts a recipe's line. It shows a word and the target; with V=1 the command, and with -s nothing.
brief = $(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),,@echo '$(1) $@'; )
# For a make within a recipe: every core, unless the user chose.
ALL_CORES = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))
PACKAGES = CC=$(call quote,$(CC)) PKG_CONFIG=$(call quote,$(PKG_CONFIG)) \
           PYTHON=$(call quote,$(PYTHON)) sh tools/setup/packages.sh

CLI_SOURCES := $(call sources,src/cli,*.c)
CORE_SOURCES := $(filter-out $(CLI_SOURCES),$(call sources,src,*.c))
# Files that the program carries inside it; see tools/embed.sh.
EMBEDDED := $(call sources,src,*.sql) $(call sources,src,*.json)
CORE := $(BUILD)/obj/core.a
# Tools that come from conda-forge and npm. Every build folder uses the same ones.
TOOLS := build/tools

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:
MAKEFLAGS += --no-print-directory
all: $(BUILD)/tickfray

# Every object depends on this file, which is written again whenever the flags differ from it.
FLAGS_FILE := $(BUILD)/obj/flags
FLAGS := $(strip $(LINK) $(ALL_CPPFLAGS) $(ALL_LIBS))
ifneq ($(shell cat $(FLAGS_FILE) 2>/dev/null),$(FLAGS))
.PHONY: $(FLAGS_FILE)
endif

include $(sort $(wildcard tools/make/*.mk))

$(FLAGS_FILE):
	@$(PACKAGES) check build
	@mkdir -p $(@D)
	@printf '%s\n' $(call quote,$(FLAGS)) >$@

$(BUILD)/tickfray: $(call objects,$(CLI_SOURCES)) $(CORE)
	$(call brief,link)$(LINK) -o $@ $^ $(ALL_LIBS)

$(CORE): $(call objects,$(CORE_SOURCES) $(EMBEDDED))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.c.o: %.c $(FLAGS_FILE)
	@mkdir -p $(@D)
	$(call brief,compile)$(COMPILE) $(ALL_CPPFLAGS) -MMD -MP -c -o $@ $<

# A checkpoint is read only by a build of the same simulation, which this checksum tells.
SIMULATION := $(call sources,$(addprefix src/,base nav expr brain world scenario record),*.[ch])
CHECKPOINT_OBJECT := $(call objects,src/world/checkpoint.c)
$(CHECKPOINT_OBJECT): $(SIMULATION)
$(CHECKPOINT_OBJECT): private ALL_CPPFLAGS += -DSIMULATION_SOURCES='"$(shell cat $(SIMULATION) | cksum)"'

$(call objects,$(EMBEDDED)): $(BUILD)/obj/%.o: % tools/embed.sh $(FLAGS_FILE)
	@mkdir -p $(@D)
	$(call brief,embed)sh tools/embed.sh $< | $(COMPILE) -x c -c -o $@ -

clean:
	rm -rf $(BUILD)

-include $(call sources,$(BUILD)/obj,*.d)

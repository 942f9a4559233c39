# libtickfray, static and shared. Both are made from one object, which holds what the API needs of
# the core and hides every name but the fray_ ones, so that none can clash with a host's own.

# It rises only if a release breaks programs that were linked before it, which none should.
SONAME := libtickfray.so.0
LIBRARY_OBJECT := $(BUILD)/obj/libtickfray.o
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
# Under link-time optimisation gcc must be asked for machine code, whose names objcopy can hide.
MACHINE_CODE := $(if $(filter -flto%,$(CFLAGS)),$(if $(filter __clang__,$(MACROS)),-flto, \
                -flto -flinker-output=nolto-rel))

all: $(BUILD)/libtickfray.a $(BUILD)/libtickfray.so

$(LIBRARY_OBJECT): $(call objects,$(filter src/api/%,$(CORE_SOURCES))) $(CORE)
	$(call brief,link)$(filter-out -fsanitize=%,$(COMPILE)) -w $(MACHINE_CODE) -r -nostdlib -o $@ $^
	@$(OBJCOPY) --wildcard --keep-global-symbol='fray_*' $@

$(BUILD)/libtickfray.a: $(LIBRARY_OBJECT)
	@rm -f $@
	$(call brief,archive)$(AR) qcs $@ $^

$(BUILD)/$(SONAME): $(LIBRARY_OBJECT)
	$(call brief,link)$(LINK) -shared -Wl,-soname,$(SONAME) -o $@ $^ $(ALL_LIBS)

$(BUILD)/libtickfray.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

BUILD ?= build
# These make lint faster. Fat objects let the tests link without optimising across files.
GCC_FLAGS = $(if $(findstring Free Software,$(shell $(CC) --version)),-fno-plt -flto=2 -ffat-lto-objects)
CFLAGS ?= -O3 -g $(GCC_FLAGS)
LIBRARIES := yaml-0.1 libcjson libpcre2-8
VERSION := $(shell sed -n 's/.*PLUGIN_VERSION "\(.*\)"/\1/p' kubectl-mpijob/cli/version.h)
SYSTEM := $(shell uname -s)

# These call pkg-config only when a recipe runs, which may be after `make test` has installed it.
# libcurl is loaded on first use, so it is needed here only for its headers.
ALL_CPPFLAGS = -I. -D_GNU_SOURCE -D_DARWIN_C_SOURCE \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) libcurl)) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow $(if $(STRICT),-Werror) $(CFLAGS)
SYSTEM_LIBS = -lm -ldl $(if $(filter Darwin,$(SYSTEM)),-liconv) $(LDLIBS)
ALL_LIBS = $(shell pkg-config --libs $(LIBRARIES)) $(SYSTEM_LIBS)
link = mkdir -p $(@D) && $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

SOURCES := $(sort $(shell find core rules lint kubectl-mpijob -name '*.c' 2>/dev/null))
OBJECTS := $(SOURCES:%.c=$(BUILD)/objects/%.o)
LIBRARY_OBJECTS := $(filter-out %/main.o,$(OBJECTS))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))

all: $(BUILD)/kubectl-mpijob $(BUILD)/kubectl_complete-mpijob

include $(wildcard mk/*.mk)

$(BUILD)/kubectl-mpijob: $(OBJECTS)
	$(link)

$(BUILD)/kubectl_complete-mpijob: | $(BUILD)/kubectl-mpijob
	ln -sf kubectl-mpijob $@

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/objects/tests/unit/%.o: CPPFLAGS += $(shell pkg-config --cflags cmocka)

$(BUILD)/unit/%: $(BUILD)/objects/tests/unit/%.o $(LIBRARY_OBJECTS)
	$(link) -fno-lto $(shell pkg-config --libs cmocka)

clean:
	rm -rf $(BUILD) dist

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)

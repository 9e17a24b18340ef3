BUILD ?= build
CFLAGS ?= -O2 -g
LIBRARIES := yaml-0.1 libcjson libpcre2-8

# libcurl is loaded on first use, so it is needed here only for its headers.
ALL_CPPFLAGS = -I. -D_GNU_SOURCE -D_DARWIN_C_SOURCE \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) libcurl)) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow $(if $(STRICT),-Werror) $(CFLAGS)
ALL_LIBS = $(shell pkg-config --libs $(LIBRARIES)) -lm -ldl $(LDLIBS)

SOURCES := $(sort $(shell find core rules lint kubectl-mpijob -name '*.c' 2>/dev/null))
OBJECTS := $(SOURCES:%.c=$(BUILD)/objects/%.o)
LIBRARY_OBJECTS := $(filter-out %/main.o,$(OBJECTS))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))

all: $(BUILD)/kubectl-mpijob

include $(wildcard mk/*.mk)

$(BUILD)/kubectl-mpijob: $(OBJECTS)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/unit/%: $(BUILD)/objects/tests/unit/%.o $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS) -lcmocka

clean:
	rm -rf $(BUILD)

.PHONY: all clean
.SECONDARY:
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)

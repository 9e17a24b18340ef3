FUZZ_TARGETS := $(basename $(notdir $(wildcard fuzz/targets/*.c)))
FUZZ_BUILD := $(BUILD)/fuzz
SECONDS ?= 60
SEED ?= 0

# These take whole documents, so they also get the mutator that edits trees.
$(addprefix $(BUILD)/fuzzers/,manifest snapshot): $(BUILD)/objects/fuzz/mutate.o

FUZZ_PARTS = $(BUILD)/objects/fuzz/targets/%.o $(BUILD)/objects/fuzz/harness.o $(LIBRARY_OBJECTS)

$(BUILD)/fuzzers/%: $(FUZZ_PARTS)
	$(link) -fsanitize=fuzzer

$(BUILD)/replay/%: $(FUZZ_PARTS) $(BUILD)/objects/fuzz/replay.o
	$(link) -fno-lto

test: $(FUZZ_TARGETS:%=$(BUILD)/replay/%)

fuzzers: deps-fuzz
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang \
		CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(addprefix $(FUZZ_BUILD)/fuzzers/,$(or $(ONLY),$(FUZZ_TARGETS)))

fuzz: $(addprefix fuzz-,$(or $(ONLY),$(FUZZ_TARGETS)))

fuzz-%: fuzzers
	@fuzz/run.sh $* $(FUZZ_BUILD) $(SECONDS) $(SEED)

.PHONY: fuzzers fuzz

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
RUN_TESTS = PLUGIN=$(BUILD)/kubectl-mpijob python3 tests/run.py

test: all $(UNIT_TESTS)
	@$(RUN_TESTS) $(ONLY)

test-sanitized:
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)'

refresh: all
	@$(RUN_TESTS) --refresh $(ONLY)

.PHONY: test test-sanitized refresh

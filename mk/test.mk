SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
RUN_TESTS = PLUGIN=$(BUILD)/kubectl-mpijob PYTHONPATH=tests/support python3 tests/run.py

test: deps-test all $(UNIT_TESTS)
	@$(RUN_TESTS) $(ONLY)

test-sanitized:
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)'

docs/commands.md: all
	@$(BUILD)/kubectl-mpijob help -o markdown >$@

refresh: all docs/commands.md
	@$(RUN_TESTS) --refresh $(ONLY)

# One after the other, even under -j, so that they do not disturb each other's timing.
bench:
	@$(MAKE) --no-print-directory bench-lint
	@$(MAKE) --no-print-directory bench-diagnose
	@$(MAKE) --no-print-directory bench-logs

bench-logs: all
	@python3 bench/logs.py $(BUILD)/kubectl-mpijob

.PHONY: test test-sanitized refresh bench bench-logs

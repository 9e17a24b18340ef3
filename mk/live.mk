# These start etcd and a real kube-apiserver on the loopback address.
LAB_PYTHON = PLUGIN=$(BUILD)/kubectl-mpijob PYTHONPATH=tests/support:tests/live python3

test-live: all | deps-lab
	@$(LAB_PYTHON) tests/live/test_live.py $(ONLY)

compare-scheduler: all | deps-lab
	@$(LAB_PYTHON) tests/live/test_scheduler.py $(FLAGS)

$(BUILD)/bench/bare_json: bench/bare_json.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $< $(ALL_LIBS)

bench-diagnose: all $(BUILD)/bench/bare_json | deps-lab
	@$(LAB_PYTHON) bench/diagnose.py $(ONLY)

.PHONY: test-live compare-scheduler bench-diagnose

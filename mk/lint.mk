$(BUILD)/objects/rules/tables/builtin.o: rules/tables/metadata.txt rules/tables/fields.txt

$(BUILD)/make_tables: $(BUILD)/objects/tools/make_tables.o $(LIBRARY_OBJECTS)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -fno-lto -o $@ $^ $(ALL_LIBS)

tables: $(BUILD)/make_tables
	$(if $(CRDS),,$(error name the folders of CRDs: make tables CRDS="DIR..."))
	$< rules/tables/fields.txt $(CRDS)

.PHONY: tables

docs: all
	python3 tools/make_docs.py $(BUILD)/kubectl-mpijob docs

$(BUILD)/bare_yaml: $(BUILD)/objects/bench/bare_yaml.o
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(shell pkg-config --libs yaml-0.1)

bench-lint: all $(BUILD)/bare_yaml
	python3 bench/lint.py $(BUILD)/kubectl-mpijob $(BUILD)/bare_yaml $(if $(CRDS),--crds "$(CRDS)")

refresh: docs

.PHONY: docs bench-lint

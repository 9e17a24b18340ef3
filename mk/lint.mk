$(BUILD)/objects/rules/tables/builtin.o: rules/tables/metadata.txt rules/tables/fields.txt

$(BUILD)/make_tables: $(BUILD)/objects/tools/make_tables.o $(LIBRARY_OBJECTS)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

tables: $(BUILD)/make_tables
	$(if $(CRDS),,$(error name the folder of CRDs: make tables CRDS=DIR))
	$< "$(CRDS)" rules/tables/fields.txt

.PHONY: tables

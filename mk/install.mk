# Goals that install what they lack do it before the first file is compiled.
export PATH := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/kubectl-mpijob/python/bin:$(PATH)
needs = $(if $(filter $(2),$(MAKECMDGOALS)),deps-$(1))
DEPENDENCIES := $(or $(call needs,lab,test-live deps-lab),$(call needs,test,test refresh), \
	$(call needs,build,demo install),$(call needs,dist,dist check-dist))

$(OBJECTS) $(UNIT_TESTS:$(BUILD)/unit/%=$(BUILD)/objects/tests/unit/%.o): | $(DEPENDENCIES)

deps-build deps-test deps-lab deps-style deps-fuzz deps-dist deps-macos:
	@./install.sh --deps $(@:deps-%=%)

# Variables on make's command line, such as PREFIX and DESTDIR, reach the script's environment.
install: all
	@./install.sh

uninstall:
	@./install.sh --uninstall

STATIC_LIBRARIES = $(foreach module,$(LIBRARIES), \
	$(or $(shell CC='$(CC)' packaging/static_archive.sh $(module) $(abspath $(BUILD))/static), \
		$(error no static $(module))))

$(BUILD)/static/kubectl-mpijob: $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(STATIC_LIBRARIES) $(SYSTEM_LIBS)

dist: $(BUILD)/static/kubectl-mpijob
	@packaging/dist.sh $< $(VERSION) $(or $(DIST),dist)

check-dist: dist
	@packaging/run_in_bare_root.sh $(or $(DIST),dist)/kubectl-mpijob_$(VERSION)_linux_*.tar.gz

check-macos: deps-macos
	@packaging/compile_for_macos.sh $(BUILD)/macos $(or $(ONLY),aarch64 x86_64)

# Status 1 is each command's way of saying that it found the problem.
demonstrate = printf '\n$$ kubectl mpijob %s\n' '$(1)'; $(BUILD)/kubectl-mpijob $(1); [ $$? = 1 ]
DEMO_CLUSTER := testdata/demo/cluster.json

demo: all
	@$(call demonstrate,lint testdata/demo/train.yaml-template)
	@$(call demonstrate,diagnose train -n ml --from $(DEMO_CLUSTER))

.PHONY: deps-build deps-test deps-lab deps-style deps-fuzz deps-dist deps-macos
.PHONY: install uninstall dist check-dist check-macos demo

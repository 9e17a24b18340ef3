find_own = $(sort $(shell find . \( -name .git -o -path ./build -o -path ./dist -o -path ./testdata \) \
	-prune -o -type f \( $(1) \) -print | cut -c 3-))
C_FILES = $(call find_own,-name '*.c')
NEEDS_MPI = tests/launchers/solver.c
HEADERS = $(call find_own,-name '*.h')
SCRIPTS = $(shell grep -lE '^.!(/bin/|/usr/bin/env )(ba)?sh' $(call find_own,-name '*.sh' -o -perm -u+x))
TYPED_PYTHON = $(filter-out tests/%,$(call find_own,-name '*.py'))

check-style: check-includes check-format check-scripts check-tidy

check-includes:
	@tools/check_includes.py

check-format: deps-style
	@clang-format --dry-run --Werror $(C_FILES) $(HEADERS)
	@ruff format --quiet --diff

check-scripts: deps-style
	@shellcheck $(SCRIPTS)
	@ruff check --quiet
	@$(if $(TYPED_PYTHON),mypy $(TYPED_PYTHON))

check-tidy: deps-style
	@printf '%s\n' $(or $(ONLY),$(filter-out $(NEEDS_MPI),$(C_FILES))) | xargs -P "$$(getconf _NPROCESSORS_ONLN)" -I {} \
		clang-tidy --quiet {} -- $(ALL_CPPFLAGS) -std=c11 -fno-caret-diagnostics

format: deps-style
	@clang-format -i $(C_FILES) $(HEADERS)
	@ruff check --quiet --select I --fix
	@ruff format --quiet

.PHONY: check-style check-includes check-format check-scripts check-tidy format

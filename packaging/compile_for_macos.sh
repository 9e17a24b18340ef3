#!/bin/sh
# Usage: packaging/compile_for_macos.sh FOLDER ARCHITECTURE...
# Compiles every source for macOS with zig cc. Nothing is linked, since the libraries are Linux's.
set -eu

folder=$1
shift
# Only these headers are borrowed, so that none of Linux's own stands in for one of macOS.
mkdir -p "$folder/include"
for header in yaml.h pcre2.h cjson/cJSON.h curl/curl.h; do
	path=$(echo "#include <$header>" | ${CC:-cc} -DPCRE2_CODE_UNIT_WIDTH=8 -E -M - | tr ' ' '\n' | grep -m 1 "/$header$")
	case $header in */*) path=${path%/*} ;; esac
	cp -R "$path" "$folder/include"
done

zig=$(python3 -c 'import ziglang; print(ziglang.__path__[0])')/zig
for architecture in "$@"; do
	find core rules lint kubectl-mpijob -name '*.c' -print0 | xargs -0 -P "$(getconf _NPROCESSORS_ONLN)" -I {} \
		"$zig" cc -target "$architecture-macos" -std=c11 -Wall -Wextra -Werror -I. -D_DARWIN_C_SOURCE \
		-isystem "$folder/include" -isystem "$folder/include/cjson" -c {} -o /dev/null
	echo "compiled for $architecture-macos"
done

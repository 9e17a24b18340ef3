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
root=$PWD
for architecture in "$@"; do
	# zig leaves each object in the folder where it runs.
	cd "$folder"
	find "$root/core" "$root/rules" "$root/lint" "$root/kubectl-mpijob" -name '*.c' -print0 |
		xargs -0 -P "$(getconf _NPROCESSORS_ONLN)" -n 1 "$zig" cc -target "$architecture-macos" \
			-std=c11 -Wall -Wextra -Werror -I"$root" -Wa,-I"$root" -D_DARWIN_C_SOURCE \
			-isystem include -isystem include/cjson -c
	cd "$root"
	echo "compiled for $architecture-macos"
done

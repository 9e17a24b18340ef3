#!/bin/sh
# Usage: packaging/static_archive.sh MODULE FOLDER
# Prints the path of a pkg-config module's static library. Debian and Ubuntu ship none of cJSON, so
# that one is compiled, in the folder, from the system's own source package.
set -eu

module=$1 folder=$2
name=lib$(pkg-config --libs-only-l "$module" | sed 's/^-l\([^ ]*\).*/\1/').a

compile_cjson() {
	mkdir -p "$folder/lists/partial" "$folder/sources"
	cd "$folder"
	for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources; do
		[ ! -f "$file" ] ||
			sed 's/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$file" >"sources/${file##*/}"
	done
	set -- -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$PWD/sources" \
		-o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD"
	# One source with no such index fails the update, and cJSON is in another.
	apt-get "$@" update >apt.log 2>&1 || true
	apt-get "$@" source cjson >>apt.log 2>&1 || { cat apt.log >&2 && exit 2; }
	# shellcheck disable=SC2086 # CC may hold several words
	${CC:-cc} -O2 -fPIC -DENABLE_LOCALES -c cjson-*/cJSON.c
	ar rc "$name" cJSON.o
}

installed=$(pkg-config --variable=libdir "$module")/$name
if [ -f "$installed" ]; then
	echo "$installed"
elif [ "$module" = libcjson ] && [ -d /etc/apt ]; then
	[ -f "$folder/$name" ] || (compile_cjson)
	echo "$folder/$name"
else
	printf 'error: there is no %s\nhint: install the static library of %s\n' "$installed" "$module" >&2
	exit 2
fi

#!/bin/sh
# Runs lint from pre-commit's own clone of this repository, which it builds the first time.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
plugin=$root/build/kubectl-mpijob

if [ ! -x "$plugin" ] &&
	! MAKEFLAGS='' make -s -C "$root" -j"$(getconf _NPROCESSORS_ONLN)" BUILD=build >&2; then
	echo "error: cannot build kubectl-mpijob" >&2
	echo "hint: install what it needs with: $root/install.sh --deps" >&2
	exit 2
fi
exec "$plugin" lint "$@"

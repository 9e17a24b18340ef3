#!/bin/sh
# Usage: packaging/run_in_bare_root.sh ARCHIVE
# Runs a Linux archive's binary in a root that holds nothing but the C library.
set -eu

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
tar -xzf "$1" -C "$root" --strip-components 1
ldd "$root/kubectl-mpijob" | grep -oE '/[^ ]*/(libc|libm|libdl|libpthread|ld-[^/ ]*)\.so[^ ]*' |
	xargs -I {} cp --parents {} "$root"
cp testdata/demo/train.yaml testdata/clusters/capability-held-by-running-job/cluster.json "$root"

expect() {
	words=$1
	shift
	said=$(unshare --map-root-user --root "$root" /kubectl-mpijob "$@" 2>&1) || true
	case $said in
	*"$words"*) echo "$1 works" ;;
	*) echo "$said" && exit 1 ;;
	esac
}

expect '[too-many-ranks]' lint train.yaml
expect 'is waiting' diagnose train -n ml --from cluster.json

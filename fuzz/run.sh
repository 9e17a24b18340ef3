#!/bin/sh
# Usage: fuzz/run.sh TARGET BUILD SECONDS SEED
# Runs one fuzzer. Its log, its growing corpus and any input that fails stay under BUILD.
set -eu

target=$1 build=$2 seconds=$3 seed=$4
corpus=$build/corpus/$target log=$build/$target.log
mkdir -p "$corpus"

set -- "$corpus" "fuzz/inputs/$target"
[ ! -f "fuzz/words/$target.dict" ] || set -- "$@" -dict="fuzz/words/$target.dict"

if "$build/fuzzers/$target" "$@" -max_total_time="$seconds" -seed="$seed" -timeout=60 \
	-max_len=65536 -close_fd_mask=1 -artifact_prefix="$build/$target-" >"$log" 2>&1; then
	echo "$target: $(grep '^Done' "$log")"
else
	tail -n 60 "$log"
	echo "$target failed; once it is mended, move the input named above to fuzz/inputs/$target"
	exit 1
fi

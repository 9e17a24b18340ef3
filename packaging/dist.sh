#!/bin/sh
# Usage: packaging/dist.sh PROGRAM VERSION FOLDER
# Writes this platform's release archive, and a krew manifest of every archive of that version in
# the folder. DIST_URL is where they will be published.
set -eu

program=$1 version=$2
mkdir -p "$3"
folder=$(cd "$3" && pwd)

case $(uname -m) in
x86_64) architecture=amd64 ;;
aarch64) architecture=arm64 ;;
*) architecture=$(uname -m) ;;
esac
name=kubectl-mpijob_${version}_$(uname -s | tr '[:upper:]' '[:lower:]')_$architecture

# No symbolic link goes in, since krew cannot unpack one.
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/$name"
cp -R "$program" install.sh LICENSE README.md CHANGELOG.md docs deploy "$stage/$name"
strip "$stage/$name/kubectl-mpijob"
"$program" help -o man >"$stage/$name/kubectl-mpijob.1"
tar -czf "$folder/$name.tar.gz" -C "$stage" "$name"

sha256() {
	if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

describe_platform() {
	stem=$(basename "$1" .tar.gz)
	platform=${stem#kubectl-mpijob_"$version"_}
	cat <<END
    - selector:
        matchLabels: {os: ${platform%%_*}, arch: ${platform#*_}}
      uri: "${DIST_URL:-file://$folder}/$stem.tar.gz"
      sha256: "$(sha256 <"$1")"
      files:
        - {from: $stem/kubectl-mpijob, to: .}
        - {from: $stem/LICENSE, to: .}
      bin: kubectl-mpijob
END
}

{
	sed "s/@VERSION@/$version/" packaging/krew.yaml.in
	for archive in "$folder"/kubectl-mpijob_"$version"_*.tar.gz; do
		describe_platform "$archive"
	done
} >"$folder/mpijob.yaml"
printf '%s\n' "$3/$name.tar.gz" "$3/mpijob.yaml"

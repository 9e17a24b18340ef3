#!/bin/sh
# Usage: packaging/dist.sh PROGRAM VERSION FOLDER
# Writes this platform's release archive, and the krew manifest.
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
# The linked libraries' terms ask for this. Debian and Homebrew keep them in these places.
for file in /usr/share/doc/libyaml-dev/copyright /usr/share/doc/libcjson-dev/copyright \
	/usr/share/doc/libpcre2-dev/copyright /opt/homebrew/opt/libyaml/Licen* /opt/homebrew/opt/cjson/LICEN* \
	/opt/homebrew/opt/pcre2/LICEN* /usr/local/opt/libyaml/Licen* /usr/local/opt/cjson/LICEN* \
	/usr/local/opt/pcre2/LICEN*; do
	[ ! -f "$file" ] || cat "$file"
done >"$stage/$name/LIBRARY-LICENSES"
tar -czf "$folder/$name.tar.gz" -C "$stage" "$name"

echo "$3/$name.tar.gz"
packaging/krew_manifest.sh "$version" "$3"

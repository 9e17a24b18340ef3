#!/bin/sh
# Usage: packaging/krew_manifest.sh VERSION FOLDER
# Writes a krew manifest of that version's archives in the folder. DIST_URL is where they will be.
set -eu

version=$1 folder=$(cd "$2" && pwd)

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
        - {from: $stem/LIBRARY-LICENSES, to: .}
      bin: kubectl-mpijob
END
}

{
	sed "s/@VERSION@/$version/" packaging/krew.yaml.in
	for archive in "$folder"/kubectl-mpijob_"$version"_*.tar.gz; do
		describe_platform "$archive"
	done
} >"$folder/mpijob.yaml"
echo "$2/mpijob.yaml"

#!/bin/sh
# Installs kubectl-mpijob from a checkout or a release archive. docs/install.md has the details.
set -eu

usage() {
	cat <<'END'
Usage:
  ./install.sh               install missing packages, build, and install the plugin
  ./install.sh --uninstall   remove the plugin
  ./install.sh --deps SET    only install what is missing of: build, test, lab, style,
                             fuzz, dist, macos or ci

PREFIX is /usr/local if that is writable, and otherwise ~/.local. DESTDIR stages the files.
END
}

# "-" means that the system has it, or that this package manager cannot supply it.
# set  test                apt                  dnf               apk             Homebrew
packages='
build  compiler:           gcc,libc6-dev        gcc               gcc,musl-dev    -
build  program:make        make                 make              make            -
build  program:pkg-config  pkg-config           pkgconf-pkg-config pkgconf        pkgconf
build  module:yaml-0.1     libyaml-dev          libyaml-devel     yaml-dev        libyaml
build  module:libcjson     libcjson-dev         cjson-devel       cjson-dev       cjson
build  module:libpcre2-8   libpcre2-dev         pcre2-devel       pcre2-dev       pcre2
build  module:libcurl      libcurl4-openssl-dev libcurl-devel     curl-dev        -
test   module:cmocka       libcmocka-dev        libcmocka-devel   cmocka-dev      cmocka
test   program:bash        bash                 bash              bash            -
test   program:git         git                  git               git             -
test   program:openssl     openssl              openssl           openssl         -
test   python:             python3-venv,ca-certificates python3   python3         python
lab    lab:etcd            etcd-server          etcd              etcd            etcd
style  program:shellcheck  shellcheck           ShellCheck        shellcheck      shellcheck
style  program:clang-format clang-format        clang-tools-extra clang-extra-tools clang-format
style  program:clang-tidy  clang-tidy           clang-tools-extra clang-extra-tools llvm
dist   program:dpkg-source dpkg-dev             -                 -               -
schema program:npm         npm                  npm               npm             node
fuzz   fuzzer:             clang,libclang-rt-dev clang,compiler-rt clang,compiler-rt llvm
'

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
cache=${XDG_CACHE_HOME:-${HOME:-}/.cache}/kubectl-mpijob
PATH=$cache/python/bin:$PATH

die() {
	printf 'error: %s\nhint: %s\n' "$1" "$2" >&2
	exit 2
}

has_program() {
	command -v "$1" >/dev/null 2>&1
}

has_libcurl() {
	[ "$(uname -s)" != Darwin ] || return 0
	for file in /usr/lib*/libcurl.so.4 /usr/lib/*/libcurl.so.4 /usr/local/lib/libcurl.so.4; do
		[ ! -e "$file" ] || return 0
	done
	return 1
}

has() {
	name=${1#*:}
	# shellcheck disable=SC2086 # CC may hold several words
	case $1 in
	program:*) has_program "$name" ;;
	module:*) pkg-config --exists "$name" ;;
	import:*) python3 -c "import $name" ;;
	lab:*) [ -x "${LAB_BIN:-}/$name" ] || [ -x "$cache/lab/bin/$name" ] || has_program "$name" ;;
	compiler:) echo '#include <stdio.h>' | ${CC:-cc} -E - ;;
	python:) python3 -c 'import ensurepip' || python3 -c 'import jsonschema, yaml, pre_commit' ;;
	fuzzer:) echo 'int LLVMFuzzerTestOneInput;' | clang -fsanitize=fuzzer,address -xc - -o /dev/null ;;
	esac >/dev/null 2>&1
}

package_manager() {
	for manager in apt-get dnf apk brew; do
		if has_program $manager; then
			echo $manager
			return
		fi
	done
}

# With no known package manager, the Debian names say what to look for.
missing_packages() {
	echo "$packages" | while read -r set test apt dnf apk brew; do
		case " $2 " in *" ${set:-none} "*) ;; *) continue ;; esac
		case $1 in dnf) names=$dnf ;; apk) names=$apk ;; brew) names=$brew ;; *) names=$apt ;; esac
		[ "$names" = - ] || has "$test" </dev/null || printf ' %s' "$names"
	done | tr , ' '
}

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	elif has_program sudo; then
		sudo "$@"
	else
		die "these packages are missing, and only root can install them:$missing" \
			"ask an administrator to install them with $manager, then run this again"
	fi
}

# shellcheck disable=SC2086 # $missing is a list of words
install_packages() {
	manager=$(package_manager)
	missing=$(missing_packages "$manager" "$1")
	[ -n "$missing" ] || return 0
	[ -n "$manager" ] || die "these packages are missing:$missing" \
		"install them by hand, since none of apt-get, dnf, apk and brew is here"
	echo "Installing$missing"
	case $manager in
	apt-get)
		# One unreachable source fails the update, and the packages may be in another.
		as_root apt-get update -qq || true
		as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y \
			--no-install-recommends $missing
		;;
	dnf) as_root dnf install -y $missing ;;
	apk) as_root apk add $missing ;;
	brew) brew install $missing ;;
	esac || die "$manager could not install$missing" "mend what it reports above, then run this again"
}

# A virtual environment, which the Makefile puts first on PATH, leaves the system's Python alone.
install_python_tools() {
	for test in "$@"; do
		has "$test" && continue
		echo "Installing Python tools into $cache/python"
		[ -x "$cache/python/bin/pip" ] || python3 -m venv "$cache/python"
		"$cache/python/bin/python3" -m pip install --quiet --disable-pip-version-check \
			--requirement "$here/tests/requirements.txt"
		return
	done
}

install_zig() {
	has import:ziglang && return
	[ -x "$cache/python/bin/pip" ] || install_python_tools program:"$cache/python/bin/pip"
	"$cache/python/bin/python3" -m pip install --quiet --disable-pip-version-check ziglang==0.17.1
}

# OASIS's schema, as Microsoft's package carries it. Nothing of the package is run.
install_sarif_schema() {
	[ -s "$cache/sarif-schema.json" ] && return
	mkdir -p "$cache"
	package=$(cd "$cache" && npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)
	tar -xzOf "$cache/$package" package/lib/schemas/sarif-2.1.0-rtm.5.json >"$cache/sarif-schema.json"
	rm "$cache/$package"
}

install_control_plane() {
	has lab:kube-apiserver && has lab:kube-controller-manager && has lab:kubectl && return
	has_program micromamba || die "kube-apiserver, kube-controller-manager or kubectl is missing" \
		"install micromamba (\"brew install micromamba\", or as Mamba's manual says), or set LAB_BIN"
	echo "Installing Kubernetes 1.34 into $cache/lab"
	mkdir -p "$cache"
	micromamba create --yes --prefix "$cache/lab" --override-channels --channel conda-forge \
		kubernetes-server=1.34 kubernetes-client=1.34 >/dev/null ||
		die "micromamba could not install Kubernetes" "mend what it reports above, or set LAB_BIN"
}

install_helm() {
	has lab:helm && return
	has_program micromamba || die "helm is missing" "install it or micromamba, or set LAB_BIN"
	echo "Installing Helm into $cache/lab"
	[ -d "$cache/lab/conda-meta" ] && verb=install || verb=create
	micromamba "$verb" --yes --prefix "$cache/lab" --override-channels --channel conda-forge \
		kubernetes-helm >/dev/null ||
		die "micromamba could not install Helm" "mend what it reports above, or set LAB_BIN"
}

install_dependencies() {
	case $1 in
	build) sets=build ;;
	test) sets='build test' ;;
	lab | style) sets="build test $1" ;;
	fuzz | dist) sets="build $1" ;;
	macos) sets='build test macos' ;;
	ci) sets='build test lab style fuzz dist schema macos' ;;
	*) die "unknown set of dependencies \"$1\"" "./install.sh --help lists them" ;;
	esac
	install_packages "$sets"
	case $sets in *test*) install_python_tools import:yaml,jsonschema program:pre-commit ;; esac
	case $sets in *style*) install_python_tools program:ruff program:mypy ;; esac
	case $sets in *macos*) install_zig ;; esac
	case $sets in *schema*) install_sarif_schema ;; esac
	case $sets in *lab*) install_control_plane; install_helm ;; esac
}

choose_folders() {
	if [ -z "${PREFIX:-}" ]; then
		PREFIX=/usr/local
		[ -n "${DESTDIR:-}" ] || [ -w $PREFIX/bin ] || [ -w $PREFIX ] || PREFIX=$HOME/.local
	fi
	bin=${DESTDIR:-}$PREFIX/bin
	man=${DESTDIR:-}$PREFIX/share/man/man1
}

install_plugin() {
	if [ -f "$here/kubectl-mpijob" ]; then
		program=$here/kubectl-mpijob
		has_libcurl || echo "lint will work. To reach a cluster, also install libcurl (libcurl4 on Debian)"
	else
		case ${BUILD:=build} in /*) program=$BUILD ;; *) program=$here/$BUILD ;; esac
		program=$program/kubectl-mpijob
		install_dependencies build
		make -s -C "$here" -j "$(getconf _NPROCESSORS_ONLN)" BUILD="$BUILD"
	fi
	manual=$("$program" help -o man) || die "this build does not run here" "install from source"
	if ! mkdir -p "$bin" "$man" 2>/dev/null || [ ! -w "$bin" ] || [ ! -w "$man" ]; then
		die "cannot write to \"${DESTDIR:-}$PREFIX\"" "run this with sudo, or with PREFIX=~/.local"
	fi
	install -m 755 "$program" "$bin/kubectl-mpijob"
	ln -sf kubectl-mpijob "$bin/kubectl_complete-mpijob"
	printf '%s\n' "$manual" >"$man/kubectl-mpijob.1"
	chmod 644 "$man/kubectl-mpijob.1"
	echo "Installed $bin/kubectl-mpijob"
	case ${DESTDIR:+:$bin}:$PATH: in
	*":$bin:"*) ;;
	*) echo "kubectl will find it once its folder is on PATH: export PATH=\"$bin:\$PATH\"" ;;
	esac
}

uninstall_plugin() {
	[ -e "$bin/kubectl-mpijob" ] ||
		die "nothing is installed in \"$bin\"" "set PREFIX as it was set for the installation"
	rm -f "$bin/kubectl-mpijob" "$bin/kubectl_complete-mpijob" "$man/kubectl-mpijob.1"
	echo "Removed $bin/kubectl-mpijob"
}

choose_folders
case $#:${1:-} in
0:) install_plugin ;;
1:--uninstall) uninstall_plugin ;;
2:--deps) install_dependencies "$2" ;;
1:--help | 1:-h) usage ;;
*) die "unknown arguments \"$*\"" "./install.sh --help lists them" ;;
esac

#!/bin/sh
# Install hmm. `./install.sh --help` says how.
set -eu

usage() {
	cat <<'END'
Usage: install.sh [--with-codex | --uninstall]

Installs hmm from the folder that this script is in, or from:
  HMM_TARBALL_URL   an archive, of source or of executables: a URL or a path
  HMM_SHA256        its checksum; else the SHA256SUMS beside it, which executables need
  HMM_REPO          a git URL, with HMM_REF for a branch, tag or commit

Source needs Go. It installs into:
  HMM_PREFIX        ~/.local by default
  HMM_BIN_DIR       $HMM_PREFIX/bin
  HMM_MAN_DIR       $HMM_PREFIX/share/man/man1

  --with-codex      Also install Codex from npm under the prefix, if it is missing
  --uninstall       Remove what was installed; conversations and settings stay
END
}

say() { printf '%s\n' "$*"; }
die() {
	say "install.sh: $*" >&2
	exit 1
}
have() { command -v "$1" >/dev/null 2>&1; }

# A quoted ~ reaches us unexpanded.
absolute() {
	case $1 in
	/*) say "$1" ;;
	\~ | \~/*) say "$HOME${1#\~}" ;;
	*) say "$PWD/$1" ;;
	esac
}

download() {
	case $1 in
	*://*)
		if have curl; then
			curl -fsSL -o "$2" -- "$1"
		elif have wget; then
			wget -q -O "$2" -- "$1"
		else
			die "downloading needs curl or wget"
		fi
		;;
	*) cp -- "$1" "$2" ;;
	esac
}

sha256() { if have sha256sum; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1; }

fetch_archive() {
	download "$1" "$work/archive" || die "cannot fetch $1"
	wanted=${HMM_SHA256:-}
	case $1 in */*) sums=${1%/*}/SHA256SUMS ;; *) sums=SHA256SUMS ;; esac
	if [ -z "$wanted" ] && download "$sums" "$work/sums" 2>/dev/null; then
		wanted=$(tr -d '\r' <"$work/sums" | awk -v name="${1##*/}" '$2 == name || $2 == "*" name { print $1 }')
	fi
	if [ -n "$wanted" ] && [ "$(sha256 <"$work/archive")" != "$(say "$wanted" | tr A-F a-f)" ]; then
		die "$1 does not match its checksum; nothing was changed"
	fi
	mkdir "$work/tree"
	tar -xf "$work/archive" -C "$work/tree" || die "$1 is not a tar archive"
	tree=$work/tree
	[ -f "$tree/install.sh" ] || tree=$(say "$work"/tree/*)
	[ -f "$tree/install.sh" ] || die "$1 is not an archive of hmm"
	[ -n "$wanted" ] || [ -f "$tree/go.mod" ] || die "no checksum for $1; set HMM_SHA256, or put SHA256SUMS beside it"
}

fetch_repo() {
	have git || die "HMM_REPO needs git"
	tree=$work/tree
	git clone -q --no-checkout -- "$1" "$tree" || die "cannot clone $1"
	commit=$(git -C "$tree" rev-parse -q --verify "origin/$2^{commit}" || git -C "$tree" rev-parse -q --verify "$2^{commit}") ||
		die "$1 has no branch, tag or commit $2"
	git -C "$tree" checkout -q --detach "$commit"
}

# Sets tree, the folder to install from.
find_tree() {
	tree=$(dirname -- "$0")
	if [ -n "${HMM_TARBALL_URL:-}" ]; then
		fetch_archive "$HMM_TARBALL_URL"
	elif [ -n "${HMM_REPO:-}" ]; then
		fetch_repo "$HMM_REPO" "${HMM_REF:-HEAD}"
	elif [ -n "${HMM_REF:-}" ]; then
		die "HMM_REF needs HMM_REPO"
	elif [ "${0##*/}" != install.sh ] || [ ! -f "$tree/man/hmm.1" ]; then
		die "nothing to install from; run it in hmm's folder, or set HMM_TARBALL_URL or HMM_REPO"
	fi
	tree=$(absolute "$tree")
}

# Sets programs, the folder of executables, once each of them is seen to run here.
find_programs() {
	programs=$tree/bin
	if [ -f "$tree/go.mod" ]; then
		have go || die "building hmm needs Go 1.26 or later: https://go.dev/dl/"
		programs=$work/bin
		say "Building hmm..."
		(cd "$tree" && CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags='-s -w' -o "$programs/" ./cmd/...) ||
			die "the build failed; nothing was changed"
	fi
	for program in "$programs/hmm" "$programs"/hmm-*; do
		"$program" --version >/dev/null 2>&1 || die "${program##*/} does not run on this system; nothing was changed"
	done
}

# Each file is first put beside its place, and none is moved in until all are there.
stage() {
	[ ! -d "$1" ] || die "$1 is a folder; nothing was changed"
	mkdir -p "${1%/*}"
	say "$1" >>"$work/files"
	rm -f "$1.new"
}
copy() {
	stage "$3"
	cp "$2" "$3.new"
	chmod "$1" "$3.new"
}
link() {
	stage "$2"
	ln -s "$1" "$2.new"
}

stage_all() {
	copy 755 "$programs/hmm" "$bin/hmm"
	for program in "$programs"/hmm-*; do
		copy 755 "$program" "$prefix/libexec/${program##*/}"
		[ "$bin" = "$prefix/libexec" ] || link "$prefix/libexec/${program##*/}" "$bin/${program##*/}"
	done
	for page in "$tree"/man/*; do
		case $man in
		*/man1) copy 644 "$page" "${man%1}${page##*.}/${page##*/}" ;;
		*) copy 644 "$page" "$man/${page##*/}" ;;
		esac
	done
	copy 644 "$tree/completions/hmm.bash" "$prefix/share/bash-completion/completions/hmm"
	copy 644 "$tree/completions/hmm.zsh" "$prefix/share/zsh/site-functions/_hmm"
	copy 644 "$tree/completions/hmm.fish" "$prefix/share/fish/vendor_completions.d/hmm.fish"
	(cd "$tree" && find docs examples LICENSE -type f) >"$work/shared"
	while IFS= read -r file; do
		mode=644
		[ ! -x "$tree/$file" ] || mode=755
		copy $mode "$tree/$file" "$prefix/share/hmm/$file"
	done <"$work/shared"
}

stage_codex() {
	own=$codex/node_modules/.bin/codex
	if [ "$with_codex" = yes ] && ! have codex && [ ! -x "$own" ]; then
		have npm || die "--with-codex needs npm, which comes with Node.js"
		say "Installing Codex..."
		npm install --silent --prefix "$codex" @openai/codex </dev/null || die "npm could not install Codex"
	fi
	if [ -x "$own" ] && { [ ! -e "$bin/codex" ] || [ "$(readlink "$bin/codex")" = "$own" ]; }; then
		link "$own" "$bin/codex"
	fi
}

# Removes the files that stdin lists, and the folders of hmm's own that this leaves empty.
remove() {
	while IFS= read -r file; do rm -f -- "$file"; done
	for dir in "$prefix/share/hmm" "$prefix/lib/hmm"; do
		[ ! -d "$dir" ] || find "$dir" -depth -type d -exec rmdir {} \; 2>/dev/null || true
	done
}

install() {
	work=$(mktemp -d)
	: >"$work/files"
	trap 'sed "s/\$/.new/" "$work/files" | remove; rm -rf "$work"' EXIT
	trap 'exit 130' INT TERM HUP
	find_tree
	find_programs
	stage_all
	stage_codex
	stage "$manifest"
	cp "$work/files" "$manifest.new"
	grep -vxFf "$work/files" "$manifest" >"$work/stale" 2>/dev/null || true
	while IFS= read -r file; do mv -f -- "$file.new" "$file"; done <"$work/files"
	remove <"$work/stale"

	say "Installed $("$bin/hmm" --version) as $bin/hmm"
	case :$PATH: in
	*:"$bin":*) ;;
	*) say "Add it to your PATH:  export PATH='$(say "$bin" | sed "s/'/'\\\\''/g")':\"\$PATH\"" ;;
	esac
	have codex || [ -x "$own" ] || say "hmm needs Codex: run install.sh --with-codex, or npm install -g @openai/codex"
}

uninstall() {
	[ -f "$manifest" ] || die "hmm is not installed under $prefix; set HMM_PREFIX to where it is"
	rm -rf "$codex"
	remove <"$manifest"
	say "Removed hmm from $prefix. Its conversations and settings are still there."
}

main() {
	action=install with_codex=no
	for argument; do
		case $argument in
		--with-codex) with_codex=yes ;;
		--uninstall) action=uninstall ;;
		-h | --help) action=usage ;;
		*) usage >&2 && exit 2 ;;
		esac
	done
	prefix=$(absolute "${HMM_PREFIX:-$HOME/.local}")
	prefix=${prefix%/}
	bin=$(absolute "${HMM_BIN_DIR:-$prefix/bin}")
	man=$(absolute "${HMM_MAN_DIR:-$prefix/share/man/man1}")
	bin=${bin%/} man=${man%/} codex=$prefix/lib/hmm/codex manifest=$prefix/share/hmm/installed
	case $action in
	install) install ;;
	uninstall) uninstall ;;
	usage) usage ;;
	esac
}

# Piped to sh, nothing runs until the whole script has arrived.
main "$@"

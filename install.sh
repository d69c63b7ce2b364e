#!/bin/sh
# Installs, upgrades or removes symbridge for the current user, or packs it for others.
set -eu

usage() {
  cat <<USAGE
Usage: install.sh [--git URL | --archive FILE | --package DIR | --uninstall] [--prefix DIR] [--debug]
Builds this checkout and installs it, replacing an earlier version.
  --git URL        build that repository instead
  --archive FILE   install a release archive instead; FILE.sha256 must be beside it
  --package DIR    install nothing, and write a release archive and its checksum to DIR
  --uninstall      remove the program; settings, memories and caches stay
  --prefix DIR     use DIR/bin (default: Cargo's folder, usually ~/.cargo)
  --debug          build quickly, without optimisation
USAGE
}

fail() {
  echo "install.sh: $1" >&2
  exit "${2:-1}"
}

checksum() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -c 1-64
}

# Each of the next two leaves the program in $work/bin.
build() {
  command -v cargo >/dev/null || fail "Rust is needed, and cargo is not on PATH. Install Rust 1.95 or later with rustup"
  compiler=${CC:-cc}
  command -v "${compiler%% *}" >/dev/null ||
    fail "a C compiler is needed. Install build-essential, or on macOS run: xcode-select --install"
  PATH=$PATH:$work/bin cargo install --locked --no-track --profile "$profile" --root="$work" "$@"
}

unpack() {
  [ -f "$1" ] || fail "there is no file $1"
  [ -f "$1.sha256" ] || fail "$1.sha256 is missing. Put the archive's checksum beside it"
  [ "$(checksum "$1")" = "$(head -n 1 <"$1.sha256" | cut -c 1-64 | tr A-F a-f)" ] ||
    fail "$1 does not match its checksum. Get both again"
  mkdir "$work/bin"
  (cd "$work/bin" && tar -xzf - symbridge) <"$1" || fail "$1 holds no symbridge for this system"
}

build_checkout() {
  [ -f "$here/bridge/Cargo.toml" ] || fail "this script is not in a checkout. Give --git URL or --archive FILE" 2
  build --path "$here/bridge"
}

# Most licences of the crates that are linked in ask to be passed on with the program.
gather_licenses() {
  list=$work/bin/licenses/CRATES.txt
  mkdir "$work/bin/licenses"
  (cd "$here" && cargo tree --locked -p symbridge -e normal --prefix none --format '{p} {l}') >"$work/tree"
  (cd "$here" && cargo metadata --locked --format-version 1 --filter-platform "$1") >"$work/metadata"
  sed '/^symbridge/d; s/ (\*)$//' "$work/tree" | sort -u >"$list"
  grep -o '"manifest_path":"[^"]*' "$work/metadata" | sed 's/^[^:]*:"//; s|/Cargo.toml$||' >"$work/folders"
  while read -r crate version _; do
    crate=$crate-${version#v}
    mkdir "$work/bin/licenses/$crate"
    find "$(grep "/$crate\$" "$work/folders")" -maxdepth 1 \
      \( -iname 'licen[cs]e*' -o -iname 'copy*' -o -iname 'notice*' \) -exec cp -R {} "$work/bin/licenses/$crate" \;
  done <"$list"
}

package() {
  host=$(rustc -vV | sed -n 's/^host: //p')
  name=$("$work/bin/symbridge" version | tr ' ' -)-$host.tar.gz
  cp "$here/LICENSE" "$here/README.md" "$here/install.sh" "$work/bin"
  gather_licenses "$host"
  mkdir -p -- "$1"
  (cd "$work/bin" && tar -czf - symbridge LICENSE README.md install.sh licenses) >"$1/$name"
  echo "$(checksum "$1/$name")  $name" >"$1/$name.sha256"
  echo "Wrote $1/$name and its checksum"
}

place() {
  mkdir -p -- "$prefix/bin"
  bin=$(cd -- "$prefix/bin" && pwd)
  # Tried before it replaces anything, and renamed so that a copy that is running goes on.
  draft=$bin/.symbridge-$$
  cp "$work/bin/symbridge" "$draft"
  version=$("$draft" version) || fail "that program does not run on this system. Nothing was changed"
  mv -f "$draft" "$bin/symbridge"
  echo "Installed $version in $bin"
  case ":$PATH:" in
    *":$bin:"*) ;;
    *) echo "Add that folder to PATH: export PATH=\"$bin:\$PATH\"" ;;
  esac
  echo "Next, in your repository: symbridge setup --client claude-code (or another), and symbridge doctor --project ."
}

uninstall() {
  [ -e "$prefix/bin/symbridge" ] || fail "there is no symbridge in $prefix/bin. Give the --prefix that it was installed with"
  "$prefix/bin/symbridge" stop || true
  rm -- "$prefix/bin/symbridge"
  echo "Removed $prefix/bin/symbridge. Settings, memories and caches stay; docs/configuration.md says where they are"
}

here=$(cd "$(dirname "$0")" && pwd)
prefix=${CARGO_INSTALL_ROOT:-${CARGO_HOME:-$HOME/.cargo}}
profile=release action='' operand='' draft=''
while [ $# -gt 0 ]; do
  option=${1%%=*} value=''
  case $1 in
    --prefix=* | --git=* | --archive=* | --package=*) value=${1#*=} ;;
    --prefix | --git | --archive | --package) [ $# -lt 2 ] || { value=$2 && shift; } ;;
    --uninstall | --debug) value=yes ;;
    -h | --help) usage && exit 0 ;;
    *) usage >&2 && fail "unknown option $1" 2 ;;
  esac
  [ -n "$value" ] || fail "$option needs a value" 2
  case $option in
    --prefix) prefix=$value ;;
    --debug) profile=dev ;;
    *)
      [ -z "$action" ] || fail "$action and $option do not go together" 2
      action=$option operand=$value
      ;;
  esac
  shift
done

work=$(mktemp -d)
trap 'rm -rf "$work" ${draft:+"$draft"}' EXIT
trap 'exit 130' INT TERM
case $action in
  --uninstall)
    uninstall
    exit
    ;;
  --git) build --git="$operand" symbridge ;;
  --archive) unpack "$operand" ;;
  *) build_checkout ;;
esac
if [ "$action" = --package ]; then package "$operand"; else place; fi

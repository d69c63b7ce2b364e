#!/bin/sh
# Builds symbridge from this checkout and installs it for the current user.
set -eu

usage() {
  cat <<USAGE
Usage: install.sh [--prefix DIR] [--debug]
  --prefix DIR   install to DIR/bin (default: Cargo's folder, usually ~/.cargo)
  --debug        build quickly, without optimisation
USAGE
}

fail() {
  echo "install.sh: $1" >&2
  exit "${2:-1}"
}

here=$(cd "$(dirname "$0")" && pwd)
prefix=${CARGO_INSTALL_ROOT:-${CARGO_HOME:-$HOME/.cargo}}
profile=release
while [ $# -gt 0 ]; do
  case $1 in
    --prefix)
      [ $# -ge 2 ] || fail "--prefix needs a folder" 2
      prefix=$2
      shift
      ;;
    --prefix=*) prefix=${1#--prefix=} ;;
    --debug) profile=dev ;;
    -h | --help) usage && exit 0 ;;
    *) usage >&2 && fail "unknown option $1" 2 ;;
  esac
  shift
done

command -v cargo >/dev/null || fail "Rust is needed, and cargo is not on PATH. Install Rust 1.95 or later with rustup"
compiler=${CC:-cc}
command -v "${compiler%% *}" >/dev/null ||
  fail "a C compiler is needed. Install build-essential, or on macOS run: xcode-select --install"

cargo install --locked --force --profile "$profile" --root="$prefix" --path "$here/bridge"

bin=$(cd "$prefix/bin" && pwd)
echo "Installed $("$bin/symbridge" version) in $bin"
case ":$PATH:" in
  *":$bin:"*) ;;
  *) echo "Add that folder to PATH: export PATH=\"$bin:\$PATH\"" ;;
esac
echo "Next: symbridge doctor --project YOUR_REPOSITORY"

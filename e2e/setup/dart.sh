#!/usr/bin/env bash
# Installs the Dart SDK into DIR from conda-forge, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: dart.sh DIR}
version=3.12.1

micromamba create -q -y -p "$dir/conda" -c conda-forge "dart-sdk=$version"

# The package lacks this file, and the server crashes without it.
echo "$version" >"$dir/conda/version"
mkdir -p "$dir/bin"
ln -s "$dir/conda/bin/dart" "$dir/bin"

cat >"$dir/env.sh" <<ENV
export PATH="$dir/bin:\$PATH"
ENV

#!/usr/bin/env bash
# Installs clangd into DIR from conda-forge, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: clangd.sh DIR}

micromamba create -q -y -p "$dir/conda" -c conda-forge clang-tools=22.1.0 libclang-cpp22.1=22.1.8

mkdir -p "$dir/bin"
ln -s "$dir/conda/bin/clangd" "$dir/bin"
"$dir/bin/clangd" --version

cat >"$dir/env.sh" <<ENV
export PATH="$dir/bin:\$PATH"
ENV

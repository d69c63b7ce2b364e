#!/usr/bin/env bash
# Installs Go and gopls into DIR from conda-forge, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: go.sh DIR}

micromamba create -q -y -p "$dir/conda" -c conda-forge gopls=0.20.0 go-nocgo=1.26.3

mkdir -p "$dir/bin"
ln -s "$dir/conda/bin/go" "$dir/conda/bin/gopls" "$dir/bin"

cat >"$dir/env.sh" <<ENV
export PATH="$dir/bin:\$PATH"
ENV

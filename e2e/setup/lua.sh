#!/usr/bin/env bash
# Installs lua-language-server into DIR from conda-forge, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: lua.sh DIR}

micromamba create -q -y -p "$dir/conda" -c conda-forge lua-language-server=3.17.1

mkdir -p "$dir/bin"
ln -s "$dir/conda/bin/lua-language-server" "$dir/bin"
"$dir/bin/lua-language-server" --version

cat >"$dir/env.sh" <<ENV
export PATH="$dir/bin:\$PATH"
ENV

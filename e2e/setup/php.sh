#!/usr/bin/env bash
# Installs intelephense into DIR, and writes DIR/env.sh. It needs no PHP.
set -euo pipefail
dir=${1:?usage: php.sh DIR}

npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --loglevel=error intelephense@1.18.5

cat >"$dir/env.sh" <<ENV
export PATH="\$PATH:$dir/node_modules/.bin"
ENV

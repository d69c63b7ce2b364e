#!/usr/bin/env bash
# Installs TypeScript 7, whose compiler is its language server, into DIR, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: typescript7.sh DIR}

npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --loglevel=error typescript@7.1.2

# Last on PATH, so that symbridge has to pass over any older tsc to find it.
cat >"$dir/env.sh" <<ENV
export PATH="\$PATH:$dir/node_modules/.bin"
ENV

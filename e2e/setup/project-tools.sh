#!/usr/bin/env bash
# Installs the test runners and formatters that projects bring with them into DIR, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: project-tools.sh DIR}

# None of the npm packages goes on PATH: a test links those that its project depends on.
npm install --prefix "$dir/npm" --ignore-scripts --no-audit --no-fund --loglevel=error \
  vitest@3.2.4 vite@6.3.5 jest@30.5.2 prettier@3.10.3

python3 -m venv "$dir/venv"
"$dir/venv/bin/pip" install --quiet 'ruff==0.17.8' 'black==26.12.0'
micromamba create -q -y -p "$dir/conda" -c conda-forge cargo-nextest=0.9.132
mkdir -p "$dir/bin"
ln -s "$dir/venv/bin/ruff" "$dir/venv/bin/black" "$dir/conda/bin/cargo-nextest" "$dir/bin"

cat >"$dir/env.sh" <<ENV
export PATH="$dir/bin:\$PATH"
export E2E_PROJECT_TOOLS="$dir/npm"
ENV

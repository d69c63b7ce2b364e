#!/usr/bin/env bash
# Installs ty, pyrefly, mypy and Poetry into DIR, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: python-checkers.sh DIR}

python3 -m venv "$dir/venv"
"$dir/venv/bin/pip" install --quiet 'ty==1.5.0' 'pyrefly==1.5.3' 'mypy==2.5.0' 'poetry==2.5.4'
mkdir -p "$dir/bin"
ln -s "$dir/venv/bin/ty" "$dir/venv/bin/pyrefly" "$dir/venv/bin/mypy" "$dir/venv/bin/poetry" "$dir/bin"

cat >"$dir/env.sh" <<ENV
export PATH="$dir/bin:\$PATH"
ENV

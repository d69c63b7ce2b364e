#!/usr/bin/env bash
# Installs pytest into DIR, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: pytest.sh DIR}

python3 -m venv "$dir/venv"
"$dir/venv/bin/pip" install --quiet 'pytest==8.4.2'
mkdir -p "$dir/bin"
ln -s "$dir/venv/bin/pytest" "$dir/bin"

cat >"$dir/env.sh" <<ENV
export PATH="$dir/bin:\$PATH"
ENV

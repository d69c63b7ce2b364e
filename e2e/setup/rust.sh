#!/usr/bin/env bash
# Installs rust-analyzer and the standard library's source into DIR from conda-forge, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: rust.sh DIR}

micromamba create -q -y -p "$dir/conda" -c conda-forge --no-deps rust=1.95.0 rust-src=1.95.0

# The tests run offline, and the server warns if it cannot read the standard library's own dependencies.
RUSTC_BOOTSTRAP=1 cargo fetch --quiet --locked --manifest-path "$dir/conda/lib/rustlib/src/rust/library/Cargo.toml"

# Only the server goes on PATH: the package's cargo and rustc must not replace the machine's.
mkdir -p "$dir/bin"
cat >"$dir/bin/rust-analyzer" <<LAUNCHER
#!/bin/sh
RUST_SRC_PATH="$dir/conda/lib/rustlib/src/rust/library" exec "$dir/conda/bin/rust-analyzer" "\$@"
LAUNCHER
chmod +x "$dir/bin/rust-analyzer"
"$dir/bin/rust-analyzer" --version

cat >"$dir/env.sh" <<ENV
export PATH="$dir/bin:\$PATH"
ENV

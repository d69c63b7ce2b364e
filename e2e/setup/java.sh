#!/usr/bin/env bash
# Installs jdtls and its JDK into DIR from conda-forge, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: java.sh DIR}

micromamba create -q -y -p "$dir/conda" -c conda-forge jdtls=1.57.0 openjdk=21

# jdtls downloads the list of Gradle's versions at every start, unless it finds one under a day old.
mkdir -p "$dir/bin" "$dir/cache/tooling/gradle"
cat >"$dir/bin/jdtls" <<LAUNCHER
#!/bin/sh
export CONDA_PREFIX="$dir/conda" JAVA_HOME="$dir/conda/lib/jvm" XDG_CACHE_HOME="$dir/cache" PATH="$dir/conda/bin:\$PATH"
echo '[]' >"$dir/cache/tooling/gradle/versions.json"
exec "$dir/conda/bin/jdtls" "\$@"
LAUNCHER
chmod +x "$dir/bin/jdtls"

cat >"$dir/env.sh" <<ENV
export PATH="$dir/bin:\$PATH"
ENV

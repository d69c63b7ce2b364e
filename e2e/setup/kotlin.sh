#!/usr/bin/env bash
# Installs kotlin-language-server and its JDK into DIR from conda-forge, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: kotlin.sh DIR}

# JDK 17 cannot load this server, and 25 crashes it.
micromamba create -q -y -p "$dir/conda" -c conda-forge kotlin-language-server=1.3.13 openjdk=21

# The server takes its class path from this script. With none, it would run Maven or Gradle.
library=$(find "$dir/conda" -name 'kotlin-stdlib-[0-9]*.jar' -print -quit)
mkdir -p "$dir/bin" "$dir/config/kotlin-language-server"
cat >"$dir/config/kotlin-language-server/classpath" <<CLASSPATH
#!/bin/sh
echo "${library:?the package holds no standard library}"
CLASSPATH
cat >"$dir/bin/kotlin-language-server" <<LAUNCHER
#!/bin/sh
export JAVA_HOME="$dir/conda/lib/jvm" XDG_CONFIG_HOME="$dir/config"
exec "$dir/conda/bin/kotlin-language-server" "\$@"
LAUNCHER
chmod +x "$dir/bin/kotlin-language-server" "$dir/config/kotlin-language-server/classpath"

cat >"$dir/env.sh" <<ENV
export PATH="$dir/bin:\$PATH"
ENV

#!/usr/bin/env bash
# Installs PowerShell and actionlint into DIR from conda-forge, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: tools.sh DIR}

micromamba create -q -y -p "$dir/conda" -c conda-forge powershell=7.5 actionlint=1.7

mkdir -p "$dir/bin"
ln -s "$dir/conda/bin/actionlint" "$dir/bin"
# It has a .NET of its own, which must not replace the one that the other tests use.
cat >"$dir/bin/pwsh" <<RUN
#!/bin/sh
export DOTNET_ROOT="$dir/conda/lib/dotnet" DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
export POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off
exec "$dir/conda/bin/pwsh" "\$@"
RUN
chmod +x "$dir/bin/pwsh"
"$dir/bin/pwsh" -Version

cat >"$dir/env.sh" <<ENV
export PATH="$dir/bin:\$PATH"
ENV

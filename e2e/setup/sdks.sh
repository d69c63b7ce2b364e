#!/usr/bin/env bash
# Installs .NET SDKs 8, 9 and the newest 10 into DIR from conda-forge, each by itself, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: sdks.sh DIR}

micromamba create -q -y -p "$dir/8" -c conda-forge dotnet=8.0.408
micromamba create -q -y -p "$dir/9" -c conda-forge dotnet=9.0.203
micromamba create -q -y -p "$dir/10" -c conda-forge dotnet-sdk=10.0.401

cat >"$dir/env.sh" <<ENV
export E2E_DOTNET_8="$dir/8/lib/dotnet" E2E_DOTNET_9="$dir/9/lib/dotnet" E2E_DOTNET_10="$dir/10/lib/dotnet"
ENV

#!/usr/bin/env bash
# Installs the .NET SDK and OmniSharp into DIR from conda-forge, and writes DIR/env.sh.
# Needs micromamba, and apt-get for the library that repairs that build of OmniSharp.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
dir=${1:?usage: dotnet.sh DIR}

micromamba create -q -y -p "$dir/conda" -c conda-forge dotnet=10.0.100 omnisharp-roslyn=1.39.15

# The launcher in conda's bin finds OmniSharp through CONDA_PREFIX, which other packages set too.
mkdir -p "$dir/bin"
cat >"$dir/bin/OmniSharp" <<LAUNCHER
#!/bin/sh
CONDA_PREFIX="$dir/conda" exec "$dir/conda/bin/OmniSharp" "\$@"
LAUNCHER
chmod +x "$dir/bin/OmniSharp"

cat >"$dir/env.sh.new" <<ENV
export DOTNET_ROOT="$dir/conda/lib/dotnet"
export PATH="\$DOTNET_ROOT:$dir/bin:\$PATH"
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_NOLOGO=1
export DOTNET_LTTNG=0 MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
ENV
# shellcheck source=/dev/null
source "$dir/env.sh.new"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
apt-get -qq download libmono-cecil-cil 2>/dev/null || { apt-get -qq update && apt-get -qq download libmono-cecil-cil; }
dpkg -x libmono-cecil-cil_*.deb cecil
cp cecil/usr/lib/mono-cecil/Mono.Cecil.dll .
references=("$DOTNET_ROOT"/packs/Microsoft.NETCore.App.Ref/*/ref/net10.0/*.dll Mono.Cecil.dll)
dotnet "$DOTNET_ROOT"/sdk/*/Roslyn/bincore/csc.dll -nologo -out:repair.dll "${references[@]/#/-r:}" "$here/RepairOmniSharp.cs"
echo '{"runtimeOptions":{"framework":{"name":"Microsoft.NETCore.App","version":"10.0.0"}}}' >repair.runtimeconfig.json
dotnet repair.dll "$dir/conda/libexec/omnisharp-roslyn"

mv "$dir/env.sh.new" "$dir/env.sh"

#!/usr/bin/env bash
# Installs MCP Inspector and the conformance suite, with the newer Node that they need, into DIR, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: mcp-tools.sh DIR}

micromamba create --yes --quiet --prefix "$dir/conda" --channel conda-forge nodejs=24
npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --loglevel=error \
  @modelcontextprotocol/inspector@2.12.0 @modelcontextprotocol/conformance@0.2.0-alpha.12

cat >"$dir/env.sh" <<ENV
export E2E_MCP_TOOLS="$dir"
ENV

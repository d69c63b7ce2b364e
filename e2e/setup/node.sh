#!/usr/bin/env bash
# Installs the language servers that come from npm, and the MCP SDK, into DIR, and writes DIR/env.sh.
set -euo pipefail
dir=${1:?usage: node.sh DIR}

npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --loglevel=error \
  typescript-language-server@5.3.0 typescript@6.0.3 pyright@1.1.414 bash-language-server@5.8.1 \
  @vue/typescript-plugin@3.3.14 typescript-svelte-plugin@0.3.53 vue@3.5.48 svelte@5.63.0 @types/node@20.19.0 \
  @modelcontextprotocol/client@2.6.0

cat >"$dir/env.sh" <<ENV
export PATH="$dir/node_modules/.bin:\$PATH"
export E2E_NODE_PACKAGES="$dir"
ENV

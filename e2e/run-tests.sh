#!/usr/bin/env bash
# Runs every test, against real language servers where they can be installed.
#   --no-skips   fail, rather than skip, a test whose server is missing
#   --slow       also test the servers of Java, Kotlin and Dart, more .NET SDKs, and long runs on OmniSharp
# Anything else goes to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

servers=(node typescript7 dotnet rust go clangd pytest mcp-tools tools)
while [[ $# -gt 0 ]]; do
  case $1 in
    --no-skips) export E2E_NO_SKIPS=1 ;;
    --slow) export E2E_SLOW=1 && servers+=(java kotlin dart sdks) ;;
    *) break ;;
  esac
  shift
done

# shellcheck source=e2e/setup/env.sh
source e2e/setup/env.sh "${servers[@]}"

E2E_SKIP_LIST=$(mktemp)
export E2E_SKIP_LIST
trap 'rm -f "$E2E_SKIP_LIST"' EXIT

cargo test --workspace --locked --no-fail-fast "$@"

if [[ -s $E2E_SKIP_LIST ]]; then
  echo "These tests did not run, although they are counted as passed above:"
  sort -u "$E2E_SKIP_LIST"
fi

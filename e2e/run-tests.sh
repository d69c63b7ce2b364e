#!/usr/bin/env bash
# Runs every test, against real language servers where they can be installed.
#   --no-skips   fail, rather than ignore, a test whose server is missing
#   --slow       also test the servers of Java, Kotlin, Dart and PHP, more .NET SDKs, most tests on OmniSharp, the longer
#                campaigns in C#, and installing from git
# Anything else goes to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

servers=(node typescript7 dotnet rust go clangd lua pytest python-checkers project-tools mcp-tools tools)
while [[ $# -gt 0 ]]; do
  case $1 in
    --no-skips) export E2E_NO_SKIPS=1 ;;
    --slow) export E2E_SLOW=1 && servers+=(java maven kotlin dart php sdks) ;;
    *) break ;;
  esac
  shift
done

# shellcheck source=e2e/setup/env.sh
source e2e/setup/env.sh "${servers[@]}"

cargo test --workspace --locked --no-fail-fast "$@"

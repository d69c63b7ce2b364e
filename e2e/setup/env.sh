# shellcheck shell=bash
# Source this, with the names of scripts in this folder, to put their pinned servers on PATH.
# Each is installed once, into a cache folder named after the script's content. One that cannot be
# installed here is left out, and the tests that need it are reported as ignored.

use_servers() {
  local setup cache name dir
  setup=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
  cache=${E2E_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/symbridge-e2e}
  for name in "$@"; do
    dir=$cache/$name-$(cksum <"$setup/$name.sh" | cut -d ' ' -f 1)
    if [[ ! -f $dir/env.sh ]]; then
      echo "Installing the test servers of $name.sh into $dir" >&2
      rm -rf "$dir" && mkdir -p "$dir"
      if ! bash "$setup/$name.sh" "$dir" >"$dir.log" 2>&1; then
        echo "They cannot be installed here: $(tail -n 3 "$dir.log")" >&2
        continue
      fi
    fi
    # shellcheck source=/dev/null
    source "$dir/env.sh"
  done
}

use_servers "$@"

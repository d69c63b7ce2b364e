#!/usr/bin/env bash
# Unpacks a Maven repository from Debian's packages into DIR, and writes DIR/env.sh. It has one library, and the plugins
# that jdtls loads to import a project.
set -euo pipefail
dir=${1:?usage: maven.sh DIR}

wanted=(libcommons-lang3-java libmaven-compiler-plugin-java libmaven-resources-plugin-java)
apt-cache show "${wanted[@]}" >/dev/null 2>&1 || apt-get -qq update
# Only the Java libraries among their dependencies put anything into the repository.
mapfile -t packages < <(
  apt-cache depends --recurse --important "${wanted[@]}" | grep '^lib.*-java$' | sort -u
)
mkdir -p "$dir/debs"
cd "$dir/debs"
apt-get -qq download "${packages[@]}"
for package in *.deb; do
  dpkg -x "$package" "$dir"
done

cat >"$dir/env.sh" <<ENV
export E2E_MAVEN_REPOSITORY="$dir/usr/share/maven-repo"
ENV

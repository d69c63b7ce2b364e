#!/usr/bin/env bash
# Unpacks a Maven repository from Debian's packages into DIR, and writes DIR/env.sh. It has one library, and the plugins
# whose descriptions jdtls reads to import a project.
set -euo pipefail
dir=${1:?usage: maven.sh DIR}

packages=(libcommons-lang3-java libcommons-parent-java libapache-pom-java libmaven-parent-java
  libmaven-compiler-plugin-java libmaven-resources-plugin-java)
mkdir -p "$dir/debs"
cd "$dir/debs"
apt-get -qq download "${packages[@]}" 2>/dev/null || { apt-get -qq update && apt-get -qq download "${packages[@]}"; }
for package in *.deb; do
  dpkg -x "$package" "$dir"
done

cat >"$dir/env.sh" <<ENV
export E2E_MAVEN_REPOSITORY="$dir/usr/share/maven-repo"
ENV

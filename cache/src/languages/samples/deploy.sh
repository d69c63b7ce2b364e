#!/bin/bash
source ./needle.sh

readonly LIMIT=10
export FIRST=1 SECOND=2
count=0
count=1
if [ -n "$needle" ]; then
    mode='needle'
fi
LANG=C sort

# Deploys a needle.
#
# Twice if need be.
deploy() {
    local target="needle"
    inner() { echo "a $(needle) b"; }
    cat <<TEXT
needle
${needle}
TEXT
}

function clean-up {
    total=0
}
